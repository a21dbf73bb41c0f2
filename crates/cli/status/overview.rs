//! Gathering what is known of each part. Reading it creates nothing.

use std::time::Duration;

use tagcube_datadir::{Activity, Job};
use tagcube_gate::{CrawlDb, GateTables, HostReport, Moment};
use tagcube_importer::count_unimported;
use tagcube_query::{Health, Time};
use tagcube_recommender::Index;
use tagcube_scraper::SourceStatus;
use tagcube_sites::{Account, Source};
use tagcube_store::Store;

use super::verdict::{Facts, Verdict, of_index};
use crate::accounts;
use crate::context::Context;
use crate::crawl::{existing_db, sources};

pub struct Overview {
    /// The sources, and then the accounts.
    pub parts: Vec<Part>,
    pub index: Health,
    pub now: Moment,
    stale_after: Duration,
}

pub struct Part {
    /// For an account, with an empty backlog.
    pub status: SourceStatus,
    pub is_account: bool,
    activity: Activity,
    pause: Duration,
    /// How many of its profiles have changed since they were last imported.
    unimported: u64,
}

impl Overview {
    /// `has_index_failed` is what a server knows of its own attempts.
    pub fn read(context: &Context, has_index_failed: bool) -> anyhow::Result<Self> {
        let (db, now, mut parts) = (existing_db(context)?, Moment::now(), Vec::new());
        let (folder, store) = (context.data_folder(), Store::open_existing(&context.store_file())?);
        for source in sources::all(&context.config)? {
            parts.push(Part::of_source(context, db.as_ref(), store.as_ref(), &source, now)?);
        }
        for account in accounts::all(&context.config)? {
            parts.push(Part::of_account(context, db.as_ref(), &account, now)?);
        }
        let standing = store
            .map(|store| Index::standing(&folder.index, &store, &folder.settings, now.seconds()))
            .transpose()?;
        let record = db.map(|db| Job::Index.history(&db, "")).transpose()?.unwrap_or_default();
        let unimported = parts.iter().map(|part| part.unimported).sum();
        let verdict = of_index(standing.as_ref(), unimported, has_index_failed || record.failure.is_some());
        let last_success =
            standing.and_then(|standing| standing.written).map(Time).max(record.succeeded_at.map(time));
        let index = Health {
            source: "index".into(),
            part: "index",
            index: verdict.state,
            last_success,
            ..health(verdict)
        };
        Ok(Self { parts, index, now, stale_after: context.config.stale_after.0 })
    }

    /// Every part as a whole, and then the index.
    pub fn all(&self) -> Vec<Health> {
        self.parts.iter().map(|part| self.whole(part)).chain([self.index.clone()]).collect()
    }

    /// A part waits only while all its hosts do.
    pub fn whole(&self, part: &Part) -> Health {
        self.on_host(
            part,
            part.status.hosts.iter().min_by_key(|host| (host.is_held_back(self.now), host.ready_at)),
        )
    }

    /// A part as far as one host goes.
    pub fn on_host(&self, part: &Part, host: Option<&HostReport>) -> Health {
        let (&Part { ref status, is_account, activity, pause, unimported }, Self { now, stale_after, .. }) =
            (part, self);
        let &SourceStatus { ref backlog, history: record, .. } = status;
        let held_back = host.filter(|host| host.is_held_back(*now));
        let facts = Facts {
            is_account,
            activity,
            held_back,
            status,
            stale_after: *stale_after,
            pause,
            unimported,
            now: *now,
        };
        Health {
            source: status.name.clone(),
            kind: status.kind.into(),
            names: backlog.names,
            read: backlog.read,
            failed: backlog.failed.len() as u64,
            due: backlog.due,
            last_harvest: status.last_harvest.map(time),
            wait_until: held_back.map(|host| time(host.ready_at)),
            cause: held_back.map(|host| host.cause.to_string()),
            part: if is_account { "account" } else { "source" },
            last_success: record.succeeded_at.map(time),
            last_new: record.new_post_at.map(time),
            index: self.index.state,
            ..health(facts.verdict())
        }
    }
}

impl Part {
    fn of_source(
        context: &Context,
        db: Option<&CrawlDb>,
        store: Option<&Store>,
        source: &Source,
        now: Moment,
    ) -> anyhow::Result<Self> {
        let [harvest, scrape] =
            [Job::Harvest, Job::Scrape].map(|stage| stage.activity(&context.data, source.name()));
        let status = SourceStatus::of(db, source, now)?;
        let pause = if status.last_harvest.is_some() && !source.listings.is_empty() {
            source.schedule.harvest_every
        } else {
            source.schedule.refresh_after
        };
        let unimported = count_unimported(store, &context.profiles_dir().join(source.name()))?;
        Ok(Self { status, is_account: false, activity: harvest.max(scrape), pause, unimported })
    }

    fn of_account(
        context: &Context,
        db: Option<&CrawlDb>,
        account: &Account,
        now: Moment,
    ) -> anyhow::Result<Self> {
        let mut status =
            SourceStatus { name: account.name.clone(), kind: account.spec.name, ..SourceStatus::default() };
        if let Some(db) = db {
            (status.hosts, status.history) =
                (GateTables(db).hosts(&account.site.name, now)?, Job::Sync.history(db, &account.name)?);
        }
        let activity = Job::Sync.activity(&context.data, &account.name);
        Ok(Self { status, is_account: true, activity, pause: Duration::ZERO, unimported: 0 })
    }
}

fn health(Verdict { state, is_healthy, summary, advice }: Verdict) -> Health {
    Health { state, healthy: is_healthy, summary, advice, ..Health::default() }
}

fn time(moment: Moment) -> Time {
    Time(moment.seconds())
}
