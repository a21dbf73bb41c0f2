//! Where a version of a post came from.

use derive_more::Display;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};

/// An origin changes and deletes only its own version of a post.
/// It is displayed as the `origin` columns spell it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[display(rename_all = "lowercase")]
pub enum Origin {
    /// One of the operator's bookmark managers, by its id.
    #[display("manager:{_0}")]
    Manager(String),
    /// The profile that the post's site shows to everyone.
    Crawl,
    /// All imported files together. They can hold two versions of a post: a public one and a private one.
    Import,
    /// The `save` command, or the button on a page.
    Save,
}

impl ToSql for Origin {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.to_string().to_sql(target)
    }
}

impl FromSql for Origin {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        match value.as_str()? {
            "crawl" => Ok(Self::Crawl),
            "import" => Ok(Self::Import),
            "save" => Ok(Self::Save),
            other => other
                .strip_prefix("manager:")
                .map(|id| Self::Manager(id.into()))
                .ok_or(FromSqlError::InvalidType),
        }
    }
}
