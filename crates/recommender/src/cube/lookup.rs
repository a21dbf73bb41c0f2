//! From names, in any spelling, to ids.

use tagcube_posts::{host_of, pasted_addresses, without_fragment};

use super::data::Cube;
use super::dictionary::link_spelling;
use super::ids::{AnyId, HostId, Kind, LinkId, TagId, UserId};
use crate::error::Error;
use crate::sparse::{Id, ids};

/// How many names on each side of an unknown name, in sorted order, are searched for suggestions.
const NEARBY: usize = 50_000;

impl Cube {
    /// A user by their exact name.
    pub fn user(&self, name: &str) -> Option<UserId> {
        let users = &self.names.users;
        let user = UserId::new(users.lower_bound(name));
        (user.index() < users.len() && users.get(user) == name).then_some(user)
    }

    /// A link in any spelling. `source` matters only to plain ids.
    pub fn link(&self, link: &str, source: &str) -> Option<LinkId> {
        self.names.links.find(&link_spelling(link, source))
    }

    /// Like [`Self::page_of`], for a link in any spelling, even with a fragment that nobody in the cube has saved.
    pub fn page(&self, link: &str, source: &str) -> Option<LinkId> {
        let (page, pages) = (without_fragment(link), &self.names.pages);
        let listed = pages.dictionary.find(page).map(|page| pages.links.get(page)[0]);
        listed.or_else(|| self.link(page, source))
    }

    /// Every spelling under which someone has saved a link, the most common first.
    pub fn spellings(&self, link: LinkId) -> impl Iterator<Item = &str> {
        std::iter::once(self.name(link)).chain(self.names.links.rarer_spellings(link))
    }

    /// A tag in any spelling.
    pub fn tag(&self, tag: &str) -> Option<TagId> {
        self.names.tags.find(tag)
    }

    /// The host of any address, if the cube has a link on it.
    pub(crate) fn host(&self, link: &str) -> Option<HostId> {
        self.names.hosts.dictionary.find(&host_of(link)?)
    }

    /// Like [`Self::user`]. The error is [`Error::Unknown`], with the nearest names.
    pub fn find_user(&self, typed: &str) -> Result<UserId, Error> {
        self.user(typed).ok_or_else(|| self.unknown(Kind::User, typed))
    }

    /// Like [`Self::find_user`], for a link. A plain id that several sources have must be written `ID@SOURCE`, or
    /// the error is [`Error::Invalid`]. An address may be pasted with punctuation around it, or with any fragment.
    pub fn find_link(&self, typed: &str) -> Result<LinkId, Error> {
        let pasted = || {
            let addresses = pasted_addresses(typed);
            let exact = addresses.iter().find_map(|address| self.link(address, ""));
            exact.or_else(|| addresses.iter().find_map(|address| self.page(address, "")))
        };
        let found = self.typed_link(typed)?.or_else(|| self.typed_link(typed.trim()).ok()?).or_else(pasted);
        found.ok_or_else(|| self.unknown(Kind::Link, typed))
    }

    /// Like [`Self::find_user`].
    pub fn find_tag(&self, typed: &str) -> Result<TagId, Error> {
        self.tag(typed).ok_or_else(|| self.unknown(Kind::Tag, typed))
    }

    /// Finds a user, link or tag by its typed name.
    pub fn find(&self, kind: Kind, typed: &str) -> Result<AnyId, Error> {
        match kind {
            Kind::User => self.find_user(typed).map(AnyId::from),
            Kind::Link => self.find_link(typed).map(AnyId::from),
            Kind::Tag => self.find_tag(typed).map(AnyId::from),
        }
    }

    fn unknown(&self, kind: Kind, typed: &str) -> Error {
        let start = self.texts(kind).lower_bound(typed).saturating_sub(NEARBY);
        let nearby = self.ids(kind).skip(start).take(2 * NEARBY);
        Error::unknown(kind.name(), typed, nearby.map(|id| self.name(id)))
    }

    /// A link by its address, its plain id or `ID@SOURCE`. An unknown link is `None` and not an error.
    pub fn typed_link(&self, typed: &str) -> Result<Option<LinkId>, Error> {
        let links = &self.names.links;
        let prefix = format!("{typed}\0");
        let from = links.names.lower_bound(&prefix);
        let sources: Vec<&str> = ids::<LinkId>(from..links.names.len())
            .map_while(|id| links.names.get(id).strip_prefix(&prefix))
            .collect();
        match sources[..] {
            [] => Ok(links
                .find(typed)
                .or_else(|| typed.rsplit_once('@').and_then(|(id, source)| self.link(id, source)))),
            [_] => Ok(Some(LinkId::new(from))),
            _ => {
                let choices: Vec<String> = sources.iter().map(|source| format!("{typed}@{source}")).collect();
                Err(Error::Invalid(format!(
                    "several sources have `{typed}`; write one of {}",
                    choices.join(", ")
                )))
            }
        }
    }

    /// This cube's id for a link of another cube. Looking it up by name would lose the source of a plain id.
    pub fn same_link(&self, other: &Self, link: LinkId) -> Option<LinkId> {
        self.names.links.find(other.names.links.names.get(link))
    }
}
