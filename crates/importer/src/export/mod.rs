//! Exports posts in formats that other programs read and that tagcube can import again.

mod html;
mod lines;
mod parquet;
mod pseudonyms;

use std::cmp::Reverse;
use std::io::Write;

use itertools::Itertools;
use tagcube_posts::{Record, XmlHeader, XmlWriter};
use tagcube_store::{Account, ExportCount, ExportPolicy, Snapshot};

use self::pseudonyms::Pseudonyms;
use crate::error::ExportError;

/// The formats that posts can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    /// The XML of del.icio.us's API.
    Xml,
    /// A Netscape bookmark file.
    Html,
    /// A table that is safe to open in a spreadsheet.
    Csv,
    /// A JSON object on each line.
    JsonLines,
    /// A Parquet table that also has each post's link key and tag keys.
    Parquet,
}

/// What is exported, and how.
#[derive(Clone, Debug)]
pub struct ExportOptions {
    /// The file's format.
    pub format: ExportFormat,
    /// Which posts and tags go out.
    pub policy: ExportPolicy,
    /// If set, users and links are replaced with hashes keyed on this secret, and titles, notes and folders are left
    /// out.
    pub pseudonym_secret: Option<Vec<u8>>,
    /// Whether Parquet's tag keys are in lower case, as in the cube's settings.
    pub fold_case: bool,
}

impl ExportOptions {
    /// Public posts only, as they were written.
    pub fn new(format: ExportFormat) -> Self {
        Self { format, policy: ExportPolicy::default(), pseudonym_secret: None, fold_case: true }
    }
}

/// Writes these accounts' posts, user by user and newest first. It holds one user's posts in memory.
pub fn export(
    snapshot: &Snapshot,
    accounts: &[Account],
    options: &ExportOptions,
    mut out: impl Write + Send,
) -> Result<ExportCount, ExportError> {
    // Accounts with nothing to export are not even named.
    let (mut selected, mut exported) = (Vec::new(), ExportCount::default());
    for account in accounts {
        let before = exported.posts;
        snapshot.count_export(account.id, options.policy, &mut exported)?;
        selected.extend((exported.posts > before).then_some(account));
    }
    let pseudonyms = options.pseudonym_secret.as_deref().map(Pseudonyms::new);
    let owner = |account: &Account| match &pseudonyms {
        Some(pseudonyms) => pseudonyms.owner(&account.source, &account.name),
        None => (account.source.clone(), account.name.clone()),
    };
    let mut has_stories = false;
    for account in selected.iter().filter(|_| pseudonyms.is_none()) {
        has_stories = has_stories || snapshot.has_stories_of(account.id, options.policy.include_private)?;
    }
    // Sort by the exported names, so that the order of pseudonyms reveals nothing about the real names.
    selected.sort_by_cached_key(|account| owner(account));
    let sole_owner = selected.iter().copied().exactly_one().ok().map(owner);
    let users = selected.into_iter().map(|account| {
        let mut records = snapshot.exported_records(account, options.policy)?;
        if let Some(pseudonyms) = &pseudonyms {
            records.iter_mut().for_each(|record| pseudonyms.disguise(record));
        }
        records
            .sort_by(|a, b| (Reverse(a.post.time), &a.post.link).cmp(&(Reverse(b.post.time), &b.post.link)));
        // HTML groups a user's posts by their folders.
        if options.format == ExportFormat::Html {
            records.sort_by(|a, b| a.post.folder.cmp(&b.post.folder));
        }
        Ok(records)
    });
    let records = users.flatten_ok();
    match options.format {
        ExportFormat::Xml => write_xml(records, &mut out, sole_owner, exported.posts)?,
        ExportFormat::Html => html::write(records, &mut out, sole_owner.is_none())?,
        ExportFormat::Csv => lines::write_csv(records, &mut out, has_stories)?,
        ExportFormat::JsonLines => lines::write_json(records, &mut out)?,
        ExportFormat::Parquet => parquet::write(records, &mut out, options.fold_case, has_stories)?,
    }
    out.flush()?;
    Ok(exported)
}

/// Writes del.icio.us XML. A sole owner is named on the root, as in the API. With several owners, each post names its
/// own.
fn write_xml(
    records: impl Iterator<Item = Result<Record, ExportError>>,
    out: impl Write,
    sole_owner: Option<(String, String)>,
    total: u64,
) -> Result<(), ExportError> {
    let (source, user) = sole_owner.unzip();
    let header = XmlHeader { user, source, ..XmlHeader::default() };
    let mut writer = XmlWriter::new(out, &header, total)?;
    for record in records {
        writer.write(&if header.user.is_some() {
            Record { source: None, user: None, ..record? }
        } else {
            record?
        })?;
    }
    Ok(writer.finish()?)
}
