//! The scraper's main loop, which runs one worker for each host concurrently.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tagcube_datadir::{Attempt, FailureKind, Job};
use tagcube_gate::{Error, Gate, StateError, host_key};
use tagcube_sites::{PageError, Source};

use crate::members::Members;
use crate::outcome::{Failure, Outcome, Visited};
use crate::progress::{State, User};
use crate::visit::Visit;

/// How many hosts of one source are crawled at once. Each worker holds a few files open.
pub const MAX_WORKERS: usize = 64;

/// How many visits a worker makes before it looks at the queue again, where more urgent users may have come.
pub const BATCH_SIZE: usize = 50;

/// When this many users fail in a row, the site has changed or has blocked us, and more requests would only add
/// load.
const MAX_CONSECUTIVE_FAILURES: u32 = 20;

/// An idle scraper checks the queue once per `delay`, but within these bounds.
const IDLE_POLL: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(30)];

/// What happens during a scrape.
#[derive(Debug)]
pub enum Event<'a> {
    /// This many users are waiting for a visit.
    Queued(usize),
    /// A visit starts.
    Visiting(&'a str),
    /// A visit ended.
    Visited {
        /// The user's name.
        user: &'a str,
        /// How the visit ended.
        outcome: &'a Outcome,
        /// How many posts their file holds now.
        posts: u32,
    },
    /// No user on a host can be visited, because the site's list of users could not be read.
    NoMembers(&'a Failure),
    /// This many users failed in a row, so the host's other users are postponed.
    GaveUp(u32),
    /// More than half of the source's posts have been withdrawn since the queue was last empty. A fault of the
    /// site or the config is a likelier cause than deletions by their owners.
    MostWithdrawn {
        /// The number of posts withdrawn so far.
        withdrawn: u64,
        /// The number of posts before that.
        of: u64,
    },
}

/// How many visits ended in each [`Outcome`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "each field is named for its outcome")]
pub struct Scrape {
    pub read: u64,
    pub partly: u64,
    pub gone: u64,
    pub forbidden: u64,
    pub halted: u64,
    pub failed: u64,
    /// How many of the `gone` users were not gone at their previous visit.
    pub newly_gone: u64,
}

impl Scrape {
    fn count(&mut self, outcome: &Outcome) {
        *match outcome {
            Outcome::SameAs(_) => return,
            Outcome::Read | Outcome::OptedOut(_) => &mut self.read,
            Outcome::Partly => &mut self.partly,
            Outcome::Gone => &mut self.gone,
            Outcome::Forbidden(_) => &mut self.forbidden,
            Outcome::Halted(_) => &mut self.halted,
            Outcome::Failed(_) => &mut self.failed,
        } += 1;
    }
}

/// Reads the profiles of one source. Call [`Job::start`] for [`Job::Scrape`] first.
pub struct Scraper<'a> {
    gate: &'a Gate,
    source: &'a Source,
    report: &'a (dyn Fn(Event) + Sync),
    /// If set, only these users of the roster are visited, whether or not they are due.
    pub only: Option<&'a [String]>,
    /// Whether to read every page of every profile, whether or not it is due.
    pub full: bool,
    /// Whether to keep running until the crawl's budget ends, visiting users as they become due and sleeping
    /// through long waits.
    pub watch: bool,
}

/// The result of a worker's batch of visits.
struct BatchEnd {
    host: String,
    visits: Vec<(User, Visited)>,
    /// The host gets no new worker before this time, by [`tagcube_gate::Clock::elapsed`].
    closed_until: Option<Duration>,
}

impl<'a> Scraper<'a> {
    /// A scraper that visits the users in the roster who are new or due.
    pub fn new(gate: &'a Gate, source: &'a Source, report: &'a (dyn Fn(Event) + Sync)) -> Self {
        Self { gate, source, report, only: None, full: false, watch: false }
    }

    /// Visits each user who is due. Unless [`Self::watch`] is set, each is visited only once.
    pub async fn run(&self) -> Result<Scrape, StateError> {
        let (crawl, report) = (&self.gate.crawl, self.report);
        let max_workers = if self.source.spec.has_own_servers { MAX_WORKERS } else { 1 };
        let mut scrape = Scrape::default();
        let mut workers = FuturesUnordered::new();
        // The hosts that must not get a new worker, each until a time. A host that has a worker is closed
        // indefinitely.
        let mut closed: HashMap<String, Duration> = HashMap::new();
        let (mut visited, mut only) = (HashSet::new(), self.only.map(<[String]>::to_vec));
        // How many posts there were when the queue filled, and how many have been withdrawn since.
        let (mut public, mut withdrawn) = (0, 0);
        let record_withdrawal =
            |attempt| Job::Withdrawal.record(&crawl.db, self.source.name(), attempt, crawl.now());
        // A full scrape is how the operator checks whether posts are really gone, so it clears the warning about
        // mass withdrawal.
        if self.full && self.only.is_none() {
            record_withdrawal(Attempt::NotNeeded);
        }
        loop {
            if self.watch {
                closed.retain(|_, until| *until > crawl.clock.elapsed());
            }
            let users = if crawl.is_over() { Vec::new() } else { User::all(&crawl.db, self.source.name())? };
            if withdrawn == 0 {
                public = public_posts(&users).max(if workers.is_empty() { 0 } else { public });
            }
            let due = self.due(users, &visited, only.as_deref());
            if due.is_empty() && workers.is_empty() {
                withdrawn = 0;
            }
            report(Event::Queued(due.len()));
            for (host, users) in batches(due, &closed, max_workers - workers.len()) {
                closed.insert(host.clone(), Duration::MAX);
                let with_full = |user: User| (self.full && !visited.contains(&user.id), user);
                workers.push(self.work(host, users.into_iter().map(with_full).collect()));
            }
            let may_idle = self.watch && !crawl.is_over() && workers.len() < max_workers;
            tokio::select! {
                biased;
                Some(end) = workers.next() => {
                    let BatchEnd { host, visits, closed_until } = end?;
                    let was_most = 2 * withdrawn > public;
                    for (user, visit) in visits {
                        if !matches!(&visit.outcome, Outcome::Halted(error) if !self.is_from_users_server(error)) {
                            visited.insert(user.id);
                        }
                        if let (Outcome::SameAs(name), Some(only)) = (&visit.outcome, &mut only) {
                            only.extend(self.source.spec.is_federated.then(|| name.clone()));
                        }
                        scrape.count(&visit.outcome);
                        if has_posts_again(&user, &visit) {
                            record_withdrawal(Attempt::NotNeeded);
                        }
                        let was_gone = user.progress.is_some_and(|progress| progress.state == State::Gone);
                        scrape.newly_gone += u64::from(matches!(visit.outcome, Outcome::Gone) && !was_gone);
                        withdrawn += visit.withdrawn;
                    }
                    if 2 * withdrawn > public && !was_most {
                        record_withdrawal(Attempt::Failed(FailureKind::Missing));
                        report(Event::MostWithdrawn { withdrawn, of: public.max(withdrawn) });
                    }
                    closed.remove(&host);
                    closed.extend(closed_until.map(|until| (host, until)));
                }
                () = crawl.sleep(self.source.site.delay.clamp(IDLE_POLL[0], IDLE_POLL[1])), if may_idle => {}
                else => {
                    self.record(Attempt::Inconclusive);
                    return Ok(scrape);
                }
            }
        }
    }

    /// The users who are waiting for a visit, the most urgent first.
    fn due(&self, mut users: Vec<User>, visited: &HashSet<i64>, only: Option<&[String]>) -> Vec<User> {
        let now = self.gate.crawl.now();
        users.retain(|user| {
            let is_wanted = only.is_none_or(|only| only.contains(&user.person.name));
            let is_due = user.due_at(&self.source.schedule, now) <= now;
            let is_forced = self.full || self.only.is_some();
            is_wanted && if visited.contains(&user.id) { self.watch && is_due } else { is_due || is_forced }
        });
        users.sort_by_cached_key(|user| user.priority(&self.source.schedule, now));
        users
    }

    /// Visits one host's users in turn. The flag beside each user says whether to read all their pages.
    async fn work(&self, host: String, users: Vec<(bool, User)>) -> Result<BatchEnd, StateError> {
        let mut end = BatchEnd { host, visits: Vec::new(), closed_until: None };
        let (mut members, mut failures) = (Members::default(), 0);
        for (full, user) in users {
            let name = &user.person.name;
            (self.report)(Event::Visiting(name));
            let is_member = match members.has(self.gate, self.source, name).await {
                Ok(is_member) => is_member,
                Err(Failure::Page(PageError::Gate(Error::State(error)))) => return Err(error),
                Err(failure) => {
                    (self.report)(Event::NoMembers(&failure));
                    self.record(failure.kind().into());
                    end.closed_until =
                        Some(self.closed_by(failure.request_error()).unwrap_or(self.after_max_backoff()));
                    break;
                }
            };
            let mut visit = Visit::new(self.gate, self.source, &user);
            let read = visit.read(is_member, full).await;
            let visit = visit.conclude(read)?;
            (self.report)(Event::Visited { user: name, outcome: &visit.outcome, posts: visit.posts });

            // A user who was already failing tells us nothing new about the site, and is not counted.
            let is_first_failure = user.progress.as_ref().is_none_or(|progress| progress.failures == 0);
            (end.closed_until, failures) = match &visit.outcome {
                Outcome::Halted(error) => (self.closed_by(Some(error)), failures),
                Outcome::Failed(failure) => match failure.request_error() {
                    Some(error) if self.is_from_users_server(error) => (None, failures),
                    error => (self.closed_by(error), failures + u32::from(is_first_failure)),
                },
                _ => (None, 0),
            };
            self.record(self.attempt(&user, &visit, failures));
            // After a merge the batch ends, so that the main name gets this one's place in the queue.
            let has_moved = matches!(visit.outcome, Outcome::SameAs(_));
            end.visits.push((user, visit));
            if failures == MAX_CONSECUTIVE_FAILURES {
                (self.report)(Event::GaveUp(failures));
                end.closed_until = Some(self.after_max_backoff());
            }
            if end.closed_until.is_some() || has_moved {
                break;
            }
        }
        Ok(end)
    }

    /// What to put in the source's job record after a visit, given the number of `failures` in a row.
    fn attempt(&self, user: &User, visit: &Visited, failures: u32) -> Attempt {
        let is_one_site = !self.source.spec.has_own_servers && !self.source.spec.is_federated;
        match &visit.outcome {
            Outcome::Read | Outcome::Partly => {
                Attempt::Succeeded(visit.posts > user.progress.as_ref().map_or(0, |before| before.posts))
            }
            Outcome::Halted(error) if is_one_site => error.kind().into(),
            Outcome::Failed(failure)
                if failures == MAX_CONSECUTIVE_FAILURES
                    || (is_one_site && self.closed_by(failure.request_error()).is_some()) =>
            {
                failure.kind().into()
            }
            _ => Attempt::Inconclusive,
        }
    }

    fn record(&self, attempt: Attempt) {
        Job::Scrape.record(&self.gate.crawl.db, self.source.name(), attempt, self.gate.crawl.now());
    }

    /// Whether an error came from the server that hosts one user's account, as on the AT Protocol. All such users
    /// share one queue, which a single server must not hold up.
    fn is_from_users_server(&self, error: &Error) -> bool {
        let Source { spec, site, .. } = self.source;
        spec.is_federated && !spec.has_own_servers && site.is_from_uncovered_host(error)
    }

    /// If an error also prevents visits to the host's other users, the time until which it does.
    fn closed_by(&self, error: Option<&Error>) -> Option<Duration> {
        let error = error?;
        let (now, elapsed) = (self.gate.crawl.now(), self.gate.crawl.clock.elapsed());
        match error {
            Error::OutOfBudget => Some(Duration::MAX),
            // Pause briefly, or a user whose server asks for a long wait would be looked up in a tight loop.
            _ if self.is_from_users_server(error) => self.watch.then_some(elapsed + IDLE_POLL[1]),
            // The same login is used for every user, so the others would be rejected too.
            Error::Status { status: 401, .. } if self.source.spec.login.is_some() => {
                Some(self.after_max_backoff())
            }
            _ if error.blocks_host() => Some(
                error
                    .retry_at(now)
                    .map_or(self.after_max_backoff(), |time| elapsed + time.since(now) + IDLE_POLL[0]),
            ),
            _ => None,
        }
    }

    fn after_max_backoff(&self) -> Duration {
        self.gate.crawl.clock.elapsed().saturating_add(self.source.site.max_backoff.max(IDLE_POLL[0]))
    }
}

/// Whether a visit found posts for a user who was gone or had no posts.
fn has_posts_again(user: &User, visit: &Visited) -> bool {
    let was_empty = user.progress.as_ref().is_some_and(|before| {
        before.state == State::Gone || (before.state == State::Read && before.posts == 0)
    });
    was_empty && visit.posts > 0 && matches!(visit.outcome, Outcome::Read | Outcome::Partly)
}

fn public_posts(users: &[User]) -> u64 {
    let present =
        users.iter().flat_map(|user| &user.progress).filter(|progress| progress.state != State::Gone);
    present.map(|progress| u64::from(progress.posts)).sum()
}

/// Groups the first users in the queue by host, for up to `most` hosts that are not closed. Users without their
/// own server all count as one host.
fn batches(due: Vec<User>, closed: &HashMap<String, Duration>, most: usize) -> Vec<(String, Vec<User>)> {
    let mut batches: Vec<(String, Vec<User>)> = Vec::new();
    for user in due {
        let host = user.person.address.as_ref().map(host_key).unwrap_or_default();
        let has_room = batches.len() < most;
        match batches.iter_mut().find(|(known, _)| *known == host) {
            Some((_, users)) if users.len() < BATCH_SIZE => users.push(user),
            None if has_room && !closed.contains_key(&host) => batches.push((host, vec![user])),
            _ => {}
        }
    }
    batches
}
