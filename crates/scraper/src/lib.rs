//! Stage 2 of tagcube: from the roster of names to one del.icio.us XML file per user.
//!
//! A [`Scraper`] visits the users of a source who are due, through a gate, and saves its position after every
//! page. [`SourceStatus`] reports how much is left.
//!
//! ```
//! use tagcube_gate::{Crawl, Gate, Recorder, Replay, Request, Response};
//! use tagcube_harvester::{Profiles, Roster};
//! use tagcube_scraper::Scraper;
//! use tagcube_sites::{Person, Source};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let url: url::Url = "http://bookmarks.example/".parse()?;
//! # let recording = folder.path().join("site.warc.gz");
//! # let html = r#"<ol class="posts"><li class="post"><h4 class="desc"><a href="http://a.example/">Tea</a></h4></ol>"#;
//! # let request = Request::get(url.join("/alice?setcount=100")?);
//! # Recorder::to_file(&recording).record(&request, &Response::new(200, html), Default::default())?;
//! let crawl = Crawl::open(folder.path(), "mailto:you@example.org")?;
//! Roster::new(&crawl.db).add("demo", &[Person::named("alice")], 0, crawl.now())?;
//! let source = Source::at("demo", "html", url)?;
//! // `Gate::live` would go to the network.
//! let gate = Gate::replaying(&crawl, source.site.clone(), Replay::open(&recording)?)?;
//!
//! let scrape = Scraper::new(&gate, &source, &|event| println!("{event:?}")).run().await?;
//! assert_eq!(scrape.read, 1);
//!
//! let profile = Profiles::new(folder.path(), "demo").read("alice")?.expect("the file was written");
//! assert_eq!(profile.posts[0].title, "Tea");
//! # Ok(())
//! # }
//! ```

mod feed_secrets;
mod followed;
mod members;
mod outcome;
mod progress;
mod reading;
mod redirect;
mod reread;
mod schedule;
mod scrape;
mod spellings;
mod status;
mod visit;
mod window;

pub use followed::{FeedFailure, FeedRequest, FeedResponse, read_followed_feed};
pub use outcome::{Failure, Outcome};
pub use reread::queue_full_reading;
pub use schedule::{feed_interval, feed_retry_interval, next_feed_visit};
pub use scrape::{BATCH_SIZE, Event, MAX_WORKERS, Scrape, Scraper};
pub use spellings::spellings;
pub use status::{Backlog, SourceStatus};
