//! From names, in any spelling, to ids.

use super::dictionary::link_spelling;
use super::{Cube, Kind};
use crate::{Error, Id};

/// How many names on each side of an unknown one are searched for a likely meaning.
const NEARBY: Id = 50_000;

impl Cube {
    /// A user by their exact name.
    pub fn user(&self, name: &str) -> Option<Id> {
        let users = &self.names.users;
        Some(users.lower_bound(name)).filter(|&id| (id as usize) < users.len() && users.get(id) == name)
    }

    /// A link in any spelling. `source` matters only to plain ids.
    pub fn link(&self, link: &str, source: &str) -> Option<Id> {
        self.names.links.find(&link_spelling(link, source))
    }

    /// A tag in any spelling.
    pub fn tag(&self, tag: &str) -> Option<Id> {
        self.names.tags.find(tag)
    }

    /// Whatever a person typed for a user, link or tag. A plain id that several sources have is written
    /// `ID@SOURCE`.
    ///
    /// # Errors
    /// [`Error::Unknown`] with the nearest names, or [`Error::Invalid`] for an id of several sources.
    pub fn find(&self, kind: Kind, typed: &str) -> Result<Id, Error> {
        let found = match kind {
            Kind::User => self.user(typed),
            Kind::Link => self.typed_link(typed)?,
            Kind::Tag => self.tag(typed),
        };
        found.ok_or_else(|| {
            let at = self.texts(kind).lower_bound(typed);
            let nearby = at.saturating_sub(NEARBY)..at.saturating_add(NEARBY).min(self.len(kind) as Id);
            Error::unknown(kind.name(), typed, nearby.map(|id| self.name(kind, id)))
        })
    }

    pub(crate) fn typed_link(&self, typed: &str) -> Result<Option<Id>, Error> {
        let links = &self.names.links;
        let prefix = format!("{typed}\0");
        let from = links.names.lower_bound(&prefix);
        let sources: Vec<&str> = (from..links.names.len() as Id)
            .map_while(|id| links.names.get(id).strip_prefix(&prefix))
            .collect();
        match sources[..] {
            [] => Ok(links
                .find(typed)
                .or_else(|| typed.rsplit_once('@').and_then(|(id, source)| self.link(id, source)))),
            [_] => Ok(Some(from)),
            _ => {
                let choices: Vec<String> = sources.iter().map(|source| format!("{typed}@{source}")).collect();
                Err(Error::Invalid(format!(
                    "several sources have `{typed}`; write one of {}",
                    choices.join(", ")
                )))
            }
        }
    }

    /// The id here of another cube's user, link or tag.
    pub(crate) fn counterpart(&self, kind: Kind, other: &Self, id: Id) -> Option<Id> {
        let spelling = other.texts(kind).get(id);
        match kind {
            Kind::User => self.user(spelling),
            Kind::Link => self.names.links.find(spelling),
            Kind::Tag => self.tag(spelling),
        }
    }
}
