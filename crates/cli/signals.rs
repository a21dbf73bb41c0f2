//! Ctrl-C and SIGTERM.

use std::io;

use tagcube_service::Budget;

/// What a shell reports for a program that Ctrl-C has killed.
const INTERRUPTED: i32 = 130;

/// The first signal stops the budget, so that the crawl saves its progress and ends. A second signal ends the process.
/// The listener has its own thread, so that it also works during an import.
pub fn stop_on_signal(budget: Budget) -> io::Result<Budget> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (mut interrupt, mut terminate) = {
        let _inside = runtime.enter();
        #[cfg(unix)]
        {
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        }
        #[cfg(windows)]
        {
            (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?)
        }
    };
    let mut next_signal = async move || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    };
    let shared = budget.clone();
    std::thread::spawn(move || {
        runtime.block_on(next_signal());
        budget.stop();
        runtime.block_on(next_signal());
        std::process::exit(INTERRUPTED);
    });
    Ok(shared)
}
