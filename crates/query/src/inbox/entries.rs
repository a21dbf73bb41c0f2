//! Reads the stored lists as rows, in the light of the current index and feedback.

use std::cmp::Reverse;

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;
use tagcube_store::{FeedEntry, NamedLink, Shown, Snapshot};

use super::open::Inbox;
use crate::error::Error;
use crate::followed_entries::FollowedEntries;
use crate::questions::recommend::Recommended;
use crate::rows::{LinkRef, Time};

const FEED_DAYS: i64 = 14;
/// How many of a link's latest posts are searched for a note.
const NOTES_TRIED: usize = 8;

/// A link of an inbox.
pub struct InboxEntry<'a> {
    /// The link. Its rank counts only the links of that day that are not hidden.
    pub row: Recommended<'a>,
    /// Whether the link has been dismissed or muted since it was drawn, or its topic has been dropped.
    pub is_hidden: bool,
    /// Whether the owner has saved the link.
    pub is_saved: bool,
    /// The link in the form that feedback on it is stored in.
    pub named: NamedLink,
    /// What a followed feed says about its entry. Empty for a link from the index.
    pub summary: String,
}

impl<'a> Inbox<'a> {
    /// One day's links in order, leaving out those that no longer have a public post or whose feed is no longer followed.
    pub fn entries(&self, day: Date) -> Result<Vec<InboxEntry<'a>>, Error> {
        Ok(self.entries_of(&self.with_current_reasons(day..=day)?, day, &self.followed(i64::MAX)?))
    }

    /// The old bookmark that follows one day's links, if the person gets one.
    pub fn old_bookmark(&self, day: Date) -> Result<Option<Recommended<'a>>, Error> {
        Ok(self.resurfacer().rows(day..=day)?.remove(&day))
    }

    /// The first `n` of today's links, without the dismissed and muted ones, and then its old bookmark.
    pub fn first(&self, n: usize) -> Result<Vec<Recommended<'a>>, Error> {
        Ok(followed_by(visible(self.entries(self.today)?).take(n), self.old_bookmark(self.today)?))
    }

    /// The links of the last two weeks, without the dismissed and muted ones. The latest day comes first.
    pub fn recent(&self) -> Result<Vec<Recommended<'a>>, Error> {
        // Include tomorrow, because a process in another time zone may already have drawn that day's list.
        let day = |ago: i64| self.today.saturating_sub(ago.days());
        let (shown, days) =
            (self.with_current_reasons(day(FEED_DAYS - 1)..=day(-1))?, (-1..FEED_DAYS).map(day));
        let followed = self.followed(i64::MAX)?;
        let mut old = self.resurfacer().rows(day(FEED_DAYS - 1)..=day(-1))?;
        let list = |day| followed_by(visible(self.entries_of(&shown, day, &followed)), old.remove(&day));
        Ok(days.flat_map(list).collect())
    }

    /// A recent public note about a link, with its author's name. Notes by muted people are skipped.
    pub fn note(&self, LinkRef(link): LinkRef) -> Result<Option<(&'a str, String)>, Error> {
        let (cube, folder) = (self.view.cube(), self.view.folder());
        let is_muted = |user| self.user.feedback.as_ref().is_some_and(|feedback| feedback.mutes_user(user));
        let mut posts: Vec<_> = cube.posts_on(link).filter(|post| !is_muted(post.user)).collect();
        posts.sort_by_key(|post| Reverse(post.time));
        let find = |snapshot: &Snapshot| {
            for name in posts.iter().take(NOTES_TRIED).map(|post| cube.name(post.user)) {
                if let Some(newest) = self.view.public_notes(snapshot, name, LinkRef(link))?.pop() {
                    return Ok(Some((name, newest.note)));
                }
            }
            Ok(None)
        };
        Ok(folder.read(find)?.flatten())
    }

    pub(super) fn entries_of(
        &self,
        shown: &[Shown],
        day: Date,
        followed: &FollowedEntries,
    ) -> Vec<InboxEntry<'a>> {
        let mut rank = 0;
        let entry = |(_, shown): (Date, &Shown)| {
            let mut entry = match shown.follow {
                None => self.indexed_entry(shown)?,
                Some(_) => self.followed_entry(shown, followed.entry_of(shown)?, followed),
            };
            entry.is_hidden |=
                self.user.feedback.iter().any(|own| own.dropped_interests.contains(&shown.topic));
            rank += usize::from(!entry.is_hidden);
            let (topic, drawn_at) = (Some(shown.topic.clone()), Some(Time(shown.time)));
            entry.row = Recommended { rank, topic, drawn_at, ..entry.row };
            Some(entry)
        };
        // An earlier release may have drawn two spellings of one link.
        let distinct = self.on_days(shown, day..=day).unique_by(|(_, shown)| shown.link.page_key());
        distinct.filter_map(entry).collect()
    }

    fn indexed_entry(&self, shown: &Shown) -> Option<InboxEntry<'a>> {
        let cube = self.view.cube();
        let link = cube.link(&shown.link.link, &shown.link.source)?;
        Some(InboxEntry {
            row: self.view.recommended(&self.user, 0, link, shown.score, self.reason(link, shown)),
            is_hidden: self.user.feedback.as_ref().is_some_and(|feedback| feedback.rules_out(cube, link)),
            is_saved: self.user.profile.has_page(cube, link),
            named: self.view.named_link(LinkRef(link)),
            summary: String::new(),
        })
    }

    /// If the link has a public post too, the row also gets its id in the index, and its points unless the feed has its own.
    fn followed_entry(&self, shown: &Shown, entry: &FeedEntry, followed: &FollowedEntries) -> InboxEntry<'a> {
        let indexed = self.view.cube().link(&entry.link, "");
        let row = indexed.map(|link| self.view.recommended(&self.user, 0, link, 0.0, String::new()));
        let mut row = row.unwrap_or_default();
        if let Some(story) = &entry.story {
            (row.points, row.comments) = (story.points, story.comments);
            row.discussion = story.discussion().map(String::from);
        }
        InboxEntry {
            row: Recommended {
                user: self.user.name.clone(),
                link: entry.link.clone().into(),
                title: entry.title.clone().into(),
                score: shown.score,
                why: shown.why.clone(),
                time: entry.is_dated.then_some(Time(entry.time)),
                ..row
            },
            is_hidden: followed.is_dismissed(&entry.link) || self.is_muted(entry),
            is_saved: followed.is_bookmarked(&entry.link),
            named: shown.link.clone(),
            summary: entry.summary.clone(),
        }
    }
}

pub(super) fn visible(entries: Vec<InboxEntry<'_>>) -> impl Iterator<Item = Recommended<'_>> {
    entries.into_iter().filter(|entry| !entry.is_hidden).map(|entry| entry.row)
}

fn followed_by<'a>(
    list: impl Iterator<Item = Recommended<'a>>,
    last: Option<Recommended<'a>>,
) -> Vec<Recommended<'a>> {
    let mut list = Vec::from_iter(list);
    list.extend(last.map(|row| Recommended { rank: list.len() + 1, ..row }));
    list
}
