//! The flags of `evaluate`, and its steps.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::anyhow;
use tagcube_evaluation::{
    Design, EmptyStep, Error, Experiment, Figures, Lead, Split, Targets, Testing, Validation,
    compare_with_first, horizons, main_depth,
};
use tagcube_posts::Record;
use tagcube_query::Length;
use tagcube_recommender::{LinkRanker, Posts, TagRanker};
use tagcube_service::now;
use tagcube_store::{ExportPolicy, People};
use tagcube_web::evaluation_page;

use super::heading::heading;
use super::rankers::{FOR_NEW_LINKS, FOR_SHARED_LINKS, FOR_TAGS, Rankers};
use super::runs::RunFile;
use super::{figures, saved_split, split_folder};
use crate::context::Context;
use crate::data::export::warn_of_hatena;
use crate::data::read::ReadArgs;
use crate::dataset::note_hidden;
use crate::exit::Usage;
use crate::output::{Format, printable, write_document};

/// The default table shows only these of the measured depths.
const SHOWN_DEPTHS: &[usize] = &[10, 20, 100];
const TAG_DEPTH: usize = 5;

/// Compare rankers on posts that they have not seen
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube evaluate
  tagcube evaluate --split 2005-06-01 --active 3mo --core 6 --html thesis.html
  tagcube evaluate --test test.csv --ranker ease --ranker blend -k 20
  tagcube evaluate --tune --ranker blend --ranker ease:lambda=10/100/1000
  tagcube evaluate --save-split parts && tagcube evaluate --run mine=scores.csv
  tagcube evaluate --task new-links
  tagcube evaluate --task tags")]
pub struct EvaluateArgs {
    /// What to predict
    #[arg(long, value_enum, default_value_t = Task::Links)]
    task: Task,
    /// With --task new-links: keep the new links' tags. Use it for a site whose tags come from a fixed list
    #[arg(long)]
    keep_tags: bool,
    /// How to split the posts: a date, last:20% or last:1 [default: for links the date with 80% of posts before it,
    /// for tags last:1]
    #[arg(long, conflicts_with = "test")]
    split: Option<Split>,
    /// Test on this file, and train on the rest of the store
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Keep only users, links and tags that occur with at least N of each other kind
    #[arg(long, value_name = "N")]
    core: Option<usize>,
    /// Keep only users, links and tags that appear at least this long before the split date and this long after it
    #[arg(long, value_name = "DURATION", value_parser = tagcube_posts::parse_duration)]
    active: Option<std::time::Duration>,
    /// A ranker, as NAME[:key=value,…]. Repeat it to compare several with the first [default: the main ones]
    #[arg(long = "ranker", value_name = "RANKER")]
    rankers: Vec<String>,
    /// Also evaluate another tool's scores, given as a table of user, link and score. Repeat it for several
    #[arg(long = "run", value_name = "NAME=FILE")]
    runs: Vec<RunFile>,
    /// Choose the best of a ranker's key=a/b/c values on a validation split. A baseline without settings gets a
    /// default grid
    #[arg(long)]
    tune: bool,
    /// With --tune: the validation split [default: cut as the test part is]
    #[arg(long, value_name = "SPLIT", requires = "tune")]
    validation: Option<Split>,
    /// List lengths [default: for links 21 from 10 to 100, of which a table shows three; for tags 5,
    /// or 1 to 10 with --html]
    #[arg(short, value_name = "K,…", value_delimiter = ',', value_parser = |text: &str| text.parse().map(|Length(k)| k))]
    k: Vec<usize>,
    /// Seed for the order of posts with equal times, the shuffling of new links, and the bootstrap
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the training part, the test part and the targets to this folder
    #[arg(long, value_name = "DIR")]
    save_split: Option<PathBuf>,
    /// With --save-split: include posts from Hatena, whose terms reportedly forbid passing its data on
    #[arg(long, requires = "save_split")]
    include_hatena: bool,
    /// Also write each user's figures, as CSV
    #[arg(long, value_name = "FILE")]
    per_user: Option<PathBuf>,
    /// Also write a page of plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Task {
    /// Links that others have saved already
    Links,
    /// Links that are new to the store, like most of what a reader saves
    NewLinks,
    /// The tags of a post
    Tags,
}

enum AnyRankers {
    Links(Rankers<LinkRanker>),
    Tags(Rankers<TagRanker>),
}

impl EvaluateArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let rankers = self.rankers()?;
        self.check(context)?;
        if let Some(folder) = &self.save_split {
            // Checked now, because measuring can take a long time.
            split_folder::check(folder, split_folder::tables(self.is_links()), self.tune)?;
        }
        let (store, settings) = (context.store()?, context.data_folder().settings);
        let advise = |error| with_advice(error, self.test.is_some());
        let include_private = settings.include_private;
        let mut tests = self.test.as_ref().map_or(Ok(Vec::new()), |file| self.read.read(context, file))?;
        tests.retain(|record| include_private || !record.post.private);
        let experiment =
            self.experiment(context, &settings.people(&store.snapshot()?)?, &tests).map_err(advise)?;
        let (measured, flaws) = self.measure(context, &experiment, &rankers).map_err(advise)?;
        flaws.iter().for_each(|flaw| context.ui.warn(flaw));
        context.share_output();
        if let Some(folder) = &self.save_split {
            let policy = ExportPolicy { include_private, include_hatena: self.include_hatena };
            let held_back = saved_split::held_back(&settings.people(&store.snapshot()?)?, tests, policy)?;
            warn_of_hatena(
                context,
                saved_split::save(&context.ui, &experiment, self.is_links(), &held_back, folder)? as u64,
            );
        }
        if let Some(file) = &self.per_user {
            figures::write_per_user(file, &measured)?;
        }
        if let Some(file) = &self.html {
            let lines = [vec![heading(&experiment, &measured)], flaws].concat();
            write_document(Some(file), evaluation_page(&lines.join("\n"), &measured))?;
        }
        self.print(context, &experiment, &measured)?;
        note_hidden(context, None)
    }

    fn is_links(&self) -> bool {
        self.task != Task::Tags
    }

    fn check(&self, context: &Context) -> Result<(), Usage> {
        let mut names = HashSet::new();
        let is_taken = |name| {
            LinkRanker::names().any(|known| known == name) || self.rankers.iter().any(|named| named == name)
        };
        let taken = self.runs.iter().find(|run| is_taken(&*run.name) || !names.insert(&run.name));
        match taken {
            _ if context.format == Format::Atom => Err(Usage::no_feed()),
            _ if self.keep_tags && self.task != Task::NewLinks => {
                Err(Usage("--keep-tags is for --task new-links".into()))
            }
            _ if !self.runs.is_empty() && !self.is_links() => {
                Err(Usage("--run takes scores of links, not of tags".into()))
            }
            Some(run) => Err(Usage(format!(
                "--run: a ranker or another run is named `{}`; choose another name",
                run.name
            ))),
            None => Ok(()),
        }
    }

    fn rankers(&self) -> Result<AnyRankers, Usage> {
        let usual = match self.task {
            Task::Links => FOR_SHARED_LINKS,
            Task::NewLinks => FOR_NEW_LINKS,
            Task::Tags => FOR_TAGS,
        };
        // `uth` knows a link by its tags alone.
        let is_blind = |text: &str| self.task == Task::NewLinks && !self.keep_tags && text.starts_with("uth");
        let usual = usual.iter().copied().filter(|text| !is_blind(text));
        match self.is_links() {
            true => Rankers::new(&self.rankers, usual, self.tune).map(AnyRankers::Links),
            false => Rankers::new(&self.rankers, usual, self.tune).map(AnyRankers::Tags),
        }
    }

    fn experiment(&self, context: &Context, people: &People, tests: &[Record]) -> anyhow::Result<Experiment> {
        let mut test = Posts::default();
        for Record { source, user, post, .. } in tests {
            let (user, source) = people.attribute(user.as_deref(), source.as_deref().unwrap_or_default());
            test.add(&user, &source, post.clone());
        }
        let testing = match (self.split, self.task) {
            _ if self.test.is_some() => Testing::Against(&test),
            (Some(split), _) => Testing::Split(split),
            (None, Task::Tags) if self.active.is_none() => Testing::Split(Split::LastPosts(1)),
            (None, _) => Testing::Usual,
        };
        let targets = if self.task == Task::NewLinks {
            Targets::New { keep_tags: self.keep_tags }
        } else {
            Targets::Shared
        };
        let per_user = if self.is_links() { Split::LastPercent(20.0) } else { Split::LastPosts(1) };
        let validation =
            self.tune.then(|| self.validation.map_or(Validation::AsTest(per_user), Validation::Split));
        let design =
            Design { testing, active: self.active, core: self.core, targets, validation, seed: self.seed };
        let _spinner = context.ui.spinner("splitting");
        let folder = context.data_folder();
        let experiment = Experiment::new(people, &folder.settings, &design, now())?;
        let model = folder.text_model()?.filter(|_| self.is_links());
        Ok(match model.and_then(|model| Some((model.id()?.to_owned(), model))) {
            Some((id, model)) => experiment.with_sentence_model(&id, model),
            None => experiment,
        })
    }

    /// The figures, and what was wrong with any run.
    fn measure(
        &self,
        context: &Context,
        experiment: &Experiment,
        rankers: &AnyRankers,
    ) -> anyhow::Result<(Vec<Figures>, Vec<String>)> {
        let mut ks = match self.task {
            _ if !self.k.is_empty() => self.k.clone(),
            Task::Links | Task::NewLinks => horizons(),
            Task::Tags if self.html.is_some() => (1..=2 * TAG_DEPTH).collect(),
            Task::Tags => vec![TAG_DEPTH],
        };
        let mut seen = HashSet::new();
        ks.retain(|&k| seen.insert(k));
        let (k, validation) = (main_depth(ks.iter().copied(), self.is_links()), experiment.validation());
        let (mut measured, mut flaws) = (Vec::new(), Vec::new());
        match rankers {
            AnyRankers::Links(rankers) => {
                let task = experiment.link_task()?;
                // Runs are read before the rankers are measured, so that an unreadable file fails at once.
                let encoding = self.read.options().encoding;
                let runs: Vec<_> = self
                    .runs
                    .iter()
                    .map(|run| run.measure(&task, &ks, encoding))
                    .collect::<Result<_, _>>()?;
                let validation =
                    validation.map(Experiment::link_task).transpose().map_err(Error::in_validation)?;
                measured.extend(rankers.measure(&context.ui, &task, validation.zip(Some(k)), &ks)?);
                for (figures, sentences) in runs {
                    measured.extend(figures);
                    flaws.extend(sentences);
                }
            }
            AnyRankers::Tags(rankers) => {
                let task = experiment.tag_task()?;
                let validation =
                    validation.map(Experiment::tag_task).transpose().map_err(Error::in_validation)?;
                measured.extend(rankers.measure(&context.ui, &task, validation.zip(Some(k)), &ks)?);
            }
        }
        compare_with_first(&mut measured);
        Ok((measured, flaws))
    }

    fn print(&self, context: &Context, experiment: &Experiment, measured: &[Figures]) -> anyhow::Result<()> {
        let lead = Lead::at(measured, main_depth(measured.iter().map(|row| row.k), self.is_links()));
        let (record, lead) = (experiment.record(), lead.map(|lead| printable(&lead.to_string()).to_string()));
        if context.format != Format::Table {
            figures::write_all(context.format, measured, record)?;
            record.caveats.iter().for_each(|caveat| context.ui.note(format!("Note: {caveat}.")));
            lead.into_iter().for_each(|lead| context.ui.note(lead));
            return Ok(());
        }
        write_document(None, heading(experiment, measured) + "\n\n")?;
        let usual = if self.is_links() { SHOWN_DEPTHS } else { &[TAG_DEPTH] };
        figures::write_short(
            measured.iter().filter(|row| !self.k.is_empty() || usual.contains(&row.k)).collect(),
        )?;
        lead.map_or(Ok(()), |lead| write_document(None, format!("\n{}\n", textwrap::fill(&lead, 80))))
    }
}

fn with_advice(error: anyhow::Error, has_test_file: bool) -> anyhow::Error {
    let step = match error.downcast() {
        Ok(Error::NothingToEvaluate(step)) => step,
        // Unwrapped, because the exit status depends on its type.
        Ok(Error::Recommender(error)) => return error.into(),
        Err(error) => return error,
    };
    let advice = match step {
        EmptyStep::Corpus => "Import other people's bookmarks, or count private posts with --include-private",
        EmptyStep::Active(_) => {
            "Shorten --active, or move --split nearer the middle of the data (see `tagcube stats`)"
        }
        EmptyStep::Core(_) => "Lower --core; posts without tags never make a core",
        EmptyStep::NewLinks => "Try --task links",
        EmptyStep::Targets if !has_test_file => "Where people share few links, try --task new-links",
        EmptyStep::Validation(_) => "Name another with --validation, such as last:20%",
        EmptyStep::Tags => "Try --task links",
        _ if has_test_file => {
            "Check that the --test file has public posts, and names users and links as the store does"
        }
        _ => "Try another --split, such as last:20%, or more data; `tagcube stats` shows what there is",
    };
    anyhow!("{}. {advice}", Error::NothingToEvaluate(step))
}
