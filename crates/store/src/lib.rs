//! The tagcube SQLite schema, and the one place that decides who is who and who sees which post.
//!
//! Posts go in as a [`Batch`] through a [`Writer`], and come out through a [`Snapshot`]. Each origin of a post (the
//! imports, a manager, a save, the crawl) has its own [`Version`] of it, and what people see is derived from those.
//!
//! ```
//! use tagcube_posts::Post;
//! use tagcube_store::{People, Policy, Store};
//!
//! let mut store = Store::in_memory()?;
//! let open = Post { link: "http://open.example/".into(), ..Post::default() };
//! let secret = Post { link: "http://secret.example/".into(), private: true, ..Post::default() };
//! store.add("local", "alice", vec![open.clone(), secret])?;
//!
//! let snapshot = store.snapshot()?;
//! let people = People::new(&snapshot, &[], Policy::default())?;
//! let account = people.find("alice")?.accounts[0].id;
//! let mut seen = Vec::new();
//! snapshot.visible_posts(account, Policy::default(), |post| seen.push(post.clone()))?;
//! assert_eq!(seen, [open]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod account;
mod batch;
mod copy;
mod error;
mod expiry;
mod feed_entries;
mod feed_names;
mod feedback;
mod fetched_titles;
mod follows;
mod forget;
mod inbox;
mod inserter;
mod interests;
mod keys;
mod lookup;
mod made_private;
mod marks;
mod me;
mod mode;
mod origin;
mod pages;
mod pass;
mod people;
mod post_table;
mod privacy_log;
mod read_only;
mod rename;
mod resurfaced;
mod revisions;
mod row;
mod saves;
mod secret;
mod sessions;
mod snapshot;
mod store;
mod stored_post;
mod stories;
mod sync;
mod upgrade;
mod version;
mod versions;
mod visibility;
mod writer;

pub use account::{Account, AccountId, LOCAL_SOURCE, split_name};
pub use batch::Batch;
pub use copy::CarryOver;
pub use error::Error;
pub use expiry::SeenLinks;
pub use feed_entries::{FeedEntry, Recorded};
pub use feedback::{Feedback, Mute, MuteKind, NamedLink, Reaction};
pub use fetched_titles::is_untitled;
pub use follows::{Follow, FollowId, FollowState, MAX_FOLLOWS, NewFollow, Trust, follow_key};
pub use inbox::Shown;
pub use interests::InterestChange;
pub use keys::{Access, Key, new_secret, secret_hash};
pub use lookup::Lookup;
pub use made_private::KeptPrivate;
pub use me::ME;
pub use mode::{Changes, Mode, Scope};
pub use pages::{CheckResult, CheckedPage, LinkState, LinkStatus, PageSummary};
pub use people::{People, Person};
pub use resurfaced::Resurfaced;
pub use saves::{Delivery, Saved, Unsaved};
pub use sessions::{SESSION_SECONDS, Session, Sessions};
pub use snapshot::{Census, ExportCount, Snapshot};
pub use store::Store;
pub use stories::StoredStory;
pub use sync::Reading;
pub use version::Version;
pub use visibility::{ExportPolicy, HeldBack, Policy, enters_cube, is_cube_tag};
pub use writer::Writer;
