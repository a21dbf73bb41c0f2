//! The lock of a running stage, from which others can tell whether it runs, hangs or was killed.
//!
//! The file names the stage's sources until it ends as it should, and its time is that of the last sign of life.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::error::StateError;
use crate::lock::LockFile;

/// How often a running stage shows that it is not stuck.
pub const HEARTBEAT: Duration = Duration::from_secs(5);

/// A stage that has missed this many heartbeats is stuck.
const MISSED_BEATS: u32 = 12;

/// Whether a process is at work on a stage. Of two, the greater says more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// None is.
    #[default]
    Idle,
    /// One was, and died this long ago without ending it.
    Killed(Duration),
    /// One is, and beats.
    Running,
    /// One holds its lock, and has shown no sign of life for this long.
    Stuck(Duration),
}

/// A stage of which only one may run on a data folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Finding names.
    Harvest,
    /// Reading profiles.
    Scrape,
    /// Talking to the operator's managers. Their accounts are its sources.
    Sync,
}

/// Dropping it releases the lock.
pub struct StageLock(LockFile);

impl StageLock {
    /// Runs `work`, and shows other processes meanwhile that the holder of these locks is not stuck.
    pub async fn beating<T>(locks: &[Self], work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            // A beat that is lost makes `status` too gloomy, which is no reason to end a crawl.
            locks.iter().for_each(|lock| drop(lock.0.file.set_modified(SystemTime::now())));
            if let Ok(result) = tokio::time::timeout(HEARTBEAT, &mut work).await {
                return result;
            }
        }
    }

    /// Shows them that the stage has ended, though the process may go on.
    pub fn end(&self) {
        let _ = self.0.file.set_len(0);
    }
}

impl Drop for StageLock {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.end();
        }
    }
}

impl Stage {
    /// The name of its command.
    pub fn name(self) -> &'static str {
        match self {
            Self::Harvest => "harvest",
            Self::Scrape => "scrape",
            Self::Sync => "sync",
        }
    }

    /// Takes the lock for work on some sources, or gives `None` if the stage is already running.
    pub fn lock(self, data: &Path, sources: &[&str]) -> Result<Option<StageLock>, StateError> {
        let mut lock = LockFile::open(data, self.name())?;
        // `activity` holds a free lock for an instant, which must not pass for a running stage.
        for _ in 0..5 {
            if lock.try_lock()? {
                // On a full disk it is the crawl that fails, and says why.
                let _ =
                    lock.file.set_len(0).and_then(|()| lock.file.write_all(sources.join("\n").as_bytes()));
                return Ok(Some(StageLock(lock)));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(None)
    }

    /// What it is doing for a source of this data folder. Asking creates nothing.
    pub fn activity(self, data: &Path, source: &str) -> Activity {
        let Ok(mut file) = File::open(data.join("locks").join(self.name())) else { return Activity::Idle };
        let (is_held, mut sources) =
            (matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)), String::new());
        let beat = file.read_to_string(&mut sources).and_then(|_| file.metadata()?.modified()).ok();
        match beat.and_then(|beat| beat.elapsed().ok()).unwrap_or_default() {
            _ if !sources.lines().any(|name| name == source) => Activity::Idle,
            silence if !is_held => Activity::Killed(silence),
            silence if silence > MISSED_BEATS * HEARTBEAT => Activity::Stuck(silence),
            _ => Activity::Running,
        }
    }
}
