//! One person's tagging history. It is kept apart from the cube, because most of their tags are on private posts.

use foldhash::HashMap;
use tagcube_posts::{Post, host_of, tag_key};

use crate::blend::phrases;
use crate::content::{own_words, topical_folders, topical_hashes, word_hash};
use crate::sparse::{Vector, best, distinct, summed, vote_shares};

/// Only this many of the latest posts with a given word or site are read, which bounds the time for one post.
const POSTS_READ: usize = 300;
/// How many of the posts with the most similar words vote. Twice as many vote on each side in time.
const VOTERS: usize = 10;
/// These are added to the total that a share is divided by, so that one post or one weak similarity proves little.
const VOTES_PRIOR: f64 = 0.05;
const POSTS_PRIOR: f64 = 1.5;

/// A position in [`History::tags`].
pub(super) type OwnTag = u32;

pub(super) struct TagUse {
    /// The tag's latest spelling.
    pub spelling: String,
    pub posts: u32,
    /// How many tagged posts mention the tag in their words, and how many of those also have it as a tag.
    pub mentions: (u32, u32),
}

struct TaggedPost {
    tags: Vec<OwnTag>,
    time: Option<i64>,
    /// The square of the length of its words' vector.
    square: f64,
}

#[derive(Default)]
pub(super) struct History {
    pub tags: Vec<TagUse>,
    by_key: HashMap<String, OwnTag>,
    /// By [`word_hash`], which ignores accents and plurals.
    by_hash: HashMap<u32, OwnTag>,
    /// Oldest first. `by_word` and `by_site` hold positions in this list, in ascending order.
    posts: Vec<TaggedPost>,
    by_word: HashMap<u32, Vec<u32>>,
    by_site: HashMap<String, Vec<u32>>,
    /// The folders that may name a topic.
    folders: foldhash::HashSet<String>,
}

impl History {
    /// A post that has no tag but is in a folder counts as tagged with that folder's name.
    pub fn new(posts: &[&Post]) -> Self {
        let folders =
            topical_folders(posts.iter().flat_map(|post| &post.folder).map(String::as_str), posts.len());
        let mut history =
            Self { folders: folders.into_iter().map(String::from).collect(), ..Self::default() };

        let mut tagged: Vec<(&Post, Vec<String>)> =
            posts.iter().map(|&post| (post, history.labels(post))).collect();
        tagged.retain(|(_, labels)| !labels.is_empty());
        tagged.sort_by_key(|(post, _)| post.time);
        for (post, labels) in &tagged {
            history.add(post, labels);
        }
        for (at, (post, _)) in tagged.iter().enumerate() {
            history.posts[at].square = history.words(post).iter().map(|&word| history.weight(word)).sum();
            for tag in history.named_in(post) {
                let (mentions, meant) = &mut history.tags[tag as usize].mentions;
                (*mentions, *meant) =
                    (*mentions + 1, *meant + u32::from(history.posts[at].tags.contains(&tag)));
            }
        }
        history
    }

    fn labels(&self, post: &Post) -> Vec<String> {
        let folder = post.folder.iter().rfind(|&folder| self.folders.contains(folder));
        match folder.filter(|_| post.tags.is_empty()) {
            Some(folder) => vec![tag_key(folder, true).into_owned()],
            None => post.tags.clone(),
        }
    }

    fn add(&mut self, post: &Post, labels: &[String]) {
        let (at, mut tags) = (self.posts.len() as u32, Vec::new());
        for label in labels {
            let tag =
                *self.by_key.entry(tag_key(label, true).into_owned()).or_insert(self.tags.len() as OwnTag);
            if tag as usize == self.tags.len() {
                self.by_hash.entry(word_hash(&tag_key(label, true))).or_insert(tag);
                self.tags.push(TagUse { spelling: label.clone(), posts: 0, mentions: (0, 0) });
            } else if !post.tags.is_empty() {
                label.clone_into(&mut self.tags[tag as usize].spelling);
            }
            tags.push(tag);
        }
        let tags = distinct(tags);
        tags.iter().for_each(|&tag| self.tags[tag as usize].posts += 1);
        self.words(post).into_iter().for_each(|word| self.by_word.entry(word).or_default().push(at));
        host_of(&post.link)
            .into_iter()
            .for_each(|host| self.by_site.entry(host.into()).or_default().push(at));
        self.posts.push(TaggedPost { tags, time: post.time, square: 0.0 });
    }

    pub fn post_count(&self) -> usize {
        self.posts.len()
    }

    /// A tag in any spelling, if the person uses it.
    pub fn tag(&self, spelling: &str) -> Option<OwnTag> {
        self.by_key.get(&*tag_key(spelling, true)).copied()
    }

    /// A post's title, the path of its address, and its folders, one per line.
    fn text(&self, post: &Post) -> String {
        let folders = post.folder.iter().filter(|&folder| self.folders.contains(folder));
        folders.fold(own_words(&post.link, &post.title), |text, folder| text + "\n" + folder)
    }

    fn words(&self, post: &Post) -> Vec<u32> {
        let mut words = Vec::new();
        self.text(post).lines().for_each(|line| topical_hashes(line, |word| words.push(word)));
        distinct(words)
    }

    /// The square of a word's idf.
    fn weight(&self, word: u32) -> f64 {
        (self.posts.len() as f64 / self.by_word.get(&word).map_or(1, Vec::len) as f64).ln_1p().powi(2)
    }

    /// The person's tags that are among a post's words, in the singular or the plural.
    pub fn named_in(&self, post: &Post) -> Vec<OwnTag> {
        let mut tags = Vec::new();
        phrases(&self.text(post), |phrase| {
            let other_form = || self.by_hash.get(&word_hash(&tag_key(phrase, true))).copied();
            tags.extend(self.tag(phrase).or_else(other_form));
        });
        distinct(tags)
    }

    /// Each tag's share of the votes of the posts that are worded most like this one.
    pub fn on_alike(&self, post: &Post) -> Vector<OwnTag> {
        let (mut products, mut square) = (Vec::new(), 0.0);
        for word in self.words(post) {
            let weight = self.weight(word);
            products.extend(latest(self.by_word.get(&word)).iter().map(|&other| (other, weight)));
            square += weight;
        }
        let nearness = |(other, product): (u32, f64)| {
            (other, product.powi(2) / (square * self.posts[other as usize].square))
        };
        self.shares(best(summed(products).into_iter().map(nearness), VOTERS), VOTES_PRIOR)
    }

    /// For each of a post's words, each tag's share of the posts that have that word.
    pub fn on_each_word(&self, post: &Post) -> impl Iterator<Item = (OwnTag, f64)> {
        self.words(post).into_iter().flat_map(|word| self.plain_shares(latest(self.by_word.get(&word))))
    }

    pub fn on_site(&self, post: &Post) -> Vector<OwnTag> {
        self.plain_shares(latest(host_of(&post.link).and_then(|host| self.by_site.get(&*host))))
    }

    /// Each tag's share of the posts that were saved around the same time, or last.
    pub fn on_nearby(&self, post: &Post) -> Vector<OwnTag> {
        let place = self.posts.partition_point(|other| post.time.is_none() || other.time <= post.time);
        let around = place.saturating_sub(2 * VOTERS)..self.posts.len().min(place + 2 * VOTERS);
        self.plain_shares(&Vec::from_iter(around.map(|at| at as u32)))
    }

    fn plain_shares(&self, posts: &[u32]) -> Vector<OwnTag> {
        self.shares(posts.iter().map(|&post| (post, 1.0)).collect(), POSTS_PRIOR)
    }

    fn shares(&self, voters: Vec<(u32, f64)>, prior: f64) -> Vector<OwnTag> {
        vote_shares(voters.iter().map(|&(post, weight)| (&self.posts[post as usize].tags[..], weight)), prior)
    }
}

fn latest(posts: Option<&Vec<u32>>) -> &[u32] {
    posts.map_or(&[], |posts| &posts[posts.len().saturating_sub(POSTS_READ)..])
}
