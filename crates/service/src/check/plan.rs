//! Chooses which bookmarks a pass checks, and in which order.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tagcube_gate::host_key;
use tagcube_posts::is_web_link;
use tagcube_query::Bookmark;
use tagcube_store::LinkState;
use url::Url;

use super::finding::{self, Finding, PRIVATE_HOST};
use super::rot::is_due;
use super::substitutes::site_of;

/// Servers refuse longer addresses.
const MAX_ADDRESS_BYTES: usize = 8000;

/// An address, and the bookmarks that differ from it only in their fragments.
pub struct Target {
    pub url: Url,
    pub bookmarks: Vec<Bookmark>,
}

#[derive(Default)]
pub struct Plan {
    /// The addresses to request, for each host.
    pub hosts: Vec<Vec<Target>>,
    /// The bookmarks whose state follows from their address alone, and is not stored yet.
    pub decided: Vec<(Bookmark, Finding)>,
}

impl Plan {
    /// Plans the bookmarks that are due, or with `state` all those in that state. `bookmarks` has the newest first. Unchecked
    /// ones keep that order, and the others follow by the age of their last check, so that short runs get to all in turn.
    pub fn new(
        mut bookmarks: Vec<Bookmark>,
        state: Option<LinkState>,
        now: i64,
        is_listed: impl Fn(&Url) -> bool,
    ) -> Self {
        bookmarks.retain(|bookmark| state.is_none_or(|state| bookmark.status().state == state));
        bookmarks.sort_by_key(|bookmark| bookmark.page.as_ref().map(|page| page.status.checked_at));
        let (mut plan, mut targets, mut places) = (Self::default(), Vec::<Target>::new(), HashMap::new());
        for bookmark in bookmarks {
            let (status, url) = (bookmark.status(), address_of(&bookmark.link));
            let finding = match &url {
                Some(url) => finding::without_request(url, is_listed(url)),
                None => Some(Finding::Skipped("it is not the address of a web page".into())),
            };
            match (finding, url) {
                (Some(Finding::Skipped(reason) | Finding::Forbidden(reason)), _)
                    if reason == status.reason => {}
                (Some(finding), _) => plan.decided.push((bookmark, finding)),
                // A private host may just have been listed in the config.
                (None, Some(url))
                    if state.is_some()
                        || is_due(&status, now)
                        || (status.reason == PRIVATE_HOST && is_listed(&url)) =>
                {
                    let place = *places.entry(url.clone()).or_insert(targets.len());
                    match targets.get_mut(place) {
                        Some(target) => target.bookmarks.push(bookmark),
                        None => targets.push(Target { url, bookmarks: vec![bookmark] }),
                    }
                }
                (None, _) => {}
            }
        }
        plan.hosts = crate::anywhere::by_host(targets, |target| Some(host_key(&target.url)), usize::MAX);
        plan
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.hosts.iter().flatten()
    }

    /// The number of bookmarks in the plan.
    pub fn len(&self) -> u64 {
        (self.decided.len() + self.targets().map(|target| target.bookmarks.len()).sum::<usize>()) as u64
    }
}

/// What is requested for a link.
fn address_of(link: &str) -> Option<Url> {
    let mut url: Url =
        (is_web_link(link) && link.len() <= MAX_ADDRESS_BYTES).then(|| link.parse().ok())??;
    url.set_fragment(None);
    Some(url)
}

/// Pages that worked at their last check, with their titles, by which to test the network. Each is on a different site. The
/// best come first: those on sites that are not in `doubted`, then those over `https`, then the most recently checked.
pub fn known_pages(
    bookmarks: Vec<Bookmark>,
    doubted: &HashSet<String>,
) -> impl Iterator<Item = (Url, String)> + use<> {
    let known = bookmarks.into_iter().filter_map(|Bookmark { link, page, .. }| {
        let page = page.filter(|page| page.status.state.is_alive())?;
        let url = address_of(page.status.final_url.as_ref().unwrap_or(&link))?;
        Some((url, page.summary.unwrap_or_default().title, page.status.checked_at))
    });
    let mut known = Vec::from_iter(known);
    known.sort_by_cached_key(|(url, _, time)| {
        (doubted.contains(&site_of(url)), url.scheme() != "https", Reverse(*time))
    });
    known.into_iter().map(|(url, title, _)| (url, title)).unique_by(|(url, _)| site_of(url))
}
