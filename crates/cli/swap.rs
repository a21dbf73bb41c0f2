//! Putting restored files in the place of a data folder's own, all or nothing.
//!
//! The new files are prepared in a folder whose name says how far things are. Renaming it from the first name to the
//! second is the moment of the restore. Only renames follow, and whichever command comes next finishes them.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::locks;

/// Nothing has changed yet, and the folder may be deleted.
const PREPARING: &str = "restore.preparing";
/// The old files are being moved out, and then the new ones in.
const MOVING_OUT: &str = "restore.moving-out";
const MOVING_IN: &str = "restore.moving-in";
/// In the data folder, it has a folder for what each restore replaced. In those above, it is the new such folder.
const REPLACED: &str = "replaced";

/// A database's log belongs to that file, and would damage another.
const ENTRIES: [&str; 7] =
    ["store.db", "store.db-wal", "store.db-shm", "crawl.db", "crawl.db-wal", "crawl.db-shm", "profiles"];

/// Every command shares it, and a restore has it alone.
pub fn lock_file(data: &Path) -> PathBuf {
    data.join("locks").join("data")
}

/// Takes a share of the lock, once the folder is whole. `None` in a folder that can only be read, and has no lock.
pub fn share(data: &Path, on_wait: impl Fn()) -> io::Result<Option<File>> {
    let path = lock_file(data);
    let Ok(lock) = locks::open(&path).or_else(|_| File::open(&path)) else { return Ok(None) };
    loop {
        if lock.try_lock_shared().is_err() {
            on_wait();
            lock.lock_shared()?;
        }
        if !is_unfinished(data) {
            return Ok(Some(lock));
        }
        // Not by waiting for the lock, which a server would keep if it finished the job first.
        lock.unlock()?;
        if let Some(_alone) = locks::take(&path, locks::MOMENT)? {
            finish(data)?;
        }
    }
}

fn is_unfinished(data: &Path) -> bool {
    [MOVING_OUT, MOVING_IN].iter().any(|name| data.join(name).exists())
}

/// An empty folder for the new files. Hold the lock alone from here to [`commit`].
pub fn prepare(data: &Path) -> io::Result<PathBuf> {
    finish(data)?;
    abandon(data)?;
    fs::create_dir(data.join(PREPARING)).map(|()| data.join(PREPARING))
}

/// Deletes what a restore prepared and did not commit.
pub fn abandon(data: &Path) -> io::Result<()> {
    unless_missing(fs::remove_dir_all(data.join(PREPARING)))
}

/// Puts the prepared files in place. The old ones, if there are any, go to a folder named for `time`, which it gives.
pub fn commit(data: &Path, time: &str) -> io::Result<Option<PathBuf>> {
    let names = (1..).map(|nth| if nth == 1 { time.to_owned() } else { format!("{time}-{nth}") });
    let name = names.into_iter().find(|name| !data.join(REPLACED).join(name).exists()).unwrap_or_default();
    let has_files = ENTRIES.iter().any(|entry| data.join(entry).exists());
    if has_files {
        fs::create_dir_all(data.join(REPLACED))?;
        fs::create_dir_all(data.join(PREPARING).join(REPLACED).join(&name))?;
    }
    sync_all(&data.join(PREPARING))?;
    rename(&data.join(PREPARING), &data.join(MOVING_OUT))?;
    finish(data)?;
    Ok(has_files.then(|| data.join(REPLACED).join(name)))
}

/// The folders of what restores have replaced. Each is a data folder.
pub fn replaced(data: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(
        data.join(REPLACED).read_dir().into_iter().flatten().flatten().map(|entry| entry.path()),
    );
    folders.retain(|folder| folder.is_dir());
    folders.sort();
    folders
}

/// Each step can be repeated.
fn finish(data: &Path) -> io::Result<()> {
    let (moving_out, moving_in) = (data.join(MOVING_OUT), data.join(MOVING_IN));
    let move_entries = |from: &Path, to: &Path| {
        ENTRIES.iter().try_for_each(|entry| unless_missing(rename(&from.join(entry), &to.join(entry))))
    };
    if moving_out.exists() {
        replaced(&moving_out).iter().try_for_each(|kept| move_entries(data, kept))?;
        rename(&moving_out, &moving_in)?;
    }
    if moving_in.exists() {
        move_entries(&moving_in, data)?;
        for kept in replaced(&moving_in) {
            rename(&kept, &data.join(REPLACED).join(kept.file_name().unwrap_or_default()))?;
        }
        fs::remove_dir_all(moving_in)?;
    }
    Ok(())
}

/// So that renames reach the disk in their order.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    // Not every system can open a folder, or sync one.
    let _ = std::path::absolute(to).and_then(|to| File::open(to.parent().unwrap_or(&to))?.sync_all());
    Ok(())
}

fn sync_all(path: &Path) -> io::Result<()> {
    if !path.is_dir() {
        return File::options().write(true).open(path)?.sync_all();
    }
    path.read_dir()?.try_for_each(|entry| sync_all(&entry?.path()))?;
    let _ = File::open(path).and_then(|folder| folder.sync_all());
    Ok(())
}

pub fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restore_that_was_cut_short_after_any_rename_is_finished() {
        let (out, kept_out) =
            (|name| format!("{MOVING_OUT}/{name}"), |name| format!("{MOVING_OUT}/replaced/t/{name}"));
        let mut steps = vec![(PREPARING.to_owned(), MOVING_OUT.to_owned())];
        steps.extend(["store.db", "store.db-wal", "crawl.db"].map(|name| (name.to_owned(), kept_out(name))));
        steps.push((out(""), MOVING_IN.into()));
        steps.extend(
            ["store.db", "profiles", "replaced/t"]
                .map(|name| (format!("{MOVING_IN}/{name}"), name.to_owned())),
        );
        for done in 1..=steps.len() {
            let folder = tempfile::tempdir().unwrap();
            let (data, new) = (folder.path(), prepare(folder.path()).unwrap());
            ["store.db", "store.db-wal", "crawl.db"]
                .iter()
                .for_each(|name| fs::write(data.join(name), "old").unwrap());
            ["store.db", "profiles"].iter().for_each(|name| fs::write(new.join(name), "new").unwrap());
            [new.join("replaced/t"), data.join(REPLACED)]
                .iter()
                .for_each(|folder| fs::create_dir_all(folder).unwrap());
            steps[..done].iter().for_each(|(from, to)| fs::rename(data.join(from), data.join(to)).unwrap());

            share(data, || ()).unwrap();
            let read = |folder: &Path| {
                ENTRIES.map(|name| fs::read_to_string(folder.join(name)).unwrap_or("-".into())).join(" ")
            };
            assert_eq!(
                [read(data), read(&data.join("replaced/t"))],
                ["new - - - - - new", "old old - old - - -"],
                "{done}"
            );
            assert!(!is_unfinished(data));
        }
    }
}
