//! One person's posts, with their own titles and notes. They are read from the store, so they are always current.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tagcube_posts::{Post, tag_key};
use tagcube_store::{Account, People, Snapshot};

use crate::error::Error;
use crate::params::{Length, PageNumber};
use crate::rows::{LinkRef, Paged, Time};
use crate::user::User;
use crate::view::{Question, View};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PostsOf {
    pub user: String,
    pub tag: Option<String>,
    #[serde(default)]
    pub n: Length,
    #[serde(default)]
    pub page: PageNumber,
}

/// A post, with the same fields as in `export --to jsonl`.
#[derive(Serialize)]
pub struct StoredPost {
    pub source: String,
    pub user: String,
    pub link: String,
    pub title: String,
    pub note: String,
    pub tags: Vec<String>,
    pub time: Option<Time>,
    pub private: bool,
}

/// A note about a link, with the time of the post that has it.
#[derive(Serialize)]
pub struct Note {
    pub note: String,
    pub time: Option<Time>,
}

impl Question for PostsOf {
    type Answer<'a> = Paged<StoredPost>;

    fn answer(&self, view: &View) -> Result<Paged<StoredPost>, Error> {
        let mut posts = view.posts(&view.user(&self.user)?)?;
        view.keep_tagged(&mut posts, self.tag.as_deref());
        Ok(Paged::new(posts.into_iter(), self.n, self.page))
    }
}

impl View {
    /// The posts of a user that the viewer may see, newest first.
    pub fn posts(&self, user: &User) -> Result<Vec<StoredPost>, Error> {
        let stored = |(Account { source, .. }, Post { link, title, note, tags, time, private, .. })| {
            let (user, time) = (user.name.to_string(), time.map(Time));
            StoredPost { source, user, link, title, note, tags, time, private }
        };
        let mut posts: Vec<StoredPost> = self.posts_with_accounts(user)?.into_iter().map(stored).collect();
        posts.sort_by_key(|post| Reverse(post.time));
        Ok(posts)
    }

    /// The key holder's own private posts of a link, one for each spelling. There are none with `include_private`, where
    /// the index already lists them.
    pub fn private_posts(&self, link: LinkRef) -> Result<Vec<StoredPost>, Error> {
        let Some(name) = self.viewer.name() else { return Ok(Vec::new()) };
        let user = self.user(name)?;
        let may_have_it =
            user.profile.has_page(self.cube(), link.0) && !self.folder().settings.include_private;
        let posts = if may_have_it { self.posts(&user)? } else { Vec::new() };
        Ok(posts.into_iter().filter(|post| post.private && self.indexed_link(post) == Some(link)).collect())
    }

    pub(crate) fn posts_with_accounts(&self, user: &User) -> Result<Vec<(Account, Post)>, Error> {
        let mut posts = Vec::new();
        self.dataset.folder.read_near(&user.name, |people: &People| {
            let (snapshot, person) = (people.snapshot(), people.shown_as(&user.name));
            for account in person.iter().flat_map(|person| &person.accounts) {
                let mut keep = |post| posts.push((account.clone(), post));
                match user.is_own {
                    true => snapshot.own_posts(account.id)?.into_iter().for_each(keep),
                    false => {
                        snapshot.visible_posts(account.id, people.policy(), |post| keep(post.clone()))?
                    }
                }
            }
            Ok(())
        })?;
        Ok(posts)
    }

    /// A user's public notes about a link, the oldest first. Each spelling of the link that they saved can have one.
    pub(crate) fn public_notes(
        &self,
        snapshot: &Snapshot,
        user: &str,
        LinkRef(link): LinkRef,
    ) -> Result<Vec<Note>, Error> {
        let (people, mut notes) = (self.folder().settings.people_near(snapshot, user)?, Vec::new());
        for account in people.shown_as(user).iter().flat_map(|person| &person.accounts) {
            for spelling in self.cube().spellings(link) {
                let post = snapshot.visible_post(account.id, spelling, people.policy())?;
                notes.extend(post.map(|post| Note { note: post.note, time: post.time.map(Time) }));
            }
        }
        notes.retain(|one| !one.note.trim().is_empty());
        Ok(notes.into_iter().sorted_by_key(|one| one.time).unique_by(|one| one.note.clone()).collect())
    }

    /// Keeps only the posts that have `tag` in any spelling. `None` keeps all posts.
    pub fn keep_tagged(&self, posts: &mut Vec<StoredPost>, tag: Option<&str>) {
        let fold_case = self.dataset.folder.settings.fold_case;
        if let Some(wanted) = tag.map(|tag| tag_key(tag, fold_case)) {
            posts.retain(|post| post.tags.iter().any(|tag| tag_key(tag, fold_case) == wanted));
        }
    }

    /// Counts the tags of some posts, most used first, each in its newest spelling. Unlike the index, this includes
    /// private tags.
    pub fn tags_by_use<'a>(&self, posts: &'a [StoredPost]) -> Vec<(&'a str, usize)> {
        let mut uses = BTreeMap::new();
        for tag in posts.iter().flat_map(|post| &post.tags) {
            let key = tag_key(tag, self.folder().settings.fold_case);
            uses.entry(key).or_insert((tag.as_str(), 0)).1 += 1;
        }
        let mut tags: Vec<(&str, usize)> = uses.into_values().collect();
        tags.sort_by_key(|&(_, uses)| Reverse(uses));
        tags
    }

    /// The id of a post's link, if anyone has saved that link publicly.
    pub fn indexed_link(&self, post: &StoredPost) -> Option<LinkRef> {
        self.cube().link(&post.link, &post.source).map(LinkRef)
    }

    /// Whether any public post has this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.cube().tag(tag).is_some()
    }
}
