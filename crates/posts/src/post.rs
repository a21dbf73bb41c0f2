//! The bookmark record.

use crate::story::Story;

/// One saved link, with every text as its owner wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Post {
    /// An absolute address, never normalised, or a data set's plain id.
    pub link: String,
    /// Empty when there is none.
    pub title: String,
    /// Empty when there is none.
    pub note: String,
    /// In the owner's order. A tag may hold spaces.
    pub tags: Vec<String>,
    /// The browser folders around the bookmark, outermost first.
    pub folder: Vec<String>,
    /// When it was saved, in Unix seconds.
    pub time: Option<i64>,
    /// Whether only its owner may see it.
    pub private: bool,
    /// Its points, comments and discussion, if its site has them. The store keeps them apart from the post, so a post that
    /// is read from the store has none.
    pub story: Option<Box<Story>>,
}

impl Post {
    /// Records when the points and comments of its story, if it has one, were read from the site.
    pub fn set_read_time(&mut self, now: i64) {
        self.story.iter_mut().for_each(|story| story.read_at = Some(now));
    }

    /// Merges another record of the same link into this one: its tags, its note, its time if that is earlier, and its
    /// story if that has more points.
    pub fn absorb(&mut self, other: &Self) {
        // These limits matter when someone has made hundreds of annotations on one page.
        const MAX_TAGS: usize = 100;
        const MAX_NOTE_LENGTH: usize = 4000;
        for tag in &other.tags {
            if self.tags.len() < MAX_TAGS && !self.tags.contains(tag) {
                self.tags.push(tag.clone());
            }
        }
        if self.note.len() < MAX_NOTE_LENGTH && !self.note.contains(&other.note) {
            self.note.extend([if self.note.is_empty() { "" } else { "\n\n" }, &other.note]);
        }
        if self.title.is_empty() {
            self.title.clone_from(&other.title);
        }
        self.time = self.time.into_iter().chain(other.time).min();
        let points = |post: &Self| post.story.as_ref().map(|story| story.points);
        if points(other) > points(self) {
            self.story.clone_from(&other.story);
        }
    }
}

/// A post together with its owner and source, as far as its file gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// The source, if the file names or implies one.
    pub source: Option<String>,
    /// The owner, if the file names one.
    pub user: Option<String>,
    /// The site where it was saved, if that site has special rules.
    pub site: Option<Site>,
    /// The post is private only because it is a person's own, and not because the file or the user marks it so.
    pub is_private_by_default: bool,
    /// The post itself.
    pub post: Post,
}

/// Sites with special rules, which apply to their posts in any store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// Hides tags that start with a dot.
    Pinboard,
    /// Hides tags that start with a dot.
    Shaarli,
    /// Its terms of use reportedly forbid redistributing its data.
    Hatena,
}

impl Site {
    /// The site of this name, as in a config's `kind`.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Pinboard, Self::Shaarli, Self::Hatena].into_iter().find(|site| site.name() == name)
    }

    /// Its name in files and in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pinboard => "pinboard",
            Self::Shaarli => "shaarli",
            Self::Hatena => "hatena",
        }
    }

    /// Whether the site shows this tag to its owner alone. Elsewhere `.net` is an ordinary tag.
    pub fn hides(self, tag: &str) -> bool {
        matches!(self, Self::Pinboard | Self::Shaarli) && tag.starts_with('.')
    }
}
