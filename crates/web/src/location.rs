//! The address of the page that is being shown. Every control derives its own address from it, so that a control changes
//! the parameters that it is about and keeps all the others.

use std::fmt;

use itertools::Itertools;
use url::form_urlencoded;

use crate::address;

/// Parameters that report on the last action and do not choose what a page shows. Controls drop them, and also `key`.
const NOT_KEPT: [&str; 9] = ["added", "at", "done", "kind", "more", "rejected", "removed", "skipped", "key"];

/// A path relative to the base address, and its query. Templates get the current one as the runtime value `location`.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub path: String,
    pub query: Vec<(String, String)>,
}

impl Location {
    /// Reads the query as [`Params`](crate::params::Params) does: the first value counts, and a blank one is absent.
    pub fn new(path: &str, query: &str) -> Self {
        let query = form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .filter(|(key, value)| !key.is_empty() && !value.trim().is_empty() && !NOT_KEPT.contains(&&**key))
            .unique_by(|(key, _)| key.clone());
        Self { path: path.into(), query: query.collect() }
    }

    /// Sets one parameter. An empty value removes it.
    pub fn with(&self, key: &str, value: &str) -> Self {
        let mut changed = self.without(key);
        changed.query.extend((!value.is_empty()).then(|| (key.into(), value.into())));
        changed
    }

    /// Removes the parameters in `keys`, which are separated by spaces.
    pub fn without(&self, keys: &str) -> Self {
        let kept = self.query.iter().filter(|(key, _)| !keys.split(' ').contains(&key.as_str()));
        Self { path: self.path.clone(), query: kept.cloned().collect() }
    }

    /// The same parameters at another path.
    pub fn at(&self, path: &str) -> Self {
        Self { path: path.into(), query: self.query.clone() }
    }

    /// Another page of the same list.
    pub fn at_page(&self, number: usize) -> Self {
        self.with("page", &if number > 1 { number.to_string() } else { String::new() })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let append = |address, (key, value): &(String, String)| address::with(address, key, value);
        out.write_str(&self.query.iter().fold(self.path.clone(), append))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_keeps_every_other_parameter_except_notices_and_keys() {
        let location = Location::new("/tag/c%2B%2B", "n=5&for=&a%26b=c+d&page=3&n=9&added=1&key=secret");
        assert_eq!(location.with("for", "ann").to_string(), "/tag/c%2B%2B?n=5&a%26b=c%20d&page=3&for=ann");
        assert_eq!(location.at_page(1).without("a&b").to_string(), "/tag/c%2B%2B?n=5");
    }
}
