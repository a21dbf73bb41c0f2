//! What a job reports while it runs. Each message is one line, and may contain text from a crawled site.
#![expect(missing_docs, reason = "each variant's message describes it")]

use std::collections::BTreeMap;
use std::time::Duration;

use derive_more::Display;
use tagcube_gate::{HostReport, StateError, Wait};
use tagcube_query::ModelError;
use tagcube_scraper::{Backlog, Failure, Scrape};
use tagcube_sites::{PageError, Source};
use tagcube_store::LinkState;

use crate::error::Error;
use crate::import_summary::ImportSummary;
use crate::words::{count, duration, grouped, link_states, nonzero};

/// Something that happened in a running job.
pub enum Event<'a> {
    /// A task has started or advanced.
    /// `steps` holds the steps done and their total, if that is known. `detail` is the current item or a running count.
    Progress { task: &'a Task, steps: Option<(u64, u64)>, detail: &'a str },
    /// A task has ended, successfully or not.
    Finished(&'a Task),
    /// Information that needs no action.
    Note(Note<'a>),
    /// A problem that does not count against the job's outcome.
    Warning(Problem<'a>),
    /// A failure after which the job continues.
    Failure(Problem<'a>),
    /// An import has finished with one file.
    File(&'a tagcube_importer::Outcome),
    /// A run has imported the scraped profiles. `sources` is the number of sources in the config.
    ProfilesImported { summary: &'a ImportSummary, sources: usize },
}

/// A piece of work long enough to show progress for. A string is the name of a source or an account.
#[derive(Clone, Debug, Display, PartialEq, Eq, Hash)]
pub enum Task {
    #[display("{_0}: harvesting")]
    Harvest(String),
    #[display("{_0}: scraping")]
    Scrape(String),
    #[display("{_0}: syncing")]
    Sync(String),
    #[display("reading followed feeds")]
    Follows,
    #[display("fetching catalogues of feeds")]
    Catalogues,
    #[display("checking suggested feeds")]
    Suggestions,
    #[display("checking bookmarks")]
    Check,
    #[display("importing")]
    Import,
    #[display("indexing")]
    Index,
    #[display("indexing for search")]
    SearchIndex,
    #[display("fetching the sentence model, in KB")]
    FetchModel,
    #[display("encoding titles with the sentence model")]
    Encode,
    #[display("backing up")]
    Backup,
    #[display("restoring")]
    Restore,
    #[display("rewriting the store")]
    Forget,
}

#[derive(Display)]
pub enum Note<'a> {
    #[display("Waiting for a restore to finish.")]
    WaitingForRestore,
    #[display("Renamed {}, so that no name shows a feed's path or query.", count(*_0, "feed"))]
    FeedsRenamed(u64),
    #[display("{} kept back, because private posts are never sent to a crawled site.", count(*_0, "post"))]
    PrivatePostsNotSent(u64),
    #[display("{_0}: no listing to harvest; the config names its users.")]
    NoListings(&'a str),
    #[display("{source}: {}{} on {}.", count(*names, "new name"), and_posts(*posts), count(*pages, "page"))]
    Harvested { source: &'a str, names: u64, posts: u64, pages: u64 },
    #[display(
        "{_0}. Nothing is wrong with your setup: that source is optional, and the next run tries it again."
    )]
    SourceUnavailable(&'a Problem<'a>),
    #[display("Left out {} with no working feed, none that robots may read, or no recent entry.", count(*_0, "site"))]
    SuggestionsLeftOut(u64),
    #[display("{address} is the user {name}.")]
    FeedNamed { address: &'a str, name: &'a str },
    #[display("A crawl is already running, and will read these profiles whole.")]
    HandedOver,
    #[display("{_0}: {}", count(*_1, "post"))]
    ProfileRead(&'a str, u32),
    #[display("{_0} is the same person as {_1}")]
    SamePerson(&'a str, &'a str),
    #[display("{_0} {_1}, and is left out")]
    OptedOut(&'a str, &'a str),
    #[display("{source}: {}; {} made.{}", visits(scrape), count(*requests, "request"), remaining(backlog))]
    Scraped { source: &'a str, scrape: Scrape, requests: u64, backlog: &'a Backlog },
    #[display("{_0}: {} can be asked again in {} ({}).", _1.host, duration(*_2), _1.cause)]
    HostPaused(&'a str, &'a HostReport, Duration),
    #[display("{_0}: it may be read once in {} minutes, so its changes come later.", _1.as_secs() / 60)]
    ManagerRateLimited(&'a str, Duration),
    #[display(
        "{_0}: it returned no bookmarks, or fewer than it claims to have, so none is taken as deleted."
    )]
    ManagerIncomplete(&'a str),
    #[display("{_0}: the profile has no bookmarks of yours, and none is taken as deleted.")]
    BrowserEmpty(&'a str),
    #[display("{_0}: {}.", _1.join("; "))]
    Synced(&'a str, Vec<String>),
    /// Only counts are given, because a feed's address and title are private to those who follow it.
    #[display("Followed feeds: {} read{}.", grouped(*read), nonzero(&[(*changed, "with new entries"), (*failed, "failed"), (*postponed, "left for later")]))]
    FollowsRead { read: u64, changed: u64, failed: u64, postponed: u64 },
    #[display("Checked {}{}.", link_states(states), nonzero(&[(*postponed, "left for later")]))]
    Checked { states: &'a BTreeMap<LinkState, u64>, postponed: u64 },
    #[display("Encoding titles: {} of {} done.", grouped(*_0), count(*_1, "title"))]
    Encoding(u64, u64),
}

/// A string that comes first is the problem's subject: a source, an account or a user.
#[derive(Display)]
pub enum Problem<'a> {
    #[display("{_0}: {_2}")]
    Request(&'a str, &'a Source, &'a tagcube_gate::Error),
    #[display("{}: {_1}", _0.name())]
    Listing(&'a Source, &'a PageError),
    #[display("{_0}: {_2}")]
    Visit(&'a str, &'a Source, &'a Failure),
    #[display("{_0}: {_1}; waiting")]
    Paused(&'a str, &'a tagcube_gate::Error),
    #[display("{}: {}: {}; waiting {}", _0.source, _0.host, _0.cause, duration(_0.span))]
    Backoff(&'a Wait<'a>),
    #[display("{_0}: this site cannot be searched for those tags or links, so it is harvested as usual")]
    CannotGuide(&'a str),
    #[display(
        "{_0}: no listing page could be used: each is missing, forbidden by robots.txt or names nobody"
    )]
    NoUsableListing(&'a str),
    #[display(
        "none of the sources could be read. If this machine is online, they are down or refuse robots for now"
    )]
    NoSourceAvailable,
    #[display(
        "this machine seems to be offline or behind a login page, so no link was marked as dead for that. The next check tries them again"
    )]
    Offline,
    #[display("{_0} is not on the site ({} withdrawn)", count(*_1, "post"))]
    UserGone(&'a str, u32),
    #[display("{_0} was forgotten, and is never crawled again")]
    UserForgotten(&'a str),
    #[display("{_0}: {_1} of its {} are withdrawn, as the site no longer shows them", count(*_2, "post"))]
    MostWithdrawn(&'a str, u64, u64),
    #[display(
        "{_0}: {_1} users failed in a row, so the others are left for later. Fix the cause above first"
    )]
    GaveUp(&'a str, u32),
    #[display("{_0}: no profile can be read: {}{}", count(_1.names, "name"), unreadable(_1))]
    NoProfiles(&'a str, &'a Backlog),
    #[display("{_0}: everyone who was asked for is missing from the site, or forbidden by robots.txt")]
    AllMissing(&'a str),
    /// `error` has had the token removed.
    #[display("{account}: {error}. {advice}")]
    Manager { account: &'a str, error: &'a str, advice: &'a str },
    #[display("{_0}: {_1}")]
    Browser(&'a str, &'a str),
    #[display("{account} answered {status} to the save of {link}")]
    SaveRejected { account: &'a str, link: &'a str, status: u16 },
    #[display("{account} did not take {link}: {reason}. The save is kept only here")]
    SaveRefused { account: &'a str, link: &'a str, reason: &'a str },
    #[display(
        "{account} has {link} in a bookmark that others may see, so the save's tags are kept only here"
    )]
    TagsNotSent { account: &'a str, link: &'a str },
    #[display("{_0}: {_1} was forgotten, so nothing is kept; put another name first in `me`")]
    OwnerForgotten(&'a str, &'a str),
    #[display("the file has {}, and none is assumed to be you; put your name in `me`", count(*_0, "user"))]
    SeveralOwners(usize),
    #[display(
        "a catalogue of feeds could not be read: {_0}. Suggestions use the other catalogues and any old copy"
    )]
    Catalogue(&'a str),
    #[display("ranking by words alone: {_0}")]
    Model(&'a ModelError),
    #[display("{}; it was built in memory, which is slower", with_causes(*_0))]
    IndexUnsaved(&'a Error),
    #[display("cannot update the index, and will try again: {_0}")]
    IndexRefresh(&'a Error),
    #[display("{_0}; it is listed in case it holds their pages")]
    UnreadableRecording(&'a StateError),
    #[display(
        "the present {_0} is damaged; if the other database is too, repeat each later `forget` and `key --revoke`"
    )]
    DamagedDatabase(&'a str),
    /// One part of a run failed, and the rest continues.
    #[display("{}", with_causes(*_0))]
    Job(&'a Error),
    /// For the web server, which reports through its service.
    #[display("a request failed: {_0}")]
    WebRequest(&'a str),
}

fn and_posts(posts: u64) -> String {
    if posts > 0 { format!(" and {}", count(posts, "new post")) } else { String::new() }
}

fn visits(&Scrape { read, partly, gone, forbidden, failed, .. }: &Scrape) -> String {
    let others = [(partly, "partly read"), (gone, "gone"), (forbidden, "forbidden"), (failed, "failed")];
    format!("{} read{}", count(read, "profile"), nonzero(&others))
}

fn remaining(backlog: &Backlog) -> String {
    match backlog {
        Backlog { names: 0, .. } => " No name is known yet: harvest some, or name some in `users`.".into(),
        Backlog { unread: 0, .. } => String::new(),
        Backlog { unread, .. } => format!(" The next run goes on with {}.", count(*unread, "profile")),
    }
}

fn unreadable(Backlog { gone, forbidden, failed, .. }: &Backlog) -> String {
    nonzero(&[
        (*gone, "not on the site"),
        (*forbidden, "forbidden by robots.txt"),
        (failed.len() as u64, "failed"),
    ])
}

fn with_causes(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {}", with_causes(cause)))
}
