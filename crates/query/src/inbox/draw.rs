//! Draws a day's links with the daily ranker, and stores them.

use std::sync::Arc;

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;
use tagcube_posts::clipped;
use tagcube_recommender::{DailyLink, Item, OLDEST_ENTRY_AGE};
use tagcube_store::{FeedEntry, NamedLink, Shown};

use super::entries::visible;
use super::open::Inbox;
use crate::error::Error;
use crate::followed_entries::FollowedEntries;
use crate::rows::LinkRef;
use crate::view::View;

/// The number of characters to which a reason truncates a user name.
const NAME_IN_REASON: usize = 60;

impl Inbox<'_> {
    /// Draws today's list and returns its links, or returns `None` if it has been drawn already.
    pub fn draw_first(&self, n: usize) -> Result<Option<Vec<NamedLink>>, Error> {
        self.draw_on(self.today, Some(0), n, None)
    }

    /// Draws a list if one is due when a feed reader polls, which may be at any hour.
    ///
    /// Today's list waits until the index has a post dated today, so that it is not drawn before the morning's crawl.
    /// If no such post arrives, the first poll of the next day draws the list, so that every day still gets one.
    pub fn draw_for_feed(&self, n: usize) -> Result<(), Error> {
        if self.has_posts_of_today {
            self.draw_first(n)?;
        } else if self.drawn_today()? == 0 {
            self.draw_on(self.today.saturating_sub(1.day()), Some(0), n, None)?;
        }
        Ok(())
    }

    /// Adds up to `n` links to today's list.
    pub fn draw(&self, n: usize) -> Result<Vec<NamedLink>, Error> {
        Ok(self.draw_on(self.today, None, n, None)?.unwrap_or_default())
    }

    /// Adds up to `n` links to the list of `day`, optionally only those `about` a topic.
    ///
    /// With `after`, it draws only if the day has exactly that many links so far, and returns `None` otherwise. This
    /// keeps two identical requests from both drawing.
    pub fn draw_on(
        &self,
        day: Date,
        after: Option<usize>,
        n: usize,
        about: Option<&str>,
    ) -> Result<Option<Vec<NamedLink>>, Error> {
        let drawn = self.draw_new_links(day, after, n, about)?;
        if self.resurfacer().is_due(day)? {
            self.resurfacer().draw(day, &Vec::from_iter(visible(self.entries(day)?)))?;
        }
        Ok(drawn)
    }

    fn draw_new_links(
        &self,
        day: Date,
        after: Option<usize>,
        n: usize,
        about: Option<&str>,
    ) -> Result<Option<Vec<NamedLink>>, Error> {
        loop {
            let shown = self.shown()?;
            if after.is_some_and(|after| self.on_days(&shown, day..=day).count() != after) {
                return Ok(None);
            }
            let drawn = self.next_links(&shown, day, n, about)?;
            let links = drawn.iter().map(|shown| shown.link.clone()).collect();
            let last = shown.last().map(|shown| shown.number);
            *self.shown.lock() = None;
            // The write is refused only if another process has just drawn, so every retry follows progress.
            if drawn.is_empty()
                || self.view.folder().write(|store| store.remember_shown(&self.person, last, &drawn))?
            {
                return Ok(Some(links));
            }
        }
    }

    /// Replaces the links of today's list that have not been saved, dismissed or muted with the best ones now, which
    /// may be the same. A list that was shorter than `n` is filled up.
    pub fn draw_again(&self, n: usize) -> Result<(), Error> {
        let (shown, followed) = (self.shown()?, self.followed(i64::MAX)?);
        let today = self.on_days(&shown, self.today..=self.today).map(|(_, shown)| shown).collect_vec();
        let is_untouched = |shown: &&&Shown| {
            let entries = self.entries_of(std::slice::from_ref(**shown), self.today, &followed);
            entries.iter().any(|entry| !entry.is_saved && !entry.is_hidden)
        };
        let untouched = today.iter().filter(is_untouched).map(|shown| shown.link.clone()).collect_vec();
        if !today.is_empty() {
            self.view
                .folder()
                .write(|store| store.retract_shown(&self.person, &self.today.to_string(), &untouched))?;
            *self.shown.lock() = None;
            let kept = today.len() - untouched.len();
            self.draw_on(self.today, Some(kept), today.len().max(n) - kept, None)?;
        }
        Ok(())
    }

    /// Whether drawing now would add `n` links to today's list. This stores nothing.
    pub fn has_more(&self, n: usize) -> Result<bool, Error> {
        Ok(self.next_links(&self.shown()?, self.today, n, None)?.len() == n)
    }

    /// The best `n` links that are not among those `shown`.
    fn next_links(
        &self,
        shown: &[Shown],
        day: Date,
        n: usize,
        about: Option<&str>,
    ) -> Result<Vec<Shown>, Error> {
        let (View { dataset, now, .. }, cube) = (self.view, self.view.cube());
        // What someone's follows have shown them must not affect their public list.
        let seen = shown.iter().rev().filter(|shown| self.user.is_own || shown.follow.is_none());
        let seen = seen.map(|shown| &shown.link);
        let feedback = self.user.feedback.clone().unwrap_or_default().having_seen(cube, seen);
        let followed = self.followed(now.saturating_sub(OLDEST_ENTRY_AGE))?;
        let entries = followed.for_ranker(shown, |entry| self.is_muted(entry));
        // Not `rayon::join`: both hold a lock, and a waiting worker could take up another request that needs the same one.
        let (scope, ranker) = std::thread::scope(|threads| {
            let (scope, ranker) = (threads.spawn(|| dataset.scope()), dataset.daily_ranker());
            (scope.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), ranker)
        });
        let scope = scope?.with_feedback(Some(Arc::new(feedback))).with_followed(entries.into());
        let scope = about.into_iter().fold(scope, |scope, about| dataset.index.about(scope, about));
        let drawn = ranker?.draw(&self.user.profile, n, &scope, *now);
        Ok(drawn.into_iter().filter_map(|link| self.to_stored(day, link, &followed)).collect())
    }

    fn to_stored(&self, day: Date, drawn: DailyLink, followed: &FollowedEntries) -> Option<Shown> {
        let (cube, DailyLink { item, score, why, topic }) = (self.view.cube(), drawn);
        let (link, named, follow) = match item {
            Item::Link(link) => {
                let savers = cube.savers(link).iter().map(|&user| cube.name(user));
                let is_named =
                    |name: &&str| why.contains(clipped(name, NAME_IN_REASON - 1).trim_end_matches('…'));
                (
                    self.view.named_link(LinkRef(link)),
                    savers.filter(is_named).map(String::from).collect(),
                    None,
                )
            }
            Item::Followed(position) => {
                let FeedEntry { link, follow, .. } = followed.nth(position)?;
                (NamedLink { link: link.clone(), source: String::new() }, Vec::new(), Some(*follow))
            }
        };
        Some(Shown {
            number: 0,
            link,
            day: day.to_string(),
            time: self.view.now,
            score,
            named,
            why,
            topic,
            for_owner: self.is_for_owner || !self.has_private_data,
            for_all: follow.is_none() && (!self.is_for_owner || !self.has_private_data),
            follow,
        })
    }
}
