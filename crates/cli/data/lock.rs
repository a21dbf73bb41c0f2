//! One writer of the store at a time.

use tagcube_datadir::Lock;

use tagcube_store::Store;

use crate::context::Context;
use crate::exit::TryLater;

/// The store, and a lock that dies with this process.
pub struct LockedStore {
    pub store: Store,
    _lock: Lock,
}

impl LockedStore {
    pub fn open(context: &Context) -> anyhow::Result<Self> {
        let lock = context.lock(&context.store_lock_file(), "an import")?;
        Ok(Self { store: context.open_store().map_err(store_failure)?, _lock: lock })
    }
}

/// A busy store is no failure: it passes.
pub fn store_failure(error: tagcube_store::Error) -> anyhow::Error {
    match error {
        tagcube_store::Error::Busy => TryLater(error.to_string()).into(),
        error => error.into(),
    }
}
