//! The index file: written whole or not at all, and used only if it is exactly what would be built.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Reader, Stored, Writer, stored};
use crate::Settings;

/// Raise this when the layout, or the meaning of anything stored, changes within a version.
const LAYOUT: u32 = 1;

/// What an index was made from, and by what.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Key {
    program: String,
    revision: String,
    settings: Settings,
}

impl Key {
    pub fn new(revision: String, settings: &Settings) -> Self {
        let program =
            format!("tagcube {} layout {LAYOUT} {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
        Self { program, revision, settings: settings.clone() }
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Header {
    key: Key,
    /// The file's modification time, in Unix seconds. Any later write moves the real one, which shows
    /// damage without a checksum of gigabytes on every query.
    sealed: u64,
}

stored!(Header as json);

pub(super) struct IndexFile {
    path: PathBuf,
}

impl IndexFile {
    /// Private posts have a file of their own, so that using the flag once does not cost two rebuilds.
    pub fn new(folder: &Path, settings: &Settings) -> Self {
        Self { path: folder.join(if settings.include_private { "with-private.cube" } else { "public.cube" }) }
    }

    /// `None` if the file is missing, damaged, foreign or stale.
    pub fn load<T: Stored>(&self, key: &Key) -> Option<T> {
        let file = File::open(&self.path).ok()?;
        let mut reader = Reader::map(&file).ok()?;
        let header = Header::read(&mut reader)?;
        let modified = file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        if header.key != *key || modified != Duration::from_secs(header.sealed) {
            return None;
        }
        T::read(&mut reader).filter(|_| reader.is_at_end())
    }

    /// The right to write, held until the file is dropped or the process dies.
    pub fn lock_file(&self) -> io::Result<File> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        File::options().create(true).truncate(false).write(true).open(self.path.with_extension("lock"))
    }

    /// Call with the lock held. The draft has a fixed name, so a killed build leaves no pile of them.
    pub fn save(&self, key: &Key, content: &impl Stored) -> io::Result<()> {
        let draft = self.path.with_extension("draft");
        let saved = write_sealed(&draft, key, content).and_then(|()| fs::rename(&draft, &self.path));
        if saved.is_err() {
            let _ = fs::remove_file(&draft);
        }
        saved
    }
}

fn write_sealed(path: &Path, key: &Key, content: &impl Stored) -> io::Result<()> {
    // In the past and even, since some file systems keep time in steps of two seconds.
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let sealed = now.saturating_sub(2) & !1;
    let mut out = BufWriter::new(File::create(path)?);
    let mut writer = Writer::new(&mut out);
    Header { key: key.clone(), sealed }.write(&mut writer)?;
    content.write(&mut writer)?;
    let file = out.into_inner()?;
    file.set_modified(UNIX_EPOCH + Duration::from_secs(sealed))?;
    file.sync_all()
}
