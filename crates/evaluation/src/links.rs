//! How well a ranker finds the links that people went on to save.

use std::sync::Arc;

use rayon::prelude::*;
use tagcube_recommender::sparse::{Accumulator, IdVec, Vector, ratio, with_ids};
use tagcube_recommender::{Case, Cube, Kind, LinkId, LinkRanker, Profile, Recommender, Scope, TagId, UserId};

use crate::error::{EmptyStep, Error};
use crate::experiment::Experiment;
use crate::figures::{Figures, Outcome, Soft};
use crate::metrics::harmonic_mean;
use crate::pool::same_page;
use crate::task::Task;

/// The task of recommending links: the users to evaluate, and each user's targets.
pub struct LinkTask<'a> {
    pub(crate) experiment: &'a Experiment,
    /// In the training cube's ids, by user.
    pub(crate) cases: Vec<Case>,
    /// The links that may be listed.
    pub(crate) scope: Scope,
    /// Each training link's id in the test cube.
    in_test: IdVec<LinkId, Option<LinkId>>,
    /// Each training link's rank by popularity, from 1.
    places: IdVec<LinkId, u32>,
}

/// One user's list, with how close each link is to a target.
pub(crate) struct ScoredList {
    links: Vec<LinkId>,
    /// For each link: 1 for a hit, and otherwise its highest cosine in tags with a target.
    likeness: Vec<f64>,
}

impl Experiment {
    /// A user's targets are their test links that they had not saved, of the kind that the design names.
    ///
    /// # Errors
    /// [`Error::NothingToEvaluate`] if no user has both a training post and a target.
    pub fn link_task(&self) -> Result<LinkTask<'_>, Error> {
        let (train, test) = (self.train(), self.test());
        let scope = self.pooled_at.map_or_else(Scope::default, |time| Scope::since(train, time));
        let known = |link| match self.pooled_at {
            None => train.same_link(test, link),
            Some(_) => same_page(train, test, link).filter(|&link| scope.includes(link)),
        };
        let in_train: IdVec<LinkId, _> = test.links().map(known).collect();
        let mut in_test = IdVec::from(vec![None; train.len(Kind::Link)]);
        for (link, known) in in_train.entries() {
            known.inspect(|&known| in_test[known] = Some(link));
        }
        let in_both: Vec<_> =
            test.users().filter_map(|user| Some((train.user(test.name(user))?, user))).collect();
        let case = |&(user, test_user): &(UserId, UserId)| {
            let known = test.links_of(test_user).iter().filter_map(|&link| in_train[link]);
            let profile = Profile::of_user(train, user);
            Case::new(user, known.filter(|&link| !profile.has_page(train, link)))
        };
        let cases: Vec<Case> = in_both.iter().filter_map(case).collect();
        if cases.is_empty() {
            let step = match self.pooled_at {
                _ if in_both.is_empty() => EmptyStep::Users,
                Some(_) => EmptyStep::NewLinks,
                None => EmptyStep::Targets,
            };
            return Err(Error::NothingToEvaluate(step));
        }
        let mut places = IdVec::from(vec![0; in_test.len()]);
        (1..).zip(train.by_popularity()).for_each(|(place, &link)| places[link] = place);
        Ok(LinkTask { experiment: self, cases, scope, in_test, places })
    }
}

impl Task for LinkTask<'_> {
    type Ranker = LinkRanker;

    fn cases(&self) -> usize {
        self.cases.len()
    }

    fn measure(
        &self,
        ranker: &LinkRanker,
        ks: &[usize],
        done: impl Fn() + Sync,
    ) -> Result<(Vec<Figures>, Option<String>), tagcube_recommender::Error> {
        let recommender = Recommender::new(&self.experiment.train, ranker)?;
        let deepest = ks.iter().copied().max().unwrap_or(0);
        let judge = |case: &Case| {
            let links = recommender.links(&Profile::of_user(self.train(), case.user), deepest, &self.scope);
            done();
            self.judge(links, case)
        };
        let lists: Vec<ScoredList> = self.cases.par_iter().map(judge).collect();
        Ok((self.figures(&ranker.to_string(), &lists, ks), recommender.remark()))
    }
}

impl LinkTask<'_> {
    /// The training cube, whose ids this task uses.
    pub fn train(&self) -> &Cube {
        self.experiment.train()
    }

    /// Every pair of an evaluated user and one of their targets.
    pub fn targets(&self) -> impl Iterator<Item = (UserId, LinkId)> {
        self.cases.iter().flat_map(|case| case.targets.iter().map(|&link| (case.user, link)))
    }

    /// The links that a list may hold, unless its user has them.
    pub fn candidates(&self) -> impl Iterator<Item = LinkId> {
        self.train().links().filter(|&link| self.scope.includes(link))
    }

    pub(crate) fn judge(&self, links: Vec<LinkId>, case: &Case) -> ScoredList {
        let mut by_tag: Vec<(TagId, u32, f64)> = Vec::new();
        for (at, &target) in with_ids(&case.targets) {
            by_tag.extend(self.test_tags(target).into_iter().map(|(tag, weight)| (tag, at, weight)));
        }
        by_tag.sort_by_key(|&(tag, ..)| tag);
        let likeness = |link| {
            let mut kernels = Accumulator::new(case.targets.len());
            for (tag, weight) in self.test_tags(link) {
                let from = by_tag.partition_point(|&(other, ..)| other < tag);
                let tagged = by_tag[from..].iter().take_while(|&&(other, ..)| other == tag);
                kernels.add_each(tagged.map(|&(_, target, other_weight)| (target, weight * other_weight)));
            }
            kernels.take_unsorted().iter().map(|&(_, kernel)| kernel).fold(0.0, f64::max)
        };
        let likeness =
            links.iter().map(|&link| if case.is_target(link) { 1.0 } else { likeness(link) }).collect();
        ScoredList { links, likeness }
    }

    /// A training link's tags in the test part, as a unit vector.
    fn test_tags(&self, link: LinkId) -> Vector<TagId> {
        let Some(row) = self.in_test[link].map(|link| self.experiment.test().tags_on(link)) else {
            return Vec::new();
        };
        let length = row.square().sqrt();
        row.iter().map(|(tag, users)| (tag, users / length)).collect()
    }

    /// `lists` has one list for each case.
    pub(crate) fn figures(&self, ranker: &str, lists: &[ScoredList], ks: &[usize]) -> Vec<Figures> {
        let outcome = |(list, case): (&ScoredList, &Case)| Outcome {
            user: self.train().name(case.user).into(),
            lists: vec![(list.links.iter().map(|&link| case.is_target(link)).collect(), case.targets.len())],
        };
        let outcomes: Arc<[Outcome]> = lists.iter().zip(&self.cases).map(outcome).collect();
        let at = |&k: &usize| {
            let mut figures = Figures::new(ranker, k, &outcomes, self.experiment.record().seed);
            figures.soft = Some(self.soft(lists, k));
            figures
        };
        ks.par_iter().map(at).collect()
    }

    fn soft(&self, lists: &[ScoredList], k: usize) -> Soft {
        let (mut similarity, mut revcall) = (0.0, 0.0);
        let mut shown = IdVec::from(vec![false; self.places.len()]);
        for (list, case) in lists.iter().zip(&self.cases) {
            similarity += list.likeness.iter().take(k).sum::<f64>() / k as f64;
            revcall +=
                self.revcall(list.links.iter().take(k).filter(|&&link| case.is_target(link)), &case.targets);
            list.links.iter().take(k).for_each(|&link| shown[link] = true);
        }
        let coverage = shown.iter().filter(|&&shown| shown).count() as f64 / self.candidates().count() as f64;
        let (similarity, revcall) = (similarity / lists.len() as f64, revcall / lists.len() as f64);
        Soft { similarity, revcall, f1: harmonic_mean(similarity, revcall), coverage }
    }

    /// Recall that values a little-known link above a popular one (Bertini, section 6.3).
    fn revcall<'a>(&self, found: impl Iterator<Item = &'a LinkId>, targets: &[LinkId]) -> f64 {
        let place = |&link: &LinkId| u64::from(self.places[link]);
        match (found.map(place).sum::<u64>(), targets.iter().map(place).sum::<u64>()) {
            (0, _) => 0.0,
            (found, all) if found == all => 1.0,
            (found, all) => ratio((found as f64).ln(), (all as f64).ln()),
        }
    }
}
