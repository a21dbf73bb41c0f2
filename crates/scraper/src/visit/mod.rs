//! One visit to one user: some pages are read, and the profile is written.

mod conclusion;
mod second_look;

use tagcube_gate::{Error, Fetch, Gate, Page, StateError, Validators};
use tagcube_posts::{Post, Profile};
use url::Url;

use crate::outcome::{PAGE_LIMIT, POST_LIMIT};
use crate::progress::{Progress, User};
use crate::reading::Reading;
use crate::{Failure, Layout, Leaf, Next, Outcome, Profiles, Schedule};

/// Why no more pages are read.
enum End {
    Last,
    /// The site began to repeat itself, where nothing says that all was shown.
    Repeat,
    /// A refresh has met the posts it had.
    Known,
    NotModified,
    MaxPages,
    Gone,
}

pub struct Visit<'a> {
    gate: &'a Gate,
    layout: &'a Layout,
    schedule: &'a Schedule,
    user: &'a User,
    progress: Progress,
    profiles: Profiles,
    old: Option<Profile>,
    reading: Reading,
    /// Earlier posts that a whole reading lacks, and that are kept all the same.
    spared: Vec<Post>,
    /// Those of this visit only.
    pages: u32,
    /// Those of the first page, if this visit read it.
    validators: Validators,
    requests_before: u64,
}

impl<'a> Visit<'a> {
    pub fn new(gate: &'a Gate, layout: &'a Layout, schedule: &'a Schedule, user: &'a User) -> Self {
        Self {
            gate,
            layout,
            schedule,
            user,
            progress: user.progress.clone().unwrap_or_default(),
            profiles: Profiles::new(gate.crawl().folder(), &gate.site().name),
            old: None,
            reading: Reading::default(),
            spared: Vec::new(),
            pages: 0,
            validators: Validators::default(),
            requests_before: gate.requests(),
        }
    }

    /// Makes the visit. `is_member` is what the site's list of users says, and `full` asks for every page.
    pub async fn make(mut self, is_member: bool, full: bool) -> Result<(Outcome, u32), StateError> {
        let end = match self.profiles.read(&self.user.person.name) {
            Ok(old) => {
                self.old = old;
                if is_member { self.read(full).await } else { Ok(End::Gone) }
            }
            Err(error) => Err(error.into()),
        };
        self.conclude(end)
    }

    async fn read(&mut self, full: bool) -> Result<End, Failure> {
        let end = self.read_pages(full).await?;
        if matches!(end, End::Last | End::Repeat) && self.is_complete(&end) {
            self.spared = self.second_look().await?;
        }
        Ok(end)
    }

    /// Whether a reading that ended so has seen every post there is.
    fn is_complete(&self, end: &End) -> bool {
        self.layout.shows_everything() && self.reading.is_all().unwrap_or(matches!(end, End::Last))
    }

    async fn read_pages(&mut self, full: bool) -> Result<End, Failure> {
        let first = self.layout.first_url(&self.user.person)?;
        let mut validators = self.begin(full)?;
        while self.pages < self.schedule.max_pages && self.is_still_known()? {
            let Next { url, is_guess } =
                self.reading.next.clone().unwrap_or(Next { url: first.clone(), is_guess: false });
            if self.reading.has_read(&url) {
                return Err(Failure::Loop(url.into()));
            }
            let page = match self.fetch(&url, std::mem::take(&mut validators)).await {
                Ok(page) if page.is_unchanged() => return Ok(End::NotModified),
                Ok(page) => page,
                Err(error) if error.is_missing() && is_guess => return Ok(End::Repeat),
                Err(error) if error.is_missing() && self.reading.pages == 0 => match self.second_try().await?
                {
                    Some(page) => page,
                    None => return Ok(End::Gone),
                },
                Err(error) => return Err(error.into()),
            };
            let leaf = self.layout.read(&page)?;
            if self.reading.repeats(&leaf) {
                return if is_guess { Ok(End::Repeat) } else { Err(Failure::Loop(url.into())) };
            }
            if self.reading.pages == 0 {
                self.validators = page.validators();
            }
            if let Some(end) = self.take(&url, leaf)? {
                return Ok(end);
            }
        }
        Ok(End::MaxPages)
    }

    /// Takes up the reading that was under way, or starts one. Gives the validators of its first page.
    fn begin(&mut self, full: bool) -> Result<Validators, StateError> {
        let crawl = self.gate.crawl();
        let saved = crawl.db().read(|db| Reading::load(db, self.user.id))?;
        if let Some(reading) = saved.filter(|reading| !(reading.is_refresh && (full || self.old.is_none()))) {
            self.reading = reading;
            return Ok(Validators::default());
        }
        crawl.db().read(|db| Reading::discard(db, self.user.id))?;
        let is_recent =
            self.progress.read_whole_at.is_some() && crawl.now() < self.schedule.reread_at(&self.progress);
        let builds_on_old = !full && is_recent && self.old.as_ref().is_some_and(|old| !old.header.gone);
        self.reading = Reading::new(builds_on_old && !self.layout.is_always_read_whole());
        // That the first page is unchanged says nothing of the others.
        let first_page_tells = self.reading.is_refresh || (builds_on_old && self.progress.pages == 1);
        Ok(if first_page_tells { self.progress.validators.clone() } else { Validators::default() })
    }

    fn is_still_known(&self) -> Result<bool, StateError> {
        self.gate.crawl().db().read(|db| self.user.is_known(db))
    }

    fn old_posts(&self) -> &[Post] {
        self.old.as_ref().map_or(&[], |old| &old.posts)
    }

    async fn fetch(&self, url: &Url, validators: Validators) -> Result<Page, Error> {
        self.gate
            .fetch(&Fetch { url: url.clone(), listed: self.user.person.address.clone(), validators })
            .await
    }

    async fn second_try(&self) -> Result<Option<Page>, Error> {
        let Some(url) = self.layout.second_try(&self.user.person) else { return Ok(None) };
        match self.fetch(&url, Validators::default()).await {
            Ok(page) => Ok(self.layout.read(&page).is_ok().then_some(page)),
            Err(error) if error.is_missing() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Adds a page to the reading, and saves it unless the reading ends with it.
    fn take(&mut self, url: &Url, leaf: Leaf) -> Result<Option<End>, Failure> {
        // The last post decides, since a site may pin an old one to the top.
        let is_known = |post: &Post| {
            !self.reading.has_link(&post.link)
                && self.old_posts().iter().any(|old| old.link == post.link && old.time == post.time)
        };
        let has_met_old = self.reading.is_refresh && leaf.posts.last().is_some_and(is_known);
        self.reading.add(url, &leaf);
        self.pages += 1;
        if leaf.next.is_none() {
            return Ok(Some(End::Last));
        } else if has_met_old {
            return Ok(Some(End::Known));
        } else if self.reading.pages >= PAGE_LIMIT || self.reading.posts.len() > POST_LIMIT {
            return Err(Failure::Endless);
        }
        self.gate.crawl().db().write(|db| {
            if self.user.is_known(db)? {
                self.reading.save_page(db, self.user.id, url, leaf)?;
            }
            Ok(())
        })?;
        Ok(None)
    }
}
