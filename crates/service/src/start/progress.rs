//! A running account of a service's events, for a page to show.

use std::collections::HashSet;

use crate::event::{Event, Note, Problem, Task};
use crate::words::grouped;

/// Older problems are dropped.
const MOST_PROBLEMS: usize = 5;

/// What has happened since the config was read.
#[derive(Clone, Default)]
pub struct Progress {
    /// The tasks that are running, in the order in which they started, each with how far it is.
    pub running: Vec<(Task, String)>,
    /// The latest problems, the oldest first.
    pub problems: Vec<String>,
    /// How often a source has had to wait after a failure.
    pub(super) backoffs: u64,
    finished: HashSet<Task>,
    /// Whether the listings of some source have been read.
    has_harvested: bool,
}

impl Progress {
    pub(super) fn record(&mut self, event: &Event) {
        match event {
            Event::Progress { task, steps, detail } => {
                let state = match *steps {
                    Some((done, total)) => format!("{} of {}", grouped(done), grouped(total)),
                    None => (*detail).into(),
                };
                match self.running.iter_mut().find(|(known, _)| known == *task) {
                    Some((_, known)) => *known = state,
                    None => self.running.push(((*task).clone(), state)),
                }
            }
            Event::Finished(task) => {
                self.running.retain(|(known, _)| known != *task);
                self.finished.insert((*task).clone());
            }
            Event::Note(Note::Harvested { .. }) => self.has_harvested = true,
            Event::Note(Note::SourceUnavailable(problem)) => self.add_problem(problem),
            Event::Failure(problem)
            | Event::Warning(problem @ (Problem::Model(_) | Problem::Catalogue(_))) => {
                self.add_problem(problem);
            }
            Event::Warning(Problem::Backoff(_) | Problem::Paused(..)) => self.backoffs += 1,
            _ => {}
        }
    }

    fn add_problem(&mut self, problem: &Problem) {
        let message = problem.to_string();
        self.problems.retain(|known| *known != message);
        self.problems.push(message);
        self.problems.drain(..self.problems.len().saturating_sub(MOST_PROBLEMS));
    }

    /// Whether a sync of the account has ended, successfully or not.
    pub(super) fn has_synced(&self, account: &str) -> bool {
        self.finished.contains(&Task::Sync(account.into()))
    }

    pub(super) fn is_busy_with_model(&self) -> bool {
        self.running.iter().any(|(task, _)| matches!(task, Task::FetchModel | Task::Encode))
    }

    /// Whether listings have been read, and no listing, manager or followed feed is being read now. Visits to people's
    /// profiles do not count, because they go on for days.
    pub(super) fn has_read_listings(&self) -> bool {
        let is_reading =
            |(task, _): &(Task, _)| matches!(task, Task::Harvest(_) | Task::Sync(_) | Task::Follows);
        self.has_harvested && !self.running.iter().any(is_reading)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listings_are_read_once_one_harvest_has_worked_and_all_have_ended() {
        let mut progress = Progress::default();
        let [a, b, scrape] = [Task::Harvest("a".into()), Task::Harvest("b".into()), Task::Scrape("a".into())];
        let started = |task| Event::Progress { task, steps: None, detail: "" };
        let harvested = Event::Note(Note::Harvested { source: "a", names: 1, posts: 1, pages: 1 });
        let events = [
            // The first harvest fails.
            (started(&a), false),
            (Event::Finished(&a), false),
            (started(&a), false),
            (started(&b), false),
            (started(&scrape), false),
            (Event::Finished(&a), false),
            (harvested, false),
            (Event::Finished(&b), true),
        ];
        for (number, (event, expected)) in events.iter().enumerate() {
            progress.record(event);
            assert_eq!(progress.has_read_listings(), *expected, "{number}");
        }
    }
}
