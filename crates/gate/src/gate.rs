//! The way of a request: scope, robots.txt, turn, send, retry, redirect.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tagcube_datadir::{CrawlDb, StateError};
use url::Url;

use crate::clock::SkippingClock;
use crate::crawl::Crawl;
use crate::error::Error;
use crate::http::{Failure, Login, Method, Page, Request, Response, Secret, Transport, Validators};
use crate::network::Network;
use crate::pace::{Cause, ROBOTS_LIFETIME, Spacing, Verdict, retry_after};
use crate::robots::Rules;
use crate::server::host_key;
use crate::site::Site;
use crate::throttle::{Throttle, Turn};
use crate::warc::replay::Replay;
use crate::warc::write::Recorder;

const MAX_REDIRECTS: usize = 5;

/// How often one address may fail, other than by being busy.
const MAX_FAULTS: u32 = 4;

/// A page to ask for.
#[derive(Clone, Debug)]
pub struct Fetch {
    /// Its address.
    pub url: Url,
    /// A server that the source's directory names, which this fetch may reach beside the covered ones.
    pub listed: Option<Url>,
    /// Of the copy at hand. If they still hold, the answer [`Page::is_unchanged`].
    pub validators: Validators,
}

impl Fetch {
    /// An unconditional fetch from a covered server.
    pub fn new(url: Url) -> Self {
        Self { url, listed: None, validators: Validators::default() }
    }
}

/// A request to the API of the operator's own account somewhere.
pub struct Call {
    /// Its address, without any secret.
    pub url: Url,
    /// What shows whose it is.
    pub secret: Secret,
    /// JSON to send. Without it the call is a GET.
    pub body: Option<(Method, String)>,
    /// Whether it changes something. One that got no answer may have been carried out, and is not repeated.
    pub writes: bool,
}

/// The only way from one source to its hosts. Fetches may run side by side.
pub struct Gate {
    /// The crawl that it is part of.
    pub crawl: Crawl,
    site: Site,
    throttle: Throttle,
    transport: Box<dyn Transport>,
    recorder: Option<Recorder>,
    requests: AtomicU64,
}

/// robots.txt is fetched like any page, but is not subject to itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Page,
    Robots,
    Call { writes: bool },
}

impl Gate {
    /// A gate to the network.
    pub fn live(crawl: &Crawl, site: Site) -> Self {
        Self::with_transport(crawl, site, Box::new(Network::default()))
    }

    /// A gate with all the rules and waits of a live one, to a transport of your own.
    pub fn with_transport(crawl: &Crawl, site: Site, transport: Box<dyn Transport>) -> Self {
        Self {
            crawl: crawl.clone(),
            throttle: Throttle::new(crawl, &site, None),
            recorder: site
                .record
                .then(|| Recorder::in_folder(&crawl.folder.recordings(), &site.name, site.keep_recordings)),
            site,
            transport,
            requests: AtomicU64::new(0),
        }
    }

    /// A gate to a recording. It skips its waits, and leaves the state of the real hosts alone.
    pub fn replaying(crawl: &Crawl, site: Site, replay: Replay) -> Result<Self, StateError> {
        let clock = Arc::new(SkippingClock::new(crawl.now()));
        let throttle = Throttle::new(crawl, &site, Some((CrawlDb::in_memory()?, clock)));
        Ok(Self { throttle, ..Self::with_transport(crawl, site, Box::new(replay)) })
    }

    /// How many requests it has sent.
    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    /// Gets a page, as slowly as the rules demand.
    pub async fn fetch(&self, fetch: &Fetch) -> Result<Page, Error> {
        let (url, response) = self.follow(fetch, Purpose::Page).await?;
        match response.status {
            200 | 203 => Ok(Page { url, response }),
            304 if fetch.validators != Validators::default() => Ok(Page { url, response }),
            status => Err(Error::Status { url: url.into(), status }),
        }
    }

    /// Makes a call at the host's pace, and gives its answer whatever the status. robots.txt is for crawlers, and is
    /// not asked. A redirect is not followed, since it could carry the secret on.
    pub async fn call(&self, call: Call) -> Result<Page, Error> {
        let Call { url, secret, body, writes } = call;
        let (fetch, purpose) = (Fetch::new(url.clone()), Purpose::Call { writes });
        let login = Some(Login { origin: url.origin(), secret });
        let request = Request { body, login, ..self.request(&url, &fetch, purpose)? };
        Ok(Page { url, response: self.persist(&request, &fetch, purpose).await? })
    }

    async fn follow(&self, fetch: &Fetch, purpose: Purpose) -> Result<(Url, Response), Error> {
        let mut url = fetch.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.persist(&self.request(&url, fetch, purpose)?, fetch, purpose).await?;
            if !matches!(response.status, 301..=303 | 307 | 308) {
                return Ok((url, response));
            }
            let Some(Ok(next)) = response.header("location").map(|location| url.join(location)) else {
                break;
            };
            url = next;
        }
        Err(Error::Redirects(fetch.url.to_string()))
    }

    fn request(&self, url: &Url, fetch: &Fetch, purpose: Purpose) -> Result<Request, Error> {
        let mut url = url.clone();
        url.set_fragment(None);
        // The client would turn a name and password in a page's link into a login.
        let _ = (url.set_username(""), url.set_password(None));
        // RFC 9309, section 2.3.1.2: robots.txt may redirect to any host, which is then a stranger's.
        let public_only = match self.site.check(&url, fetch.listed.as_ref()) {
            Err(Error::NotCovered(_)) if purpose == Purpose::Robots => self.site.check(&url, Some(&url)),
            checked => checked,
        }?;

        let mut headers = vec![("User-Agent", self.crawl.user_agent.clone())];
        headers.extend(fetch.validators.etag.clone().map(|etag| ("If-None-Match", etag)));
        headers.extend(fetch.validators.last_modified.clone().map(|date| ("If-Modified-Since", date)));
        let login =
            self.site.login.clone().filter(|login| purpose == Purpose::Page && login.origin == url.origin());
        Ok(Request { url, headers, body: None, login, public_only, timeout: self.site.timeout })
    }

    /// Repeats one request until it is answered, has failed too often, or the wait grows too long.
    async fn persist(&self, request: &Request, fetch: &Fetch, purpose: Purpose) -> Result<Response, Error> {
        let mut faults = 0;
        loop {
            let turn = self.admit(&request.url, fetch, purpose).await?;
            // A host that gave no answer last time is probably dead. Four more tries, at waits that have
            // grown long, would keep every later run going for an hour.
            if purpose == Purpose::Robots && faults == 0 && turn.pace.cause == Cause::Network {
                faults = MAX_FAULTS - 1;
            }
            let answer = self.exchange(request, turn).await?;
            match Verdict::of(&answer) {
                Verdict::Busy(_) => continue,
                Verdict::Fault(_) if purpose != (Purpose::Call { writes: true }) => faults += 1,
                Verdict::Fault(_) | Verdict::Success | Verdict::Refusal => faults = MAX_FAULTS,
            }
            if faults == MAX_FAULTS || answer.as_ref().is_err_and(Failure::is_lasting) {
                return answer.map_err(|failure| Error::Failed { url: request.url.to_string(), failure });
            }
        }
    }

    /// Waits until robots.txt and the host's pace both allow the request.
    async fn admit(&self, url: &Url, fetch: &Fetch, purpose: Purpose) -> Result<Turn, Error> {
        let (host, delay) = (host_key(url), self.site.delay_for(url));
        if purpose != Purpose::Page || self.site.is_own(url) {
            // The old copy's Crawl-delay still holds, but not so that it could never be replaced.
            let old = self.throttle.tables().rules(url)?.filter(|_| purpose == Purpose::Robots);
            let crawl_delay = old.map_or(Duration::ZERO, |old| old.crawl_delay().min(ROBOTS_LIFETIME));
            return self.throttle.enter(&host, Spacing { delay, crawl_delay }).await;
        }
        loop {
            let rules = self.rules(url, fetch).await?;
            if let Err(forbidden) = rules.check(url) {
                self.throttle.tables().count_answer(&self.site.name, &host, "forbidden by robots.txt")?;
                return Err(forbidden);
            }
            let spacing = Spacing { delay, crawl_delay: rules.crawl_delay() };
            let turn = self.throttle.enter(&host, spacing).await?;
            // The copy may have grown too old during the wait. With a day between requests, it always has.
            if rules.is_fresh(self.throttle.clock.now()) || spacing.span() >= ROBOTS_LIFETIME {
                return Ok(turn);
            }
        }
    }

    /// The origin's robots.txt, no more than a day old.
    async fn rules(&self, url: &Url, fetch: &Fetch) -> Result<Rules, Error> {
        let (db, clock) = (self.throttle.tables(), &self.throttle.clock);
        let mut asking = None;
        loop {
            match db.rules(url)?.filter(|rules| rules.is_fresh(clock.now())) {
                Some(rules) => return Ok(rules),
                // One asks and the others wait for its copy, or they would ask before its Crawl-delay is over.
                None if asking.is_none() => {
                    let spacing = Spacing { delay: self.site.delay_for(url), crawl_delay: Duration::ZERO };
                    asking = Some(self.throttle.lock(&host_key(url), "robots", spacing).await?);
                }
                None => db.set_rules(url, &Box::pin(self.robots_txt(url, fetch)).await?, clock.now())?,
            }
        }
    }

    /// Empty if the origin has none.
    async fn robots_txt(&self, url: &Url, fetch: &Fetch) -> Result<Vec<u8>, Error> {
        let mut robots = Fetch { listed: fetch.listed.clone(), ..Fetch::new(url.clone()) };
        robots.url.set_path("/robots.txt");
        robots.url.set_query(None);
        let cause = match self.follow(&robots, Purpose::Robots).await {
            Ok((_, Response { status: 200..300, body, .. })) => return Ok(body),
            Ok((_, Response { status: 400..=407 | 409..=499, .. })) => return Ok(Vec::new()),
            Ok((url, Response { status, .. })) => Error::Status { url: url.into(), status },
            Err(
                error @ (Error::Away { .. } | Error::OutOfBudget | Error::NoCertificates | Error::State(_)),
            ) => return Err(error),
            Err(error) => error,
        };
        Err(Error::NoRobots(Box::new(cause)))
    }

    /// Sends the request once, and writes down what its answer means for the host.
    async fn exchange(&self, request: &Request, turn: Turn) -> Result<Result<Response, Failure>, Error> {
        let (db, clock) = (self.throttle.tables(), &self.throttle.clock);
        let host = host_key(&request.url);
        self.throttle.depart(&turn, &host)?;
        self.requests.fetch_add(1, Ordering::Relaxed);
        let sending = self.transport.send(request);
        let answer = self.crawl.budget.limit(&*self.crawl.clock, sending).await;

        let now = clock.now();
        // A request that was dropped says nothing about the host, which is still owed its rest.
        let verdict = answer.as_ref().map_or(Verdict::Refusal, Verdict::of);
        let response = answer.as_ref().and_then(|answer| answer.as_ref().ok());
        let asked = response.map_or(Duration::ZERO, |response| retry_after(response, now));
        db.set_pace(&host, turn.pace.after(verdict, asked, now, turn.spacing, self.site.max_backoff))?;
        drop(turn);

        if let (Some(recorder), Some(response)) = (&self.recorder, response) {
            recorder.record(request, response, self.crawl.now())?;
        }
        let answer = answer.ok_or(Error::OutOfBudget)?;
        let label = match &answer {
            Ok(response) => response.status.to_string(),
            Err(Failure::NoCertificates) => return Err(Error::NoCertificates),
            Err(failure) => failure.kind().to_owned(),
        };
        db.count_answer(&self.site.name, &host, &label)?;
        db.track_outage(&self.site.name, &request.url, &answer, now)?;
        Ok(answer)
    }
}
