//! A person's latest posts as terms, each with a weight for how recent it is.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::crowd::Crowd;
use super::sentences::{Embedding, Sentences};
use super::terms::{Terms, Text};
use super::title::{SiteNames, sentence_of};
use crate::cube::Cube;
use crate::holdout::shuffled;
use crate::profile::{Profile, ProfilePost};

/// On validation cuts 600 posts did as well as 1,200.
const POSTS_READ: usize = 800;
/// A post weighs `FLOOR + 2^(−later posts / HALF_LIFE)`, so an old interest fades but stays.
const FLOOR: f64 = 0.3;
const HALF_LIFE: f64 = 100.0;
/// A post's weight in "lately" falls to a quarter once this many posts have followed it.
const LATELY_POSTS: f64 = 15.0;

/// A typed interest weighs as much as this many of the latest posts.
const TYPED_POSTS: f32 = 3.0;
/// How many posts the sentence model reads. A visitor's titles must be encoded each time while they wait.
const POSTS_ENCODED: usize = 600;
const VISITOR_POSTS_ENCODED: usize = 300;

/// Words in the names of the folders that browsers and bookmark managers create themselves.
const STOCK_FOLDERS: [&str; 12] = [
    "bookmark",
    "favorit",
    "favourit",
    "toolbar",
    "lesezeichen",
    "marque-pages",
    "read",
    "unread",
    "unsorted",
    "unfiled",
    "imported",
    "folder",
];
/// In a history of at least this many posts, a folder that holds most of them is taken to be a default folder too.
const ENOUGH_POSTS: usize = 30;

pub(crate) struct OwnPost<'a> {
    pub(super) text: Text<'a>,
    pub(super) terms: Terms,
    /// The post's weight over all time, and lately. Each kind adds up to 1 over the history.
    pub(super) weights: [f32; 2],
    /// Whether its link is one of the crowd's.
    pub(super) is_in_crowd: bool,
    /// `None` without a sentence model, or if the model cannot read it.
    pub(super) vector: Option<Embedding>,
    labels: OnceLock<Vec<u32>>,
}

impl<'a> OwnPost<'a> {
    /// A typed interest as a post, which has that one tag and no link.
    pub(super) fn typed(crowd: &Crowd, typed: &'a str) -> Self {
        let text = Text { tags: vec![typed], ..Text::default() };
        let weights = [TYPED_POSTS * (FLOOR as f32 + 1.0), TYPED_POSTS];
        let (terms, labels) = (crowd.terms(&text, None), OnceLock::new());
        Self { terms, text, weights, is_in_crowd: false, vector: None, labels }
    }

    pub(super) fn is_typed(&self) -> bool {
        self.text.link.is_empty()
    }

    /// A cached [`Text::labels`], because every reason needs them.
    pub(super) fn labels(&self) -> &[u32] {
        self.labels.get_or_init(|| self.text.labels().collect())
    }
}

/// A post's text: as its owner wrote it if the profile has that, and otherwise as the cube has it.
pub(super) fn text_of<'a>(cube: &'a Cube, post: &'a ProfilePost) -> Text<'a> {
    let folders = post.folders.lines().collect();
    match (&post.own, post.link) {
        (Some(own), _) => Text {
            link: &own.link,
            title: &own.title,
            tags: own.tags.iter().map(String::as_str).collect(),
            folders,
        },
        (None, Some(link)) => {
            let tags = post.tags.iter().map(|&tag| cube.name(tag)).collect();
            Text { link: cube.name(link), title: cube.title(link), tags, folders }
        }
        (None, None) => Text::default(),
    }
}

/// A person's typed interests, and then their latest posts, latest first. `added` has the interests that a person in
/// the store has typed, and `keeps` chooses among their posts.
pub(super) fn history<'a>(
    cube: &'a Cube,
    crowd: &Crowd,
    profile: &'a Profile,
    added: &'a [String],
    keeps: impl Fn(&Terms) -> bool,
) -> Vec<OwnPost<'a>> {
    let typed = profile.typed.iter().chain(added).take(POSTS_READ);
    let mut posts = Vec::from_iter(typed.map(|typed| OwnPost::typed(crowd, typed)));
    if profile.typed.is_empty() {
        posts.extend(latest_posts(cube, crowd, profile).into_iter().filter(|post| keeps(&post.terms)));
    }
    let totals = [0, 1].map(|at| posts.iter().map(|post| post.weights[at]).sum::<f32>());
    posts.iter_mut().for_each(|post| post.weights = [0, 1].map(|at| post.weights[at] / totals[at]));
    posts
}

/// Gives the first posts of a history their vectors, and returns those posts.
pub(super) fn encode<'h, 'a>(
    history: &'h mut [OwnPost<'a>],
    sentences: &Sentences,
    is_stored: bool,
) -> &'h [OwnPost<'a>] {
    let count = history.len().min(if is_stored { POSTS_ENCODED } else { VISITOR_POSTS_ENCODED });
    let sentence = |post: &OwnPost| match post.is_typed() {
        true => post.text.tags.join(" ").replace('_', " "),
        false => sentence_of(post.text.link, post.text.title),
    };
    let vectors = sentences.of_texts(&Vec::from_iter(history[..count].iter().map(sentence)), is_stored);
    history.iter_mut().zip(vectors).for_each(|(post, vector)| post.vector = vector);
    &history[..count]
}

fn latest_posts<'a>(cube: &'a Cube, crowd: &Crowd, profile: &'a Profile) -> Vec<OwnPost<'a>> {
    let mut latest: Vec<(u32, (&ProfilePost, f64))> = (0..).zip(profile.latest_first()).collect();
    // Posts with equal times are shuffled, because their usual order is by address, which would bias the sample.
    latest.sort_by_cached_key(|&(at, (_, later))| (later.to_bits(), shuffled(0, at)));
    latest.truncate(POSTS_READ);
    cube.warm(&Vec::from_iter(latest.iter().filter_map(|(_, (post, _))| post.link)));
    let mut texts: Vec<Text> = latest.iter().map(|(_, (post, _))| text_of(cube, post)).collect();
    let topical = topical_folders(texts.iter().flat_map(|text| &text.folders).copied(), texts.len());
    texts.iter_mut().for_each(|text| text.folders.retain(|folder| topical.contains(folder)));
    let own_names = SiteNames::new(texts.iter().map(|text| (text.link, text.title)));
    let read = |(text, &(_, (post, later))): (Text<'a>, &(u32, (&ProfilePost, f64)))| {
        let ever = cube.clock.weight(post.time) * (FLOOR + (-later / HALF_LIFE).exp2());
        let weights = [ever as f32, (1.0 + later / LATELY_POSTS).powi(-2) as f32];
        OwnPost {
            terms: crowd.terms(&text, Some(&own_names)),
            text,
            weights,
            is_in_crowd: post.link.is_some(),
            vector: None,
            labels: OnceLock::new(),
        }
    };
    texts.into_iter().zip(&latest).map(read).collect()
}

/// Whether a folder is one that browsers and managers make themselves, and so no topic.
pub fn is_stock_folder(name: &str) -> bool {
    name.to_lowercase().split(' ').any(|word| STOCK_FOLDERS.iter().any(|stock| word.starts_with(stock)))
}

/// The folders that may name a topic, given the folders of each of a person's posts. This leaves out folders such as
/// "Bookmarks bar", which contain most of an export and say nothing about interests.
pub(crate) fn topical_folders<'a>(folders: impl Iterator<Item = &'a str>, posts: usize) -> HashSet<&'a str> {
    let mut sizes = HashMap::<&str, usize>::default();
    folders.for_each(|folder| *sizes.entry(folder).or_default() += 1);
    let most = if posts < ENOUGH_POSTS { usize::MAX } else { posts / 2 };
    sizes.retain(|folder, size| *size <= most && !is_stock_folder(folder) && !folder.trim().is_empty());
    sizes.into_keys().collect()
}
