//! Reasons that are true at a glance. A reason quotes a post that is about the same thing as the link, or names a site
//! that the person reads. A link that has no such reason is left out of a daily list.

use foldhash::HashSet;
use itertools::Itertools;
use tagcube_text::is_platform;

use super::address::Address;
use super::history::OwnPost;
use super::interests::Interest;
use super::quotes::{is_fragment, label, phrase};
use super::senses::{Context, Senses};
use super::sentences::{Embedding, dot};
use super::subjects::Keyword;
use super::taste::{CategoryFit, Taste};
use super::terms::{Block, Category, Term, Terms, Text};
use super::words::{is_topical, is_vague, lowercase_start, word_hash, words};
use crate::list::reason::clipped;

/// This many of the words that a link shares with a history are tried as its topic.
const WORDS_TRIED: usize = 4;
/// A word that is not a keyword is a topic if it is a tag on `TAGGED_POSTS` posts. Otherwise it must be in
/// `ENOUGH_POSTS` posts, and `LEAST_LIFT` times as common there as in the crowd.
const TAGGED_POSTS: usize = 2;
const ENOUGH_POSTS: usize = 4;
const LEAST_LIFT: f32 = 3.0;
/// A general subject is a reason if it is one of the person's interests, or has this many posts and more than its
/// share in the crowd.
const SUBJECT_POSTS: usize = 4;
/// One post is about the same thing as a link if their vectors have this cosine. Without vectors, they must share two
/// specific words that make up `SAME_WORDS` of their weight.
const SAME_MEANING: f32 = 0.5;
const SAME_WORDS: f32 = 0.3;
/// With a sentence model, a post is never quoted for a link if their cosine is lower than this.
const LEAST_QUOTED: f32 = 0.3;
/// A site is a reason if the person has `SITE_POSTS` posts there, and `SITE_LIFT` times its share in the crowd. Fewer
/// posts will do for a site with at most `SMALL_SITE` of the crowd's links, such as one person's blog, if they are
/// `SITE_SHARE` of the history.
const SITE_POSTS: usize = 3;
const SITE_LIFT: f32 = 4.0;
const SMALL_SITE: f32 = 0.003;
const SITE_SHARE: f32 = 0.012;
/// In a small crowd, a site with this many links is small whatever their share.
const SMALL_SITE_LINKS: u16 = 3;

/// Compares one link with a person's posts.
pub(super) struct Comparison<'a> {
    pub history: &'a [OwnPost<'a>],
    pub taste: &'a Taste,
    pub senses: &'a Senses,
    pub text: Text<'a>,
    pub terms: &'a Terms,
    pub vector: Option<Embedding>,
    /// The interest that the link belongs to.
    pub interest: Option<&'a Interest>,
    /// Whether any quotable post will do as the example. Finding the nearest one takes most of a reason's time.
    pub takes_any_example: bool,
}

pub(crate) fn asked_for(topic: &str) -> String {
    format!("about {}, which you asked for", clipped(topic))
}

/// Whether the first folder on a platform is an author's name, and not a word such as `wiki`, `watch` or `abs`.
fn names_author(folder: &str) -> bool {
    let folder = lowercase_start(folder);
    folder.len() > 3 && is_topical(&folder) && !is_vague(word_hash(&folder))
}

type Posts<'a> = Vec<&'a OwnPost<'a>>;

impl<'a> Comparison<'a> {
    /// The reasons that concern what a link is about, the most specific first.
    const BY_TOPIC: [fn(&Self) -> Option<String>; 7] = [
        Self::by_typed_interest,
        Self::by_keyword,
        Self::by_word,
        Self::by_one_post,
        Self::by_interest,
        Self::by_subject,
        Self::by_tag,
    ];

    /// `None` if nothing that the person can check connects the link with them.
    pub fn reason(&self) -> Option<String> {
        match (self.by_topic(), self.by_site()) {
            (Some(topic), Some((site, posts))) if posts >= SITE_POSTS => Some(format!("{topic}; {site}")),
            (topic, site) => topic.or(site.map(|(site, _)| site)),
        }
    }

    /// Whether [`Self::reason`] finds one. The broad reasons are tried first, because they are cheap and most often hold.
    pub fn has_reason(self) -> bool {
        let quick = Self { takes_any_example: true, ..self };
        quick.by_site().is_some() || Self::BY_TOPIC.iter().rev().any(|reason| reason(&quick).is_some())
    }

    /// The most specific reason that concerns what the link is about.
    pub fn by_topic(&self) -> Option<String> {
        Self::BY_TOPIC.iter().find_map(|reason| reason(self))
    }

    fn by_typed_interest(&self) -> Option<String> {
        self.interest.filter(|interest| interest.is_typed).map(|interest| asked_for(&interest.name))
    }

    /// "like your “A title”, and 11 more about kilns". `None` if no post is near enough to be quoted.
    fn about(&self, topic: &str, posts: &Posts<'a>) -> Option<String> {
        let example = self.example(posts)?;
        Some(match posts.len() - 1 {
            0 => format!("like your {example}, about {topic}"),
            more => format!("like your {example}, and {more} more about {topic}"),
        })
    }

    /// The wording for a wide topic, which does not claim that the quoted post is like the link.
    fn broadly_about(&self, topic: &str, posts: &Posts<'a>) -> Option<String> {
        let example = self.example(posts)?;
        Some(format!("about {topic}, as are your {example} and {} more", posts.len() - 1))
    }

    fn by_keyword(&self) -> Option<String> {
        let keywords = self.terms.keywords.iter().filter(|keyword| keyword.is_topic());
        let shared =
            keywords.map(|keyword| (keyword, self.posts(|post| post.terms.keywords.contains(keyword))));
        shared.filter(|(_, posts)| !posts.is_empty()).sorted_by_key(|(_, posts)| posts.len()).rev().find_map(
            |(keyword, posts)| {
                // One post may use the word in another sense, such as rust on roses, unless others are on its subject.
                let subject = Some(keyword.subject());
                let is_known = posts.len() > 1 || self.posts(|post| post.terms.subject == subject).len() > 2;
                is_known.then(|| self.about(keyword.text(), &posts)).flatten()
            },
        )
    }

    fn by_word(&self) -> Option<String> {
        let shared = self.terms.specific_words().map(|word| (self.taste.salience(word), word));
        let shared = shared.filter(|&(salience, _)| salience > 0.0).sorted_by(|a, b| b.0.total_cmp(&a.0));
        shared.take(WORDS_TRIED).find_map(|(_, word)| self.by_this_word(word))
    }

    fn by_this_word(&self, word: &Term) -> Option<String> {
        let mut posts = self.posts(|post| post.terms.has_word(word.hash));
        // A tag that is in none of the person's titles may be a name or a code that only looks like this word.
        let is_plain = self.text.labels().any(|label| label == word.hash)
            || posts.iter().any(|post| post.terms.has_in_title(word.hash));
        let tagged = posts.iter().filter(|post| post.labels().contains(&word.hash)).count();
        let is_tag = is_plain && tagged >= TAGGED_POSTS;
        let is_frequent = posts.len() >= ENOUGH_POSTS && self.taste.lift(word.hash) >= LEAST_LIFT;
        // A word that is only ever on one site is part of its name or its layout.
        let is_of_site =
            posts.iter().map(|post| post.terms.site()).all_equal_value().is_ok_and(|site| site.is_some());
        if !(is_tag || ((is_frequent || self.taste.is_main_topic(word)) && !is_of_site))
            || !self.senses.agree(&Context::new(posts.iter().copied()), self.terms, self.vector.as_ref())
        {
            return None;
        }
        let topic = phrase(word.hash, &self.nearest(&posts)?.text, &self.text)?;
        let reads_badly = is_fragment(&topic) || Keyword::spelled(&topic).is_some_and(|one| !one.is_topic());
        let parts: Vec<u32> = words(&topic).map(word_hash).collect();
        posts.retain(|post| parts.iter().all(|&part| post.terms.words().any(|own| own.hash == part)));
        (is_tag || !reads_badly).then(|| self.about(&topic, &posts)).flatten()
    }

    fn by_one_post(&self) -> Option<String> {
        const FEWEST_SHARED_WORDS: usize = 2;
        let square = |word: &Term| self.taste.idf(word).powi(2);
        let own = Vec::from_iter(self.terms.specific_words().filter(|word| self.taste.has(word)));
        let is_worded_alike = |post: &OwnPost| {
            let shared = || own.iter().copied().filter(|word| post.terms.has_word(word.hash));
            let total = |terms: &Terms| terms.topical_words().map(square).sum::<f32>();
            shared().count() >= FEWEST_SHARED_WORDS
                && shared().map(square).sum::<f32>()
                    >= SAME_WORDS * (total(self.terms) * total(&post.terms)).sqrt()
                && self.senses.agree(&Context::new([post].into_iter()), self.terms, self.vector.as_ref())
        };
        // A title of one word is too ambiguous to be compared.
        let has_several_words =
            |post: &OwnPost| post.terms.title_words().len().max(post.terms.topical_words().count()) > 1;
        let means_alike = |post: &OwnPost| self.cosine(post) >= Some(SAME_MEANING) && has_several_words(post);
        let quote =
            |relation: &str, posts: Posts<'a>| Some(format!("{relation} your {}", self.example(&posts)?));
        let by_meaning = quote("close in meaning to", self.posts(means_alike));
        // If the whole history shares too few words with the link, then no single post shares enough.
        if by_meaning.is_some() || own.len() < FEWEST_SHARED_WORDS {
            return by_meaning;
        }
        quote("worded like", self.posts(is_worded_alike))
    }

    fn by_interest(&self) -> Option<String> {
        let interest = self.interest?;
        self.broadly_about(&interest.name, &interest.posts.iter().map(|&at| &self.history[at]).collect())
    }

    fn by_subject(&self) -> Option<String> {
        let subject = self.terms.subject.filter(|_| self.senses.is_subject_clear(self.terms))?;
        let term = self.terms.categories[Category::Subject as usize]?;
        let CategoryFit { count, expected, .. } = self.taste.category_fit(Category::Subject as usize, &term);
        let posts = self.posts(|post| post.terms.subject == Some(subject));
        (posts.len() >= SUBJECT_POSTS && count > expected)
            .then(|| self.broadly_about(subject.name(), &posts))
            .flatten()
    }

    /// A tag that both the link and some posts have. It needs no check of its sense, because people chose it for both.
    fn by_tag(&self) -> Option<String> {
        let tags = self
            .text
            .tags
            .iter()
            .zip(self.text.labels())
            .filter(|(tag, _)| is_topical(&lowercase_start(tag)));
        let used = tags.map(|(tag, hash)| (tag, self.posts(|post| post.labels().contains(&hash))));
        let (tag, posts) = used.max_by_key(|(_, posts)| posts.len())?;
        let example = label(&self.most_similar(posts.iter().copied())?.text);
        Some(match posts.len() - 1 {
            0 => format!("tagged {}, as is your {example}", clipped(tag)),
            more => format!("tagged {}, as are your {example} and {more} more", clipped(tag)),
        })
    }

    /// The reason by site, and the number of the person's posts there. On a platform such as GitHub, the site is one
    /// author's folder.
    pub fn by_site(&self) -> Option<(String, usize)> {
        let address = Address::parse(self.text.link)?;
        let (category, name) = match (is_platform(&address.host), address.section()) {
            (false, _) => (Category::Site, address.host.to_string()),
            (true, author) if names_author(author) => {
                (Category::Section, format!("{}/{author}", address.host))
            }
            (true, _) => return None,
        };
        let hash = |terms: &Terms| terms.categories[category as usize].map(|term| term.hash);
        let site = self.terms.categories[category as usize].filter(|site| self.taste.has(site))?;
        let posts = self.posts(|post| hash(&post.terms) == Some(site.hash));
        let CategoryFit { count, expected, usual, .. } = self.taste.category_fit(category as usize, &site);
        let is_small = usual <= SMALL_SITE || site.frequency <= SMALL_SITE_LINKS;
        let is_read = (posts.len() >= SITE_POSTS && count >= SITE_LIFT * expected)
            || (is_small && posts.len() as f32 >= SITE_SHARE * self.history.len() as f32);
        let reason = match posts[..] {
            [only] if is_read => format!("from {}, the site of your {}", clipped(&name), label(&only.text)),
            [_, _, ..] if is_read => format!("from {}, like {} of your links", clipped(&name), posts.len()),
            _ => return None,
        };
        Some((reason, posts.len()))
    }

    fn posts(&self, keeps: impl Fn(&OwnPost) -> bool) -> Posts<'a> {
        self.history.iter().filter(|post| !post.is_typed() && keeps(post)).collect()
    }

    fn cosine(&self, post: &OwnPost) -> Option<f32> {
        Some(dot(post.vector.as_ref()?, self.vector.as_ref()?))
    }

    /// The reason for a link that only fills a ranking. It claims no more than is true.
    pub fn loose_match(&self) -> Option<String> {
        let post = self.most_similar(self.history.iter())?;
        Some(match post.is_typed() {
            true => format!("a loose match for {}, which you asked for", label(&post.text)),
            false => format!("a loose match, nearest to your {}", label(&post.text)),
        })
    }

    /// The quotation that stands for some posts in a reason.
    fn example(&self, posts: &Posts<'a>) -> Option<String> {
        let post = if self.takes_any_example { self.quotable(posts).next() } else { self.nearest(posts) };
        Some(label(&post?.text))
    }

    /// The most similar of the posts that may be quoted.
    fn nearest(&self, posts: &Posts<'a>) -> Option<&'a OwnPost<'a>> {
        self.most_similar(self.quotable(posts))
    }

    fn quotable(&self, posts: &Posts<'a>) -> impl Iterator<Item = &'a OwnPost<'a>> {
        posts.iter().copied().filter(|post| self.cosine(post).is_none_or(|cosine| cosine >= LEAST_QUOTED))
    }

    /// The most similar post, by the higher of the cosines in meaning and in the titles'
    /// n-grams. A post with a title is preferred to a bare address, and the latest post wins a tie.
    fn most_similar(&self, posts: impl Iterator<Item = &'a OwnPost<'a>>) -> Option<&'a OwnPost<'a>> {
        let square = |gram: &Term| self.taste.idf(gram).powi(2);
        let grams: HashSet<u32> = self.terms.title_grams().iter().map(|gram| gram.hash).collect();
        let own: f32 = self.terms.title_grams().iter().map(square).sum();
        let similarity = |post: &'a OwnPost<'a>| {
            let all = post.terms.title_grams().iter();
            let shared: f32 = all.clone().filter(|gram| grams.contains(&gram.hash)).map(square).sum();
            let by_grams = shared / (own * all.map(square).sum::<f32>()).sqrt().max(1.0);
            let cosine = self.cosine(post).map_or(by_grams, |by_meaning| by_meaning.max(by_grams));
            let is_bare = post.terms.title_words().is_empty() && !post.terms.block(Block::Words).is_empty();
            (if is_bare { cosine / 2.0 - f32::EPSILON } else { cosine }, post)
        };
        posts.map(similarity).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, post)| post)
    }
}
