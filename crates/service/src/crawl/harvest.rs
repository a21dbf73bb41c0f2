//! The harvest job, which finds user names on listing pages.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tagcube_datadir::{Attempt, FailureKind, Job, StateError};
use tagcube_harvester::{Event, Guide, Harvest, Harvester, Roster};
use tagcube_sites::PageError;
use url::Url;

use super::guide::guide;
use super::session::{CrawlOptions, OpenSource, Session};
use crate::error::{Error, Outcome};
use crate::event::{Note, Problem, Task};
use crate::service::Service;
use crate::words::count;

/// What a harvest did for one source.
#[derive(Default, serde::Serialize)]
#[expect(missing_docs, reason = "the fields are the columns of the command's JSON and CSV output")]
pub struct Harvested {
    pub source: String,
    pub requests: u64,
    pub new_names: u64,
    pub failed: u64,
}

impl Service {
    /// Finds user names. Given `tags`, or a user to be `near`, it searches for people with those interests.
    pub fn harvest(
        &self,
        options: &CrawlOptions,
        tags: &[String],
        near: Option<&str>,
    ) -> Result<(Outcome, Vec<Harvested>), Error> {
        let sources = self.config.sources_to_crawl(options.source.as_deref())?;
        let guide = guide(self, tags, near)?;
        let session = Session::open(self, &sources, options, &[Job::Harvest])?;
        let job = HarvestJob { guide: guide.as_ref(), ..HarvestJob::new(&session) };
        let row = |(Harvest { new_names, failed, .. }, open): (_, &OpenSource)| Harvested {
            source: open.source.name().into(),
            requests: open.gate.requests(),
            new_names,
            failed,
        };
        let rows = session.each(|open| job.run(open))?.into_iter().zip(&session.sources).map(row).collect();
        Ok((session.close(), rows))
    }
}

/// Harvests the sources of a session.
#[derive(Clone, Copy)]
pub struct HarvestJob<'a> {
    session: &'a Session<'a>,
    guide: Option<&'a Guide>,
    /// Pages that were read less than this long ago are skipped.
    pub fresh_for: Duration,
    /// Set when the config names users, who may be all that is wanted. It is then not a failure if the default
    /// listings have never worked.
    pub is_optional: bool,
}

impl<'a> HarvestJob<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, guide: None, fresh_for: Duration::ZERO, is_optional: false }
    }

    /// Makes one pass, or in watch mode a pass every `harvest_every`. Returns the totals of all passes.
    pub async fn run(self, open: &OpenSource<'_>) -> Result<Harvest, StateError> {
        let (crawl, source) = (&self.session.crawl, open.source);
        let queries = self.guide.map(|guide| guide.pages(source)).unwrap_or_default();
        if self.guide.is_some() && queries.is_empty() {
            self.session.service.warn(Problem::CannotGuide(source.name()));
        }
        let mut total = Harvest::default();
        loop {
            let started = crawl.clock.elapsed();
            let harvest = self.pass(open, &queries).await?;
            total.new_names += harvest.new_names;
            total.failed += harvest.failed;
            total.halt = harvest.halt;
            if self.session.watch {
                let retry_at = total.halt.as_ref().and_then(|error| error.retry_at(crawl.now()));
                let pause = source.schedule.harvest_every.saturating_sub(crawl.clock.elapsed() - started);
                let pause = retry_at.map_or(pause, |time| time.since(crawl.now()));
                // The minimum prevents a busy loop when a pass makes no request.
                crawl.sleep(pause.max(Duration::from_millis(100))).await;
            }
            if !self.session.watch || crawl.is_over() {
                return Ok(total);
            }
        }
    }

    async fn pass(self, open: &OpenSource<'_>, queries: &[Url]) -> Result<Harvest, StateError> {
        let (session, source, name) = (self.session, open.source, open.source.name());
        let (service, first_failure) = (session.service, OnceLock::new());
        let task = service.start(Task::Harvest(name.into()));
        let remember = |error: &PageError| _ = first_failure.set(error.kind());
        let report = |event: Event| match event {
            Event::Read(so_far) => task.update(None, &count(so_far.new_names, "new name")),
            Event::Unusable(error) if !source.is_optional => {
                remember(error);
                service.warn(Problem::Listing(source, error));
            }
            Event::Unusable(error) | Event::Failed(error) => {
                remember(error);
                session.fail_at(source, Problem::Listing(source, error));
            }
        };
        let roster = Roster::new(&session.crawl.db);
        let should_work =
            !self.is_optional || source.has_own_listings || roster.last_harvest(name)?.is_some();
        let mut harvester = Harvester::new(&open.gate, source, &report);
        (harvester.queries, harvester.fresh_for) = (queries, self.fresh_for);
        let harvest = harvester.pass().await?;
        drop(task);

        // A listing of links is also useless if none of the pages that name their savers can be read.
        let is_useless =
            should_work && harvest.unusable > 0 && (harvest.pages == 0 || !roster.has_names(name)?);
        let attempt = match harvest.halt.as_ref().and_then(tagcube_gate::Error::kind) {
            Some(kind) => Attempt::Failed(kind),
            None if !should_work && harvest.pages == 0 => Attempt::NotNeeded,
            None if is_useless || (harvest.failed > 0 && harvest.pages == 0) => {
                Attempt::Failed(first_failure.get().copied().flatten().unwrap_or(FailureKind::Missing))
            }
            None if harvest.pages > 0 => Attempt::Succeeded(harvest.new_posts > 0),
            None if source.listings.is_empty() => Attempt::NotNeeded,
            None => Attempt::Inconclusive,
        };
        Job::Harvest.record(&session.crawl.db, name, attempt, session.crawl.now());
        let written = harvest.new_posts + harvest.refreshed_posts + harvest.expired_posts;
        session.has_written.fetch_or(written > 0, Ordering::Relaxed);
        session.has_read.fetch_or(harvest.pages > 0, Ordering::Relaxed);
        match &harvest.halt {
            Some(error) => session.halt(source, error),
            None if is_useless => session.fail_at(source, Problem::NoUsableListing(name)),
            None => {}
        }
        let Harvest { new_names: names, new_posts: posts, pages, .. } = harvest;
        if source.listings.is_empty() && queries.is_empty() && !self.is_optional && !session.watch {
            service.note(Note::NoListings(name));
        } else if pages > 0 || !queries.is_empty() {
            service.note(Note::Harvested { source: name, names, posts, pages });
        }
        Ok(harvest)
    }
}
