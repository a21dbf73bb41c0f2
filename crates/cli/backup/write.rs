//! `tagcube backup`.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use indicatif::HumanBytes;
use tagcube_gate::CrawlDb;
use tagcube_store::Store;

use super::archive::{Archive, Packer};
use crate::context::Context;
use crate::dataset::now;
use crate::exit::{TryLater, Usage};
use tagcube_datadir::permissions::make_owner_only;
use tagcube_datadir::{swap::rename, unless_missing};

/// Write all that cannot be made again to one file, while anything runs
///
/// It holds the posts, private ones too, the keys, inboxes, feedback, profiles and the crawl's state, and only you can
/// read it. It is checked once written, and only then replaces an earlier backup of that name.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube backup /var/backups/tagcube.zip")]
pub struct Backup {
    /// The file to write
    file: PathBuf,
}

impl Backup {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if !context.store_file().exists() && !context.crawl_file().exists() {
            bail!(
                "there is nothing to back up in {}; name your data folder with --data",
                context.data.display()
            );
        }
        let (file, name) = (self.target()?, self.file.display());
        // A folder that can only be read has no `forget` to keep off.
        let _lock = match context.lock(&context.backup_lock_file(), "a backup or a `forget`") {
            Err(busy) if busy.is::<TryLater>() => return Err(busy),
            lock => lock.ok(),
        };
        // Beside the file, so that a full data disk is no obstacle. With one name, kills leave no pile of them.
        let drafts =
            file.with_file_name(format!(".{}.draft", file.file_name().unwrap_or_default().display()));
        let spinner = context.ui.spinner("backing up");
        let written = write(context, &drafts).and_then(|draft| Ok(rename(&draft, &file)?));
        let _ = fs::remove_dir_all(&drafts);
        written.with_context(|| format!("cannot back up to {name}, and nothing is changed. That folder must exist, be yours, and have room for twice the store"))?;
        drop(spinner);
        context.ui.note(format!("Wrote and checked {name}: {}.", HumanBytes(file.metadata()?.len())));
        Ok(())
    }

    /// A slip of the finger must not replace an export or the store.
    fn target(&self) -> Result<PathBuf, Usage> {
        let file = fs::canonicalize(&self.file).unwrap_or_else(|_| self.file.clone());
        let may_replace =
            |found: fs::Metadata| found.is_file() && (found.len() == 0 || Archive::open(&file).is_ok());
        match file.metadata().map_or(true, may_replace) {
            _ if file.is_dir() => Err(Usage(format!(
                "that is a folder; name a file to write, such as {}",
                self.file.join("tagcube.zip").display()
            ))),
            _ if file.file_name().is_none_or(|name| name == "-") => {
                Err(Usage("name a file to write, such as tagcube.zip".into()))
            }
            true => Ok(file),
            false => Err(Usage(format!(
                "{} is there and is not a backup; name another file, or delete it",
                self.file.display()
            ))),
        }
    }
}

/// The store is copied first, then the crawl's state, then the profiles. That is against the flow of the data, so
/// whatever one copy takes as done, the later ones have.
fn write(context: &Context, drafts: &Path) -> anyhow::Result<PathBuf> {
    unless_missing(fs::remove_dir_all(drafts))?;
    fs::create_dir(drafts)?;
    make_owner_only(drafts);
    let (draft, copy) = (drafts.join("backup"), context.at(drafts.into()));
    let mut packer = Packer::new(File::create(&draft)?, now());
    make_owner_only(&draft);
    if let Some(store) = Store::open_existing(&context.store_file())? {
        store.copy_to(&copy.store_file())?;
        Store::open(&copy.store_file())?.check()?;
        packer.add("store.db".into(), File::open(copy.store_file())?)?;
    }
    if context.crawl_file().exists() {
        CrawlDb::open_existing(&context.crawl_file())?.copy_to(&copy.crawl_file())?;
        if let Some(damage) = CrawlDb::open(&copy.crawl_file())?.damage()? {
            bail!("crawl.db is damaged ({damage})");
        }
        packer.add("crawl.db".into(), File::open(copy.crawl_file())?)?;
    }
    for (name, path) in profiles(&context.profiles_dir())? {
        // A crawl may have dropped it meanwhile.
        unless_missing(File::open(path).and_then(|file| packer.add(name, file)))?;
    }
    packer.finish()?;
    Archive::open(&draft)?.check()?;
    Ok(draft)
}

/// Each with its name in the archive.
fn profiles(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let sources = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        sources => sources?.collect::<io::Result<Vec<_>>>()?,
    };
    let mut files = Vec::new();
    for source in sources.iter().filter(|source| source.path().is_dir()) {
        for file in source.path().read_dir()? {
            let file = file?;
            let name = format!("profiles/{}/{}", source.file_name().display(), file.file_name().display());
            files.extend(name.ends_with(".xml").then(|| (name, file.path())));
        }
    }
    // A file that is replaced while its folder is listed can be listed twice.
    files.sort();
    files.dedup();
    Ok(files)
}
