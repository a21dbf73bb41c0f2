//! Evaluates a run, which is a table of another tool's scores, in the same way as a ranker.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use tagcube_recommender::sparse::Id;
use tagcube_recommender::{Error, LinkId, Profile};

use crate::figures::Figures;
use crate::links::LinkTask;

/// The limit on a run's rows, which take 16 bytes each. Only each user's best few hundred links matter.
const MOST_SCORES: usize = 100_000_000;

/// Why a row of a run is skipped. The rows below it move up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    /// The row's user is not in the training part.
    UnknownUser,
    /// The row's link is not in the training part, or is an id that several sources have.
    UnknownLink,
    /// The row's score is NaN.
    NotANumber,
    /// The targets are new links, and this is an old one.
    NotACandidate,
    /// The user has that page in the training part.
    AlreadySaved,
    /// Another row scores that page at least as high for that user.
    Duplicate,
}

/// Counts of a run's rows and of its problems.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunReport {
    /// The total number of rows.
    pub rows: usize,
    /// For each flaw, the number of rows with it, and the user and link of the first. A row counts only under its
    /// first flaw.
    pub flaws: BTreeMap<Flaw, (usize, [String; 2])>,
    /// How many evaluated users have no link in the run. Each scores 0.
    pub missing_users: usize,
    /// How many users have some links but fewer than the greatest depth, although there were more candidates.
    pub short_lists: usize,
    /// How many rows have a link that is only in the test part, which the run's model should never have seen.
    pub from_test_part: usize,
}

/// Collects another tool's scores for a [`LinkTask`].
pub struct Run<'a> {
    task: &'a LinkTask<'a>,
    /// The scored links of each user of the training part.
    scores: Vec<Vec<(f64, LinkId)>>,
    report: RunReport,
}

impl<'a> Run<'a> {
    /// An empty run.
    pub fn new(task: &'a LinkTask<'a>) -> Self {
        Self {
            task,
            scores: task.train().users().map(|_| Vec::new()).collect(),
            report: RunReport::default(),
        }
    }

    /// Adds a row. The link may be in any spelling, and the score may be negative.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past 100 million rows.
    pub fn add(&mut self, user: &str, link: &str, score: f64) -> Result<(), Error> {
        self.report.rows += 1;
        if self.report.rows > MOST_SCORES {
            return Err(Error::TooLarge(
                "a run may have 100 million rows; keep only each user's best links".into(),
            ));
        }
        let train = self.task.train();
        let known = train.typed_link(link).ok().flatten().or_else(|| train.page(link, ""));
        let is_tested = || self.task.experiment.test().typed_link(link).is_ok_and(|link| link.is_some());
        self.report.from_test_part += usize::from(known.is_none() && is_tested());
        let flaw = match (train.user(user), known) {
            (None, _) => Flaw::UnknownUser,
            (_, None) => Flaw::UnknownLink,
            _ if score.is_nan() => Flaw::NotANumber,
            (_, Some(link)) if !self.task.scope.includes(link) => Flaw::NotACandidate,
            (Some(user), Some(link)) => {
                // Adding 0 makes -0 tie with 0.
                self.scores[user.index()].push((score + 0.0, link));
                return Ok(());
            }
        };
        self.report.note(flaw, [user, link]);
        Ok(())
    }

    /// The run's figures at each depth in `ks`. Ties are broken as for a ranker, but a short list is not filled.
    pub fn measure(self, name: &str, ks: &[usize]) -> (Vec<Figures>, RunReport) {
        let Self { task, scores, mut report } = self;
        let (train, deepest) = (task.train(), ks.iter().copied().max().unwrap_or(0));
        let pages_in = |links: &mut dyn Iterator<Item = LinkId>| {
            HashSet::from_iter(
                links.filter(|&link| task.scope.includes(link)).map(|link| train.page_of(link)),
            )
            .len()
        };
        let candidates = pages_in(&mut task.candidates());
        let (mut cases, mut lists) = (task.cases.iter().peekable(), Vec::new());
        for (user, mut scores) in train.users().zip(scores) {
            let tie_break = |link| (Reverse(train.savers(link).len()), link);
            scores.sort_unstable_by(|a, b| {
                b.0.total_cmp(&a.0).then_with(|| tie_break(a.1).cmp(&tie_break(b.1)))
            });
            let (profile, mut pages, mut links) =
                (Profile::of_user(train, user), HashSet::default(), Vec::new());
            for (_, link) in scores {
                if profile.has_page(train, link) {
                    report.note(Flaw::AlreadySaved, [train.name(user), train.name(link)]);
                } else if !pages.insert(train.page_of(link)) {
                    report.note(Flaw::Duplicate, [train.name(user), train.name(link)]);
                } else if links.len() < deepest {
                    links.push(link);
                }
            }
            if let Some(case) = cases.next_if(|case| case.user == user) {
                report.missing_users += usize::from(links.is_empty());
                let to_rank = candidates.saturating_sub(pages_in(&mut train.links_of(user).iter().copied()));
                report.short_lists += usize::from((1..deepest.min(to_rank)).contains(&links.len()));
                lists.push(task.judge(links, case));
            }
        }
        (task.figures(name, &lists, ks), report)
    }
}

impl RunReport {
    fn note(&mut self, flaw: Flaw, row: [&str; 2]) {
        self.flaws.entry(flaw).or_insert_with(|| (0, row.map(String::from))).0 += 1;
    }
}
