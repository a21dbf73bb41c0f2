//! Gives untitled bookmarks the titles of their pages, as they are read for their owner. No stored post changes.

use std::collections::HashMap;

use tagcube_datadir::Select;
use tagcube_posts::{Post, host_key, host_of, is_web_link, link_key};

use crate::account::AccountId;
use crate::error::Error;
use crate::people::{Person, account_list};
use crate::snapshot::Snapshot;

impl Snapshot<'_> {
    /// The posts of an account as its owner sees them: the [`Self::written_posts`], where an untitled one has the title
    /// of its page if that has been read. They must not be written back to the store, or sent to a manager.
    pub fn own_posts(&self, account: AccountId) -> Result<Vec<Post>, Error> {
        let sql = "SELECT link, title FROM pages WHERE account = ? AND title <> ''";
        let mut titles: HashMap<String, String> = self.db.rows(sql, [account.0])?.into_iter().collect();
        let mut posts = self.written_posts(account)?;
        for post in &mut posts {
            fill_title(post, titles.remove(&post.link));
        }
        Ok(posts)
    }

    /// One of the [`Self::own_posts`], by its exact spelling.
    pub fn own_post(&self, account: AccountId, link: &str) -> Result<Option<Post>, Error> {
        let Some(mut post) = self.written_post(account, link)? else { return Ok(None) };
        let sql = "SELECT title FROM pages WHERE account = ? AND link = ? AND title <> ''";
        fill_title(&mut post, self.db.optional_value(sql, (account.0, link))?);
        Ok(Some(post))
    }

    /// Whether the [`Self::own_posts`] of an account may have titles that only its owner sees.
    pub fn has_fetched_titles(&self, account: AccountId) -> Result<bool, Error> {
        Ok(self.db.exists("SELECT 1 FROM pages WHERE account = ? AND title <> ''", [account.0])?)
    }

    /// An id that changes whenever a person's [`Self::own_posts`] or pages may have changed. No two people share it.
    pub fn own_revision(&self, person: &Person) -> Result<String, Error> {
        Ok(format!("{} {} {}", self.revision(), self.pages_revision(person)?, account_list(person)?))
    }
}

fn fill_title(post: &mut Post, fetched: Option<String>) {
    if let Some(title) = fetched.filter(|_| is_untitled(&post.link, &post.title)) {
        post.title = title;
    }
}

/// Whether a title is empty or only an address, which managers and browsers fill in where they know no title. That
/// address may be the one that the link redirected to, or lack its scheme, or be only the host.
pub fn is_untitled(link: &str, title: &str) -> bool {
    let title = title.trim();
    let is_own_address = || {
        link_key(&format!("http://{title}"), "") == link_key(link, "")
            || host_of(link).is_some_and(|host| host_key(&host) == host_key(title))
    };
    title.is_empty() || title == link || (!title.contains(' ') && (is_web_link(title) || is_own_address()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_that_is_only_an_address_is_no_title() {
        let link = "https://www.clay.example/kilns/";
        let is_untitled = |title| is_untitled(link, title);
        for title in ["", " \t", link, "http://short.example/x", "clay.example/kilns", "www.clay.example"] {
            assert!(is_untitled(title), "{title}");
        }
        for title in ["Kilns", "node.js", "TCP/IP", "https://clay.example/ is down", "陶芸"] {
            assert!(!is_untitled(title), "{title}");
        }
    }
}
