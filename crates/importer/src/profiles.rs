//! Importing the scraper's folder, which has `SOURCE/NAME.xml` for each user.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tagcube_store::Store;

use crate::error::Error;
use crate::import::{ImportOptions, Job, Outcome, ProfileFile, run};

/// Imports the profiles that are new or have changed, and returns how many others there are, which it
/// has not opened. Otherwise as [`crate::import`].
pub fn import_profiles(
    store: &mut Store,
    folder: &Path,
    progress: impl Fn(u64) + Sync,
    mut each: impl FnMut(Outcome),
) -> Result<u64, tagcube_store::Error> {
    let mut list = |folder: &Path| {
        entries(folder).unwrap_or_else(|error| {
            each(Outcome::Failed(Error { file: folder.display().to_string(), problem: error.into() }));
            Vec::new()
        })
    };
    let (mut jobs, mut unchanged) = (Vec::new(), 0);
    let snapshot = store.snapshot()?;
    for source in list(folder).iter().filter(|path| path.is_dir()) {
        for path in
            list(source).into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "xml"))
        {
            // Taken before the file is read: if it is replaced in between, it is only read once more.
            let Ok(stamp) = path.metadata().map(|metadata| profile_stamp(&metadata)) else { continue };
            let key = format!("{}/{}", file_name(source), file_name(&path));
            if snapshot.profile_stamp(&key)?.as_ref() == Some(&stamp) {
                unchanged += 1;
            } else {
                jobs.push(Job { path, profile: Some(ProfileFile { source: file_name(source), key, stamp }) });
            }
        }
    }
    drop(snapshot);
    run(store, &jobs, &ImportOptions::default(), &progress, each)?;
    Ok(unchanged)
}

/// In order, and without the `._` files that macOS leaves. A folder that is not there is empty.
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

/// A text that changes when a profile does. Profiles are replaced by renaming, so the inode changes even within one tick
/// of a coarse clock.
pub fn profile_stamp(metadata: &Metadata) -> String {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = 0;
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{} {} {inode}", metadata.len(), modified.unwrap_or_default().as_nanos())
}
