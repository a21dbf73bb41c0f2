//! What the jobs share that request addresses which people chose, as opposed to the config's sources. Those addresses are
//! private, so they are kept out of statistics, recordings and messages.

use std::collections::HashMap;
use std::time::Duration;

use tagcube_gate::{Budget, Crawl, GateTables, Site};
use tagcube_store::Store;
use url::Url;

use crate::config::is_valid_contact;
use crate::error::Error;
use crate::service::Service;

/// The longest wait for a host. After a longer one its addresses are left for a later run.
const MAX_BACKOFF: Duration = Duration::from_mins(2);

impl Service {
    /// These requests need no `contact`, as with any feed reader, but the config's is sent if it has one.
    pub(crate) fn open_crawl(&self, budget: Budget) -> Result<Crawl, Error> {
        let contact =
            self.config.contact.as_deref().map(str::trim).filter(|contact| is_valid_contact(contact));
        let mut crawl = Crawl::open(&self.data, contact.unwrap_or_default())?;
        crawl.budget = budget;
        Ok(crawl)
    }

    /// The gate's settings for such addresses.
    pub(crate) fn anywhere(&self) -> Site {
        let (delay, max_backoff) = (self.config.pages.delay.0, MAX_BACKOFF);
        Site { delay, max_backoff, retries: false, keeps_statistics: false, ..Site::anywhere("") }
    }

    /// Erases from `crawl.db` the names of the hosts that no source, no follow and none of the `needed` addresses has.
    pub(crate) fn forget_unused_hosts(
        &self,
        store: &Store,
        needed: impl IntoIterator<Item = Url>,
    ) -> Result<(), Error> {
        let Some(db) = self.existing_crawl_db()? else { return Ok(()) };
        let follows = store.snapshot()?.all_follows()?;
        let followed = follows.iter().flat_map(|follow| [&follow.address, follow.best_address()]);
        let in_use = followed.filter_map(|address| address.parse().ok()).chain(needed);
        Ok(GateTables(&db).forget_unused_hosts(&self.data, in_use)?)
    }
}

/// Divides items into a queue for each host, with at most `per_host` in each. The queues and their items keep their order.
pub fn by_host<T>(items: Vec<T>, host_of: impl Fn(&T) -> Option<String>, per_host: usize) -> Vec<Vec<T>> {
    let (mut queues, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        let place = *places.entry(host_of(&item)).or_insert(queues.len());
        match queues.get_mut(place) {
            None => queues.push(vec![item]),
            Some(queue) if queue.len() < per_host => queue.push(item),
            Some(_) => {}
        }
    }
    queues
}
