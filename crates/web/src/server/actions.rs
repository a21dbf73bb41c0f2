//! The queue of saves, dismissals and mutes, which may have to wait for an import to let go of the store.

use std::sync::Arc;

use tokio::sync::{Mutex, Semaphore};

use crate::problem::Problem;

const MOST_WAITING: usize = 1000;

/// Runs actions one at a time, in the order of their arrival, and apart from the workers that answer queries.
pub struct ActionQueue {
    places: Arc<Semaphore>,
    /// Tokio's mutex is granted in the order in which it was asked for.
    turn: Arc<Mutex<()>>,
}

impl Default for ActionQueue {
    fn default() -> Self {
        Self { places: Arc::new(Semaphore::new(MOST_WAITING)), turn: Arc::default() }
    }
}

impl ActionQueue {
    /// The action is run whether or not its result is awaited: a browser hangs up when its user clicks something else.
    pub fn push<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
        &self,
        action: F,
    ) -> Result<impl Future<Output = Result<T, Problem>> + use<T, F>, Problem> {
        let place = Arc::clone(&self.places).try_acquire_owned();
        let place = place.map_err(|_| Problem::try_later("too many actions are waiting for the store"))?;
        let turn = Arc::clone(&self.turn);
        let task = tokio::spawn(async move {
            let _held = (place, turn.lock().await);
            tokio::task::spawn_blocking(action).await
        });
        Ok(async { task.await.and_then(|result| result).map_err(Problem::internal) })
    }
}
