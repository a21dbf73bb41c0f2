//! Saves the results of a visit: the user's profile and their progress.

use std::collections::HashSet;

use tagcube_gate::{Error, StateError, Validators};
use tagcube_harvester::{ProfileError, RemovedPost};
use tagcube_posts::{Post, Profile, XmlHeader};
use tagcube_sites::PageError::Gate;

use crate::feed_secrets::is_superseded;
use crate::outcome::{Failure, Outcome, Visited};
use crate::progress::{Progress, State};
use crate::reading::Reading;
use crate::visit::state::{End, Visit};
use crate::window::update_window;

/// After this many failed visits in a row the reading starts over, because the saved position may be the cause.
const FAILURES_BEFORE_RESTART: u32 = 3;

impl Visit<'_> {
    /// Writes the profile and then the progress. After a crash in between, only the last page is read again.
    pub fn conclude(mut self, end: Result<End, Failure>) -> Result<Visited, StateError> {
        let superseded = self.take_superseded();
        let profile = self.profile(&end);
        self.gate.crawl.db.write(|db| {
            // Checked inside the transaction, so that a concurrent `forget` runs entirely before or after the
            // file is written.
            if !self.user.is_known(db)? {
                return Ok(Visited { outcome: Outcome::Gone, posts: 0, withdrawn: 0 });
            }
            for post in &superseded {
                RemovedPost::queue(db, self.source.name(), &self.user.person.name, &post.link, false)?;
            }
            let written = profile.as_ref().map(|profile| {
                if let Ok(End::SameAs(main)) = &end {
                    self.merge_into(&main.name)?;
                }
                self.profiles.write(&self.user.person.name, profile)
            });
            let (end, profile) = match (end, written) {
                (Err(Failure::Page(Gate(Error::State(error)))), _) => return Err(error),
                (_, Some(Err(error))) => (Err(Failure::File(error)), None),
                (end, _) => (end, profile),
            };
            if let Ok(End::SameAs(main)) = end {
                Reading::discard(db, self.user.id)?;
                main.absorb(db, self.user.id)?;
                return Ok(Visited { outcome: Outcome::SameAs(main.name), posts: 0, withdrawn: 0 });
            }
            // This count is used to detect a broken site. So it excludes opt-outs, and posts that came only from
            // listings.
            let both =
                self.old.as_ref().zip(profile.as_ref()).filter(|_| !matches!(end, Ok(End::OptedOut(_))));
            let withdrawn = both.map_or(0, |(old, new)| withdrawn(old, new)).min(self.progress.posts.into());
            let posts = profile.as_ref().or(self.old.as_ref()).map_or(0, |profile| profile.posts.len());
            let mut progress =
                Progress { posts: posts.try_into().unwrap_or(u32::MAX), ..self.progress_after(&end) };
            let visited = Visited { outcome: self.outcome(end), posts: progress.posts, withdrawn };
            progress.state = match &visited.outcome {
                // A user for whom no request was sent keeps their place in the queue.
                Outcome::Halted(_) if self.gate.requests() == self.requests_before => return Ok(visited),
                Outcome::Halted(_) | Outcome::Partly => State::Reading,
                Outcome::Read | Outcome::OptedOut(_) | Outcome::SameAs(_) => State::Read,
                Outcome::Gone => State::Gone,
                Outcome::Forbidden(_) => State::Forbidden,
                Outcome::Failed(failure) => {
                    (progress.error, progress.failure_kind) = (Some(failure.to_string()), failure.kind());
                    if matches!(failure, Failure::Name) { State::Refused } else { State::Failed }
                }
            };
            if matches!(visited.outcome, Outcome::Gone | Outcome::Failed(_)) {
                progress.failures = self.progress.failures + 1;
            }
            if !resumes(&visited.outcome, progress.failures) {
                Reading::discard(db, self.user.id)?;
                // After an abandoned reading the next must be a full one. A refresh would stop at the posts just
                // read, and miss older ones.
                if self.reading.pages() > 0 && progress.state != State::Read {
                    progress.read_whole_at = None;
                }
            }
            self.user.save(db, &progress)?;
            Ok(visited)
        })
    }

    /// Removes from the old profile the posts whose links revealed the feed's path, if this reading has
    /// replacements for them.
    fn take_superseded(&mut self) -> Vec<Post> {
        let feed = self.progress.feed.as_ref().or(self.user.person.address.as_ref());
        let Some((old, feed)) = self.old.as_mut().zip(feed).filter(|_| self.source.spec.has_secret_addresses)
        else {
            return Vec::new();
        };
        old.posts.extract_if(.., |post| is_superseded(post, &self.reading.posts, feed)).collect()
    }

    /// Copies to the profile of `main` the posts that only this spelling has, unless that profile is complete.
    fn merge_into(&self, main: &str) -> Result<(), ProfileError> {
        let Some(mut profile) = self.profiles.read(main)?.filter(|main| main.header.complete != Some(true))
        else {
            return Ok(());
        };
        let known: HashSet<String> = profile.posts.iter().map(|post| post.link.clone()).collect();
        let window = profile.header.window.clone().unwrap_or_default();
        let is_hidden =
            |time| window.since.is_some_and(|since| time > since) || window.withdrawn.contains(&time);
        let unknown = self.old_posts().iter().filter(|post| !known.contains(&post.link));
        profile.posts.extend(unknown.filter(|post| !post.time.is_some_and(is_hidden)).cloned());
        self.profiles.write(main, &profile)
    }

    /// The new contents of the user's file, or `None` if it should not change.
    fn profile(&self, end: &Result<End, Failure>) -> Option<Profile> {
        let old = self.old_posts();
        let old_header = self.old.as_ref().map(|old| old.header.clone()).unwrap_or_default();
        let mut window = old_header.window;
        let (posts, complete, gone) = match end {
            // An empty profile makes the next import withdraw the posts that the store has under this name.
            Ok(End::SameAs(_) | End::OptedOut(_)) => self.old.as_ref().map(|_| (Vec::new(), true, false))?,
            Ok(End::Last) if self.source.spec.coverage.is_window() => {
                let (kept, updated) =
                    update_window(&self.reading.posts, self.old.as_ref(), self.source.spec.coverage);
                window = Some(updated);
                (self.reading.merged_with(&kept), false, false)
            }
            Ok(End::Gone) => {
                let old = self.old.as_ref().filter(|old| !old.header.gone)?;
                (old.posts.clone(), old.header.complete == Some(true), true)
            }
            Ok(end @ (End::Last | End::Repeat)) if self.is_complete(end) => {
                (self.reading.merged_with(&self.unconfirmed), true, false)
            }
            Ok(End::Last | End::Repeat) => (self.reading.merged_with(old), false, false),
            Ok(End::Known) => (self.reading.merged_with(old), self.progress.complete, false),
            _ if self.pages == 0 => return None,
            _ => (self.reading.merged_with(old), false, false),
        };
        // A user who is gone keeps their last display name, so that the import withdraws the posts under the name
        // that the store has.
        let name = &self.user.person.name;
        let shown_as =
            self.shown_as.clone().or(old_header.user.filter(|_| old_header.id.is_some() && self.pages == 0));
        let header = XmlHeader {
            id: (shown_as.is_some() || old_header.id.is_some()).then(|| name.clone()),
            user: Some(shown_as.unwrap_or_else(|| name.clone())),
            source: Some(self.source.name().to_owned()),
            kind: Some(self.source.spec.name.to_owned()),
            // The store ignores a profile that is older than the last one imported, so this time must not go back
            // even if the clock does.
            update: Some(self.gate.crawl.now().seconds()).max(old_header.update),
            complete: Some(complete),
            gone,
            window,
        };
        let mut profile = Profile { header, posts };
        // Undated posts stay in the site's order, which is all that is known of their age.
        if profile.posts.iter().all(|post| post.time.is_some()) {
            profile.posts.sort_by_key(|post| std::cmp::Reverse(post.time));
        }
        Some(profile)
    }

    fn progress_after(&self, end: &Result<End, Failure>) -> Progress {
        let now = self.gate.crawl.now();
        let mut progress = Progress {
            visited_at: now,
            failures: 0,
            error: None,
            failure_kind: None,
            ..self.progress.clone()
        };
        if let Ok(end @ (End::Last | End::Repeat)) = end {
            progress.read_whole_at = Some(now);
            progress.complete = self.is_complete(end);
            progress.pages = self.reading.pages();
        }
        match end {
            Ok(End::NotModified) => {}
            Ok(End::OptedOut(_)) => {
                (progress.read_whole_at, progress.validators) = (Some(now), Validators::default())
            }
            Ok(End::Last | End::Repeat | End::Known) => progress.validators = self.validators.clone(),
            // The profile has changed, so the old validators no longer describe it.
            _ if self.pages > 0 => progress.validators = Validators::default(),
            _ => {}
        }
        progress
    }

    fn outcome(&self, end: Result<End, Failure>) -> Outcome {
        // If a server from a directory forbids everything, its owner has opted out. If a configured site does,
        // the source is misconfigured.
        let site = &self.source.site;
        let is_listed = |error: &Error| match &self.user.person.address {
            Some(own) => !site.is_covered(own),
            None => site.is_federated && site.is_from_uncovered_host(error),
        };
        match end {
            Ok(End::Last | End::Repeat | End::Known | End::NotModified) => Outcome::Read,
            Ok(End::MaxPages) => Outcome::Partly,
            Ok(End::Gone) => Outcome::Gone,
            Ok(End::OptedOut(how)) => Outcome::OptedOut(how),
            Ok(End::SameAs(main)) => Outcome::SameAs(main.name),
            Err(Failure::Page(Gate(error @ Error::Forbidden { everything, .. })))
                if !everything || is_listed(&error) =>
            {
                Outcome::Forbidden(error)
            }
            Err(Failure::Page(Gate(error)))
                if error.is_temporary()
                    || matches!(error, Error::Forbidden { .. } | Error::NoCertificates) =>
            {
                Outcome::Halted(error)
            }
            Err(failure) => Outcome::Failed(failure),
        }
    }
}

/// The number of posts that are public in `old` but not in `new`.
fn withdrawn(old: &Profile, new: &Profile) -> u64 {
    let links: HashSet<&str> =
        new.posts.iter().filter(|_| !new.header.gone).map(|post| &*post.link).collect();
    old.posts.iter().filter(|post| !old.header.gone && !links.contains(&*post.link)).count() as u64
}

/// Whether the next visit goes on from the saved page.
fn resumes(outcome: &Outcome, failures: u32) -> bool {
    match outcome {
        Outcome::Partly | Outcome::Halted(_) => true,
        Outcome::Read | Outcome::OptedOut(_) | Outcome::SameAs(_) | Outcome::Gone | Outcome::Forbidden(_) => {
            false
        }
        Outcome::Failed(Failure::Loop(_) | Failure::Endless) => false,
        Outcome::Failed(failure) => {
            failures < FAILURES_BEFORE_RESTART && !failure.request_error().is_some_and(Error::is_missing)
        }
    }
}
