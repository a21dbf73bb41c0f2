//! The current edition, and how it is replaced while requests go on.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use tagcube_recommender::Error;
use tagcube_store::{Account, Store};

use super::edition::Edition;
use super::{Operator, Options};

const POLL: Duration = Duration::from_millis(500);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// Empty only from when someone is forgotten until the index without them is ready.
pub struct Shelf(RwLock<Option<Arc<Edition>>>);

impl Shelf {
    pub fn open(options: &Options) -> Result<Self, Error> {
        let store = Store::open_existing(&options.store)?;
        let snapshot = store.as_ref().map(Store::snapshot).transpose()?;
        Ok(Self(RwLock::new(Some(Arc::new(Edition::load(options, snapshot.as_ref())?)))))
    }

    pub fn current(&self) -> Option<Arc<Edition>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Follows the store until the other end of `stopped` is dropped.
    pub fn keep_fresh(&self, options: &Options, operator: &dyn Operator, stopped: &Receiver<()>) {
        let (mut pause, mut last_seen) = (POLL, None);
        while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            pause = match self.refresh(options, operator, &mut last_seen) {
                Ok(()) => POLL,
                Err(error) => {
                    operator.warn(&format!("cannot renew the index, and will try again: {error}"));
                    PAUSE_AFTER_FAILURE
                }
            };
        }
    }

    /// Opens the store anew each time, since its file may have been replaced.
    fn refresh(
        &self,
        options: &Options,
        operator: &dyn Operator,
        last_seen: &mut Option<String>,
    ) -> Result<(), Error> {
        let store = Store::open_existing(&options.store)?;
        let snapshot = store.as_ref().map(Store::snapshot).transpose()?;
        let revision = snapshot.as_ref().map(|snapshot| snapshot.revision());
        let has_settled = std::mem::replace(last_seen, revision.clone()) == revision;
        if let Some(edition) = self.current() {
            if edition.revision == revision {
                return Ok(());
            }
            let accounts = snapshot.as_ref().map(|snapshot| snapshot.accounts()).transpose()?;
            if is_anyone_gone(&edition.accounts, &accounts.unwrap_or_default()) {
                self.put(None);
            }
        }
        // An index of a store that is still being filled would be stale before it was done. And `forget`
        // cannot wipe the store's log while a build holds a snapshot.
        if has_settled && !operator.is_store_changing() {
            self.put(Some(Arc::new(Edition::load(options, snapshot.as_ref())?)));
        }
        Ok(())
    }

    fn put(&self, edition: Option<Arc<Edition>>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = edition;
    }
}

fn is_anyone_gone(before: &[Account], now: &[Account]) -> bool {
    let now: HashSet<String> = now.iter().map(Account::full_name).collect();
    before.iter().any(|account| !now.contains(&account.full_name()))
}
