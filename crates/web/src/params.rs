//! A request's parameters.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use url::form_urlencoded;

use crate::address;
use crate::problem::Problem;

/// Maximum length in bytes of a query or a form. It is longer than any real link.
const LONGEST_QUERY: usize = 16 * 1024;

/// The first value of each parameter. An empty value counts as absent, because a form sends one for a blank field.
#[derive(Default)]
pub struct Params(BTreeMap<String, String>);

impl Params {
    /// `name` is the part of the path after the page, as in `/tag/NAME`.
    pub fn new(query: &str, name: Option<&str>) -> Result<Self, Problem> {
        check_length(query.len() + name.map_or(0, str::len))?;
        let mut params = Self(BTreeMap::from_iter(name.map(|name| ("name".to_owned(), name.to_owned()))));
        params.add(query.as_bytes())?;
        Ok(params)
    }

    /// Adds the fields of a query string or of a form's body.
    pub fn add(&mut self, fields: &[u8]) -> Result<(), Problem> {
        check_length(fields.len())?;
        for (key, value) in form_urlencoded::parse(fields) {
            let value =
                if value.is_empty() && matches!(&*key, "raw" | "tfidf") { "true".into() } else { value };
            if !value.trim().is_empty() {
                self.0.entry(key.into()).or_insert(value.into());
            }
        }
        Ok(())
    }

    /// The raw value of a parameter.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The value of a parameter, or an empty string if it is absent.
    pub fn text(&self, key: &str) -> &str {
        self.get(key).unwrap_or_default()
    }

    /// The fields `NAME-1`, `NAME-2` and so on, each with its value.
    pub fn numbered<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let is_numbered = move |key: &str| key.strip_prefix(name).is_some_and(|rest| rest.starts_with('-'));
        self.0.iter().map(|(key, value)| (&**key, &**value)).filter(move |(key, _)| is_numbered(key))
    }

    /// Appends these parameters of the request to an address, so that following it keeps their values.
    pub fn append_to(&self, address: String, keys: &[&str]) -> String {
        keys.iter().fold(address, |address, key| address::with(address, key, self.text(key)))
    }

    pub fn required(&self, key: &str) -> Result<&str, Problem> {
        self.get(key).ok_or_else(|| Problem::invalid(format!("the parameter `{key}` is missing")))
    }

    /// Parses all parameters and refuses unknown ones, so that an API client learns of a misspelling.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        parse(self.0.iter().map(|(key, value)| (key.as_str(), value.as_str())))
    }

    /// Parses only the `known` parameters, each given with its default value. Pages use this to ignore other
    /// parameters.
    pub fn parse_with<T: DeserializeOwned>(&self, known: &[(&str, &str)]) -> Result<T, Problem> {
        parse(known.iter().map(|&(key, default)| (key, self.get(key).unwrap_or(default))))
    }
}

fn check_length(bytes: usize) -> Result<(), Problem> {
    let too_long =
        || Problem::invalid(format!("the address or form is longer than the limit of {LONGEST_QUERY} bytes"));
    (bytes <= LONGEST_QUERY).then_some(()).ok_or_else(too_long)
}

pub fn parse<'a, T: DeserializeOwned>(
    pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<T, Problem> {
    let pairs = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    let deserializer = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(deserializer).map_err(|error| match error.path().iter().len() {
        0 => Problem::invalid(error.inner()),
        _ => Problem::invalid(format!("in `{}`: {}", error.path(), error.inner())),
    })
}
