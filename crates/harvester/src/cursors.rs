//! Saved positions in listings that start with their oldest entries, and are too long to read in one pass.

use tagcube_datadir::{CrawlDb, Select, StateError};
use url::Url;

/// The page at which to resume the listing whose first page is `listing`.
pub fn load(db: &CrawlDb, source: &str, listing: &Url) -> Result<Option<Url>, StateError> {
    let query = "SELECT next FROM listing_cursors WHERE source = ? AND listing = ?";
    let next: Option<String> = db.read(|db| db.optional_value(query, [source, listing.as_str()]))?;
    Ok(next.and_then(|next| next.parse().ok()))
}

/// With no `next` page, the next harvest starts from the first page again.
pub fn save(db: &CrawlDb, source: &str, listing: &Url, next: Option<&Url>) -> Result<(), StateError> {
    let listing = listing.as_str();
    match next {
        Some(next) => {
            db.execute("REPLACE INTO listing_cursors VALUES (?, ?, ?)", [source, listing, next.as_str()])
        }
        None => db.execute("DELETE FROM listing_cursors WHERE source = ? AND listing = ?", [source, listing]),
    }
}
