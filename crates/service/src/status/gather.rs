//! Reading the state of each source, each account and the index. This creates no file.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tagcube_datadir::{Activity, CrawlDb, Job, Moment};
use tagcube_gate::{GateTables, HostReport};
use tagcube_importer::count_unimported;
use tagcube_query::{Health, Time};
use tagcube_recommender::Index;
use tagcube_scraper::SourceStatus;
use tagcube_sites::SourceConfig;

use super::rules::{Part, index_health};
use crate::config::Config;
use crate::error::Error;
use crate::service::Service;

/// The state of everything that the config names, and of the index.
pub struct Status {
    /// The sources, and then the accounts.
    pub parts: Vec<Part>,
    /// The health of the index.
    pub index: Health,
    /// When the status was read.
    pub now: Moment,
}

impl Service {
    /// Reads the current status.
    pub fn status(&self) -> Result<Status, Error> {
        self.status_for(&self.config)
    }

    /// The health of every part, for a long-running server.
    pub fn health(&self) -> Result<Vec<Health>, Error> {
        Ok(self.status_for(&self.crawling_config()?)?.all())
    }

    /// Whether this is a reader's machine that has no network.
    pub fn is_offline(&self) -> bool {
        let db = self.existing_crawl_db().ok().flatten();
        db.is_some_and(|db| is_offline(&self.config, &db).unwrap_or(false))
    }

    /// Whether the saves of `me` should be queued for a bookmark manager, for a long-running server.
    pub fn has_manager_for_saves(&self) -> bool {
        self.crawling_config()
            .as_ref()
            .unwrap_or(&self.config)
            .accounts
            .iter()
            .any(|account| account.save_here)
    }

    /// The config that the next crawl will use. This process keeps the config it started with, while a run from cron
    /// reads the file again.
    fn crawling_config(&self) -> Result<Config, Error> {
        match &self.config.file {
            _ if self.process.is_watching.load(Ordering::Relaxed) => Ok(self.config.clone()),
            file => Ok(Config::load(file.as_deref())?),
        }
    }

    fn status_for(&self, config: &Config) -> Result<Status, Error> {
        let (db, store, now) = (self.existing_crawl_db()?, self.existing_store()?, Moment::now());
        let (stale_after, mut parts) = (config.stale_after.0, Vec::new());
        let is_crawling =
            |source: &SourceConfig| Job::Harvest.activity(&self.data, &source.name) == Activity::Running;
        let is_waiting_for_network = config.sources.iter().any(is_crawling)
            && db.as_ref().map(|db| is_offline(config, db)).transpose()?.unwrap_or(false);
        for source in config.all_sources()? {
            let [harvest, scrape] =
                [Job::Harvest, Job::Scrape].map(|job| job.activity(&self.data, source.name()));
            let status = SourceStatus::of(db.as_ref(), &source, now)?;
            let is_harvested = status.last_harvest.is_some() && !source.listings.is_empty();
            let interval =
                if is_harvested { source.schedule.harvest_every } else { source.schedule.refresh_after };
            let unimported = count_unimported(store.as_ref(), &self.data.profiles().join(source.name()))?;
            let activity = harvest.max(scrape);
            parts.push(Part {
                status,
                is_account: false,
                is_optional: source.is_optional,
                is_waiting_for_network,
                activity,
                interval,
                stale_after,
                unimported,
                now,
            });
        }
        let (managers, browsers) = config.managers_and_browsers()?;
        let managers = managers.iter().map(|account| (&account.name, account.spec.name, Some(&account.site)));
        let browsers = browsers.iter().map(|account| (&account.name, account.browser.kind, None));
        for (name, kind, site) in managers.chain(browsers) {
            let mut status = SourceStatus { name: name.clone(), kind, ..SourceStatus::default() };
            if let Some(db) = &db {
                if let Some(site) = site {
                    status.hosts = GateTables(db).hosts(&site.name, now)?;
                }
                status.history = Job::Sync.history(db, name)?;
            }
            let (activity, interval) = (Job::Sync.activity(&self.data, name), Duration::ZERO);
            parts.push(Part {
                status,
                is_account: true,
                is_optional: false,
                is_waiting_for_network: is_waiting_for_network && site.is_some(),
                activity,
                interval,
                stale_after,
                unimported: 0,
                now,
            });
        }
        let folder = self.data_folder();
        let state = store
            .map(|store| Index::status(&folder.index, &store, &folder.settings, now.seconds()))
            .transpose()?;
        let history = db.map(|db| Job::Index.history(&db, "")).transpose()?.unwrap_or_default();
        let unimported = parts.iter().map(|part| part.unimported).sum();
        let health =
            index_health(state.as_ref(), unimported, self.has_index_failed() || history.failure.is_some());
        let last_success =
            state.and_then(|state| state.written).map(Time).max(history.succeeded_at.map(time));
        let index =
            Health { source: "index".into(), part: "index", index: health.state, last_success, ..health };
        Ok(Status { parts, index, now })
    }
}

impl Status {
    /// The health of every part, and then of the index.
    pub fn all(&self) -> Vec<Health> {
        self.parts.iter().map(|part| self.health(part)).chain([self.index.clone()]).collect()
    }

    /// The health of a part. It counts as waiting only while all of its hosts are in backoff.
    pub fn health(&self, part: &Part) -> Health {
        let first_ready =
            part.status.hosts.iter().min_by_key(|host| (host.is_backing_off(self.now), host.ready_at));
        self.health_on_host(part, first_ready)
    }

    /// The health of a part, taking into account the backoff of just one host.
    pub fn health_on_host(&self, part: &Part, host: Option<&HostReport>) -> Health {
        let SourceStatus { name, kind, backlog, history, last_harvest, .. } = &part.status;
        let paused_host = host.filter(|host| host.is_backing_off(self.now));
        Health {
            source: name.clone(),
            kind: (*kind).into(),
            names: backlog.names,
            read: backlog.read,
            failed: backlog.failed.len() as u64,
            due: backlog.due,
            last_harvest: last_harvest.map(time),
            wait_until: paused_host.map(|host| time(host.ready_at)),
            cause: paused_host.map(|host| host.cause.to_string()),
            part: if part.is_account { "account" } else { "source" },
            last_success: history.succeeded_at.map(time),
            last_new: history.new_post_at.map(time),
            index: self.index.state,
            ..part.verdict(paused_host)
        }
    }
}

/// Whether none of several optional sources has answered its latest request. Those are a reader's sources, on unrelated
/// sites. A server's sources are not optional, and for a server it is a fault to be offline.
fn is_offline(config: &Config, db: &CrawlDb) -> Result<bool, Error> {
    let mut optional = config.all_sources()?;
    optional.retain(|source| source.is_optional);
    for source in &optional {
        if GateTables(db).outage(source.name())?.is_none_or(|outage| outage.status.is_some()) {
            return Ok(false);
        }
    }
    Ok(optional.len() > 1)
}

fn time(moment: Moment) -> Time {
    Time(moment.seconds())
}
