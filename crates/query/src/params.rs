//! Parameters that several questions share. The command line parses them with `FromStr`. The server parses them with
//! serde, which therefore applies the stricter limits.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

/// The parameter `n`: the number of rows.
#[derive(Clone, Copy, Debug)]
pub struct Length(pub usize);

impl Default for Length {
    fn default() -> Self {
        Self(10)
    }
}

impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        count(text, 10_000_000).map(Self)
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        read(from, |text| count(text, 200)).map(Self)
    }
}

/// The parameter `page`: one page of a long list.
#[derive(Clone, Copy, Debug, Default)]
pub struct PageNumber {
    pub(crate) skipped: usize,
    pub(crate) stops_at_last: bool,
}

impl PageNumber {
    /// Makes a number past the end select the last page, which suits web pages. By default it selects an empty page,
    /// which tells an API client that the list has ended.
    pub fn or_last(self) -> Self {
        Self { stops_at_last: true, ..self }
    }
}

impl FromStr for PageNumber {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        count(text, 1_000_000).map(|page| Self { skipped: page - 1, stops_at_last: false })
    }
}

impl<'de> Deserialize<'de> for PageNumber {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        read(from, str::parse)
    }
}

fn count(text: &str, most: usize) -> Result<usize, String> {
    let number = text.trim().parse().ok().filter(|number| (1..=most).contains(number));
    number.ok_or_else(|| format!("write a whole number from 1 to {most}"))
}

fn read<'de, D: Deserializer<'de>, T, E: Display>(
    from: D,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<T, D::Error> {
    parse(&String::deserialize(from)?).map_err(D::Error::custom)
}

pub fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<Option<T>, D::Error> {
    read(from, str::parse).map(Some)
}

pub fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    read(from, tagcube_posts::parse_duration).map(Some)
}

pub fn flag<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    read(from, |text| tagcube_posts::parse_flag(text).ok_or("write true or false"))
}

/// Reads a single HTTP parameter into the list that the repeatable command-line flag fills.
pub fn only_item<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(vec![String::deserialize(from)?])
}
