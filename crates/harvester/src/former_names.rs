//! Migrates the names that feeds had in version 3 of crawl.db, which revealed their addresses.

use rusqlite::params;
use tagcube_datadir::{CrawlDb, Select, StateError};
use tagcube_sites::FeedLinks;
use url::Url;

use crate::profiles::{ProfileError, Profiles};
use crate::removed_posts::RemovedPost;

/// A name from version 3, of a user who has their own address.
pub struct FormerName {
    id: i64,
    /// The name of the user's source.
    pub source: String,
    /// The name in version 3.
    pub name: String,
    /// The user's feed or server.
    pub address: Url,
    /// The new name, once the user has been renamed.
    pub new_name: Option<String>,
}

impl FormerName {
    /// The names that are still to be checked, and those that were renamed.
    pub fn all(db: &CrawlDb) -> Result<Vec<Self>, StateError> {
        let query = "SELECT id, source, former_names.name, address, iif(is_renamed, names.name, NULL)
                     FROM former_names JOIN names ON id = name_id WHERE address NOT NULL";
        let parse = |(id, source, name, address, new_name): (_, _, _, String, _)| {
            Some(Self { id, source, name, address: address.parse().ok()?, new_name })
        };
        Ok(db.read(|db| db.rows(query, []))?.into_iter().filter_map(parse).collect())
    }

    /// Records that the name does not need to change.
    pub fn keep(&self, db: &CrawlDb) -> Result<(), StateError> {
        db.execute("DELETE FROM former_names WHERE name_id = ?", [self.id])
    }

    /// Renames the user in the roster and in their profile. After a crash, calling it again finishes the job.
    pub fn rename(&self, db: &CrawlDb, profiles: &Profiles, new_name: &str) -> Result<(), StateError> {
        db.write(|db| {
            let failed = |error| profiles.state_error(&self.name, error);
            match profiles.read(&self.name) {
                Ok(Some(mut profile)) => {
                    profile.header.user = Some(new_name.into());
                    // Links that repeat the feed's whole address can be corrected without fetching the feed.
                    let links = FeedLinks::new(&self.address, tagcube_sites::Audience::Public);
                    for post in &mut profile.posts {
                        if let Some(link) = links.resolve(None, &post.link).filter(|link| *link != post.link)
                        {
                            RemovedPost::queue(db, &self.source, new_name, &post.link, false)?;
                            post.link = link;
                        }
                    }
                    profiles.write(new_name, &profile).map_err(failed)?;
                }
                // A damaged file is of no use, and the next visit writes a new one.
                Ok(None) | Err(ProfileError::Unreadable { .. }) => {}
                Err(error) => return Err(failed(error)),
            }
            profiles.remove(&self.name).map_err(failed)?;
            db.execute("UPDATE names SET name = ? WHERE id = ?", params![new_name, self.id])?;
            // Relative links are resolved differently now, so the feed is read again even if it has not changed.
            db.execute(
                "UPDATE progress SET visited_at = 0, read_whole_at = NULL WHERE name_id = ?",
                [self.id],
            )?;
            db.execute("UPDATE former_names SET is_renamed = 1 WHERE name_id = ?", [self.id])?;
            Ok(())
        })
    }
}
