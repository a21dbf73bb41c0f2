//! One person's posts, in the form that rankers use.

use std::sync::OnceLock;

use foldhash::HashSet;
use itertools::Itertools;
use tagcube_posts::{Post, link_key};
use tagcube_store::{People, Person};

use crate::cube::{Cube, HostId, LinkId, Saved, TagId, UserId, horizon};
use crate::error::Error;
use crate::sparse::{Vector, distinct, summed};

/// One person's posts, with the links and tags that a cube knows. Its ids are valid in that cube only.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The person's id in the cube, if they have one. They are never counted as their own neighbour.
    pub(crate) owner: Option<UserId>,
    /// Oldest first. Undated posts come before all others.
    pub(crate) posts: Vec<ProfilePost>,
    /// The person's row of T.
    pub(crate) links: Vector<LinkId>,
    /// The [`Cube::page_of`] each post. A post counts even if the cube lacks its fragment.
    pub(crate) pages: HashSet<LinkId>,
    /// The person's row of H.
    pub(crate) tags: Vector<TagId>,
    /// The interests of a visitor who has no posts, as they typed them.
    pub(crate) typed: Vec<String>,
    /// Whether the posts are in the store. Nothing derived from a visitor's posts may be stored.
    pub(crate) is_stored: bool,
}

/// One post, translated to the cube's ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProfilePost {
    pub link: Option<LinkId>,
    pub page: Option<LinkId>,
    pub host: Option<HostId>,
    /// Ascending.
    pub tags: Vec<TagId>,
    pub time: Option<i64>,
    /// The post's folders, one per line. They are kept only if the post has no known tag.
    pub folders: String,
    /// `None` for a post that is in the cube, because the cube has its text.
    pub own: Option<Box<OwnText>>,
    /// A cache of the hashes and squared weights of its topical words. Suggesting tags compares them with one link after another.
    pub word_squares: OnceLock<Box<[(u32, f32)]>>,
}

/// The text of a post as its owner wrote it.
#[derive(Clone, Debug)]
pub(crate) struct OwnText {
    pub link: String,
    pub title: String,
    /// All the tags, including those that the cube lacks.
    pub tags: Vec<String>,
}

impl ProfilePost {
    pub fn of_saved(cube: &Cube, post: &Saved) -> Self {
        Self {
            link: Some(post.link),
            page: Some(cube.page_of(post.link)),
            host: cube.host_of(post.link),
            tags: post.tags.to_vec(),
            time: post.time,
            folders: cube.folder_of(post.id).to_owned(),
            ..Self::default()
        }
    }

    fn of_post(cube: &Cube, source: &str, post: &Post, now: i64) -> Self {
        let usable = || post.tags.iter().filter(|tag| tagcube_store::is_cube_tag(tag));
        let tags: Vec<TagId> = usable().filter_map(|tag| cube.tag(tag)).collect();
        let own =
            OwnText { link: post.link.clone(), title: post.title.clone(), tags: usable().cloned().collect() };
        let link = cube.link(&post.link, source);
        Self {
            link,
            page: link.map(|link| cube.page_of(link)).or_else(|| cube.page(&post.link, source)),
            host: cube.host(&post.link),
            folders: if tags.is_empty() { post.folder.join("\n") } else { String::new() },
            tags,
            time: post.time.filter(|&time| time <= horizon(now)),
            own: Some(own.into()),
            word_squares: OnceLock::new(),
        }
    }

    fn merged(mut self, mut other: Self) -> Self {
        self.tags.append(&mut other.tags);
        self.time = self.time.into_iter().chain(other.time).min();
        if self.folders.is_empty() {
            self.folders = other.folders;
        }
        if let (Some(own), Some(mut other)) = (&mut self.own, other.own) {
            own.tags.append(&mut other.tags);
            if own.title.is_empty() {
                own.title = other.title;
            }
        }
        self
    }

    /// The post's title, folders and owner's tags, one per line.
    pub fn words(&self, cube: &Cube) -> String {
        match &self.own {
            Some(own) => [&own.title, &self.folders, &own.tags.join("\n")].map(String::as_str).join("\n"),
            None => [self.link.map_or("", |link| cube.title(link)), &self.folders].join("\n"),
        }
    }
}

impl Profile {
    /// A user as the cube has them, which is without their private posts.
    pub fn of_user(cube: &Cube, user: UserId) -> Self {
        let entries = cube.posts_of(user).map(|post| ProfilePost::of_saved(cube, &post));
        Self::new(cube, Some(user), entries.collect())
    }

    /// A visitor's posts, each with the name of its source, which matters only to plain ids. `now` is as
    /// for [`Cube::build`].
    pub fn of_posts<'a>(cube: &Cube, posts: impl IntoIterator<Item = (&'a str, &'a Post)>, now: i64) -> Self {
        let by_link = posts.into_iter().into_group_map_by(|(source, post)| link_key(&post.link, source));
        let merged = by_link.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).filter_map(|(_, same)| {
            let same = same.into_iter().map(|(source, post)| ProfilePost::of_post(cube, source, post, now));
            let mut post = same.reduce(ProfilePost::merged)?;
            post.tags = distinct(post.tags);
            if let Some(own) = &mut post.own {
                own.tags = distinct(own.tags.drain(..));
            }
            Some(post)
        });
        Self::new(cube, None, merged.collect())
    }

    /// A person's profile including their private posts, so its results may be shown only to that person.
    /// `is_current` says that the cube has all of their public posts. `now` is in Unix seconds.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn of_owner(
        cube: &Cube,
        is_current: bool,
        people: &People,
        person: &Person,
        now: i64,
    ) -> Result<Self, Error> {
        let (owner, snapshot) = (cube.user(&person.name), people.snapshot());
        let mut has_private_data = false;
        for account in &person.accounts {
            // A cube that includes private posts still has no fetched titles.
            has_private_data |= match people.policy().include_private {
                true => snapshot.has_fetched_titles(account.id)?,
                false => snapshot.has_private_data(account.id)?,
            };
        }
        if let (Some(user), false, true) = (owner, has_private_data, is_current) {
            return Ok(Self::of_user(cube, user));
        }
        let mut posts: Vec<(&str, Post)> = Vec::new();
        for account in &person.accounts {
            posts.extend(
                snapshot.own_posts(account.id)?.into_iter().map(|post| (account.source.as_str(), post)),
            );
        }
        Ok(Self {
            owner,
            is_stored: true,
            ..Self::of_posts(cube, posts.iter().map(|(source, post)| (*source, post)), now)
        })
    }

    /// A visitor with these interests. An interest that is a known tag counts as one use of that tag.
    pub fn of_interests(cube: &Cube, typed: Vec<String>) -> Self {
        let typed = distinct(typed);
        let tags = distinct(typed.iter().filter_map(|typed| cube.tag(typed)));
        let row = tags.iter().map(|&tag| (tag, 1.0)).collect();
        Self {
            tags: row,
            typed,
            posts: vec![ProfilePost { tags, ..ProfilePost::default() }],
            ..Self::default()
        }
    }

    /// How many posts it was made from, matched or not.
    pub fn post_count(&self) -> usize {
        self.posts.len()
    }

    /// The posts that have tags, latest first, leaving out any post of the link `except`.
    pub(crate) fn tagged_posts(&self, except: Option<LinkId>) -> impl Iterator<Item = &ProfilePost> {
        let tagged = self.posts.iter().rev().filter(|post| !post.tags.is_empty());
        tagged.filter(move |post| except.is_none() || post.link != except)
    }

    pub(crate) fn new(cube: &Cube, owner: Option<UserId>, mut posts: Vec<ProfilePost>) -> Self {
        let (mut links, mut tags) = (Vec::new(), Vec::new());
        for post in &posts {
            let weight = cube.clock.weight(post.time);
            links.extend(post.link.map(|link| (link, weight * post.tags.len().max(1) as f64)));
            tags.extend(post.tags.iter().map(|&tag| (tag, weight)));
        }
        posts.sort_by_key(|post| post.time);
        let pages = posts.iter().filter_map(|post| post.page).collect();
        Self {
            owner,
            posts,
            pages,
            links: summed(links),
            tags: summed(tags),
            typed: Vec::new(),
            is_stored: owner.is_some(),
        }
    }

    /// The posts, latest first, each with the number of later posts. Posts with equal times all get the middle
    /// number of their group. If all have the same time or none, all count as the latest.
    pub(crate) fn latest_first(&self) -> impl Iterator<Item = (&ProfilePost, f64)> {
        let moments = self.posts.chunk_by(|a, b| a.time == b.time).rev().scan(0, |later, same| {
            let middle = if same.len() == self.posts.len() {
                0.0
            } else {
                *later as f64 + (same.len() - 1) as f64 / 2.0
            };
            *later += same.len();
            Some(same.iter().map(move |post| (post, middle)))
        });
        moments.flatten()
    }

    /// The person's row of B.
    pub(crate) fn saved(&self) -> Vector<LinkId> {
        self.links.iter().map(|&(link, _)| (link, 1.0)).collect()
    }

    /// Whether the person has this link, with any fragment or none.
    pub fn has_page(&self, cube: &Cube, link: LinkId) -> bool {
        self.pages.contains(&cube.page_of(link))
    }

    pub(crate) fn has_saved(&self, link: LinkId) -> bool {
        self.links.binary_search_by_key(&link, |&(link, _)| link).is_ok()
    }
}
