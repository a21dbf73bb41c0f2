//! Polite HTTP for a crawler. Every request passes a [`Gate`], which spaces requests, obeys robots.txt,
//! backs off, follows redirects within bounds, and keeps its state in a [`CrawlDb`], so that the rules
//! hold across processes, restarts and crashes.
//!
//! - A [`Crawl`] is what all gates of a process share: the database, the [`Clock`] and the [`Budget`].
//! - A [`Site`] holds the hosts that one source may contact, and its rate limit.
//! - A [`Transport`] sends single requests: the network, a [`Replay`] of a recording, or your own.
//! - A [`Page`] is a successful response.
//!
//! ```
//! use tagcube_gate::{Crawl, Fetch, Gate, Recorder, Replay, Request, Response, Site};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let url: url::Url = "http://bookmarks.example/alice".parse()?;
//! let recording = folder.path().join("site.warc.gz");
//! let recorder = Recorder::to_file(&recording);
//! for (status, body) in [(503, "busy"), (200, "hello")] {
//!     recorder.record(&Request::get(url.clone()), &Response::new(status, body), Default::default())?;
//! }
//!
//! let crawl = Crawl::open(folder.path(), "mailto:you@example.org")?;
//! let gate = Gate::replaying(&crawl, Site::new("demo", url.join("/")?), Replay::open(&recording)?)?;
//! let page = gate.fetch(&Fetch::new(url)).await?;
//! assert_eq!(page.response.body, b"hello");
//! # Ok(())
//! # }
//! ```

mod budget;
mod clock;
mod crawl;
mod error;
mod gate;
mod hosts;
mod http;
mod lock;
mod names;
mod network;
mod outage;
mod pace;
mod queue;
mod robots;
mod server;
mod site;
mod throttle;
mod visit;
mod warc;

pub use budget::Budget;
pub use clock::Clock;
pub use crawl::{Crawl, Wait};
pub use error::Error;
pub use gate::{Call, Fetch, Gate};
pub use hosts::{GateTables, HostReport, forget_host};
pub use http::{Failure, Login, Method, Page, Request, Response, Secret, Transport, Validators};
pub use names::{decode, digest, encode, file_stem};
pub use outage::Outage;
pub use pace::Cause;
pub use server::{host_key, is_loopback, is_private, stands_for};
pub use site::Site;
pub use tagcube_datadir::{CrawlDb, Moment, StateError};
pub use visit::{Redirect, Visit};
pub use warc::mentions;
pub use warc::replay::Replay;
pub use warc::write::Recorder;
