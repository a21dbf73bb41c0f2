//! Another tool's scores, judged as a ranker's are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use tagcube_recommender::sparse::Id;
use tagcube_recommender::{Error, LinkId, Profile};

use crate::figures::Figures;
use crate::links::LinkTask;

/// They take 16 bytes each. The best few hundred links of each user are all that is ever read.
const MOST_SCORES: usize = 100_000_000;

/// Why a row of a run is passed over. The rows below it move up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    /// The training part lacks its user.
    UnknownUser,
    /// The training part lacks its link, or has that id in several sources.
    UnknownLink,
    /// Its score is not a number.
    NotANumber,
    /// The targets are new links, and this is an old one.
    NotACandidate,
    /// The user has that page in the training part.
    AlreadySaved,
    /// Another row scores that page at least as high for that user.
    Duplicate,
}

/// What became of a run's rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunReport {
    /// All of them.
    pub rows: usize,
    /// How many had each flaw, with the user and the link of the first. A row counts under its first flaw.
    pub flaws: BTreeMap<Flaw, (usize, [String; 2])>,
    /// The users who count and are left without any link. Each scores 0.
    pub missing_users: usize,
    /// The others who are left with fewer links than the greatest depth, although there were more to rank.
    pub short_lists: usize,
    /// The rows with a link that only the test part has, which the run's model should never have met.
    pub from_test_part: usize,
}

/// Scores that are being gathered for a [`LinkTask`].
pub struct Run<'a> {
    task: &'a LinkTask<'a>,
    /// For each user of the training part.
    scores: Vec<Vec<(f64, LinkId)>>,
    report: RunReport,
}

impl<'a> Run<'a> {
    /// With no score yet.
    pub fn new(task: &'a LinkTask<'a>) -> Self {
        Self {
            task,
            scores: task.train().users().map(|_| Vec::new()).collect(),
            report: RunReport::default(),
        }
    }

    /// Takes a row. The link may be in any spelling, and the score of any sign.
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

    /// Its figures at each depth in `ks`. Ties go as a ranker's do, but nothing fills a short list.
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
