//! tagcube in a browser and a feed reader: the [`Server`] with its pages and JSON API, [`Feed`]s, and pages of
//! plots that stand alone ([`stats_page`], [`evaluation_page`]). It parses requests and renders what
//! `tagcube_query` answers.
//!
//! Every title, tag and name is a stranger's text. The templates escape all of it, and only http(s) addresses
//! become links.

mod access;
mod address;
mod api;
mod cookies;
mod feed;
mod monitor;
mod pages;
mod params;
mod plot;
mod problem;
mod public_url;
mod reports;
mod server;
mod upload;
mod visit;
mod wording;

pub use feed::{Feed, Subject, feed_file_name, is_feed_file};
pub use public_url::PublicUrl;
pub use reports::{evaluation_page, stats_page};
pub use server::{ServeError, Server};
pub use visit::Environment;
pub use wording::age;
