//! The choices that shape a cube.

use std::time::Duration;

use tagcube_store::{People, Policy, Snapshot};

use crate::error::Error;

/// How posts become a cube. An index built under other settings is stale.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Settings {
    /// Whether `Blog` and `blog` are one tag.
    pub fold_case: bool,
    /// Whether private posts are treated as public.
    pub include_private: bool,
    /// The age at which a post counts half. `None` counts every post as 1.
    pub half_life: Option<Duration>,
    /// Accounts that count as one user, each `NAME` or `NAME@SOURCE`.
    pub me: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { fold_case: true, include_private: false, half_life: None, me: vec!["me".into()] }
    }
}

impl Settings {
    /// Everyone in a snapshot, as a cube with these settings has them.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn people<'a>(&self, snapshot: &'a Snapshot<'a>) -> Result<People<'a>, Error> {
        Ok(People::new(snapshot, &self.me, self.policy())?)
    }

    /// Like [`Self::people`], but reads only `me` and the people whom a typed name may mean.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn people_near<'a>(&self, snapshot: &'a Snapshot<'a>, typed: &str) -> Result<People<'a>, Error> {
        Ok(People::near(snapshot, typed, &self.me, self.policy())?)
    }

    /// Which posts are in the cube.
    pub fn policy(&self) -> Policy {
        Policy { include_private: self.include_private }
    }
}
