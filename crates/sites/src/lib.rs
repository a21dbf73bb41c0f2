//! Everything that tagcube knows about particular sites and bookmark managers. All requests go through a gate
//! that the caller provides.
//!
//! Each [`SiteKind`] is one file under `kinds/`, and is listed in [`KINDS`]. A [`Source`] is one site of some
//! kind, built from a [`SourceConfig`]. It tells the harvester and the scraper which addresses to fetch, and
//! parses the responses. Likewise each [`Manager`] is one file under `managers/`, and an [`Account`] is the
//! operator's account with a manager.
//!
//! ```
//! use tagcube_gate::{Page, Response};
//! use tagcube_sites::{Person, Source};
//!
//! let source = Source::at("pins", "pinboard", "https://feeds.example".parse()?)?;
//! let url = source.profile_url(&Person::named("pat")).expect("a possible name");
//! let feed = "<RDF><item><link>https://tea.example/</link><dc:subject>tea cake</dc:subject></item></RDF>";
//! let page = source.read_posts(&Page { url, response: Response::new(200, feed) })?;
//! assert_eq!(page.posts[0].tags, ["tea", "cake"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod account;
mod catalogue;
mod config;
mod delivery;
mod directory;
mod document;
mod feed;
mod kind;
mod kinds;
mod manager;
mod managers;
mod markup;
mod opml;
mod pages;
mod rss;
mod source;

pub use account::{Account, AccountConfig};
pub use catalogue::{Topic, read_catalogue};
pub use config::{SourceConfig, Span, is_source_name};
pub use delivery::Outcome;
pub use document::{LayoutError, PageError};
pub use feed::{Audience, Feed, FeedLinks, feeds_named, read_feed};
pub use kind::{Coverage, Located, SiteKind, Spec};
pub use kinds::{KINDS, kind_named};
pub use manager::{Bookmarks, Manager, ManagerSpec};
pub use managers::MANAGERS;
pub use opml::{Subscription, read_opml, write_opml};
pub use pages::{Listing, Person, PostPage};
pub use source::{ConfigError, Schedule, Source};
