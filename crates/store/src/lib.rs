//! The tagcube SQLite schema, and the one place that decides who sees which post.
//!
//! Posts go in as a [`Batch`] through a [`Writer`], and come out through a [`Snapshot`].
//!
//! ```
//! use tagcube_posts::Post;
//! use tagcube_store::{Policy, Store, find_account};
//!
//! let mut store = Store::in_memory()?;
//! let open = Post { link: "http://open.example/".into(), ..Post::default() };
//! let secret = Post { link: "http://secret.example/".into(), private: true, ..Post::default() };
//! store.add("local", "alice", vec![open.clone(), secret])?;
//!
//! let snapshot = store.snapshot()?;
//! let accounts = snapshot.accounts()?;
//! let mut seen = Vec::new();
//! snapshot.visible_posts(find_account(&accounts, "alice")?.id, Policy::default(), |post| seen.push(post.clone()))?;
//! assert_eq!(seen, [open]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod account;
mod batch;
mod entry;
mod error;
mod forget;
mod inserter;
mod mode;
mod pass;
mod row;
mod snapshot;
mod store;
mod visibility;
mod writer;

pub use account::{Account, AccountId, LOCAL_SOURCE, Lookup, display_names, find_account};
pub use batch::Batch;
pub use error::Error;
pub use mode::{Changes, Mode, Scope};
pub use snapshot::{Census, Snapshot};
pub use store::Store;
pub use visibility::{Policy, enters_cube, is_cube_tag};
pub use writer::Writer;
