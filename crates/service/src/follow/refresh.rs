//! The job that visits followed feeds. It reports only counts, because the feeds are private, and a feed that fails is
//! its follower's business and not a failure of the job.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::mpsc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tagcube_gate::{Budget, Crawl, Error as GateError, Gate, Validators, host_key, is_private};
use tagcube_scraper::{BATCH_SIZE, FeedFailure, FeedRequest, MAX_WORKERS, read_followed_feed};
use tagcube_store::{Follow, FollowId, FollowState, Recorded, Store, Trust};
use url::Url;

use super::outcome::{after_visit, next_visit};
use crate::anywhere::by_host;
use crate::crawl::session::Session;
use crate::error::Error;
use crate::event::{Note, Problem, Task};
use crate::runtime::block_on;
use crate::service::{RunningTask, Service};

/// How often a long-running process looks for feeds that have become due.
const POLL: Duration = Duration::from_secs(20);

/// How many just followed feeds of one host are read before the list of such feeds is looked at again.
const NEW_FEEDS_PER_PASS: usize = 4;

/// The follows that one request serves, because they are of the same feed.
type Visit = Vec<Follow>;

/// The totals of one pass over the feeds that are due.
#[derive(Default)]
struct Totals {
    /// The number of visits that were due.
    visits: u64,
    read: u64,
    changed: u64,
    failed: u64,
    /// The follows that turned out to be duplicates, each with the follow that replaces it.
    merged: HashMap<FollowId, FollowId>,
    /// Whether a follow was deleted during its visit, which then left the name of its host in `crawl.db`.
    has_lost_follow: bool,
}

struct Refresh<'a> {
    service: &'a Service,
    gate: Gate,
    store: RefCell<Store>,
    totals: RefCell<Totals>,
    task: RunningTask<'a>,
}

/// Visits the feeds that are due: once, or until the crawl ends in watch mode.
pub fn keep_following(session: &Session) {
    let Session { service, crawl, watch, .. } = session;
    // In watch mode a pass is kept short, so that a host with many feeds does not hold up those of other hosts.
    let per_host = if *watch { BATCH_SIZE } else { usize::MAX };
    session.repeat(POLL, || {
        // Without a network every feed would count as failing, and then wait for hours.
        let is_offline = *watch && service.is_offline();
        let Totals { visits, read, changed, failed, .. } =
            service.refresh_follows(crawl, |_| !is_offline, per_host)?;
        if visits > 0 && !watch {
            service.note(Note::FollowsRead { read, changed, failed, postponed: visits - read - failed });
        }
        Ok(())
    });
}

impl Service {
    /// Visits those of these follows that are due, until the budget ends. Returns their ids, which change for a
    /// follow that turns out to duplicate another.
    pub fn read_follows(&self, ids: &[FollowId], budget: Budget) -> Result<Vec<FollowId>, Error> {
        let wanted = HashSet::<_>::from_iter(ids);
        let is_wanted = |follow: &Follow| wanted.contains(&follow.id);
        let merged = self.refresh_follows(&self.open_crawl(budget)?, is_wanted, usize::MAX)?.merged;
        Ok(ids.iter().map(|id| *merged.get(id).unwrap_or(id)).collect())
    }

    /// Visits the feeds that have just been followed, on a thread that all calls share.
    pub fn read_new_follows_in_background(&self) {
        let waker = self.process.follow_reader.get_or_init(|| {
            let (service, (waker, wakings)) = (self.clone(), mpsc::sync_channel(1));
            std::thread::spawn(move || {
                for () in wakings {
                    if let Err(error) = service.read_new_follows() {
                        service.warn(Problem::Job(&error));
                    }
                }
            });
            waker
        });
        // If the channel is full, the thread is about to look again anyway.
        let _ = waker.try_send(());
    }

    /// Works in short passes, so that one member's long list does not keep the others waiting.
    fn read_new_follows(&self) -> Result<(), Error> {
        let crawl = self.open_crawl(Budget::default())?;
        while self.refresh_follows(&crawl, |follow| follow.due_at == 0, NEW_FEEDS_PER_PASS)?.visits > 0 {}
        Ok(())
    }

    /// Makes one pass over the `wanted` follows that are due, with one worker for each host.
    fn refresh_follows(
        &self,
        crawl: &Crawl,
        wanted: impl Fn(&Follow) -> bool,
        per_host: usize,
    ) -> Result<Totals, Error> {
        let mut follows =
            self.existing_store()?.map_or(Ok(Vec::new()), |store| store.snapshot()?.all_follows())?;
        follows.retain(wanted);
        let hosts = due_by_host(follows, crawl.now().seconds(), per_host);
        if hosts.is_empty() {
            return Ok(Totals::default());
        }
        let visits = hosts.iter().map(|visits| visits.len() as u64).sum();
        let refresh = Refresh {
            service: self,
            gate: Gate::live(&crawl.without_wait_reports(), self.anywhere()),
            store: self.open_store()?.into(),
            totals: Totals { visits, ..Totals::default() }.into(),
            task: self.start(Task::Follows),
        };
        let work = stream::iter(hosts)
            .map(Ok)
            .try_for_each_concurrent(MAX_WORKERS, |visits| refresh.visit_host(visits));
        block_on(&[], work)??;
        let totals = refresh.totals.take();
        if totals.has_lost_follow {
            self.forget_unused_hosts(&refresh.store.borrow(), [])?;
        }
        Ok(totals)
    }
}

/// The visits that are due, grouped by host. The longest waiting come first, so that short runs get to every feed in turn.
fn due_by_host(follows: Vec<Follow>, now: i64, per_host: usize) -> Vec<Vec<Visit>> {
    let mut visits = BTreeMap::<_, Visit>::new();
    for follow in follows {
        let key = (follow.address.clone(), follow.feed.clone(), follow.is_page, follow.trust);
        visits.entry(key).or_default().push(follow);
    }
    let mut visits =
        Vec::from_iter(visits.into_values().filter(|visit| visit.iter().any(|one| one.is_due(now))));
    visits.sort_by_key(|visit| visit.iter().map(|follow| (follow.due_at, follow.id)).min());
    by_host(visits, |visit| visit[0].best_address().parse().ok().map(|url| host_key(&url)), per_host)
}

impl Refresh<'_> {
    async fn visit_host(&self, visits: Vec<Visit>) -> Result<(), Error> {
        let crawl = &self.gate.crawl;
        // The last result, if it was that robots.txt could not be fetched, and the origin that it holds for.
        let mut without_robots = None;
        for visit in visits {
            let Some(request) = self.request(&visit)? else { continue };
            let origin = request.feed.as_ref().or(request.page.as_ref()).map(Url::origin);
            let result = match without_robots.take() {
                Some((same, result)) if same == (origin.clone(), visit[0].trust) => result,
                _ => read_followed_feed(&self.gate, &request).await,
            };
            let result = match result {
                Err(FeedFailure::Request(GateError::State(error))) => return Err(error.into()),
                Err(FeedFailure::Request(GateError::OutOfBudget)) => break,
                result => result,
            };
            let entries = result.as_ref().ok().and_then(|response| response.contents.as_ref());
            let entries = entries.map_or(&[][..], |contents| &contents.posts);
            let (mut totals, mut has_new) = (self.totals.borrow_mut(), false);
            for old in &visit {
                let mut store = self.store.borrow_mut();
                let recorded = match &result {
                    // The feed was not asked for, so nothing is known of it but when to come back.
                    Err(FeedFailure::Request(wait @ GateError::WaitTooLong { .. })) => {
                        let until = wait.retry_at(crawl.now()).unwrap_or_default().seconds() + 1;
                        let follow = Follow { visited_at: crawl.now().seconds(), ..old.clone() };
                        store.record_visit(&follow, &[], |_| until)?
                    }
                    _ => {
                        let follow = after_visit(old, &result, crawl.now());
                        store.record_visit(&follow, entries, |times| next_visit(&follow, times))?
                    }
                };
                match recorded {
                    Recorded::NewEntries(count) => has_new |= count > 0,
                    Recorded::SameAs(other) => drop(totals.merged.insert(old.id, other)),
                    Recorded::Unfollowed => totals.has_lost_follow = true,
                }
            }
            match &result {
                Ok(_) => {
                    (totals.read, totals.changed) = (totals.read + 1, totals.changed + u64::from(has_new))
                }
                Err(FeedFailure::Request(GateError::WaitTooLong { .. })) => {}
                Err(_) => totals.failed += 1,
            }
            self.task.update(Some((totals.read + totals.failed, totals.visits)), "");
            if let Err(FeedFailure::Request(error @ GateError::NoRobots(_))) = &result
                && error.host() == request.feed.as_ref().or(request.page.as_ref()).map(host_key)
            {
                without_robots = Some(((origin, visit[0].trust), result));
            }
        }
        Ok(())
    }

    /// `None` if every follow of the visit has been deleted or visited since this pass began.
    fn request(&self, visit: &Visit) -> Result<Option<FeedRequest>, Error> {
        let store = self.store.borrow();
        let (snapshot, mut is_wanted) = (store.snapshot()?, false);
        for old in visit {
            is_wanted |= snapshot.follow(old.id)?.is_some_and(|now| now.visited_at == old.visited_at);
        }
        let (first, address) = (&visit[0], visit[0].address.parse::<Url>().ok());
        let validators = |follow: &Follow| Validators {
            etag: follow.etag.clone(),
            last_modified: follow.last_modified.clone(),
        };
        let is_cached = visit
            .iter()
            .all(|other| other.state != FollowState::New && validators(other) == validators(first));
        let listed = self.service.config.pages.hosts.iter().map(|host| host.0.clone());
        let own = address.clone().filter(|_| first.trust == Trust::OwnHost).map(|mut own| {
            // A page on the operator's own machine may name a feed on another of its ports.
            let _ = is_private(&own) && own.set_port(None).is_ok();
            own
        });
        Ok(is_wanted.then(|| FeedRequest {
            feed: first.feed.as_ref().and_then(|feed| feed.parse().ok()),
            // An address that has been a feed is not searched. If a paid feed shows a login page for a day, it must
            // not be replaced by the free feed that the page names.
            page: address.filter(|_| first.is_page || first.feed.is_none()),
            validators: if is_cached { validators(first) } else { Validators::default() },
            trusted: listed.filter(|_| first.trust >= Trust::ListedHosts).chain(own).collect(),
        }))
    }
}
