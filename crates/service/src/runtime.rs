//! Running the asynchronous part of a job.

use std::io;

use tagcube_datadir::{HEARTBEAT, RunningJob};

/// Runs `work` on the current thread, which is enough because a polite crawl mostly waits. The heartbeats of `jobs` come
/// from the same thread, so they stop if the work hangs. The jobs are marked as ended when the work ends.
pub fn block_on<T>(jobs: &[RunningJob], work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let mut work = std::pin::pin!(work);
        loop {
            jobs.iter().for_each(RunningJob::heartbeat);
            if let Ok(result) = tokio::time::timeout(HEARTBEAT, &mut work).await {
                return result;
            }
        }
    });
    jobs.iter().for_each(RunningJob::end);
    // A hanging DNS lookup must not delay the exit.
    runtime.shutdown_background();
    Ok(result)
}
