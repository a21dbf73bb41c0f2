//! Full-text search of posts, on the tantivy engine.
//!
//! A [`Query`] is what someone typed. A [`PostIndex`] finds the links that have a post which fits it: the index of
//! everyone's visible posts is kept in a folder, and that of one person's own in memory only.
//!
//! ```
//! use tagcube_posts::Post;
//! use tagcube_search::{PostIndex, Query};
//! use tagcube_store::Store;
//!
//! let mut store = Store::in_memory()?;
//! let post = Post { link: "http://a.example/".into(), title: "Cafés of Lyon".into(), ..Post::default() };
//! store.add("local", "ann", vec![post.clone()])?;
//! let snapshot = store.snapshot()?;
//! let index = PostIndex::of_owner(&snapshot, &snapshot.accounts()?)?;
//!
//! let query = Query::parse("CAFE")?;
//! assert_eq!(index.search(&query, &[])?.len(), 1);
//! assert_eq!(&post.title[query.matches_in(&post.title)[0].clone()], "Cafés");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod fields;
mod hits;
mod index;
mod matching;
mod open;
mod query;

pub use error::Error;
pub use fields::link_id;
pub use hits::{Hit, Hits};
pub use index::PostIndex;
pub use query::Query;
