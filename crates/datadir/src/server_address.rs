//! The address of the server that is running on a data folder, so that other commands can print links to it.

use std::fs;
use std::io::{self, Write};

use crate::layout::DataDir;
use crate::lock::Lock;

const LOCK_NAME: &str = "server";

impl DataDir {
    /// Records a server's address for as long as the lock is held. `None` if another server has recorded its own.
    pub fn record_server_address(&self, address: &str) -> io::Result<Option<Lock>> {
        let Some(mut lock) = Lock::take(&self.lock_file(LOCK_NAME), Lock::BRIEFLY)? else { return Ok(None) };
        lock.0.set_len(0)?;
        lock.0.write_all(address.as_bytes())?;
        Ok(Some(lock))
    }

    /// The address that a running server has recorded.
    pub fn server_address(&self) -> Option<String> {
        let path = self.lock_file(LOCK_NAME);
        fs::read_to_string(&path).ok().filter(|_| Lock::is_held(&path))
    }
}
