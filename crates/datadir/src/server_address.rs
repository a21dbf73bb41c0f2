//! The address of the server that is running on a data folder, so that other commands can print links to it.

use std::fs;
use std::io::Write;
use std::time::Duration;

use crate::layout::DataDir;
use crate::lock::Lock;

const LOCK_NAME: &str = "server";

/// A server's address, which other processes can read from the time it is recorded until this value is dropped.
pub struct ServerAddress {
    data: DataDir,
    address: String,
    lock: Option<Lock>,
}

impl ServerAddress {
    /// Tries to record the address at once.
    pub fn new(data: DataDir, address: String) -> Self {
        let mut new = Self { data, address, lock: None };
        new.try_to_record();
        new
    }

    /// Does nothing if the address is recorded already. It cannot be while the data folder is missing or read-only, or
    /// while another server runs on it. A server works without the record, so none of those is an error.
    pub fn try_to_record(&mut self) {
        let record = || {
            let mut lock = Lock::take(&self.data.lock_file(LOCK_NAME), Duration::ZERO).ok()??;
            lock.0.set_len(0).and_then(|()| lock.0.write_all(self.address.as_bytes())).ok().map(|()| lock)
        };
        if self.lock.is_none() && self.data.exists() {
            self.lock = record();
        }
    }

    /// The address of the server that is running on a data folder.
    pub fn read(data: &DataDir) -> Option<String> {
        let path = data.lock_file(LOCK_NAME);
        fs::read_to_string(&path).ok().filter(|_| Lock::is_held(&path))
    }
}
