//! One pass over a site's listing pages.

use std::time::Duration;

use rusqlite::params;
use tagcube_datadir::{Select, micros};
use tagcube_gate::{Error, Failure, Fetch, Gate, Moment, StateError, Validators};
use tagcube_sites::{LayoutError, Listing, PageError, Source};
use url::Url;

use crate::feed_names::with_public_names;
use crate::roster::Roster;
use crate::{cursors, listed_posts, young_stories};

/// A popular link stays listed for hours, so we ask who saved it at most once a day.
const LINK_USERS_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// A page's stored validators are deleted after this long, so that the table does not keep growing.
const VALIDATORS_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// For how many of a page's links we ask who saved them.
const MAX_LINKS: usize = 30;

/// The most pages of a listing that one pass reads. It stops sooner if it reaches posts that an earlier pass saw.
const MAX_PAGES: usize = 5;

/// Whether the site, or the recording of it, has nothing at the address.
fn is_not_found(error: &Error) -> bool {
    error.is_missing() || matches!(error, Error::Failed { failure: Failure::NotRecorded, .. })
}

/// What happens during a pass.
#[derive(Debug)]
pub enum Event<'a> {
    /// A page was read. The value has the totals so far.
    Read(&'a Harvest),
    /// A listing page is missing, forbidden or empty. The other listings may still work.
    Unusable(&'a PageError),
    /// A page failed, and the pass goes on.
    Failed(&'a PageError),
}

/// The totals of a pass.
#[derive(Debug, Default)]
pub struct Harvest {
    /// Pages that listed something, or had not changed.
    pub pages: u64,
    /// Names that were not in the roster.
    pub new_names: u64,
    /// Posts that were not in their owners' profiles.
    pub new_posts: u64,
    /// Posts that were already there, and whose points and comments were updated.
    pub refreshed_posts: u64,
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
    /// The pages of a [`crate::Guide`]. If there are any, they are read in place of the listings, and their users
    /// are visited first.
    pub queries: &'a [Url],
    /// Pages that were read less than this long ago are skipped.
    pub fresh_for: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A general listing, which should exist and list someone.
    Listing,
    /// The page of a tag or link, which the site may not know.
    Query,
    /// The users who saved a link that one of the site's listings shows. It may be missing too.
    LinkUsers,
}

struct ListingPage {
    /// The listing's first page. State is saved only for that address, since the addresses of later pages keep
    /// changing.
    listing: Url,
    role: Role,
    /// The address of this page, unless it is the first one read in this pass.
    later: Option<Url>,
    /// No further page is read after one that reaches back to this time, in Unix seconds.
    seen_until: Option<i64>,
}

impl ListingPage {
    fn first(listing: Url, role: Role) -> Self {
        Self { listing, role, later: None, seen_until: None }
    }
}

/// The result of reading a page.
enum PageResult {
    Empty,
    /// The page was read, or did not need to be. The value is the page to read next.
    Done(Option<ListingPage>),
}

impl<'a> Harvester<'a> {
    /// A harvester of the general listing pages.
    pub fn new(gate: &'a Gate, source: &'a Source, report: &'a (dyn Fn(Event) + Sync)) -> Self {
        Self { gate, source, report, queries: &[], fresh_for: Duration::ZERO }
    }

    /// Reads each page once, adds its users to the roster, and adds its posts to their profiles. The first page
    /// of every listing is read before any second page, so that a short pass gets the newest posts of each.
    pub async fn pass(&self) -> Result<Harvest, StateError> {
        let (source, crawl) = (self.source, &self.gate.crawl);
        let (listings, queries) = match self.queries {
            [] => (&source.listings[..], source.tags.iter().filter_map(|tag| source.tag_url(tag)).collect()),
            queries => (&[][..], queries.to_vec()),
        };
        let mut pages =
            Vec::from_iter(listings.iter().map(|url| ListingPage::first(url.clone(), Role::Listing)));
        pages.extend(queries.into_iter().map(|url| ListingPage::first(url, Role::Query)));
        let mut harvest = Harvest::default();
        for _ in 0..MAX_PAGES {
            for page in std::mem::take(&mut pages) {
                pages.extend(self.process(page, &mut harvest).await?);
            }
        }
        harvest.expired_posts = listed_posts::expire(crawl, source)?;
        listed_posts::limit_queue(crawl, source)?;
        let age = micros(VALIDATORS_LIFETIME);
        crawl.db.execute("DELETE FROM listings WHERE read_at < ? - ?", params![crawl.now(), age])?;
        Ok(harvest)
    }

    /// Reads one page unless the pass has halted, counts the result, and returns the page to read next.
    async fn process(
        &self,
        page: ListingPage,
        harvest: &mut Harvest,
    ) -> Result<Option<ListingPage>, StateError> {
        if harvest.halt.is_some() {
            return Ok(None);
        }
        let role = page.role;
        match self.read(page, harvest).await {
            Ok(PageResult::Done(next)) => {
                harvest.pages += 1;
                (self.report)(Event::Read(harvest));
                return Ok(next);
            }
            Ok(PageResult::Empty) => {}
            Err(PageError::Gate(Error::State(error))) => return Err(error),
            // After a 401, the site will reject the next page as well.
            Err(PageError::Gate(error))
                if error.blocks_host() || matches!(error, Error::Status { status: 401, .. }) =>
            {
                harvest.halt = Some(error);
            }
            Err(PageError::Gate(error)) if is_not_found(&error) && role != Role::Listing => {}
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

    async fn read(&self, page: ListingPage, harvest: &mut Harvest) -> Result<PageResult, PageError> {
        let (crawl, name) = (&self.gate.crawl, self.source.name());
        let ListingPage { listing, role, later, mut seen_until } = page;
        let (is_first, resumes) =
            (later.is_none(), role == Role::Listing && self.source.spec.lists_oldest_first);
        let saved = if resumes { cursors::load(&crawl.db, name, &listing)? } else { None };
        let mut fetch = Fetch::new(later.or(saved).unwrap_or_else(|| listing.clone()));
        if is_first && let Some((read_at, validators)) = self.last_read(&listing)? {
            let fresh_for = if role == Role::LinkUsers { LINK_USERS_LIFETIME } else { self.fresh_for };
            if (read_at..read_at + fresh_for).contains(&crawl.now()) {
                return Ok(PageResult::Done(None));
            }
            // An unchanged first page says nothing about the points on later pages, or about the newest entries if those
            // come last. In those cases no validators are sent.
            let has_points = role == Role::Listing && self.source.spec.lists_points;
            let refresh = young_stories::refresh_back_to(read_at.seconds(), crawl.now().seconds());
            if has_points && refresh.is_some() {
                seen_until = refresh;
            } else if !resumes {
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
            self.save_validators(&listing, &fetch.validators)?;
            return Ok(PageResult::Done(None));
        }

        let mut found = self.source.read_listing(&page)?;
        let now = crawl.now().seconds();
        found.posts.iter_mut().for_each(|(_, post)| post.set_read_time(now));
        // An empty page usually means a login wall. For an API with cursors it is a valid response, as for a type
        // of record that nobody uses yet.
        if found == Listing::default() && role == Role::Listing && !self.source.spec.has_cursors {
            let problem = "names nobody: a login wall, a changed layout or an empty site".into();
            harvest.unusable += 1;
            let error = LayoutError { url: page.url.into(), problem, is_cut_off: false };
            (self.report)(Event::Unusable(&error.into()));
            return Ok(PageResult::Empty);
        }
        let interest = (role == Role::Query || !self.queries.is_empty()).into();
        let people = with_public_names(&crawl.db, self.source, &found.people)?;
        harvest.new_names += Roster::new(&crawl.db).add(name, &people, interest, crawl.now())?;
        let (new, refreshed) = listed_posts::add_to_profiles(crawl, self.source, &found.posts)?;
        harvest.new_posts += new;
        harvest.refreshed_posts += refreshed;
        let links = found.links.iter().take(if role == Role::LinkUsers { 0 } else { MAX_LINKS });
        for url in links.filter_map(|link| self.source.link_url(link)) {
            Box::pin(self.process(ListingPage::first(url, Role::LinkUsers), harvest)).await?;
            // The page is not marked as read, so that the next pass gets to its remaining links.
            if harvest.halt.is_some() {
                return Ok(PageResult::Done(None));
            }
        }
        if is_first {
            self.save_validators(&listing, &page.validators())?;
        }
        if resumes {
            cursors::save(&crawl.db, name, &listing, found.next.as_ref())?;
        }
        let oldest = found.posts.last().and_then(|(_, post)| post.time);
        let is_seen = oldest.is_some() && oldest <= seen_until;
        let next = found.next.filter(|_| role == Role::Listing && !is_seen);
        Ok(PageResult::Done(next.map(|url| ListingPage { listing, role, later: Some(url), seen_until })))
    }

    fn last_read(&self, url: &Url) -> Result<Option<(Moment, Validators)>, StateError> {
        let query = "SELECT read_at, etag, last_modified FROM listings WHERE source = ? AND url = ?";
        let last =
            self.gate.crawl.db.read(|db| db.optional_row(query, [self.source.name(), url.as_str()]))?;
        Ok(last.map(|(read_at, etag, last_modified)| (read_at, Validators { etag, last_modified })))
    }

    fn save_validators(&self, url: &Url, validators: &Validators) -> Result<(), StateError> {
        let (crawl, source) = (&self.gate.crawl, self.source.name());
        let values = params![source, url.as_str(), crawl.now(), validators.etag, validators.last_modified];
        crawl.db.execute("REPLACE INTO listings VALUES (?, ?, ?, ?, ?)", values)
    }
}
