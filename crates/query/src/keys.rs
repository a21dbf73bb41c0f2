//! Finds the owner of a key or a session. Every check reads the store, so revoking a key or forgetting its owner takes
//! effect at once.

use tagcube_store::{Access, People, Sessions, Snapshot, new_secret, secret_hash};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::view::Viewer;

/// The keys in the store, plus a temporary key for `me` that is valid until this value is dropped.
pub struct Keys {
    folder: DataFolder,
    /// The temporary key. It exists only in memory, so it is useless in an old log and works with a read-only store.
    pub temporary: String,
    /// How often `me`'s keys had been revoked when the temporary key was made. A further revocation ends that key too.
    revocations: u64,
    sessions: Sessions,
}

impl Keys {
    /// Opens the sessions and generates the temporary key.
    pub fn new(folder: DataFolder) -> Result<Self, Error> {
        let (_, revocations) = folder.read_near("", me)?.unwrap_or_default();
        let sessions = Sessions::new(folder.store.with_file_name(tagcube_datadir::SESSIONS_DB))?;
        Ok(Self { folder, temporary: new_secret()?, revocations, sessions })
    }

    /// The owner of a key, or `None` unless the key is valid and of exactly this access level.
    pub fn holder(&self, key: &str, access: Access) -> Result<Option<Viewer>, Error> {
        self.holder_by_hash(secret_hash(key), access)
    }

    /// Starts a session in the browser with this id, and returns its secret. `now` is in Unix seconds.
    pub fn start_session(&self, key: &str, browser: &str, now: i64) -> Result<String, Error> {
        let (mut key, temporary) = (secret_hash(key), secret_hash(&self.temporary));
        let holder = self.holder_by_hash(key, Access::Full)?.ok_or(Error::KeyNeeded)?;
        // If the browser is already signed in with a permanent key of the same person, attach the new session to that
        // key, so that the browser stays signed in after this server stops.
        for earlier in self.sessions.of_browser(browser, now)? {
            if key == temporary && self.holder_by_hash(earlier.key, Access::Full)?.as_ref() == Some(&holder) {
                key = earlier.key;
            }
        }
        Ok(self.sessions.start(key, key == temporary, browser, now)?)
    }

    /// The owner of a session, or `None` if the session has ended or its key was revoked.
    pub fn session_holder(&self, secret: &str, now: i64) -> Result<Option<Viewer>, Error> {
        let Some(session) = self.sessions.find(secret, now)? else { return Ok(None) };
        self.holder_by_hash(session.key, Access::Full)
    }

    /// Ends a session and all other sessions of the same browser.
    pub fn end_session(&self, secret: &str, now: i64) -> Result<(), Error> {
        Ok(self.sessions.find(secret, now)?.map_or(Ok(()), |session| self.sessions.end(&session))?)
    }

    /// Only hashes are compared, so timing reveals nothing about a key.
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

/// The name of `me`, and how often their keys have been revoked.
fn me(people: &People) -> Result<(Option<String>, u64), Error> {
    let Ok(Some(me)) = people.me() else { return Ok((None, 0)) };
    Ok((Some(me.name.clone()), people.snapshot().revocations(me)?))
}
