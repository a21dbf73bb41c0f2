//! Keeps the crawl of `start` running through changes of the config, sleep, and times without a network.

use std::fs;
use std::mem::replace;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use tagcube_gate::Budget;

use super::app::App;
use super::stage::Stage;
use crate::config::Config;
use crate::encoding::Encoded;
use crate::error::Error;
use crate::event::{Event, Problem};
use crate::follow::suggest::catalogues::Fetching;

const TICK: Duration = Duration::from_millis(250);
const PAUSE_WHEN_BUSY: Duration = Duration::from_secs(3);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);
/// If this much wall-clock time passes between two ticks, the machine has slept.
const SHORTEST_SLEEP: Duration = Duration::from_secs(60);

/// The background work of an [`App`].
pub struct Schedule(JoinHandle<()>);

impl Schedule {
    /// Waits for the work to end, once the app's lifetime has been stopped.
    pub fn join(self) {
        let _ = self.0.join();
    }
}

impl App {
    /// Works in the background until the app's lifetime is stopped. Nothing is requested without consent. The crawl starts
    /// once the `previous` app's has ended and released its locks.
    pub fn schedule(&self, previous: Option<Schedule>) -> Schedule {
        if self.has_consent() {
            let which = if self.stage() == Stage::Review { Fetching::All } else { Fetching::InUse };
            self.fetch_catalogues_in_background(which);
            // An index can safely be interrupted, so nobody waits for this thread.
            let app = self.clone();
            thread::spawn(move || app.await_first_crawl());
        }
        let app = self.clone();
        Schedule(thread::spawn(move || {
            previous.into_iter().for_each(Schedule::join);
            thread::scope(|threads| {
                threads.spawn(|| app.await_new_config());
                while app.has_consent() && !app.lifetime.is_stopped() {
                    app.crawl_until_interrupted();
                }
            });
        }))
    }

    /// Waits for `span`, and returns whether the app is still in use.
    fn pause(&self, span: Duration) -> bool {
        let started = Instant::now();
        while !self.lifetime.is_stopped() && started.elapsed() < span {
            thread::sleep(TICK);
        }
        !self.lifetime.is_stopped()
    }

    /// Ends the app when its config has been edited by hand. A config with a mistake is reported once, and not used.
    fn await_new_config(&self) {
        let mut seen = self.text.to_string();
        while self.pause(4 * TICK) {
            // An editor may empty or remove the file for a moment while it saves.
            let text = fs::read_to_string(&self.file).unwrap_or_default();
            if !text.is_empty() && text != seen {
                match Config::parse(&self.file, &text).and_then(|config| config.validate()) {
                    Ok(()) => self.lifetime.stop(),
                    Err(mistake) => self.report(Event::Failure(Problem::Job(&mistake.into()))),
                }
                seen = text;
            }
        }
    }

    /// Crawls until the app ends, the machine wakes or the network returns. The crawl's timers stand still during sleep
    /// and grow long without a network, while a new crawl starts with whatever is due by the wall clock.
    fn crawl_until_interrupted(&self) {
        let (budget, mut was_offline, mut backoffs) = (Budget::default(), self.is_offline(), 0);
        let (watcher, mut last_tick) = (self.watch(budget.clone()), SystemTime::now());
        while self.pause(TICK) && !budget.is_stopped() {
            if has_slept(replace(&mut last_tick, SystemTime::now()), last_tick) {
                break;
            }
            let has_backed_off = replace(&mut backoffs, self.progress().backoffs) != backoffs;
            if was_offline && !self.is_offline() {
                self.catch_up();
                break;
            }
            was_offline = was_offline || (has_backed_off && self.is_offline());
        }
        let has_failed = budget.is_stopped();
        budget.stop();
        let ended = watcher.join();
        if let Err(error) = &ended {
            self.report(Event::Failure(Problem::Job(error)));
        }
        if has_failed {
            let is_busy = ended.is_err_and(|error| error.is_temporary());
            self.pause(if is_busy { PAUSE_WHEN_BUSY } else { PAUSE_AFTER_FAILURE });
        }
    }

    /// Tries again what has failed for lack of a network.
    fn catch_up(&self) {
        if self.stage() != Stage::Done {
            self.fetch_catalogues_in_background(Fetching::All);
        }
        if let Err(error) = self.open_store().and_then(|mut store| Ok(store.retry_unreachable_follows()?)) {
            self.warn(Problem::Job(&error));
        }
    }

    /// Ends the set-up once the first listings have been read, imported, indexed and encoded.
    fn await_first_crawl(&self) {
        while !matches!(self.stage(), Stage::OutdatedList | Stage::Done) && self.pause(TICK) {
            if self.progress().is_busy_with_model() {
                // The crawl imports nothing meanwhile, and the first list must not wait for it. Its own next import
                // reports any error.
                let _ = self.import_profiles(|_| {});
                self.pause(PAUSE_WHEN_BUSY);
                continue;
            }
            let is_read = self.config.sources.is_empty() || self.progress().has_read_listings();
            if self.stage() != Stage::Review
                && (is_read || self.is_first_crawl_overdue())
                && let Err(error) = self.finish_first_crawl()
                && !error.is_temporary()
            {
                self.report(Event::Failure(Problem::Job(&error)));
                self.pause(PAUSE_AFTER_FAILURE);
            }
        }
    }

    fn finish_first_crawl(&self) -> Result<(), Error> {
        self.import_profiles(|_| {})?;
        if self.index_if_filled(&|| self.lifetime.is_stopped())? == Encoded::All {
            // The server notices a new index within a second, and must not draw the final list from its old one.
            self.pause(8 * TICK);
            self.advance(Stage::Waiting, Stage::Done)?;
            self.advance(Stage::EarlyList, Stage::OutdatedList)?;
            if self.config.text.model.is_some() {
                // The next app's pages use the model.
                self.lifetime.stop();
            }
        }
        Ok(())
    }
}

fn has_slept(last_tick: SystemTime, now: SystemTime) -> bool {
    now.duration_since(last_tick).is_ok_and(|gap| gap >= SHORTEST_SLEEP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_gap_between_ticks_is_sleep() {
        let at = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        assert_eq!(
            [1000, 1005, 30_000, 10].map(|now| has_slept(at(1000), at(now))),
            [false, false, true, false]
        );
    }
}
