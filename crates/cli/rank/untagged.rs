//! `suggest-tags --untagged`.

use std::io::Write;
use std::path::Path;

use tagcube_query::{Freshness, LEAST_CHANCE, TagForPost, View};

use crate::context::Context;
use crate::dataset::with_any_view;
use crate::output::{Format, Report, Sink, shown};
use crate::ui::count;

#[derive(clap::Args)]
pub struct UntaggedArgs {
    /// Suggest likely tags for each of your untagged posts. The score is the probability that the tag is right,
    /// calibrated on your tagged posts
    #[arg(long, group = "many", conflicts_with_all = ["user", "link", "title", "ranker"])]
    pub untagged: bool,
    /// With --untagged: for this user's posts [default: me]
    #[arg(long = "user", value_name = "USER", requires = "untagged", conflicts_with_all = ["user", "batch"])]
    owner: Option<String>,
    /// With --untagged: suggest only tags with at least this probability
    #[arg(long, value_name = "P", default_value_t = LEAST_CHANCE, requires = "untagged", value_parser = chance)]
    min_score: f32,
}

fn chance(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|chance| (0.0..=1.0).contains(chance)).ok_or("write a number from 0 to 1")
}

impl UntaggedArgs {
    pub fn run(&self, context: &Context, n: usize, output: Option<&Path>) -> anyhow::Result<()> {
        context.store()?;
        with_any_view(context, Freshness::Current, |view| self.answer(context, &view, n, output))
    }

    fn answer(&self, context: &Context, view: &View, n: usize, output: Option<&Path>) -> anyhow::Result<()> {
        let person = view.own_person(self.owner.as_deref())?;
        let user = view.user(self.owner.as_ref().unwrap_or(&person.name))?;
        let spinner = context.ui.spinner("suggesting");
        let mut posts = view.untagged(&user, n, self.min_score)?;
        drop(spinner);
        let untagged = posts.len();
        posts.retain(|tags| !tags.is_empty());
        let note = match (untagged, posts.len()) {
            (0, _) => format!("{} has no post without a tag.", user.name),
            (_, sure) if sure == untagged => format!("Tags for all {}.", count(untagged, "untagged post")),
            (_, 0) => format!(
                "No tags for {}: your tagged posts give no evidence that a suggestion would be right. Tag some more \
                 by hand, or list unchecked guesses with --min-score 0.",
                count(untagged, "untagged post")
            ),
            (_, sure) => format!(
                "Tags for {sure} of {}. For the others, none is likely enough; a lower --min-score guesses more.",
                count(untagged, "untagged post")
            ),
        };
        if context.format == Format::Table {
            let mut sink = Sink::open(output)?;
            posts.iter().try_for_each(|tags| writeln!(sink, "{}", listed(tags)))?;
            sink.finish()?;
        } else {
            let mut report = Report::of::<TagForPost>(context.format, output)?;
            report.append(context.format.encode(posts)?)?;
            report.finish()?;
        }
        context.ui.note(note);
        Ok(())
    }
}

fn listed(tags: &[TagForPost]) -> String {
    let sure = tags.iter().map(|row| format!("{} {:.0}%", shown(&row.tag), (100.0 * row.score).min(99.0)));
    let post = tags.iter().take(1).flat_map(|row| [shown(row.label.trim()), shown(&row.link)]);
    let lines = post.chain([Vec::from_iter(sure).join(", ")]);
    Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n  ")
}
