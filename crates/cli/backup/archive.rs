//! A backup's file: a zip of store.db, crawl.db and the profiles, with a list of them. Zip's checksums cover the
//! files' content, and the list their names and number.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context as _, bail, ensure};
use serde::{Deserialize, Serialize};
use tagcube_importer::profile_stamp;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const MANIFEST: &str = "tagcube-backup.json";
const VERSION: u32 = 1;
/// In bytes: enough for five million profiles.
const LONGEST_MANIFEST: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// In Unix seconds.
    pub made: i64,
    pub files: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// Its path in a data folder, with `/`.
    pub name: String,
    bytes: u64,
    /// By which the store knows whether it has imported a profile.
    pub stamp: String,
}

impl Entry {
    /// No other name is unpacked, so none can lead out of the folder.
    fn has_known_name(&self) -> bool {
        let is_plain = |part: &str| Path::new(part).file_name() == Some(part.as_ref());
        match self.name.split('/').collect::<Vec<_>>()[..] {
            ["store.db" | "crawl.db"] => true,
            ["profiles", source, file] => is_plain(source) && is_plain(file),
            _ => false,
        }
    }
}

pub struct Packer {
    zip: ZipWriter<BufWriter<File>>,
    manifest: Manifest,
}

impl Packer {
    pub fn new(file: File, made: i64) -> Self {
        Self {
            zip: ZipWriter::new(BufWriter::new(file)),
            manifest: Manifest { version: VERSION, made, files: Vec::new() },
        }
    }

    /// The fastest compression, since a store is mostly text that repeats.
    fn start(&mut self, name: &str, bytes: u64) -> io::Result<()> {
        let options = SimpleFileOptions::default().compression_level(Some(1)).unix_permissions(0o600);
        Ok(self.zip.start_file(name, options.large_file(bytes > u64::from(u32::MAX / 2)))?)
    }

    pub fn add(&mut self, name: String, mut file: File) -> io::Result<()> {
        let metadata = file.metadata()?;
        self.start(&name, metadata.len())?;
        let bytes = io::copy(&mut file, &mut self.zip)?;
        self.manifest.files.push(Entry { name, bytes, stamp: profile_stamp(&metadata) });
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
    /// Its errors speak of the file as "it".
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let foreign = "it is not a file that `tagcube backup` wrote, or it is cut short or damaged";
        let Ok(mut zip) = ZipArchive::new(BufReader::new(File::open(path)?)) else { bail!(foreign) };
        let read = |file: &mut dyn Read| {
            serde_json::from_reader::<_, serde_json::Value>(BufReader::new(file.take(LONGEST_MANIFEST))).ok()
        };
        let manifest = zip.by_name(MANIFEST).ok().and_then(|mut file| read(&mut file)).context(foreign)?;
        ensure!(
            manifest["version"].as_u64() <= Some(VERSION.into()),
            "it was written by a newer tagcube; upgrade tagcube"
        );
        let manifest: Manifest = serde_json::from_value(manifest).ok().context(foreign)?;
        ensure!(manifest.files.iter().all(Entry::has_known_name) && !manifest.files.is_empty(), foreign);
        Ok(Self { zip, manifest })
    }

    /// Reads every file to its end.
    pub fn check(&mut self) -> anyhow::Result<()> {
        self.copy_each(|_| Ok(io::sink())).context("it is damaged")
    }

    pub fn unpack(&mut self, folder: &Path) -> io::Result<()> {
        self.copy_each(|name| {
            let path = folder.join(name);
            path.parent().map(std::fs::create_dir_all).transpose()?;
            File::create_new(path)
        })
    }

    fn copy_each<W: Write>(&mut self, open: impl Fn(&str) -> io::Result<W>) -> io::Result<()> {
        for Entry { name, bytes, .. } in &self.manifest.files {
            // One byte more, since the checksum is compared at the end.
            let mut file = self.zip.by_name(name)?.take(bytes.saturating_add(1));
            if io::copy(&mut file, &mut open(name)?)? != *bytes {
                return Err(io::Error::other(format!("{name} is not of its length")));
            }
        }
        Ok(())
    }
}
