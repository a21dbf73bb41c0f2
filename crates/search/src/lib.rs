//! Full-text search of posts, on the tantivy engine.
//!
//! A [`Query`] is the parsed text of a search. A [`PostIndex`] finds the links that have a matching post. The index of
//! everyone's visible posts is kept on disk, apart from that of each person's own posts and pages.
//!
//! ```
//! use tagcube_posts::Post;
//! use tagcube_search::{PostIndex, Query};
//! use tagcube_store::{People, Policy, Store};
//!
//! let mut store = Store::in_memory()?;
//! let post = Post { link: "http://a.example/".into(), title: "Cafés of Lyon".into(), ..Post::default() };
//! store.add("local", "ann", vec![post.clone()])?;
//! let snapshot = store.snapshot()?;
//! let people = People::new(&snapshot, &[], Policy::default())?;
//! let index = PostIndex::of_owner(&snapshot, people.find("ann")?)?;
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
mod own;
mod query;

pub use error::Error;
pub use fields::link_id;
pub use hits::{Hit, Hits};
pub use index::PostIndex;
pub use own::page_parts;
pub use query::{Filter, Query};
