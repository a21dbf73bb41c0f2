//! How well a ranker finds the tags that people went on to give.

use std::sync::Arc;

use rayon::prelude::*;
use tagcube_recommender::{Profile, Saved, Subject, Suggester, TagId, TagRanker};

use crate::error::{EmptyStep, Error};
use crate::experiment::Experiment;
use crate::figures::{Figures, Outcome};
use crate::task::Task;

/// The task of predicting the tags of each tagged test post.
pub struct TagTask<'a> {
    experiment: &'a Experiment,
    /// Ordered by user.
    posts: Vec<Saved<'a>>,
}

impl Experiment {
    /// Every tagged test post is a case. All its tags are targets, even those that are not in the training part.
    ///
    /// # Errors
    /// [`Error::NothingToEvaluate`] if no test post has a tag.
    pub fn tag_task(&self) -> Result<TagTask<'_>, Error> {
        let posts: Vec<Saved> = self.test().posts().filter(|post| !post.tags.is_empty()).collect();
        if posts.is_empty() {
            return Err(Error::NothingToEvaluate(EmptyStep::Tags));
        }
        Ok(TagTask { experiment: self, posts })
    }
}

impl Task for TagTask<'_> {
    type Ranker = TagRanker;

    fn cases(&self) -> usize {
        self.posts.len()
    }

    fn measure(
        &self,
        ranker: &TagRanker,
        ks: &[usize],
        done: impl Fn() + Sync,
    ) -> Result<(Vec<Figures>, Option<String>), tagcube_recommender::Error> {
        let (index, test, record) =
            (&self.experiment.train, self.experiment.test(), self.experiment.record());
        let train = index.cube();
        let suggester = Suggester::new(index, ranker);
        let deepest = ks.iter().copied().max().unwrap_or(0);
        let judge = |profile: &Profile, post: &Saved| -> Vec<bool> {
            let subject = Subject::of_other_cube(train, test, post);
            let given: foldhash::HashSet<TagId> =
                post.tags.iter().filter_map(|&tag| train.tag(test.name(tag))).collect();
            done();
            suggester.suggest(profile, &subject, deepest).iter().map(|(tag, _)| given.contains(tag)).collect()
        };
        let of_user = |posts: &[Saved]| {
            let user = test.name(posts[0].user);
            let profile = train.user(user).map(|user| Profile::of_user(train, user)).unwrap_or_default();
            Outcome {
                user: user.into(),
                lists: posts.iter().map(|post| (judge(&profile, post), post.tags.len())).collect(),
            }
        };
        let outcomes: Arc<[Outcome]> =
            self.posts.par_chunk_by(|a, b| a.user == b.user).map(of_user).collect();
        Ok((ks.iter().map(|&k| Figures::new(&ranker.to_string(), k, &outcomes, record.seed)).collect(), None))
    }
}
