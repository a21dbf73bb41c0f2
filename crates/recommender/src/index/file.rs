//! The index file: written whole or not at all, and read only if it is intact and of the same settings.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tagcube_datadir::unless_missing;
use tagcube_posts::KEY_VERSION;
use tagcube_text::RULES_VERSION;
use twox_hash::XxHash3_64;

use crate::blend::feature_signatures;
use crate::settings::Settings;
use crate::storage::{Reader, Stored, Writer, stored};

/// Raise this when the layout, or the meaning of anything stored, changes within a version.
const LAYOUT: u32 = 8;

/// How an index was made, and by what.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
struct IndexKey {
    program: String,
    /// The networks' inputs. Trained weights are meaningless for any other list of features.
    features: Vec<String>,
    settings: Settings,
}

impl IndexKey {
    fn new(settings: &Settings) -> Self {
        let program = format!(
            "tagcube {} layout {LAYOUT}.{RULES_VERSION}.{KEY_VERSION} {}",
            env!("CARGO_PKG_VERSION"),
            std::env::consts::ARCH
        );
        Self { program, features: feature_signatures(), settings: settings.clone() }
    }
}

stored!(IndexKey as json);

/// The last bytes of the file: a hash of everything before them.
type Checksum = [u8; 8];

pub(super) struct IndexFile {
    path: PathBuf,
    key: IndexKey,
}

impl IndexFile {
    /// Private posts have a file of their own, so that using the flag once does not cost two rebuilds.
    pub fn new(folder: &Path, settings: &Settings) -> Self {
        let name = if settings.include_private { "with-private.cube" } else { "public.cube" };
        Self { path: folder.join(name), key: IndexKey::new(settings) }
    }

    /// `None` if the file is missing or damaged, or was made by another version or with other settings. `now` is in
    /// Unix seconds.
    pub fn load<T: Stored>(&self, now: i64) -> Option<T> {
        let file = File::open(&self.path).ok()?;
        let mut reader = Reader::map(&file).ok()?;
        if IndexKey::read(&mut reader)? != self.key || !self.is_intact(&file, reader.bytes(), now).ok()? {
            return None;
        }
        T::read(&mut reader)
    }

    /// Verifies the checksum. Hashing gigabytes would take far longer than a query, so a receipt file records a
    /// successful check. The receipt is valid until the inode changes, and for at most a day, because disks can
    /// corrupt data silently. The check reads the mapped `bytes`, so that it leaves them cached in huge pages.
    fn is_intact(&self, file: &File, bytes: &[u8], now: i64) -> io::Result<bool> {
        if self.has_receipt(file, now)? {
            return Ok(true);
        }
        let state = receipt_text(file, now)?;
        let is_intact = bytes.split_last_chunk().is_some_and(|(content, stored): (_, &Checksum)| {
            XxHash3_64::oneshot(content).to_le_bytes() == *stored
        });
        if is_intact {
            // In a read-only folder every query reads the whole file, which still beats building it.
            let _ = fs::write(self.receipt(), state);
        }
        Ok(is_intact)
    }

    fn receipt(&self) -> PathBuf {
        self.path.with_extension("checked")
    }

    fn has_receipt(&self, file: &File, now: i64) -> io::Result<bool> {
        // A write in the same tick of the clock as the one before leaves the change time as it was. Only a
        // receipt from a later tick rules that out.
        let receipt_state = fs::metadata(self.receipt()).ok().as_ref().and_then(inode_state);
        let is_later = receipt_state
            .zip(inode_state(&file.metadata()?))
            .is_some_and(|(receipt, file)| receipt.0 > file.0);
        Ok(is_later && fs::read_to_string(self.receipt()).ok() == Some(receipt_text(file, now)?))
    }

    /// The file to lock while building the index.
    pub fn lock_path(&self) -> PathBuf {
        self.path.with_extension("lock")
    }

    /// In Unix seconds.
    pub fn written(&self) -> Option<i64> {
        Some(jiff::Timestamp::try_from(self.path.metadata().ok()?.modified().ok()?).ok()?.as_second())
    }

    /// Call with the lock held. The draft has a fixed name, so a killed build leaves no pile of them.
    ///
    /// Nothing is saved unless `is_usable` returns true. It is called after the draft is created and before
    /// anything is written. Forgetting someone changes the store first and then calls [`erase`], so either
    /// `is_usable` returns false or the draft is erased too. Neither side waits for the other.
    pub fn save(
        &self,
        content: &impl Stored,
        now: i64,
        is_usable: impl FnOnce() -> bool,
    ) -> io::Result<bool> {
        let draft = self.path.with_extension("draft");
        let save = || {
            let file = File::create(&draft)?;
            if !is_usable() {
                return Ok(false);
            }
            write(&file, &self.key, content)?;
            fs::rename(&draft, &self.path)?;
            fs::write(self.receipt(), receipt_text(&file, now)?).map(|()| true)
        };
        let saved = save();
        let _ = fs::remove_file(&draft);
        saved.or_else(|error| unless_missing(Err(error)).map(|()| false))
    }
}

/// Deletes every index in a folder, and the folder unless it has other files: with `--data .`, it may be the user's own.
pub(super) fn erase(folder: &Path) -> io::Result<()> {
    for name in ["public", "with-private"] {
        let path = |extension| folder.join(name).with_extension(extension);
        // The draft comes first, since a build may rename it to the cube at any moment.
        for extension in ["draft", "cube", "checked", "lock", "search-lock"] {
            unless_missing(fs::remove_file(path(extension)))?;
        }
        remove_folder(&path("search"))?;
    }
    let _ = fs::remove_dir(folder);
    Ok(())
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    loop {
        match fs::remove_dir_all(folder) {
            // A build renamed or made a file meanwhile.
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {}
            removed => return unless_missing(removed),
        }
    }
}

fn write(file: &File, key: &IndexKey, content: &impl Stored) -> io::Result<()> {
    let mut out = BufWriter::new(file);
    let mut writer = Writer::new(&mut out);
    key.write(&mut writer)?;
    content.write(&mut writer)?;
    let checksum: Checksum = writer.checksum().to_le_bytes();
    out.write_all(&checksum)?;
    out.flush()?;
    file.sync_all()
}

fn receipt_text(file: &File, now: i64) -> io::Result<String> {
    Ok(format!("{:?} on day {}\n", inode_state(&file.metadata()?), now / 86_400))
}

/// When the inode last changed, then its number and length. Unlike the modification time, no program can set
/// the change time back.
#[cfg(unix)]
fn inode_state(file: &Metadata) -> Option<((i64, i64), u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some(((file.ctime(), file.ctime_nsec()), file.ino(), file.len()))
}

#[cfg(not(unix))]
fn inode_state(_: &Metadata) -> Option<((i64, i64), u64, u64)> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_void_under_any_other_list_of_features() {
        let (folder, settings) = (tempfile::tempdir().unwrap(), Settings::default());
        let mut file = IndexFile::new(folder.path(), &settings);
        assert!(file.save(&7usize, 0, || true).unwrap());
        assert_eq!(file.load(0), Some(7usize));
        file.key.features.swap(0, 1);
        assert_eq!(file.load::<usize>(0), None);
        let key = file.key;
        let distinct: std::collections::HashSet<&String> = key.features.iter().collect();
        assert_eq!(distinct.len(), key.features.len(), "two features have one name");
    }
}
