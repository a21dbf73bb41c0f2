//! The context in which every question is answered: a dataset, a viewer and the current time.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Serialize;
use tagcube_recommender::{Cube, Kind};
use tagcube_store::Store;

use crate::dataset::Dataset;
use crate::error::{Error, Unknown};

/// A request that has the same answer on the command line and on the server.
pub trait Question {
    /// A list of rows or a single object, which may borrow names from the index.
    type Answer<'a>: Serialize;

    /// Answers the request, using only data that the viewer may see.
    fn answer<'a>(&self, view: &'a View) -> Result<Self::Answer<'a>, Error>;
}

/// Who is asking.
#[derive(Clone, Debug, PartialEq)]
pub enum Viewer {
    /// The user of the command line. They can read the store directly, so they may see everything and use slow rankers.
    Operator,
    /// Someone who has presented a valid key.
    KeyHolder {
        /// The key owner's name. `None` for `me` while the store has no account of theirs.
        name: Option<String>,
        /// Whether the key belongs to `me`, the person who runs this tagcube.
        is_me: bool,
    },
    /// Anyone else.
    Visitor,
}

impl Viewer {
    /// The name of the key's owner, if the viewer has a key.
    pub fn name(&self) -> Option<&str> {
        if let Self::KeyHolder { name, .. } = self { name.as_deref() } else { None }
    }

    /// Whether the viewer is the person who runs this tagcube.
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

/// A dataset as one viewer may see it. Its index does not change, even if the store does.
pub struct View {
    pub(crate) dataset: Arc<Dataset>,
    pub(crate) viewer: Viewer,
    /// The current time in Unix seconds.
    pub now: i64,
    /// One connection serves all the links of an answer. `None` if the store has no facts.
    pub(crate) store_of_facts: OnceLock<Option<Mutex<Store>>>,
}

impl View {
    /// Fails with [`Error::OnlyForMe`] if the index includes private posts and the viewer is not `me`.
    pub fn new(dataset: Arc<Dataset>, viewer: Viewer, now: i64) -> Result<Self, Error> {
        let may_ask = viewer.is_me() || !dataset.folder.settings.include_private;
        may_ask
            .then_some(Self { dataset, viewer, now, store_of_facts: OnceLock::new() })
            .ok_or(Error::OnlyForMe)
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

    /// The most common title of a link, which may be given in any spelling. Empty if the index has no title for it.
    pub fn title_of(&self, link: &str) -> &str {
        self.cube().link(link, "").map_or("", |link| self.cube().title(link))
    }

    /// The number of private posts that are left out of the index. Anyone but `me` gets 0.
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

    /// Refuses a slow ranker unless the viewer is the operator. `command` is the command to suggest instead.
    pub(crate) fn allow_ranker(
        &self,
        ranker: impl Display,
        is_fast: bool,
        command: &str,
    ) -> Result<(), Error> {
        match is_fast || self.viewer == Viewer::Operator {
            true => Ok(()),
            false => Err(Error::Invalid(format!(
                "the ranker `{ranker}` takes too long to run on request; use `tagcube {command} --ranker`"
            ))),
        }
    }
}
