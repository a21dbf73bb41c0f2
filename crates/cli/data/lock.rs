//! One writer of the store at a time.

use std::fs::{File, TryLockError};

use anyhow::Context as _;
use tagcube_store::Store;

use crate::context::Context;
use crate::exit::TryLater;

/// The store, and a lock that dies with this process.
pub struct LockedStore {
    pub store: Store,
    _lock: File,
}

impl LockedStore {
    pub fn open(context: &Context) -> anyhow::Result<Self> {
        let folder = context.data.display();
        let cannot = || format!("cannot write in {folder}; name a data folder of yours with --data");
        std::fs::create_dir_all(&context.data).with_context(cannot)?;
        let lock = File::create(context.store_lock_file()).with_context(cannot)?;
        match lock.try_lock() {
            Ok(()) => {
                Ok(Self { store: Store::open(&context.store_file()).map_err(store_failure)?, _lock: lock })
            }
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot),
            Err(TryLockError::WouldBlock) => Err(TryLater(format!(
                "an import is already running on {folder}; try again when it has finished"
            )))?,
        }
    }
}

/// A busy store is no failure: it passes.
pub fn store_failure(error: tagcube_store::Error) -> anyhow::Error {
    match error {
        tagcube_store::Error::Busy => TryLater(error.to_string()).into(),
        error => error.into(),
    }
}
