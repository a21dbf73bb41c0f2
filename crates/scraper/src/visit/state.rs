//! The state of one visit, and its helpers for fetching and parsing pages.

use tagcube_gate::{Error, Fetch, Gate, Page, StateError, Validators};
use tagcube_harvester::{Profiles, with_public_names};
use tagcube_posts::{Post, Profile};
use tagcube_sites::{PostPage, Source};
use url::Url;

use crate::outcome::Failure;
use crate::progress::{Progress, User};
use crate::reading::Reading;
use crate::redirect::is_someone_elses;
use crate::spellings::Spelling;

/// Why a visit stopped reading pages.
pub enum End {
    Last,
    /// A guessed next page was missing or repeated an earlier page. That does not prove that all posts were
    /// shown.
    Repeat,
    /// A refresh reached a post that was already known.
    Known,
    NotModified,
    MaxPages,
    Gone,
    /// The user has opted out of being crawled. The text says how.
    OptedOut(&'static str),
    /// The name is an alias or another spelling of this name.
    SameAs(Spelling),
}

pub struct Visit<'a> {
    pub gate: &'a Gate,
    pub source: &'a Source,
    pub user: &'a User,
    pub progress: Progress,
    pub profiles: Profiles,
    pub old: Option<Profile>,
    pub reading: Reading,
    /// The user's current display name, if the site gave one.
    pub shown_as: Option<String>,
    /// Old posts that a full reading did not see, and that are kept because their deletion is not certain.
    pub unconfirmed: Vec<Post>,
    /// The number of pages read in this visit.
    pub pages: u32,
    /// The validators of the first page, if this visit read it.
    pub validators: Validators,
    pub requests_before: u64,
}

impl<'a> Visit<'a> {
    pub fn new(gate: &'a Gate, source: &'a Source, user: &'a User) -> Self {
        Self {
            gate,
            source,
            user,
            progress: user.progress.clone().unwrap_or_default(),
            profiles: Profiles::new(&gate.crawl.folder, source.name()),
            old: None,
            reading: Reading::new(source.spec.has_cursors),
            shown_as: None,
            unconfirmed: Vec::new(),
            pages: 0,
            validators: Validators::default(),
            requests_before: gate.requests(),
        }
    }

    pub fn spellings_of(&self, name: &str) -> Result<Vec<Spelling>, StateError> {
        self.gate.crawl.db.read(|db| Spelling::all(db, self.source.name(), name))
    }

    /// Parses the response to a request for `requested`. Fails if a redirect led away from the user's own pages.
    pub fn posts_on(&self, requested: &Url, page: &Page) -> Result<PostPage, Failure> {
        // Parse first, so that a login wall is reported as such and not as a redirect.
        let mut read = self.source.read_posts(page)?;
        let now = self.gate.crawl.now().seconds();
        read.posts.iter_mut().for_each(|post| post.set_read_time(now));
        self.check_redirect(requested, page)?;
        Ok(read)
    }

    /// Fails if a redirect led away from the user's own pages.
    pub fn check_redirect(&self, requested: &Url, page: &Page) -> Result<(), Failure> {
        let is_user = |name: &str| {
            self.spellings_of(name).map(|rows| rows.iter().any(|row| row.main_id != self.user.id))
        };
        let name_at = |url: &Url| {
            let person = self.source.kind.person_at(url.as_str());
            Ok(with_public_names(&self.gate.crawl.db, self.source, person.as_slice())?
                .pop()
                .map(|at| at.name))
        };
        // An account that was looked up is requested by its id, so a redirect cannot lead to another user.
        let is_located = self.source.spec.is_federated && self.user.person.address.is_none();
        if !is_located && is_someone_elses(name_at, &self.user.person, requested, &page.url, is_user)? {
            return Err(Failure::Moved(page.url.to_string()));
        }
        Ok(())
    }

    /// Whether a reading that ended in this way has seen all the user's posts.
    pub fn is_complete(&self, end: &End) -> bool {
        // A server that fails halfway through a page will do so on the second fetch too, so we also compare the
        // number of pages with last time.
        let may_have_lost_pages = self.reading.may_be_cut && self.reading.pages() < self.progress.pages;
        !self.source.spec.coverage.is_window()
            && self.reading.has_all_records().unwrap_or(matches!(end, End::Last) && !may_have_lost_pages)
    }

    pub fn is_still_known(&self) -> Result<bool, StateError> {
        self.gate.crawl.db.read(|db| self.user.is_known(db))
    }

    pub fn old_posts(&self) -> &[Post] {
        self.old.as_ref().map_or(&[], |old| &old.posts)
    }

    pub async fn fetch(&self, url: &Url, validators: Validators) -> Result<Page, Error> {
        self.gate.fetch(&self.request(url, validators)).await
    }

    pub fn request(&self, url: &Url, validators: Validators) -> Fetch {
        Fetch { listed: self.user.person.address.clone(), validators, ..Fetch::new(url.clone()) }
    }
}
