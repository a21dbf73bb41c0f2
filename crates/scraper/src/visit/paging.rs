//! Reads a user's pages, from the first page or from the saved position, and verifies that missing posts were
//! really deleted.

use std::collections::{BTreeSet, HashSet};

use tagcube_gate::{Page, StateError, Validators};
use tagcube_harvester::Roster;
use tagcube_posts::{Post, Profile};
use tagcube_sites::{Coverage, Located, Person, PostPage};
use url::Url;

use crate::outcome::{Failure, PAGE_LIMIT, POST_LIMIT};
use crate::reading::{Gap, Reading, SeenPage};
use crate::spellings::Spelling;
use crate::visit::state::{End, Visit};

impl Visit<'_> {
    /// Reads the user's pages. `is_member` says whether the site's list of users has them, and `full` asks for
    /// every page.
    pub async fn read(&mut self, is_member: bool, full: bool) -> Result<End, Failure> {
        self.old = self.profiles.read(&self.user.person.name).map_err(Failure::File)?;
        if !is_member {
            return Ok(End::Gone);
        }
        if self.source.spec.ignores_case {
            // A crawl.db from version 1 may still have a user who was forgotten under another spelling.
            if Roster::new(&self.gate.crawl.db).is_forgotten(self.source.name(), &self.user.person.name)? {
                return Ok(End::Gone);
            } else if let Some(main) = self.main_spelling(|_| true)? {
                return Ok(End::SameAs(main));
            }
        }
        let located = self.source.locate(self.gate, &self.user.person, self.user.is_configured).await?;
        let lists = match located.ok_or(Failure::Name)? {
            Located::Gone => return Ok(End::Gone),
            Located::OptedOut(how) => return Ok(End::OptedOut(how)),
            Located::Alias(name) => return self.alias_of(&name),
            Located::At { lists, shown_as } => {
                self.shown_as = shown_as;
                lists
            }
        };
        let end = self.read_pages(&lists, full).await?;
        if matches!(end, End::Last | End::Repeat) && self.is_complete(&end) && !self.source.spec.has_cursors {
            self.unconfirmed = self.recheck_gaps().await?;
        }
        Ok(end)
    }

    /// Ends the visit because this user is an alias of `name`. If `name` was forgotten, the user counts as gone.
    fn alias_of(&self, name: &str) -> Result<End, Failure> {
        let crawl = &self.gate.crawl;
        Roster::new(&crawl.db).add_unlisted(self.source.name(), &Person::named(name), crawl.now())?;
        let main = self.spellings_of(name)?.into_iter().find(|row| row.name == name);
        Ok(main.map_or(End::Gone, End::SameAs))
    }

    /// Finds the spelling to merge this user into. It must have been read, rank before this one, and satisfy
    /// `is_same`.
    fn main_spelling(&self, is_same: impl Fn(&Spelling) -> bool) -> Result<Option<Spelling>, StateError> {
        let preferred = self.spellings_of(&self.user.person.name)?.into_iter();
        Ok(preferred.take_while(|row| row.id != self.user.id).find(|row| row.is_read && is_same(row)))
    }

    /// `lists` has the first page of each list that holds the user's posts.
    async fn read_pages(&mut self, lists: &[Url], full: bool) -> Result<End, Failure> {
        let mut validators = self.begin(full, lists.len())?;
        let Some(own_page) = lists.first() else { return Ok(End::Last) };
        let mut may_follow_feed = true;
        // If the saved feed is missing or unreadable, we go back to the user's page, which may link to another feed by
        // now. This holds the saved feed meanwhile, and why it was unreadable.
        let mut saved_feed: Option<(Url, Option<Failure>)> = None;
        while self.pages < self.source.schedule.max_pages && self.is_still_known()? {
            let url = self.reading.next.as_ref().or(self.progress.feed.as_ref()).unwrap_or(own_page).clone();
            let is_guess = self.reading.is_next_guessed;
            if self.reading.urls.contains(&url) {
                return Err(Failure::Loop(url.into()));
            }
            let request = self.request(&url, std::mem::take(&mut validators));
            let (page, new_address) = match self.gate.fetch_with_new_address(&request).await {
                Ok(fetched) => fetched,
                Err(error) if error.is_missing() && is_guess => return Ok(End::Repeat),
                Err(error) if error.is_missing() && may_follow_feed && self.progress.feed.is_some() => {
                    saved_feed = self.progress.feed.take().map(|feed| (feed, None));
                    continue;
                }
                Err(error) if error.is_missing() && self.reading.pages() == 0 => {
                    // The user's page is missing too, as the old address of a feed that has moved may well be. The
                    // saved feed is then still the best address to try next time.
                    if let Some((feed, failure)) = saved_feed.take() {
                        self.progress.feed = Some(feed);
                        return failure.map_or(Ok(End::Gone), Err);
                    }
                    match self.fetch_fallback().await? {
                        Some(page) => (page, None),
                        None => return Ok(End::Gone),
                    }
                }
                Err(error) => return Err(error.into()),
            };
            // Only a feed is its user's whole profile, so that one address is all there is to remember.
            let new_address = new_address.filter(|_| self.source.spec.has_secret_addresses);
            if page.is_unchanged() {
                if new_address.is_some() && self.check_redirect(&url, &page).is_ok() {
                    self.progress.feed = new_address;
                }
                self.progress.validators = page.validators_after(&request.validators);
                return Ok(End::NotModified);
            }
            let mut read = match self.posts_on(&url, &page) {
                Ok(read) => read,
                Err(failure) => match self.progress.feed.take().filter(|_| may_follow_feed) {
                    Some(feed) => {
                        saved_feed = Some((feed, Some(failure)));
                        continue;
                    }
                    None => return Err(failure),
                },
            };
            if new_address.is_some() && read.feed.is_none() {
                self.progress.feed = new_address;
            }
            if let Some(feed) = read.feed.take() {
                if !std::mem::take(&mut may_follow_feed) {
                    self.progress.feed = None;
                    return Err(Failure::Loop(url.into()));
                }
                (self.progress.feed, saved_feed) = (Some(feed), None);
                continue;
            }
            let mut later_lists =
                lists[1..].iter().filter(|&list| *list != url && !self.reading.urls.contains(list));
            read.next = read.next.or_else(|| later_lists.next().cloned());
            // With cursors, repeated links are not a loop: two pages may both hold only annotations of one link.
            if !self.source.spec.has_cursors && self.reading.repeats(&read) {
                return if is_guess { Ok(End::Repeat) } else { Err(Failure::Loop(url.into())) };
            }
            if self.reading.pages() == 0 {
                if let Some(main) =
                    self.main_spelling(|row| row.has_same_posts(&self.profiles, &read.posts))?
                {
                    return Ok(End::SameAs(main));
                }
                self.validators = page.validators();
            }
            if let Some(end) = self.add_page(&url, read)? {
                return Ok(end);
            }
        }
        Ok(End::MaxPages)
    }

    /// Resumes the unfinished reading, or starts a new one. Returns the validators to send with the first
    /// request.
    fn begin(&mut self, full: bool, lists: usize) -> Result<Validators, StateError> {
        let crawl = &self.gate.crawl;
        let saved = crawl.db.read(|db| Reading::load(db, self.user.id, self.source.spec.has_cursors))?;
        if let Some(reading) = saved.filter(|reading| !(reading.is_refresh && (full || self.old.is_none()))) {
            self.reading = reading;
            return Ok(Validators::default());
        }
        crawl.db.read(|db| Reading::discard(db, self.user.id))?;
        let is_recent = self.progress.read_whole_at.is_some()
            && crawl.now() < self.progress.reread_at(&self.source.schedule, crawl.now());
        // A feed's profile that has no window yet may still hold posts that were hidden long ago, so it needs a
        // full reading.
        let is_usable = |old: &Profile| {
            !old.header.gone && (!self.source.spec.coverage.is_window() || old.header.window.is_some())
        };
        let builds_on_old = !full && is_recent && self.old.as_ref().is_some_and(is_usable);
        self.reading.is_refresh = builds_on_old && self.source.spec.coverage != Coverage::Whole;
        // An unchanged first page says nothing about later pages, so a full reading of several pages sends no
        // validators.
        let is_one_page = self.progress.pages == 1 && lists == 1;
        let may_use_validators = self.reading.is_refresh || (builds_on_old && is_one_page);
        Ok(if may_use_validators { self.progress.validators.clone() } else { Validators::default() })
    }

    async fn fetch_fallback(&self) -> Result<Option<Page>, Failure> {
        for url in self.source.other_profile_urls(&self.user.person) {
            match self.fetch(&url, Validators::default()).await {
                Ok(page) => match self.source.read_posts(&page) {
                    Ok(_) => return Ok(Some(page)),
                    Err(error) if error.is_cut_off => return Err(error.into()),
                    // Some other site has replaced the user's, and responds to any address.
                    Err(_) => {}
                },
                Err(error) if error.is_missing() => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    /// Adds a page to the reading, and saves it unless the reading ends with it.
    fn add_page(&mut self, url: &Url, read: PostPage) -> Result<Option<End>, Failure> {
        // Only the page's last post is checked, because a site may pin an old post to the top.
        let is_known = |post: &Post| {
            !self.reading.has_link(&post.link)
                && self.old_posts().iter().any(|old| old.link == post.link && old.time == post.time)
        };
        let has_reached_known = self.reading.is_refresh && read.posts.last().is_some_and(is_known);
        self.reading.add(url, &read);
        self.pages += 1;
        if read.next.is_none() {
            return Ok(Some(End::Last));
        } else if has_reached_known {
            return Ok(Some(End::Known));
        } else if self.reading.pages() >= PAGE_LIMIT || self.reading.posts.len() > POST_LIMIT {
            return Err(Failure::Endless);
        }
        self.gate.crawl.db.write(|db| {
            if self.user.is_known(db)? {
                self.reading.save_page(db, self.user.id, url, read)?;
            }
            Ok(())
        })?;
        Ok(None)
    }

    /// Fetches again the pages around each post that may have been skipped. If they are unchanged, the post was
    /// deleted. Returns the other posts, which are kept until the next full reading.
    async fn recheck_gaps(&self) -> Result<Vec<Post>, Failure> {
        let gaps = self.reading.gaps(self.old_posts());
        let pages: BTreeSet<usize> = gaps.iter().flat_map(|gap| gap.pages.clone()).collect();
        let mut changed = HashSet::new();
        for page in pages {
            if !self.is_still_known()? || self.has_changed(&self.reading.seen[page]).await? {
                changed.insert(page);
            }
        }
        let remains = |gap: &&Gap| gap.pages.clone().any(|page| changed.contains(&page));
        Ok(gaps.iter().filter(remains).flat_map(|gap| gap.posts).cloned().collect())
    }

    async fn has_changed(&self, seen: &SeenPage) -> Result<bool, Failure> {
        match self.fetch(&seen.url, Validators::default()).await {
            Ok(page) => Ok(!seen.is_unchanged(&self.posts_on(&seen.url, &page)?)),
            Err(error) if error.is_missing() => Ok(true),
            Err(error) => Err(error.into()),
        }
    }
}
