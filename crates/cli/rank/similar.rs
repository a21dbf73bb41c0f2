//! `similar`.

use std::path::PathBuf;

use tagcube_query::{Comparison, Similar, SimilarRow, View};

use super::batches::in_order;
use crate::context::Context;
use crate::dataset::{freshness, note_hidden, with_view};
use crate::exit::Usage;
use crate::output::{Format, Report};

/// About how many rows one thread prepares at a time.
const ROWS_PER_PIECE: usize = 1000;

/// Find the users, links or tags most like a user, link or tag
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube similar tag python
  tagcube similar tag python --for alice
  tagcube similar user alice --to tag --tfidf
  tagcube similar tag --all -n 20 --format csv")]
pub struct SimilarArgs {
    #[command(flatten)]
    question: Similar,
    /// Write to this file, replacing it atomically
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

impl SimilarArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        with_view(context, freshness(self.question.all), |view| self.answer(context, view))
    }

    fn answer(&self, context: &Context, view: &View) -> anyhow::Result<()> {
        let Comparison { subjects, rows, user, limit } = self.question.prepare(view)?;
        if user.as_ref().is_none_or(|user| !user.has_private_data) {
            context.share_output();
        }
        let mut report = Report::of::<SimilarRow>(context.format, self.output.as_deref())?;
        in_order(
            subjects,
            ROWS_PER_PIECE.div_ceil(self.question.n.0),
            &context.ui.bar("comparing", subjects as u64),
            |piece| context.format.encode(piece.map(&rows)),
            |rows| report.append(rows?),
        )?;
        if report.is_empty() && self.question.used_by.is_some() {
            context
                .ui
                .note("That person never used this tag, or the links that they gave it have no other tags.");
        } else if report.is_empty() {
            context.ui.note(
                "Nothing has anything in common with that. Another --space or --to may find something.",
            );
        }
        report.finish()?;
        if let Some(limit) = limit {
            context.ui.note(format!(
                "A link with a title is compared only with the {limit} that share the most words with it. \
                 --space tag and --space user compare it with all links."
            ));
        }
        note_hidden(context, user.as_ref().map(|user| &*user.name))
    }
}
