//! `tagcube autostart`.

use tagcube_service::Autostart;

use super::start::place;
use crate::context::Global;
use crate::output::write_document;
use crate::ui::Ui;

/// Run `start --no-open` whenever you log in
///
/// This writes a systemd user unit on Linux, and a launchd agent on macOS. It takes effect at your next login.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tagcube autostart\n  tagcube autostart --remove")]
pub struct AutostartArgs {
    /// Stop doing so
    #[arg(long, conflicts_with = "print")]
    remove: bool,
    /// Print the unit or the agent, and change nothing
    #[arg(long)]
    print: bool,
}

impl AutostartArgs {
    pub fn run(self, global: &Global) -> anyhow::Result<()> {
        let (place, ui) = (place(global)?, Ui::new(global.quiet));
        let autostart = Autostart::new(&std::env::current_exe()?, &place)?;
        let file = autostart.file.display();
        if self.print {
            return write_document(None, autostart.text);
        } else if !self.remove {
            place.create_config()?;
            autostart.install()?;
            ui.note(format!(
                "Wrote {file}. From your next login on, tagcube runs by itself, and `tagcube start` opens it."
            ));
        } else if autostart.remove()? {
            ui.note(format!("Removed {file}. If tagcube is running, it goes on until you log out."));
        } else {
            ui.note("tagcube was not set to run at login.");
        }
        Ok(())
    }
}
