//! `tagcube harvest`.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tagcube_datadir::{Attempt, FailureKind, Job};
use tagcube_gate::StateError;
use tagcube_harvester::{self as harvester, Event, Guide, Harvester, Roster};
use tagcube_sites::PageError;
use url::Url;

use crate::context::Context;
use crate::crawl::session::{OpenSource, Scope, Session};
use crate::crawl::{advice, guide, sources, trial};
use crate::exit::Exit;
use crate::ui::count;

/// Find user names on the sources' listing pages
///
/// With --tags or --near, find the people behind given tags and links instead, and put them first in the
/// queue. Those tags and links are sent to the sites, so private posts are never used.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagcube harvest --tags sourdough,typography\n  tagcube harvest --near me"
)]
pub struct Harvest {
    /// People who use these tags
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// People who share this user's commonest public tags and newest public links
    #[arg(long, value_name = "USER")]
    near: Option<String>,
    /// Only print the names on this saved page, to try a source's selectors
    #[arg(long = "try", value_name = "FILE", conflicts_with_all = ["tags", "near", "watch"])]
    trial: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

const COLUMNS: &[&str] = &["source", "requests", "new_names", "failed"];

impl Harvest {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let sources = sources::chosen(&context.config, self.scope.source.as_deref())?;
        if let Some(file) = &self.trial {
            return trial::names(context, &sources, file);
        }
        let guide = guide::from_flags(context, &self.tags, self.near.as_deref())?;
        let session = Session::open(context, &sources, &self.scope, &[Job::Harvest])?;
        let job = HarvestJob { guide: guide.as_ref(), ..HarvestJob::new(&session) };
        let harvests = session.each(|open| job.run(open))?;
        session.report(COLUMNS, harvests.iter().map(|harvest| [harvest.new_names, harvest.failed]))?;
        Ok(session.close())
    }
}

/// The harvest of each source of a session.
#[derive(Clone, Copy)]
pub struct HarvestJob<'a> {
    session: &'a Session<'a>,
    guide: Option<&'a Guide>,
    /// Pages read less than this long ago are passed over.
    pub fresh_for: Duration,
    /// Whether only the config's users may be wanted. It is then no failure if the usual listings have
    /// never been of use.
    pub is_optional: bool,
}

impl<'a> HarvestJob<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, guide: None, fresh_for: Duration::ZERO, is_optional: false }
    }

    /// One pass, or with `--watch` one every `harvest_every`. The figures are those of all passes.
    pub async fn run(self, open: &OpenSource<'_>) -> Result<harvester::Harvest, StateError> {
        let (crawl, source) = (&self.session.crawl, open.source);
        let queries = self.guide.map(|guide| guide.pages(source)).unwrap_or_default();
        if self.guide.is_some() && queries.is_empty() {
            let (ui, name) = (self.session.ui, source.name());
            ui.warn(format!("{name}: this site cannot be asked for those, so it is harvested as usual"));
        }
        let mut all = harvester::Harvest::default();
        loop {
            let started = crawl.clock.elapsed();
            let harvest = self.pass(open, &queries).await?;
            all.new_names += harvest.new_names;
            all.failed += harvest.failed;
            all.halt = harvest.halt;
            if self.session.watch {
                let retry_at = all.halt.as_ref().and_then(|error| error.retry_at(crawl.now()));
                let rest = source.schedule.harvest_every.saturating_sub(crawl.clock.elapsed() - started);
                let rest = retry_at.map_or(rest, |time| time.since(crawl.now()));
                // Also a pass that makes no request must not spin.
                crawl.sleep(rest.max(Duration::from_millis(100))).await;
            }
            if !self.session.watch || crawl.is_over() {
                return Ok(all);
            }
        }
    }

    async fn pass(self, open: &OpenSource<'_>, queries: &[Url]) -> Result<harvester::Harvest, StateError> {
        let (session, source, name) = (self.session, open.source, open.source.name());
        let bar = session.ui.spinner(&format!("{name}: harvesting"));
        let first_trouble = OnceLock::new();
        let explain = |error: &PageError| {
            first_trouble.get_or_init(|| error.kind());
            format!("{name}: {}", advice::on_page(source, error, "harvest"))
        };
        let report = |event: Event| match event {
            Event::Read(so_far) => bar.set_message(count(so_far.new_names, "new name")),
            Event::Unusable(error) => session.ui.warn(explain(error)),
            Event::Failed(error) => session.fail(explain(error)),
        };
        let roster = Roster::new(&session.crawl.db);
        let is_expected =
            !self.is_optional || source.has_own_listings || roster.last_harvest(name)?.is_some();
        let mut harvester = Harvester::new(&open.gate, source, &report);
        (harvester.queries, harvester.fresh_for) = (queries, self.fresh_for);
        let harvest = harvester.pass().await?;
        drop(bar);

        // A listing of links is of no use either if every page of their savers is closed.
        let is_useless = harvest.unusable > 0 && (harvest.pages == 0 || !roster.has_names(name)?);
        let turn = match harvest.halt.as_ref().and_then(tagcube_gate::Error::kind) {
            Some(trouble) => Attempt::Failed(trouble),
            None if !is_expected && harvest.pages == 0 => Attempt::NotNeeded,
            None if (is_useless && is_expected) || (harvest.failed > 0 && harvest.pages == 0) => {
                Attempt::Failed(first_trouble.get().copied().flatten().unwrap_or(FailureKind::Missing))
            }
            None if harvest.pages > 0 => Attempt::Succeeded(harvest.new_posts > 0),
            None if source.listings.is_empty() => Attempt::NotNeeded,
            None => Attempt::Inconclusive,
        };
        Job::Harvest.record(&session.crawl.db, name, turn, session.crawl.now());
        session.has_written.fetch_or(harvest.new_posts + harvest.expired_posts > 0, Ordering::Relaxed);
        match &harvest.halt {
            Some(error) => session.halt(source, error),
            None if is_useless && is_expected => session.fail(format!(
                "{name}: no listing page could be used: each is missing, forbidden by robots.txt or names nobody. \
                 Check `url`, or name people in `users` and set `listings = []`"
            )),
            None => {}
        }
        if source.listings.is_empty() && queries.is_empty() && !self.is_optional && !session.watch {
            session.ui.note(format!("{name}: no listing to harvest; the config names its users."));
        } else if harvest.pages > 0 || !queries.is_empty() {
            let posts =
                (harvest.new_posts > 0).then(|| format!(" and {}", count(harvest.new_posts, "new post")));
            session.ui.note(format!(
                "{name}: {}{} on {}.",
                count(harvest.new_names, "new name"),
                posts.unwrap_or_default(),
                count(harvest.pages, "page")
            ));
        }
        Ok(harvest)
    }
}
