//! What one origin says about a post, and how two records from one origin become one.

use std::collections::HashSet;

use tagcube_posts::{Post, Site};

/// What one origin, such as an import or a manager, says about a post.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version {
    /// If it is `private`, nobody but its owner sees what this version says.
    pub post: Post,
    /// The site whose rules follow the post.
    pub site: Option<Site>,
    /// Whether the origin explicitly marks the link as private, which also hides the person's public versions of it.
    /// A version that is only private by default hides nothing else.
    pub is_marked: bool,
}

impl Version {
    /// A version that is public unless the post is flagged as private, as in a collection or a profile.
    pub fn public(post: Post, site: Option<Site>) -> Self {
        Self { is_marked: post.private, post, site }
    }

    /// A version of a person's own bookmark, which is private whatever its flag says.
    pub fn private(post: Post, site: Option<Site>) -> Self {
        Self { is_marked: post.private, post: Post { private: true, ..post }, site }
    }

    /// Adds a later record from the same file. Someone who saved a link twice meant both notes.
    pub(crate) fn join(&mut self, later: Version) {
        // A table repeats the note on each row of a post. Looking only near the end keeps that linear.
        const SEARCHED: usize = 1 << 16;
        let (note, added) = (&mut self.post.note, &later.post.note);
        let end = &note[note.floor_char_boundary(note.len().saturating_sub(SEARCHED + added.len()))..];
        if !note.is_empty() && !end.contains(added) {
            note.extend(["\n", added]);
        }
        self.merge(later);
    }

    /// Adds a later record of the same post. Call [`Self::drop_repeated_tags`] after the last one.
    pub(crate) fn merge(&mut self, later: Version) {
        let Version { post: later, site, is_marked } = later;
        // Tidying only when the list would have to grow keeps a post of many rows linear in time.
        if self.post.tags.len() + later.tags.len() > self.post.tags.capacity() {
            self.drop_repeated_tags();
            self.post.tags.reserve(self.post.tags.len() + later.tags.len());
        }
        let post = &mut self.post;
        post.tags.extend(later.tags);
        post.time = post.time.into_iter().chain(later.time).min();
        post.private |= later.private;
        self.is_marked |= is_marked;
        self.site = self.site.or(site);
        // The first text stays, so that importing files again, in any order, changes nothing.
        if post.title.is_empty() {
            post.title = later.title;
        }
        if post.note.is_empty() {
            post.note = later.note;
        }
        if post.folder.is_empty() {
            post.folder = later.folder;
        }
    }

    /// Whether it has all of another version's tags, and its note. Managers change the case of tags and replace
    /// spaces in them, so case and separators are ignored. Other punctuation matters: `c++` is not `c`.
    pub(crate) fn covers(&self, other: &Version) -> bool {
        let plain = |tag: &String| {
            tag.to_lowercase().replace(|c: char| c.is_whitespace() || matches!(c, '_' | '-' | ','), "")
        };
        let tags: HashSet<String> = self.post.tags.iter().map(plain).collect();
        other.post.tags.iter().all(|tag| tags.contains(&plain(tag)))
            && self.post.note.contains(&other.post.note)
    }

    pub(crate) fn drop_repeated_tags(&mut self) {
        const FEW: usize = 16;
        let tags = &mut self.post.tags;
        if tags.len() > FEW || (1..tags.len()).any(|at| tags[..at].contains(&tags[at])) {
            let mut seen = HashSet::new();
            tags.retain(|tag| seen.insert(tag.clone()));
        }
    }
}
