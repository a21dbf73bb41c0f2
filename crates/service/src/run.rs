//! The whole pipeline: sync, followed feeds, checks of bookmarks, harvest, scrape, import and index.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

use tagcube_datadir::{Attempt, FailureKind, Job, Moment, StateError};
use tagcube_gate::{Budget, Crawl};
use tagcube_scraper::Backlog;

use crate::check::job::keep_checking;
use crate::crawl::harvest::HarvestJob;
use crate::crawl::scrape::scrape_source;
use crate::crawl::session::{CrawlOptions, OpenSource, Session};
use crate::encoding::Encoded;
use crate::error::{Error, Outcome};
use crate::event::{Event, Problem};
use crate::follow::refresh::keep_following;
use crate::follow::suggest::catalogues::Fetching;
use crate::import_summary::ImportSummary;
use crate::managers::watch::keep_syncing;
use crate::service::Service;

/// A pipeline that is running on a background thread.
pub struct Watcher(Receiver<Result<Outcome, Error>>);

impl Watcher {
    /// Waits for the pipeline to end after its budget was stopped. An import or an index can safely be interrupted at
    /// any point, so they are given only a short time to finish.
    pub fn join(self) -> Result<Outcome, Error> {
        self.0.recv_timeout(Duration::from_secs(20)).unwrap_or(Ok(Outcome::Done))
    }
}

impl Service {
    /// Runs the whole pipeline. Accounts, followed feeds and bookmarks are included only if the options name no single source.
    pub fn run(&self, options: &CrawlOptions) -> Result<(Outcome, Encoded), Error> {
        let (crawled, crawl) = self.crawl_all(options)?;
        let (imported, encoded) = self.publish(&crawl)?;
        Ok((crawled.max(imported), encoded))
    }

    /// Runs the pipeline in watch mode on a new thread, until `budget` is stopped. Profiles that are not imported by then
    /// wait for the next start. If the pipeline ends for any other reason, it stops the budget itself.
    pub fn watch(&self, budget: Budget) -> Watcher {
        let (service, (send, result)) = (self.clone(), mpsc::channel());
        self.process.is_watching.store(true, Ordering::Relaxed);
        std::thread::spawn(move || {
            let options = CrawlOptions { watch: true, source: None, budget };
            let crawled = catch_unwind(AssertUnwindSafe(|| service.crawl_all(&options)));
            let _ = send.send(crawled.map_or(Ok(Outcome::Failed), |crawled| Ok(crawled?.0)));
            options.budget.stop();
        });
        Watcher(result)
    }

    fn crawl_all(&self, options: &CrawlOptions) -> Result<(Outcome, Crawl), Error> {
        let reads_follows = options.source.is_none();
        let (accounts, browsers) = if options.source.is_some() {
            Default::default()
        } else {
            self.config.managers_and_browsers()?
        };
        let sources = match self.config.sources.is_empty()
            && (!accounts.is_empty()
                || !browsers.is_empty()
                || reads_follows && (self.config.pages.check || self.has_follows()?))
        {
            true => Vec::new(),
            false => self.config.sources_to_crawl(options.source.as_deref())?,
        };
        let session = Session::open(self, &sources, options, &[Job::Harvest, Job::Scrape])?;
        std::thread::scope(|threads| {
            let (_crawling, until_done) = mpsc::channel();
            if session.watch {
                threads.spawn(|| publish_periodically(&session, until_done));
            } else if options.budget.has_time_limit() && self.config.text.model.is_some() {
                // A crawl that always uses all of its time would otherwise leave none for encoding titles. If this
                // fails, the index update after the crawl reports why.
                threads.spawn(|| drop(self.index_if_filled(&|| session.crawl.is_out_of_time())));
            }
            // Syncing has its own thread because it blocks while the store is busy.
            let syncing = threads.spawn(|| keep_syncing(&session, &accounts, &browsers));
            let following = reads_follows.then(|| threads.spawn(|| keep_following(&session)));
            let checking =
                (reads_follows && self.config.pages.check).then(|| threads.spawn(|| keep_checking(&session)));
            if reads_follows && !session.watch {
                threads.spawn(|| {
                    if let Err(error) = self.fetch_catalogues(Fetching::InUse, options.budget.clone()) {
                        self.warn(Problem::Job(&error));
                    }
                });
            }
            let crawled = session.each(|open| crawl_source(&session, open));
            if crawled.is_err() {
                session.crawl.budget.stop();
            }
            drop(syncing.join());
            drop(following.map(ScopedJoinHandle::join));
            drop(checking.map(ScopedJoinHandle::join));
            crawled
        })?;
        let crawl = session.crawl.clone();
        Ok((session.close(), crawl))
    }

    /// Imports the profiles that have changed, updates the index, and records the result for `status`.
    fn publish(&self, crawl: &Crawl) -> Result<(Outcome, Encoded), Error> {
        let mut summary = ImportSummary::default();
        let imported = self.import_profiles_into(&mut summary, |_| {});
        self.report(Event::ProfilesImported { summary: &summary, sources: self.config.sources.len() });
        let imported = match imported {
            // The profiles can be imported later, so a long import by another process does not end the crawl.
            Err(busy) if busy.is_temporary() => {
                self.warn(Problem::Job(&busy));
                Ok(summary.outcome.max(Outcome::TryLater))
            }
            imported => imported.map(|()| summary.outcome),
        };
        let published =
            imported.and_then(|outcome| Ok((outcome, self.index_if_filled(&|| crawl.is_out_of_time())?)));
        let attempt =
            if published.is_ok() { Attempt::Succeeded(false) } else { Attempt::Failed(FailureKind::Files) };
        Job::Index.record(&crawl.db, "", attempt, Moment::now());
        published
    }
}

async fn crawl_source(session: &Session<'_>, open: &OpenSource<'_>) -> Result<(), StateError> {
    let (source, mut harvesting) = (open.source, HarvestJob::new(session));
    let scraping = scrape_source(session, open, None, false);
    harvesting.is_optional = !source.people.is_empty();
    if session.watch {
        return tokio::try_join!(harvesting.run(open), scraping).map(drop);
    }
    // While profiles from an earlier run are still unread, listings are not fetched before they are due.
    if Backlog::of(&session.crawl.db, source, session.crawl.now())?.unread > 0 {
        harvesting.fresh_for = source.schedule.harvest_every;
    }
    let harvest = harvesting.run(open).await?;
    // Whatever stopped the harvest would also stop the scrape, unless the profiles are on other hosts.
    if harvest.halt.is_none() || source.spec.is_federated || source.spec.has_own_servers {
        scraping.await?;
    }
    Ok(())
}

/// Imports and indexes what a long crawl has written, using at most a tenth of the time.
fn publish_periodically(session: &Session, until_done: Receiver<()>) {
    const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
    const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);
    let mut pause = SHORTEST_PAUSE;
    // An earlier run may have been killed before its import.
    let mut is_pending = true;
    while until_done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        if session.has_written.swap(false, Ordering::Relaxed) || is_pending {
            let started = Instant::now();
            let published = session.service.publish(&session.crawl);
            match &published {
                Ok((Outcome::TryLater, _)) => {}
                Ok((outcome, _)) => session.add_outcome(*outcome),
                Err(error) => session.fail(Problem::Job(error)),
            }
            is_pending = matches!(published, Ok((Outcome::TryLater, _)) | Err(_));
            pause = if published.is_err() { PAUSE_AFTER_FAILURE } else { SHORTEST_PAUSE }
                .max(started.elapsed() * 9);
        }
    }
}
