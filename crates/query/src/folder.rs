//! Direct access to the store, for data that must be current even when the index is not: accounts, keys, and a person's
//! own posts.

use std::path::PathBuf;
use std::sync::Arc;

use tagcube_recommender::Settings;
use tagcube_search::PostIndex;
use tagcube_store::{People, Person, Snapshot, Store};

use crate::error::Error;
use crate::text_model::{TextModel, TextSettings};

/// The location of the data, and the settings for indexing it.
#[derive(Clone)]
pub struct DataFolder {
    /// The store's file, which need not exist yet.
    pub store: PathBuf,
    /// The index's folder.
    pub index: PathBuf,
    /// The cube's settings.
    pub settings: Settings,
    /// The sentence model's settings, or `None` to rank by words alone.
    pub text: Option<TextSettings>,
}

impl DataFolder {
    /// Calls `read` with a snapshot of the store, or returns `None` if there is no store. The file is reopened each
    /// time, because it may have been replaced.
    pub fn read<T>(&self, read: impl FnOnce(&Snapshot) -> Result<T, Error>) -> Result<Option<T>, Error> {
        let Some(store) = Store::open_existing(&self.store)? else { return Ok(None) };
        read(&store.snapshot()?).map(Some)
    }

    /// Like [`Self::read`], but passes the [`People`] needed to resolve one name: `me`, and everyone whom `typed` may
    /// mean.
    pub fn read_near<T>(
        &self,
        typed: &str,
        read: impl FnOnce(&People) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.read(|snapshot| read(&self.settings.people_near(snapshot, typed)?))
    }

    /// Writes to the store, which must exist. The index stays valid unless a public post changes.
    pub fn write<T>(
        &self,
        write: impl FnOnce(&mut Store) -> Result<T, tagcube_store::Error>,
    ) -> Result<T, Error> {
        Store::open(&self.store).and_then(|mut store| write(&mut store)).map_err(Error::Unwritable)
    }

    /// Brings the search indexes on disk up to date.
    pub fn update_search_index(&self, store: &Store) -> Result<(), Error> {
        PostIndex::purge(&self.index, store, self.settings.policy())?;
        self.update_own_indexes(store)
    }

    /// Brings the search index of each person who has read pages up to date, and deletes any others.
    pub fn update_own_indexes(&self, store: &Store) -> Result<(), Error> {
        let snapshot = store.snapshot()?;
        let accounts = snapshot.accounts_with_read_pages()?;
        let people = (!accounts.is_empty()).then(|| self.settings.people(&snapshot)).transpose()?;
        let owners =
            Vec::from_iter(accounts.iter().filter_map(|&account| people.as_ref()?.owner_of(account)));
        Ok(PostIndex::keep_own(&self.own_indexes(), &snapshot, &owners)?)
    }

    /// The folder of the search indexes that each hold one person's posts and pages.
    pub fn own_indexes(&self) -> PathBuf {
        self.index.join("own")
    }

    pub(crate) fn own_index(&self, snapshot: &Snapshot, owner: &Person) -> Result<PostIndex, Error> {
        match PostIndex::open_own(&self.own_indexes(), snapshot, owner) {
            // The folder may be read-only.
            Err(tagcube_search::Error::Index(_)) => Ok(PostIndex::of_owner(snapshot, owner)?),
            opened => Ok(opened?),
        }
    }

    /// The sentence model, if one is configured. Call this before reading the posts to encode: see [`TextModel::new`].
    pub fn text_model(&self) -> Result<Option<Arc<TextModel>>, Error> {
        self.text.as_ref().map(|text| TextModel::new(text, &self.store).map(Arc::new)).transpose()
    }

    /// Resolves a name that the operator typed. `None` means `me`.
    pub fn person(&self, typed: Option<&str>) -> Result<Person, Error> {
        let find = |people: &People| {
            Ok(typed.map_or_else(|| people.me(), |typed| people.find(typed).map(Some))?.cloned())
        };
        self.read_near(typed.unwrap_or_default(), find)?
            .flatten()
            .ok_or_else(|| Error::NoMe(self.settings.me.clone()))
    }

    /// The person whose display name is exactly `name`.
    pub(crate) fn shown_as(&self, name: &str) -> Result<Option<Person>, Error> {
        Ok(self.read_near(name, |people| Ok(people.shown_as(name).cloned()))?.flatten())
    }

    /// Whether `me` has private posts that are left out of the index.
    pub fn has_hidden_posts_of_me(&self) -> Result<bool, Error> {
        let Ok(me) = self.person(None) else { return Ok(false) };
        Ok(self.hidden_posts(Some(&me.name))? < self.hidden_posts(None)?)
    }

    /// The number of private posts that are left out of the index, not counting those of the person `except`.
    pub fn hidden_posts(&self, except: Option<&str>) -> Result<u64, Error> {
        if self.settings.include_private {
            return Ok(0);
        }
        let count = |people: &People| {
            let all = people.snapshot().private_posts()?;
            let person = except.filter(|_| all > 0).and_then(|name| people.shown_as(name));
            Ok(all
                .saturating_sub(person.map_or(Ok(0), |person| private_posts_of(people.snapshot(), person))?))
        };
        Ok(self.read_near(except.unwrap_or_default(), count)?.unwrap_or(0))
    }
}

/// The number of private posts in all of a person's accounts.
pub(crate) fn private_posts_of(snapshot: &Snapshot, person: &Person) -> Result<u64, Error> {
    person.accounts.iter().map(|account| Ok(snapshot.private_posts_of(account.id)?)).sum()
}
