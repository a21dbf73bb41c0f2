//! The restore job.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use tagcube_datadir::{
    CRAWL_DB, CrawlDb, DataDir, Lock, PROFILES, STORE_DB, StateError, swap, unless_missing,
};
use tagcube_harvester::Roster;
use tagcube_importer::profile_stamp;
use tagcube_posts::format_time;
use tagcube_store::{Error as StoreError, Store};

use super::archive::Archive;
use crate::error::{Busy, Error};
use crate::event::{Problem, Task};
use crate::service::{Service, now};

/// Long enough for a query or a small background index to finish.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);

/// What a restore did.
#[derive(Default)]
pub struct Restored {
    /// When the backup was made, in Unix seconds.
    pub made: i64,
    /// The number of accounts that were left out because they have been forgotten since.
    pub forgotten: usize,
    /// The number of keys that were left out because they have been revoked since.
    pub revoked_keys: u64,
    /// The number of posts that were public in the backup, and stay hidden.
    pub hidden_posts: u64,
    /// Where the previous data was moved to, if there was any.
    pub replaced: Option<PathBuf>,
}

impl Service {
    /// Replaces the data folder's content with a backup, atomically. It needs the folder to itself, so it must be called
    /// on a service that has not been [opened](Self::open).
    pub fn restore(&self, file: &Path) -> Result<Restored, Error> {
        let (data, _task) = (&self.data, self.start(Task::Restore));
        let failed = |error: Error| Error::Restore(file.into(), error.into());
        let mut archive = Archive::open(file).map_err(failed)?;
        archive.check().map_err(failed)?;
        let lock = Lock::take(&data.folder_lock(), LOCK_TIMEOUT).map_err(|error| failed(error.into()))?;
        let _exclusive = lock.ok_or_else(|| Busy::Folder(data.to_path_buf()))?;
        // An import into a new data folder does not hold the folder lock.
        let _no_import = self.lock(&data.import_lock(), Busy::Import)?;

        let restored = self.prepare_restore(&mut archive).map_err(failed).and_then(|restored| {
            let replaced = swap::commit(data, &format_time(now()).to_string().replace(['-', ':'], ""));
            let replaced = replaced.map_err(|error| Error::UnfinishedRestore(data.to_path_buf(), error))?;
            Ok(Restored { made: archive.manifest.made, replaced, ..restored })
        });
        restored.inspect_err(|_| drop(swap::abandon(data)))
    }

    /// Unpacks, checks and upgrades the backup in a staging folder.
    fn prepare_restore(&self, archive: &mut Archive) -> Result<Restored, Error> {
        let new = self.at(swap::prepare(&self.data)?);
        archive.unpack(&new.data)?;
        let (mut store, crawl) = (new.open_store()?, CrawlDb::open(&new.data.crawl_db())?);
        store.check()?;
        if let Some(damage) = crawl.damage()? {
            return Err(Error::DamagedCrawlDb(damage));
        }
        // Unpacking changes the profiles' modification times, which must not make them look unimported.
        let (prefix, mut stamps) = (format!("{PROFILES}/"), Vec::new());
        for file in &archive.manifest.files {
            let Some(path) = file.name.strip_prefix(&prefix) else { continue };
            stamps.push([
                path.into(),
                file.stamp.clone(),
                profile_stamp(&new.data.join(&file.name).metadata()?),
            ]);
        }
        store.restamp_profiles(&stamps)?;
        self.carry_over(&new, &mut store, &crawl)
    }

    /// Applies to the unpacked data what must survive a restore: forgotten users, revoked keys, posts that were made
    /// private, and the waits that hosts asked for.
    fn carry_over(&self, new: &Self, store: &mut Store, crawl: &CrawlDb) -> Result<Restored, Error> {
        // The usual reason for a restore is damage. Both databases know who was forgotten and which keys were revoked,
        // so one readable database is enough.
        let old_store = Store::open_existing(&self.data.store())
            .and_then(|old| old.map(|old| Ok((old.carry_over()?, store.keep_private(&old)?))).transpose());
        let is_damage = |error: &_| matches!(error, StoreError::Damaged(_) | StoreError::Foreign(_));
        let (old_store, hidden) = self.unless_damaged(STORE_DB, old_store, is_damage)?.unzip();
        let mut hidden_posts = 0;
        for hidden in hidden.into_iter().chain([store.keep_private_by_log(&self.data.store())?]) {
            hidden_posts += hidden.posts;
            use_newer_profiles(&hidden.outdated_profiles, &self.data, &new.data)?;
        }
        let old_crawl = self.data.crawl_db().exists().then(|| {
            let old = CrawlDb::open(&self.data.crawl_db())?;
            Ok((old.carry_over()?, HashSet::<_>::from_iter(Roster::new(&old).accounts()?)))
        });
        let old_crawl = self.unless_damaged(CRAWL_DB, old_crawl.transpose(), StateError::is_damage)?;
        let mut revoked_keys = old_store.as_ref().map_or(Ok(0), |rows| store.apply_carry_over(rows))?;
        old_crawl.iter().try_for_each(|(rows, _)| crawl.apply_carry_over(rows))?;
        revoked_keys += store.end_keys(&crawl.revoked_keys()?)?;

        // The crawl blocks a forgotten name in any letter case. A blocked name that was still in the old roster therefore
        // belongs to a different person, who must stay.
        let roster = Roster::new(crawl);
        let is_gone_from_crawl = |source: &str, name: &str| {
            let is_missing =
                old_crawl.as_ref().is_some_and(|(_, names)| !names.contains(&(source.into(), name.into())));
            if is_missing { roster.is_forgotten(source, name) } else { Ok(false) }
        };
        let mut forgotten = BTreeSet::new();
        for (source, id, name) in store.identities()? {
            if store.is_forgotten(&source, &id)? || (old_store.is_none() && is_gone_from_crawl(&source, &id)?)
            {
                forgotten.extend([(source.clone(), id), (source, name)]);
            }
        }
        for (source, name) in roster.accounts()? {
            if store.is_forgotten(&source, &name)? || is_gone_from_crawl(&source, &name)? {
                forgotten.insert((source, name));
            }
        }
        let before = store.identities()?.len();
        new.erase(store, &Vec::from_iter(forgotten))?;
        let forgotten = before - store.identities()?.len();
        Ok(Restored { forgotten, revoked_keys, hidden_posts, ..Restored::default() })
    }

    /// Turns damage into a warning. Any other error, such as a full disk, ends the restore, because continuing would bring
    /// back people who were forgotten.
    fn unless_damaged<T, E>(
        &self,
        file: &str,
        read: Result<Option<T>, E>,
        is_damage: fn(&E) -> bool,
    ) -> Result<Option<T>, E> {
        if read.as_ref().is_err_and(is_damage) {
            self.warn(Problem::DamagedDatabase(file));
            return Ok(None);
        }
        read
    }
}

/// Keeps the current version of these profiles. The scraper only adds to the profile that it has, so the backup's version
/// would publish a withdrawn post again.
fn use_newer_profiles(paths: &[String], old: &DataDir, new: &DataDir) -> std::io::Result<()> {
    // The paths come from the backup, and must not lead out of the folder.
    let is_inside =
        |path: &&String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let copy = |path| std::fs::copy(old.profiles().join(path), new.profiles().join(path)).map(drop);
    paths.iter().filter(is_inside).try_for_each(|path| unless_missing(copy(path)))
}
