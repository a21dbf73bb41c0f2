//! Reading a post's versions from the tables. See [`crate::post_table`] for how they are laid out.

use rusqlite::Connection;
use tagcube_datadir::Select;

use crate::error::Error;
use crate::origin::Origin;
use crate::row::{COLUMNS, NEXT_COLUMN, Row};
use crate::version::Version;
use crate::versions::Versions;

/// A post as the tables have it.
pub struct StoredPost {
    pub versions: Versions,
    pub is_private: bool,
    /// The `added` column.
    pub added: i64,
}

/// One post, withdrawn or not, by its exact spelling.
pub fn load(db: &Connection, account: i64, link: &str) -> Result<Option<StoredPost>, Error> {
    let mut select = db.prepare_cached(&format!(
        "SELECT {COLUMNS}, origin, withdrawn, added, hidden_by_mark, withdrawn_by_site FROM posts
         WHERE account = ? AND link = ?"
    ))?;
    let mut rows = select.query((account, link))?;
    let Some(columns) = rows.next()? else { return Ok(None) };
    let (row, mut versions) = (Row::read(columns)?, Versions::default());
    versions.is_hidden_by_mark = columns.get(NEXT_COLUMN + 3)?;
    versions.is_withdrawn_by_site = columns.get(NEXT_COLUMN + 4)?;
    match (columns.get::<_, Option<Origin>>(NEXT_COLUMN)?, columns.get(NEXT_COLUMN + 1)?) {
        (_, true) => {}
        (Some(origin), false) => versions.merge(&origin, row.decode()?),
        (None, false) => {
            let sql = format!("SELECT {COLUMNS}, origin FROM versions WHERE account = ? AND link = ?");
            let mut select = db.prepare_cached(&sql)?;
            let mut rows = select.query((account, link))?;
            while let Some(columns) = rows.next()? {
                versions.merge(&columns.get(NEXT_COLUMN)?, Row::read(columns)?.decode()?);
            }
        }
    }
    Ok(Some(StoredPost { versions, is_private: row.private, added: columns.get(NEXT_COLUMN + 2)? }))
}

/// The links of which an account has a version from this origin.
pub fn links_from(db: &Connection, account: i64, origin: &Origin) -> Result<Vec<String>, Error> {
    let sql = "SELECT link FROM posts WHERE account = ?1 AND origin = ?2 AND NOT withdrawn
         UNION SELECT link FROM versions WHERE account = ?1 AND origin = ?2";
    Ok(db.column(sql, (account, origin))?)
}

/// An origin's version of one post.
pub fn version_from(
    db: &Connection,
    account: i64,
    link: &str,
    origin: &Origin,
) -> Result<Option<Version>, Error> {
    Ok(load(db, account, link)?.and_then(|stored| stored.versions.get(origin).cloned()))
}
