//! One source's folder of profiles.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use tagcube_datadir::{DataDir, unless_missing};
use tagcube_gate::{StateError, file_stem};
use tagcube_posts::{Profile, XmlError};

/// The file that a profile is written to before it is renamed into place. One name is enough, because the writer
/// holds crawl.db's write lock. It also means that crashes cannot pile up temporary files.
const TEMPORARY_FILE: &str = ".writing";

/// A failure to read, write or delete a profile's file.
#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    /// An I/O error. The existing file is unchanged.
    #[error("cannot {verb} {}: {cause}", path.display())]
    Io {
        /// The operation that failed.
        verb: &'static str,
        /// The file.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// The file is not a profile that this version reads.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: XmlError,
    },
}

fn failed(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> ProfileError {
    move |cause| ProfileError::Io { verb, path: path.to_owned(), cause }
}

/// `profiles/SOURCE/` in a data folder.
pub struct Profiles(PathBuf);

impl Profiles {
    /// The profiles of `source`, whose name must be a valid folder name.
    pub fn new(data: &Path, source: &str) -> Self {
        Self(DataDir::new(data).profiles().join(source))
    }

    /// The path of the user's file. The name may contain any characters.
    pub fn path(&self, user: &str) -> PathBuf {
        self.0.join(format!("{}.xml", file_stem(user)))
    }

    /// The user's profile, if there is one.
    pub fn read(&self, user: &str) -> Result<Option<Profile>, ProfileError> {
        let path = self.path(user);
        match File::open(&path) {
            Ok(file) => {
                Profile::read(file).map(Some).map_err(|cause| ProfileError::Unreadable { path, cause })
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(failed("read", &path)(cause)),
        }
    }

    /// Converts an error about the user's file into one that ends the whole stage.
    pub(crate) fn state_error(&self, user: &str, error: ProfileError) -> StateError {
        let cause = match error {
            ProfileError::Io { cause, .. } => cause,
            other => io::Error::other(other),
        };
        StateError::Io { path: self.path(user), cause }
    }

    /// Deletes the user's profile, and any leftover temporary file, which may hold their posts.
    pub fn remove(&self, user: &str) -> Result<(), ProfileError> {
        let remove = |path: PathBuf| unless_missing(fs::remove_file(&path)).map_err(failed("delete", &path));
        remove(self.path(user)).and_then(|()| remove(self.0.join(TEMPORARY_FILE)))
    }

    /// Replaces the user's file atomically. Call it inside a transaction of crawl.db.
    pub fn write(&self, user: &str, profile: &Profile) -> Result<(), ProfileError> {
        let (path, temporary) = (self.path(user), self.0.join(TEMPORARY_FILE));
        let write = || {
            fs::create_dir_all(&self.0)?;
            let mut out = BufWriter::new(File::create(&temporary)?);
            profile.write(&mut out)?;
            out.into_inner()?.sync_all()?;
            fs::rename(&temporary, &path)
        };
        // After a failure the temporary file is deleted, since the disk may be full.
        write().inspect_err(|_| drop(fs::remove_file(&temporary))).map_err(failed("write", &path))
    }
}
