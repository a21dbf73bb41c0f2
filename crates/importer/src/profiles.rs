//! Importing the scraper's folder, which has `SOURCE/NAME.xml` for each user.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tagcube_posts::{TextReader, XmlReader};
use tagcube_store::{Snapshot, Store};

use crate::error::Error;
use crate::import::{ImportOptions, Job, Outcome, ProfileFile, run};

/// Imports the profiles that are new or have changed, and returns the number of unchanged ones, which it does not open.
/// In other respects it is like [`crate::import`].
pub fn import_profiles(
    store: &mut Store,
    folder: &Path,
    progress: impl Fn(u64) + Sync,
    mut each: impl FnMut(Outcome),
) -> Result<u64, tagcube_store::Error> {
    let mut failed = |folder: &Path, error: io::Error| {
        each(Outcome::Failed(Error { file: folder.display().to_string(), problem: error.into() }));
        Vec::new()
    };
    let (mut jobs, mut unchanged) = (Vec::new(), 0);
    let snapshot = store.snapshot()?;
    let sources = entries(folder).unwrap_or_else(|error| failed(folder, error));
    for source in sources.iter().filter(|path| path.is_dir()) {
        for (path, profile) in profiles(entries(source).unwrap_or_else(|error| failed(source, error))) {
            if snapshot.profile_stamp(&profile.key)?.as_ref() == Some(&profile.stamp) {
                unchanged += 1;
            } else {
                jobs.push(Job { path, profile: Some(profile) });
            }
        }
    }
    drop(snapshot);
    run(store, &jobs, &ImportOptions::default(), &progress, each)?;
    Ok(unchanged)
}

/// How many profiles in one source's folder are newer than what the store has. Without a store, that is all of them.
pub fn count_unimported(store: Option<&Store>, source_folder: &Path) -> Result<u64, tagcube_store::Error> {
    let snapshot = store.map(Store::snapshot).transpose()?;
    // An unreadable folder counts as empty here. The import reports it.
    profiles(entries(source_folder).unwrap_or_default()).try_fold(0, |count, (path, profile)| {
        let is_new = snapshot.as_ref().map_or(Ok(true), |snapshot| is_newer(snapshot, &path, &profile))?;
        Ok(count + u64::from(is_new))
    })
}

fn is_newer(snapshot: &Snapshot, path: &Path, profile: &ProfileFile) -> Result<bool, tagcube_store::Error> {
    let Some(imported) = snapshot.profile_stamp(&profile.key)? else { return Ok(true) };
    // Copying a folder changes every file's stamp, but not its size or the scrape time in its header.
    let has_same_size = imported.split(' ').next() == profile.stamp.split(' ').next();
    let read_at = || XmlReader::new(TextReader::new(File::open(path).ok()?)).ok()?.header().update;
    Ok(imported != profile.stamp && !(has_same_size && read_at() == snapshot.profile_time(&profile.key)?))
}

/// The profiles among the entries of a source's folder.
fn profiles(paths: Vec<PathBuf>) -> impl Iterator<Item = (PathBuf, ProfileFile)> {
    paths.into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "xml")).filter_map(
        |path| {
            // Take the stamp before reading the file. If the file is replaced in between, it is simply imported again
            // next time.
            let stamp = profile_stamp(&path.metadata().ok()?);
            let source = file_name(path.parent()?);
            let key = format!("{source}/{}", file_name(&path));
            Some((path, ProfileFile { source, key, stamp }))
        },
    )
}

/// Lists a folder in sorted order, without the `._` files of macOS. A missing folder counts as empty.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
    };
    paths.retain(|path| !file_name(path).starts_with("._"));
    paths.sort();
    Ok(paths)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A fingerprint of a profile's file: its size, modification time and inode. Profiles are replaced by renaming, so the
/// inode changes even if the clock is too coarse to show the change.
pub fn profile_stamp(metadata: &Metadata) -> String {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = 0;
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{} {} {inode}", metadata.len(), modified.unwrap_or_default().as_nanos())
}
