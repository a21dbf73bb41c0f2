//! `tagcube today`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::anyhow;
use jiff::tz::TimeZone;
use tagcube_posts::is_web_link;
use tagcube_query::{
    DAILY_LINKS, Error, Freshness, Inbox, Length, NamedLink, Person, Recommended, User, View,
};
use tagcube_web::{Feed, PublicUrl};

use super::suggest_follows;
use crate::context::Context;
use crate::dataset::{with_any_view, with_view};
use crate::output::Format;
use crate::rank::{Lists, example_user, prepare_folder};
use crate::ui::count;

/// Show today's links, which you have not been shown before
///
/// The list is chosen once and stays the same all day, except for what you dismiss or mute. If too few links fit
/// you, the list is shorter.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube today
  tagcube today --more -n 5
  tagcube today --format atom -o links.xml    (the last two weeks)")]
pub struct Today {
    /// Whose links, as NAME or NAME@SOURCE [default: me]
    user: Option<String>,
    /// Make a list for every user, from their public posts
    #[arg(long, conflicts_with = "user")]
    all: bool,
    /// How many links to choose [default: 10]
    #[arg(short)]
    n: Option<Length>,
    /// Choose and print more links
    #[arg(long)]
    more: bool,
    /// From now on, end each list with one of your old bookmarks that `check` found alive, or stop doing so
    #[arg(long, value_enum, value_name = "on|off", hide_possible_values = true, conflicts_with = "all")]
    resurface: Option<Switch>,
    /// Write to this file. With --all and --format atom, write a feed for each user into this folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The address of `tagcube serve`, which a feed links to [default: the running server's, else that of port
    /// 8417 on this machine]
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

impl Today {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if self.all {
            context.share_output();
        }
        if self.all && context.format == Format::Atom {
            prepare_folder(context, self.output.as_deref())?;
        }
        // Someone who follows feeds gets a list even if the store has no public post.
        let folder = context.data_folder();
        let person = folder.person(self.user.as_deref()).ok().filter(|_| !self.all);
        if person.map_or(Ok(Vec::new()), |person| folder.follows(&person))?.is_empty() {
            with_view(context, Freshness::Current, |view| self.answer(context, view))
        } else {
            with_any_view(context, Freshness::Current, |view| self.answer(context, &view))
        }
    }

    fn answer<'a>(&'a self, context: &'a Context, view: &'a View) -> anyhow::Result<()> {
        let person = (!self.all).then(|| view.own_person(self.user.as_deref()));
        let person = person.transpose().map_err(|error| with_advice(view, error))?;
        if let Some((person, switch)) = person.as_ref().zip(self.resurface) {
            set_resurfacing(context, view, person, switch)?;
        }
        let user = person
            .as_ref()
            .map(|person| view.user(self.user.as_ref().unwrap_or(&person.name)))
            .transpose()?;
        let open = |user: &User<'a>| match self.all {
            true => Inbox::public(view, user.clone(), TimeZone::system()),
            false => Inbox::open(view, self.user.as_deref(), TimeZone::system()),
        };
        let output = self.output.as_deref();
        let server = context.public_url_for_feed(self.public_url.as_ref())?;
        let lists = Lists { context, view, user, output };
        let is_short = AtomicBool::new(false);
        let list = |user: &User<'a>| {
            let inbox = open(user)?;
            if !self.all {
                context.replace_early_list(&inbox)?;
            }
            let list = self.draw(context, &inbox)?;
            if !self.all {
                self.remember_numbers(context, view, &inbox, &list);
            }
            // Feeds are suggested under a table, and only if --more could not fill the list.
            let may_suggest = !self.all && context.format == Format::Table;
            let missing = self.n.map_or(DAILY_LINKS, |n| n.0).saturating_sub(new_links(&list));
            is_short.store(may_suggest && missing > 0 && !inbox.has_more(missing)?, Ordering::Relaxed);
            Ok(list)
        };
        match context.format {
            Format::Table => {
                lists.write_listings("Today’s links", list)?;
                let person = person.filter(|_| is_short.load(Ordering::Relaxed));
                person.map_or(Ok(()), |person| suggest_follows::offer(context, &person))
            }
            Format::Json | Format::Csv => {
                lists.write_rows(&Recommended { topic: Some(String::new()), ..Recommended::default() }, list)
            }
            Format::Atom => lists.write_feeds(|user| {
                let inbox = open(user)?;
                // `draw` computes each link's reason in order to write its note. --all prints no notes, so it skips that.
                if self.all {
                    drop(self.draw_due(&inbox)?)
                } else {
                    drop(self.draw(context, &inbox)?)
                }
                Ok(Feed::of_inbox(view, &inbox, &server)?)
            }),
        }
    }

    /// Lets `open`, `save` and `dismiss` name these rows by their ranks.
    fn remember_numbers(&self, context: &Context, view: &View, inbox: &Inbox, list: &[Recommended]) {
        let named = |row: &Recommended| match row.id.filter(|_| !is_web_link(&row.link)) {
            Some(id) => view.named_link(id),
            None => NamedLink { link: row.link.to_string(), source: String::new() },
        };
        let rows = list.iter().map(|row| (row.rank, named(row))).collect();
        context.remember_numbers(
            &inbox.person,
            &inbox.today.to_string(),
            rows,
            !self.more && self.n.is_none(),
        );
    }

    /// Chooses today's list, or more links with --more. `None` if today's list already existed.
    fn draw_due(&self, inbox: &Inbox) -> Result<Option<Vec<NamedLink>>, Error> {
        let n = self.n.map_or(DAILY_LINKS, |n| n.0);
        if self.more { inbox.draw(n).map(Some) } else { inbox.draw_first(n) }
    }

    /// Calls [`Self::draw_due`], notes if the list is short, and returns the rows to print.
    fn draw<'a>(&self, context: &Context, inbox: &Inbox<'a>) -> anyhow::Result<Vec<Recommended<'a>>> {
        let n = self.n.map_or(DAILY_LINKS, |n| n.0);
        let drawn = self.draw_due(inbox)?;
        let mut list = inbox.first(self.n.filter(|_| !self.more).map_or(usize::MAX, |n| n.0))?;
        if let Some(drawn) = drawn.as_ref().filter(|_| self.more) {
            list.retain(|row| drawn.iter().any(|new| new.link == row.link));
        }
        let fetch = "`tagcube run` fetches new ones, and `tagcube today --more` then looks again";
        let note = match drawn.map(|drawn| drawn.len()) {
            Some(0) => format!("No new link fits well enough. {fetch}."),
            Some(drawn) if drawn < n => {
                format!("A short list: only {} fit well enough. {fetch}.", count(drawn, "new link"))
            }
            None if new_links(&list) == 0 && !inbox.entries(inbox.today)?.is_empty() => {
                "You have dismissed or muted all of today’s links. `tagcube today --more` looks for others."
                    .into()
            }
            None if inbox.entries(inbox.today)?.len() < n => {
                "Today’s list is short. `tagcube today --more` looks for further links.".into()
            }
            _ => return Ok(list),
        };
        if !self.all {
            context.ui.note(note);
        }
        Ok(list)
    }
}

fn new_links(list: &[Recommended]) -> usize {
    list.iter().filter(|row| !row.is_own_bookmark).count()
}

fn set_resurfacing(context: &Context, view: &View, person: &Person, switch: Switch) -> anyhow::Result<()> {
    view.folder().set_resurfaces(person, switch == Switch::On)?;
    context.ui.note(match switch {
        Switch::Off => "Your lists no longer have an old bookmark.",
        Switch::On if view.folder().bookmarks(person)?.iter().any(|one| one.can_resurface(view.now)) => {
            "Each list now ends with one of your old bookmarks."
        }
        Switch::On => {
            "Each list will end with an old bookmark, once `tagcube check` has found one alive that you saved over \
             six months ago."
        }
    });
    Ok(())
}

fn with_advice(view: &View, error: Error) -> anyhow::Error {
    match error {
        Error::NoMe(_) => anyhow!(
            "{error}. Import your bookmarks with `tagcube import FILE`, set `me` in pipeline.toml to the name that \
             they have, type your interests with `tagcube interests add WORDS`, or look at someone else's day with `tagcube today {}`",
            example_user(view)
        ),
        error => error.into(),
    }
}
