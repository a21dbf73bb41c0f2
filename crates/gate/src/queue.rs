//! Lets thousands of tasks share one gate. A task that is only waiting for its host holds no file and no connection.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::lock::locked;

/// Every semaphore here is fair, so requests start in the order in which they became ready.
pub(crate) struct Queue {
    /// One permit for each host. The other tasks for a busy host wait here, where they do not take up slots.
    hosts: Mutex<HashMap<String, Arc<Semaphore>>>,
    requests: Arc<Semaphore>,
    /// Fetching robots.txt keeps a lock file open, also between its redirects.
    robots: Arc<Semaphore>,
}

/// The semaphores are never closed, so each method returns a permit.
impl Queue {
    pub fn new(slots: usize) -> Self {
        let semaphore = || Arc::new(Semaphore::new(slots));
        Self { hosts: Mutex::default(), requests: semaphore(), robots: semaphore() }
    }

    pub async fn turn_at(&self, host: &str) -> Option<OwnedSemaphorePermit> {
        let turn =
            Arc::clone(locked(&self.hosts).entry(host.into()).or_insert_with(|| Arc::new(Semaphore::new(1))));
        turn.acquire_owned().await.ok()
    }

    pub async fn request_slot(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.requests).acquire_owned().await.ok()
    }

    pub async fn robots_slot(&self, host: &str) -> [Option<OwnedSemaphorePermit>; 2] {
        [
            self.turn_at(&format!("{host}/robots.txt")).await,
            Arc::clone(&self.robots).acquire_owned().await.ok(),
        ]
    }
}
