//! Stage 1 of tagcube: from a site's listing pages to the [`Roster`] of user names.
//!
//! [`Listings`] says which pages of a [`Kind`] of site name people, and reads them. A [`Harvester`] fetches
//! them through a gate: the general ones, or with a [`Guide`] those of given tags and links.
//!
//! ```
//! use tagcube_gate::{Crawl, Gate, Recorder, Replay, Request, Response, Site};
//! use tagcube_harvester::{Harvester, Kind, Listings, Roster};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let url: url::Url = "http://bookmarks.example/".parse()?;
//! # let recording = folder.path().join("site.warc.gz");
//! # let page = Response::new(200, r#"<a class="user">alice</a> <a class="user">bob</a>"#);
//! # Recorder::to_file(&recording).record(&Request::get(url.join("/popular/")?), &page, Default::default())?;
//! let crawl = Crawl::open(folder.path(), "mailto:you@example.org")?;
//! // `Gate::live` would go to the network.
//! let gate = Gate::replaying(&crawl, Site::new("demo", url.clone()), Replay::open(&recording)?)?;
//! let listings = Listings { pages: vec!["/popular/".into()], ..Listings::new(Kind::Html, url) };
//!
//! let harvest = Harvester::new(&gate, &listings).pass(&|event| println!("{event:?}")).await?;
//! assert_eq!(harvest.new_names, 2);
//! assert_eq!(Roster::new(crawl.db()).accounts()?[0], ("demo".into(), "alice".into()));
//! # Ok(())
//! # }
//! ```

mod guide;
mod harvest;
mod kind;
mod listings;
mod roster;
mod sites;

pub use guide::Guide;
pub use harvest::{Event, Harvest, Harvester, Trouble};
pub use kind::Kind;
pub use listings::{Found, Listings, address};
pub use roster::{Person, Roster};
