//! Keeps what a POST sent for the GET requests that follow its redirect: an upload's bookmarks, or a rejected form.
//!
//! A value is held only in memory. Reading it takes both its random id, which is in the page's address, and the cookie of
//! the browser that sent it. So an address that is shared or logged shows nothing to anyone else.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::HeaderName;
use tagcube_query::{new_secret, secret_hash};

use crate::access::Client;
use crate::cookies;
use crate::problem::Problem;

/// How long a value is kept. The pages and docs/web.md say "an hour".
const LIFETIME_SECONDS: i64 = 3600;
const MAX_ENTRIES: usize = 1000;

pub struct Stash<T> {
    max_bytes: usize,
    /// Oldest first.
    entries: Mutex<VecDeque<Entry<T>>>,
}

struct Entry<T> {
    key: [u8; 32],
    value: Arc<T>,
    bytes: usize,
    expires: i64,
}

/// What a browser needs in order to read a value back.
pub struct Ticket {
    pub id: String,
    pub cookie: [(HeaderName, String); 1],
}

impl<T> Stash<T> {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, entries: Mutex::default() }
    }

    /// Keeps a value that takes `bytes` of memory. The oldest values make room for it. `now` is in Unix seconds.
    pub fn put(&self, client: &Client, value: T, bytes: usize, now: i64) -> Result<Ticket, Problem> {
        if bytes > self.max_bytes {
            return Err(Problem::too_large(&format!("{} MiB in memory", self.max_bytes >> 20)));
        }
        let owner = client.stash_owner.clone().map_or_else(new_secret, Ok).map_err(Problem::internal)?;
        let id = new_secret().map_err(Problem::internal)?;
        let mut entries = self.entries();
        entries.push_back(Entry {
            key: key(&owner, &id),
            value: value.into(),
            bytes,
            expires: now + LIFETIME_SECONDS,
        });
        let mut total: usize = entries.iter().map(|entry| entry.bytes).sum();
        while total > self.max_bytes || entries.len() > MAX_ENTRIES {
            total -= entries.pop_front().map_or(0, |oldest| oldest.bytes);
        }
        Ok(Ticket { id, cookie: [cookies::set(&client.root, cookies::STASH, "", Some(&owner))] })
    }

    pub fn get(&self, client: &Client, id: &str, now: i64) -> Option<Arc<T>> {
        let key = key(client.stash_owner.as_ref()?, id);
        let entries = self.entries();
        entries
            .iter()
            .find(|entry| entry.key == key && now < entry.expires)
            .map(|entry| Arc::clone(&entry.value))
    }

    pub fn drop_expired(&self, now: i64) {
        self.entries().retain(|entry| now < entry.expires);
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Entry<T>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(owner: &str, id: &str) -> [u8; 32] {
    secret_hash(&format!("{owner} {id}"))
}

#[cfg(test)]
mod tests {
    use axum::http::Request;

    use super::*;

    fn browser(cookie: &str) -> Client {
        let request =
            Request::get("/").header("host", "localhost").header("cookie", format!("tagcube_stash={cookie}"));
        Client::new(&request.body(()).unwrap().into_parts().0, None, true).unwrap()
    }

    #[test]
    fn a_value_lasts_an_hour_and_only_its_browser_reads_it() {
        let (stash, own) = (Stash::new(10), browser("aa"));
        let id = stash.put(&own, "ferns", 5, 100).unwrap().id;
        assert_eq!(stash.get(&own, &id, 3699).as_deref(), Some(&"ferns"));
        assert_eq!([stash.get(&own, &id, 3700), stash.get(&browser("bb"), &id, 100)], [None, None]);
        stash.drop_expired(3700);
        assert!(stash.entries().is_empty());
    }

    #[test]
    fn the_oldest_values_make_room() {
        let (stash, own) = (Stash::new(10), browser("aa"));
        let ids = [4, 4, 6].map(|bytes| stash.put(&own, (), bytes, 0).unwrap().id);
        assert!(stash.put(&own, (), 11, 0).is_err());
        assert_eq!(ids.map(|id| stash.get(&own, &id, 0).is_some()), [false, true, true]);
        (0..1500).for_each(|_| drop(stash.put(&own, (), 0, 0)));
        assert_eq!(stash.entries().len(), 1000);
    }
}
