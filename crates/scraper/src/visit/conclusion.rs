//! What a visit leaves behind: the user's file, and their progress.

use tagcube_gate::{Error, StateError, Validators};
use tagcube_posts::{Profile, XmlHeader};

use super::{End, Visit};
use crate::progress::{Progress, State};
use crate::reading::Reading;
use crate::{Failure, Outcome};

/// After this many failed visits in a row the saved place itself may be the cause.
const FAILURES_BEFORE_RESTART: u32 = 3;

impl Visit<'_> {
    /// Writes the profile and then the progress. A crash in between costs the last page and nothing else.
    pub(super) fn conclude(self, end: Result<End, Failure>) -> Result<(Outcome, u32), StateError> {
        let profile = self.profile(&end);
        self.gate.crawl().db().write(|db| {
            // Inside the transaction, so that `forget` comes wholly before the file or wholly after it.
            if !self.user.is_known(db)? {
                return Ok((Outcome::Gone, 0));
            }
            let written =
                profile.as_ref().map(|profile| self.profiles.write(&self.user.person.name, profile));
            let (end, profile) = match (end, written) {
                (Err(Failure::Gate(Error::State(error))), _) => return Err(error),
                (_, Some(Err(error))) => (Err(error.into()), None),
                (end, _) => (end, profile),
            };
            let posts = profile.as_ref().or(self.old.as_ref()).map_or(0, |profile| profile.posts.len());
            let mut progress =
                Progress { posts: posts.try_into().unwrap_or(u32::MAX), ..self.progress_after(&end) };
            let outcome = self.outcome(end);
            match &outcome {
                // Someone who never got their turn keeps their place in the queue.
                Outcome::Halted(_) if self.gate.requests() == self.requests_before => {
                    return Ok((outcome, progress.posts));
                }
                Outcome::Halted(_) | Outcome::Partly => progress.state = State::Reading,
                Outcome::Read => progress.state = State::Read,
                Outcome::Gone => {
                    progress.state = State::Gone;
                    progress.failures = self.progress.failures + 1;
                }
                Outcome::Forbidden(_) => progress.state = State::Forbidden,
                Outcome::Failed(failure) => {
                    progress.state =
                        if matches!(failure, Failure::Name) { State::Refused } else { State::Failed };
                    progress.failures = self.progress.failures + 1;
                    progress.error = Some(failure.to_string());
                }
            }
            if !resumes(&outcome, progress.failures) {
                Reading::discard(db, self.user.id)?;
                // After a reading that was given up, a refresh would stop at its posts and miss the older ones.
                if self.reading.pages > 0 && progress.state != State::Read {
                    progress.read_whole_at = None;
                }
            }
            self.user.save(db, &progress)?;
            Ok((outcome, progress.posts))
        })
    }

    /// What the user's file is to hold now, or `None` if it stays as it is.
    fn profile(&self, end: &Result<End, Failure>) -> Option<Profile> {
        let old = self.old_posts();
        let (posts, complete, gone) = match end {
            Ok(End::Gone) => {
                let old = self.old.as_ref().filter(|old| !old.header.gone)?;
                (old.posts.clone(), old.header.complete == Some(true), true)
            }
            Ok(end @ (End::Last | End::Repeat)) if self.is_complete(end) => {
                (self.reading.merged_with(&self.spared), true, false)
            }
            Ok(End::Last | End::Repeat) => (self.reading.merged_with(old), false, false),
            Ok(End::Known) => (self.reading.merged_with(old), self.progress.complete, false),
            _ if self.pages == 0 => return None,
            _ => (self.reading.merged_with(old), false, false),
        };
        let header = XmlHeader {
            user: Some(self.user.person.name.clone()),
            source: Some(self.gate.site().name.clone()),
            kind: Some(self.layout.kind.name().to_owned()),
            update: Some(self.gate.crawl().now().seconds()),
            complete: Some(complete),
            gone,
        };
        let mut profile = Profile { header, posts };
        // Undated posts stay in the site's order, which is all that is known of their age.
        if profile.posts.iter().all(|post| post.time.is_some()) {
            profile.posts.sort_by_key(|post| std::cmp::Reverse(post.time));
        }
        Some(profile)
    }

    fn progress_after(&self, end: &Result<End, Failure>) -> Progress {
        let now = self.gate.crawl().now();
        let mut progress = Progress { visited_at: now, failures: 0, error: None, ..self.progress.clone() };
        if let Ok(end @ (End::Last | End::Repeat)) = end {
            progress.read_whole_at = Some(now);
            progress.complete = self.is_complete(end);
            progress.pages = self.reading.pages;
        }
        match end {
            Ok(End::NotModified) => {}
            Ok(End::Last | End::Repeat | End::Known) => progress.validators = self.validators.clone(),
            // The file may no longer be what the first page stood for.
            _ if self.pages > 0 => progress.validators = Validators::default(),
            _ => {}
        }
        progress
    }

    fn outcome(&self, end: Result<End, Failure>) -> Outcome {
        // The owner of a listed server may opt out; a source whose own site forbids all is misconfigured.
        let is_listed =
            self.user.person.address.as_ref().is_some_and(|own| !self.gate.site().is_covered(own));
        match end {
            Ok(End::Last | End::Repeat | End::Known | End::NotModified) => Outcome::Read,
            Ok(End::MaxPages) => Outcome::Partly,
            Ok(End::Gone) => Outcome::Gone,
            Err(Failure::Gate(error @ Error::Forbidden { everything, .. })) if !everything || is_listed => {
                Outcome::Forbidden(error)
            }
            Err(Failure::Gate(error)) if error.is_temporary() || matches!(error, Error::Forbidden { .. }) => {
                Outcome::Halted(error)
            }
            Err(failure) => Outcome::Failed(failure),
        }
    }
}

/// Whether the next visit goes on from the saved page.
fn resumes(outcome: &Outcome, failures: u32) -> bool {
    match outcome {
        Outcome::Partly | Outcome::Halted(_) => true,
        Outcome::Read | Outcome::Gone | Outcome::Forbidden(_) => false,
        Outcome::Failed(Failure::Loop(_) | Failure::Endless) => false,
        Outcome::Failed(Failure::Gate(error)) if error.is_missing() => false,
        Outcome::Failed(_) => failures < FAILURES_BEFORE_RESTART,
    }
}
