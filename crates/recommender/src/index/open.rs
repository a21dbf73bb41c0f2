//! Keeps the index up to date with the store, rebuilding as little as possible.

use std::io;
use std::path::Path;
use std::time::Duration;

use tagcube_datadir::Lock;
use tagcube_store::{People, Store};

use super::contents::{Index, Origin};
use super::file::{self, IndexFile};
use crate::corpus::{EachPost, Posts};
use crate::cube::{Cube, CubeBuilder};
use crate::error::Error;
use crate::points::IndexedPoints;
use crate::settings::Settings;
use crate::storage::Spill;

/// A cube with fewer posts is rebuilt so quickly that a query waits for it.
const QUICK_POSTS: usize = 100_000;

/// What [`Index::open`] is about to spend time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Another process is building the same index.
    Waiting,
    /// Reading the store into a cube.
    Reading,
    /// Indexing titles and addresses.
    Indexing,
    /// Training `blend`.
    Learning,
    /// Writing the file.
    Writing,
}

/// How current an index must be. An index that has a post which is no longer visible is never used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// The index must have every visible post.
    Current,
    /// The index may lack the latest posts if adding them would take a while. It must still have two thirds of all
    /// posts.
    MayLag,
    /// Like `MayLag`, but an empty index stands in for one that must not be used and would take a while to rebuild. This
    /// is for a search, which has its own index.
    MayBeEmpty,
}

/// Whether an index is current or being built. See [`Index::status`].
pub struct IndexStatus {
    /// The result of [`Index::lag`]. It is also `None` if there is no index.
    pub lag: Option<u64>,
    /// Whether any process is building the index.
    pub is_being_built: bool,
    /// When the file was written, in Unix seconds.
    pub written: Option<i64>,
}

impl Index {
    /// Maps the index in `folder`. It is built first if it is missing, damaged, too old or has other settings. A
    /// rebuild keeps the trained networks unless the posts have changed too much. `now` is in Unix seconds.
    /// `before` is called before each long step, and can cancel the build by returning an error.
    ///
    /// # Errors
    /// [`Error::Store`], [`Error::Index`], or what `before` returned.
    pub fn open<E: From<Error>>(
        folder: &Path,
        store: &Store,
        settings: &Settings,
        now: i64,
        freshness: Freshness,
        mut before: impl FnMut(Step) -> Result<(), E>,
    ) -> Result<Self, E> {
        let file = IndexFile::new(folder, settings);
        let load = || -> Result<_, Error> {
            let Some(index) = file.load::<Self>(now) else { return Ok(None) };
            Ok(Some((index.lag(store, settings, now)?, index)))
        };
        let old = match load()? {
            Some((Some(0), current)) => return Ok(current),
            old => old,
        };
        let failed = |source: io::Error| Error::Index { folder: folder.to_owned(), source };
        // The timeout is shorter than usual because a query that can use the old index is waiting.
        let lock = Lock::take(&file.lock_path(), Duration::from_millis(6)).map_err(failed)?;
        if let Some((lag, old)) = old.filter(|_| freshness != Freshness::Current) {
            let is_slow = old.is_slow_to_build();
            match lag {
                Some(lag) if (lock.is_none() || is_slow) && lag <= old.cube().post_count() as u64 / 2 => {
                    return Ok(old);
                }
                None if is_slow && freshness == Freshness::MayBeEmpty => {
                    return Ok(Self::empty(settings, now)?);
                }
                _ => {}
            }
        }
        if lock.is_none() {
            before(Step::Waiting)?;
        }
        let _lock = lock.map_or_else(|| Lock::wait(&file.lock_path()), Ok).map_err(failed)?;
        let old = match load()? {
            Some((Some(0), current)) => return Ok(current),
            old => old.map(|(_, old)| old),
        };

        before(Step::Reading)?;
        let learned = old.as_ref().map(Self::learned);
        let index = read(Spill::new(folder), old, store, settings, now)?;
        before(Step::Indexing)?;
        let spill = Spill::new(folder).for_posts(index.cube().post_count());
        index.summarise(spill);
        if !learned.is_some_and(|learned| index.adopt(learned)) {
            before(Step::Learning)?;
            index.train(spill);
        }
        before(Step::Writing)?;
        let is_usable = |store: &Store| index.lag(store, settings, now).is_ok_and(|lag| lag.is_some());
        let is_still_usable = || {
            store.is_in_memory() || store.reopen().is_ok_and(|latest| latest.as_ref().is_some_and(is_usable))
        };
        let is_saved = file.save(&index, now, is_still_usable).map_err(failed)?;
        // The mapped copy costs no memory that the system cannot take back.
        Ok(is_saved.then(|| file.load(now)).flatten().unwrap_or(index))
    }

    /// An index without posts.
    ///
    /// # Errors
    /// As [`Cube::build`].
    pub fn empty(settings: &Settings, now: i64) -> Result<Self, Error> {
        Ok(Self::new(Cube::build(&Posts::default(), settings, now)?))
    }

    /// Whether building this index again takes long enough that a query should not wait for it.
    pub fn is_slow_to_build(&self) -> bool {
        self.cube().post_count() >= QUICK_POSTS
    }

    /// The status of the index in `folder`. This never builds it.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn status(folder: &Path, store: &Store, settings: &Settings, now: i64) -> Result<IndexStatus, Error> {
        let file = IndexFile::new(folder, settings);
        let lag = file.load::<Self>(now).map(|index| index.lag(store, settings, now)).transpose()?.flatten();
        Ok(IndexStatus { lag, is_being_built: Lock::is_held(&file.lock_path()), written: file.written() })
    }

    /// An index of a store that is kept in memory only, and learns when `blend` is first asked for.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn of_store(store: &Store, settings: &Settings, now: i64) -> Result<Self, Error> {
        read(Spill::default(), None, store, settings, now)
    }

    /// How many of the store's visible posts the index lacks. `None` if the index must not be used, because one of
    /// its posts has changed or is no longer visible, or because a post that was dated in the future has become
    /// current.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn lag(&self, store: &Store, settings: &Settings, now: i64) -> Result<Option<u64>, Error> {
        self.lag_behind(&settings.people_near(&store.snapshot()?, "")?, now)
    }

    /// Like [`Self::lag`], in a snapshot that is open already.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn lag_behind(&self, people: &People, now: i64) -> Result<Option<u64>, Error> {
        let Origin { revision, joined } = self.origin();
        let additions = people.snapshot().additions_since(revision, people.policy())?;
        Ok(additions.filter(|_| *joined == joined_accounts(people) && self.cube().clock.holds_at(now)))
    }

    /// Deletes the index files in `folder`, including any that is being built. Call it after changing the store, so
    /// that no index of the old contents can remain or reappear.
    pub fn erase(folder: &Path) -> io::Result<()> {
        file::erase(folder)
    }
}

/// Reads the store into a cube, or only the new posts if `old` has the rest. The snapshot is released as soon as
/// they are read, because `forget` has to wait for it.
fn read(
    spill: Spill,
    old: Option<Index>,
    store: &Store,
    settings: &Settings,
    now: i64,
) -> Result<Index, Error> {
    let snapshot = store.snapshot()?;
    let people = settings.people(&snapshot)?;
    let origin =
        Origin { revision: snapshot.visible_revision(people.policy())?, joined: joined_accounts(&people) };
    let builder = match old {
        Some(old) if old.lag_behind(&people, now)?.is_some() => {
            CubeBuilder::resume(old.cube()).with(&|each: &mut EachPost| {
                Ok(snapshot.posts_since(&old.origin().revision, |id, post| {
                    let person = people.owner_of(id);
                    let account = person.and_then(|person| person.accounts.iter().find(|own| own.id == id));
                    person
                        .zip(account)
                        .into_iter()
                        .for_each(|(person, own)| each(&person.name, &own.source, post));
                })?)
            })?
        }
        _ => CubeBuilder::new(settings).with(&people)?,
    };
    drop(snapshot);
    let cube = builder.finish(spill, settings, now)?;
    let points = IndexedPoints::new(&cube, &store.snapshot()?, settings.policy())?;
    Ok(Index::with_origin(cube, origin, points))
}

fn joined_accounts(people: &People) -> Vec<i64> {
    people.joined_accounts().into_iter().map(|account| account.0).collect()
}
