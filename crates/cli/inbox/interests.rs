//! `tagcube interests`.

use serde::Serialize;
use tagcube_query::{Error, Freshness, InterestRow, View};

use crate::context::Context;
use crate::dataset::with_any_view;
use crate::exit::Usage;
use crate::output::{Format, Report};

/// List your interests, or add or drop one
///
/// Your daily links are divided among your interests. They are found in your own bookmarks, and you can add more by
/// typing them. Typed interests are enough to start with, if you have no bookmarks.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube interests
  tagcube interests add board games, climate change
  tagcube interests drop javascript
  tagcube interests drop javascript --undo")]
pub struct Interests {
    /// What to do with the interests in WORDS
    #[arg(value_enum, requires = "words")]
    action: Option<Action>,
    /// A word or a phrase. Commas, semicolons and the word "and" separate several
    #[arg(value_name = "WORDS")]
    words: Vec<String>,
    /// For this user [default: me]
    #[arg(long)]
    user: Option<String>,
    /// With `drop`, bring a dropped interest back
    #[arg(long, requires = "action")]
    undo: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    Add,
    Drop,
}

/// An [`InterestRow`] with its examples in one cell.
#[derive(Default, Serialize)]
struct FlatRow<'a> {
    interest: &'a str,
    share: f32,
    posts: usize,
    examples: String,
}

impl Interests {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        let (typed, user) = (self.typed(), self.user.as_deref());
        with_any_view(context, Freshness::MayLag, |view| match (self.action, self.undo) {
            (None, _) => match view.own_person(user) {
                Err(Error::NoMe(_)) if user.is_none() => print(context, &[], &[]),
                person => {
                    let person = person?;
                    print(context, &view.interests_of(&person)?, &view.dropped_interests(&person)?)
                }
            },
            (Some(Action::Add), true) => {
                Err(Usage("to undo `interests add`, use `interests drop`".into()).into())
            }
            (Some(Action::Add), false) => add(context, &view, &typed, user),
            (Some(Action::Drop), false) => {
                for name in view.drop_interests(&view.own_person(user)?, &typed)? {
                    context.ui.note(format!("Dropped `{name}`. --undo takes that back."));
                }
                Ok(())
            }
            (Some(Action::Drop), true) => {
                for name in view.restore_interests(&view.own_person(user)?, &typed)? {
                    context.ui.note(format!("`{name}` is no longer dropped."));
                }
                Ok(())
            }
        })
    }

    /// The arguments as one text. Unquoted words form a phrase, and a quoted phrase is an interest of its own.
    fn typed(&self) -> String {
        let has_quoted_phrase = self.words.iter().any(|word| word.trim().contains(' '));
        self.words.join(if has_quoted_phrase { "," } else { " " })
    }
}

fn add(context: &Context, view: &View, typed: &str, user: Option<&str>) -> anyhow::Result<()> {
    let names = view.typed_interests(typed)?;
    view.add_interests(&context.person_or_new_me(user)?, &names)?;
    for name in &names {
        let remark = if view.has_links_about(name) { "" } else { " No link here is about it yet." };
        context.ui.note(format!("Added `{name}`.{remark}"));
    }
    context.ui.note("That applies to the next links drawn. `tagcube today --more` draws some now.");
    Ok(())
}

fn print(context: &Context, rows: &[InterestRow], dropped: &[String]) -> anyhow::Result<()> {
    let flat = rows.iter().map(|InterestRow { interest, share, posts, examples, .. }| FlatRow {
        interest,
        share: *share,
        posts: *posts,
        examples: examples.join("; "),
    });
    let mut report = Report::of::<FlatRow>(context.format, None)?;
    report.append(match context.format {
        Format::Json => context.format.encode([Vec::from_iter(rows)])?,
        format => format.encode([flat.collect()])?,
    })?;
    report.finish()?;
    if rows.is_empty() {
        context.ui.note(
            "No interests yet. Add some with `tagcube interests add board games, gardening`, or import your bookmarks \
             with `tagcube import FILE`.",
        );
    }
    if !dropped.is_empty() {
        context.ui.note(format!("Dropped: {}.", dropped.join(", ")));
    }
    Ok(())
}
