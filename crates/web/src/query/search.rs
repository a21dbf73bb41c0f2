//! Finding people, tags and links by parts of their names.

use tagcube_recommender::{Cube, Id, Kind};

use super::leaders::greatest;

/// More words would only make the scan slower.
const MOST_WORDS: usize = 8;

/// Each list has an exact match first, then the most popular.
pub struct Found {
    pub users: Vec<Id>,
    pub tags: Vec<Id>,
    pub links: Vec<Id>,
}

/// Up to `n` of each kind that hold every word of the query, in any case. For a link, the title and the address
/// both count. This scans, since an index of the texts would be larger than the cube.
pub fn search(cube: &Cube, query: &str, n: usize) -> Found {
    let mut words = Words::new(query);
    let mut named = |kind: Kind, exact: Option<Id>, size: &dyn Fn(Id) -> usize| {
        let found = cube.ids(kind).filter(|&id| Some(id) == exact || words.are_in(&[cube.name(kind, id)]));
        greatest(found.map(|id| ((Some(id) == exact, size(id)), id)), n)
    };
    let users = named(Kind::User, cube.user(query), &|user| cube.links_of(user).len());
    let tags = named(Kind::Tag, cube.tag(query), &|tag| cube.popularity(Kind::Tag, tag));
    let exact = cube.link(query, "");
    let others = (cube.by_popularity().iter().copied()).filter(|&link| {
        Some(link) != exact && words.are_in(&[cube.title(link), cube.name(Kind::Link, link)])
    });
    Found { users, tags, links: exact.into_iter().chain(others).take(n).collect() }
}

struct Words {
    words: Vec<String>,
    /// Reused, since a search may read a million titles.
    lowered: String,
}

impl Words {
    fn new(query: &str) -> Self {
        Self {
            words: query.split_whitespace().take(MOST_WORDS).map(str::to_lowercase).collect(),
            lowered: String::new(),
        }
    }

    fn are_in(&mut self, texts: &[&str]) -> bool {
        self.lowered.clear();
        for text in texts {
            match text.is_ascii() {
                true => self.lowered.push_str(text),
                false => self.lowered.push_str(&text.to_lowercase()),
            }
            self.lowered.push(' ');
        }
        self.lowered.make_ascii_lowercase();
        self.words.iter().all(|word| self.lowered.contains(word.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_be_there_in_any_case() {
        let mut words = Words::new("ÉTÉ  Fern");
        assert!(words.are_in(&["Un Été", "http://FERNS.example/"]));
        assert!(!words.are_in(&["Un été fe", "rn"]));
    }
}
