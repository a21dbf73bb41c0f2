//! tagcube in a browser and a feed reader: pages of plots and Atom feeds.

mod address;
mod feed;
mod listing;
mod plot;
mod reports;
mod wording;

pub use feed::{Feed, feed_file_name};
pub use reports::{evaluation_page, stats_page};
