//! What suggestions are based on: a person's bookmarks, typed interests and languages, and what they do not want.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tagcube_gate::host_key;
use tagcube_posts::{Post, is_web_link};
use tagcube_recommender::{DAY, is_stock_folder, is_topical, subject_named, subjects_in};
use tagcube_store::{CheckedPage, Feedback, Follow, LinkState, MuteKind, follow_key};
use tagcube_text::{fold, stem, title_language, words};
use url::Url;

/// Only the latest bookmarks are read, which bounds the time that a page takes.
const BOOKMARKS_READ: usize = 3000;
/// A bookmark counts half as much as one that was saved this much later.
const HALF_LIFE: i64 = 365 * DAY;
/// How many titles are used to detect a person's languages.
const TITLES_FOR_LANGUAGES: usize = 300;
/// The share of those titles that makes a language theirs. It is above the detector's rate of mistakes.
const MIN_LANGUAGE_SHARE: f32 = 0.15;

/// The stems of the words that a text can be about.
pub type Terms = BTreeSet<String>;

pub fn terms_of(text: &str) -> Terms {
    let text = fold(&text[..text.floor_char_boundary(1000)]);
    words(&text).filter(|word| is_topical(word)).map(|word| stem(word).into_owned()).collect()
}

/// The most frequent of a text's subjects. The earliest wins a tie.
pub fn main_subject(subjects: &[&'static str]) -> Option<&'static str> {
    subjects
        .iter()
        .copied()
        .rev()
        .max_by_key(|subject| subjects.iter().filter(|other| *other == subject).count())
}

/// The host without `www.`, by which bookmarks, feeds and follows are matched.
pub fn site_of(address: &Url) -> String {
    host_key(address).trim_start_matches("www.").into()
}

pub struct Bookmark {
    pub link: Url,
    pub site: String,
    /// 1 for the latest, and less for older ones.
    pub weight: f32,
    /// The words of its title, its path and its labels.
    pub terms: Terms,
    /// Each of its tags and folders.
    pub labels: Vec<Terms>,
    /// The recommender's subject for each keyword in it.
    pub subjects: Vec<&'static str>,
    /// The main feed that its page names, if `check` has read the page and it is not dead.
    pub feed: Option<Url>,
    /// Whether `check` found that its page is dead or names no feed.
    pub lacks_feed: bool,
}

#[derive(Default)]
pub struct Reader {
    /// The latest first.
    pub bookmarks: Vec<Bookmark>,
    /// Each interest as it was typed, and its terms.
    pub interests: Vec<(String, Terms)>,
    /// ISO 639-1 codes.
    pub languages: BTreeSet<&'static str>,
    pub followed_sites: HashSet<String>,
    /// The keys of the followed addresses, and their titles.
    followed: HashSet<String>,
    muted_languages: Vec<String>,
    /// Each is a host, perhaps followed by a path.
    muted_sites: Vec<String>,
    /// Muted tags and dropped interests.
    unwanted_terms: Vec<Terms>,
    /// Those of them that name one of the recommender's subjects.
    unwanted_subjects: Vec<&'static str>,
}

impl Reader {
    pub fn new(
        posts: Vec<Post>,
        pages: &HashMap<String, CheckedPage>,
        feedback: Feedback,
        follows: &[Follow],
        now: i64,
    ) -> Self {
        let muted =
            |kind| feedback.mutes.iter().filter(move |mute| mute.kind == kind).map(|mute| mute.name.clone());
        let unwanted = Vec::from_iter(muted(MuteKind::Tag).chain(feedback.dropped_interests.iter().cloned()));
        let addresses = follows.iter().flat_map(|follow| [&follow.address, follow.best_address()]);
        let titles =
            follows.iter().map(|follow| follow.title.to_lowercase()).filter(|title| !title.is_empty());
        let posts = latest(posts);
        Self {
            languages: languages(&posts),
            bookmarks: bookmarks(&posts, pages, now),
            interests: feedback.added_interests.iter().map(|name| (name.clone(), terms_of(name))).collect(),
            followed_sites: addresses.filter_map(|address| Some(site_of(&address.parse().ok()?))).collect(),
            followed: follows.iter().flat_map(Follow::keys).chain(titles).collect(),
            muted_languages: muted(MuteKind::Language).collect(),
            muted_sites: muted(MuteKind::Site).collect(),
            unwanted_terms: unwanted
                .iter()
                .map(|name| terms_of(name))
                .filter(|terms| !terms.is_empty())
                .collect(),
            unwanted_subjects: unwanted.iter().filter_map(|name| subject_named(name)).collect(),
        }
    }

    /// A feed may be followed at another address, such as FeedBurner's, so its title is compared too.
    pub fn follows(&self, feed: &Url, title: &str) -> bool {
        self.followed.contains(&follow_key(feed.as_str())) || self.followed.contains(&title.to_lowercase())
    }

    pub fn mutes_address(&self, address: &Url) -> bool {
        let (site, path) = (site_of(address), address.path().to_lowercase());
        self.muted_sites.iter().any(|muted| {
            let (muted_site, muted_path) = muted.split_at(muted.find('/').unwrap_or(muted.len()));
            site.strip_suffix(muted_site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
                && path.strip_prefix(muted_path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }

    pub fn mutes_terms(&self, terms: &Terms) -> bool {
        self.unwanted_terms.iter().any(|unwanted| unwanted.is_subset(terms))
    }

    pub fn mutes_subject(&self, subject: Option<&str>) -> bool {
        subject.is_some_and(|subject| self.unwanted_subjects.contains(&subject))
    }

    /// Whether a bookmark is about a muted tag or a dropped interest.
    pub fn mutes_bookmark(&self, bookmark: &Bookmark) -> bool {
        self.mutes_terms(&bookmark.terms) || self.mutes_subject(main_subject(&bookmark.subjects))
    }

    pub fn mutes_language(&self, code: &str) -> bool {
        self.muted_languages.iter().any(|muted| muted == code)
    }
}

fn latest(mut posts: Vec<Post>) -> Vec<Post> {
    posts.retain(|post| is_web_link(&post.link));
    posts.sort_by_key(|post| Reverse(post.time));
    posts.truncate(BOOKMARKS_READ);
    posts
}

/// Ages count from the latest bookmark, so that an old export is as good as a new one.
fn bookmarks(posts: &[Post], pages: &HashMap<String, CheckedPage>, now: i64) -> Vec<Bookmark> {
    let newest = posts.iter().filter_map(|post| post.time).filter(|time| *time <= now).max().unwrap_or(now);
    let bookmark = |post: &Post| {
        let link: Url = post.link.parse().ok()?;
        let age = post.time.map_or(HALF_LIFE, |time| newest.saturating_sub(time).clamp(0, 20 * HALF_LIFE));
        let folders = post.folder.iter().filter(|folder| !is_stock_folder(folder));
        let labels = Vec::from_iter(post.tags.iter().chain(folders).take(20).map(String::as_str));
        // An extension such as `.html` or `.php` says nothing about the subject.
        let path = link.path().rsplit_once('.').map_or(link.path(), |(name, _)| name);
        let title = if is_web_link(&post.title) { "" } else { &post.title };
        let subjects = subjects_in(&format!("{title} {path}"), &labels);
        let labels = Vec::from_iter(labels.into_iter().map(terms_of));
        let mut terms = terms_of(title);
        terms.extend(terms_of(path).into_iter().chain(labels.iter().flatten().cloned()));
        let weight = (-(age as f32) / HALF_LIFE as f32).exp2();
        let page = pages.get(&post.link);
        let is_dead = page.is_some_and(|page| page.status.state == LinkState::Dead);
        let summary = page.and_then(|page| page.summary.as_ref()).filter(|_| !is_dead);
        let feed = summary.and_then(|summary| summary.feeds.first()?.parse().ok());
        let lacks_feed = is_dead || (summary.is_some() && feed.is_none());
        Some(Bookmark { site: site_of(&link), link, weight, terms, labels, subjects, feed, lacks_feed })
    };
    posts.iter().filter_map(bookmark).collect()
}

/// English, unless the titles say otherwise.
fn languages(posts: &[Post]) -> BTreeSet<&'static str> {
    let titles = posts.iter().map(|post| &post.title).filter(|title| !is_web_link(title));
    let mut counts = BTreeMap::<_, usize>::new();
    for language in titles.take(TITLES_FOR_LANGUAGES).filter_map(|title| title_language(title)) {
        *counts.entry(language).or_default() += 1;
    }
    let least = (counts.values().sum::<usize>() as f32 * MIN_LANGUAGE_SHARE).max(2.0);
    counts.retain(|_, count| *count as f32 >= least);
    if counts.is_empty() { ["en"].into() } else { counts.into_keys().collect() }
}
