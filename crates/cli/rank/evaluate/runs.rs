//! `evaluate --run`: another tool's scores.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::anyhow;
use tagcube_evaluation::{Figures, Flaw, LinkTask, Run, RunReport};
use tagcube_importer::read_scores;
use tagcube_posts::Encoding;

use crate::import_messages::explain;
use crate::output::shown;
use crate::ui::count;

#[derive(Clone)]
pub struct RunFile {
    pub name: String,
    path: PathBuf,
}

impl FromStr for RunFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').filter(|(name, path)| !name.trim().is_empty() && !path.is_empty());
        parts
            .map(|(name, path)| Self { name: name.trim().into(), path: path.into() })
            .ok_or("write NAME=FILE, as in als=scores.csv")
    }
}

impl RunFile {
    /// The run's figures, and a warning for each of its problems.
    pub fn measure(
        &self,
        task: &LinkTask,
        ks: &[usize],
        encoding: Option<&'static Encoding>,
    ) -> anyhow::Result<(Vec<Figures>, Vec<String>)> {
        let mut run = Run::new(task);
        let add = |user: &str, link: &str, score| {
            run.add(user, link, score).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        };
        if let ControlFlow::Break(error) =
            read_scores(&self.path, encoding, add).map_err(|error| anyhow!(explain(&error)))?
        {
            return Err(anyhow!("{}: {error}", self.path.display()));
        }
        let (figures, report) = run.measure(&self.name, ks);
        Ok((
            figures,
            sentences(&report, ks.iter().copied().max().unwrap_or(0))
                .map(|sentence| format!("{}: {sentence}", shown(&self.name)))
                .collect(),
        ))
    }
}

fn sentences(report: &RunReport, deepest: usize) -> impl Iterator<Item = String> {
    let &RunReport { rows, ref flaws, missing_users, short_lists, from_test_part } = report;
    let flawed = flaws.iter().map(move |(flaw, (flawed, [user, link]))| {
        let (what, example) = match flaw {
            Flaw::UnknownUser => ("an unknown user", user),
            Flaw::UnknownLink => ("an unknown link", link),
            Flaw::NotANumber => ("a score that is NaN", link),
            Flaw::NotACandidate => ("a link that is not new", link),
            Flaw::AlreadySaved => ("a link that the user already has", link),
            Flaw::Duplicate => ("a duplicate of a link that scores at least as high", link),
        };
        let example = shown(&String::from_iter(example.chars().take(80)));
        format!(
            "passed over {} with {what}, of {}, such as `{example}`",
            count(*flawed, "row"),
            count(rows, "row")
        )
    });
    let others = [
        (from_test_part > 0).then(|| {
            format!(
                "{} with a link that only the test part has; if it was trained on another split, its figures are too high",
                count(from_test_part, "row")
            )
        }),
        (missing_users > 0).then(|| format!("no link for {}; each counts as a miss", count(missing_users, "user"))),
        (short_lists > 0).then(|| {
            format!("fewer than {deepest} links for {}; nothing fills a short list", count(short_lists, "user"))
        }),
    ];
    flawed.chain(others.into_iter().flatten())
}
