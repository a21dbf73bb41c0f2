//! From a corpus to a training part and a test part.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use tagcube_recommender::Error::Invalid;
use tagcube_recommender::{AnyId, Corpus, Cube, Index, Saved, SentenceModel, Settings};

use crate::error::{EmptyStep, Error};
use crate::parts::{both, selected, untested};
use crate::pool::pool;
use crate::record::{Record, fingerprint};
use crate::selection::Selection;
use crate::split::Split;

/// Where the test part comes from.
#[derive(Clone, Copy, Default)]
pub enum Testing<'a> {
    /// The default split: at the day that has 80% of the posts before it, or `last:20%` if no post is dated.
    #[default]
    Usual,
    /// This split of the corpus.
    Split(Split),
    /// A separate set of test posts. The corpus is the training part, minus any post that is also in this set.
    Against(&'a dyn Corpus),
}

/// Which of a user's test links a ranker should find.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Targets {
    /// Links that other users saved in the training part. Every training link is a candidate.
    #[default]
    Shared,
    /// Links that are not in the training part. All users' new links are the candidates, and are added to the
    /// training part as posts of made-up users.
    New {
        /// Whether the new links keep their tags. This can leak the answer, because the tested user wrote those
        /// tags.
        keep_tags: bool,
    },
}

/// How a validation part is cut from the training part.
#[derive(Clone, Copy)]
pub enum Validation {
    /// In the same way as the test part: by the same `last:` split, or by date at 80%. A separate test set counts
    /// as a split by date if none of its posts is earlier than a training post. Otherwise the split given here is
    /// used.
    AsTest(Split),
    /// By this split.
    Split(Split),
}

/// How to set up an experiment.
#[derive(Clone, Copy, Default)]
pub struct Design<'a> {
    /// Where the test part comes from.
    pub testing: Testing<'a>,
    /// Keep only the users, links and tags that appear at least this long before the split date and this long after
    /// it.
    pub active: Option<Duration>,
    /// Keep only the p-core: the users, links and tags that occur with at least this many of each other kind.
    pub core: Option<usize>,
    /// Which links are the targets. It has no effect on the tag task.
    pub targets: Targets,
    /// The validation split, which is needed to tune a ranker's settings.
    pub validation: Option<Validation>,
    /// Seeds the order of posts with equal times, the shuffling of new links, and the bootstrap.
    pub seed: u64,
}

/// A training part and a test part, on which any number of rankers can be compared.
pub struct Experiment {
    pub(crate) train: Index,
    test: Cube,
    /// If the targets are new links, the time of the made-up users' posts. It is later than every training post.
    pub(crate) pooled_at: Option<i64>,
    validation: Option<Box<Experiment>>,
    record: Record,
}

impl Experiment {
    /// Selects and splits the posts, and builds a cube of each part. `now` is in Unix seconds.
    ///
    /// # Errors
    /// [`Error::NothingToEvaluate`] names the step that left nothing; [`Invalid`] is for `active`
    /// without a date.
    pub fn new(corpus: &dyn Corpus, settings: &Settings, design: &Design, now: i64) -> Result<Self, Error> {
        let build = |corpus: &dyn Corpus| Cube::build(corpus, settings, now);
        let against = if let Testing::Against(test) = design.testing { Some(test) } else { None };
        let (tested, overlaps) = (against.map(build).transpose()?, Cell::new(false));
        let untested = tested.as_ref().map(|tested| untested(corpus, tested, &overlaps));
        let corpus = untested.as_ref().map_or(corpus, |untested| untested as &dyn Corpus);
        let whole = against.map_or_else(|| build(corpus), |test| build(&both(corpus, test)))?;
        let (selection, split) = select(&whole, design)?;
        let tests = split.map(|split| split.tests(&whole, |post| selection.has_post(post), design.seed));
        let tests = tests.as_ref();
        let part = |corpus, is_test: bool| {
            selected(corpus, &whole, &selection, move |post: &Saved| {
                tests.is_none_or(|tests| tests[post.id] == is_test)
            })
        };
        let training = part(corpus, false);
        let (mut train, test) = (build(&training)?, build(&part(against.unwrap_or(corpus), true))?);
        // The whole corpus and the split determine both parts. With a separate test set, each part is hashed.
        let hash = if split.is_some() { fingerprint(&[&whole]) } else { fingerprint(&[&train, &test]) };
        let mut record = record(hash, settings, design, split, overlaps.get());
        match (train.post_count(), test.post_count()) {
            (0, _) => return Err(Error::NothingToEvaluate(EmptyStep::Training(record.split))),
            (_, 0) => return Err(Error::NothingToEvaluate(EmptyStep::Test(record.split))),
            _ => {}
        }
        let validation = design.validation.map(|validation| {
            let testing = validation.testing(split, &train, &test);
            let design = Design { testing, targets: design.targets, seed: design.seed, ..Design::default() };
            Self::new(&training, settings, &design, now).map_err(Error::in_validation)
        });
        let validation = validation.transpose()?.map(Box::new);
        record.settings.extend(validation.iter().map(|inner| format!(" validation={}", inner.record.split)));
        let mut pooled_at = None;
        if let Targets::New { keep_tags } = design.targets {
            let time = *pooled_at.insert(train.newest().unwrap_or(0) + 1);
            train = build(&both(&training, &pool(&train, &test, time, keep_tags, design.seed)))?;
        }
        Ok(Self { train: Index::new(train), test, pooled_at, validation, record })
    }

    /// Gives `blend` a sentence model, and adds the model's name to the record.
    pub fn with_sentence_model(mut self, name: &str, model: Arc<dyn SentenceModel>) -> Self {
        self.record.settings += &format!(" model={name}");
        let validation =
            self.validation.map(|inner| Box::new(inner.with_sentence_model(name, model.clone())));
        Self { train: self.train.with_sentence_model(model), validation, ..self }
    }

    /// The same experiment within the training part, if the design asks for one.
    pub fn validation(&self) -> Option<&Self> {
        self.validation.as_deref()
    }

    /// The training part. If the targets are new links, it includes the made-up users' posts.
    pub fn train(&self) -> &Cube {
        self.train.cube()
    }

    /// Whether a training post belongs to one of the made-up users who hold the new links.
    pub fn is_pooled(&self, post: &Saved) -> bool {
        self.pooled_at.is_some() && post.time == self.pooled_at
    }

    /// The test part, which has ids of its own.
    pub fn test(&self) -> &Cube {
        &self.test
    }

    /// The name of a user, link or tag of the test part, spelt as in the training part if that has it too.
    pub fn test_name(&self, id: impl Into<AnyId>) -> &str {
        let (train, id) = (self.train(), id.into());
        let link = id.link().and_then(|link| train.same_link(&self.test, link)).map(AnyId::from);
        let known = link.or_else(|| train.tag(self.test.name(id.tag()?)).map(AnyId::from));
        known.map_or(self.test.name(id), |known| train.name(known))
    }

    /// The information needed to repeat this experiment.
    pub fn record(&self) -> &Record {
        &self.record
    }
}

impl Validation {
    fn testing(self, split: Option<Split>, train: &Cube, test: &Cube) -> Testing<'static> {
        let is_later = || train.newest().is_some() && test.posts().all(|post| post.time >= train.newest());
        match (self, split) {
            (Self::Split(split), _) => Testing::Split(split),
            (_, Some(Split::Date(_))) => Testing::Usual,
            (_, Some(split)) => Testing::Split(split),
            (_, None) if is_later() => Testing::Usual,
            (Self::AsTest(otherwise), None) => Testing::Split(otherwise),
        }
    }
}

/// The selected posts, and the split to apply to them.
fn select(whole: &Cube, design: &Design) -> Result<(Selection, Option<Split>), Error> {
    let split_of = |selection: &Selection| match design.testing {
        Testing::Usual => {
            let times = whole.posts().filter(|post| selection.has_post(post)).filter_map(|post| post.time);
            Split::at_four_fifths(times.collect()).or(Some(Split::LastPercent(20.0)))
        }
        Testing::Split(split) => Some(split),
        Testing::Against(_) => None,
    };
    let check =
        |selection: &Selection, step: EmptyStep| match whole.posts().any(|post| selection.has_post(&post)) {
            true => Ok(()),
            false => Err(Error::NothingToEvaluate(step)),
        };
    let mut selection = Selection::all(whole);
    check(&selection, EmptyStep::Corpus)?;
    let mut settled = None;
    if let Some(margin) = design.active {
        let dated = split_of(&selection).and_then(|split| Some((split, split.midnight()?)));
        let (split, midnight) =
            dated.ok_or_else(|| Invalid("selecting by activity needs a split by date".into()))?;
        let margin = i64::try_from(margin.as_secs()).unwrap_or(i64::MAX);
        selection.keep_active(whole, midnight.saturating_sub(margin)..midnight.saturating_add(margin));
        check(&selection, EmptyStep::Active(split.to_string()))?;
        settled = Some(split);
    }
    if let Some(least) = design.core {
        selection.keep_core(whole, least);
        check(&selection, EmptyStep::Core(least))?;
    }
    let split = settled.or_else(|| split_of(&selection));
    Ok((selection, split))
}

fn record(
    corpus: String,
    settings: &Settings,
    design: &Design,
    split: Option<Split>,
    overlaps: bool,
) -> Record {
    let words = [
        Some(format!("fold_case={}", settings.fold_case)),
        settings.include_private.then(|| "include_private=true".to_owned()),
        settings.half_life.map(|span| format!("half_life={}s", span.as_secs())),
        design.active.map(|span| format!("active={}s", span.as_secs())),
        design.core.map(|least| format!("core={least}")),
        match design.targets {
            Targets::New { keep_tags } => Some(format!("task=new-links keep_tags={keep_tags}")),
            Targets::Shared => None,
        },
    ];
    let caveats = [
        matches!(split, Some(Split::LastPercent(_) | Split::LastPosts(_)))
            .then_some("a last: split trains on other people's future, which real use never sees"),
        (design.active.is_some() || design.core.is_some())
            .then_some("the selection looked at both parts, so it knew what would stay in use"),
        (design.targets == Targets::New { keep_tags: true })
            .then_some("the new links have the tags of the very users who should find them"),
        overlaps.then_some("the store has some of the test posts too, and they were left out of training"),
    ];
    Record {
        version: env!("CARGO_PKG_VERSION"),
        corpus,
        split: split.map_or_else(|| "file".into(), |split| split.to_string()),
        seed: design.seed,
        settings: words.into_iter().flatten().collect::<Vec<_>>().join(" "),
        caveats: caveats.into_iter().flatten().collect(),
    }
}
