//! `tagcube follow --suggest`, and the suggestions under a short daily list.

use std::time::Duration;

use tagcube_query::{Error, Length, Person};
use tagcube_service::{Budget, Fetching, Requester, Suggestion};

use crate::context::Context;
use crate::output::{Report, printable};
use crate::signals::stop_on_signal;

/// The time limit for fetching catalogues and verifying feeds together.
const TIME_LIMIT: Duration = Duration::from_mins(3);

/// How many suggestions follow a short daily list.
const OFFERED: usize = 4;

#[derive(clap::Args)]
pub struct SuggestFollows {
    /// Suggest feeds, from the sites that you save from and from public catalogues. Nothing about you is sent anywhere
    #[arg(long, conflicts_with = "feeds")]
    pub suggest: bool,
    /// Ask each suggested site for its feed, and leave out those that have none, are abandoned or forbid robots
    #[arg(long, requires = "suggest", conflicts_with = "feeds")]
    verify: bool,
    /// How many feeds to suggest [default: 10]
    #[arg(short, requires = "suggest", conflicts_with = "feeds")]
    n: Option<Length>,
}

impl SuggestFollows {
    pub fn run(&self, context: &Context, user: Option<&str>) -> anyhow::Result<()> {
        let suggestions = match context.data_folder().person(user) {
            Err(Error::NoMe(_)) if user.is_none() => Vec::new(),
            person => {
                let (person, n) = (person?, self.n.unwrap_or_default().0);
                let budget = stop_on_signal(Budget::new(Some(TIME_LIMIT), None))?;
                context.fetch_catalogues(Fetching::All, budget.clone())?;
                match self.verify {
                    true => context.suggest_verified_follows(&person, n, budget)?,
                    false => context.suggest_follows(&person, n, Requester::CommandLine)?,
                }
            }
        };
        let note = match (suggestions.is_empty(), self.verify) {
            (true, _) => {
                "There is nothing to suggest. `tagcube import FILE` adds your bookmarks, and `tagcube interests add WORDS` a subject."
            }
            (false, true) => "`tagcube follow ADDRESS` follows one.",
            (false, false) => {
                "`tagcube follow ADDRESS` follows one. No site was contacted: --verify checks that each has a working feed."
            }
        };
        Report::print(context.format, suggestions)?;
        context.ui.note(note);
        Ok(())
    }
}

/// Prints a few suggestions, without making any request.
pub fn offer(context: &Context, person: &Person) -> anyhow::Result<()> {
    if context.ui.quiet {
        return Ok(());
    }
    let suggestions = context.suggest_follows(person, OFFERED, Requester::CommandLine)?;
    let mut note = String::from("\nFollowing sites brings more links.");
    if !suggestions.is_empty() {
        note += " Give any of these to `tagcube follow`:";
    }
    for Suggestion { feed, title, why, .. } in &suggestions {
        let about = if why.contains(title) { why.clone() } else { format!("{title}; {why}") };
        note += &format!("\n  {}  ({})", shell_word(feed), printable(&about));
    }
    note += if suggestions.is_empty() {
        " `tagcube follow --suggest` looks for some."
    } else {
        "\n`tagcube follow --suggest` finds more."
    };
    context.ui.note(note);
    Ok(())
}

/// An address from a catalogue is a stranger's text, and will be pasted into a shell.
fn shell_word(address: &str) -> String {
    let is_plain = address.chars().all(|c| c.is_ascii_alphanumeric() || "/:.-_@%=".contains(c));
    if is_plain { address.into() } else { format!("'{}'", address.replace('\'', "%27")) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_is_quoted_if_a_shell_would_act_on_it() {
        assert_eq!(super::shell_word("https://a.example/feed.xml"), "https://a.example/feed.xml");
        assert_eq!(super::shell_word("https://a.example/it's?a&b"), "'https://a.example/it%27s?a&b'");
    }
}
