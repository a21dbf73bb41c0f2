//! One pass over a site's listing pages.

use std::time::Duration;

use rusqlite::{OptionalExtension, params};
use tagcube_gate::{Error, Failure, Fetch, Gate, Moment, StateError, Validators};
use tagcube_sites::{LayoutError, Listing, PageError, Source};
use url::Url;

use crate::feed_names::with_public_names;
use crate::roster::Roster;
use crate::{cursors, listed_posts};

/// A popular link stays listed for hours, and asking for its savers once a day is enough.
const SAVERS_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// After this long a page's validators are dropped, so that the table does not grow with every link.
const VALIDATORS_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// How many links of one page are followed to their savers.
const MAX_LINKS: usize = 30;

/// How many pages of a listing one pass reads, unless it comes to what an earlier pass has seen.
const MAX_PAGES: usize = 5;

/// Whether the site, or the recording of it, has nothing at the address.
fn is_unknown(error: &Error) -> bool {
    error.is_missing() || matches!(error, Error::Failed { failure: Failure::NotRecorded, .. })
}

/// What happens during a pass.
#[derive(Debug)]
pub enum Event<'a> {
    /// A page was read. These are the figures so far.
    Read(&'a Harvest),
    /// A listing page is missing, forbidden or empty. Others may do.
    Unusable(&'a PageError),
    /// A page failed, and the pass goes on.
    Failed(&'a PageError),
}

/// What a pass did.
#[derive(Debug, Default)]
pub struct Harvest {
    /// Pages that listed something, or had not changed.
    pub pages: u64,
    /// Names that were not in the roster.
    pub new_names: u64,
    /// Posts that were not in their owners' profiles.
    pub new_posts: u64,
    /// Posts that earlier passes had listed, and that have now expired.
    pub expired_posts: u64,
    /// See [`Event::Unusable`].
    pub unusable: u64,
    /// See [`Event::Failed`].
    pub failed: u64,
    /// What ended the pass early, if anything did.
    pub halt: Option<Error>,
}

/// Finds names on one site.
pub struct Harvester<'a> {
    gate: &'a Gate,
    source: &'a Source,
    report: &'a (dyn Fn(Event) + Sync),
    /// The pages of a guide. If there are any, they are read in place of the listings, and their people come first.
    pub queries: &'a [Url],
    /// Pages that were read less than this long ago are passed over.
    pub fresh_for: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It should exist, and list someone.
    Listing,
    /// It is about a tag or link that the site may not know.
    Query,
    /// As a query, but for a link that one of the site's own listings names.
    Savers,
}

struct ListingPage {
    /// The listing's first page. Only that is remembered, since the addresses of the others keep changing.
    listing: Url,
    role: Role,
    /// This page, if it follows another of the same pass.
    later: Option<Url>,
    /// In Unix seconds, when an earlier pass read the listing.
    seen_until: Option<i64>,
}

impl ListingPage {
    fn first(listing: Url, role: Role) -> Self {
        Self { listing, role, later: None, seen_until: None }
    }
}

/// What came of a page.
enum Read {
    Useless,
    /// With the page that should follow it.
    Useful(Option<ListingPage>),
}

impl<'a> Harvester<'a> {
    /// A harvester of the general listing pages.
    pub fn new(gate: &'a Gate, source: &'a Source, report: &'a (dyn Fn(Event) + Sync)) -> Self {
        Self { gate, source, report, queries: &[], fresh_for: Duration::ZERO }
    }

    /// Reads each page once, adds its people to the roster, and its posts to their profiles. The first pages all
    /// come before any older one, so that a short pass gets the newest of each.
    pub async fn pass(&self) -> Result<Harvest, StateError> {
        let source = self.source;
        let page = |role| move |url| ListingPage::first(url, role);
        let mut pages: Vec<ListingPage> = match self.queries {
            [] => {
                let topics = source.tags.iter().filter_map(|tag| source.tag_url(tag)).map(page(Role::Query));
                let mut pages: Vec<_> = source.listings.iter().cloned().map(page(Role::Listing)).collect();
                pages.extend(topics);
                pages
            }
            queries => queries.iter().cloned().map(page(Role::Query)).collect(),
        };
        let mut harvest = Harvest::default();
        for _ in 0..MAX_PAGES {
            for page in std::mem::take(&mut pages) {
                pages.extend(self.take(page, &mut harvest).await?);
            }
        }
        harvest.expired_posts = listed_posts::expire(&self.gate.crawl, source)?;
        listed_posts::bound_queue(&self.gate.crawl, source)?;
        let age = i64::try_from(VALIDATORS_LIFETIME.as_micros()).unwrap_or(i64::MAX);
        let crawl = &self.gate.crawl;
        crawl.db.execute("DELETE FROM listings WHERE read_at < ? - ?", params![crawl.now(), age])?;
        Ok(harvest)
    }

    /// Reads one page unless the pass has halted, counts how that went, and gives the one that should follow it.
    async fn take(
        &self,
        page: ListingPage,
        harvest: &mut Harvest,
    ) -> Result<Option<ListingPage>, StateError> {
        if harvest.halt.is_some() {
            return Ok(None);
        }
        let role = page.role;
        match self.read(page, harvest).await {
            Ok(Read::Useful(next)) => {
                harvest.pages += 1;
                (self.report)(Event::Read(harvest));
                return Ok(next);
            }
            Ok(Read::Useless) => {}
            Err(PageError::Gate(Error::State(error))) => return Err(error),
            // Without the login that it wants, a site refuses the next page as well.
            Err(PageError::Gate(error))
                if error.closes_host() || matches!(error, Error::Status { status: 401, .. }) =>
            {
                harvest.halt = Some(error);
            }
            Err(PageError::Gate(error)) if is_unknown(&error) && role != Role::Listing => {}
            Err(PageError::Gate(error)) if error.is_missing() || matches!(error, Error::Forbidden { .. }) => {
                harvest.unusable += 1;
                (self.report)(Event::Unusable(&error.into()));
            }
            Err(error) => {
                harvest.failed += 1;
                (self.report)(Event::Failed(&error));
            }
        }
        Ok(None)
    }

    async fn read(&self, page: ListingPage, harvest: &mut Harvest) -> Result<Read, PageError> {
        let (crawl, name) = (&self.gate.crawl, self.source.name());
        let ListingPage { listing, role, later, mut seen_until } = page;
        let (is_first, resumes) =
            (later.is_none(), role == Role::Listing && self.source.spec.lists_oldest_first);
        let saved = if resumes { cursors::load(&crawl.db, name, &listing)? } else { None };
        let mut fetch = Fetch::new(later.or(saved).unwrap_or_else(|| listing.clone()));
        if is_first && let Some((read_at, validators)) = self.last_read(&listing)? {
            let fresh_for = if role == Role::Savers { SAVERS_LIFETIME } else { self.fresh_for };
            if (read_at..read_at + fresh_for).contains(&crawl.now()) {
                return Ok(Read::Useful(None));
            }
            // Where the newest entries come last, an unchanged first page says nothing of them.
            if !resumes {
                (fetch.validators, seen_until) = (validators, Some(read_at.seconds()));
            }
        }
        let page = self.gate.fetch(&fetch).await;
        // A server that no longer accepts the saved cursor must not block the listing for good.
        if resumes && matches!(page, Err(Error::Status { .. })) {
            cursors::save(&crawl.db, name, &listing, None)?;
        }
        let page = page?;
        if page.is_unchanged() {
            self.remember(&listing, &fetch.validators)?;
            return Ok(Read::Useful(None));
        }

        let found = self.source.read_listing(&page)?;
        // Where an answer says how it goes on, an empty one is no sign of a wall: nobody has used that app yet.
        if found == Listing::default() && role == Role::Listing && !self.source.spec.has_cursors {
            let problem = "names nobody: a login wall, a changed layout or an empty site".into();
            harvest.unusable += 1;
            (self.report)(Event::Unusable(
                &LayoutError { url: page.url.into(), problem, is_cut_off: false }.into(),
            ));
            return Ok(Read::Useless);
        }
        let interest = (role == Role::Query || !self.queries.is_empty()).into();
        let people = with_public_names(&crawl.db, self.source, &found.people)?;
        harvest.new_names += Roster::new(&crawl.db).add(name, &people, interest, crawl.now())?;
        harvest.new_posts += listed_posts::keep(crawl, self.source, &found.posts)?;
        let links = found.links.iter().take(if role == Role::Savers { 0 } else { MAX_LINKS });
        for url in links.filter_map(|link| self.source.link_url(link)) {
            Box::pin(self.take(ListingPage::first(url, Role::Savers), harvest)).await?;
            // The page is not remembered, so that the next pass comes to its other links.
            if harvest.halt.is_some() {
                return Ok(Read::Useful(None));
            }
        }
        if is_first {
            self.remember(&listing, &page.validators())?;
        }
        if resumes {
            cursors::save(&crawl.db, name, &listing, found.next.as_ref())?;
        }
        let oldest = found.posts.last().and_then(|(_, post)| post.time);
        let is_seen = oldest.is_some() && oldest <= seen_until;
        let next = found.next.filter(|_| role == Role::Listing && !is_seen);
        Ok(Read::Useful(next.map(|url| ListingPage { listing, role, later: Some(url), seen_until })))
    }

    fn last_read(&self, url: &Url) -> Result<Option<(Moment, Validators)>, StateError> {
        let query = "SELECT read_at, etag, last_modified FROM listings WHERE source = ? AND url = ?";
        self.gate.crawl.db.read(|db| {
            let last = db.query_row(query, [self.source.name(), url.as_str()], |row| {
                Ok((row.get(0)?, Validators { etag: row.get(1)?, last_modified: row.get(2)? }))
            });
            last.optional()
        })
    }

    fn remember(&self, url: &Url, validators: &Validators) -> Result<(), StateError> {
        let (crawl, source) = (&self.gate.crawl, self.source.name());
        let values = params![source, url.as_str(), crawl.now(), validators.etag, validators.last_modified];
        crawl.db.execute("REPLACE INTO listings VALUES (?, ?, ?, ?, ?)", values)
    }
}
