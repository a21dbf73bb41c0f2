//! The backup job.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tagcube_datadir::permissions::make_owner_only;
use tagcube_datadir::{CRAWL_DB, CrawlDb, DataDir, PROFILES, STORE_DB, swap, unless_missing};
use tagcube_store::Store;

use super::archive::{Archive, ArchiveWriter};
use crate::error::{Busy, Error, Invalid};
use crate::event::Task;
use crate::service::{Service, now};

impl Service {
    /// Writes a backup and returns its size in bytes. An earlier backup at `path` is replaced only after the new one has
    /// been verified. Other jobs may run meanwhile.
    pub fn backup(&self, path: &Path) -> Result<u64, Error> {
        if !self.data.store().exists() && !self.data.crawl_db().exists() {
            return Err(Error::NothingToBackUp(self.data.to_path_buf()));
        }
        let file = checked_target(path)?;
        // A user who can only read the folder cannot create the lock file, and may still make a backup.
        let _lock = match self.lock(&self.data.backup_lock(), Busy::BackupOrForget) {
            Err(busy) if busy.is_temporary() => return Err(busy),
            lock => lock.ok(),
        };
        // The drafts go beside the target, in case the data disk is full. Their name is fixed, so that killed backups
        // do not pile up.
        let drafts =
            file.with_file_name(format!(".{}.draft", file.file_name().unwrap_or_default().display()));
        let _task = self.start(Task::Backup);
        let written = self.write_draft(&drafts).and_then(|draft| Ok(swap::rename(&draft, &file)?));
        let _ = fs::remove_dir_all(&drafts);
        written.map_err(|error| Error::Backup(path.into(), error.into()))?;
        Ok(file.metadata()?.len())
    }

    /// Copies the store, then the crawl's state, then the profiles. Data flows in the opposite order, so anything that an
    /// earlier copy records as done is present in the later copies.
    fn write_draft(&self, drafts: &Path) -> Result<PathBuf, Error> {
        unless_missing(fs::remove_dir_all(drafts))?;
        fs::create_dir(drafts)?;
        make_owner_only(drafts);
        let (draft, copy) = (drafts.join("backup"), DataDir::new(drafts));
        let mut archive = ArchiveWriter::new(File::create(&draft)?, now());
        make_owner_only(&draft);
        if let Some(store) = self.existing_store()? {
            store.copy_to(&copy.store())?;
            Store::open(&copy.store())?.check()?;
            archive.add(STORE_DB.into(), File::open(copy.store())?)?;
        }
        if let Some(db) = self.existing_crawl_db()? {
            db.copy_to(&copy.crawl_db())?;
            if let Some(damage) = CrawlDb::open(&copy.crawl_db())?.damage()? {
                return Err(Error::DamagedCrawlDb(damage));
            }
            archive.add(CRAWL_DB.into(), File::open(copy.crawl_db())?)?;
        }
        for (name, path) in profiles(&self.data.profiles())? {
            // A running crawl may have deleted the profile since it was listed.
            unless_missing(File::open(path).and_then(|file| archive.add(name, file)))?;
        }
        archive.finish()?;
        Archive::open(&draft)?.check()?;
        Ok(draft)
    }
}

/// Refuses to replace anything but an earlier backup or an empty file, so that a typo cannot destroy other data.
fn checked_target(path: &Path) -> Result<PathBuf, Invalid> {
    let file = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    match file.metadata() {
        _ if file.is_dir() => Err(Invalid::Folder(path.join("tagcube.zip"))),
        _ if file.file_name().is_none_or(|name| name == "-") => Err(Invalid::NoFileName),
        Ok(found) if !found.is_file() || (found.len() > 0 && Archive::open(&file).is_err()) => {
            Err(Invalid::WouldOverwrite(path.into()))
        }
        _ => Ok(file),
    }
}

/// Each profile's name in the archive, and its path.
fn profiles(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let sources = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        sources => sources?.collect::<io::Result<Vec<_>>>()?,
    };
    let mut files = Vec::new();
    for source in sources.iter().filter(|source| source.path().is_dir()) {
        for file in source.path().read_dir()? {
            let file = file?;
            let name = format!("{PROFILES}/{}/{}", source.file_name().display(), file.file_name().display());
            files.extend(name.ends_with(".xml").then(|| (name, file.path())));
        }
    }
    // A file that is replaced while its folder is being listed can appear twice.
    files.sort();
    files.dedup();
    Ok(files)
}
