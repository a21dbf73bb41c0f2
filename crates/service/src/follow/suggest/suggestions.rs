//! Merges the two kinds of candidate into one list, and verifies them on request.

use std::collections::HashSet;

use futures_util::future::join_all;
use itertools::Itertools;
use serde::Serialize;
use tagcube_gate::{Budget, Error as GateError, Gate, GateTables, Validators, is_private, stands_for};
use tagcube_posts::clipped;
use tagcube_recommender::DAY;
use tagcube_scraper::{FeedFailure, FeedRequest, FeedResponse, MAX_WORKERS, read_followed_feed};
use tagcube_store::{Person, Snapshot, follow_key};
use url::Url;

use super::candidate::Candidate;
use super::reader::Reader;
use super::sites::from_sites;
use super::topics::from_topics;
use crate::error::Error;
use crate::event::{Note, Task};
use crate::follow::manage::Requester;
use crate::runtime::block_on;
use crate::service::{Service, now};

/// A feed whose newest entry is older than this has been abandoned.
const LONGEST_SILENCE: i64 = 2 * 365 * DAY;

/// In characters.
const LONGEST_TITLE: usize = 100;

/// A feed that someone may want to follow.
#[derive(Default, Serialize)]
pub struct Suggestion {
    /// From 1.
    pub rank: usize,
    /// The address to follow: a feed, or a site that probably has one.
    pub feed: String,
    /// The feed's title, or the name of its site if the title is not known.
    pub title: String,
    /// The reason, as in "you saved 5 links from blog.example".
    pub why: String,
}

impl Service {
    /// The best `n` suggestions for a person. This makes no request: it uses the catalogues that are on this machine.
    pub fn suggest_follows(
        &self,
        person: &Person,
        n: usize,
        requester: Requester,
    ) -> Result<Vec<Suggestion>, Error> {
        let candidates = self.candidates(&self.reader(person)?, requester);
        Ok(numbered(candidates.take(n)))
    }

    /// Like [`Self::suggest_follows`], but reads each feed, and replaces those that do not work with later candidates.
    /// No more sites are contacted than that needs.
    pub fn suggest_verified_follows(
        &self,
        person: &Person,
        n: usize,
        budget: Budget,
    ) -> Result<Vec<Suggestion>, Error> {
        let reader = self.reader(person)?;
        let mut candidates = self.candidates(&reader, Requester::CommandLine);
        let gate = Gate::live(&self.open_crawl(budget)?, self.anywhere());
        let task = self.start(Task::Suggestions);
        let (mut verified, mut seen, mut left_out) = (Vec::new(), HashSet::new(), 0);
        while !gate.crawl.is_over() {
            let batch = Vec::from_iter(candidates.by_ref().take((n - verified.len()).min(MAX_WORKERS)));
            if batch.is_empty() {
                break;
            }
            let responses =
                block_on(&[], join_all(batch.iter().map(|candidate| self.visit(&gate, &candidate.feed))))?;
            for (candidate, response) in batch.into_iter().zip(responses) {
                match response {
                    Err(FeedFailure::Request(GateError::State(error))) => return Err(error.into()),
                    Ok(FeedResponse { feed, contents: Some(contents), .. })
                        if contents
                            .posts
                            .iter()
                            .filter_map(|post| post.time)
                            .max()
                            .is_none_or(|newest| newest > now() - LONGEST_SILENCE) =>
                    {
                        let title = if contents.title.is_empty() { candidate.title } else { contents.title };
                        let is_new = !reader.follows(&feed, "") && seen.insert(follow_key(feed.as_str()));
                        if is_new && !reader.mutes_address(&feed) {
                            verified.push(Candidate { feed, title, ..candidate });
                        }
                    }
                    _ => left_out += 1,
                }
            }
            task.update(Some((verified.len() as u64, n as u64)), "");
        }
        drop(task);
        if left_out > 0 {
            self.note(Note::SuggestionsLeftOut(left_out));
        }
        Ok(numbered(verified.into_iter()))
    }

    async fn visit(&self, gate: &Gate, address: &Url) -> Result<FeedResponse, FeedFailure> {
        let trusted = self.config.pages.hosts.iter().map(|host| host.0.clone()).collect();
        let request = FeedRequest {
            feed: None,
            page: Some(address.clone()),
            validators: Validators::default(),
            trusted,
        };
        read_followed_feed(gate, &request).await
    }

    fn reader(&self, person: &Person) -> Result<Reader, Error> {
        let read = |snapshot: &Snapshot| {
            let mut posts = Vec::new();
            for account in &person.accounts {
                posts.extend(snapshot.own_posts(account.id)?);
            }
            let pages = snapshot.checked_pages(person)?;
            Ok(Reader::new(posts, &pages, snapshot.feedback(person)?, &snapshot.follows(person)?, now()))
        };
        Ok(self.data_folder().read(read)?.unwrap_or_default())
    }

    /// Every candidate that the person may follow, the best first.
    fn candidates(&self, reader: &Reader, requester: Requester) -> impl Iterator<Item = Candidate> + use<> {
        let topics = self.catalogue_topics();
        let is_listed = |feed: &Url| self.config.pages.hosts.iter().any(|host| stands_for(&host.0, feed));
        let is_wanted = |Candidate { feed, title, site, .. }: &Candidate| {
            let is_site_muted =
                format!("https://{site}").parse().is_ok_and(|home| reader.mutes_address(&home));
            self.may_follow(feed, requester)
                && !reader.follows(feed, title)
                && !reader.mutes_address(feed)
                && !is_site_muted
        };
        let (mut sites, mut listed) = (from_sites(reader, &topics), from_topics(reader, &topics));
        // A bookmark of a router or an intranet is not a site to follow.
        sites.retain(|site| is_wanted(site) && (!is_private(&site.feed) || is_listed(&site.feed)));
        let strong_sites: HashSet<&str> =
            sites.iter().filter(|site| !site.is_weak).map(|site| &*site.site).collect();
        // Otherwise a topic's places would go to feeds that are suggested anyway.
        listed.retain(|feed| is_wanted(feed) && !strong_sites.contains(&*feed.site));
        // The daily list shows suggestions, and must not fail because the crawl's state cannot be read.
        let db = self.existing_crawl_db().ok().flatten();
        let is_forbidden =
            move |feed: &Url| db.as_ref().is_some_and(|db| GateTables(db).is_known_forbidden(feed));
        merged(sites, listed, reader).into_iter().filter(move |candidate| !is_forbidden(&candidate.feed))
    }
}

/// Alternates between the two lists, and drops repeats. Weak candidates go to the end, and after them any further
/// feeds of sites that are already suggested or followed.
fn merged(sites: Vec<Candidate>, listed: Vec<Candidate>, reader: &Reader) -> Vec<Candidate> {
    let (mut seen, mut used_sites) = (HashSet::new(), reader.followed_sites.clone());
    let (mut first, mut further) = (Vec::new(), Vec::new());
    let [(sites, weak_sites), (listed, weak_listed)] =
        [sites, listed].map(|list| list.into_iter().partition::<Vec<_>, _>(|candidate| !candidate.is_weak));
    for candidate in
        sites.into_iter().interleave(listed).chain(weak_listed.into_iter().interleave(weak_sites))
    {
        let is_new = seen.insert(follow_key(candidate.feed.as_str()))
            && (candidate.title.is_empty() || seen.insert(candidate.title.to_lowercase()));
        // FeedBurner's feeds are of many sites.
        let is_first =
            used_sites.insert(candidate.site.clone()) || candidate.site.ends_with("feedburner.com");
        if is_first { &mut first } else { &mut further }.extend(is_new.then_some(candidate));
    }
    first.extend(further);
    first
}

fn numbered(candidates: impl Iterator<Item = Candidate>) -> Vec<Suggestion> {
    let suggestion = |(Candidate { feed, title, site, why, .. }, rank)| {
        let title = if title.is_empty() { site } else { title };
        Suggestion { rank, feed: feed.into(), title: clipped(&title, LONGEST_TITLE).into(), why }
    };
    candidates.zip(1..).map(suggestion).collect()
}
