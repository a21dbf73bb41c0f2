//! Reading from SQLite, for both `crawl.db` and the store.

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::FromSql;
use rusqlite::{CachedStatement, Connection, Error, OpenFlags, OptionalExtension, Params, Result, Row};

/// Runs a query as a cached statement, and converts its result to the type that the caller expects.
pub trait Select {
    /// The prepared statement for a query.
    fn statement(&self, sql: &str) -> Result<CachedStatement<'_>>;

    /// Whether the query returns any row.
    fn exists(&self, sql: &str, values: impl Params) -> Result<bool> {
        self.statement(sql)?.exists(values)
    }

    /// The first column of the first row. It is an error if there is no row.
    fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<T> {
        self.statement(sql)?.query_row(values, |row| row.get(0))
    }

    /// The first column of the first row, if there is a row.
    fn optional_value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        self.value(sql, values).optional()
    }

    /// The first column of every row.
    fn column<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        self.statement(sql)?.query_map(values, |row| row.get(0))?.collect()
    }

    /// The first row as a tuple, if there is a row.
    fn optional_row<T: FromRow>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        self.statement(sql)?.query_row(values, |row| T::try_from(row)).optional()
    }

    /// Every row as a tuple.
    fn rows<T: FromRow>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        self.statement(sql)?.query_map(values, |row| T::try_from(row))?.collect()
    }
}

impl Select for Connection {
    fn statement(&self, sql: &str) -> Result<CachedStatement<'_>> {
        self.prepare_cached(sql)
    }
}

/// A tuple with one element for each column of a row.
pub trait FromRow: for<'a> TryFrom<&'a Row<'a>, Error = Error> {}

impl<T: for<'a> TryFrom<&'a Row<'a>, Error = Error>> FromRow for T {}

/// Opens a database without creating the files that SQLite needs for locking, as a read-only folder requires. The
/// database must have no write-ahead log, because the log would be ignored.
pub fn open_immutable(path: &Path) -> Result<Connection> {
    let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}
