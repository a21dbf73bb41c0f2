//! The web front end: the [`Server`] with its pages and JSON API, Atom [`Feed`]s, and self-contained pages of plots
//! ([`stats_page`], [`evaluation_page`]). This crate parses requests and renders the answers of `tagcube_query`.
//!
//! Every title, tag and name is untrusted text. The templates escape all of it, and only http(s) addresses become
//! links.

mod access;
mod address;
mod api;
mod context;
mod cookies;
mod feed;
mod form;
mod location;
mod monitor;
mod pages;
mod params;
mod plot;
mod problem;
mod public_url;
mod reports;
mod server;
mod stash;
mod upload;
mod wording;

pub use feed::{Feed, Subject, feed_file_name, is_feed_file};
pub use public_url::PublicUrl;
pub use reports::{evaluation_page, stats_page};
pub use server::{ServeError, Server};
pub use wording::{age, points_and_comments};
