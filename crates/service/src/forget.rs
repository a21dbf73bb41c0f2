//! The forget job, which erases a person and keeps them out for good.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tagcube_datadir::swap;
use tagcube_gate::{Replay, mentions};
use tagcube_harvester::Roster;
use tagcube_store::{Lookup, People, Policy, Store};

use crate::erase::UserId;
use crate::error::{Busy, Error};
use crate::event::{Problem, Task};
use crate::service::Service;

/// What [`Service::forget`] erased, or what it would erase.
pub struct Forgotten {
    /// After a real run, there is one row for each spelling of the person's name, which counts their posts.
    pub holdings: Vec<Holding>,
    /// The recordings and replaced folders that still contain the person's pages.
    pub remaining: Vec<PathBuf>,
}

/// One kind of data that is held about a user.
#[derive(Default, serde::Serialize)]
pub struct Holding {
    /// As `name@source`.
    pub user: String,
    /// The kind of data.
    pub what: &'static str,
    /// The number of items.
    pub count: u64,
}

fn holding((source, name): &UserId, what: &'static str, count: u64) -> Holding {
    Holding { user: format!("{name}@{source}"), what, count }
}

impl Service {
    /// Erases a person from the store, the crawl and the folders that restores replaced, and blocks their return.
    pub fn forget(&self, user: &str) -> Result<Forgotten, Error> {
        self.require_folder()?;
        let _no_backup = self.lock(&self.data.backup_lock(), Busy::BackupOrForget)?;
        let (_no_import, mut store) = self.lock_store()?;
        let users = self.spellings(&store, user)?;
        let (mut remaining, _task) = (self.recordings_of(&users)?, self.start(Task::Forget));
        swap::abandon(&self.data)?;
        for folder in swap::replaced(&self.data) {
            // A folder that was replaced by a restore may well be damaged, which must not stop the job.
            let old = self.at(folder.clone());
            if !Store::open(&old.data.store()).is_ok_and(|mut store| old.erase(&mut store, &users).is_ok()) {
                remaining.push(folder);
            }
        }
        let posts = self.erase(&mut store, &users).map_err(|error| Error::UnfinishedForget(error.into()))?;
        let holdings = users.iter().zip(posts).map(|(user, posts)| holding(user, "posts", posts)).collect();
        Ok(Forgotten { holdings, remaining })
    }

    /// Lists what [`Self::forget`] would erase, without changing anything.
    pub fn forget_dry_run(&self, user: &str) -> Result<Forgotten, Error> {
        self.require_folder()?;
        let store = self.existing_store()?.map_or_else(Store::in_memory, Ok)?;
        let (users, crawled, mut holdings) =
            (self.spellings(&store, user)?, self.crawled_users()?, Vec::new());
        for user @ (source, name) in &users {
            let imported = store.snapshot()?.profile_paths(source, name)?;
            let profiles = imported.iter().map(|path| self.data.profiles().join(path));
            let profiles =
                BTreeSet::from_iter(profiles.chain(self.profiles_of(source).map(|all| all.path(name))));
            let files = [
                ("profiles", profiles.iter().filter(|file| file.exists()).count() as u64),
                ("names in the crawl", crawled.contains(user).into()),
            ];
            let counts = store.holdings(source, name)?.into_iter().chain(files);
            holdings.extend(
                counts.filter(|&(_, count)| count > 0).map(|(what, count)| holding(user, what, count)),
            );
        }
        Ok(Forgotten { holdings, remaining: self.recordings_of(&users)? })
    }

    fn require_folder(&self) -> Result<(), Error> {
        if self.data.is_dir() { Ok(()) } else { Err(Error::NoFolder(self.data.to_path_buf())) }
    }

    /// Every user that the crawl knows, whether imported or not.
    fn crawled_users(&self) -> Result<Vec<UserId>, Error> {
        Ok(self.existing_crawl_db()?.map(|db| Roster::new(&db).accounts()).transpose()?.unwrap_or_default())
    }

    /// Every spelling of the person's name, such as `ADA` for `ada`. The typed spelling is erased last, so that the same
    /// command can finish an interrupted run.
    fn spellings(&self, store: &Store, typed: &str) -> Result<Vec<UserId>, Error> {
        let ((source, name), mut names) = (self.find_user(store, typed)?, Vec::new());
        if let Some((db, profiles)) = self.existing_crawl_db()?.zip(self.profiles_of(&source)) {
            let ignores_case =
                self.config.sources.iter().any(|it| it.name == source && it.kind.spec().ignores_case);
            names = tagcube_scraper::spellings(&db, &profiles, (&source, &name), ignores_case)?;
        }
        names.extend(store.other_name(&source, &name)?);
        Ok(names.into_iter().chain([name]).map(|name| (source.clone(), name)).collect())
    }

    /// Finds a user who is stored or crawled. Failing that, it finds one who was already forgotten, so that an
    /// interrupted run can be repeated.
    fn find_user(&self, store: &Store, typed: &str) -> Result<UserId, Error> {
        let snapshot = store.snapshot()?;
        let (people, mut others) = (People::new(&snapshot, &[], Policy::default())?, self.crawled_users()?);
        if let Err(Lookup::Unknown { .. }) = people.find_exactly(typed, &others) {
            for name in std::iter::once(typed).chain(typed.rsplit_once('@').map(|(name, _)| name)) {
                others.extend(store.forgotten_in(name)?.into_iter().map(|source| (source, name.to_owned())));
            }
        }
        Ok(people.find_exactly(typed, &others)?)
    }

    /// The recordings that mention these users, among those that their source has made or replays.
    fn recordings_of(&self, users: &[UserId]) -> Result<Vec<PathBuf>, Error> {
        let mut found = BTreeSet::new();
        for (source, name) in users {
            let mut files = Replay::files(&self.data.recordings())?;
            let prefix = format!("{source}.");
            files.retain(|file| {
                file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix))
            });
            let configs = self.config.sources.iter().filter(|config| config.name == *source);
            for replay in configs.filter_map(|config| config.replay.as_deref()) {
                files.extend(Replay::files(&self.config.resolve(replay))?);
            }
            let may_mention = |file: &PathBuf| {
                mentions(file, name)
                    .inspect_err(|error| self.warn(Problem::UnreadableRecording(error)))
                    .unwrap_or(true)
            };
            found.extend(files.into_iter().filter(|file| file.is_file() && may_mention(file)));
        }
        Ok(Vec::from_iter(found))
    }
}
