//! `tagcube open`.

use anyhow::ensure;
use tagcube_posts::is_web_link;
use tagcube_service::open_in_browser;

use super::numbers::link_numbered;
use crate::context::Context;
use crate::output::shown;

/// Open links of today's list in your browser
///
/// It uses your default browser, or the program that the environment variable BROWSER names.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube open 1 3")]
pub struct Open {
    /// The links' numbers, as `tagcube today` last showed them
    #[arg(value_name = "N", required = true)]
    numbers: Vec<usize>,
    /// From this user's list [default: me]
    #[arg(long)]
    user: Option<String>,
}

impl Open {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        context.store()?;
        let (person, mut links) = (context.data_folder().person(self.user.as_deref())?, Vec::new());
        for number in self.numbers {
            let link = link_numbered(context, &person, number)?.link;
            ensure!(
                is_web_link(&link),
                "{number} is `{}`, which is not an http or https address",
                shown(&link)
            );
            links.push(link);
        }
        for link in links {
            context.ui.note(format!("Opening {}", shown(&link)));
            open_in_browser(&link)?;
        }
        Ok(())
    }
}
