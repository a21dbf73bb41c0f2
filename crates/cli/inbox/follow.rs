//! `tagcube follow` and `tagcube unfollow`.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use tagcube_query::{Error, Follow as StoredFollow, FollowRow, FollowState};
use tagcube_service::{Budget, MAX_LIST_BYTES, Requester, WantedFeeds};

use super::suggest_follows::SuggestFollows;
use crate::context::Context;
use crate::exit::Usage;
use crate::output::{Format, Report, printable};
use crate::signals::stop_on_signal;
use crate::ui::count;

/// How long `follow` reads feeds. The rest of a long list is left for `run`.
const READING_TIME: Duration = Duration::from_secs(90);

/// Follow sites and feeds, in private. With no argument, list them
///
/// Their new entries compete for a place in your daily links. `tagcube run` checks each feed about as often as it
/// changes.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube follow https://blog.example/
  tagcube follow subscriptions.opml
  tagcube follow --suggest
  tagcube follow")]
pub struct Follow {
    /// A feed, a page or a site that has one, or a feed reader's OPML export
    #[arg(value_name = "ADDRESS|FILE")]
    feeds: Vec<String>,
    /// For this user [default: me]
    #[arg(long)]
    user: Option<String>,
    #[command(flatten)]
    suggestions: SuggestFollows,
}

impl Follow {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        if self.suggestions.suggest {
            return self.suggestions.run(context, self.user.as_deref());
        }
        let follows = if self.feeds.is_empty() { self.list(context)? } else { self.add(context)? };
        Report::print(context.format, follows.iter().map(FollowRow::from).collect())
    }

    fn list(&self, context: &Context) -> anyhow::Result<Vec<StoredFollow>> {
        let folder = context.data_folder();
        let follows = match folder.person(self.user.as_deref()) {
            Err(Error::NoMe(_)) if self.user.is_none() => Vec::new(),
            person => folder.follows(&person?)?,
        };
        if follows.is_empty() {
            context.ui.note("Nothing is followed. `tagcube follow ADDRESS` follows a site or a feed, and `tagcube follow --suggest` finds some.");
        }
        Ok(follows)
    }

    /// Follows the feeds, reads them, and returns their follows.
    fn add(&self, context: &Context) -> anyhow::Result<Vec<StoredFollow>> {
        let (wanted, ui) = (parse(&self.feeds)?, &context.ui);
        let person = context.person_or_new_me(self.user.as_deref())?;
        let before = context.data_folder().follows(&person)?.len();
        let followed = context.follow(&person, &wanted, Requester::CommandLine)?;
        if followed.skipped > 0 {
            ui.warn(format!("left out {} without a usable address", count(followed.skipped, "feed")));
        }
        let budget = stop_on_signal(Budget::new(Some(READING_TIME), None))?;
        let ids = HashSet::<_>::from_iter(context.read_follows(&followed.ids, budget)?);
        let mut follows = context.data_folder().follows(&person)?;
        let added = follows.len().saturating_sub(before);
        follows.retain(|follow| ids.contains(&follow.id));
        for follow in follows.iter().filter(|follow| !follow.problem.is_empty()) {
            let address = printable(follow.best_address());
            ui.warn(format!("{address}: {}. It stays in the list, and is tried again later", follow.problem));
        }
        ui.note(match follows.len().saturating_sub(added) {
            0 => format!("Added {}.", count(added, "follow")),
            known => format!("Added {}; {known} already followed.", count(added, "follow")),
        });
        let unread = follows.iter().filter(|follow| follow.state == FollowState::New).count();
        if unread > 0 {
            ui.note(format!("`tagcube run` will read the remaining {}.", count(unread, "feed")));
        }
        Ok(follows)
    }
}

/// Stop following sites and feeds
///
/// Their entries leave your daily links. The ones that you have saved stay saved.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube unfollow https://blog.example/")]
pub struct Unfollow {
    /// A feed as `tagcube follow` lists it, or the address or file that you followed
    #[arg(value_name = "ADDRESS", required = true)]
    feeds: Vec<String>,
    /// For this user [default: me]
    #[arg(long)]
    user: Option<String>,
}

impl Unfollow {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let wanted = parse(&self.feeds)?;
        context.store()?;
        let person = context.data_folder().person(self.user.as_deref())?;
        let removed = context.unfollow_addresses(&person, &wanted)?;
        let keys: HashSet<String> = removed.iter().flat_map(StoredFollow::keys).collect();
        for address in
            wanted.addresses().filter(|address| !keys.contains(&tagcube_store::follow_key(address)))
        {
            context.ui.warn(format!("{address} was not followed. `tagcube follow` lists what is"));
        }
        if !removed.is_empty() {
            context.ui.note(format!("Stopped following {}.", count(removed.len(), "feed")));
        }
        Ok(())
    }
}

fn parse(arguments: &[String]) -> anyhow::Result<WantedFeeds> {
    let mut wanted = WantedFeeds::default();
    for argument in arguments {
        let added = if is_file(argument) {
            let mut bytes = Vec::new();
            File::open(argument)
                .and_then(|file| file.take(MAX_LIST_BYTES as u64 + 1).read_to_end(&mut bytes))
                .map_err(|error| Usage(format!("cannot read {argument}: {error}")))?;
            wanted.add_list(argument, &bytes)
        } else {
            wanted.add_address(argument)
        };
        added.map_err(tagcube_service::Error::from)?;
    }
    Ok(wanted)
}

/// A mistyped file name such as `feeds.opml` must not be taken for the name of a host.
fn is_file(argument: &str) -> bool {
    let start = argument.split('/').next().unwrap_or_default().to_lowercase();
    let looks_like_path = !start.trim_matches('.').contains(['.', ':'])
        || [".opml", ".xml", ".txt", ".json", ".csv", ".html"].iter().any(|end| start.ends_with(end));
    Path::new(argument).is_file() || (looks_like_path && argument.contains(['/', '.']))
}
