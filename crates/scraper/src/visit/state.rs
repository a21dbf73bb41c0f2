//! What one visit has read so far, and how it asks for more.

use tagcube_gate::{Error, Fetch, Gate, Page, StateError, Validators};
use tagcube_harvester::{Profiles, with_public_names};
use tagcube_posts::{Post, Profile};
use tagcube_sites::{PostPage, Source};
use url::Url;

use crate::outcome::Failure;
use crate::progress::{Progress, User};
use crate::reading::Reading;
use crate::redirect::is_foreign;
use crate::spellings::Namesake;

/// Why no more pages are read.
pub enum End {
    Last,
    /// The site began to repeat itself, where nothing says that all was shown.
    Repeat,
    /// A refresh has met the posts it had.
    Known,
    NotModified,
    MaxPages,
    Gone,
    /// They have asked not to be read, in these words.
    OptedOut(&'static str),
    /// The name is another spelling of this one.
    SameAs(Namesake),
}

pub struct Visit<'a> {
    pub gate: &'a Gate,
    pub source: &'a Source,
    pub user: &'a User,
    pub progress: Progress,
    pub profiles: Profiles,
    pub old: Option<Profile>,
    pub reading: Reading,
    /// What they are called now, if the site has said.
    pub shown_as: Option<String>,
    /// Earlier posts that a whole reading lacks, and that are kept all the same.
    pub spared: Vec<Post>,
    /// Those of this visit only.
    pub pages: u32,
    /// Those of the first page, if this visit read it.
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
            spared: Vec::new(),
            pages: 0,
            validators: Validators::default(),
            requests_before: gate.requests(),
        }
    }

    pub fn namesakes(&self, name: &str) -> Result<Vec<Namesake>, StateError> {
        self.gate.crawl.db.read(|db| Namesake::all(db, self.source.name(), name))
    }

    /// Reads the answer to a request for `asked`, if it is the user's own page.
    pub fn posts_on(&self, asked: &Url, page: &Page) -> Result<PostPage, Failure> {
        // First, since a login wall is better named as one.
        let read = self.source.read_posts(page)?;
        let is_user =
            |name: &str| self.namesakes(name).map(|rows| rows.iter().any(|row| row.main_id != self.user.id));
        let name_at = |url: &Url| {
            let person = self.source.kind.person_at(url.as_str());
            Ok(with_public_names(&self.gate.crawl.db, self.source, person.as_slice())?
                .pop()
                .map(|at| at.name))
        };
        // A list that had to be located is asked for by an id, wherever its server has gone.
        let is_located = self.source.spec.is_federated && self.user.person.address.is_none();
        if !is_located && is_foreign(name_at, &self.user.person, asked, &page.url, is_user)? {
            return Err(Failure::Moved(page.url.to_string()));
        }
        Ok(read)
    }

    /// Whether a reading that ended so has seen every post there is.
    pub fn is_complete(&self, end: &End) -> bool {
        // A server that fails halfway through a page does so at the second look too.
        let may_have_lost_pages = self.reading.may_be_cut && self.reading.pages() < self.progress.pages;
        !self.source.spec.coverage.is_window()
            && self.reading.is_all().unwrap_or(matches!(end, End::Last) && !may_have_lost_pages)
    }

    pub fn is_still_known(&self) -> Result<bool, StateError> {
        self.gate.crawl.db.read(|db| self.user.is_known(db))
    }

    pub fn old_posts(&self) -> &[Post] {
        self.old.as_ref().map_or(&[], |old| &old.posts)
    }

    pub async fn fetch(&self, url: &Url, validators: Validators) -> Result<Page, Error> {
        self.gate
            .fetch(&Fetch { url: url.clone(), listed: self.user.person.address.clone(), validators })
            .await
    }
}
