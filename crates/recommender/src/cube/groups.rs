//! Links that belong together: those on one site, and those that are places in one page.

use std::borrow::Cow;

use tagcube_posts::{host_of, without_fragment};

use super::dictionary::{Dictionary, Interner, KeyRule};
use super::ids::LinkId;
use super::spellings::Provisional;
use crate::sparse::{Id, IdArray, Lists, with_ids};
use crate::storage::{Spill, stored};

/// The group of a link that is in none.
const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Groups<G> {
    pub dictionary: Dictionary,
    of_link: IdArray<LinkId, u32>,
    pub links: Lists<G, LinkId>,
}

stored!(Groups<G> { dictionary, of_link, links });

impl<G: Id> Groups<G> {
    /// Every web link is on a host.
    pub fn hosts(links: &Dictionary) -> Self {
        let (dictionary, of_link) = numbered(links, KeyRule::Hosts, host_of);
        Self::new(dictionary, of_link)
    }

    /// Groups links by page. A page is listed only if one of its links has a fragment, and then it also includes
    /// the link without one.
    pub fn pages(links: &Dictionary) -> Self {
        let (dictionary, mut of_link) = numbered(links, KeyRule::Links, |link| {
            Some(without_fragment(link)).filter(|page| page.len() < link.len()).map(Cow::Borrowed)
        });
        for (page, name) in with_ids(dictionary.names.iter()) {
            if let Some(link) = links.find::<LinkId>(name) {
                of_link[link.index()] = page;
            }
        }
        Self::new(dictionary, of_link)
    }

    fn new(dictionary: Dictionary, of_link: Vec<u32>) -> Self {
        let group = |&group: &u32| (group != NONE).then(|| G::new(group.index()));
        let in_group: Lists<LinkId, G> = of_link.iter().map(group).collect();
        let (links, _) = in_group.transposed(dictionary.names.len(), &vec![(); in_group.items().len()]);
        Self { dictionary, of_link: of_link.into(), links }
    }

    #[inline]
    pub fn of(&self, link: LinkId) -> Option<G> {
        Some(self.of_link[link]).filter(|&group| group != NONE).map(bytemuck::cast)
    }
}

/// The dictionary of the groups that `name` puts links in, and each link's group.
fn numbered(
    links: &Dictionary,
    joining: KeyRule,
    name: fn(&str) -> Option<Cow<str>>,
) -> (Dictionary, Vec<u32>) {
    let mut groups = Interner::new(joining);
    // Links are in order, so those of one group mostly follow one another.
    let mut last: Option<(Cow<str>, Option<Provisional>)> = None;
    let group = |link| {
        let name = name(link)?;
        match &last {
            Some((known, group)) if *known == name => group.inspect(|&group| groups.vote(group, &name)),
            _ => last.insert((name.clone(), groups.intern(&name))).1,
        }
    };
    let of_link: Vec<Option<Provisional>> = links.names.iter().map(group).collect();
    let (dictionary, new_ids) = groups.finish(Spill::default());
    (dictionary, of_link.into_iter().map(|group| group.map_or(NONE, |group| new_ids[group])).collect())
}
