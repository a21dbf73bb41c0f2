//! `tagcube check`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tagcube_query::{LinkReportRow, LinkState};
use tagcube_service::{Budget, PRIVATE_HOST};

use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::{Format, Report};
use crate::signals::stop_on_signal;

/// How many of the most common reasons are named.
const REASONS_SHOWN: usize = 8;

/// Read the pages of your bookmarks, and find the dead links
///
/// It requests each of your bookmarks, the newest first, which tells those sites that someone has saved them. It keeps
/// their titles and text, in private. You can stop it at any time, and the next check goes on from there. Nothing is deleted.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube check
  tagcube check --max-time 10m
  tagcube check --report --state dead")]
pub struct Check {
    /// List the bookmarks and their states, without making any request
    #[arg(long)]
    report: bool,
    /// Only the bookmarks in this state. Without --report, check them even if they are not due
    #[arg(long, value_parser = states())]
    state: Option<LinkState>,
    /// Stop after this long, such as 10m
    #[arg(long, value_name = "T", value_parser = tagcube_posts::parse_duration, conflicts_with = "report")]
    max_time: Option<Duration>,
    /// For this user [default: me]
    #[arg(long)]
    user: Option<String>,
}

fn states() -> impl TypedValueParser<Value = LinkState> {
    PossibleValuesParser::new(LinkState::ALL.map(LinkState::name)).try_map(|name| name.parse::<LinkState>())
}

impl Check {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        context.store()?;
        let (folder, ui) = (context.data_folder(), &context.ui);
        let person = folder.person(self.user.as_deref())?;
        if self.report {
            let rows = folder.link_report(&person, self.state)?;
            if rows.is_empty() {
                ui.note(if self.state.is_some() {
                    "No bookmark is in that state."
                } else {
                    "There are no bookmarks."
                });
            } else if rows.iter().all(|row| row.checked.is_none()) {
                ui.note("These have not been checked yet. `tagcube check` does that.");
            }
            note_reasons(context, &rows);
            return Report::print(context.format, rows).map(|()| Exit::Done);
        }
        let checked =
            context.check(&person, self.state, stop_on_signal(Budget::new(self.max_time, None))?)?;
        if checked.states.is_empty() && checked.postponed == 0 {
            ui.note("No bookmark is due for a check. `tagcube check --report` lists their states.");
        } else if checked.states.contains_key(&LinkState::Dead) {
            ui.note("`tagcube check --report --state dead` lists the dead links, with their addresses in the Wayback Machine.");
        }
        if [LinkState::Forbidden, LinkState::Unreachable]
            .iter()
            .any(|state| checked.states.contains_key(state))
        {
            note_reasons(context, &folder.link_report(&person, None)?);
        }
        Ok(if checked.seems_offline { Exit::TryLater } else { Exit::Done })
    }
}

/// Says why the links that do not work have their states.
fn note_reasons(context: &Context, rows: &[LinkReportRow]) {
    let mut counts = BTreeMap::<(&str, &str), usize>::new();
    for row in rows.iter().filter(|row| !row.reason.is_empty()) {
        *counts.entry((row.state, &row.reason)).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    for ((state, reason), count) in counts.into_iter().take(REASONS_SHOWN) {
        let advice = if reason == PRIVATE_HOST {
            " To allow such a host, add it to `hosts` under [pages]."
        } else {
            ""
        };
        context.ui.note(format!("{count} {state}: {reason}.{advice}"));
    }
}
