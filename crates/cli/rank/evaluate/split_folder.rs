//! Which files in a `--save-split` folder tagcube wrote, so that it replaces and deletes no others.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use tagcube_gate::digest;

use crate::exit::Usage;
use crate::output::{file_start, write_document};
use tagcube_datadir::unless_missing;

/// Has a line for each file of the split, with its hash and its name.
const MANIFEST: &str = ".tagcube-split";
pub const VALIDATION: &str = "validation";

/// A file of a saved split.
#[derive(Clone, Copy)]
pub struct Table {
    pub name: &'static str,
    pub columns: &'static [&'static str],
}

const POST_COLUMNS: &[&str] = &["user", "link", "tag", "time", "title", "folder"];
pub const TRAIN: Table = Table { name: "train.csv", columns: POST_COLUMNS };
pub const TEST: Table = Table { name: "test.csv", columns: POST_COLUMNS };
pub const CANDIDATES: Table = Table { name: "candidates.csv", columns: &["link"] };
pub const TARGETS: Table = Table { name: "targets.csv", columns: &["user", "link"] };
const TABLES: [Table; 4] = [TRAIN, TEST, CANDIDATES, TARGETS];

/// The files that a split has. Only the tasks that rank links have candidates and targets.
pub fn tables(is_links: bool) -> &'static [Table] {
    if is_links { &TABLES } else { &TABLES[..2] }
}

/// Fails if saving these tables would overwrite a file that tagcube did not write, or that was edited since.
pub fn check(folder: &Path, tables: &[Table], has_validation: bool) -> Result<(), Usage> {
    // Earlier releases wrote no manifest, so their splits are recognised by their headers.
    let is_older_split = !folder.join(MANIFEST).exists() && has_header(folder, TRAIN);
    let may_write = |table: Table| {
        !folder.join(table.name).exists()
            || is_in_manifest(folder, table)
            || (is_older_split && has_header(folder, table))
    };
    match tables.iter().find(|&&table| !may_write(table)) {
        Some(table) => Err(Usage(format!(
            "{} was not written by --save-split, or has been edited since; move it, or name another folder",
            folder.join(table.name).display()
        ))),
        None if has_validation => check(&folder.join(VALIDATION), tables, false),
        None => Ok(()),
    }
}

/// Deletes the split that the manifest lists, since a leftover file could hold the next split's test posts.
/// Returns the files that are left although they have the name of a split's file.
pub fn clear(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let remove = |name: &str| {
        let file = folder.join(name);
        unless_missing(fs::remove_file(&file)).with_context(|| format!("cannot replace {}", file.display()))
    };
    if folder.join(MANIFEST).exists() {
        let listed = TABLES.into_iter().filter(|&table| is_in_manifest(folder, table));
        listed.map(|table| table.name).chain([MANIFEST]).try_for_each(remove)?;
    }
    Ok(TABLES.iter().map(|table| folder.join(table.name)).filter(|file| file.exists()).collect())
}

/// Records that these tables have just been written.
pub fn write_manifest(folder: &Path, tables: &[Table]) -> anyhow::Result<()> {
    let lines = tables.iter().map(|&table| Ok(manifest_line(folder, table)? + "\n"));
    write_document(Some(&folder.join(MANIFEST)), lines.collect::<io::Result<String>>()?)
}

fn manifest_line(folder: &Path, table: Table) -> io::Result<String> {
    Ok(format!("{}  {}", digest(fs::read(folder.join(table.name))?), table.name))
}

fn is_in_manifest(folder: &Path, table: Table) -> bool {
    let Ok(manifest) = fs::read_to_string(folder.join(MANIFEST)) else { return false };
    manifest_line(folder, table).is_ok_and(|line| manifest.lines().any(|listed| listed == line))
}

fn has_header(folder: &Path, table: Table) -> bool {
    let header = table.columns.join(",") + "\n";
    file_start(&folder.join(table.name), header.len() as u64) == header.as_bytes()
}
