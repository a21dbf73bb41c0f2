//! One source's folder of profiles.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use tagcube_datadir::DataDir;
use tagcube_gate::{StateError, file_stem};
use tagcube_posts::{Profile, XmlError};

/// Where a profile is written before it takes its place. One name serves, as whoever writes holds crawl.db,
/// and so crashes leave no growing litter.
const DRAFT: &str = ".writing";

/// A profile's file that could not be used.
#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    /// The file system refused. An earlier file is as it was.
    #[error("cannot {verb} {}: {cause}", path.display())]
    Io {
        /// What was being done.
        verb: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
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
    /// The profiles of `source`, whose name must be fit for a folder.
    pub fn new(data: &Path, source: &str) -> Self {
        Self(DataDir::new(data).profiles().join(source))
    }

    /// The user's file, whatever characters the name has.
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

    /// A failure of the user's file, as one that ends a stage.
    pub(crate) fn state_error(&self, user: &str, error: ProfileError) -> StateError {
        let cause = match error {
            ProfileError::Io { cause, .. } => cause,
            other => io::Error::other(other),
        };
        StateError::Io { path: self.path(user), cause }
    }

    /// Deletes the user's profile, and any draft, which may be theirs.
    pub fn remove(&self, user: &str) -> Result<(), ProfileError> {
        [self.path(user), self.0.join(DRAFT)].iter().try_for_each(|path| match fs::remove_file(path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(failed("delete", path)(cause)),
            _ => Ok(()),
        })
    }

    /// Replaces the user's file whole, or not at all. Call it inside a transaction of crawl.db.
    pub fn write(&self, user: &str, profile: &Profile) -> Result<(), ProfileError> {
        let (path, draft) = (self.path(user), self.0.join(DRAFT));
        let write = || {
            fs::create_dir_all(&self.0)?;
            let mut out = BufWriter::new(File::create(&draft)?);
            profile.write(&mut out)?;
            out.into_inner()?.sync_all()?;
            fs::rename(&draft, &path)
        };
        // On a full disk the draft's space is needed back.
        write().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(failed("write", &path))
    }
}
