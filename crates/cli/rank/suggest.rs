//! `suggest-tags`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tagcube_posts::Post;
use tagcube_query::{Error, SuggestTags, Suggested, User, View};

use super::batches::in_order;
use super::untagged::UntaggedArgs;
use crate::context::Context;
use crate::data::read::ReadArgs;
use crate::dataset::{freshness, note_hidden, with_view};
use crate::exit::Usage;
use crate::output::{Format, Report};
use crate::ui::count;

/// Suggest tags for a link that someone is about to save, or for their untagged posts
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube suggest-tags alice https://example.org/sourdough
  tagcube suggest-tags --batch posts.csv --format csv
  tagcube suggest-tags --untagged

Rankers: blend:fixed (the default), popular, diffusion, user, link, hut, peers, bll, folkrank:damping,steps")]
pub struct SuggestArgs {
    #[command(flatten)]
    question: SuggestTags,
    /// Suggest tags for each row of this table, which has the columns user and link, and optionally time and title
    #[arg(long, value_name = "FILE", group = "many", conflicts_with_all = ["user", "link", "title"])]
    batch: Option<PathBuf>,
    #[command(flatten)]
    untagged: UntaggedArgs,
    /// Write to this file, replacing it atomically
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
}

impl SuggestArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        if self.untagged.untagged {
            return self.untagged.run(context, self.question.n.0, self.output.as_deref());
        }
        with_view(context, freshness(self.batch.is_some()), |view| self.answer(context, view))
    }

    fn answer(&self, context: &Context, view: &View) -> anyhow::Result<()> {
        let user = self.question.user.as_deref().map(|typed| match view.user(typed) {
            Err(error @ Error::Unknown(..)) => {
                context.ui.warn(format!("{error}. These are the tags for a newcomer"));
                Ok(User::newcomer(typed))
            }
            found => found,
        });
        let user = user.transpose()?;
        if user.as_ref().is_some_and(|user| !user.has_private_data) {
            context.share_output();
        }
        let mut report = Report::of::<Suggested>(context.format, self.output.as_deref())?;
        if let Some(user) = &user {
            report.append(context.format.encode([self.question.answer_for(view, user)?])?)?;
        } else if let Some(file) = &self.batch {
            self.write_batch(context, view, file, &mut report)?;
        }
        if view.counts().tags == 0 {
            context.ui.note("No public post has a tag, so there are none to suggest.");
        }
        report.finish()?;
        note_hidden(context, user.as_ref().map(|user| &*user.name))
    }

    /// Each row gets the same tags as a single query would, which includes using its user's private posts.
    fn write_batch(
        &self,
        context: &Context,
        view: &View,
        file: &Path,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        let mut records = view.attribute(self.read.read(context, file)?)?;
        // A table with a row per tag names each post several times.
        let mut seen = HashSet::new();
        records.retain(|(user, _, post)| seen.insert((user.clone(), post.link.clone(), post.time)));
        let by_user: Vec<&[(String, String, Post)]> = records.chunk_by(|a, b| a.0 == b.0).collect();
        let mut known = HashMap::new();
        for name in HashSet::<&str>::from_iter(records.iter().map(|(user, ..)| user.as_str())) {
            known.extend(view.user_shown_as(name)?.map(|user| (name, user)));
        }
        let mut newcomers =
            records.iter().map(|(user, ..)| user.as_str()).filter(|user| !known.contains_key(user));
        if let Some(first) = newcomers.next() {
            let rows = count(1 + newcomers.count(), "row");
            context.ui.warn(format!(
                "{rows} with a user whom the store lacks, such as `{first}`, got a newcomer's tags"
            ));
        }
        let tagger = self.question.prepare(view)?;
        let work = |piece: std::ops::Range<usize>| {
            let posts = by_user[piece.start];
            let user = known.get(&*posts[0].0).cloned().unwrap_or_else(|| User::newcomer(&posts[0].0));
            context.format.encode(posts.iter().map(|(_, source, post)| tagger.tags(&user, source, post)))
        };
        let bar = context.ui.bar("suggesting", by_user.len() as u64);
        in_order(by_user.len(), 1, &bar, work, |rows| report.append(rows?))
    }
}
