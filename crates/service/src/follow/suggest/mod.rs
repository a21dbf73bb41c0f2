//! Suggests feeds to follow, from the sites that a person saves from and from catalogues. The matching is done on this
//! machine, and only verification contacts a suggested site.

mod candidate;
pub mod catalogues;
mod keywords;
mod reader;
mod sites;
pub mod suggestions;
mod topics;
