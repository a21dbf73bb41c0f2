//! Updating the index in a separate process, so that a query does not have to wait for it.

use std::process::{Command, Stdio};

use crate::context::Context;

/// Starts `tagcube index --background`, unless one is running. If that fails, the next query tries again.
pub fn start_index(context: &Context) {
    let Some(program) = std::env::current_exe().ok().filter(|_| !context.is_indexing_in_background()) else {
        return;
    };
    let mut command = Command::new(program);
    command.args(["index", "--background", "--quiet"]).arg(option("--data=", &context.data));
    command.args(context.config.file.iter().map(|file| option("--config=", file)));
    // The child must not inherit this process's pipes, or their readers would wait for it too.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let _ = command.spawn();
}

/// Joins a flag and its value into one argument, because a path may start with a dash.
fn option(name: &str, path: &std::path::Path) -> std::ffi::OsString {
    [name.as_ref(), path.as_os_str()].into_iter().collect()
}
