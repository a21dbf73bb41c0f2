//! Opens an inbox, and decides which of the stored links its viewer may see.

use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use tagcube_store::{Account, FeedEntry, Person, Shown, Snapshot};

use crate::error::Error;
use crate::followed_entries::FollowedEntries;
use crate::resurface::Resurfacer;
use crate::user::User;
use crate::view::{View, Viewer};

/// One person's daily lists, either as they see them or as the public may see them.
pub struct Inbox<'a> {
    pub(super) view: &'a View,
    pub(super) user: User<'a>,
    /// The inbox's owner.
    pub person: Person,
    /// The local date.
    pub today: Date,
    /// Whether the index has a post dated today, which shows that today's crawl has run.
    pub(super) has_posts_of_today: bool,
    /// True for the owner's own inbox. False for the public one of `today --all`, which no private post may influence.
    pub(super) is_for_owner: bool,
    /// Whether the person has private posts or follows, so that their own list differs from their public one.
    pub(super) has_private_data: bool,
    /// A cache of the links drawn so far. It is loaded on first use and cleared after drawing.
    pub(super) shown: Mutex<Option<Arc<Vec<Shown>>>>,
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

    /// How many links were drawn today, including those hidden or removed since.
    pub fn drawn_today(&self) -> Result<usize, Error> {
        Ok(self.on_days(&self.shown()?, self.today..=self.today).count())
    }

    /// The days that have a list, ascending.
    pub fn days(&self) -> Result<Vec<Date>, Error> {
        let shown = self.shown()?;
        Ok(self.on_days(&shown, Date::MIN..=Date::MAX).map(|(day, _)| day).sorted().dedup().collect())
    }

    /// A stable string that is unique to this inbox, even across stores.
    pub fn identity(&self) -> Result<String, Error> {
        let store = self.view.folder().read(|snapshot| Ok(snapshot.identity()?))?.unwrap_or_default();
        Ok(format!("{store} {} {}", self.is_for_owner, self.person.name))
    }

    pub(super) fn shown(&self) -> Result<Arc<Vec<Shown>>, Error> {
        let mut cached = self.shown.lock();
        if cached.is_none() {
            *cached = self.view.folder().read(|snapshot| Ok(snapshot.shown(&self.person)?.into()))?;
        }
        Ok(cached.clone().unwrap_or_default())
    }

    /// The entries of the owner's feeds that they were shown, and those from `since` on. A public inbox has none, even
    /// if private posts are treated as public.
    pub(super) fn followed(&self, since: i64) -> Result<FollowedEntries, Error> {
        if !self.user.is_own {
            return Ok(FollowedEntries::default());
        }
        Ok(self
            .view
            .folder()
            .read(|snapshot| FollowedEntries::load(snapshot, &self.person, since))?
            .unwrap_or_default())
    }

    pub(super) fn on_days<'s>(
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

    pub(super) fn resurfacer(&self) -> Resurfacer<'_, 'a> {
        Resurfacer { view: self.view, user: &self.user, person: &self.person }
    }

    pub(super) fn is_muted(&self, FeedEntry { link, title, .. }: &FeedEntry) -> bool {
        self.user.feedback.as_ref().is_some_and(|feedback| feedback.mutes_unindexed(link, title))
    }
}
