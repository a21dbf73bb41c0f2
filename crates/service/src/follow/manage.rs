//! Adding and removing follows.

use std::collections::HashSet;

use tagcube_gate::{is_private, stands_for};
use tagcube_sites::{Subscription, write_opml};
use tagcube_store::{Follow, FollowId, NewFollow, Person, Trust, follow_key};
use url::Url;

use super::wanted::WantedFeeds;
use crate::error::{Error, Invalid};
use crate::service::Service;

/// Who asks to follow a feed, which decides whether it may have a private address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requester {
    /// The operator, who may follow any address.
    CommandLine,
    /// Someone who is signed in as `me`, who may follow public addresses and the config's `[pages] hosts`.
    MeOnTheWeb,
    /// Any other member, who may follow only public addresses.
    Member,
}

/// What came of a request to follow.
pub struct Followed {
    /// The follows that were asked for, whether or not they are new.
    pub ids: Vec<FollowId>,
    /// How many of them are new.
    pub added: usize,
    /// How many feeds of lists were left out, because their addresses are invalid or not allowed.
    pub skipped: usize,
}

impl Service {
    /// Stores follows without making any request. They are due at once. So is a feed that is typed again.
    pub fn follow(
        &self,
        person: &Person,
        wanted: &WantedFeeds,
        requester: Requester,
    ) -> Result<Followed, Error> {
        let is_allowed = |address: &Url| self.may_follow(address, requester);
        if !wanted.typed.iter().all(is_allowed) {
            Err(Invalid::PrivateFeed)?;
        }
        let new_follow = |address: &Url, title: &str, is_typed: bool| {
            let trust = match requester {
                // A list may have been downloaded, so a host name in it must not resolve to a private address.
                Requester::CommandLine if is_typed || is_private(address) => Trust::OwnHost,
                Requester::CommandLine | Requester::MeOnTheWeb => Trust::ListedHosts,
                Requester::Member => Trust::PublicOnly,
            };
            NewFollow { address: address.to_string(), title: title.into(), trust, revisits: is_typed }
        };
        let typed = wanted.typed.iter().map(|address| new_follow(address, "", true));
        let listed = wanted.listed.iter().filter(|(address, _)| is_allowed(address));
        let follows =
            Vec::from_iter(typed.chain(listed.map(|(address, title)| new_follow(address, title, false))));
        let stored = self.open_store()?.add_follows(person, &follows)?.ok_or(Invalid::TooManyFollows)?;
        Ok(Followed {
            added: stored.iter().filter(|(_, is_new)| *is_new).count(),
            ids: stored.into_iter().map(|(id, _)| id).collect(),
            skipped: wanted.skipped + wanted.addresses().count() - follows.len(),
        })
    }

    pub(super) fn may_follow(&self, address: &Url, requester: Requester) -> bool {
        let is_listed = || self.config.pages.hosts.iter().any(|host| stands_for(&host.0, address));
        !is_private(address)
            || requester == Requester::CommandLine
            || (requester == Requester::MeOnTheWeb && is_listed())
    }

    /// Deletes the follows with these addresses, each of which may be the feed's or the one that was given at first.
    pub fn unfollow_addresses(&self, person: &Person, addresses: &WantedFeeds) -> Result<Vec<Follow>, Error> {
        let keys: HashSet<String> = addresses.addresses().map(follow_key).collect();
        self.unfollow(person, |follow| follow.keys().iter().any(|key| keys.contains(key)))
    }

    /// Deletes those of a person's follows that are `chosen`, and returns them.
    pub fn unfollow(&self, person: &Person, chosen: impl Fn(&Follow) -> bool) -> Result<Vec<Follow>, Error> {
        let mut store = self.open_store()?;
        let removed = store.remove_follows(person, chosen)?;
        if !removed.is_empty() {
            self.forget_unused_hosts(&store, [])?;
        }
        Ok(removed)
    }

    /// A person's follows as an OPML document.
    pub fn follows_as_opml(&self, person: &Person) -> Result<String, Error> {
        let subscription = |follow: Follow| Subscription {
            address: follow.best_address().into(),
            title: follow.title,
            ..Subscription::default()
        };
        Ok(write_opml(self.data_folder().follows(person)?.into_iter().map(subscription)))
    }

    /// Whether anyone follows a feed.
    pub(crate) fn has_follows(&self) -> Result<bool, Error> {
        let Some(store) = self.existing_store()? else { return Ok(false) };
        Ok(store.snapshot()?.has_follows(None)?)
    }
}
