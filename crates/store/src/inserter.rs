//! Inserts many rows with each statement. SQLite then keeps its cursor in the table, whereas a one-row statement
//! searches from the root each time.

use rusqlite::{CachedStatement, Connection};

use crate::error::Error;
use crate::row::{Packed, Row};

const ROWS_AT_ONCE: usize = 64;

/// Buffered rows are written at once above this many bytes. Large rows gain nothing from batching, and SQLite
/// would copy them all together.
const HEAVY: usize = 1 << 20;

pub struct Inserter<'a> {
    one: CachedStatement<'a>,
    many: CachedStatement<'a>,
    waiting: Packed,
}

impl<'a> Inserter<'a> {
    /// `values` is the SQL for one row, in parentheses, with the parameters of [`Row::bind`].
    pub fn new(db: &'a Connection, table: &str, values: &str) -> Result<Self, Error> {
        // OR FAIL saves SQLite a journal for each statement, unless the table is strict. Any failure ends the transaction anyway.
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

    /// Writes the buffered rows.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.waiting.iter().try_for_each(|(owner, row)| row.write(&mut self.one, owner, &[]))?;
        self.waiting.clear();
        Ok(())
    }
}
