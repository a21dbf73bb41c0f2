//! The queue: one worker for each host, side by side.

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
const MAX_WORKERS: usize = 64;

/// How many visits a worker makes before it looks at the queue again, where more urgent users may have come.
const BATCH: usize = 50;

/// When this many users fail in a row, the site has changed or has shut us out, and asking on is rude.
const FAILURES_IN_A_ROW: u32 = 20;

/// How often an idle scraper looks at the queue, between these bounds, is the site's delay.
const IDLE: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(30)];

/// What happens during a scrape.
#[derive(Debug)]
pub enum Event<'a> {
    /// This many users are waiting for a visit.
    Queued(usize),
    /// A visit starts.
    Visiting(&'a str),
    /// A visit ended.
    Visited {
        /// Whose profile.
        user: &'a str,
        /// How.
        outcome: &'a Outcome,
        /// How many posts their file holds now.
        posts: u32,
    },
    /// No one on a host can be visited, since the site's list of its users could not be had.
    NoMembers(&'a Failure),
    /// So many users failed in a row that the host's others are left for later.
    GaveUp(u32),
    /// More than half of the source's posts have been withdrawn since the queue was last empty. That is more
    /// often a fault of the site or the config than their owners' wish.
    MostWithdrawn {
        /// So far.
        withdrawn: u64,
        /// How many there were.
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
    /// Those of `gone` who were not known to be.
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
    /// If set, these users of the roster and no others are visited, and at once.
    pub only: Option<&'a [String]>,
    /// Whether every page of every profile is read, at once.
    pub full: bool,
    /// Whether users are visited as they fall due, and every wait is sat out, until the crawl's budget ends.
    pub watch: bool,
}

/// A worker that has come to a stop.
struct BatchEnd {
    host: String,
    visits: Vec<(User, Visited)>,
    /// On the crawl's [`tagcube_gate::Clock::elapsed`].
    closed_until: Option<Duration>,
}

impl<'a> Scraper<'a> {
    /// A scraper of those in the roster who are new or due.
    pub fn new(gate: &'a Gate, source: &'a Source, report: &'a (dyn Fn(Event) + Sync)) -> Self {
        Self { gate, source, report, only: None, full: false, watch: false }
    }

    /// Visits each user who is due: once, unless it is to [`Self::watch`].
    pub async fn run(&self) -> Result<Scrape, StateError> {
        let (crawl, report) = (&self.gate.crawl, self.report);
        let max_workers = if self.source.spec.has_own_servers { MAX_WORKERS } else { 1 };
        let mut scrape = Scrape::default();
        let mut workers = FuturesUnordered::new();
        // Hosts that have a worker, or must not get one before this time.
        let mut closed: HashMap<String, Duration> = HashMap::new();
        let (mut visited, mut only) = (HashSet::new(), self.only.map(<[String]>::to_vec));
        // How many posts there were when the queue filled, and how many have been withdrawn since.
        let (mut public, mut withdrawn) = (0, 0);
        let note_withdrawal =
            |attempt| Job::Withdrawal.record(&crawl.db, self.source.name(), attempt, crawl.now());
        // That is how the operator checks whether the posts have really gone.
        if self.full && self.only.is_none() {
            note_withdrawal(Attempt::NotNeeded);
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
                        if !matches!(&visit.outcome, Outcome::Halted(error) if !self.is_elsewhere(error)) {
                            visited.insert(user.id);
                        }
                        if let (Outcome::SameAs(name), Some(only)) = (&visit.outcome, &mut only) {
                            only.extend(self.source.spec.is_federated.then(|| name.clone()));
                        }
                        scrape.count(&visit.outcome);
                        if has_posts_again(&user, &visit) {
                            note_withdrawal(Attempt::NotNeeded);
                        }
                        let was_gone = user.progress.is_some_and(|progress| progress.state == State::Gone);
                        scrape.newly_gone += u64::from(matches!(visit.outcome, Outcome::Gone) && !was_gone);
                        withdrawn += visit.withdrawn;
                    }
                    if 2 * withdrawn > public && !was_most {
                        note_withdrawal(Attempt::Failed(FailureKind::Missing));
                        report(Event::MostWithdrawn { withdrawn, of: public.max(withdrawn) });
                    }
                    closed.remove(&host);
                    closed.extend(closed_until.map(|until| (host, until)));
                }
                () = crawl.sleep(self.source.site.delay.clamp(IDLE[0], IDLE[1])), if may_idle => {}
                else => {
                    self.note(Attempt::Inconclusive);
                    return Ok(scrape);
                }
            }
        }
    }

    /// Those who wait for a visit, the most urgent first.
    fn due(&self, mut users: Vec<User>, visited: &HashSet<i64>, only: Option<&[String]>) -> Vec<User> {
        let now = self.gate.crawl.now();
        users.retain(|user| {
            let is_wanted = only.is_none_or(|only| only.contains(&user.person.name));
            let is_due = user.due_at(&self.source.schedule, now) <= now;
            let is_forced = self.full || self.only.is_some();
            is_wanted && if visited.contains(&user.id) { self.watch && is_due } else { is_due || is_forced }
        });
        users.sort_by_cached_key(|user| user.place(&self.source.schedule, now));
        users
    }

    /// Visits users in turn, each with whether all their pages are to be read.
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
                    self.note(failure.kind().into());
                    end.closed_until = Some(self.closed_by(failure.of_gate()).unwrap_or(self.after_a_rest()));
                    break;
                }
            };
            let mut visit = Visit::new(self.gate, self.source, &user);
            let read = visit.read(is_member, full).await;
            let visit = visit.conclude(read)?;
            (self.report)(Event::Visited { user: name, outcome: &visit.outcome, posts: visit.posts });

            // Those who were failing before are no news about the site.
            let was_well = user.progress.as_ref().is_none_or(|progress| progress.failures == 0);
            (end.closed_until, failures) = match &visit.outcome {
                Outcome::Halted(error) => (self.closed_by(Some(error)), failures),
                Outcome::Failed(failure)
                    if failure.of_gate().is_some_and(|error| self.is_elsewhere(error)) =>
                {
                    (None, failures)
                }
                Outcome::Failed(failure) => {
                    (self.closed_by(failure.of_gate()), failures + u32::from(was_well))
                }
                _ => (None, 0),
            };
            self.note(self.attempt(&user, &visit, failures));
            // The name that has taken over is as urgent as this one was.
            let has_moved = matches!(visit.outcome, Outcome::SameAs(_));
            end.visits.push((user, visit));
            if failures == FAILURES_IN_A_ROW {
                (self.report)(Event::GaveUp(failures));
                end.closed_until = Some(self.after_a_rest());
            }
            if end.closed_until.is_some() || has_moved {
                break;
            }
        }
        Ok(end)
    }

    /// What a visit says of the whole source, after so many `failures` in a row.
    fn attempt(&self, user: &User, visit: &Visited, failures: u32) -> Attempt {
        let is_one_site = !self.source.spec.has_own_servers && !self.source.spec.is_federated;
        match &visit.outcome {
            Outcome::Read | Outcome::Partly => {
                Attempt::Succeeded(visit.posts > user.progress.as_ref().map_or(0, |before| before.posts))
            }
            Outcome::Halted(error) if is_one_site => error.kind().into(),
            Outcome::Failed(failure)
                if failures == FAILURES_IN_A_ROW
                    || (is_one_site && self.closed_by(failure.of_gate()).is_some()) =>
            {
                failure.kind().into()
            }
            _ => Attempt::Inconclusive,
        }
    }

    fn note(&self, attempt: Attempt) {
        Job::Scrape.record(&self.gate.crawl.db, self.source.name(), attempt, self.gate.crawl.now());
    }

    /// Whether an error is that of the server on which one user turned out to be. All are in one queue, which it
    /// must not hold up.
    fn is_elsewhere(&self, error: &Error) -> bool {
        let Source { spec, site, .. } = self.source;
        spec.is_federated && !spec.has_own_servers && site.is_strangers(error)
    }

    /// Until when an error keeps everyone else on the same host from being visited, if it does.
    fn closed_by(&self, error: Option<&Error>) -> Option<Duration> {
        let error = error?;
        let (now, elapsed) = (self.gate.crawl.now(), self.gate.crawl.clock.elapsed());
        match error {
            Error::OutOfBudget => Some(Duration::MAX),
            // Otherwise a user whose server asks for a long wait would be looked up again and again.
            _ if self.is_elsewhere(error) => self.watch.then_some(elapsed + IDLE[1]),
            // A site that needs a login wants the same one for every user.
            Error::Status { status: 401, .. } if self.source.spec.login.is_some() => {
                Some(self.after_a_rest())
            }
            _ if error.closes_host() => Some(
                error.retry_at(now).map_or(self.after_a_rest(), |time| elapsed + time.since(now) + IDLE[0]),
            ),
            _ => None,
        }
    }

    fn after_a_rest(&self) -> Duration {
        self.gate.crawl.clock.elapsed().saturating_add(self.source.site.max_backoff.max(IDLE[0]))
    }
}

/// Whether a visit found posts of someone who was gone, or had none.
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

/// The first users of up to `most` hosts that are not closed. Users without a server of their own share a host.
fn batches(due: Vec<User>, closed: &HashMap<String, Duration>, most: usize) -> Vec<(String, Vec<User>)> {
    let mut batches: Vec<(String, Vec<User>)> = Vec::new();
    for user in due {
        let host = user.person.address.as_ref().map(host_key).unwrap_or_default();
        let has_room = batches.len() < most;
        match batches.iter_mut().find(|(known, _)| *known == host) {
            Some((_, users)) if users.len() < BATCH => users.push(user),
            None if has_room && !closed.contains_key(&host) => batches.push((host, vec![user])),
            _ => {}
        }
    }
    batches
}
