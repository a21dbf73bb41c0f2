//! Short ways to make, read and describe files.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use tagcube_importer::{
    ImportOptions, Imported, Outcome, ReadOptions, Record, Visibility, import, read_bytes,
};
use tagcube_posts::Post;
use tagcube_store::{ExportPolicy, Store};

pub fn try_read(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Vec<Record>, String> {
    let mut records = Vec::new();
    read_bytes("file", bytes.as_ref(), options, |record| records.push(record))
        .map_err(|error| error.to_string())?;
    Ok(records)
}

#[track_caller]
pub fn records(bytes: impl AsRef<[u8]>) -> Vec<Record> {
    try_read(bytes, &ReadOptions::default()).unwrap()
}

#[track_caller]
pub fn posts(bytes: impl AsRef<[u8]>) -> Vec<Post> {
    records(bytes).into_iter().map(|record| record.post).collect()
}

pub fn warnings(bytes: impl AsRef<[u8]>) -> String {
    let readings = read_bytes("file", bytes.as_ref(), &ReadOptions::default(), drop).unwrap();
    readings[0].1.warnings().map(|(_, message)| message).collect::<Vec<_>>().join("; ")
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, expected: &str) {
    let error = try_read(bytes, &ReadOptions::default()).unwrap_err();
    assert!(error.contains(expected), "{error}");
}

/// `source user link tag+tag time`, with `-` for what is missing.
pub fn brief(records: &[Record]) -> Vec<String> {
    let line = |Record { source, user, post, .. }: &Record| {
        let parts = [
            source.clone(),
            user.clone(),
            Some(post.link.clone()),
            Some(post.tags.join("+")),
            post.time.map(|time| time.to_string()),
        ];
        parts.map(|part| part.filter(|part| !part.is_empty()).unwrap_or("-".into())).join(" ")
    };
    records.iter().map(line).collect()
}

pub fn netscape(bookmarks: &str) -> String {
    format!("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<TITLE>Bookmarks</TITLE>\n<DL><p>\n{bookmarks}\n</DL><p>\n")
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[track_caller]
pub fn import_bytes(store: &mut Store, bytes: impl AsRef<[u8]>) -> Imported {
    import_as(store, bytes, Visibility::ByKindOfFile)
}

pub fn import_as(store: &mut Store, bytes: impl AsRef<[u8]>, visibility: Visibility) -> Imported {
    let options = ImportOptions {
        read: ReadOptions { visibility, ..ReadOptions::default() },
        ..ImportOptions::default()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut outcomes = Vec::new();
    import(store, &[file.path().into()], &options, |_| {}, |outcome| outcomes.push(outcome)).unwrap();
    match outcomes.pop() {
        Some(Outcome::Imported(imported)) => *imported,
        other => panic!("{other:?}"),
    }
}

/// Everything in a store, by source, user and link.
pub fn stored(store: &Store, include_private: bool) -> Vec<Record> {
    let snapshot = store.snapshot().unwrap();
    let mut accounts = snapshot.accounts().unwrap();
    accounts.sort_by_key(|account| (account.source.clone(), account.name.clone()));
    accounts
        .iter()
        .flat_map(|account| {
            snapshot
                .exported_records(account, ExportPolicy { include_private, include_hatena: true })
                .unwrap()
        })
        .collect()
}
