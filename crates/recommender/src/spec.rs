//! Reading `NAME[:key=value,…]`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::Error;

/// Reads one ranker's settings.
pub(crate) type Parser<T> = fn(&mut Options) -> Result<T, Error>;

/// Finds the name among `known`, has its parser read the settings, and refuses any that it did not read.
pub(crate) fn parse<T>(text: &str, known: &[(&'static str, Parser<T>)]) -> Result<T, Error> {
    let (name, settings) = text.split_once(':').unwrap_or((text, ""));
    let Some(&(ranker, parser)) = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
    else {
        return Err(Error::unknown("ranker", name, known.iter().map(|&(name, _)| name)));
    };
    let mut options = Options { ranker, given: Vec::new(), asked: Vec::new() };
    for setting in settings.split(',').filter(|setting| !setting.trim().is_empty()) {
        let Some((key, value)) = setting.split_once('=').map(|(key, value)| (key.trim(), value.trim()))
        else {
            return Err(
                options.invalid(format!("`{setting}` needs a value; write settings as key=value,key=value"))
            );
        };
        if options.given.iter().any(|&(given, _)| given == key) {
            return Err(options.invalid(format!("`{key}` is set twice")));
        }
        options.given.push((key, value));
    }
    let parsed = parser(&mut options)?;
    match options.given.iter().find(|(key, _)| !options.asked.contains(key)) {
        None => Ok(parsed),
        Some((key, _)) if options.asked.is_empty() => {
            Err(options.invalid(format!("unknown setting `{key}`; it has none")))
        }
        Some((key, _)) => Err(Error::unknown("setting", key, options.asked.into_iter())),
    }
}

pub(crate) struct Options<'a> {
    ranker: &'static str,
    given: Vec<(&'a str, &'a str)>,
    asked: Vec<&'a str>,
}

impl<'a> Options<'a> {
    pub fn text(&mut self, key: &'static str) -> Option<&'a str> {
        if !self.asked.contains(&key) {
            self.asked.push(key);
        }
        self.given.iter().find(|&&(given, _)| given == key).map(|&(_, value)| value)
    }

    /// Off unless given.
    pub fn flag(&mut self, key: &'static str) -> Result<bool, Error> {
        Ok(self.choice(key, &[("true", true), ("false", false)])?.unwrap_or(false))
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        let Some(value) = self.text(key) else { return Ok(None) };
        match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)) {
            Some(&(_, choice)) => Ok(Some(choice)),
            None => {
                let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
                Err(self.invalid(format!("`{key}` must be one of {}, not `{value}`", names.join(", "))))
            }
        }
    }

    pub fn number<T: FromStr + PartialOrd + Display>(
        &mut self,
        key: &'static str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, Error> {
        let Some(value) = self.text(key) else { return Ok(None) };
        match value.parse().ok().filter(|number| range.contains(number)) {
            Some(number) => Ok(Some(number)),
            None => {
                let (low, high) = range.into_inner();
                Err(self.invalid(format!("`{key}` must be a number from {low} to {high}, not `{value}`")))
            }
        }
    }

    pub fn invalid(&self, problem: impl Display) -> Error {
        Error::Invalid(format!("{}: {problem}", self.ranker))
    }
}
