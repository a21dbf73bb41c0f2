//! `tagcube scrape`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use indicatif::ProgressBar;
use tagcube_datadir::{Activity, Job};
use tagcube_gate::{CrawlDb, GateTables, Moment, StateError};
use tagcube_harvester::{Roster, with_public_names};
use tagcube_scraper::{self as scraper, Backlog, Event, Outcome, Scraper};
use tagcube_sites::{Person, Source};

use crate::context::Context;
use crate::crawl::session::{OpenSource, Scope, Session};
use crate::crawl::words::{nonzero, spoken};
use crate::crawl::{advice, sources, trial};
use crate::exit::{Exit, Usage};
use crate::output::printable;
use crate::ui::{Ui, count};

/// Read the profiles that are new or due, into one XML file per user
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube scrape --max-time 50m\n  tagcube scrape alice --full")]
pub struct Scrape {
    /// Only these users, now: `alice`, or `alice@pinboard` when there are several sources
    #[arg(value_name = "USER")]
    users: Vec<String>,
    /// Read every page again, to see edits and deletions. If a crawl is already running, that crawl does it
    #[arg(long)]
    full: bool,
    /// Only print the posts on this saved page, to try a source's selectors
    #[arg(long = "try", value_name = "FILE", conflicts_with_all = ["users", "full", "watch"])]
    trial: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

const COLUMNS: &[&str] = &["source", "requests", "read", "partly", "gone", "forbidden", "failed"];

impl Scrape {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let sources = sources::chosen(&context.config, self.scope.source.as_deref())?;
        if let Some(file) = &self.trial {
            return trial::posts(context, &sources, file);
        }
        let is_running =
            |source: &Source| Job::Scrape.activity(&context.data, source.name()) == Activity::Running;
        if self.full && sources.iter().all(is_running) {
            return self.hand_over(context, &sources);
        }
        let session = Session::open(context, &sources, &self.scope, &[Job::Scrape])?;
        let named =
            self.register(session.ui, &session.crawl.db, &sources, |message| session.fail(message))?;
        let job = ScrapeJob { named, full: self.full, ..ScrapeJob::new(&session) };
        let scrapes = session.each(|open| job.run(open))?;
        let counts = scrapes
            .iter()
            .map(|scrape| [scrape.read, scrape.partly, scrape.gone, scrape.forbidden, scrape.failed]);
        session.report(COLUMNS, counts)?;
        Ok(session.close())
    }

    /// Leaves `--full` to the crawl that is running. A service never ends, so it would be no use to try again later.
    fn hand_over(&self, context: &Context, sources: &[Source]) -> anyhow::Result<Exit> {
        let (db, mut exit) = (CrawlDb::open(&context.crawl_file())?, Exit::Done);
        let named = self.register(&context.ui, &db, sources, |message| {
            context.ui.error(message);
            exit = Exit::Failed;
        })?;
        for source in sources.iter().map(Source::name) {
            let only = named.as_ref().map(|named| named.get(source).map_or(&[][..], Vec::as_slice));
            scraper::queue_full_reading(&db, source, only, Moment::now())?;
        }
        context.ui.note("A crawl is already running, and will read these profiles whole; `tagcube status` shows how far it is.");
        Ok(exit)
    }

    /// Puts the typed users in the roster, and gives their names by source. `None` if none were typed.
    fn register(
        &self,
        ui: &Ui,
        db: &CrawlDb,
        sources: &[Source],
        mut fail: impl FnMut(String),
    ) -> anyhow::Result<Option<HashMap<String, Vec<String>>>> {
        if self.users.is_empty() {
            return Ok(None);
        }
        let (roster, sources) = (Roster::new(db), Vec::from_iter(sources));
        let known = roster.accounts()?;
        let mut named: HashMap<String, Vec<String>> = HashMap::new();
        for typed in &self.users {
            let (source, name) = locate(typed, &sources, &known)?;
            let is_known = known.contains(&(source.name().to_owned(), name.to_owned()));
            let person = match source.spec.has_own_servers && !is_known {
                true => source.kind.person_at(name).ok_or_else(|| {
                    Usage(format!(
                        "`{name}` is not a known instance or feed; give its address, like https://example.org/links/"
                    ))
                })?,
                false => Person::named(name),
            };
            let people = with_public_names(db, source, &[person])?;
            roster.add(source.name(), &people, 0, Moment::now())?;
            match roster.main_name(source.name(), &people[0].name)? {
                Some(name) => {
                    if source.spec.has_secret_addresses && !is_known {
                        ui.note(format!("{} is the user {name}.", printable(typed)));
                    }
                    named.entry(source.name().to_owned()).or_default().push(name);
                }
                None => fail(format!("{typed} was forgotten, and is never crawled again")),
            }
        }
        Ok(Some(named))
    }
}

fn locate<'a>(
    typed: &'a str,
    sources: &[&'a Source],
    known: &[(String, String)],
) -> Result<(&'a Source, &'a str), Usage> {
    let in_full =
        |source: &&'a Source| Some((*source, typed.strip_suffix(source.name())?.strip_suffix('@')?));
    if let Some(located) = sources.iter().find_map(in_full) {
        return Ok(located);
    }
    let knows = |source: &&Source| known.iter().any(|(of, name)| of == source.name() && name == typed);
    let knowing: Vec<&Source> = sources.iter().copied().filter(knows).collect();
    match if knowing.is_empty() { sources } else { &knowing } {
        [source] => Ok((source, typed)),
        several => {
            let choices: Vec<String> =
                several.iter().map(|source| format!("{typed}@{}", source.name())).collect();
            Err(Usage(format!("say which source `{typed}` is in: {}", choices.join(" or "))))
        }
    }
}

/// The scrape of each source of a session.
pub struct ScrapeJob<'a> {
    session: &'a Session<'a>,
    named: Option<HashMap<String, Vec<String>>>,
    full: bool,
}

impl<'a> ScrapeJob<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, named: None, full: false }
    }

    pub async fn run(
        &self,
        OpenSource { source, gate }: &OpenSource<'_>,
    ) -> Result<scraper::Scrape, StateError> {
        let only = match self.named.as_ref().map(|named| named.get(source.name())) {
            Some(None) => return Ok(scraper::Scrape::default()),
            users => users.flatten().map(Vec::as_slice),
        };
        let bar = self.session.ui.bar(&format!("{}: scraping", source.name()), 0);
        let report = |event: Event| self.show(source, &bar, event);
        let mut scraper = Scraper::new(gate, source, &report);
        (scraper.only, scraper.full, scraper.watch) = (only, self.full, self.session.watch);
        let scrape = scraper.run().await?;
        drop(bar);
        self.summarise(source, scrape, gate.requests())?;
        Ok(scrape)
    }

    fn show(&self, source: &Source, bar: &ProgressBar, event: Event) {
        let (session, name) = (self.session, source.name());
        match event {
            Event::Queued(users) => bar.set_length(bar.position() + users as u64),
            Event::Visiting(user) => bar.set_message(printable(user).into_owned()),
            Event::Visited { user, outcome, posts } => {
                bar.inc(1);
                session.has_written.store(true, Ordering::Relaxed);
                self.show_visit(source, &format!("{}@{name}", printable(user)), outcome, posts);
            }
            Event::NoMembers(failure) if let Some(error) = failure.of_gate() => session.halt(source, error),
            Event::NoMembers(failure) => session.fail(format!("{name}: {}", advice::on_visit(source, failure))),
            Event::MostWithdrawn { withdrawn, of } => session.fail(format!(
                "{name}: {withdrawn} of its {} are withdrawn, as the site no longer shows them. If it only failed to, \
                 `tagcube scrape --full` brings them back; check `url` and `profile`",
                count(of, "post")
            )),
            Event::GaveUp(failures) => session.fail(format!(
                "{name}: {failures} users failed in a row, so the others are left for later. Mend the cause above first"
            )),
        }
    }

    fn show_visit(&self, source: &Source, user: &str, outcome: &Outcome, posts: u32) {
        let (session, posts) = (self.session, count(posts, "post"));
        match outcome {
            // A service has no bar, and its log is all there is to see.
            Outcome::Read | Outcome::Partly if session.watch => session.ui.note(format!("{user}: {posts}")),
            Outcome::Read | Outcome::Partly => {}
            Outcome::SameAs(name) => {
                session.ui.note(format!("{user} is the same person as {}", printable(name)))
            }
            Outcome::OptedOut(how) => session.ui.note(format!("{user} {how}, and is left out")),
            Outcome::Gone => session.ui.warn(format!("{user} is not on the site ({posts} withdrawn)")),
            Outcome::Forbidden(error) => {
                session.ui.warn(format!("{user}: {}", advice::on_request(source, error)));
            }
            Outcome::Halted(error) => session.halt(source, error),
            Outcome::Failed(failure) => {
                session.fail(format!("{user}: {}", advice::on_visit(source, failure)));
            }
        }
    }

    /// Why a scrape that read nobody has failed, though no single visit need have.
    fn emptiness(&self, scrape: scraper::Scrape, backlog: &Backlog) -> Option<String> {
        /// One or two people do leave between two runs.
        const TOO_MANY_GONE: u64 = 5;
        // A visit that failed or was halted has had its say.
        if scrape.read + scrape.partly + scrape.failed + scrape.halted > 0 {
            return None;
        }
        let absent = scrape.gone + scrape.forbidden;
        if backlog.read == 0 && backlog.names > 0 && (absent > 0 || backlog.unread == 0) {
            let failed = backlog.failed.len() as u64;
            let why = nonzero(&[
                (backlog.gone, "not on the site"),
                (backlog.forbidden, "forbidden by robots.txt"),
                (failed, "failed"),
            ]);
            Some(format!("no profile can be read: {}{why}", count(backlog.names, "name")))
        } else {
            (scrape.newly_gone >= TOO_MANY_GONE || (self.named.is_some() && absent > 0)).then(|| {
                "everyone who was asked for is missing from the site, or forbidden by robots.txt".into()
            })
        }
    }

    fn summarise(&self, source: &Source, scrape: scraper::Scrape, requests: u64) -> Result<(), StateError> {
        let crawl = &self.session.crawl;
        let backlog = Backlog::of(&crawl.db, source, crawl.now())?;
        let (read, requests) = (count(scrape.read, "profile"), count(requests, "request"));
        let others = nonzero(&[
            (scrape.partly, "partly read"),
            (scrape.gone, "gone"),
            (scrape.forbidden, "forbidden"),
            (scrape.failed, "failed"),
        ]);
        let next = match backlog {
            Backlog { names: 0, .. } => {
                " No name is known yet: run `tagcube harvest`, or name some in `users`.".into()
            }
            Backlog { unread: 0, .. } => String::new(),
            Backlog { unread, .. } => format!(" The next run goes on with {}.", count(unread, "profile")),
        };
        self.session.ui.note(format!("{}: {read} read{others}; {requests} made.{next}", source.name()));
        if let Some(problem) = self.emptiness(scrape, &backlog) {
            self.session.fail(format!(
                "{}: {problem}. Check `url`, `profile` and the names; `tagcube status` shows the site's answers",
                source.name()
            ));
        }
        // A wait that outlasts the budget is never begun, so nothing else has told of it.
        let hosts = if scrape.halted > 0 {
            GateTables(&crawl.db).hosts(source.name(), crawl.now())?
        } else {
            Vec::new()
        };
        if let Some(host) = hosts.iter().find(|host| host.is_held_back(crawl.now())) {
            let wait = spoken(host.ready_at.since(crawl.now()));
            self.session.ui.note(format!(
                "{}: {} can be asked again in {wait} ({}).",
                source.name(),
                host.host,
                host.cause
            ));
        }
        Ok(())
    }
}
