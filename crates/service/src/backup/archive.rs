//! The backup file: a zip of `store.db`, `crawl.db` and the profiles, with a manifest that lists them. The zip's
//! checksums protect the files' contents, and the manifest shows whether any file is missing.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tagcube_datadir::{CRAWL_DB, PROFILES, STORE_DB};
use tagcube_importer::profile_stamp;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::error::Error;

const MANIFEST: &str = "tagcube-backup.json";
const VERSION: u32 = 1;
/// In bytes: enough for five million profiles.
const LONGEST_MANIFEST: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// In Unix seconds.
    pub made: i64,
    pub files: Vec<ArchivedFile>,
}

#[derive(Serialize, Deserialize)]
pub struct ArchivedFile {
    /// The path within a data folder, with `/` as the separator.
    pub name: String,
    bytes: u64,
    /// The fingerprint from which the store can tell whether it has imported a profile.
    pub stamp: String,
}

impl ArchivedFile {
    /// Only these names are unpacked, so that no path can lead out of the folder.
    fn has_known_name(&self) -> bool {
        let is_plain = |part: &str| Path::new(part).file_name() == Some(part.as_ref());
        match self.name.split('/').collect::<Vec<_>>()[..] {
            [STORE_DB | CRAWL_DB] => true,
            [PROFILES, source, file] => is_plain(source) && is_plain(file),
            _ => false,
        }
    }
}

pub struct ArchiveWriter {
    zip: ZipWriter<BufWriter<File>>,
    manifest: Manifest,
}

impl ArchiveWriter {
    pub fn new(file: File, made: i64) -> Self {
        Self {
            zip: ZipWriter::new(BufWriter::new(file)),
            manifest: Manifest { version: VERSION, made, files: Vec::new() },
        }
    }

    /// Uses the fastest compression level, which is enough because a store is mostly repetitive text.
    fn start(&mut self, name: &str, bytes: u64) -> io::Result<()> {
        let options = SimpleFileOptions::default().compression_level(Some(1)).unix_permissions(0o600);
        Ok(self.zip.start_file(name, options.large_file(bytes > u64::from(u32::MAX / 2)))?)
    }

    pub fn add(&mut self, name: String, mut file: File) -> io::Result<()> {
        let metadata = file.metadata()?;
        self.start(&name, metadata.len())?;
        let bytes = io::copy(&mut file, &mut self.zip)?;
        self.manifest.files.push(ArchivedFile { name, bytes, stamp: profile_stamp(&metadata) });
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.start(MANIFEST, 0)?;
        self.zip.write_all(&serde_json::to_vec(&self.manifest)?)?;
        self.zip.finish()?.into_inner()?.sync_all()
    }
}

pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    pub manifest: Manifest,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?)).or(Err(Error::NotABackup))?;
        let file = BufReader::new(zip.by_name(MANIFEST).or(Err(Error::NotABackup))?.take(LONGEST_MANIFEST));
        let manifest: serde_json::Value = serde_json::from_reader(file).or(Err(Error::NotABackup))?;
        if manifest["version"].as_u64() > Some(VERSION.into()) {
            return Err(Error::NewerBackup);
        }
        let is_valid =
            |it: &Manifest| !it.files.is_empty() && it.files.iter().all(ArchivedFile::has_known_name);
        let manifest = serde_json::from_value(manifest).ok().filter(is_valid).ok_or(Error::NotABackup)?;
        Ok(Self { zip, manifest })
    }

    /// Verifies every file's length and checksum.
    pub fn check(&mut self) -> Result<(), Error> {
        self.copy_each(|_| Ok(io::sink())).map_err(Error::DamagedBackup)
    }

    pub fn unpack(&mut self, folder: &Path) -> io::Result<()> {
        self.copy_each(|name| {
            let path = folder.join(name);
            path.parent().map(std::fs::create_dir_all).transpose()?;
            File::create_new(path)
        })
    }

    fn copy_each<W: Write>(&mut self, open: impl Fn(&str) -> io::Result<W>) -> io::Result<()> {
        for ArchivedFile { name, bytes, .. } in &self.manifest.files {
            // The zip reader compares the checksum only when it hits the end, so ask for one byte more.
            let mut file = self.zip.by_name(name)?.take(bytes.saturating_add(1));
            if io::copy(&mut file, &mut open(name)?)? != *bytes {
                return Err(io::Error::other(format!("{name} has the wrong length")));
            }
        }
        Ok(())
    }
}
