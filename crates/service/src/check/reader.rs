//! Requests one page through the gate, and extracts its text off the asynchronous thread.

use std::time::Duration;

use tagcube_gate::{Crawl, Error, Fetch, Gate, Site, Visit, stands_for};
use tagcube_pages::Content;
use tokio::sync::{Semaphore, oneshot};
use url::Url;

use super::finding::{self, Finding};
use super::online::{Answer, Observation};
use super::substitutes::site_of;
use crate::service::Service;

/// The most that is read of one page, after decompression.
const MAX_PAGE_BYTES: usize = 4 << 20;
const REQUEST_TIME: Duration = Duration::from_secs(20);
const EXTRACTION_TIME: Duration = Duration::from_secs(20);

pub struct Reader {
    gate: Gate,
    /// The config's `[pages] hosts`.
    listed: Vec<Url>,
    /// One permit for each processor.
    extractors: Semaphore,
}

impl Reader {
    pub fn new(service: &Service, crawl: &Crawl) -> Self {
        let site = Site {
            timeout: REQUEST_TIME,
            html_limit: Some(MAX_PAGE_BYTES),
            max_in_flight: Some(tagcube_scraper::MAX_WORKERS),
            ..service.anywhere()
        };
        Self {
            gate: Gate::live(&crawl.without_wait_reports(), site),
            listed: service.config.pages.hosts.iter().map(|host| host.0.clone()).collect(),
            extractors: Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)),
        }
    }

    pub fn is_listed(&self, url: &Url) -> bool {
        self.listed.iter().any(|host| stands_for(host, url))
    }

    /// Checks one address.
    pub async fn read(&self, link: &Url) -> Result<(Finding, Observation), Error> {
        let (visit, content, at) =
            self.visit(link, |link, target| finding::of_redirect(link, target).is_some()).await?;
        let observation = Observation {
            site: site_of(link),
            answer: finding::answer_of(link, &visit, content.as_ref()),
            at,
        };
        Ok((finding::of_response(link, &visit, content), observation))
    }

    /// Requests an address only to test the network. Returns the answer, and the title if it is a page.
    pub async fn probe(&self, url: &Url) -> Result<(Answer, String), Error> {
        // A redirect to another site could be to a portal, where many other requests are waiting.
        let declines = |url: &Url, target: &Url| {
            site_of(url) != site_of(target) || finding::of_redirect(url, target).is_some()
        };
        let (visit, content, _) = self.visit(url, declines).await?;
        Ok((finding::answer_of(url, &visit, content.as_ref()), content.unwrap_or_default().title))
    }

    /// Returns the response, what its page says, and when it came.
    ///
    /// The visit counts as in flight until it is dropped, so pages cannot pile up faster than they are extracted.
    async fn visit(
        &self,
        url: &Url,
        declines: fn(&Url, &Url) -> bool,
    ) -> Result<(Visit, Option<Content>, Duration), Error> {
        let fetch = Fetch { trusted: self.listed.clone(), declines, ..Fetch::new(url.clone()) };
        let visit = self.gate.visit(&fetch).await?;
        // A body may have stalled because the network went down just after its start.
        let stalled_for = if visit.page.response.is_partial { REQUEST_TIME } else { Duration::ZERO };
        let at = self.gate.crawl.clock.elapsed().saturating_sub(stalled_for);
        let (body, charset, url) = (&visit.page.response.body, visit.page.charset(), visit.page.url.clone());
        // A server that names no content type may have sent anything.
        let start = &body[..body.len().min(1024)];
        let is_markup = start.starts_with(b"\xff\xfe") || (start.contains(&b'<') && !start.contains(&0));
        if visit.page.response.status >= 300 || !is_markup || start.starts_with(b"%PDF") {
            return Ok((visit, None, at));
        }
        let _extracting = self.extractors.acquire().await;
        let body = body.clone();
        let content =
            isolated(EXTRACTION_TIME, move || tagcube_pages::extract(&body, charset.as_deref(), &url)).await;
        Ok((visit, content, at))
    }
}

/// Runs `work` on a thread of its own. `None` if it panics, or if it is not done within `limit` and is left behind.
async fn isolated<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, result) = oneshot::channel();
    // Overflowing a stack would end the whole process. Only the part that is used takes memory.
    std::thread::Builder::new().stack_size(32 << 20).spawn(move || drop(sender.send(work()))).ok()?;
    tokio::time::timeout(limit, result).await.ok()?.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn work_that_panics_or_never_ends_costs_only_its_result() {
        let (_never_sends, receiver) = std::sync::mpsc::channel::<u8>();
        assert_eq!(isolated(Duration::from_millis(1), move || receiver.recv().ok()).await, None);
        assert_eq!(isolated::<u8>(Duration::MAX, || panic!("a fault in the parser")).await, None);
        assert_eq!(isolated(Duration::MAX, || 7).await, Some(7));
    }
}
