//! Inserting many rows with each statement. SQLite then keeps its place in the table, where a statement of
//! one row descends from the root each time.

use rusqlite::{CachedStatement, Connection};

use crate::error::Error;
use crate::row::{Packed, Row};

const ROWS_AT_ONCE: usize = 32;

/// In bytes. Rows this large gain nothing by waiting, and SQLite would copy them all at once.
const HEAVY: usize = 1 << 20;

pub struct Inserter<'a> {
    one: CachedStatement<'a>,
    many: CachedStatement<'a>,
    waiting: Packed,
}

impl<'a> Inserter<'a> {
    /// `values` is one row's, in brackets, with the parameters of [`Row::bind`].
    pub fn new(db: &'a Connection, table: &str, values: &str) -> Result<Self, Error> {
        // OR FAIL spares SQLite a journal for each statement. Any failure ends the transaction anyway.
        let insert = |rows| {
            db.prepare_cached(&format!("INSERT OR FAIL INTO {table} VALUES {}", vec![values; rows].join(",")))
        };
        Ok(Self { one: insert(1)?, many: insert(ROWS_AT_ONCE)?, waiting: Packed::default() })
    }

    pub fn push(&mut self, owner: i64, row: Row) -> Result<(), Error> {
        self.waiting.push(owner, row);
        if self.waiting.weight() > HEAVY {
            self.flush()?;
        } else if self.waiting.len() == ROWS_AT_ONCE {
            for (nth, (owner, row)) in self.waiting.iter().enumerate() {
                row.bind(&mut self.many, nth, owner)?;
            }
            self.many.raw_execute()?;
            self.waiting.clear();
        }
        Ok(())
    }

    /// Writes the rows that are still waiting.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.waiting.iter().try_for_each(|(owner, row)| row.write(&mut self.one, owner, &[]))?;
        self.waiting.clear();
        Ok(())
    }
}
