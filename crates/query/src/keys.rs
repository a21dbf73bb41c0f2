//! Whose a key or a session is. The store is asked each time, so a key that is revoked or forgotten stops at once.

use tagcube_store::{Access, People, Sessions, Snapshot, new_secret, secret_hash};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::view::Viewer;

/// The store's keys, and one more for `me` that lasts as long as this value.
pub struct Keys {
    folder: DataFolder,
    /// It is kept in memory only, so a log that has it opens nothing later, and the store need not be writable.
    pub temporary: String,
    /// How often the keys of `me` had been revoked when that was made. One more time ends it too.
    revocations: u64,
    sessions: Sessions,
}

impl Keys {
    /// Makes the temporary key.
    pub fn new(folder: DataFolder) -> Result<Self, Error> {
        let (_, revocations) = folder.read_near("", me)?.unwrap_or_default();
        let sessions = Sessions::new(folder.store.with_file_name(tagcube_datadir::SESSIONS_DB))?;
        Ok(Self { folder, temporary: new_secret()?, revocations, sessions })
    }

    /// Who holds a key, if it gives just that access.
    pub fn holder(&self, key: &str, access: Access) -> Result<Option<Viewer>, Error> {
        self.holder_by_hash(secret_hash(key), access)
    }

    /// Starts a session in the browser with this id, and returns its secret. `now` is in Unix seconds.
    pub fn start_session(&self, key: &str, browser: &str, now: i64) -> Result<String, Error> {
        let (mut key, temporary) = (secret_hash(key), secret_hash(&self.temporary));
        let holder = self.holder_by_hash(key, Access::Full)?.ok_or(Error::KeyNeeded)?;
        // A browser that is signed in with a lasting key of the same person stays so after this server stops.
        for earlier in self.sessions.of_browser(browser, now)? {
            if key == temporary && self.holder_by_hash(earlier.key, Access::Full)?.as_ref() == Some(&holder) {
                key = earlier.key;
            }
        }
        Ok(self.sessions.start(key, key == temporary, browser, now)?)
    }

    /// Whose a session is, unless it or its key has ended.
    pub fn session_holder(&self, secret: &str, now: i64) -> Result<Option<Viewer>, Error> {
        let Some(session) = self.sessions.find(secret, now)? else { return Ok(None) };
        self.holder_by_hash(session.key, Access::Full)
    }

    /// Ends a session, and any other of its browser.
    pub fn end_session(&self, secret: &str, now: i64) -> Result<(), Error> {
        Ok(self.sessions.find(secret, now)?.map_or(Ok(()), |session| self.sessions.end(&session))?)
    }

    /// Hashes are compared, so the time taken tells nothing of a key.
    fn holder_by_hash(&self, key: [u8; 32], access: Access) -> Result<Option<Viewer>, Error> {
        if access == Access::Full && key == secret_hash(&self.temporary) {
            let (name, revocations) = self.folder.read_near("", me)?.unwrap_or_default();
            return Ok((revocations == self.revocations).then_some(Viewer::KeyHolder { name, is_me: true }));
        }
        let stored = |snapshot: &Snapshot| {
            let found = snapshot.key_holder(key)?.filter(|&(_, given)| given == access);
            let Some(account) = found.map_or(Ok(None), |(id, _)| snapshot.account(id))? else {
                return Ok(None);
            };
            let people = self.folder.settings.people_near(snapshot, &account.name)?;
            Ok(people.owner_of(account.id).map(|person| Viewer::KeyHolder {
                name: Some(person.name.clone()),
                is_me: people.me() == Ok(Some(person)),
            }))
        };
        Ok(self.folder.read(stored)?.flatten())
    }
}

/// The name of `me`, and their number of revocations.
fn me(people: &People) -> Result<(Option<String>, u64), Error> {
    let Ok(Some(me)) = people.me() else { return Ok((None, 0)) };
    Ok((Some(me.name.clone()), people.snapshot().revocations(me)?))
}
