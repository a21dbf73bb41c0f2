//! How reasons and interests quote a person's posts.
//!
//! Only the profile that was queried is quoted. A private title can therefore appear only in results for a profile
//! with private posts, which only its owner sees.

use itertools::Itertools;
use tagcube_text::is_unspaced;

use super::address::Address;
use super::history::text_of;
use super::terms::Text;
use super::title::own_title;
use super::words::{is_topical, lowercase_start, word_hash, words};
use crate::cube::Cube;
use crate::list::reason::clipped;
use crate::profile::{Profile, ProfilePost};

/// Whether a term is just two katakana, which are usually a piece of longer words and not a word themselves.
pub(super) fn is_fragment(word: &str) -> bool {
    word.chars().count() < 3 && word.starts_with(|c| matches!(c, '\u{30a0}'..='\u{30ff}'))
}

/// How a reason names a post: by its title, or else by its address.
pub(super) fn label(text: &Text) -> String {
    let address = Address::parse(text.link);
    match (own_title(text.title, address.as_ref(), &[]), &address) {
        ("", Some(Address { host, path, .. })) => {
            clipped(format!("{host}/{path}").trim_end_matches('/')).into()
        }
        ("", None) if text.link.is_empty() => clipped(&text.tags.join(" ")).into(),
        ("", None) => clipped(text.link).into(),
        (title, _) => format!("“{}”", clipped(&title.split_whitespace().join(" "))),
    }
}

/// Whether any of these reasons names a post.
pub(crate) fn is_quoted(cube: &Cube, post: &ProfilePost, reasons: &[&str]) -> bool {
    let quote = format!("your {}", label(&text_of(cube, post)));
    reasons.iter().any(|reason| reason.contains(&quote))
}

/// The titles that a reason for one profile can quote.
pub struct Quotable(Vec<String>);

impl Quotable {
    /// Collects the titles of the profile's posts.
    pub fn new(cube: &Cube, profile: &Profile) -> Self {
        Self(profile.posts.iter().map(|post| label(&text_of(cube, post))).collect())
    }

    /// Whether a reason quotes no title, or one of these.
    pub fn allows(&self, reason: &str) -> bool {
        let quote = reason.find("your “").map(|at| &reason[at + "your ".len()..]);
        quote.is_none_or(|quote| self.0.iter().any(|title| quote.starts_with(title)))
    }
}

/// Every part of a text that topical words can come from, one per line.
fn whole(text: &Text) -> String {
    let path = Address::parse(text.link).map(|address| address.path).unwrap_or_default();
    let parts =
        [text.title].into_iter().chain(text.tags.iter().chain(&text.folders).copied()).chain([&*path]);
    parts.map(lowercase_start).join("\n")
}

/// The word with this hash as `own` spells it, extended by the neighbouring words that `other` has in the same
/// order. This gives "linked data" and not "linked". In text without spaces, it extends a pair of characters to a
/// whole word.
pub(super) fn phrase(hash: u32, own: &Text, other: &Text) -> Option<String> {
    const MOST_SPACED: usize = 2;
    let (own, other) = (whole(own), whole(other));
    let start_of = |word: &str| word.as_ptr().addr() - own.as_ptr().addr();
    let all: Vec<&str> = words(&own).collect();
    let at = all.iter().position(|word| word_hash(word) == hash)?;
    let span = |first: usize, last: usize| &own[start_of(all[first])..start_of(all[last]) + all[last].len()];
    let is_shared = |first: usize, last: usize| {
        let is_run = match all[at].starts_with(is_unspaced) {
            true => span(first, last).chars().all(is_unspaced),
            false => last - first < MOST_SPACED && span(first, last) == all[first..=last].join(" "),
        };
        is_run && is_topical(all[first]) && is_topical(all[last]) && other.contains(span(first, last))
    };
    let last = (at + 1..all.len()).take_while(|&last| is_shared(at, last)).last().unwrap_or(at);
    let first = (0..at).rev().take_while(|&first| is_shared(first, last)).last().unwrap_or(at);
    Some(clipped(span(first, last)).into())
}
