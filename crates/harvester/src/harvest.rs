//! One pass over a site's listing pages.

use std::time::Duration;

use rusqlite::{OptionalExtension, params};
use tagcube_gate::{Error, Failure, Fetch, Gate, LayoutError, Moment, StateError, Validators};
use url::Url;

use crate::{Found, Guide, Listings, Roster, address};

/// A popular link stays listed for hours, and asking for its savers once a day is enough.
const LEAD_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// After this long a page's validators are dropped, so that the table does not grow with every lead.
const MEMORY: Duration = Duration::from_secs(7 * 24 * 3600);

/// How many links of one page are followed to their savers.
const MAX_LEADS: usize = 30;

/// Whether the site, or the recording of it, has nothing at the address.
fn is_unknown(error: &Error) -> bool {
    error.is_missing() || matches!(error, Error::Failed { failure: Failure::NotRecorded, .. })
}

/// Why a page of a site was of no use.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    /// It could not be fetched.
    #[error(transparent)]
    Gate(#[from] Error),
    /// It was not what was expected.
    #[error(transparent)]
    Layout(#[from] LayoutError),
}

impl From<StateError> for Trouble {
    fn from(error: StateError) -> Self {
        Self::Gate(error.into())
    }
}

/// What happens during a pass.
#[derive(Debug)]
pub enum Event<'a> {
    /// A page was read. These are the figures so far.
    Read(&'a Harvest),
    /// A listing page is missing, forbidden or empty. Others may do.
    Barren(&'a Trouble),
    /// A page failed, and the pass goes on.
    Failed(&'a Trouble),
}

/// What a pass did.
#[derive(Debug, Default)]
pub struct Harvest {
    /// Pages that listed something, or had not changed.
    pub pages: u64,
    /// Names that were not in the roster.
    pub new_names: u64,
    /// See [`Event::Barren`].
    pub barren: u64,
    /// See [`Event::Failed`].
    pub failed: u64,
    /// What ended the pass early, if anything did.
    pub halt: Option<Error>,
}

/// Finds names on one site.
#[derive(Clone, Copy)]
pub struct Harvester<'a> {
    gate: &'a Gate,
    listings: &'a Listings,
    guide: Option<&'a Guide>,
    fresh_for: Duration,
}

/// A page that a pass means to read.
struct Step {
    url: Url,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It should exist, and list someone.
    Listing,
    /// It is about a tag or link that the site may not know.
    Query,
    /// As a query, but made on the site's own suggestion.
    Lead,
}

impl<'a> Harvester<'a> {
    /// A harvester of the general listing pages.
    pub fn new(gate: &'a Gate, listings: &'a Listings) -> Self {
        Self { gate, listings, guide: None, fresh_for: Duration::ZERO }
    }

    /// Reads the pages of the guide's tags and links instead, and puts their people first in the queue.
    /// A site that has no such pages is harvested as usual.
    pub fn guided(self, guide: &'a Guide) -> Self {
        let guided = Self { guide: Some(guide), ..self };
        if guided.queries().is_empty() { self } else { guided }
    }

    /// Whether a guide is being followed.
    pub fn is_guided(&self) -> bool {
        self.guide.is_some()
    }

    /// Passes over pages that were read less than `span` ago.
    pub fn skipping_fresh(self, span: Duration) -> Self {
        Self { fresh_for: span, ..self }
    }

    /// Reads each page once, and adds its people to the roster.
    pub async fn pass(&self, report: &(dyn Fn(Event) + Sync)) -> Result<Harvest, StateError> {
        let listing =
            |page: &String| Some(Step { url: address(&self.listings.base, page).ok()?, role: Role::Listing });
        let steps = if self.is_guided() {
            self.queries()
        } else {
            self.listings.pages.iter().filter_map(listing).collect()
        };
        let mut harvest = Harvest::default();
        for step in steps {
            if harvest.halt.is_none() {
                self.take(&step, &mut harvest, report).await?;
            }
        }
        let crawl = self.gate.crawl();
        let age = i64::try_from(MEMORY.as_micros()).unwrap_or(i64::MAX);
        crawl
            .db()
            .read(|db| db.execute("DELETE FROM listings WHERE read_at < ? - ?", params![crawl.now(), age]))?;
        Ok(harvest)
    }

    fn queries(&self) -> Vec<Step> {
        let Some(guide) = self.guide else { return Vec::new() };
        let tags = guide.tags.iter().filter_map(|tag| self.listings.of_tag(tag));
        let links = guide.links.iter().filter_map(|link| self.listings.of_link(link));
        links.chain(tags).map(|url| Step { url, role: Role::Query }).collect()
    }

    /// Reads one page, and counts how that went.
    async fn take(
        &self,
        step: &Step,
        harvest: &mut Harvest,
        report: &(dyn Fn(Event) + Sync),
    ) -> Result<(), StateError> {
        match self.read(step, harvest, report).await {
            Ok(true) => {
                harvest.pages += 1;
                report(Event::Read(harvest));
            }
            Ok(false) => {}
            Err(Trouble::Gate(Error::State(error))) => return Err(error),
            // Without the login that it wants, a site refuses the next page as well.
            Err(Trouble::Gate(error))
                if error.closes_host() || matches!(error, Error::Status { status: 401, .. }) =>
            {
                harvest.halt = Some(error);
            }
            Err(Trouble::Gate(error)) if is_unknown(&error) && step.role != Role::Listing => {}
            Err(Trouble::Gate(error)) if error.is_missing() || matches!(error, Error::Forbidden { .. }) => {
                harvest.barren += 1;
                report(Event::Barren(&error.into()));
            }
            Err(trouble) => {
                harvest.failed += 1;
                report(Event::Failed(&trouble));
            }
        }
        Ok(())
    }

    /// Whether the page was of use, now or recently.
    async fn read(
        &self,
        step: &Step,
        harvest: &mut Harvest,
        report: &(dyn Fn(Event) + Sync),
    ) -> Result<bool, Trouble> {
        let crawl = self.gate.crawl();
        let mut fetch = Fetch::new(step.url.clone());
        if let Some((read_at, validators)) = self.last_read(&step.url)? {
            let fresh_for = if step.role == Role::Lead { LEAD_LIFETIME } else { self.fresh_for };
            if (read_at..read_at + fresh_for).contains(&crawl.now()) {
                return Ok(true);
            }
            fetch.validators = validators;
        }
        let page = self.gate.fetch(&fetch).await?;
        if page.is_unchanged() {
            self.remember(&step.url, &fetch.validators)?;
            return Ok(true);
        }

        let found = self.listings.read(&page)?;
        if found == Found::default() && step.role == Role::Listing {
            harvest.barren += 1;
            report(Event::Barren(
                &page.error("names nobody: a login wall, a changed layout or an empty site").into(),
            ));
            return Ok(false);
        }
        let (roster, source) = (Roster::new(crawl.db()), &self.gate.site().name);
        harvest.new_names += if self.is_guided() {
            roster.add_promising(source, &found.people, crawl.now())?
        } else {
            roster.add(source, &found.people, crawl.now())?
        };
        let leads = found.leads.iter().take(if step.role == Role::Lead { 0 } else { MAX_LEADS });
        for url in leads.filter_map(|link| self.listings.of_link(link)) {
            Box::pin(self.take(&Step { url, role: Role::Lead }, harvest, report)).await?;
            // The page is not remembered, so that the next pass comes to its other leads.
            if harvest.halt.is_some() {
                return Ok(true);
            }
        }
        self.remember(&step.url, &page.validators())?;
        Ok(true)
    }

    fn last_read(&self, url: &Url) -> Result<Option<(Moment, Validators)>, StateError> {
        let query = "SELECT read_at, etag, last_modified FROM listings WHERE source = ? AND url = ?";
        self.gate.crawl().db().read(|db| {
            let last = db.query_row(query, [&self.gate.site().name, url.as_str()], |row| {
                Ok((row.get(0)?, Validators { etag: row.get(1)?, last_modified: row.get(2)? }))
            });
            last.optional()
        })
    }

    fn remember(&self, url: &Url, validators: &Validators) -> Result<(), StateError> {
        let (crawl, source) = (self.gate.crawl(), &self.gate.site().name);
        let values = params![source, url.as_str(), crawl.now(), validators.etag, validators.last_modified];
        crawl.db().read(|db| db.execute("REPLACE INTO listings VALUES (?, ?, ?, ?, ?)", values).map(drop))
    }
}
