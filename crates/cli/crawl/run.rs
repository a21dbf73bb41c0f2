//! `tagcube run`: all four stages.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tagcube_datadir::{Attempt, FailureKind, Job};
use tagcube_gate::{Budget, Crawl, Moment, StateError};
use tagcube_scraper::Backlog;
use tagcube_sites::Account;

use crate::accounts::{self, Syncing};
use crate::context::Context;
use crate::crawl::forget::existing_db;
use crate::crawl::harvest::HarvestJob;
use crate::crawl::scrape::ScrapeJob;
use crate::crawl::session::{OpenSource, Scope, Session};
use crate::crawl::{advice, sources};
use crate::data::import::import_profiles;
use crate::exit::{Exit, TryLater};
use crate::rank::{self, Encoded};

/// Sync your accounts, harvest, scrape, import and index, then show a first recommendation
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube run\n  tagcube run --quiet --max-time 50m    (from cron)")]
pub struct Run {
    #[command(flatten)]
    scope: Scope,
}

impl Run {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let (crawled, crawl) = crawl_all(context, &self.scope)?;
        let (imported, encoded) = publish(context, &crawl)?;
        let mut context = context.clone();
        if encoded == Encoded::Stopped {
            context
                .ui
                .note("Not all titles are encoded yet. The next `tagcube run` or `tagcube index` goes on.");
            // Ranking with the model would encode its candidates, and so run on past the stop.
            context.config.text.model = None;
        }
        rank::first_recommendations(&context)?;
        Ok(crawled.max(imported))
    }
}

/// As `run --watch` until the budget is stopped. What is then left to import waits for the next start.
pub fn watch(context: &Context, budget: Budget) -> anyhow::Result<Exit> {
    crawl_all(context, &Scope { watch: true, budget: Some(budget), ..Scope::default() })
        .map(|(exit, _)| exit)
        .map_err(advice::on_state)
}

fn crawl_all(context: &Context, scope: &Scope) -> anyhow::Result<(Exit, Crawl)> {
    let accounts = if scope.source.is_some() { Vec::new() } else { accounts::all(&context.config)? };
    let sources = match context.config.sources.is_empty() && !accounts.is_empty() {
        true => Vec::new(),
        false => sources::chosen(&context.config, scope.source.as_deref())?,
    };
    let session = Session::open(context, &sources, scope, &[Job::Harvest, Job::Scrape])?;
    let scraping = ScrapeJob::new(&session);
    std::thread::scope(|threads| {
        let (_crawling, until_done) = mpsc::channel();
        if session.watch {
            threads.spawn(|| publish_now_and_then(context, &session, until_done));
        } else if scope.max_time.is_some() && context.config.text.model.is_some() {
            // A crawl that uses all of its time would otherwise never leave any for encoding. If this fails, the
            // refresh after the crawl reports why.
            threads.spawn(|| drop(rank::refresh_index(context, &|| session.crawl.is_out_of_time())));
        }
        // On a thread of its own, since it waits for the store.
        let syncing = threads.spawn(|| sync(context, &session, &accounts));
        let crawled = session.each(|open| crawl(&session, &scraping, open));
        if crawled.is_err() {
            session.crawl.budget.stop();
        }
        drop(syncing.join());
        crawled
    })?;
    let crawl = session.crawl.clone();
    Ok((session.close(), crawl))
}

/// Once, or with `--watch` every so often.
fn sync(context: &Context, session: &Session, accounts: &[Account]) {
    const PAUSE: Duration = Duration::from_secs(15 * 60);
    let keep_syncing = async {
        while !accounts.is_empty() {
            let synced = Syncing::all(context, &session.crawl, accounts).await.map(|(exit, _)| exit);
            session.worsen(synced.unwrap_or_else(|error| {
                session.ui.error(format!("{error:#}"));
                if error.is::<TryLater>() { Exit::TryLater } else { Exit::Failed }
            }));
            session.has_written.store(true, Ordering::Relaxed);
            if session.watch {
                session.crawl.sleep(PAUSE).await;
            }
            if !session.watch || session.crawl.is_over() {
                break;
            }
        }
    };
    if let Err(error) = accounts::block_on(keep_syncing) {
        session.fail(error);
    }
}

async fn crawl(
    session: &Session<'_>,
    scraping: &ScrapeJob<'_>,
    open: &OpenSource<'_>,
) -> Result<(), StateError> {
    let source = open.source;
    let mut harvesting = HarvestJob::new(session);
    harvesting.is_optional = !source.people.is_empty();
    if session.watch {
        return tokio::try_join!(harvesting.run(open), scraping.run(open)).map(drop);
    }
    // A run that takes up an unfinished one does not ask for more names ahead of time.
    let backlog = Backlog::of(&session.crawl.db, source, session.crawl.now())?;
    if backlog.unread > 0 {
        harvesting.fresh_for = source.schedule.harvest_every;
    }
    let harvest = harvesting.run(open).await?;
    // What stopped the harvest would stop the scrape, unless the profiles are on other hosts.
    if harvest.halt.is_none() || source.spec.is_federated || source.spec.has_own_servers {
        scraping.run(open).await?;
    }
    Ok(())
}

/// Imports the profiles that have changed, and brings the index up to date.
fn publish(context: &Context, crawl: &Crawl) -> anyhow::Result<(Exit, Encoded)> {
    let published = import_profiles(context)
        .and_then(|exit| Ok((exit, rank::refresh_index(context, &|| crawl.is_out_of_time())?)));
    let turn =
        if published.is_ok() { Attempt::Succeeded(false) } else { Attempt::Failed(FailureKind::Files) };
    existing_db(context).into_iter().flatten().for_each(|db| Job::Index.record(&db, "", turn, Moment::now()));
    published
}

/// Publishes what a long crawl has written, in no more than a tenth of the time.
fn publish_now_and_then(context: &Context, session: &Session, until_done: Receiver<()>) {
    const LEAST_PAUSE: Duration = Duration::from_secs(1);
    const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);
    let mut pause = LEAST_PAUSE;
    // An earlier run may have been killed before its import.
    let mut is_pending = true;
    while until_done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        if session.has_written.swap(false, Ordering::Relaxed) || is_pending {
            let started = Instant::now();
            let published = publish(context, &session.crawl).map(|(exit, _)| exit);
            let has_failed = published.is_err();
            let exit = published.unwrap_or_else(|error| {
                session.ui.error(format!("{error:#}"));
                Exit::Failed
            });
            is_pending = exit == Exit::TryLater || has_failed;
            session.worsen(if exit == Exit::TryLater { Exit::Done } else { exit });
            pause = if has_failed { PAUSE_AFTER_FAILURE } else { LEAST_PAUSE }.max(started.elapsed() * 9);
        }
    }
}
