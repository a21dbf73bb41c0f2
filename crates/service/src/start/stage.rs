//! How far the set-up has come, and the replacement of the early list that it ends with.

use std::fs;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use derive_more::{Display, FromStr};
use tagcube_query::{DAILY_LINKS, Inbox};

use crate::error::Error;
use crate::private_file::replace;
use crate::service::Service;

/// A first crawl that has read no listing by now is given up on, so that the set-up always ends.
const LONGEST_FIRST_CRAWL: Duration = Duration::from_hours(24);

/// The pages and the schedule both move the stage on.
static CHANGING: Mutex<()> = Mutex::new(());

/// A stage of the set-up that comes after the reader's consent. It is kept in a file, so an interrupted set-up resumes.
#[derive(Clone, Copy, Debug, Display, FromStr, PartialEq, Eq)]
pub enum Stage {
    /// The reader has yet to look at their interests and the suggested feeds.
    Review,
    /// The reader is waiting for a first list.
    Waiting,
    /// The reader has a list, which was drawn while the first crawl was running.
    EarlyList,
    /// The first crawl has ended, and the early list is replaced when it is next asked for.
    OutdatedList,
    /// The set-up is over, or there never was one.
    Done,
}

impl Service {
    /// The stage of the set-up.
    pub fn stage(&self) -> Stage {
        let written = fs::read_to_string(self.data.setup_stage()).ok();
        written.and_then(|name| name.parse().ok()).unwrap_or(Stage::Done)
    }

    /// Moves on to a stage if the set-up is at `from`, and returns whether it was.
    pub fn advance(&self, from: Stage, to: Stage) -> Result<bool, Error> {
        let _changing = CHANGING.lock().unwrap_or_else(PoisonError::into_inner);
        match to {
            _ if self.stage() != from => return Ok(false),
            Stage::Done => fs::remove_file(self.data.setup_stage())?,
            _ => replace(&self.data.setup_stage(), to.to_string().as_bytes(), None)?,
        }
        Ok(true)
    }

    pub(super) fn is_first_crawl_overdue(&self) -> bool {
        let changed = fs::metadata(self.data.setup_stage()).and_then(|metadata| metadata.modified());
        changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LONGEST_FIRST_CRAWL))
    }

    /// Draws today's list again if it is an outdated early one of `me`. Links that were saved, dismissed or muted stay.
    ///
    /// This waits for the reader to ask for their list, so that the buttons and numbers that they see keep their meaning.
    pub fn replace_early_list(&self, inbox: &Inbox) -> Result<(), Error> {
        let is_due = self.stage() == Stage::OutdatedList && self.data_folder().person(None)? == inbox.person;
        if is_due && self.advance(Stage::OutdatedList, Stage::Done)? {
            inbox.draw_again(DAILY_LINKS)?;
        }
        Ok(())
    }
}
