//! Parses a search into words, quoted phrases, addresses and filters. Anything else is treated as text, so no query is
//! malformed.

use std::ops::Range;

use tagcube_posts::{host_of, is_pasted_web_link, is_web_link, pasted_addresses};
use tagcube_text::{other_forms, tokens};

use crate::error::Error;
use crate::fields::{tag_term, word_term};

/// Bounds the work of one query. A pasted title has far fewer words.
const MAX_WORDS: usize = 200;
/// The minimum length, in characters, for prefix matching. A shorter prefix matches too many unrelated words.
const MIN_PREFIX_LENGTH: usize = 3;
/// Curly quotes count, because phones type them.
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// A parsed search. A link matches if it is on one of the sites, and each term and tag is in a post of it by one of the
/// users.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) terms: Vec<Term>,
    pub(crate) tags: Vec<String>,
    /// The hosts of the `site:` filters.
    pub(crate) sites: Vec<String>,
    /// The names in the `user:` filters, as typed. The caller resolves them to accounts.
    pub users: Vec<String>,
    /// A query for each term or filter that follows a `-`. The caller removes the links that any of them finds.
    pub excluded: Vec<Self>,
}

/// What a `NAME:value` filter selects by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// A whole tag.
    Tag,
    /// A host and its subdomains.
    Site,
    /// The owner of a post.
    User,
}

impl Filter {
    /// The name that is typed before the colon.
    pub fn name(self) -> &'static str {
        ["tag", "site", "user"][self as usize]
    }

    /// Splits off the filter's name and colon, if the text starts with them and a value follows.
    fn strip(text: &str) -> Option<(Self, &str)> {
        [Self::Tag, Self::Site, Self::User].into_iter().find_map(|filter| {
            let (head, rest) = text.split_at_checked(filter.name().len())?;
            let value =
                rest.strip_prefix(':').filter(|value| value.starts_with(|c: char| !c.is_whitespace()))?;
            head.eq_ignore_ascii_case(filter.name()).then_some((filter, value))
        })
    }
}

/// One word or quoted phrase of the query.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub typed: String,
    /// The words, which must appear in this order. A full address has none, because it matches only its own page.
    pub words: Vec<String>,
    pub is_quoted: bool,
    /// The singular or plural of a single unquoted word.
    pub other_forms: Vec<String>,
    /// The addresses that the term may mean, the most literal first.
    pub addresses: Vec<String>,
    /// An excluded word matches no longer word, so that `-java` keeps `javascript`.
    is_excluded: bool,
}

impl Term {
    fn new(typed: &str, is_quoted: bool, is_excluded: bool) -> Self {
        let is_address = is_pasted_web_link(typed);
        let tokens = tokens(typed).take_while(|_| !is_address).take(MAX_WORDS + 1);
        let (words, addresses) =
            (tokens.map(|token| word_term(&typed[token])).collect(), pasted_addresses(typed));
        let term =
            Self { typed: typed.into(), words, is_quoted, other_forms: Vec::new(), addresses, is_excluded };
        let mut other_forms = term.unquoted_word().map(other_forms).unwrap_or_default();
        // The prefix search already finds these.
        other_forms.retain(|form| !term.prefix().is_some_and(|prefix| form.starts_with(prefix)));
        Self { other_forms, ..term }
    }

    /// The prefix to match, if this term allows prefix matching. A word that ends in a digit does not, so that `2.1`
    /// does not find `2.10`.
    pub fn prefix(&self) -> Option<&str> {
        self.unquoted_word()
            .filter(|_| !self.is_excluded)
            .filter(|word| word.chars().count() >= MIN_PREFIX_LENGTH && word.ends_with(char::is_alphabetic))
    }

    fn unquoted_word(&self) -> Option<&str> {
        if let ([word], false) = (&self.words[..], self.is_quoted) { Some(word) } else { None }
    }

    fn fits(&self, found: &[String]) -> bool {
        found == self.words
            || self.prefix().is_some_and(|prefix| found[0].starts_with(prefix))
            || self.other_forms.contains(&found[0])
    }
}

impl Query {
    /// # Errors
    /// [`Error::TooLong`].
    pub fn parse(typed: &str) -> Result<Self, Error> {
        let (mut query, mut rest, mut size) = (Self::default(), typed.trim_start(), 0);
        while !rest.is_empty() {
            // `--flag` and a dash between words are text.
            let is_operand = |c: char| c.is_alphanumeric() || QUOTES.contains(&c);
            let operand = rest.strip_prefix('-').filter(|operand| operand.starts_with(is_operand));
            let text = operand.unwrap_or(rest);
            let filter = Filter::strip(text);
            let (value, is_quoted, after) = next_value(filter.map_or(text, |(_, value)| value));
            let mut excluded = operand.map(|_| Self::default());
            let target = excluded.as_mut().unwrap_or(&mut query);
            size += 1;
            match filter {
                Some((filter, _)) => target.add_filter(filter, value),
                None => {
                    let term = Term::new(value, is_quoted, operand.is_some());
                    size += term.words.len().saturating_sub(1);
                    target.terms.push(term);
                }
            }
            query.excluded.extend(excluded);
            if size > MAX_WORDS {
                return Err(Error::TooLong(MAX_WORDS));
            }
            rest = after.trim_start();
        }
        // Drop punctuation, such as the dash in a pasted title. Keep it if the query has nothing else, because `+++`
        // may be someone's tag.
        let is_word = |term: &Term| !term.words.is_empty() || is_pasted_web_link(&term.typed);
        if query.terms.iter().any(is_word) {
            query.terms.retain(is_word);
        }
        Ok(query)
    }

    /// The whole text as one address, if it may be an address that contains spaces.
    pub fn address_with_spaces(typed: &str) -> Option<Self> {
        let is_likely = is_pasted_web_link(typed) && typed.trim().contains(' ');
        is_likely.then(|| Self { terms: vec![Term::new(typed, false, false)], ..Self::default() })
    }

    /// A query that has only this filter.
    pub fn of_filter(filter: Filter, value: &str) -> Self {
        let mut query = Self::default();
        query.add_filter(filter, value);
        query
    }

    fn add_filter(&mut self, filter: Filter, value: &str) {
        match filter {
            Filter::Tag => self.tags.push(value.into()),
            Filter::Site => self.sites.push(host(value)),
            Filter::User => self.users.push(value.trim().into()),
        }
    }

    /// Each filter with its value, without the excluded ones.
    pub fn each_filter(&self) -> impl Iterator<Item = (Filter, &str)> {
        let filters = [(Filter::Tag, &self.tags), (Filter::Site, &self.sites), (Filter::User, &self.users)];
        filters
            .into_iter()
            .flat_map(|(filter, values)| values.iter().map(move |value| (filter, value.as_str())))
    }

    /// Whether a `tag:` filter names this tag, or a term matches it.
    pub fn matches_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|wanted| tag_term(wanted) == tag_term(tag)) || !self.matches_in(tag).is_empty()
    }

    /// Whether nothing at all was typed.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && !self.has_filters() && self.excluded.is_empty()
    }

    /// Whether it has `tag:`, `site:` or `user:`.
    pub fn has_filters(&self) -> bool {
        self.tags.len() + self.sites.len() + self.users.len() > 0
    }

    /// A query with the same filters and no terms.
    pub fn filters(&self) -> Self {
        Self { terms: Vec::new(), ..self.clone() }
    }

    /// The terms as typed, without the filters.
    pub fn text(&self) -> String {
        self.terms.iter().map(|term| term.typed.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Whether the query may also match by meaning. It may not if it has a quoted phrase or an address.
    pub fn is_loose(&self) -> bool {
        let is_loose = |term: &Term| !term.is_quoted && !term.words.is_empty() && !term.typed.contains('/');
        !self.terms.is_empty() && self.terms.iter().all(is_loose)
    }

    /// The byte ranges of `text` that match a term, in order and without overlaps.
    pub fn matches_in(&self, text: &str) -> Vec<Range<usize>> {
        let (spans, words): (Vec<_>, Vec<_>) =
            tokens(text).map(|span| (span.clone(), word_term(&text[span]))).unzip();
        let mut matches: Vec<Range<usize>> = Vec::new();
        for at in 0..words.len() {
            let fits = |term: &&Term| {
                !term.words.is_empty()
                    && words.get(at..at + term.words.len()).is_some_and(|found| term.fits(found))
            };
            let Some(length) = self.terms.iter().filter(fits).map(|term| term.words.len()).max() else {
                continue;
            };
            let (start, end) = (spans[at].start, spans[at + length - 1].end);
            match matches.last_mut() {
                Some(last) if start <= last.end => last.end = end.max(last.end),
                _ => matches.push(start..end),
            }
        }
        matches
    }
}

/// Splits off the next word or quoted phrase. Returns it, whether it was quoted, and the remaining text.
fn next_value(text: &str) -> (&str, bool, &str) {
    match text.strip_prefix(QUOTES).and_then(|inside| inside.split_once(QUOTES)) {
        Some((value, after)) if !value.trim().is_empty() => (value, true, after),
        _ => {
            let (value, after) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            (value, false, after)
        }
    }
}

fn host(typed: &str) -> String {
    let address = if is_web_link(typed) {
        typed.into()
    } else {
        format!("http://{}", typed.trim_start_matches(['*', '.']))
    };
    host_of(&address).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_and_phrases_are_told_from_text() {
        let query = Query::parse(
            "Tag:\"wood fire\" “two words” - 5\" tag: SITE:https://www.A.example/x user:a:b \"c++",
        )
        .unwrap();
        assert_eq!([query.tags, query.sites, query.users].concat(), ["wood fire", "a.example", "a:b"]);
        let terms: Vec<_> = query.terms.iter().map(|term| (term.words.join(" "), term.is_quoted)).collect();
        assert_eq!(
            terms,
            [("two words".into(), true), ("5".into(), false), ("tag".into(), false), ("c++".into(), false)]
        );
    }

    #[test]
    fn matches_are_whole_words_of_the_text_as_it_is_written() {
        let text = "Ferns, a fern and Crêpes; node.js, no js. 京都の陶芸";
        let marked = |typed| {
            Vec::from_iter(Query::parse(typed).unwrap().matches_in(text).into_iter().map(|at| &text[at]))
        };
        assert_eq!(marked("ferns crep"), ["Ferns", "fern", "Crêpes"]);
        assert_eq!(marked("\"fern\" node.js no"), ["fern", "node.js", "no"]);
        assert_eq!(marked("都の の陶"), ["都の陶"]);
    }

    #[test]
    fn a_noun_is_found_in_either_number() {
        let fits = |typed, text| !Query::parse(typed).unwrap().matches_in(text).is_empty();
        for (one, many) in [
            ("city", "cities"),
            ("cookie", "cookies"),
            ("class", "classes"),
            ("box", "boxes"),
            ("cache", "caches"),
            ("dish", "dishes"),
        ] {
            assert!(fits(one, many) && fits(many, one), "{one}");
        }
        assert!(!fits("news", "new") && !fits("brass", "bras"));
    }

    #[test]
    fn the_limit_counts_words_however_they_are_joined() {
        assert!(Query::parse(&"a ".repeat(200)).is_ok());
        for typed in ["a ", "a-", "陶", "tag:a ", "- "] {
            assert!(Query::parse(&typed.repeat(201)).is_err(), "{typed}");
        }
    }
}
