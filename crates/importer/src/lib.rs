//! Reads bookmark exports and folksonomy data sets into a tagcube store, and writes them out again.
//!
//! A file's format is detected from its content. [`read_path`] and [`read_bytes`] return its records. [`import`] and
//! [`import_profiles`] add files to a store, each file atomically. [`export`] writes a store's posts in a format that
//! can be imported again.
//!
//! ```
//! use tagcube_importer::{ExportFormat, ExportOptions, ImportOptions, export, import};
//! use tagcube_store::Store;
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("posts.csv");
//! std::fs::write(&file, "User;URL;Tags\nalice;http://a.example/;rust, wasm\nbob;http://a.example/;\n")?;
//!
//! let mut store = Store::in_memory()?;
//! import(&mut store, &[file], &ImportOptions::default(), |_records| {}, |outcome| println!("{outcome:?}"))?;
//!
//! let snapshot = store.snapshot()?;
//! let mut lines = Vec::new();
//! export(&snapshot, &snapshot.accounts()?, &ExportOptions::new(ExportFormat::JsonLines), &mut lines)?;
//! assert!(String::from_utf8(lines)?.contains(r#""tags":["rust","wasm"]"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod collector;
mod columns;
mod conventions;
mod datasets;
mod dates;
mod default_bookmarks;
mod delimited;
mod dialects;
mod draft;
mod error;
mod export;
mod formats;
mod import;
mod input;
mod limits;
mod link;
mod options;
mod owners;
mod profiles;
mod read;
mod report;
mod scores;
mod size_limit;
mod tags;
mod walk;

pub use columns::Columns;
pub use default_bookmarks::is_default_bookmark;
pub use dialects::CHROME_JSON;
pub use error::{Error, ExportError, Problem};
pub use export::{ExportFormat, ExportOptions, export};
pub use formats::FIREFOX_PLACES;
pub use import::{ImportOptions, Imported, Outcome, Replace, import};
pub use options::{ReadOptions, Visibility};
pub use profiles::{count_unimported, import_profiles, profile_stamp};
pub use read::{read_bytes, read_path};
pub use report::{FileReport, Warning};
pub use scores::read_scores;
pub use tagcube_posts::{DateOrder, Record};
pub use tagcube_store::LOCAL_SOURCE;
pub use tags::Separator;
