//! Opening a data folder, and renaming the feeds that earlier releases named by their addresses.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::time::Duration;

use tagcube_datadir::{CrawlDb, Lock};
use tagcube_harvester::{FormerName, Profiles, Roster};
use tagcube_sites::kind_named;
use tagcube_store::{LOCAL_SOURCE, Store};

use crate::error::{Busy, Error};
use crate::event::Note;
use crate::service::Service;

/// How long to wait for another process that is doing the same upgrade.
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);

impl Service {
    /// Prepares the data folder for use: blocks restores, upgrades old data, and tells the store about a changed `me`.
    ///
    /// An old feed's name can contain a secret address, and in a read-only folder it cannot be renamed. That is an error
    /// if the caller `publishes` names to other people.
    pub fn open(mut self, publishes: bool) -> Result<Self, Error> {
        self.hold_folder(false)?;
        // A database that cannot be read or written is reported later, by the jobs that need it.
        if let Ok(Some(db)) = self.existing_crawl_db()
            && let Ok(former) = FormerName::all(&db)
        {
            let former = self.upgrade_feeds(&db, former, publishes)?;
            let me = self.config.me.iter().map(|typed| self.current_name(typed, &former));
            self.config.me = me.collect::<Result<_, _>>()?;
        }
        if self.config.sets_me
            && let Ok(Some(mut store)) = self.existing_store()
            && let Err(busy @ tagcube_store::Error::Busy) = store.set_own_names(&self.config.me)
        {
            return Err(busy.into());
        }
        Ok(self)
    }

    /// Returns the former names as they are after the upgrade.
    fn upgrade_feeds(
        &self,
        db: &CrawlDb,
        former: Vec<FormerName>,
        publishes: bool,
    ) -> Result<Vec<FormerName>, Error> {
        let pending = self.pending_names(&former);
        if pending.is_empty() {
            return Ok(former);
        }
        let lock = Lock::take(&self.data.import_lock(), LOCK_TIMEOUT);
        let is_read_only = |kind| matches!(kind, ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem);
        if lock.as_ref().is_err_and(|error| is_read_only(error.kind())) {
            let shows_address =
                pending.iter().any(|(user, is_feed)| *is_feed && user.name.contains(['/', '?']));
            return if publishes && shows_address {
                Err(Error::ReadOnlyUpgrade(self.data.to_path_buf()))
            } else {
                Ok(former)
            };
        }
        let _lock = lock?.ok_or_else(|| Busy::Import(self.data.to_path_buf()))?;
        self.rename_feeds(db).map_err(|error| Error::Upgrade(error.into()))?;
        Ok(FormerName::all(db)?)
    }

    /// The former names that can be dealt with now, each with whether it is a feed's. That needs the source's kind, which
    /// is read from its profiles if the source is no longer in the config.
    fn pending_names<'a>(&self, former: &'a [FormerName]) -> Vec<(&'a FormerName, bool)> {
        let not_renamed = || former.iter().filter(|user| user.new_name.is_none());
        let mut pending = Vec::new();
        for source in not_renamed().map(|user| &user.source).collect::<HashSet<_>>() {
            let users = || not_renamed().filter(|user| user.source == *source);
            let profiles = Profiles::new(&self.data, source);
            let configured = self.config.sources.iter().find(|config| config.name == *source);
            let kind_in_profile =
                |user: &FormerName| kind_named(&profiles.read(&user.name).ok()??.header.kind?).ok();
            if let Some(kind) =
                configured.map(|config| config.kind).or_else(|| users().find_map(kind_in_profile))
            {
                pending.extend(users().map(|user| (user, kind.spec().has_secret_addresses)));
            }
        }
        pending
    }

    /// Each feed is renamed in the store first and in the roster last, so that the next start finishes the job after a crash.
    fn rename_feeds(&self, db: &CrawlDb) -> Result<(), Error> {
        let (former, names) = (FormerName::all(db)?, self.feed_names(db)?);
        let (mut store, mut renamed) = (Store::open(&self.data.store())?, 0);
        for (user, is_feed) in self.pending_names(&former) {
            let (source, new_name) = (&user.source, names.name(&user.address));
            if !is_feed || new_name == user.name {
                user.keep(db)?;
            } else if store.is_forgotten(source, &new_name)?
                || Roster::new(db).is_forgotten(source, &new_name)?
            {
                // A backup from before the upgrade has brought back a feed that was forgotten after it.
                self.erase(&mut store, &[(source.clone(), user.name.clone())])?;
            } else {
                store.rename_account(source, &user.name, &new_name)?;
                user.rename(db, &Profiles::new(&self.data, source), &new_name)?;
                renamed += 1;
            }
        }
        if renamed > 0 {
            self.apply_removals(&mut store)?;
            // A profile that cannot be imported is reported by the next import.
            tagcube_importer::import_profiles(&mut store, &self.data.profiles(), |_| {}, drop)?;
            self.note(Note::FeedsRenamed(renamed));
        }
        Ok(())
    }

    /// Translates an entry of `me` that names a renamed feed.
    fn current_name(&self, typed: &str, former: &[FormerName]) -> Result<String, Error> {
        let is_meant =
            |user: &&FormerName| typed == user.name || typed == format!("{}@{}", user.name, user.source);
        let Some(FormerName { source, name, new_name: Some(new_name), .. }) = former.iter().find(is_meant)
        else {
            return Ok(typed.into());
        };
        // A name without a source means the local account, if there is one.
        if typed == name
            && let Some(store) = self.existing_store()?
        {
            let accounts = store.snapshot()?.accounts()?;
            if accounts.iter().any(|account| account.source == LOCAL_SOURCE && account.name == typed) {
                return Ok(typed.into());
            }
        }
        Ok(format!("{new_name}@{source}"))
    }
}
