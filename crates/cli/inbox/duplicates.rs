//! `tagcube duplicates`.

use crate::context::Context;
use crate::exit::Usage;
use crate::output::{Format, Report};
use crate::ui::count;

/// List your bookmarks that are the same page
///
/// Bookmarks are compared by their addresses. After `tagcube check`, they are also compared by where they redirect, and
/// by the address that each page gives as its own. This makes no request and deletes nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube duplicates
  tagcube duplicates --format csv > duplicates.csv")]
pub struct Duplicates {
    /// For this user [default: me]
    #[arg(long)]
    user: Option<String>,
}

impl Duplicates {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        let folder = context.data_folder();
        let groups = folder.duplicates(&folder.person(self.user.as_deref())?)?;
        let pages = groups.len();
        Report::print(context.format, groups.into_iter().flatten().collect())?;
        context.ui.note(match pages {
            0 => "No page is bookmarked twice.".into(),
            pages => format!("You have more than one bookmark of {}.", count(pages, "page")),
        });
        Ok(())
    }
}
