//! linkding's API of shared bookmarks.

use serde::Deserialize;
use tagcube_gate::{LayoutError, Page};
use tagcube_posts::Post;

use crate::{Leaf, Next};

#[derive(Deserialize)]
struct Answer {
    count: Option<u32>,
    next: Option<String>,
    results: Vec<Bookmark>,
}

#[derive(Deserialize)]
struct Bookmark {
    url: String,
    title: Option<String>,
    description: Option<String>,
    notes: Option<String>,
    tag_names: Option<Vec<String>>,
    date_added: Option<String>,
    shared: Option<bool>,
}

pub fn read(page: &Page) -> Result<Leaf, LayoutError> {
    let answer: Answer = page.json()?;
    let mut leaf = super::leaf(answer.results.into_iter().map(post));
    leaf.total = answer.count;
    // `next` is not followed: behind a proxy it names the wrong server, and if it ever lost its `user`
    // it would lead to everybody's posts.
    let url = super::advanced(page.url(), "offset", 0, leaf.records);
    leaf.next = answer.next.map(|_| Next { url, is_guess: false });
    Ok(leaf)
}

fn post(bookmark: Bookmark) -> Option<Post> {
    let notes: Vec<String> = [bookmark.description, bookmark.notes]
        .into_iter()
        .flatten()
        .filter(|text| !text.is_empty())
        .collect();
    (bookmark.shared != Some(false)).then(|| Post {
        link: bookmark.url,
        title: bookmark.title.unwrap_or_default(),
        note: notes.join("\n\n"),
        tags: super::tags(bookmark.tag_names.unwrap_or_default()),
        time: bookmark.date_added.as_deref().and_then(super::time),
        ..Post::default()
    })
}
