//! `tagcube save`.

use std::time::Duration;

use anyhow::bail;
use tagcube_gate::{Budget, Crawl};
use tagcube_posts::{Post, is_web_link, link_key};
use tagcube_query::Error;
use tagcube_sites::Account;
use tagcube_store::{Saved, Unsaved};

use super::config::all;
use super::syncing::{Syncing, block_on};
use crate::context::Context;
use crate::data::lock::store_failure;
use crate::dataset::{now, title_of};
use crate::exit::{TryLater, Usage};

/// Someone is waiting at the terminal, and what does not go out now goes with the next `sync`.
const PATIENCE: Duration = Duration::from_secs(15);
/// In bytes, as for an import.
const LONGEST_LINK: usize = 64 << 10;

/// Keep a link as a private post, and in your manager if an account has `save_here`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube save https://example.org/kilns --tags pottery,diy")]
pub struct Save {
    /// The address of a page
    link: String,
    /// Your tags for it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// Its title [default: the one that others gave it]
    #[arg(long)]
    title: Option<String>,
    /// For this user, and then in no manager [default: me]
    #[arg(long)]
    user: Option<String>,
    /// Take a save back, unless your manager has it by now
    #[arg(long, conflicts_with_all = ["tags", "title"])]
    undo: bool,
}

impl Save {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let link = self.link.trim();
        if !is_web_link(link) || link.contains(char::is_control) || link.len() > LONGEST_LINK {
            Err(Usage(format!(
                "`{link:.80}` is not the address of a page; write one like https://example.org/kilns"
            )))?;
        }
        if self.undo {
            return self.take_back(context, link);
        }
        let accounts = all(&context.config)?;
        let (name, source, is_me) = self.owner(context)?;
        let manager = accounts.iter().find(|account| account.save_here && is_me);
        let post = Post {
            link: link.into(),
            title: self.title.clone().map_or_else(|| title_of(context, link), Ok)?,
            tags: self.tags.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect(),
            time: Some(now()),
            ..Post::default()
        };
        let mut store = context.open_store().map_err(store_failure)?;
        context.ui.note(
            match store.save((&source, &name), post, manager.is_some()).map_err(store_failure)? {
                Saved::New => "Saved, in private.",
                Saved::Known if self.tags.is_empty() => "That link was saved already.",
                Saved::Known => "That link was saved already, and has these tags now too.",
                Saved::Public => {
                    "That link is one of your public posts already. Only you see any tags that this adds."
                }
                Saved::Forgotten => bail!("{name}@{source} was forgotten, so nothing of theirs is kept"),
            },
        );
        manager.map_or(Ok(()), |manager| send(context, &accounts, manager, link))
    }

    fn take_back(&self, context: &Context, link: &str) -> anyhow::Result<()> {
        let folder = context.data_folder();
        match folder.unsave(&folder.person(self.user.as_deref())?, link)? {
            Unsaved::Done => context.ui.note("No longer saved."),
            Unsaved::NotSavedHere => context
                .ui
                .note("No `save` made a post of that link, so only tags that one added are removed."),
            Unsaved::InManager => bail!(
                "your manager has that link by now. Delete it there, and `tagcube sync` takes it out here"
            ),
        }
        Ok(())
    }

    /// The name and source of the account, and whether it is one of `me`. Any other must exist: a slip of the
    /// finger would otherwise make a user.
    fn owner(&self, context: &Context) -> anyhow::Result<(String, String, bool)> {
        let own = context.account(None);
        let mine = (own.0.to_owned(), own.1.to_owned(), true);
        let Some(typed) =
            self.user.as_deref().filter(|&typed| typed != "me" && context.account(Some(typed)) != own)
        else {
            return Ok(mine);
        };
        let folder = context.data_folder();
        let person = match folder.person(Some(typed)) {
            Err(Error::NoMe(_)) => bail!("there is no user `{typed}`: the store is empty"),
            found => found?,
        };
        let is_me = folder.person(None).is_ok_and(|me| me == person);
        let account = person.accounts.into_iter().next().filter(|_| !is_me);
        Ok(account.map_or(mine, |account| (account.name, account.source, false)))
    }
}

fn send(context: &Context, accounts: &[Account], manager: &Account, link: &str) -> anyhow::Result<()> {
    let mut crawl = Crawl::open(&context.data, "")?;
    crawl.budget = Budget::new(Some(PATIENCE), None);
    let synced = match block_on(Syncing::saves(context, &crawl, accounts, manager))? {
        Err(busy) if busy.is::<TryLater>() => None,
        synced => Some(synced?),
    };
    // A warning has said why.
    if synced.iter().flat_map(|synced| &synced.kept_here).any(|kept| link_key(kept, "") == link_key(link, ""))
    {
        return Ok(());
    }
    context.ui.note(match synced.is_some_and(|synced| synced.waiting == 0) {
        true => format!("{} has it.", manager.name),
        false => format!("It waits for {}: the next `tagcube sync` or `run` sends it.", manager.name),
    });
    Ok(())
}
