//! From a corpus to a training part and a test part.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use tagcube_recommender::Error::Invalid;
use tagcube_recommender::{AnyId, Corpus, Cube, Index, Saved, SentenceModel, Settings};

use crate::error::{Emptied, Error};
use crate::parts::{both, selected, untested};
use crate::pool::pool;
use crate::record::{Record, fingerprint};
use crate::selection::Selection;
use crate::split::Split;

/// Where the test part comes from.
#[derive(Clone, Copy, Default)]
pub enum Testing<'a> {
    /// The day with 80% of posts before it, or `last:20%` if no post is dated.
    #[default]
    Usual,
    /// A part of the corpus.
    Split(Split),
    /// Other posts. The corpus trains, without any of these that it has too.
    Against(&'a dyn Corpus),
}

/// Which of a user's test links are to be found.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Targets {
    /// Those that others have in the training part, among all of its links.
    #[default]
    Shared,
    /// Those that nobody has there, among everyone's such links, which join it as strangers' posts.
    New {
        /// Whether they keep their tags, which are in the words of the very user who is asked about.
        keep_tags: bool,
    },
}

/// How a validation part is cut from the training part.
#[derive(Clone, Copy)]
pub enum Validation {
    /// By the same `last:` split, or by date at four fifths. Other posts count as a split by date if none is earlier
    /// than a training post, and else as the split given here.
    AsTest(Split),
    /// By this split.
    Split(Split),
}

/// How to set up an experiment.
#[derive(Clone, Copy, Default)]
pub struct Design<'a> {
    /// Where the test part comes from.
    pub testing: Testing<'a>,
    /// Keep only what was seen at least this long before a date split, and this long after it.
    pub active: Option<Duration>,
    /// Keep only what meets at least this many of both other kinds.
    pub core: Option<usize>,
    /// For links.
    pub targets: Targets,
    /// For choosing settings.
    pub validation: Option<Validation>,
    /// Orders equal times, deals new links, and draws the bootstrap's samples.
    pub seed: u64,
}

/// A training part and a test part, on which any number of rankers can be compared.
pub struct Experiment {
    pub(crate) train: Index,
    test: Cube,
    /// When the strangers saved the new links, if those are the targets. It is after every training post.
    pub(crate) pooled_at: Option<i64>,
    validation: Option<Box<Experiment>>,
    record: Record,
}

impl Experiment {
    /// Selects, splits, and builds a cube of each part. `now` is in Unix seconds.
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
        // The whole and a split fix both parts. Against other posts, it matters which side a post is on.
        let hash = if split.is_some() { fingerprint(&[&whole]) } else { fingerprint(&[&train, &test]) };
        let mut record = record(hash, settings, design, split, overlaps.get());
        match (train.post_count(), test.post_count()) {
            (0, _) => return Err(Error::NothingToEvaluate(Emptied::Training(record.split))),
            (_, 0) => return Err(Error::NothingToEvaluate(Emptied::Test(record.split))),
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

    /// Lets `blend` ask a sentence model, which the record then has under this name.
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

    /// The training part, with the strangers' posts if the targets are new links.
    pub fn train(&self) -> &Cube {
        self.train.cube()
    }

    /// Whether a post of the training part is a made-up stranger's.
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

    /// What it takes to repeat this experiment.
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

/// What is kept, and the split to make of it.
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
        |selection: &Selection, step: Emptied| match whole.posts().any(|post| selection.has_post(&post)) {
            true => Ok(()),
            false => Err(Error::NothingToEvaluate(step)),
        };
    let mut selection = Selection::all(whole);
    check(&selection, Emptied::Corpus)?;
    let mut settled = None;
    if let Some(margin) = design.active {
        let dated = split_of(&selection).and_then(|split| Some((split, split.midnight()?)));
        let (split, midnight) =
            dated.ok_or_else(|| Invalid("selecting by activity needs a split by date".into()))?;
        let margin = i64::try_from(margin.as_secs()).unwrap_or(i64::MAX);
        selection.keep_active(whole, midnight.saturating_sub(margin)..midnight.saturating_add(margin));
        check(&selection, Emptied::Active(split.to_string()))?;
        settled = Some(split);
    }
    if let Some(least) = design.core {
        selection.keep_core(whole, least);
        check(&selection, Emptied::Core(least))?;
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
