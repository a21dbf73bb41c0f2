//! Keys and hashes that are derived from the store's secret.

use rusqlite::Connection;
use tagcube_datadir::Select;

use crate::error::Error;

pub fn is_forgotten(db: &Connection, source: &str, name: &str) -> Result<bool, Error> {
    let mut select = db.prepare_cached("SELECT 1 FROM forgotten WHERE source = ? AND hash = ?")?;
    name_hashes(db, name)?.iter().try_fold(false, |found, hash| Ok(found || select.exists((source, hash))?))
}

/// The hashes under which a forgotten name may be listed, one for each of the [`name_keys`]. They are keyed, so
/// that the list reveals no name.
pub fn name_hashes(db: &Connection, name: &str) -> Result<Vec<[u8; 32]>, Error> {
    Ok(name_keys(db)?.iter().map(|key| blake3::keyed_hash(key, name.as_bytes()).into()).collect())
}

/// The keys of the hashes of forgotten names: this store's own first, and then those that restores have copied.
pub fn name_keys(db: &Connection) -> Result<Vec<[u8; 32]>, Error> {
    let others = db.column("SELECT key FROM other_name_keys", [])?;
    Ok([vec![derived_key(db, "tagcube forgotten names")?], others].concat())
}

/// A key for one purpose, derived from the store's secret. It reveals nothing about the keys for other purposes.
pub fn derived_key(db: &Connection, purpose: &str) -> Result<[u8; 32], Error> {
    let secret: Vec<u8> = db.value("SELECT secret FROM meta", [])?;
    Ok(blake3::derive_key(purpose, &secret))
}
