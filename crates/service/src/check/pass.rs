//! One pass over a person's bookmarks. Each host has a worker, whose results wait in a [`Monitor`] until they can be
//! believed, and are then stored in batches.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use tagcube_gate::{Crawl, Error as GateError};
use tagcube_posts::{link_key, without_fragment};
use tagcube_query::Bookmark;
use tagcube_store::{CheckResult, LinkState, PageSummary, Person, Store};
use tokio::time::sleep;
use url::Url;

use super::finding::{self, Contents, Finding};
use super::online::{Answer, Confidence, Monitor, Observation, Probe};
use super::plan::{Plan, Target, known_pages};
use super::reader::Reader;
use super::rot::after_check;
use super::substitutes::site_of;
use crate::error::Error;
use crate::event::Task;
use crate::service::{RunningTask, Service};

/// The most hosts that have a worker at once. Nearly all of them are only waiting out their host's delay.
const MAX_HOSTS: usize = 4096;

/// How often results are stored.
const STORE_EVERY: Duration = Duration::from_millis(250);

/// How many known pages must fail before the network is blamed.
const PROBES: usize = 3;

pub struct Pass<'a> {
    crawl: &'a Crawl,
    person: &'a Person,
    reader: &'a Reader,
    /// Writing waits for other writers, so it has its own connection and runs on another thread.
    reading: Store,
    writing: Arc<Mutex<Store>>,
    /// For public hosts, and for the config's private ones. Either kind can be reachable while the other is not.
    monitors: [RefCell<Monitor<(&'a Target, Finding)>>; 2],
    /// How long a result waits for others to settle it. A host's first page can take three requests.
    patience: Duration,
    unstored: RefCell<Vec<CheckResult>>,
    /// The number of bookmarks that this pass has given each state.
    pub states: RefCell<BTreeMap<LinkState, u64>>,
    planned: Cell<u64>,
    task: RunningTask<'a>,
}

impl<'a> Pass<'a> {
    pub fn new(
        service: &'a Service,
        crawl: &'a Crawl,
        person: &'a Person,
        reader: &'a Reader,
    ) -> Result<Self, Error> {
        Ok(Self {
            crawl,
            person,
            reader,
            reading: service.open_store()?,
            writing: Arc::new(service.open_store()?.into()),
            monitors: Default::default(),
            patience: service.config.pages.delay.0.saturating_mul(3).saturating_add(Duration::from_secs(2)),
            unstored: RefCell::default(),
            states: RefCell::default(),
            planned: Cell::default(),
            task: service.start(Task::Check),
        })
    }

    /// Runs until the plan is done, the crawl's budget or `max_time` ends, or the machine turns out to be offline.
    pub async fn run(&self, plan: &'a Plan, max_time: Duration) -> Result<(), Error> {
        self.planned.set(plan.len());
        for (bookmark, finding) in &plan.decided {
            self.record(bookmark, finding, Confidence::Confirmed);
        }
        let is_done = Cell::new(false);
        let checking = async {
            let hosts = stream::iter(&plan.hosts).map(Ok);
            tokio::select! {
                ended = hosts.try_for_each_concurrent(MAX_HOSTS, |targets| self.check_host(targets)) => ended?,
                ended = self.settle_until_offline() => ended?,
                () = sleep(max_time) => {}
            }
            is_done.set(true);
            Ok::<_, Error>(())
        };
        let storing = async {
            while !is_done.get() {
                sleep(STORE_EVERY).await;
                self.store().await?;
            }
            Ok(())
        };
        tokio::try_join!(checking, storing)?;
        self.settle(self.added()).await?;
        self.store().await
    }

    /// Whether no kind of host that was asked has been answering.
    pub fn seems_offline(&self) -> bool {
        let used =
            Vec::from_iter(self.monitors.iter().map(RefCell::borrow).filter(|monitor| monitor.added() > 0));
        !used.is_empty() && used.iter().all(|monitor| monitor.seems_offline())
    }

    async fn check_host(&self, targets: &'a [Target]) -> Result<(), Error> {
        // The origins whose robots.txt could not be fetched, which is then not tried again for each of their links.
        let mut without_robots = Vec::<(url::Origin, Finding)>::new();
        for target @ Target { url, bookmarks } in targets {
            if self.crawl.is_over() {
                break;
            } else if !self.is_still_saved(bookmarks)? {
                continue;
            }
            let silence = || Observation {
                site: site_of(url),
                answer: Answer::Silence,
                at: self.crawl.clock.elapsed(),
            };
            let known = without_robots.iter().find(|(origin, _)| *origin == url.origin());
            let result = match known {
                Some((_, finding)) => Ok((finding.clone(), silence())),
                None => self.reader.read(url).await,
            };
            let (finding, mut observation) = match result {
                Ok(read) => read,
                Err(GateError::State(error)) => return Err(error.into()),
                Err(error) => {
                    let Some(finding) = finding::of_error(&error) else { continue };
                    if let GateError::Forbidden { .. } = error {
                        self.record_all([((target, finding), Confidence::Confirmed)]);
                        continue;
                    } else if matches!(error, GateError::NoRobots(_))
                        && error.host() == Some(tagcube_gate::host_key(url))
                    {
                        without_robots.push((url.origin(), finding.clone()));
                    }
                    (finding, silence())
                }
            };
            let is_listed = self.reader.is_listed(url);
            // A public IP address still answers when DNS is down, so it must not vouch for other hosts.
            if let (Answer::Page(hash), None, false) = (&observation.answer, url.domain(), is_listed) {
                observation.answer = Answer::Refusal(*hash);
            }
            let settled =
                self.monitors[usize::from(is_listed)].borrow_mut().add(observation, (target, finding));
            self.record_all(settled);
        }
        Ok(())
    }

    /// A bookmark may be deleted, or its owner forgotten, during a pass.
    fn is_still_saved(&self, bookmarks: &[Bookmark]) -> Result<bool, Error> {
        let snapshot = self.reading.snapshot()?;
        for (account, bookmark) in itertools::iproduct!(&self.person.accounts, bookmarks) {
            if snapshot.own_post(account.id, &bookmark.link)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn added(&self) -> [usize; 2] {
        self.monitors.each_ref().map(|monitor| monitor.borrow().added())
    }

    /// Settles the results that have waited too long, until a probe shows that the machine is offline.
    async fn settle_until_offline(&self) -> Result<(), Error> {
        loop {
            let added = self.added();
            sleep(self.patience).await;
            if self.settle(added).await?.contains(&Probe::Failed) && self.seems_offline() {
                return Ok(());
            }
        }
    }

    /// Settles all that a monitor holds, if it still holds any of its first `added` results.
    async fn settle(&self, added: [usize; 2]) -> Result<Vec<Probe>, Error> {
        let settle_one = async |is_listed: bool| {
            let (monitor, added) = (&self.monitors[usize::from(is_listed)], added[usize::from(is_listed)]);
            if !monitor.borrow().holds_any_of(added) {
                return Ok(Probe::NotMade);
            }
            let (added, needs_probe) = (monitor.borrow().added(), monitor.borrow().needs_probe());
            // Without the time for a probe, the results are left for a later pass.
            let probe = if needs_probe { self.probe(is_listed).await? } else { Some(Probe::NotMade) };
            probe.inspect(|probe| self.record_all(monitor.borrow_mut().settle(added, *probe)));
            Ok::<_, Error>(probe.unwrap_or(Probe::NotMade))
        };
        try_join_all([false, true].map(&settle_one)).await
    }

    /// Tests the network with pages that are known to work. `None` if the budget has ended.
    async fn probe(&self, is_listed: bool) -> Result<Option<Probe>, Error> {
        let monitor = &self.monitors[usize::from(is_listed)];
        let held = Vec::from_iter(monitor.borrow().held().map(|(seen, (target, _))| (seen.clone(), *target)));
        let held_links: HashSet<_> =
            held.iter().flat_map(|(_, target)| &target.bookmarks).map(|it| &it.link).collect();
        let mut bookmarks = Bookmark::all_of(&self.reading.snapshot()?, self.person)?;
        bookmarks.retain(|bookmark| !held_links.contains(&bookmark.link));
        let doubted = HashSet::from_iter(held.iter().map(|(seen, _)| seen.site.clone()));
        let can_vouch =
            |url: &Url| self.reader.is_listed(url) == is_listed && (is_listed || url.domain().is_some());
        // If one site is answering 404 to everything, its known pages fail too, and that says nothing of the network.
        let is_one_site_refusing =
            doubted.len() == 1 && held.iter().all(|(seen, _)| matches!(seen.answer, Answer::Refusal(_)));

        let mut verdict = Probe::NotMade;
        for (url, known_title) in
            known_pages(bookmarks, &doubted).filter(|(url, _)| can_vouch(url)).take(PROBES)
        {
            match self.reader.probe(&url).await {
                Ok((Answer::Authentic, _)) => return Ok(Some(Probe::Passed)),
                Ok((Answer::Page(_), title)) if title == known_title => return Ok(Some(Probe::Passed)),
                Err(GateError::OutOfBudget) => return Ok(None),
                _ if is_one_site_refusing && doubted.contains(&site_of(&url)) => {}
                _ => verdict = Probe::Failed,
            }
        }
        // No page is known yet. But a portal would send its page for robots.txt too.
        let page = held.iter().rfind(|(seen, _)| matches!(seen.answer, Answer::Page(_)));
        if let (Probe::NotMade, Some((seen, target))) = (verdict, page)
            && let Ok(robots) = target.url.join("/robots.txt")
        {
            match self.reader.probe(&robots).await {
                Ok((answer @ (Answer::Page(_) | Answer::Refusal(_)), _)) if answer != seen.answer => {
                    verdict = Probe::Passed
                }
                Err(GateError::OutOfBudget) => return Ok(None),
                _ => {}
            }
        }
        Ok(Some(verdict))
    }

    fn record_all(&self, settled: impl IntoIterator<Item = ((&'a Target, Finding), Confidence)>) {
        for ((target, finding), confidence) in settled {
            target.bookmarks.iter().for_each(|bookmark| self.record(bookmark, &finding, confidence));
        }
    }

    fn record(&self, bookmark: &Bookmark, finding: &Finding, confidence: Confidence) {
        let now = self.crawl.now().seconds();
        let mut status = after_check(&bookmark.status(), finding, confidence, now);
        // The server never sees a fragment. One like `#/inbox` selects a page within an application, so what was fetched
        // is only the application's shell.
        let fragment = bookmark.link.split_once('#').map(|(_, fragment)| fragment);
        let is_shell = fragment.is_some_and(|fragment| fragment.starts_with(['/', '!']));
        if let (Some(address), Some(fragment)) = (&mut status.final_url, fragment)
            && !address.contains('#')
        {
            *address += &format!("#{fragment}");
        }
        let was_read = bookmark.page.as_ref().is_some_and(|page| page.summary.is_some());
        let contents = match finding {
            Finding::Found { contents, .. } if status.state.is_alive() && !is_shell => contents.as_deref(),
            _ => None,
        };
        // What was read before is worth more than a page that is now cut off or empty, or than another page that the link
        // now leads to, which may only be a notice.
        let key = |link: &str| link_key(without_fragment(link), "");
        let leads_elsewhere = status.final_url.as_deref().is_some_and(|end| key(end) != key(&bookmark.link));
        let is_worse = |new: &Contents| leads_elsewhere || new.is_partial || new.content.text.is_empty();
        let contents = contents.filter(|new| !(was_read && is_worse(new)));
        let contents = contents.map(|Contents { content, .. }| {
            let summary = PageSummary {
                read_at: now,
                title: content.title.clone(),
                excerpt: content.excerpt.clone(),
                language: content.language.map(String::from),
                canonical: content.canonical.as_ref().map(Url::to_string),
                feeds: content.feeds.iter().map(Url::to_string).collect(),
            };
            (summary, content.text.clone())
        });
        let mut states = self.states.borrow_mut();
        *states.entry(status.state).or_default() += 1;
        self.task.update(Some((states.values().sum(), self.planned.get())), "");
        self.unstored.borrow_mut().push(CheckResult { link: bookmark.link.clone(), status, contents });
    }

    async fn store(&self) -> Result<(), Error> {
        let (results, store, person) = (self.unstored.take(), Arc::clone(&self.writing), self.person.clone());
        if !results.is_empty() {
            let write =
                move || store.lock().unwrap_or_else(PoisonError::into_inner).record_checks(&person, &results);
            tokio::task::spawn_blocking(write).await.map_err(std::io::Error::other)??;
        }
        Ok(())
    }
}
