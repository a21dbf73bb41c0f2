//! What surrounds a crawl: its locks, its gates, and how it went.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::try_join_all;
use tagcube_datadir::{Job, RunningJob};
use tagcube_gate::{Budget, Cause, Crawl, Error, Gate, Replay, Site, StateError, Wait};
use tagcube_harvester::{Roster, with_public_names};
use tagcube_sites::Source;

use crate::context::Context;
use crate::crawl::feed_names::feed_names;
use crate::crawl::words::spoken;
use crate::crawl::{advice, signals, sources};
use crate::exit::{Exit, Usage};
use crate::output::{Cell, Format, Report};
use crate::ui::Ui;

/// The flags that all crawling commands have.
#[derive(clap::Args, Default)]
pub struct Scope {
    /// Go on until stopped, sleeping out every wait
    #[arg(long)]
    pub watch: bool,
    /// Only this source
    #[arg(long, value_name = "NAME")]
    pub source: Option<String>,
    /// Stop after this long, such as 50m; the next run goes on from there
    #[arg(long, value_name = "D", value_parser = tagcube_posts::parse_duration)]
    pub max_time: Option<Duration>,
    /// Stop after this many requests, those for robots.txt included
    #[arg(long, value_name = "N")]
    pub max_requests: Option<u64>,
    /// In place of those two, from a caller that listens for signals itself.
    #[arg(skip)]
    pub budget: Option<Budget>,
}

/// A source with its gate.
pub struct OpenSource<'a> {
    pub source: &'a Source,
    pub gate: Gate,
}

pub struct Session<'a> {
    pub ui: &'a Ui,
    pub crawl: Crawl,
    pub watch: bool,
    pub sources: Vec<OpenSource<'a>>,
    /// Set whenever a profile or the store may have changed.
    pub has_written: AtomicBool,
    format: Format,
    locks: Vec<RunningJob>,
    exit: Mutex<Exit>,
}

impl<'a> Session<'a> {
    pub fn open(
        context: &'a Context,
        sources: &'a [Source],
        scope: &Scope,
        stages: &[Job],
    ) -> anyhow::Result<Self> {
        if context.format == Format::Atom {
            Err(Usage::no_feed())?;
        }
        let contact = contact(context, sources)?;
        let replays = sources.iter().map(|source| check_login(source).and_then(|()| replay(source)));
        let replays = replays.collect::<Result<Vec<_>, _>>()?;
        context.use_folder(true)?;
        let locks = stages
            .iter()
            .map(|&stage| context.lock_stage(stage, sources.iter().map(Source::name)))
            .collect::<Result<_, _>>()?;

        let own_budget = || signals::stop_on_signal(Budget::new(scope.max_time, scope.max_requests));
        let budget = scope.budget.clone().map_or_else(own_budget, Ok)?;
        let ui = context.ui.clone();
        let mut crawl = Crawl::open(&context.data, contact)?;
        crawl.budget = budget;
        crawl.on_wait = Arc::new(move |wait| announce(&ui, wait));
        let mut open = Vec::new();
        for (source, replay) in sources.iter().zip(replays) {
            if source.spec.has_secret_addresses {
                feed_names(context, &crawl.db)?;
            }
            let people = with_public_names(&crawl.db, source, &source.people)?;
            Roster::new(&crawl.db).set_given(source.name(), &people, crawl.now())?;
            let site = Site { login: sources::login(source), ..source.site.clone() };
            let gate = match replay {
                Some(replay) => Gate::replaying(&crawl, site, replay)?,
                None => Gate::live(&crawl, site),
            };
            open.push(OpenSource { source, gate });
        }
        Ok(Self {
            ui: &context.ui,
            crawl,
            watch: scope.watch,
            sources: open,
            has_written: AtomicBool::new(false),
            format: context.format,
            locks,
            exit: Mutex::new(Exit::Done),
        })
    }

    /// Runs `work` for every source, side by side.
    pub fn each<'s, T, F>(&'s self, work: impl Fn(&'s OpenSource) -> F) -> anyhow::Result<Vec<T>>
    where
        F: Future<Output = Result<T, StateError>>,
    {
        // One thread is plenty: a polite crawl does little but wait.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let results = runtime
            .block_on(crate::accounts::beating(&self.locks, try_join_all(self.sources.iter().map(work))));
        self.locks.iter().for_each(RunningJob::end);
        // A name lookup that hangs must not hold up the exit.
        runtime.shutdown_background();
        Ok(results?)
    }

    /// For JSON and CSV, prints a row for each source: its name, its requests, and its `counts`.
    pub fn report<const N: usize>(
        &self,
        columns: &'static [&'static str],
        counts: impl Iterator<Item = [u64; N]>,
    ) -> anyhow::Result<()> {
        if self.format == Format::Table {
            return Ok(());
        }
        let mut report = Report::open(self.format, columns, None)?;
        for (OpenSource { source, gate }, counts) in self.sources.iter().zip(counts) {
            let mut row = vec![Cell::Text(source.name()), Cell::Count(gate.requests())];
            row.extend(counts.map(Cell::Count));
            report.push(&row)?;
        }
        report.finish()?;
        Ok(())
    }

    /// Reports a failure after which the crawl goes on.
    pub fn fail(&self, message: impl std::fmt::Display) {
        self.ui.error(message);
        self.worsen(Exit::Failed);
    }

    /// Reports what ended a source's or a host's turn.
    pub fn halt(&self, source: &Source, error: &Error) {
        let message = format!("{}: {}", source.name(), advice::on_request(source, error));
        match error {
            Error::OutOfBudget => {}
            _ if !error.is_temporary() => self.fail(message),
            _ if self.watch => self.ui.warn(format!("{}: {error}; waiting", source.name())),
            _ => {
                self.ui.error(message);
                self.worsen(Exit::TryLater);
            }
        }
    }

    pub fn worsen(&self, exit: Exit) {
        if let Ok(mut so_far) = self.exit.lock() {
            *so_far = exit.max(*so_far);
        }
    }

    /// Releases the stages, and says how they went.
    pub fn close(self) -> Exit {
        // A service that is told to stop has not failed because some user did, weeks ago.
        if self.watch && self.crawl.budget.is_stopped() {
            Exit::Done
        } else {
            self.exit.into_inner().unwrap_or(Exit::Failed)
        }
    }
}

fn contact<'a>(context: &'a Context, sources: &[Source]) -> Result<&'a str, Usage> {
    let contact = context.config.contact.as_deref().unwrap_or_default().trim();
    let is_live = sources.iter().any(|source| source.replay.is_none());
    if is_live && (contact.is_empty() || contact.contains(char::is_control)) {
        return Err(Usage(
            "a live crawl needs `contact` on one line at the top of the config, so that a site's owner can \
             reach you: contact = \"mailto:you@example.org\""
                .into(),
        ));
    }
    Ok(contact)
}

/// A server of the operator's own may do without a login, and says so itself if it does not.
fn check_login(source: &Source) -> Result<(), Usage> {
    let is_hosted = source.spec.home == Some(source.base.as_str().trim_end_matches('/'));
    match &source.login_variables {
        Some([user, key]) if is_hosted && sources::login(source).is_none() && source.replay.is_none() => {
            Err(Usage(format!(
                "source `{}` needs a login: set {user} to your user name, and {key} to the API key from your account's settings",
                source.name()
            )))
        }
        _ => Ok(()),
    }
}

fn replay(source: &Source) -> Result<Option<Replay>, Usage> {
    let replay = source.replay.as_deref().map(Replay::open).transpose();
    replay.map_err(|error| Usage(format!("source `{}` cannot replay {error}. Check `replay`", source.name())))
}

fn announce(ui: &Ui, Wait { source, host, span, cause }: &Wait) {
    if *cause != Cause::Recovering {
        ui.warn(format!("{source}: {host}: {cause}; waiting {}", spoken(*span)));
    }
}
