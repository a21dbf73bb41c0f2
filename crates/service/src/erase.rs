//! Erasing users from a data folder, for `forget`, `restore` and upgrades.

use std::fs;
use std::io;
use std::path::Path;

use tagcube_datadir::{CrawlDb, unless_missing};
use tagcube_harvester::{Profiles, Roster};
use tagcube_recommender::Index;
use tagcube_sites::is_source_name;
use tagcube_store::Store;

use crate::error::Error;
use crate::service::Service;

/// A user's source and name.
pub type UserId = (String, String);

impl Service {
    /// Erases and blocks users, and returns how many posts each had. After a failure, the same call finishes the job.
    pub(crate) fn erase(&self, store: &mut Store, users: &[UserId]) -> Result<Vec<u64>, Error> {
        if users.is_empty() {
            return Ok(Vec::new());
        }
        let erase_one = |(source, name): &UserId| {
            // The crawl comes first, so that a running crawl cannot bring the user back. `crawl.db` is created if
            // needed, because a future crawl must skip them too.
            Roster::new(&CrawlDb::open(&self.data.crawl_db())?).forget(source, name)?;
            if let Some(profiles) = self.profiles_of(source) {
                profiles.remove(name).map_err(Error::ProfileRemains)?;
            }
            // Profiles that were copied into the folder can have any file name, which only the store knows.
            for path in store.snapshot()?.profile_paths(source, name)? {
                remove(&self.data.profiles().join(path), |file| fs::remove_file(file))?;
            }
            Ok(store.forget(source, name)?)
        };
        let posts: Result<Vec<u64>, Error> = users.iter().map(erase_one).collect();
        // The index is deleted even after a failure, because some users' posts may already be gone from the store.
        let remove_own_indexes =
            || remove(&self.data_folder().own_indexes(), |folder| fs::remove_dir_all(folder));
        // A search that is writing its index can make this fail. It is done again below.
        let _ = remove_own_indexes();
        remove(&self.data.numbering(), |folder| fs::remove_dir_all(folder))?;
        remove(&self.data.index(), Index::erase)?;
        let posts = posts?;
        self.forget_unused_hosts(store, [])?;
        store.wipe()?;
        // The wipe has waited for every search that could still read the users' pages and index them again.
        remove_own_indexes()?;
        tagcube_query::prune_vectors(&self.data.store(), &self.data.vectors(), None)?;
        Ok(posts)
    }

    /// An imported file can name any source, so this is `None` unless the name is safe in a path.
    pub(crate) fn profiles_of(&self, source: &str) -> Option<Profiles> {
        is_source_name(source).then(|| Profiles::new(&self.data, source))
    }
}

fn remove(path: &Path, delete: fn(&Path) -> io::Result<()>) -> Result<(), Error> {
    unless_missing(delete(path)).map_err(|error| Error::Delete(path.into(), error))
}
