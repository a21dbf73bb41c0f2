//! Replacing a data folder's files with restored ones, atomically.
//!
//! The new files are prepared in a staging folder, whose name records the current phase. Renaming it from
//! `restore.preparing` to `restore.moving-out` commits the restore. Only renames follow, and if the process is killed,
//! the next process that opens the data folder finishes them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::unless_missing;
use crate::layout::{DataDir, REPLACED, entries};
use crate::lock::{self, Lock};

/// Nothing has changed yet, and the staging folder may be deleted.
const PREPARING: &str = "restore.preparing";
/// The old files are being moved into the staging folder's own `replaced/`, which joins the data folder's at the end.
const MOVING_OUT: &str = "restore.moving-out";
/// The new files are being moved into the data folder.
const MOVING_IN: &str = "restore.moving-in";

/// What a restore replaces. A database's log moves with it, because it would corrupt any other database.
const ENTRIES: [&str; 7] =
    ["store.db", "store.db-wal", "store.db-shm", "crawl.db", "crawl.db-wal", "crawl.db-shm", "profiles"];

/// Takes the folder lock in shared mode, which blocks restores. It first waits for a running restore, calling
/// `on_wait`, or finishes an interrupted one. `None` in a read-only folder that has no lock file.
pub fn share(data: &DataDir, on_wait: impl Fn()) -> io::Result<Option<Lock>> {
    let path = data.folder_lock();
    let Ok(lock) = lock::open(&path).or_else(|_| File::open(&path)) else { return Ok(None) };
    loop {
        if lock.try_lock_shared().is_err() {
            on_wait();
            lock.lock_shared()?;
        }
        if !is_unfinished(data) {
            return Ok(Some(Lock(lock)));
        }
        // A blocking wait could last for ever: a server may finish the restore first, and then keep its shared lock.
        lock.unlock()?;
        if let Some(_alone) = Lock::take(&path, Lock::BRIEFLY)? {
            finish(data)?;
        }
    }
}

fn is_unfinished(data: &Path) -> bool {
    [MOVING_OUT, MOVING_IN].iter().any(|name| data.join(name).exists())
}

/// Creates an empty staging folder for the new files. Hold the folder lock exclusively from here to [`commit`].
pub fn prepare(data: &Path) -> io::Result<PathBuf> {
    finish(data)?;
    abandon(data)?;
    fs::create_dir(data.join(PREPARING)).map(|()| data.join(PREPARING))
}

/// Deletes what a restore prepared and did not commit.
pub fn abandon(data: &Path) -> io::Result<()> {
    unless_missing(fs::remove_dir_all(data.join(PREPARING)))
}

/// Puts the prepared files in place. Any old files are moved to a folder named after `time`, which is returned.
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

/// The folders that hold what earlier restores replaced. Each is itself a data folder.
pub fn replaced(data: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(entries(&data.join(REPLACED)).filter(|entry| entry.is_dir()));
    folders.sort();
    folders
}

/// Finishes a committed restore. Every step is safe to repeat.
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

/// Renames and then syncs the folder, so that renames reach the disk in order.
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

            share(&DataDir::new(data), || ()).unwrap();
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
