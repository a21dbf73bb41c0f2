//! A link: its tags, and who saved it.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tagcube_recommender::{Cube, Saved};

use super::posts::Note;
use crate::error::Error;
use crate::facts::Facts;
use crate::leaders::{top_tags, uses};
use crate::params::{Length, PageNumber};
use crate::rows::{LinkRef, LinkRow, Paged, PostRow, TagRow};
use crate::view::{Question, View};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AboutLink {
    pub name: String,
    #[serde(default)]
    pub n: Length,
    #[serde(default)]
    pub page: PageNumber,
}

#[derive(Serialize)]
pub struct LinkDetails<'a> {
    #[serde(flatten)]
    pub link: LinkRow<'a>,
    /// The link's tags, each with the number of people who gave it that tag.
    pub tags: Vec<TagRow<'a>>,
    /// The newest post comes first, and undated posts come last.
    pub posts: Paged<NotedPost<'a>>,
    #[serde(flatten)]
    pub facts: Option<Facts>,
}

#[derive(Serialize)]
pub struct NotedPost<'a> {
    #[serde(flatten)]
    pub post: PostRow<'a>,
    /// All of `notes`, with an empty line between them.
    pub note: String,
    pub notes: Vec<Note>,
}

impl Question for AboutLink {
    type Answer<'a> = LinkDetails<'a>;

    fn answer<'a>(&self, view: &'a View) -> Result<LinkDetails<'a>, Error> {
        let (cube, link) = (view.cube(), view.find(Cube::find_link, &self.name)?);
        let tag = |tag| TagRow { users: uses(cube.posts_on(link), tag), ..view.tag_row(tag) };
        let mut posts: Vec<Saved> = cube.posts_on(link).collect();
        posts.sort_by_key(|post| Reverse(post.time));
        let noted = |post| NotedPost { post: view.post_row(post), note: String::new(), notes: Vec::new() };
        let mut posts = Paged::new(posts.into_iter(), self.n, self.page).map(noted);
        view.folder().read(|snapshot| {
            for NotedPost { post, note, notes } in &mut posts.rows {
                *notes = view.public_notes(snapshot, post.user, post.id)?;
                *note = notes.iter().map(|one| &one.note).join("\n\n");
            }
            Ok(())
        })?;
        let tags = top_tags(cube, link, self.n.0).into_iter().map(tag).collect();
        Ok(LinkDetails { link: view.link_row(LinkRef(link)), tags, posts, facts: view.facts(LinkRef(link)) })
    }
}
