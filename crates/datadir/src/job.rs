//! The recurring jobs, and whether each is running, stuck or was killed. `history` records how past runs ended.
//!
//! A running job holds a lock file, which lists the job's sources until the job ends normally. The file's modification
//! time is the job's last heartbeat. This is not in the database because only a lock reveals that its process has died.

use std::fs;
use std::io::Write;
use std::time::{Duration, SystemTime};

use derive_more::Display;

use crate::error::StateError;
use crate::layout::DataDir;
use crate::lock::Lock;

/// How often a running job must call [`RunningJob::heartbeat`].
pub const HEARTBEAT: Duration = Duration::from_secs(5);

/// A job that has missed this many heartbeats is stuck.
const MISSED_HEARTBEATS: u32 = 12;

/// A recurring job. Its state is kept for each source or account.
/// Its displayed name is also the name of its lock file, and its key in `crawl.db`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[display(rename_all = "lowercase")]
pub enum Job {
    /// Finding user names.
    Harvest,
    /// Reading profiles.
    Scrape,
    /// A check within the scrape, which fails when most of a source's posts are withdrawn. It has its own record so
    /// that the next successful visit does not hide the failure.
    Withdrawal,
    /// Syncing with a bookmark manager.
    Sync,
    /// Checking someone's bookmarks. It has a lock, and no record.
    Check,
    /// Importing and indexing after a crawl. It has a single record, under the empty name.
    Index,
}

/// Whether a process is running a job. When two activities are combined, the greater is the one to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// The job is not running.
    #[default]
    Idle,
    /// Its process died this long ago without finishing.
    Killed(Duration),
    /// The job is running, and its heartbeat is recent.
    Running,
    /// A process holds the job's lock, but its last heartbeat was this long ago.
    Stuck(Duration),
}

/// The lock of a running job. Dropping it marks the job as ended, except during a panic.
pub struct RunningJob(Lock);

impl RunningJob {
    /// Shows other processes that the job is not stuck.
    pub fn heartbeat(&self) {
        // A lost heartbeat only makes `status` pessimistic, so it must not end the job.
        let _ = self.0.0.set_modified(SystemTime::now());
    }

    /// Marks the job as ended, while keeping the lock.
    pub fn end(&self) {
        let _ = self.0.0.set_len(0);
    }
}

impl Drop for RunningJob {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.end();
        }
    }
}

impl Job {
    /// Marks the job as running for these sources or accounts. `None` if it is already running on this folder.
    pub fn start(self, dir: &DataDir, names: &[&str]) -> Result<Option<RunningJob>, StateError> {
        let path = dir.lock_file(&self.to_string());
        let lock = Lock::take(&path, Lock::BRIEFLY).map_err(StateError::at(&path))?;
        Ok(lock.map(|mut lock| {
            // If the disk is full, the job itself will fail with a better message.
            let _ = lock.0.set_len(0).and_then(|()| lock.0.write_all(names.join("\n").as_bytes()));
            RunningJob(lock)
        }))
    }

    /// Whether the job is running for one source or account. This creates no file.
    pub fn activity(self, dir: &DataDir, name: &str) -> Activity {
        let path = dir.lock_file(&self.to_string());
        let (is_held, names) = (Lock::is_held(&path), fs::read_to_string(&path).unwrap_or_default());
        let heartbeat = path.metadata().and_then(|file| file.modified()).ok();
        match heartbeat.and_then(|time| time.elapsed().ok()).unwrap_or_default() {
            _ if !names.lines().any(|listed| listed == name) => Activity::Idle,
            // Checked twice, because the job may have started just before its names were read.
            silence if !is_held && !Lock::is_held(&path) => Activity::Killed(silence),
            silence if silence > MISSED_HEARTBEATS * HEARTBEAT => Activity::Stuck(silence),
            _ => Activity::Running,
        }
    }
}
