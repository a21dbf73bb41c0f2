//! `tagcube dismiss` and `tagcube mute`.

use tagcube_posts::is_web_link;
use tagcube_query::{Error, Freshness, MuteKind, NamedLink, Person, View};

use super::numbers::{link_numbered, number};
use crate::context::Context;
use crate::exit::Usage;
use crate::output::{Format, Report, shown};
use crate::ui::count;

/// Hide links for good, and see fewer like them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube dismiss 2 5
  tagcube dismiss https://example.org/kilns
  tagcube dismiss https://example.org/kilns --undo")]
pub struct Dismiss {
    /// The links' addresses, or their numbers in today's list
    #[arg(value_name = "LINK", required = true)]
    links: Vec<String>,
    /// For this user [default: me]
    #[arg(long)]
    user: Option<String>,
    /// Undo the dismissal
    #[arg(long)]
    undo: bool,
}

impl Dismiss {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        context.store()?;
        let folder = context.data_folder();
        let person = folder.person(self.user.as_deref())?;
        let typed = || self.links.iter().map(|link| link.trim());
        // Opening the index may mean building it, so that is avoided when every link is a web address.
        let links: Vec<NamedLink> = match typed().all(is_web_link) {
            true => typed().map(|link| NamedLink { link: link.into(), source: String::new() }).collect(),
            false => {
                let view = context.view(Freshness::MayLag)?;
                typed().map(|link| resolve(context, &view, &person, link)).collect::<Result<_, _>>()?
            }
        };
        let time = (!self.undo).then(tagcube_service::now);
        let changed = folder.write(|store| store.set_dismissed(&person, &links, time))?;
        context.ui.note(match (self.undo, changed) {
            (false, 0) => "That was dismissed already.".into(),
            (false, _) => format!("Dismissed {}. --undo takes that back.", count(changed, "link")),
            (true, 0) => "That was not dismissed.".into(),
            (true, _) => format!("Took back {}.", count(changed, "dismissal")),
        });
        Ok(())
    }
}

/// A number is a place in today's list, unless a data set in the store has an item with that id.
fn resolve(context: &Context, view: &View, person: &Person, typed: &str) -> anyhow::Result<NamedLink> {
    match (view.typed_link(typed), number(typed)) {
        (Err(Error::Unknown(..)), Some(number)) => {
            let named = link_numbered(context, person, number)?;
            context.ui.note(format!("{number}. {}", shown(&named.link)));
            Ok(named)
        }
        (Ok(item), Some(number)) => {
            let source = shown(&item.source);
            context
                .ui
                .note(format!("{number} is the id of an item of {source}, and not a place in today’s list."));
            Ok(item)
        }
        (found, _) => Ok(found?),
    }
}

/// Hide a site, a tag, a user or a language. With no argument, list your mutes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube mute site example.org
  tagcube mute site github.com/someone
  tagcube mute tag football,cricket
  tagcube mute language ja --undo
  tagcube mute")]
pub struct Mute {
    /// site, tag, user or language
    #[arg(requires = "name")]
    kind: Option<MuteKind>,
    /// Such as example.org, football, alice or ja. Commas separate several
    name: Option<String>,
    /// For this user [default: me]
    #[arg(long)]
    user: Option<String>,
    /// Undo the mute
    #[arg(long, requires = "name")]
    undo: bool,
}

impl Mute {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        context.store()?;
        let folder = context.data_folder();
        let person = folder.person(self.user.as_deref())?;
        let Some((kind, name)) = self.kind.zip(self.name) else {
            let mutes = folder.mutes(&person)?;
            if mutes.is_empty() {
                context.ui.note("Nothing is muted.");
            }
            return Report::print(context.format, mutes);
        };
        let view = context.view(Freshness::MayLag)?;
        for (mute, is_change) in view.set_muted(&person, kind, &name, !self.undo)? {
            let what = format!("{} {}", kind.name(), folder.mute_row(&mute)?.name);
            let hidden = || view.links_hidden_by(&mute, Some(&person)).map(|links| links.worded(count));
            context.ui.note(match (self.undo, is_change) {
                (false, true) => {
                    format!("Muted the {what}, which hides {}. --undo takes that back.", hidden()?)
                }
                (false, false) => format!("The {what} was muted already, and hides {}.", hidden()?),
                (true, true) => format!("The {what} is no longer muted."),
                (true, false) => format!("The {what} was not muted. `tagcube mute` lists what is."),
            });
        }
        Ok(())
    }
}
