//! `today`.

use std::path::PathBuf;

use anyhow::anyhow;
use jiff::tz::TimeZone;
use tagcube_query::{DAILY_LINKS, Error, Freshness, Inbox, Length, LinkRef, Recommended, User, View};
use tagcube_web::{Feed, PublicUrl};

use crate::context::Context;
use crate::dataset::with_view;
use crate::output::Format;
use crate::rank::{Lists, example_user, prepare_folder};
use crate::ui::count;

/// Show the day's links, none of which you have been shown before
///
/// The list is drawn once and stays the same all day, but for what you dismiss or mute. It goes short before it
/// takes a link that does not fit.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube today
  tagcube today --more -n 5
  tagcube today --format atom -o links.xml    (the last two weeks)")]
pub struct Today {
    /// Whose links, as NAME or NAME@SOURCE [default: me]
    user: Option<String>,
    /// For everyone, from their public posts
    #[arg(long, conflicts_with = "user")]
    all: bool,
    /// How many links to draw [default: 10]
    #[arg(short)]
    n: Option<Length>,
    /// Draw a further list, and print that
    #[arg(long)]
    more: bool,
    /// Write to this file, whole or not at all. With --all and --format atom, a folder of feeds
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Where `tagcube serve` is reached, for a feed's link to its page
    #[arg(long, value_name = "URL", default_value = PublicUrl::USUAL)]
    public_url: PublicUrl,
}

impl Today {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if self.all {
            context.share_output();
        }
        if self.all && context.format == Format::Atom {
            prepare_folder(context, self.output.as_deref())?;
        }
        with_view(context, Freshness::Current, |view| self.answer(context, view))
    }

    fn answer<'a>(&'a self, context: &'a Context, view: &'a View) -> anyhow::Result<()> {
        let person = (!self.all).then(|| view.own_person(self.user.as_deref()));
        let person = person.transpose().map_err(|error| with_advice(view, error))?;
        let user = person.map(|person| view.user(self.user.as_ref().unwrap_or(&person.name))).transpose()?;
        let open = |user: &User<'a>| match self.all {
            true => Inbox::public(view, user.clone(), TimeZone::system()),
            false => Inbox::open(view, self.user.as_deref(), TimeZone::system()),
        };
        let output = self.output.as_deref();
        let lists = Lists { context, view, user, output };
        let list = |user: &User<'a>| self.draw(context, &open(user)?);
        match context.format {
            Format::Table => lists.write_listings("Today’s links", list),
            Format::Json | Format::Csv => {
                lists.write_rows(&Recommended { topic: Some(String::new()), ..Recommended::default() }, list)
            }
            Format::Atom => lists.write_feeds(|user| {
                let inbox = open(user)?;
                // Everyone's feeds come with no notes, for which each list's reasons would be worked out twice.
                if self.all {
                    drop(self.draw_due(&inbox)?)
                } else {
                    drop(self.draw(context, &inbox)?)
                }
                Ok(Feed::of_inbox(view, &inbox, &self.public_url)?)
            }),
        }
    }

    /// `None` if today's list was there already.
    fn draw_due(&self, inbox: &Inbox) -> Result<Option<Vec<LinkRef>>, Error> {
        let n = self.n.map_or(DAILY_LINKS, |n| n.0);
        if self.more { inbox.draw(n).map(Some) } else { inbox.draw_first(n) }
    }

    /// Draws what is due, and gives what to print.
    fn draw<'a>(&self, context: &Context, inbox: &Inbox<'a>) -> anyhow::Result<Vec<Recommended<'a>>> {
        let n = self.n.map_or(DAILY_LINKS, |n| n.0);
        let drawn = self.draw_due(inbox)?;
        let mut list = inbox.list()?;
        match &drawn {
            Some(drawn) if self.more => list.retain(|row| drawn.contains(&row.id)),
            _ => list.truncate(self.n.map_or(usize::MAX, |n| n.0)),
        }
        let fetch = "`tagcube run` fetches new ones, and `tagcube today --more` then looks again";
        let note = match drawn.map(|drawn| drawn.len()) {
            Some(0) => format!("No new link fits well enough. {fetch}."),
            Some(drawn) if drawn < n => {
                format!("A short list: only {} fit well enough. {fetch}.", count(drawn, "new link"))
            }
            None if list.len() < n => {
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

fn with_advice(view: &View, error: Error) -> anyhow::Error {
    match error {
        Error::NoMe(_) => anyhow!(
            "{error}. Import your bookmarks with `tagcube import FILE`, set `me` in pipeline.toml to the name that \
             they have, or look at someone else's day with `tagcube today {}`",
            example_user(view)
        ),
        error => error.into(),
    }
}
