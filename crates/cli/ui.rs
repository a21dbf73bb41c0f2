//! Everything on stderr: progress, notes, warnings and errors that do not end the command.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
pub use tagcube_service::words::count;

use crate::output::terminal::message_lines;

#[derive(Clone)]
pub struct Ui {
    pub quiet: bool,
    bars: MultiProgress,
}

impl Ui {
    pub fn new(quiet: bool) -> Self {
        let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        Self { quiet, bars: MultiProgress::with_draw_target(target) }
    }

    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            self.line("", message);
        }
    }

    pub fn warn(&self, message: impl Display) {
        if !self.quiet {
            self.line("warning: ", message);
        }
    }

    /// Reports a failure after which the command continues. `--quiet` does not hide it.
    pub fn error(&self, message: impl Display) {
        self.line("error: ", message);
    }

    pub fn shows_bars(&self) -> bool {
        !self.bars.is_hidden()
    }

    /// A bar that clears itself when dropped. It is shown only on a terminal.
    pub fn bar(&self, doing: &str, steps: u64) -> ProgressBar {
        self.add(ProgressBar::new(steps), doing, "{prefix} [{bar:24}] {human_pos}/{human_len} {wide_msg}")
    }

    /// Like [`Self::bar`], for work of unknown length.
    pub fn spinner(&self, doing: &str) -> ProgressBar {
        self.add(ProgressBar::no_length(), doing, "{spinner} {prefix} ({elapsed}) {wide_msg}")
    }

    fn add(&self, bar: ProgressBar, doing: &str, template: &str) -> ProgressBar {
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = bar
            .with_style(style.progress_chars("=> "))
            .with_prefix(message_lines(doing))
            .with_finish(ProgressFinish::AndClear);
        let bar = self.bars.add(bar);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        bar
    }

    fn line(&self, label: &str, message: impl Display) {
        let text = message_lines(&message.to_string());
        // If stderr is closed, there is nowhere to report that.
        let _ = self.bars.suspend(|| writeln!(io::stderr(), "{label}{text}"));
    }
}
