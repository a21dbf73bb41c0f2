//! `tagcube save`.

use anyhow::bail;
use tagcube_posts::link_key;
use tagcube_service::{NewSave, Synced};
use tagcube_store::{Saved, Unsaved};

use super::numbers::{link_numbered, number};
use crate::context::Context;
use crate::output::shown;

/// Save a link as a private post
///
/// If an account in the config has `save_here`, the link is also sent to that bookmark manager.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tagcube save 3\n  tagcube save https://example.org/kilns --tags pottery,diy"
)]
pub struct Save {
    /// The address of a page, or its number in today's list
    link: String,
    /// Your tags for it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// Your note about it
    #[arg(long)]
    note: Option<String>,
    /// Its title [default: the one that its feed or other people gave it]
    #[arg(long)]
    title: Option<String>,
    /// Save it for this user, and send it to no manager [default: me]
    #[arg(long)]
    user: Option<String>,
    /// Undo a save, unless it has already reached your manager
    #[arg(long, conflicts_with_all = ["tags", "note", "title"])]
    undo: bool,
}

impl Save {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self { mut link, tags, note, title, user, undo } = self;
        if let Some(number) = number(&link) {
            context.store()?;
            link = link_numbered(context, &context.data_folder().person(user.as_deref())?, number)?.link;
            context.ui.note(format!("{number}. {}", shown(&link)));
        }
        if undo {
            context.ui.note(match context.unsave(&link, user.as_deref())? {
                Unsaved::Done => "No longer saved.",
                Unsaved::NotSavedHere => "No `save` made a post of that link, so only the tags and notes that a `save` added are removed.",
                Unsaved::InManager => {
                    bail!("your manager has that link by now. Delete it there, and `tagcube sync` removes it here")
                }
            });
            return Ok(());
        }
        let (key, has_tags, has_note) =
            (link_key(link.trim(), "").to_string(), !tags.is_empty(), note.is_some());
        let (saved, is_queued) =
            context.save(NewSave { link, title, tags, note: note.unwrap_or_default(), user })?;
        context.ui.note(match saved {
            Saved::Known if has_tags => "That link was saved already, and has these tags now too.",
            Saved::Known if has_note => "That link was saved already, and has this note now too.",
            Saved::Known => "That link was saved already.",
            Saved::Public => {
                "That link is one of your public posts already. Only you see any tags or note that this adds."
            }
            _ => "Saved, in private.",
        });
        match is_queued.then(|| context.send_saves()).transpose()? {
            None => {}
            // A warning has already said what the manager did not take.
            Some(Synced { incomplete, .. }) if incomplete.iter().any(|link| link_key(link, "") == key) => {}
            Some(Synced { account, waiting: 0, .. }) => context.ui.note(format!("{account} has it.")),
            Some(Synced { account, .. }) => {
                context
                    .ui
                    .note(format!("It waits for {account}: the next `tagcube sync` or `run` sends it."));
            }
        }
        Ok(())
    }
}
