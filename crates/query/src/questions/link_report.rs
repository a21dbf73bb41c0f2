//! The state of each of a person's own bookmarks, as `check` found it. Only that person and the operator may ask.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tagcube_posts::{format_time, is_web_link};
use tagcube_store::{CheckedPage, LinkState, LinkStatus, Person, Snapshot};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::params::{Length, PageNumber, parsed};
use crate::rows::{Paged, Time};
use crate::view::{Question, View};

/// The report of the key's owner, or of `me` for the operator.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkReport {
    #[serde(default, deserialize_with = "parsed")]
    pub state: Option<LinkState>,
    #[serde(default)]
    pub n: Length,
    #[serde(default)]
    pub page: PageNumber,
}

#[derive(Default, Serialize)]
pub struct LinkReportRow {
    pub link: String,
    /// The person's own title, or else the page's.
    pub title: String,
    pub state: &'static str,
    pub checked: Option<Time>,
    pub moved_to: Option<String>,
    /// The Wayback Machine's address for the date of the save. It may have no copy.
    pub archive: Option<String>,
    /// Why the link has its state, such as "the server answered HTTP 404". Empty if it works.
    #[serde(skip)]
    pub reason: String,
}

/// One link of a person, whichever of their accounts have it.
#[derive(Clone)]
pub struct Bookmark {
    pub link: String,
    /// The person's own title, which may be empty.
    pub title: String,
    /// When it was first saved, in Unix seconds.
    pub time: Option<i64>,
    /// `None` if it has not been checked.
    pub page: Option<CheckedPage>,
}

impl Bookmark {
    /// All of a person's bookmarks, the newest first and undated ones last. They must be shown to nobody else.
    pub fn all_of(snapshot: &Snapshot, person: &Person) -> Result<Vec<Self>, tagcube_store::Error> {
        let (mut pages, mut by_link) = (snapshot.checked_pages(person)?, BTreeMap::new());
        for account in &person.accounts {
            for post in snapshot.own_posts(account.id)? {
                let bookmark = by_link.entry(post.link).or_insert_with_key(|link: &String| Self {
                    link: link.clone(),
                    title: String::new(),
                    time: None,
                    page: pages.remove(link),
                });
                bookmark.time = bookmark.time.into_iter().chain(post.time).min();
                if bookmark.title.is_empty() {
                    bookmark.title = post.title;
                }
            }
        }
        let mut bookmarks = Vec::from_iter(by_link.into_values());
        bookmarks.sort_by_key(|bookmark| Reverse(bookmark.time));
        Ok(bookmarks)
    }

    /// The Wayback Machine's address for the date of the save, if the link is dead or unreachable.
    pub fn archive_if_lost(&self) -> Option<String> {
        let is_lost = matches!(self.status().state, LinkState::Dead | LinkState::Unreachable);
        archive_address(&self.link, self.time).filter(|_| is_lost)
    }

    /// The result of the last check, or the default status of an unchecked link.
    pub fn status(&self) -> LinkStatus {
        self.page.as_ref().map(|page| page.status.clone()).unwrap_or_default()
    }
}

impl From<Bookmark> for LinkReportRow {
    fn from(bookmark: Bookmark) -> Self {
        let LinkStatus { state, reason, checked_at, final_url, .. } = bookmark.status();
        let Bookmark { link, title, time, page } = bookmark;
        let fetched_title = page.and_then(|page| page.summary).map(|summary| summary.title);
        Self {
            title: fetched_title.filter(|_| title.is_empty()).unwrap_or(title),
            state: state.name(),
            checked: (state != LinkState::Unchecked).then_some(Time(checked_at)),
            moved_to: final_url.filter(|_| state == LinkState::Moved),
            archive: archive_address(&link, time),
            link,
            reason,
        }
    }
}

impl Question for LinkReport {
    type Answer<'a> = Paged<LinkReportRow>;

    fn answer(&self, view: &View) -> Result<Paged<LinkReportRow>, Error> {
        let rows = view.folder().link_report(&view.own_person(None)?, self.state)?;
        Ok(Paged::new(rows.into_iter(), self.n, self.page))
    }
}

impl DataFolder {
    /// [`Bookmark::all_of`] a person. The caller must have checked that the viewer may act for them.
    pub fn bookmarks(&self, person: &Person) -> Result<Vec<Bookmark>, Error> {
        Ok(self.read(|snapshot| Ok(Bookmark::all_of(snapshot, person)?))?.unwrap_or_default())
    }

    /// A person's bookmarks in this state, or all of them, the newest first. The caller must have checked that the viewer
    /// may act for the person.
    pub fn link_report(
        &self,
        person: &Person,
        state: Option<LinkState>,
    ) -> Result<Vec<LinkReportRow>, Error> {
        let rows = self.bookmarks(person)?.into_iter().map(LinkReportRow::from);
        Ok(rows.filter(|row| state.is_none_or(|state| row.state == state.name())).collect())
    }
}

/// The Wayback Machine redirects this address to its copy that is nearest in time, or without a time to its latest. A link
/// with a password gets none, because a click would hand the password over.
fn archive_address(link: &str, saved_at: Option<i64>) -> Option<String> {
    let authority = link.split(['/', '?', '#']).nth(2)?;
    let timestamp =
        saved_at.map(|time| format_time(time).to_string().replace(['-', ':', 'T', 'Z'], "") + "/");
    (is_web_link(link) && !authority.contains('@'))
        .then(|| format!("https://web.archive.org/web/{}{link}", timestamp.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_archive_address_has_the_time_of_the_save() {
        let link = "http://a.example/x?to=a@b.example#top";
        let address = |time| archive_address(link, time).unwrap();
        assert_eq!(
            address(Some(1_145_954_602)),
            format!("https://web.archive.org/web/20060425084322/{link}")
        );
        assert_eq!(address(None), format!("https://web.archive.org/web/{link}"));
        for link in ["javascript:a//b/c", "file:///notes", "1234", "https://ann:secret@a.example/"] {
            assert_eq!(archive_address(link, Some(0)), None, "{link}");
        }
    }
}
