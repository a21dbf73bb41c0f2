//! A dataset as one viewer sees it at one moment, which is all that a question is answered from.

use std::fmt::Display;
use std::sync::Arc;

use serde::Serialize;
use tagcube_recommender::{Cube, Kind};

use crate::dataset::Dataset;
use crate::error::{Error, Unknown};

/// A request with one answer, whichever front it came through.
pub trait Question {
    /// Rows, or one object. It borrows its names from the index.
    type Answer<'a>: Serialize;

    /// Answers with what this view's viewer may see.
    fn answer<'a>(&self, view: &'a View) -> Result<Self::Answer<'a>, Error>;
}

/// Who is asking.
#[derive(Clone, Debug, PartialEq)]
pub enum Viewer {
    /// Whoever runs the command line. They can read the store anyway, and spend their own time on slow rankers.
    Operator,
    /// Someone who has shown a key.
    KeyHolder {
        /// `None` for `me` before the store has an account of theirs.
        name: Option<String>,
        /// Whether they are the one who runs this tagcube.
        is_me: bool,
    },
    /// Anyone else.
    Visitor,
}

impl Viewer {
    /// The person whose key was shown.
    pub fn name(&self) -> Option<&str> {
        if let Self::KeyHolder { name, .. } = self { name.as_deref() } else { None }
    }

    /// Whether they are the one who runs this tagcube.
    pub fn is_me(&self) -> bool {
        matches!(self, Self::Operator | Self::KeyHolder { is_me: true, .. })
    }
}

/// The size of the index.
#[allow(missing_docs, reason = "each field is named for what it counts")]
pub struct Counts {
    pub users: usize,
    pub links: usize,
    pub tags: usize,
    pub posts: usize,
    /// The time of the newest post, in Unix seconds.
    pub newest: Option<i64>,
}

/// Its index stays the same, whatever happens to the store.
pub struct View {
    pub(crate) dataset: Arc<Dataset>,
    pub(crate) viewer: Viewer,
    /// In Unix seconds.
    pub now: i64,
}

impl View {
    /// Fails with [`Error::OnlyForMe`] where the index itself has private posts in it.
    pub fn new(dataset: Arc<Dataset>, viewer: Viewer, now: i64) -> Result<Self, Error> {
        let may_ask = viewer.is_me() || !dataset.folder.settings.include_private;
        may_ask.then_some(Self { dataset, viewer, now }).ok_or(Error::OnlyForMe)
    }

    /// Who is asking.
    pub fn viewer(&self) -> &Viewer {
        &self.viewer
    }

    /// What the index holds.
    pub fn counts(&self) -> Counts {
        let cube = self.cube();
        let [users, links, tags] = Kind::ALL.map(|kind| cube.len(kind));
        Counts { users, links, tags, posts: cube.post_count(), newest: cube.newest() }
    }

    /// The commonest title of a link in any spelling, which is empty if the index has none.
    pub fn title_of(&self, link: &str) -> &str {
        self.cube().link(link, "").map_or("", |link| self.cube().title(link))
    }

    /// How many private posts the index lacks. Only `me` is told even that.
    pub fn hidden_posts(&self) -> Result<u64, Error> {
        if self.viewer.is_me() { self.dataset.folder.hidden_posts(None) } else { Ok(0) }
    }

    pub(crate) fn cube(&self) -> &Cube {
        self.dataset.index.cube()
    }

    /// Looks a name up with one of the cube's `find` methods.
    pub(crate) fn find<I>(
        &self,
        find: impl FnOnce(&Cube, &str) -> Result<I, tagcube_recommender::Error>,
        typed: &str,
    ) -> Result<I, Error> {
        find(self.cube(), typed).map_err(|error| match (error.to_string(), error) {
            (text, tagcube_recommender::Error::Unknown { what, name, nearest }) => {
                let kind = Kind::ALL.into_iter().find(|kind| kind.name() == what).unwrap_or(Kind::Link);
                Error::Unknown(Unknown { kind, name, nearest }, text)
            }
            (_, other) => other.into(),
        })
    }

    /// Keeps a ranker that takes more than linear time from anyone but the operator.
    pub(crate) fn allow(&self, ranker: impl Display, is_fast: bool, command: &str) -> Result<(), Error> {
        match is_fast || self.viewer == Viewer::Operator {
            true => Ok(()),
            false => Err(Error::Invalid(format!(
                "the ranker `{ranker}` takes too long to run on request; use `tagcube {command} --ranker`"
            ))),
        }
    }
}
