//! The old bookmark that a person can ask to get with each daily list.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;
use tagcube_recommender::{DAY, Pairing};
use tagcube_store::{Person, Resurfaced, Snapshot};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::followed_entries::page_key;
use crate::questions::link_report::Bookmark;
use crate::questions::recommend::Recommended;
use crate::rows::Time;
use crate::user::User;
use crate::view::View;

/// A bookmark is old after this many seconds. One without a date counts as old.
const LEAST_AGE: i64 = 180 * DAY;
/// A bookmark does not return within this many seconds.
const LEAST_INTERVAL: i64 = 365 * DAY;

/// The caller of these methods must have checked that the viewer may act for the person.
impl DataFolder {
    /// Whether the person gets an old bookmark with each daily list.
    pub fn resurfaces(&self, person: &Person) -> Result<bool, Error> {
        Ok(self.read(|snapshot| Ok(snapshot.resurfaces(person)?))?.unwrap_or(false))
    }

    /// Turns that on or off.
    pub fn set_resurfaces(&self, person: &Person, is_on: bool) -> Result<(), Error> {
        self.write(|store| store.set_resurfaces(person, is_on))
    }
}

impl Bookmark {
    /// Whether it is old, and `check` found it alive.
    pub fn can_resurface(&self, now: i64) -> bool {
        self.status().state.is_alive() && self.time.is_none_or(|time| time <= now - LEAST_AGE)
    }
}

/// One person's old bookmarks. `user` must be that person as they see themselves.
pub(crate) struct Resurfacer<'r, 'a> {
    pub view: &'a View,
    pub user: &'r User<'a>,
    pub person: &'r Person,
}

impl<'a> Resurfacer<'_, 'a> {
    /// Whether the person wants an old bookmark and has none for this day.
    pub fn is_due(&self, day: Date) -> Result<bool, Error> {
        Ok(self.earlier()?.is_some_and(|earlier| earlier.iter().all(|one| one.day != day.to_string())))
    }

    /// Chooses and stores the bookmark that goes best with a day's list.
    pub fn draw(&self, day: Date, list: &[Recommended]) -> Result<(), Error> {
        let (View { now, dataset, .. }, folder) = (self.view, self.view.folder());
        let suitable =
            folder.bookmarks(self.person)?.into_iter().filter(|bookmark| bookmark.can_resurface(*now));
        let suitable = HashSet::<String>::from_iter(suitable.map(|bookmark| bookmark.link));
        let recent = self.earlier()?.into_iter().flatten().filter(|one| one.time > now - LEAST_INTERVAL);
        let mut excluded = self.dismissed()?;
        excluded.extend(recent.map(|one| page_key(&one.link)));
        let mut posts =
            Vec::from_iter(self.view.posts_with_accounts(self.user)?.into_iter().map(|(_, post)| post));
        posts.retain(|post| {
            suitable.contains(&post.link)
                && !excluded.contains(&page_key(&post.link))
                && !self.is_muted(&post.link, &post.title)
        });
        // If nothing goes with the list, the last post is chosen, which is then the oldest.
        posts.sort_by_key(|post| std::cmp::Reverse(post.time));
        let list = Vec::from_iter(list.iter().map(|row| (&*row.link, &*row.title)));
        let Some(Pairing { post, score, topic }) = dataset.daily_ranker()?.pairing(&posts, &list) else {
            return Ok(());
        };
        let chosen = Resurfaced {
            link: posts.swap_remove(post).link,
            day: day.to_string(),
            time: *now,
            // A score of 0 would mark the link as padding.
            score: score.max(f32::MIN_POSITIVE),
            topic: topic.unwrap_or_default().into(),
        };
        folder.write(|store| store.remember_resurfaced(self.person, &chosen))
    }

    /// The row of each of these days that has one. It is left out if the person has dismissed or muted it since.
    pub fn rows(&self, days: RangeInclusive<Date>) -> Result<HashMap<Date, Recommended<'a>>, Error> {
        let on_day = |one: Resurfaced| Some((one.day.parse().ok().filter(|day| days.contains(day))?, one));
        let chosen = Vec::from_iter(self.earlier()?.into_iter().flatten().filter_map(on_day));
        if chosen.is_empty() {
            return Ok(HashMap::new());
        }
        let (posts, dismissed) = (self.view.posts_with_accounts(self.user)?, self.dismissed()?);
        let row = |(day, Resurfaced { link, time, score, topic, .. })| {
            let (_, post) = posts.iter().find(|(_, post)| post.link == link)?;
            let is_hidden = dismissed.contains(&page_key(&link)) || self.is_muted(&link, &post.title);
            let row = Recommended {
                user: self.user.name.clone(),
                link: link.into(),
                title: post.title.clone().into(),
                score,
                why: reason(post.time, &topic),
                topic: Some(String::new()),
                time: post.time.map(Time),
                drawn_at: Some(Time(time)),
                is_own_bookmark: true,
                ..Recommended::default()
            };
            (!is_hidden).then_some((day, row))
        };
        Ok(chosen.into_iter().filter_map(row).collect())
    }

    /// The bookmarks that were chosen before. `None` if the person wants none, or the viewer is someone else.
    fn earlier(&self) -> Result<Option<Vec<Resurfaced>>, Error> {
        let read = |snapshot: &Snapshot| {
            let is_wanted = self.user.is_own && snapshot.resurfaces(self.person)?;
            Ok(is_wanted.then(|| snapshot.resurfaced(self.person)).transpose()?)
        };
        Ok(self.view.folder().read(read)?.flatten())
    }

    fn dismissed(&self) -> Result<HashSet<String>, Error> {
        let feedback = self.view.folder().read(|snapshot| Ok(snapshot.feedback(self.person)?))?;
        Ok(feedback.unwrap_or_default().dismissals.iter().map(|one| one.link.page_key()).collect())
    }

    fn is_muted(&self, link: &str, title: &str) -> bool {
        self.user.feedback.as_ref().is_some_and(|feedback| feedback.mutes_unindexed(link, title))
    }
}

fn reason(saved_at: Option<i64>, topic: &str) -> String {
    let saved = match saved_at.and_then(|time| Timestamp::from_second(time).ok()) {
        Some(time) => format!("you saved this in {}", time.strftime("%B %Y")),
        None => "from your own bookmarks".into(),
    };
    if topic.is_empty() {
        saved
    } else {
        format!("{saved}; like another link in this list, it is about {topic}")
    }
}
