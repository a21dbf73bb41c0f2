//! The names of everything in a data folder. docs/config.md describes each.

use std::path::{Path, PathBuf};

use derive_more::Deref;

/// The data folder's name when the config gives none.
pub const DEFAULT_FOLDER: &str = "tagcube-data";
/// The posts, keys, daily lists and feedback.
pub const STORE_DB: &str = "store.db";
/// The crawl's state and the job records.
pub const CRAWL_DB: &str = "crawl.db";
/// Browser sessions. They are never backed up or restored, so a restore cannot undo a sign-out.
pub const SESSIONS_DB: &str = "sessions.db";
/// The scraped profiles, in a folder for each source.
pub const PROFILES: &str = "profiles";
const VECTORS_DB: &str = "vectors.db";
const INDEX: &str = "index";
const RECORDINGS: &str = "recordings";
const CATALOGUES: &str = "catalogues";
const SECRETS: &str = "secrets";
const SETUP_STAGE: &str = "setup-stage";
const LOCKS: &str = "locks";
const IMPORT_LOCK: &str = "import.lock";
/// Holds a folder for each restore, with the files that the restore replaced.
pub(crate) const REPLACED: &str = "replaced";

#[cfg(unix)]
pub(crate) const DATABASES: [&str; 4] = [STORE_DB, CRAWL_DB, VECTORS_DB, SESSIONS_DB];
#[cfg(unix)]
pub(crate) const OTHER_ENTRIES: [&str; 9] =
    [CATALOGUES, IMPORT_LOCK, INDEX, LOCKS, PROFILES, RECORDINGS, REPLACED, SECRETS, SETUP_STAGE];

/// The path of a data folder, which need not exist yet.
#[derive(Clone, Debug, Deref)]
#[deref(forward)]
pub struct DataDir(PathBuf);

#[expect(missing_docs, reason = "each method gives the path of the entry that it is named for")]
impl DataDir {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn store(&self) -> PathBuf {
        self.join(STORE_DB)
    }

    pub fn crawl_db(&self) -> PathBuf {
        self.join(CRAWL_DB)
    }

    pub fn vectors(&self) -> PathBuf {
        self.join(VECTORS_DB)
    }

    pub fn profiles(&self) -> PathBuf {
        self.join(PROFILES)
    }

    pub fn recordings(&self) -> PathBuf {
        self.join(RECORDINGS)
    }

    pub fn catalogues(&self) -> PathBuf {
        self.join(CATALOGUES)
    }

    pub fn index(&self) -> PathBuf {
        self.join(INDEX)
    }

    /// The numbers of each person's list as it was last printed.
    pub fn numbering(&self) -> PathBuf {
        self.index().join("numbers")
    }

    /// The key of `start` and the managers' tokens. They are never backed up.
    pub fn secrets(&self) -> PathBuf {
        self.join(SECRETS)
    }

    /// Exists while the set-up of `start` is unfinished.
    pub fn setup_stage(&self) -> PathBuf {
        self.join(SETUP_STAGE)
    }

    /// The lock file of a job or a host.
    pub fn lock_file(&self, name: &str) -> PathBuf {
        self.join(LOCKS).join(name)
    }

    /// Shared by every process that uses the folder. A restore holds it exclusively.
    pub fn folder_lock(&self) -> PathBuf {
        self.lock_file("data")
    }

    /// Held during an import or a `forget`.
    pub fn import_lock(&self) -> PathBuf {
        self.join(IMPORT_LOCK)
    }

    /// Held by a backup and by `forget`, so that no backup contains a person who is half erased.
    pub fn backup_lock(&self) -> PathBuf {
        self.lock_file("backup")
    }

    /// Held by the process that updates the index in the background.
    pub fn background_lock(&self) -> PathBuf {
        self.index().join("background.lock")
    }
}

/// The paths in a folder. A folder that cannot be read has none.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
