//! One `start` for each data folder, and the key with which its browser signs in.
//!
//! Other accounts can read a process's command line, so a browser is never given the key there. It is given the name of
//! an owner-only page, which redirects to the sign-in address.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tagcube_datadir::{DataDir, Lock};
use tagcube_query::Keys;
use tagcube_store::Access;

use crate::error::Error;
use crate::private_file::write_secret;
use crate::service::Service;

const KEY: &str = "key";
const ADDRESS: &str = "address";
const SIGN_IN_PAGE: &str = "sign-in.html";

/// The right to run `start` on a data folder, which lasts until this value is dropped.
pub struct Instance {
    data: DataDir,
    _lock: Lock,
}

/// The result of [`Service::claim`].
pub enum Claim {
    /// No other `start` is running.
    First(Instance),
    /// Another is serving at this address.
    Running(String),
}

impl Instance {
    /// Tells later calls of [`Service::claim`] where this instance is serving.
    pub fn announce(&self, address: &str) -> Result<(), Error> {
        write_secret(&self.data, ADDRESS, address.as_bytes())
    }

    /// Once the server has stopped, its port may go to another account's program, which must not be sent the key.
    fn withdraw(&self) {
        for name in [ADDRESS, SIGN_IN_PAGE] {
            let _ = fs::remove_file(self.data.secrets().join(name));
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.withdraw();
    }
}

impl Service {
    /// Becomes the data folder's `start`, or finds the one that is running. If that is still starting, this waits.
    pub fn claim(&self) -> Result<Claim, Error> {
        self.hold_folder(true)?;
        loop {
            let lock = Lock::take(&self.data.lock_file("start"), Duration::from_millis(300));
            if let Some(lock) =
                lock.map_err(|error| Error::UnwritableFolder(self.data.to_path_buf(), error))?
            {
                let instance = Instance { data: self.data.clone(), _lock: lock };
                // The last instance may have been killed.
                instance.withdraw();
                return Ok(Claim::First(instance));
            } else if let Ok(address) = fs::read_to_string(self.data.secrets().join(ADDRESS)) {
                return Ok(Claim::Running(address));
            }
        }
    }

    /// A key of `me`. It is kept and used again for as long as it is valid, so that a browser stays signed in when
    /// `start` is restarted.
    pub fn own_key(&self) -> Result<String, Error> {
        let kept = fs::read_to_string(self.data.secrets().join(KEY)).unwrap_or_default();
        if Keys::new(self.data_folder())?.holder(&kept, Access::Full)?.is_some_and(|viewer| viewer.is_me()) {
            return Ok(kept);
        }
        let key = self.create_key(&self.person_or_new_me(None)?)?.secret;
        write_secret(&self.data, KEY, key.as_bytes()).map(|()| key)
    }

    /// Writes a page that leads to a sign-in address, and returns its absolute path. The address must have no character
    /// that is special in HTML.
    pub fn write_sign_in_page(&self, address: &str) -> Result<PathBuf, Error> {
        let page = format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>tagcube</title>\n\
             <meta http-equiv=\"refresh\" content=\"0; url={address}\">\n<a href=\"{address}\">Open tagcube</a>\n"
        );
        write_secret(&self.data, SIGN_IN_PAGE, page.as_bytes())?;
        Ok(std::path::absolute(self.data.secrets().join(SIGN_IN_PAGE))?)
    }
}
