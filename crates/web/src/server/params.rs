//! A request's parameters. An empty one counts as absent, since that is what a form sends for a blank field.

use std::ops::RangeInclusive;

use tagcube_recommender::Kind;

use super::Problem;

/// The cap on `n`.
const LONGEST_LIST: usize = 200;

/// Longer than any real link.
const LONGEST_QUERY: usize = 16 * 1024;

pub struct Params(Vec<(String, String)>);

impl Params {
    /// `name` is the one in the path, if any.
    pub fn new(query: &str, name: Option<&str>) -> Result<Self, Problem> {
        if query.len() + name.map_or(0, str::len) > LONGEST_QUERY {
            return Err(Problem::invalid(format!(
                "the address is longer than the limit of {LONGEST_QUERY} bytes"
            )));
        }
        let in_path = name.map(|name| ("name".to_owned(), name.to_owned()));
        Ok(Self(
            in_path.into_iter().chain(url::form_urlencoded::parse(query.as_bytes()).into_owned()).collect(),
        ))
    }

    /// Refuses any other parameter, so that a misspelt one is not silently without effect.
    pub fn only(&self, known: &[&str]) -> Result<(), Problem> {
        match self.0.iter().find(|(key, _)| !known.contains(&key.as_str())) {
            Some((key, _)) => {
                Err(Problem::invalid(format!("unknown parameter `{key}`; known: [{}]", known.join(", "))))
            }
            None => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let mut values = self.0.iter().filter(|(known, _)| known == key).map(|(_, value)| value.as_str());
        values.find(|value| !value.trim().is_empty())
    }

    pub fn required(&self, key: &str) -> Result<&str, Problem> {
        self.get(key).ok_or_else(|| Problem::invalid(format!("the parameter `{key}` is missing")))
    }

    pub fn number(&self, key: &str, usual: usize, range: RangeInclusive<usize>) -> Result<usize, Problem> {
        let Some(text) = self.get(key) else { return Ok(usual) };
        let wrong = || format!("`{key}` must be a whole number from {} to {}", range.start(), range.end());
        text.trim()
            .parse()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(|| Problem::invalid(wrong()))
    }

    /// `n`.
    pub fn length(&self, usual: usize) -> Result<usize, Problem> {
        self.number("n", usual, 1..=LONGEST_LIST)
    }

    /// `page`, counted from 1.
    pub fn page(&self) -> Result<usize, Problem> {
        self.number("page", 1, 1..=1_000_000)
    }

    /// On also when it is given with no value, like a flag.
    pub fn flag(&self, key: &str) -> Result<bool, Problem> {
        let Some(text) = self.get(key) else { return Ok(self.0.iter().any(|(known, _)| known == key)) };
        tagcube_posts::parse_flag(text)
            .ok_or_else(|| Problem::invalid(format!("`{key}` must be true or false")))
    }

    pub fn kind(&self, key: &str) -> Result<Option<Kind>, Problem> {
        let named = |text| {
            let kind = [Kind::User, Kind::Link, Kind::Tag].into_iter().find(|kind| kind.name() == text);
            kind.ok_or_else(|| Problem::invalid(format!("`{key}` must be user, link or tag")))
        };
        self.get(key).map(named).transpose()
    }
}
