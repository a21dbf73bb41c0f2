//! Stage 1 of tagcube: from a site's listing pages to the [`Roster`] of user names.
//!
//! A [`Harvester`] fetches a source's listings through a gate. It reads the general listings, or with a
//! [`Guide`], the pages of given tags and links. Any posts on those pages go into [`Profiles`].
//!
//! ```
//! use tagcube_gate::{Crawl, Gate, Recorder, Replay, Request, Response};
//! use tagcube_harvester::{Harvester, Roster};
//! use tagcube_sites::Source;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let url: url::Url = "http://bookmarks.example/".parse()?;
//! # let recording = folder.path().join("site.warc.gz");
//! # let page = Response::new(200, r#"<a class="user">alice</a> <a class="user">bob</a>"#);
//! # Recorder::to_file(&recording).record(&Request::get(url.join("/popular/")?), &page, Default::default())?;
//! let crawl = Crawl::open(folder.path(), "mailto:you@example.org")?;
//! let mut source = Source::at("demo", "html", url)?;
//! source.listings.truncate(1);
//! // `Gate::live` would go to the network.
//! let gate = Gate::replaying(&crawl, source.site.clone(), Replay::open(&recording)?)?;
//!
//! let harvest = Harvester::new(&gate, &source, &|event| println!("{event:?}")).pass().await?;
//! assert_eq!(harvest.new_names, 2);
//! assert_eq!(Roster::new(&crawl.db).accounts()?[0], ("demo".into(), "alice".into()));
//! # Ok(())
//! # }
//! ```

mod cursors;
mod feed_names;
mod former_names;
mod guide;
mod harvest;
mod listed_posts;
mod profiles;
mod removed_posts;
mod roster;
mod young_stories;

pub use feed_names::{FeedNames, with_public_names};
pub use former_names::FormerName;
pub use guide::Guide;
pub use harvest::{Event, Harvest, Harvester};
pub use profiles::{ProfileError, Profiles};
pub use removed_posts::RemovedPost;
pub use roster::Roster;
