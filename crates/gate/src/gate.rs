//! The steps of a request: check its host and robots.txt, wait for the rate limit, send, retry, and follow
//! redirects.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tagcube_datadir::{CrawlDb, StateError};
use tokio::sync::OwnedSemaphorePermit;
use url::Url;

use crate::clock::SkippingClock;
use crate::crawl::Crawl;
use crate::error::Error;
use crate::http::{Failure, Login, Method, Page, Request, Response, Secret, Transport, Validators};
use crate::network::Network;
use crate::pace::{Cause, ROBOTS_LIFETIME, ResponseClass, Spacing, retry_after};
use crate::robots::Rules;
use crate::server::{host_key, stands_for};
use crate::site::Site;
use crate::throttle::{Permit, Throttle};
use crate::visit::{Redirect, Visit};
use crate::warc::replay::Replay;
use crate::warc::write::Recorder;

const MAX_REDIRECTS: usize = 5;

/// How many times a request is tried before it fails. A busy response, such as 503, does not count.
const MAX_ATTEMPTS: u32 = 4;

/// A request for a page.
#[derive(Clone, Debug)]
pub struct Fetch {
    /// Its address.
    pub url: Url,
    /// A server that this fetch may contact although the config does not name it, because a directory lists it.
    pub listed: Option<Url>,
    /// Servers that the operator has named for this fetch alone, which may therefore have private addresses. One
    /// without a port stands for every port of its host.
    pub trusted: Vec<Url>,
    /// The validators of the cached copy. If that copy is current, the result is a page that
    /// [`Page::is_unchanged`].
    pub validators: Validators,
    /// Given this fetch's address and the target of a redirect, whether to stop without requesting the target.
    pub declines: fn(&Url, &Url) -> bool,
}

impl Fetch {
    /// An unconditional fetch from a server that the config names.
    pub fn new(url: Url) -> Self {
        Self {
            url,
            listed: None,
            trusted: Vec::new(),
            validators: Validators::default(),
            declines: |_, _| false,
        }
    }
}

/// A request to the API of the operator's own account.
pub struct Call {
    /// Its address, without any secret.
    pub url: Url,
    /// The account's credentials.
    pub secret: Secret,
    /// JSON to send. Without it the call is a GET.
    pub body: Option<(Method, String)>,
    /// Whether the request changes something. Such a request is not retried after a failure, because the server
    /// may have carried it out.
    pub writes: bool,
}

/// Sends all the requests of one source, and enforces the politeness rules. Fetches may run concurrently.
pub struct Gate {
    /// The crawl that it is part of.
    pub crawl: Crawl,
    site: Site,
    throttle: Throttle,
    transport: Box<dyn Transport>,
    recorder: Option<Recorder>,
    requests: AtomicU64,
}

/// What a request is for. Only a request for a page is checked against robots.txt.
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

    /// A gate with the same rules and waits as a live one, which uses a custom transport.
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

    /// A gate that replays a recording. It skips its waits, and does not change the stored state of the real
    /// hosts.
    pub fn replaying(crawl: &Crawl, site: Site, replay: Replay) -> Result<Self, StateError> {
        let clock = Arc::new(SkippingClock(crawl.now().into()));
        let throttle = Throttle::new(crawl, &site, Some((CrawlDb::in_memory()?, clock)));
        Ok(Self { throttle, ..Self::with_transport(crawl, site, Box::new(replay)) })
    }

    /// How many requests it has sent.
    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    /// Fetches a page, waiting as long as the rules require.
    pub async fn fetch(&self, fetch: &Fetch) -> Result<Page, Error> {
        Ok(self.fetch_with_new_address(fetch).await?.0)
    }

    /// Like [`Self::fetch`], and also returns the address to use from now on if the page has moved permanently.
    pub async fn fetch_with_new_address(&self, fetch: &Fetch) -> Result<(Page, Option<Url>), Error> {
        let Visit { page, redirects, .. } = self.visit(fetch).await?;
        let permanent = redirects.into_iter().take_while(|redirect| redirect.is_permanent);
        let new_address = permanent.last().map(|redirect| redirect.to);
        match page.response.status {
            200 | 203 => Ok((page, new_address)),
            304 if fetch.validators != Validators::default() => Ok((page, new_address)),
            status => Err(Error::Status { url: page.url.into(), status }),
        }
    }

    /// Like [`Self::fetch`], but returns the last response whatever its status.
    pub async fn visit(&self, fetch: &Fetch) -> Result<Visit, Error> {
        self.follow_redirects(fetch, Purpose::Page).await
    }

    /// Makes an API call within the host's rate limit, and returns the response whatever its status. robots.txt
    /// is not checked, since it applies to crawlers. Redirects are not followed, since they could leak the
    /// credentials.
    pub async fn call(&self, call: Call) -> Result<Page, Error> {
        let Call { url, secret, body, writes } = call;
        let (fetch, purpose) = (Fetch::new(url.clone()), Purpose::Call { writes });
        let login = Some(Login { origin: url.origin(), secret });
        let request = Request { body, login, ..self.request(&url, &fetch, purpose)? };
        Ok(Page { url, response: self.send_with_retries(&request, &fetch, purpose).await?.0 })
    }

    async fn follow_redirects(&self, fetch: &Fetch, purpose: Purpose) -> Result<Visit, Error> {
        let (mut url, mut redirects) = (fetch.url.clone(), Vec::new());
        for _ in 0..=MAX_REDIRECTS {
            let (response, slot) =
                self.send_with_retries(&self.request(&url, fetch, purpose)?, fetch, purpose).await?;
            let is_redirect = matches!(response.status, 301..=303 | 307 | 308);
            if is_redirect {
                let Some(Ok(next)) = response.header("location").map(|location| url.join(location)) else {
                    break;
                };
                redirects
                    .push(Redirect { to: next.clone(), is_permanent: matches!(response.status, 301 | 308) });
                url = next;
            }
            if !is_redirect || (purpose == Purpose::Page && (fetch.declines)(&fetch.url, &url)) {
                return Ok(Visit { page: Page { url, response }, redirects, _slot: slot });
            }
        }
        Err(Error::Redirects(fetch.url.to_string()))
    }

    fn request(&self, url: &Url, fetch: &Fetch, purpose: Purpose) -> Result<Request, Error> {
        let mut url = url.clone();
        url.set_fragment(None);
        // reqwest would send a user name and password in a link as Basic authentication.
        let _ = (url.set_username(""), url.set_password(None));
        // RFC 9309, section 2.3.1.2: robots.txt may redirect to any host. We treat that host as untrusted.
        let public_only = match self.site.check(&url, fetch.listed.as_ref()) {
            Err(Error::NotCovered(_)) if purpose == Purpose::Robots => self.site.check(&url, Some(&url)),
            _ if fetch.trusted.iter().any(|server| stands_for(server, &url)) => Ok(false),
            checked => checked,
        }?;

        let mut headers = vec![("User-Agent", self.crawl.user_agent.clone())];
        headers.extend(fetch.validators.etag.clone().map(|etag| ("If-None-Match", etag)));
        headers.extend(fetch.validators.last_modified.clone().map(|date| ("If-Modified-Since", date)));
        let login =
            self.site.login.clone().filter(|login| purpose == Purpose::Page && login.origin == url.origin());
        let (timeout, html_limit) = (self.site.timeout, self.site.html_limit);
        let is_any_type_read = purpose != Purpose::Page;
        Ok(Request { url, headers, body: None, login, public_only, timeout, html_limit, is_any_type_read })
    }

    /// Retries one request until it gets a final response, has failed too often, or needs too long a wait.
    async fn send_with_retries(
        &self,
        request: &Request,
        fetch: &Fetch,
        purpose: Purpose,
    ) -> Result<(Response, Option<OwnedSemaphorePermit>), Error> {
        let mut failures = 0;
        loop {
            let mut permit = self.wait_for_permit(&request.url, fetch, purpose).await?;
            let slot = permit.slot.take();
            // A host that did not respond last time is probably dead, so it gets only one try. Its backoff is
            // long by now, and four tries would keep every later run going for an hour.
            if purpose == Purpose::Robots && failures == 0 && permit.pace.cause == Cause::Network {
                failures = MAX_ATTEMPTS - 1;
            }
            let result = self.send_once(request, permit).await?;
            match ResponseClass::of(&result) {
                _ if !self.site.retries => failures = MAX_ATTEMPTS,
                ResponseClass::Busy(_) => continue,
                ResponseClass::Failed(_) if purpose != (Purpose::Call { writes: true }) => failures += 1,
                ResponseClass::Failed(_) | ResponseClass::Success | ResponseClass::Rejected => {
                    failures = MAX_ATTEMPTS
                }
            }
            if failures == MAX_ATTEMPTS || result.as_ref().is_err_and(Failure::is_permanent) {
                let failed = |failure| Error::Failed { url: request.url.to_string(), failure };
                return Ok((result.map_err(failed)?, slot));
            }
        }
    }

    /// Waits until robots.txt and the host's rate limit both allow the request.
    async fn wait_for_permit(&self, url: &Url, fetch: &Fetch, purpose: Purpose) -> Result<Permit, Error> {
        let (host, delay) = (host_key(url), self.site.delay_for(url));
        if purpose != Purpose::Page || self.site.is_own(url) {
            // The expired robots.txt's Crawl-delay applies to fetching the new one. It is capped at a day, so
            // that an absurd value can still be replaced.
            let old = self.throttle.tables().rules(url)?.filter(|_| purpose == Purpose::Robots);
            let crawl_delay = old.map_or(Duration::ZERO, |old| old.crawl_delay().min(ROBOTS_LIFETIME));
            return self.throttle.acquire(&host, Spacing { delay, crawl_delay }).await;
        }
        loop {
            let rules = self.rules(url, fetch).await?;
            if let Err(forbidden) = rules.check(url) {
                if self.site.keeps_statistics {
                    let label = "forbidden by robots.txt";
                    self.throttle.tables().count_response(&self.site.name, &host, label)?;
                }
                return Err(forbidden);
            }
            let spacing = Spacing { delay, crawl_delay: rules.crawl_delay() };
            let permit = self.throttle.acquire(&host, spacing).await?;
            // robots.txt may have expired during the wait, and must then be fetched again. If requests are a day
            // or more apart it always has, so we go on without looping forever.
            if rules.is_fresh(self.throttle.clock.now()) || spacing.span() >= ROBOTS_LIFETIME {
                return Ok(permit);
            }
        }
    }

    /// The origin's robots.txt, no more than a day old.
    async fn rules(&self, url: &Url, fetch: &Fetch) -> Result<Rules, Error> {
        let (db, clock) = (self.throttle.tables(), &self.throttle.clock);
        let (mut lock, mut _slot) = (None, None);
        loop {
            match db.rules(url)?.filter(|rules| rules.is_fresh(clock.now())) {
                Some(rules) => return Ok(rules),
                // One task fetches robots.txt while the others wait for its copy. If they each fetched it, they
                // would break the Crawl-delay that it sets.
                None if lock.is_none() => {
                    let spacing = Spacing { delay: self.site.delay_for(url), crawl_delay: Duration::ZERO };
                    if let Some(queue) = &self.throttle.queue {
                        _slot = Some(queue.robots_slot(&host_key(url)).await);
                    }
                    lock = Some(self.throttle.lock(&host_key(url), "robots", spacing).await?);
                }
                None => db.set_rules(url, &Box::pin(self.robots_txt(url, fetch)).await?, clock.now())?,
            }
        }
    }

    /// Fetches robots.txt. The result is empty if the origin has none.
    async fn robots_txt(&self, url: &Url, fetch: &Fetch) -> Result<Vec<u8>, Error> {
        let mut robots = Fetch { url: url.clone(), validators: Validators::default(), ..fetch.clone() };
        robots.url.set_path("/robots.txt");
        robots.url.set_query(None);
        let fetched = self.follow_redirects(&robots, Purpose::Robots).await;
        let cause = match fetched.map(|Visit { page, .. }| (page.url, page.response)) {
            // The missing part may have rules, unless it is past what the parser reads.
            Ok((url, Response { status: 200..300, body, is_partial: true, .. }))
                if body.len() <= robotxt::BYTE_LIMIT =>
            {
                Error::Failed { url: url.into(), failure: Failure::CutOff("only its start arrived".into()) }
            }
            Ok((_, Response { status: 200..300, body, .. })) => return Ok(body),
            Ok((_, Response { status: 400..=407 | 409..=499, .. })) => return Ok(Vec::new()),
            Ok((url, Response { status, .. })) => Error::Status { url: url.into(), status },
            Err(
                error @ (Error::WaitTooLong { .. }
                | Error::OutOfBudget
                | Error::NoCertificates
                | Error::State(_)),
            ) => return Err(error),
            Err(error) => error,
        };
        Err(Error::NoRobots(Box::new(cause)))
    }

    /// Sends the request once, and updates the host's backoff and statistics from the result.
    async fn send_once(&self, request: &Request, permit: Permit) -> Result<Result<Response, Failure>, Error> {
        let (db, clock) = (self.throttle.tables(), &self.throttle.clock);
        let host = host_key(&request.url);
        self.throttle.record_start(&permit, &host)?;
        self.requests.fetch_add(1, Ordering::Relaxed);
        let sending = self.transport.send(request);
        let result = self.crawl.budget.limit(&*self.crawl.clock, sending).await;

        let now = clock.now();
        // A cancelled request says nothing about the host's health, but the delay after it still applies.
        let class = result.as_ref().map_or(ResponseClass::Rejected, ResponseClass::of);
        let response = result.as_ref().and_then(|result| result.as_ref().ok());
        let asked = response.map_or(Duration::ZERO, |response| retry_after(response, now));
        db.set_pace(&host, permit.pace.after(class, asked, now, permit.spacing, self.site.max_backoff))?;
        drop(permit);

        if let (Some(recorder), Some(response)) = (&self.recorder, response) {
            recorder.record(request, response, self.crawl.now())?;
        }
        let result = result.ok_or(Error::OutOfBudget)?;
        let label = match &result {
            Ok(response) => response.status.to_string(),
            Err(Failure::NoCertificates) => return Err(Error::NoCertificates),
            Err(failure) => failure.kind().to_owned(),
        };
        if self.site.keeps_statistics {
            db.count_response(&self.site.name, &host, &label)?;
            db.track_outage(&self.site.name, &request.url, &result, now)?;
        }
        Ok(result)
    }
}
