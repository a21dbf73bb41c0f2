//! A person's daily links. Each day's list is drawn once and stored, and is filtered by the current index and feedback
//! whenever it is read.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use parking_lot::Mutex;
use tagcube_posts::clipped;
use tagcube_recommender::{DailyLink, Item, LinkId, OLDEST_ENTRY_AGE, Quotable};
use tagcube_store::{Account, FeedEntry, NamedLink, Person, Shown, Snapshot};

use crate::error::Error;
use crate::followed_entries::FollowedEntries;
use crate::questions::recommend::Recommended;
use crate::resurface::Resurfacer;
use crate::rows::{LinkRef, Time};
use crate::user::User;
use crate::view::{View, Viewer};

/// The default length of a daily list.
pub const DAILY_LINKS: usize = 10;

const FEED_DAYS: i64 = 14;
/// How many of a link's latest posts are searched for a note.
const NOTES_TRIED: usize = 8;
/// The number of characters to which a reason truncates a user name.
const NAME_IN_REASON: usize = 60;

/// One person's daily lists, either as they see them or as the public may see them.
pub struct Inbox<'a> {
    view: &'a View,
    user: User<'a>,
    /// The inbox's owner.
    pub person: Person,
    /// The local date.
    pub today: Date,
    /// Whether the index has a post dated today, which shows that today's crawl has run.
    has_posts_of_today: bool,
    /// True for the owner's own inbox. False for the public one of `today --all`, which no private post may influence.
    is_for_owner: bool,
    /// Whether the person has private posts or follows, so that their own list differs from their public one.
    has_private_data: bool,
    /// A cache of the links drawn so far. It is loaded on first use and cleared after drawing.
    shown: Mutex<Option<Arc<Vec<Shown>>>>,
}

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
    /// Opens the viewer's own inbox. The operator may name anyone in `typed`.
    pub fn open(view: &'a View, typed: Option<&str>, zone: TimeZone) -> Result<Self, Error> {
        // Look the user up by the typed name: for the operator, another person's display name could resolve to `me`.
        let (person, typed) = (view.own_person(typed)?, typed.filter(|_| view.viewer == Viewer::Operator));
        Self::new(view, view.user(typed.unwrap_or(&person.name))?, person, zone)
    }

    /// Opens a user's public inbox, which is based only on their public posts. Only the operator may do this.
    pub fn public(view: &'a View, mut user: User<'a>, zone: TimeZone) -> Result<Self, Error> {
        let person = view.folder().shown_as(&user.name)?;
        let person = person.filter(|_| view.viewer == Viewer::Operator).ok_or(Error::KeyNeeded)?;
        user.feedback =
            view.folder().read(|snapshot| Ok(view.feedback(snapshot, &person)?.without_saves().into()))?;
        Self::new(view, user, person, zone)
    }

    fn new(view: &'a View, user: User<'a>, person: Person, zone: TimeZone) -> Result<Self, Error> {
        let has_private = |snapshot: &Snapshot| {
            let has_any = |found, account: &Account| Ok(found || snapshot.has_private_data(account.id)?);
            person.accounts.iter().try_fold(snapshot.has_follows(Some(&person))?, has_any)
        };
        let has_private_data = view.folder().read(has_private)?.unwrap_or(false);
        let date = |time| zone.to_datetime(Timestamp::from_second(time).unwrap_or_default()).date();
        let today = date(view.now);
        Ok(Self {
            view,
            has_posts_of_today: view.cube().newest().is_some_and(|newest| date(newest) >= today),
            // A list drawn from an index that includes private posts must never appear in a public feed.
            is_for_owner: user.is_own || view.folder().settings.include_private,
            user,
            person,
            today,
            has_private_data,
            shown: Mutex::default(),
        })
    }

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

    fn resurfacer(&self) -> Resurfacer<'_, 'a> {
        Resurfacer { view: self.view, user: &self.user, person: &self.person }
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

    /// How many links were drawn today, including those hidden or removed since.
    pub fn drawn_today(&self) -> Result<usize, Error> {
        Ok(self.on_days(&self.shown()?, self.today..=self.today).count())
    }

    /// The days that have a list, ascending.
    pub fn days(&self) -> Result<Vec<Date>, Error> {
        let shown = self.shown()?;
        Ok(self.on_days(&shown, Date::MIN..=Date::MAX).map(|(day, _)| day).sorted().dedup().collect())
    }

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

    /// A stable string that is unique to this inbox, even across stores.
    pub fn identity(&self) -> Result<String, Error> {
        let store = self.view.folder().read(|snapshot| Ok(snapshot.identity()?))?.unwrap_or_default();
        Ok(format!("{store} {} {}", self.is_for_owner, self.person.name))
    }

    fn shown(&self) -> Result<Arc<Vec<Shown>>, Error> {
        let mut cached = self.shown.lock();
        if cached.is_none() {
            *cached = self.view.folder().read(|snapshot| Ok(snapshot.shown(&self.person)?.into()))?;
        }
        Ok(cached.clone().unwrap_or_default())
    }

    /// The entries of the owner's feeds that they were shown, and those from `since` on. A public inbox has none, even
    /// if private posts are treated as public.
    fn followed(&self, since: i64) -> Result<FollowedEntries, Error> {
        if !self.user.is_own {
            return Ok(FollowedEntries::default());
        }
        Ok(self
            .view
            .folder()
            .read(|snapshot| FollowedEntries::load(snapshot, &self.person, since))?
            .unwrap_or_default())
    }

    fn on_days<'s>(
        &self,
        shown: &'s [Shown],
        days: RangeInclusive<Date>,
    ) -> impl Iterator<Item = (Date, &'s Shown)> {
        let (is_for_owner, sees_follows) = (self.is_for_owner, self.user.is_own);
        let own = shown.iter().filter(move |shown| {
            (sees_follows || shown.follow.is_none())
                && if is_for_owner { shown.for_owner } else { shown.for_all }
        });
        own.filter_map(move |shown| Some((shown.day.parse().ok().filter(|day| days.contains(day))?, shown)))
    }

    /// The links drawn on some days. A stored reason or topic may reveal a post that has since been made private or
    /// deleted, so it is recomputed from the posts that the reader may see now.
    ///
    /// A public inbox always recomputes them, because the topics, tags and sites in a reason cannot be traced back to
    /// posts. The owner has already seen their own reasons, so those are kept unless they quote a title that is gone.
    fn with_current_reasons(&self, days: RangeInclusive<Date>) -> Result<Vec<Shown>, Error> {
        let (cube, profile) = (self.view.cube(), &self.user.profile);
        let mut shown = Vec::from_iter(self.on_days(&self.shown()?, days).map(|(_, shown)| shown.clone()));
        let quotable = self.is_for_owner.then(|| Quotable::new(cube, profile));
        let (mut links, mut outdated) = (Vec::new(), Vec::new());
        // The reason for a followed entry only names its feed.
        let is_kept = |shown: &Shown| {
            shown.follow.is_some() || quotable.as_ref().is_some_and(|own| own.allows(&shown.why))
        };
        for shown in shown.iter_mut().filter(|shown| !is_kept(shown)) {
            (shown.why, shown.topic, shown.named) = Default::default();
            if let Some(link) = cube.link(&shown.link.link, &shown.link.source) {
                links.push(link);
                outdated.push(shown);
            }
        }
        if !links.is_empty() {
            let scope = self.view.dataset.scope()?.with_feedback(self.user.feedback.clone());
            let reasons = self.view.dataset.daily_ranker()?.explain(profile, &links, &scope, self.view.now);
            for (shown, current) in outdated.into_iter().zip(reasons) {
                (shown.why, shown.topic) = current;
            }
        }
        Ok(shown)
    }

    fn entries_of(&self, shown: &[Shown], day: Date, followed: &FollowedEntries) -> Vec<InboxEntry<'a>> {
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

    fn is_muted(&self, FeedEntry { link, title, .. }: &FeedEntry) -> bool {
        self.user.feedback.as_ref().is_some_and(|feedback| feedback.mutes_unindexed(link, title))
    }

    /// The stored reason, or just the number of savers if that reason names someone whose post is no longer public.
    fn reason(&self, link: LinkId, Shown { why, named, .. }: &Shown) -> String {
        let cube = self.view.cube();
        let still_has_it =
            |name: &String| cube.user(name).is_some_and(|user| cube.post(user, link).is_some());
        match cube.savers(link).len() {
            _ if !why.is_empty() && named.iter().all(still_has_it) => why.clone(),
            1 => "saved by 1 person".into(),
            savers => format!("saved by {savers} people"),
        }
    }
}

fn visible(entries: Vec<InboxEntry<'_>>) -> impl Iterator<Item = Recommended<'_>> {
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
