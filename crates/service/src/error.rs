//! How a job ends: with an [`Outcome`], or with an [`Error`].
#![expect(missing_docs, reason = "each variant's message describes it")]

use std::io;
use std::path::PathBuf;

use tagcube_datadir::{Job, StateError};
use tagcube_harvester::ProfileError;
use tagcube_store::Lookup;

/// The outcome of a job that ran to its end. When outcomes are combined, the greatest is the one to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    #[default]
    Done,
    /// Some work was put off by a temporary failure.
    TryLater,
    /// Some file, user or account failed, which was reported in an event.
    Failed,
}

/// Why a job could not start or could not continue.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Busy(#[from] Busy),
    #[error(transparent)]
    Store(#[from] tagcube_store::Error),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    Query(#[from] tagcube_query::Error),
    #[error(transparent)]
    Index(#[from] tagcube_recommender::Error),
    #[error(transparent)]
    Lookup(#[from] Lookup),
    #[error(transparent)]
    Io(#[from] io::Error),

    #[error("there is no data folder {0}")]
    NoFolder(PathBuf),
    #[error("the store in {0} is empty")]
    EmptyStore(PathBuf),
    #[error("cannot write in {0}: {1}")]
    UnwritableFolder(PathBuf, io::Error),
    #[error("cannot write {0}: {1}. Choose a folder that you own")]
    Write(PathBuf, io::Error),
    #[error("cannot delete {0}: {1}. Delete it by hand")]
    Delete(PathBuf, io::Error),
    #[error("{0} already exists and was not changed. Move it away, or work in another folder")]
    Exists(PathBuf),
    #[error("{0} was not written by `tagcube autostart`, so it was left alone. Move it away first")]
    ForeignUnit(PathBuf),
    #[error("{0} has no bookmarks")]
    NoBookmarks(PathBuf),
    #[error("there is no user `{0}`: the store is empty")]
    NoUsers(String),
    #[error("{0} has no account")]
    NoAccount(String),
    #[error("{0} was forgotten, so nothing of theirs is kept")]
    Forgotten(String),
    /// The user, and the number of their private posts.
    #[error("{0} has no public tag or link, and their private posts ({1}) are never sent to a crawled site")]
    NothingPublic(String, u64),

    #[error("cannot open a browser: {0}")]
    NoBrowser(io::Error),

    #[error("there is nothing to back up in {0}")]
    NothingToBackUp(PathBuf),
    #[error("it is not a tagcube backup, or it is truncated or damaged")]
    NotABackup,
    #[error("it was written by a newer tagcube; upgrade tagcube")]
    NewerBackup,
    #[error("it is damaged: {0}")]
    DamagedBackup(io::Error),
    #[error("crawl.db is damaged ({0})")]
    DamagedCrawlDb(String),
    #[error(
        "cannot back up to {0}, and nothing is changed. The folder must exist, be yours, and have room for twice the store"
    )]
    Backup(PathBuf, #[source] Box<Self>),
    #[error("cannot restore {0}, and nothing is changed")]
    Restore(PathBuf, #[source] Box<Self>),
    #[error("cannot finish the restore in {0}: {1}. Free some space there, and try again")]
    UnfinishedRestore(PathBuf, io::Error),

    #[error("their profile is still there: {0}. Delete it by hand")]
    ProfileRemains(ProfileError),
    #[error("not everything is erased yet, so run the same command again")]
    UnfinishedForget(#[source] Box<Self>),
    #[error("the keys are revoked, but restoring over a damaged store would bring them back: {0}")]
    UnrecordedRevocation(StateError),
    #[error("cannot rename the feeds of an earlier release")]
    Upgrade(#[source] Box<Self>),
    #[error("the names of feeds in {0} still show their addresses, and this account cannot rename them")]
    ReadOnlyUpgrade(PathBuf),
}

impl Error {
    /// Whether another process is in the way, so that trying again later should work.
    pub fn is_temporary(&self) -> bool {
        match self {
            Self::Busy(_) | Self::Store(tagcube_store::Error::Busy) => true,
            Self::UnfinishedForget(cause) | Self::Upgrade(cause) => cause.is_temporary(),
            _ => false,
        }
    }
}

/// Another process holds a lock that the job needs.
#[derive(Debug, thiserror::Error)]
pub enum Busy {
    #[error("a {0} is already running on {1}")]
    Job(Job, PathBuf),
    #[error("an import is already running on {0}; try again when it has finished")]
    Import(PathBuf),
    #[error("a backup or a `forget` is already running on {0}; try again when it has finished")]
    BackupOrForget(PathBuf),
    #[error("the index is already being built; try again when that has finished")]
    Index,
    #[error("another tagcube is using {0}; stop the server and any crawl, and try again")]
    Folder(PathBuf),
}

/// A mistake in the config or in a job's arguments.
#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("cannot read {0}: {1}. It must be a UTF-8 file")]
    UnreadableConfig(PathBuf, io::Error),
    #[error("{0}: {1}")]
    Config(PathBuf, String),
    /// The setting's field in a form, and what is wrong with its value.
    #[error("{1}")]
    Setting(&'static str, String),
    #[error("this account has no home folder; set HOME, or name a config with --config")]
    NoHome,
    #[error("the path {0:?} has characters that cannot be passed on; use another folder")]
    UnusablePath(PathBuf),
    #[error(
        "autostart works only on Linux and macOS; have your system run `tagcube start --no-open` at login"
    )]
    NoAutostart,
    #[error("crawling needs a config with a [[source]]")]
    NoSources,
    #[error(
        "there is no account to sync; add an [[account]] to pipeline.toml, with a `name` and a `kind` such as `firefox`. \
         A bookmark manager also needs `url` and `token_env`"
    )]
    NoAccounts,
    #[error(
        "a live crawl needs `contact` on one line at the top of the config, so that a site's owner can reach you: \
         contact = \"mailto:you@example.org\""
    )]
    NoContact,
    #[error("the contact must be one line, such as mailto:me@example.org")]
    Contact,
    #[error(
        "source `{name}` needs a login: set {user} to your user name, and {key} to the API key from your account's settings"
    )]
    NoLogin { name: String, user: String, key: String },
    #[error("{account}: no token. Set {variable} to {help}")]
    NoToken { account: String, variable: String, help: &'static str },
    #[error("source `{0}` cannot replay {1}. Check `replay`")]
    Replay(String, StateError),
    #[error("`{0}` is not a known instance or feed; give its address, like https://example.org/links/")]
    UnknownServer(String),
    #[error("say which source `{0}` is in: {choices}", choices = .1.join(" or "))]
    AmbiguousUser(String, Vec<String>),
    #[error("`{0:.80}` is not the address of a page; write one like https://example.org/kilns")]
    Link(String),
    #[error("a number means a place in today's list, which has not been shown yet")]
    NoListShown,
    #[error("today's list had no number {0} when it was last shown")]
    NoSuchNumber(usize),
    #[error("`{0:.80}` is not the address of a site or a feed; write one like https://blog.example/")]
    FeedAddress(String),
    #[error(
        "an address with a user name or a password cannot be followed; use the feed's address with a token instead"
    )]
    FeedLogin,
    #[error("that is a private address, which only the operator's command line may follow")]
    PrivateFeed,
    /// The file's name, and what is wrong with it.
    #[error("{0} is not a list of feeds: {1}. Export your subscriptions from your feed reader as OPML")]
    FeedList(String, String),
    #[error("one person can follow at most {} feeds, so none was added", tagcube_store::MAX_FOLLOWS)]
    TooManyFollows,
    #[error("that is a folder; name a file to write, such as {0}")]
    Folder(PathBuf),
    #[error("name a file to write, such as tagcube.zip")]
    NoFileName,
    #[error("{0} already exists and is not a backup; name another file, or delete it")]
    WouldOverwrite(PathBuf),
}
