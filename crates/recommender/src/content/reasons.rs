//! Reasons that a person can check against their own posts.
//!
//! Reasons quote only the profile that was queried. A private title can therefore appear only in results for a
//! profile with private posts, which only its owner sees.

use foldhash::HashSet;
use itertools::Itertools;
use tagcube_text::is_unspaced;

use super::address::Address;
use super::history::{OwnPost, text_of};
use super::taste::Taste;
use super::terms::{Block, Category, Term, Terms, Text, word_hash};
use super::title::own_title;
use super::words::{is_topical, lowercase_start, words};
use crate::cube::Cube;
use crate::list::reason::clipped;
use crate::profile::{Profile, ProfilePost};

/// This many of the words that a link shares with a history are tried as its topic.
const WORDS_TRIED: usize = 4;
/// A word that someone gave as a tag names a topic better than one that is only in titles.
const TAG_BONUS: f32 = 2.0;
/// Two titles can share a word by chance. The word is named as a topic only if it is a tag, if `ENOUGH_POSTS` posts
/// have it, or if the quoted post is at least `NEAR` to the link and the site is not a better reason.
const ENOUGH_POSTS: usize = 6;
const NEAR: f32 = 0.25;
/// The higher similarity that is required when only the quoted post has the word, or when there is no word to name.
const VERY_NEAR: f32 = 0.4;
/// A reason also names the site if the log of the person's observed over expected posts there is at least this.
const TELLING_SITE: f32 = 3.0;

/// Compares one link with a person's posts.
pub(super) struct Comparison<'a> {
    pub history: &'a [OwnPost<'a>],
    pub taste: &'a Taste,
    pub text: Text<'a>,
    pub terms: &'a Terms,
    /// The link's cosine in meaning with each of the first posts. It is empty without a sentence model.
    pub cosines: Vec<f32>,
}

/// Something that a link and some of the person's posts are about.
pub(super) struct Topic {
    /// How good this topic is to name in the reason.
    merit: f32,
    pub name: String,
    reason: String,
}

pub(super) fn asked_for(topic: &str) -> String {
    format!("about {}, which you asked for", clipped(topic))
}

/// Posts with their places in the history.
type OwnPosts<'a> = Vec<(usize, &'a OwnPost<'a>)>;

impl<'a> Comparison<'a> {
    pub fn reason(&self) -> String {
        let on_site = self.posts(|post| self.is_on_site(post));
        let site = self.taste.fit(self.terms).category(Category::Site);
        let is_telling = on_site.len() > 1 && (site.count / site.expected).ln() >= TELLING_SITE;
        let host = Address::parse(self.text.link)
            .map(|address| clipped(&address.host).into_owned())
            .unwrap_or_default();
        let from_site = format!("from {host}, like {} of your links", on_site.len());
        match (self.by_topic(), &on_site[..], self.nearest(&self.posts(|_| true))) {
            (Some(topic), ..) if is_telling => format!("{topic}; {from_site}"),
            (Some(topic), ..) => topic,
            (None, [(_, only)], _) => format!("from {host}, like your {}", label(&only.text)),
            (None, [], Some((nearness, post))) => self.by_likeness(nearness, post),
            (None, _, Some((nearness, post))) if nearness >= VERY_NEAR && on_site.len() < ENOUGH_POSTS => {
                self.by_likeness(nearness, post)
            }
            (None, ..) => from_site,
        }
    }

    /// "like your “A title”, and 11 more about kilns".
    pub fn by_topic(&self) -> Option<String> {
        Some(self.best_topic()?.reason)
    }

    pub fn best_topic(&self) -> Option<Topic> {
        let mut shared: Vec<(f32, &Term)> =
            self.terms.topical_words().map(|word| (self.taste.salience(word), word)).collect();
        shared.sort_by(|a, b| b.0.total_cmp(&a.0));
        let topics =
            shared.into_iter().take(WORDS_TRIED).filter_map(|(salience, word)| self.topic(word, salience));
        topics.min_by(|a, b| b.merit.total_cmp(&a.merit))
    }

    fn topic(&self, word: &Term, salience: f32) -> Option<Topic> {
        let mut posts = self.posts(|post| post.terms.topical_words().any(|own| own.hash == word.hash));
        let (nearness, example) = self.nearest(&posts)?;
        if example.text.link.is_empty() {
            let name = label(&example.text);
            return Some(Topic { merit: salience, reason: asked_for(&name), name });
        }
        let is_tag = self.text.labels().any(|label| label == word.hash)
            || posts.iter().any(|(_, post)| post.labels().contains(&word.hash));
        let topic = phrase(word.hash, &example.text, &self.text)?;
        let parts: Vec<u32> = words(&topic).map(word_hash).collect();
        posts.retain(|(_, post)| parts.iter().all(|&part| post.terms.words().any(|own| own.hash == part)));
        // A word that is only ever on this site is part of its name or its layout.
        let is_of_site = posts.iter().all(|(_, post)| self.is_on_site(post));
        let is_far = nearness < if posts.len() > 1 { NEAR } else { VERY_NEAR };
        let is_chance = posts.len() < ENOUGH_POSTS
            && (is_far || self.posts(|post| self.is_on_site(post)).len() >= ENOUGH_POSTS);
        if !is_tag && (is_of_site || is_fragment(&topic) || is_chance) {
            return None;
        }
        let reason = match posts.len().saturating_sub(1) {
            0 => format!("like your {}, about {topic}", label(&example.text)),
            more => format!("like your {}, and {more} more about {topic}", label(&example.text)),
        };
        let merit =
            salience.sqrt() * self.taste.idf(word) * (NEAR + nearness) * if is_tag { TAG_BONUS } else { 1.0 };
        Some(Topic { merit, name: topic, reason })
    }

    fn by_likeness(&self, nearness: f32, post: &OwnPost) -> String {
        let relation = match (self.cosines.is_empty(), nearness >= NEAR) {
            (true, true) => "worded like",
            (true, false) => "worded a little like",
            (false, true) => "close in meaning to",
            (false, false) => "a little like",
        };
        match post.text.link {
            "" => format!("{relation} {}, which you asked for", label(&post.text)),
            _ => format!("{relation} your {}", label(&post.text)),
        }
    }

    fn posts(&self, keeps: impl Fn(&OwnPost) -> bool) -> OwnPosts<'a> {
        self.history.iter().enumerate().filter(|(_, post)| keeps(post)).collect()
    }

    fn is_on_site(&self, post: &OwnPost) -> bool {
        self.terms.site().is_some() && post.terms.site() == self.terms.site()
    }

    /// The most similar post and its similarity, which is the higher of the cosines in meaning and in the titles'
    /// n-grams. A post with a title is preferred to a bare address, and the latest post wins a tie.
    fn nearest(&self, posts: &OwnPosts<'a>) -> Option<(f32, &'a OwnPost<'a>)> {
        let square = |gram: &Term| self.taste.idf(gram).powi(2);
        let grams: HashSet<u32> = self.terms.title_grams().iter().map(|gram| gram.hash).collect();
        let own: f32 = self.terms.title_grams().iter().map(square).sum();
        let nearness = |&(at, post): &(usize, &'a OwnPost<'a>)| {
            let all = post.terms.title_grams().iter();
            let shared: f32 = all.clone().filter(|gram| grams.contains(&gram.hash)).map(square).sum();
            let by_grams = shared / (own * all.map(square).sum::<f32>()).sqrt().max(1.0);
            let cosine = self.cosines.get(at).map_or(by_grams, |&by_meaning| by_meaning.max(by_grams));
            let is_bare = post.terms.title_words().is_empty() && !post.terms.block(Block::Words).is_empty();
            (if is_bare { cosine / 2.0 - f32::EPSILON } else { cosine }, post)
        };
        posts.iter().map(nearness).min_by(|a, b| b.0.total_cmp(&a.0))
    }
}

/// Whether a term is just two katakana, which are usually a piece of longer words and not a word themselves.
pub(super) fn is_fragment(word: &str) -> bool {
    word.chars().count() < 3 && word.starts_with(|c| matches!(c, '\u{30a0}'..='\u{30ff}'))
}

/// How a reason names a post: by its title, or else by its address.
pub(super) fn label(text: &Text) -> String {
    let address = Address::parse(text.link);
    match (own_title(text.title, address.as_ref(), &[]), &address) {
        ("", Some(Address { host, path })) => clipped(format!("{host}/{path}").trim_end_matches('/')).into(),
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
