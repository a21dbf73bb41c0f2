//! The queue of saves, dismissals and mutes, which may have to wait for an import to unlock the store.

use std::sync::Arc;

use tokio::sync::{Mutex, Semaphore};

use crate::problem::Problem;

const MAX_WAITING: usize = 1000;

/// Runs actions one at a time in order of arrival, without occupying the workers that answer queries.
pub struct ActionQueue {
    capacity: Arc<Semaphore>,
    /// Tokio's mutex is fair, which keeps the actions in order.
    turn: Arc<Mutex<()>>,
}

impl Default for ActionQueue {
    fn default() -> Self {
        Self { capacity: Arc::new(Semaphore::new(MAX_WAITING)), turn: Arc::default() }
    }
}

impl ActionQueue {
    /// Queues an action. It runs even if its result is never awaited, because a browser closes the connection when its
    /// user navigates away.
    pub fn push<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
        &self,
        action: F,
    ) -> Result<impl Future<Output = Result<T, Problem>> + use<T, F>, Problem> {
        let slot = Arc::clone(&self.capacity).try_acquire_owned();
        let slot = slot.map_err(|_| Problem::try_later("too many actions are waiting for the store"))?;
        let turn = Arc::clone(&self.turn);
        let task = tokio::spawn(async move {
            let _held = (slot, turn.lock().await);
            tokio::task::spawn_blocking(action).await
        });
        Ok(async { task.await.and_then(|result| result).map_err(Problem::internal) })
    }
}
