//! Bringing the schema of an earlier release up to date.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use tagcube_datadir::Select;

use crate::error::Error;
use crate::marks::check_all_marks;
use crate::origin::Origin;
use crate::post_table::PostTable;
use crate::row::Row;
use crate::version::Version;
use crate::writer::Writer;

/// Step N leads from schema version N - 1 to N. A released step never changes.
const SCHEMA: [&str; 4] = [
    include_str!("schema/1.sql"),
    include_str!("schema/2.sql"),
    include_str!("schema/3.sql"),
    include_str!("schema/4.sql"),
];
pub const VERSION: u32 = SCHEMA.len() as u32;

/// "TagC", in the file's header.
const APPLICATION_ID: i32 = 0x5461_6743;

/// The schema version, which is 0 for an empty file.
pub fn version(db: &Connection, path: &Path) -> Result<u32, Error> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match db.query_row(query, [], |row| <(i32, u32, u32)>::try_from(row)) {
        Ok((0, 0, 0)) => Ok(0),
        Ok((APPLICATION_ID, found @ ..=VERSION, _)) => Ok(found),
        Ok((APPLICATION_ID, found, _)) => Err(Error::Newer { path: path.into(), found, known: VERSION }),
        Ok(_) => Err(Error::Foreign(path.into())),
        Err(error) => Err(match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Error::Foreign(path.into()),
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => Error::cannot_open(path, &error),
            _ => error.into(),
        }),
    }
}

/// Upgrades the database in one transaction. `path` is for messages.
pub fn upgrade(db: &mut Connection, path: &Path) -> Result<(), Error> {
    let mut writer = Writer::new(db.transaction_with_behavior(TransactionBehavior::Immediate)?, None);
    // Asked again under the lock, since another process may have got here first.
    let found = version(&writer.db, path)?;
    for step in &SCHEMA[found as usize..] {
        writer.db.execute_batch(step)?;
    }
    if found < 4 {
        writer.edit_posts(|table| {
            split_off_saves(table)?;
            split_off_managers(table)?;
            check_all_marks(table)
        })?;
        writer.db.execute_batch("DROP TABLE synced")?;
    }
    writer.db.pragma_update(None, "application_id", APPLICATION_ID)?;
    writer.db.pragma_update(None, "user_version", VERSION)?;
    writer.commit()
}

/// Gives each save a version of its own. The next sync hands over those that a manager has.
fn split_off_saves(table: &mut PostTable) -> Result<(), Error> {
    let saves = "SELECT account, link, max(made_post) FROM (
             SELECT account, link, 1 AS made_post FROM saved_here UNION ALL SELECT account, link, 0 FROM saves)
         GROUP BY 1, 2";
    for (account, link, made_post) in table.db.rows::<(i64, String, bool)>(saves, [])? {
        table.edit(account, &link, |versions| {
            let Some(Version { mut post, site, .. }) = versions.owner_view() else { return };
            // A save has no note or folder, so an import has added those.
            if made_post && post.private && post.note.is_empty() && post.folder.is_empty() {
                versions.remove(&Origin::Import);
            }
            (post.note, post.folder, post.private) = Default::default();
            versions.merge(&Origin::Save, Version::private(post, site));
        })?;
    }
    Ok(())
}

/// Makes every synced post private, and gives it a version of its manager's. If the post says more than the manager
/// did, an export has added to it, and all of it is also kept as an imported version.
fn split_off_managers(table: &mut PostTable) -> Result<(), Error> {
    let sql = "SELECT account, link, manager, private, digest FROM synced WHERE digest NOT NULL ORDER BY account, link";
    let rows: Vec<(i64, String, String, bool, [u8; 32])> = table.db.rows(sql, [])?;
    for managers in rows.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
        table.edit(managers[0].0, &managers[0].1, |versions| {
            let Some(Version { mut post, site, .. }) = versions.owner_view() else { return };
            post.private = false;
            let whole = Version::private(post, site);
            let is_only_saved =
                versions.remove(&Origin::Import).len() + versions.remove(&Origin::Crawl).len() == 0;
            let is_bookmark =
                |(.., private, digest): &(_, _, _, bool, _)| digest_in_version_3(&whole, *private) == *digest;
            if !is_only_saved && (!whole.post.folder.is_empty() || !managers.iter().any(is_bookmark)) {
                versions.merge(&Origin::Import, whole.clone());
            }
            for (_, _, manager, is_marked, _) in managers {
                versions.merge(
                    &Origin::Manager(manager.clone()),
                    Version { is_marked: *is_marked, ..whole.clone() },
                );
            }
        })?;
    }
    // The next sync then reads each manager in full, and the next import publishes again what a crawl shows of these accounts.
    Ok(table.db.execute_batch(
        "UPDATE managers SET version = NULL;
         UPDATE profile_files SET stamp = '' WHERE account IN (SELECT account FROM synced);",
    )?)
}

/// The hash by which version 3 noticed that a manager's bookmark had been edited.
fn digest_in_version_3(version: &Version, private: bool) -> [u8; 32] {
    Row::with_version(version, |Row { title, note, tags, time, .. }| {
        let (mut hasher, flags) = (blake3::Hasher::new(), [u8::from(private), u8::from(time.is_some())]);
        hasher.update(&flags).update(&time.unwrap_or(0).to_le_bytes());
        for text in [title, note, tags] {
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        }
        hasher.finalize().into()
    })
}
