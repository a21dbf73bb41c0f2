//! Removing crawled posts that their site has not withdrawn, such as those that have expired.

use std::collections::HashSet;

use tagcube_datadir::Select;

use crate::account::{account_id, delete_account};
use crate::error::Error;
use crate::feedback::NamedLink;
use crate::origin::Origin;
use crate::post_table::Effect;
use crate::writer::Writer;

/// The pages that anyone was shown, has saved or has dismissed.
pub struct SeenLinks(HashSet<String>);

impl SeenLinks {
    /// Whether it has this address, in any spelling.
    pub fn contains(&self, link: &str) -> bool {
        self.0.contains(&NamedLink { link: link.into(), source: String::new() }.page_key())
    }
}

impl Writer<'_> {
    /// A reader's lists and feedback get a link's title and tags from its public posts, so those must not expire.
    pub fn links_seen_by_readers(&self) -> Result<SeenLinks, Error> {
        let sql = "SELECT link, source FROM shown UNION SELECT link, source FROM dismissals
                   UNION SELECT link, '' FROM saved_here";
        let key = |(link, source)| NamedLink { link, source }.page_key();
        Ok(SeenLinks(self.db.rows(sql, [])?.into_iter().map(key).collect()))
    }

    /// Removes the crawl's version of a post. If that was its only version, no trace of the post remains, and an account
    /// that is left with nothing is deleted. Both may come back.
    pub fn remove_crawled(&mut self, source: &str, name: &str, link: &str) -> Result<(), Error> {
        let Some(account) = account_id(&self.db, source, name)? else { return Ok(()) };
        let effect = self.edit_posts(|table| {
            table.edit(account, link, |versions| drop(versions.remove(&Origin::Crawl)))
        })?;
        // The post may be back in the profile, and an earlier import may already have read that file.
        self.db.prepare_cached("DELETE FROM profile_files WHERE account = ?")?.execute([account])?;
        if effect != Effect::Withdrawn {
            return Ok(());
        }
        // A private row must stay, since it keeps a restore from publishing the post.
        let delete = "DELETE FROM posts WHERE account = ? AND link = ? AND NOT private";
        self.db.prepare_cached(delete)?.execute((account, link))?;
        let uses = ["posts", "keys", "shown", "dismissals", "mutes", "follows", "synced_accounts"]
            .map(|table| format!("SELECT 1 FROM {table} WHERE account = ?1"));
        if !self.db.exists(&uses.join(" UNION ALL "), [account])? {
            delete_account(&self.db, account)?;
        }
        Ok(())
    }
}
