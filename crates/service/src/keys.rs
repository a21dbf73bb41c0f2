//! Creating and revoking the keys with which people sign in on the web.

use tagcube_datadir::CrawlDb;
use tagcube_store::{Key, Person};

use crate::error::Error;
use crate::service::Service;

impl Service {
    /// Creates a key for a person. Their earlier keys stay valid.
    pub fn create_key(&self, person: &Person) -> Result<Key, Error> {
        let account = person.accounts.first().ok_or_else(|| Error::NoAccount(person.name.clone()))?;
        Ok(self.store()?.make_key(account.id)?)
    }

    /// Revokes all of a person's keys, and returns how many there were.
    pub fn revoke_keys(&self, person: &Person) -> Result<usize, Error> {
        let hashes = self.store()?.revoke_keys(person)?;
        let recorded = CrawlDb::open(&self.data.crawl_db()).and_then(|db| db.add_revoked_keys(&hashes));
        // Each key has two secrets: one for signing in, and one for the feed.
        recorded.map(|()| hashes.len() / 2).map_err(Error::UnrecordedRevocation)
    }
}
