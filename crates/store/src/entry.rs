//! How two records of one post become one.

use std::collections::HashSet;

use tagcube_posts::{Post, Site};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub post: Post,
    pub site: Option<Site>,
}

impl Entry {
    /// Takes in a later record of the same post. Call [`Self::drop_repeated_tags`] after the last one.
    pub fn merge(&mut self, later: Entry) {
        let Entry { post: later, site } = later;
        // Tidying only when the list would have to grow keeps a post of many rows linear in time.
        if self.post.tags.len() + later.tags.len() > self.post.tags.capacity() {
            self.drop_repeated_tags();
            self.post.tags.reserve(self.post.tags.len() + later.tags.len());
        }
        let post = &mut self.post;
        post.tags.extend(later.tags);
        post.time = post.time.into_iter().chain(later.time).min();
        post.private |= later.private;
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

    pub fn drop_repeated_tags(&mut self) {
        const FEW: usize = 16;
        let tags = &mut self.post.tags;
        if tags.len() > FEW || (1..tags.len()).any(|at| tags[..at].contains(&tags[at])) {
            let mut seen = HashSet::new();
            tags.retain(|tag| seen.insert(tag.clone()));
        }
    }
}
