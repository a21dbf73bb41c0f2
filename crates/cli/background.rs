//! Adding new posts to the index in a process of its own, so that the question which found them missing need not wait.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::context::Context;
use tagcube_datadir::Lock;

/// Starts `tagcube index --background`, unless one is running. If that fails, the next question tries again.
pub fn start_index(context: &Context) {
    let Some(program) = std::env::current_exe().ok().filter(|_| !is_indexing(context)) else { return };
    let mut command = Command::new(program);
    command.args(["index", "--background", "--quiet"]).arg(option("--data=", &context.data));
    command.args(context.config.file.iter().map(|file| option("--config=", file)));
    // With none of this process's pipes, so that whoever reads them is not kept waiting.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let _ = command.spawn();
}

/// In one word, since a path may start with a dash.
fn option(name: &str, path: &std::path::Path) -> std::ffi::OsString {
    [name.as_ref(), path.as_os_str()].into_iter().collect()
}

/// Makes this the process in the background, for as long as the file is kept. `None` if there is one already.
pub fn claim(context: &Context) -> Option<Lock> {
    // Questions come first.
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
    Lock::take(&lock_file(context), Lock::BRIEFLY).ok()?
}

pub fn is_indexing(context: &Context) -> bool {
    Lock::is_held(&lock_file(context))
}

fn lock_file(context: &Context) -> PathBuf {
    context.index_dir().join("background.lock")
}
