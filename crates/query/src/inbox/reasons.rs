//! Keeps a stored reason from revealing a post that has since been made private or deleted.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use tagcube_recommender::{LinkId, Quotable};
use tagcube_store::Shown;

use super::open::Inbox;
use crate::error::Error;

impl Inbox<'_> {
    /// The links drawn on some days. A stored reason or topic may reveal a post that has since been made private or
    /// deleted, so it is recomputed from the posts that the reader may see now.
    ///
    /// A public inbox always recomputes them, because the topics, tags and sites in a reason cannot be traced back to
    /// posts. The owner has already seen their own reasons, so those are kept unless they quote a title that is gone.
    pub(super) fn with_current_reasons(&self, days: RangeInclusive<Date>) -> Result<Vec<Shown>, Error> {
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

    /// The stored reason, or just the number of savers if that reason names someone whose post is no longer public.
    pub(super) fn reason(&self, link: LinkId, Shown { why, named, .. }: &Shown) -> String {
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
