//! The sites that links are on.

use super::Cube;
use super::dictionary::{Dictionary, Interner, Joining, Sorted};
use super::texts::Texts;
use crate::Id;
use crate::index::stored;
use crate::sparse::{Array, Lists};

/// The host of a link that is not a web address.
const NONE: Id = Id::MAX;

#[derive(Clone)]
pub(super) struct Hosts {
    dictionary: Dictionary,
    of_link: Array<Id>,
    links: Lists,
}

stored!(Hosts { dictionary, of_link, links });

impl Hosts {
    pub fn of(links: &Texts) -> Self {
        let mut hosts = Interner::new(Joining::Exact);
        let mut intern = |link: Id| hosts.intern(&tagcube_posts::host_of(links.get(link))?);
        let mut of_link: Vec<Id> = (0..links.len() as Id).map(|link| intern(link).unwrap_or(NONE)).collect();
        let Sorted { dictionary, new_ids, .. } = hosts.finish();
        of_link.iter_mut().filter(|host| **host != NONE).for_each(|host| *host = new_ids[*host as usize]);
        let on_host: Lists = of_link.iter().map(|&host| (host != NONE).then_some(host)).collect();
        let (links, _) = on_host.transposed(new_ids.len(), &vec![(); on_host.items().len()]);
        Self { dictionary, of_link: of_link.into(), links }
    }
}

impl Cube {
    #[inline]
    pub(crate) fn host_of(&self, link: Id) -> Option<Id> {
        Some(self.names.hosts.of_link[link as usize]).filter(|&host| host != NONE)
    }

    /// The host of any address, if the cube has a link on it.
    pub(crate) fn host(&self, link: &str) -> Option<Id> {
        self.names.hosts.dictionary.find(&tagcube_posts::host_of(link)?)
    }

    pub(crate) fn host_name(&self, host: Id) -> &str {
        self.names.hosts.dictionary.names.get(host)
    }

    /// The links of each host.
    pub(crate) fn host_links(&self) -> &Lists {
        &self.names.hosts.links
    }
}
