//! Reading the operator's managers into the store, and sending them the saves that wait.

use serde::Serialize;
use tagcube_datadir::{Attempt, FailureKind, Job};
use tagcube_gate::{Crawl, Error, Gate};
use tagcube_posts::clipped;
use tagcube_sites::{Account, Outcome, PageError};
use tagcube_store::{Delivery, Reading, Store};

use super::config::{token, variable};
use crate::context::Context;
use crate::data::lock::store_failure;
use crate::exit::Exit;
use crate::output::printable;
use crate::ui::count;

/// What happened with one account.
#[derive(Default, Serialize)]
pub struct Synced {
    account: String,
    added: u64,
    updated: u64,
    withdrawn: u64,
    /// Saves that it has now, and those that still wait for it.
    pub sent: u64,
    pub waiting: u64,
    /// The links of the saves that it will never have in full.
    #[serde(skip)]
    pub kept_here: Vec<String>,
}

/// The right to talk to the managers. With two at it, one's reading could lack what the other has just sent.
pub struct Syncing<'a> {
    context: &'a Context,
    crawl: &'a Crawl,
    accounts: &'a [Account],
    store: Store,
    exit: Exit,
    /// A save that has to wait has not failed.
    only_saves: bool,
    /// What has gone wrong with the account at hand.
    trouble: Option<FailureKind>,
}

/// One account, with what it takes to call it.
struct Connection<'a> {
    account: &'a Account,
    gate: Gate,
    token: String,
}

impl Connection<'_> {
    /// A server's own words may repeat what it was sent.
    fn without_token(&self, text: &str) -> String {
        let secret = self.token.rsplit(':').next().filter(|secret| !secret.is_empty()).unwrap_or(&self.token);
        printable(text).replace(secret, "…")
    }
}

impl<'a> Syncing<'a> {
    /// Reads each account, and then sends. A save that went out just before a kill is thus found there.
    pub async fn all(
        context: &'a Context,
        crawl: &'a Crawl,
        accounts: &'a [Account],
    ) -> anyhow::Result<(Exit, Vec<Synced>)> {
        let lock = context.lock_stage(Job::Sync, accounts.iter().map(|account| &*account.name))?;
        beating(&[lock], Self::open(context, crawl, accounts)?.read_and_send()).await
    }

    /// Sends the saves that wait for one account, without reading. `status` takes no note of that.
    pub async fn saves(
        context: &'a Context,
        crawl: &'a Crawl,
        accounts: &'a [Account],
        account: &Account,
    ) -> anyhow::Result<Synced> {
        let _lock = context.lock_stage(Job::Sync, std::iter::empty())?;
        let mut syncing = Self { only_saves: true, ..Self::open(context, crawl, accounts)? };
        let (mut row, connection) = (Synced::default(), syncing.connect(account));
        syncing.send(account, connection.as_ref(), &mut row).await.map_err(store_failure)?;
        Ok(row)
    }

    fn open(context: &'a Context, crawl: &'a Crawl, accounts: &'a [Account]) -> anyhow::Result<Self> {
        let mut store = context.open_store().map_err(store_failure)?;
        store.keep_managers(&Vec::from_iter(accounts.iter().map(Account::id))).map_err(store_failure)?;
        Ok(Self { context, crawl, accounts, store, exit: Exit::Done, only_saves: false, trouble: None })
    }

    async fn read_and_send(mut self) -> anyhow::Result<(Exit, Vec<Synced>)> {
        let mut rows = Vec::new();
        for account in self.accounts {
            let _spinner = self.context.ui.spinner(&format!("{}: syncing", account.name));
            let mut row = Synced { account: account.name.clone(), ..Synced::default() };
            let connection = self.connect(account);
            let is_read = match &connection {
                Some(connection) => self.read(connection, &mut row).await.map_err(store_failure)?,
                None => false,
            };
            if account.save_here {
                self.send(account, connection.as_ref().filter(|_| is_read), &mut row)
                    .await
                    .map_err(store_failure)?;
            }
            let turn = match self.trouble.take() {
                None if is_read => Attempt::Succeeded(row.added > 0),
                trouble => trouble.into(),
            };
            Job::Sync.record(&self.crawl.db, &account.name, turn, self.crawl.now());
            self.summarise(&row, is_read);
            rows.push(row);
        }
        Ok((self.exit, rows))
    }

    fn connect<'b>(&mut self, account: &'b Account) -> Option<Connection<'b>> {
        let token = token(account)
            .inspect_err(|missing| self.fail(missing, FailureKind::Refused, Exit::Failed))
            .ok()?;
        Some(Connection { account, gate: Gate::live(self.crawl, account.site.clone()), token })
    }

    /// Whether the manager answered as it should.
    async fn read(
        &mut self,
        connection: &Connection<'_>,
        row: &mut Synced,
    ) -> Result<bool, tagcube_store::Error> {
        let Connection { account, gate, token } = connection;
        let (manager, now) = (account.id(), self.crawl.now().seconds());
        let version = match account.version(gate, token).await {
            Ok(version) => version,
            Err(error) => {
                self.report(connection, &error, "");
                return Ok(false);
            }
        };
        if let Some((read_at, known)) = self.store.last_reading(&manager)? {
            let rest = account.spec.rest.as_secs();
            if version.is_some() && version == known {
                return Ok(true);
            } else if now.abs_diff(read_at) < rest {
                let (name, minutes) = (&account.name, rest / 60);
                self.context.ui.note(format!(
                    "{name}: it may be read once in {minutes} minutes, so its changes come later."
                ));
                return Ok(true);
            }
        }
        self.store.note_reading(&manager, now, None)?;
        let (found, ended) = account.read(gate, token).await;
        let ((name, source), is_complete) = (self.context.account(None), found.is_complete && ended.is_ok());
        let reading = Reading {
            manager: &manager,
            owner: (source, name),
            site: account.spec.site,
            posts: found.posts,
            is_complete,
        };
        let changes = self.store.sync(reading)?;
        (row.added, row.updated, row.withdrawn) = (changes.added, changes.updated, changes.withdrawn);
        if changes.forgotten > 0 {
            self.fail(
                format!(
                    "{}: {name}@{source} was forgotten, so nothing is kept; put another name first in `me`",
                    account.name
                ),
                FailureKind::Other,
                Exit::Failed,
            );
        }
        match &ended {
            Ok(()) if is_complete => self.store.note_reading(&manager, now, version.as_deref())?,
            Ok(()) => self.context.ui.note(format!(
                "{}: it showed no bookmarks, or not all that it counts, so none is taken as deleted.",
                account.name
            )),
            Err(error) => self.report(connection, error, ""),
        }
        Ok(ended.is_ok())
    }

    async fn send(
        &mut self,
        account: &Account,
        connection: Option<&Connection<'_>>,
        row: &mut Synced,
    ) -> Result<(), tagcube_store::Error> {
        let waiting = self.store.waiting_saves(&account.id())?;
        row.waiting = waiting.len() as u64;
        let Some(connection) = connection else { return Ok(()) };
        for (owner, post) in waiting {
            let outcome = match account.add(&connection.gate, &connection.token, &post).await {
                Ok(outcome) => outcome,
                // A wrong `url` can give these too, so they are final only if the manager has just been read.
                Err(PageError::Gate(Error::Status {
                    status: status @ (400 | 413 | 414 | 422 | 431),
                    ..
                })) => {
                    if self.only_saves {
                        let (name, link) = (&account.name, named(&post.link));
                        self.context.ui.warn(format!("{name} answered {status} to the save of {link}"));
                        continue;
                    }
                    Outcome::Refused(format!("it answered {status}"))
                }
                Err(error) => {
                    self.report(connection, &error, &format!("cannot send {}: ", named(&post.link)));
                    if matches!(error, PageError::Gate(Error::Status { status: 401, .. })) {
                        break;
                    }
                    // If it is this link that makes the server fail, the others go first next time.
                    self.store.postpone_save(owner, &post.link)?;
                    if matches!(error, PageError::Layout(_)) {
                        continue;
                    }
                    break;
                }
            };
            let delivery = if outcome == Outcome::Created { Delivery::Created } else { Delivery::Uncertain };
            self.store.note_sent(&account.id(), owner, &post.link, delivery)?;
            row.waiting -= 1;
            row.sent += u64::from(!matches!(outcome, Outcome::Twin(_) | Outcome::Refused(_)));
            if self.explain(connection, &post.link, outcome) {
                row.kept_here.push(post.link);
            }
        }
        Ok(())
    }

    /// Says so if some or all of a save stays only here, and tells whether it does.
    fn explain(&mut self, connection: &Connection, link: &str, outcome: Outcome) -> bool {
        let (name, link) = (&connection.account.name, named(link));
        let reason = match outcome {
            Outcome::Created | Outcome::Merged => return false,
            Outcome::WithoutTags => {
                self.context.ui.warn(format!(
                    "{name} has {link} in a bookmark that others may see, so the save's tags are kept only here"
                ));
                return true;
            }
            Outcome::Twin(other) => format!("it takes that for {}, which it has already", named(&other)),
            Outcome::Refused(reason) => connection.without_token(&reason),
        };
        // The account itself is healthy, and no later sync sends this again.
        self.complain(
            format!("{name} did not take {link}: {reason}. The save is kept only here"),
            Exit::Failed,
        );
        true
    }

    /// Says what went wrong and what to do. `lead` comes before the cause.
    fn report(&mut self, connection: &Connection, error: &PageError, lead: &str) {
        let account = connection.account;
        let Some(trouble) = error.kind() else { return };
        let (advice, exit) = match error {
            PageError::Gate(Error::Status { status: 401 | 403, .. }) => (
                format!("It refused the token: {} must hold {}", variable(account), account.spec.token_help),
                Exit::Failed,
            ),
            PageError::Gate(Error::Status { status: 300..=399, .. }) => {
                ("A redirect is not followed with a token: set `url` to where it leads".into(), Exit::Failed)
            }
            PageError::Gate(error) if error.is_temporary() => ("A later sync goes on".into(), Exit::TryLater),
            _ => (
                "Check the account's `url` and `kind`, and the network; a later sync tries again".into(),
                Exit::Failed,
            ),
        };
        let said = connection.without_token(&error.to_string());
        self.fail(format!("{}: {lead}{said}. {advice}", account.name), trouble, exit);
    }

    fn fail(&mut self, message: impl std::fmt::Display, trouble: FailureKind, exit: Exit) {
        self.complain(message, exit);
        self.trouble = Some(trouble);
    }

    fn complain(&mut self, message: impl std::fmt::Display, exit: Exit) {
        if self.only_saves {
            self.context.ui.warn(message)
        } else {
            self.context.ui.error(message)
        }
        self.exit = self.exit.max(exit);
    }

    fn summarise(
        &self,
        Synced { account, added, updated, withdrawn, sent, waiting, .. }: &Synced,
        is_read: bool,
    ) {
        let mut parts = Vec::new();
        if is_read || *added > 0 {
            parts.push(format!("{}, {updated} updated, {withdrawn} deleted", count(*added, "new bookmark")));
        }
        parts.extend((*sent > 0).then(|| format!("{} sent", count(*sent, "save"))));
        parts.extend((*waiting > 0).then(|| format!("{} still waiting", count(*waiting, "save"))));
        if !parts.is_empty() {
            self.context.ui.note(format!("{account}: {}.", parts.join("; ")));
        }
    }
}

/// A link in a message.
fn named(link: &str) -> String {
    printable(&clipped(link, 200)).to_string()
}

/// One thread is plenty for calls that are made one after the other.
pub fn block_on<T>(work: impl Future<Output = T>) -> std::io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    Ok(result)
}

/// Runs `work`, and sends the jobs' heartbeats meanwhile.
pub async fn beating<T>(jobs: &[tagcube_datadir::RunningJob], work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        jobs.iter().for_each(|job| job.heartbeat());
        if let Ok(result) = tokio::time::timeout(tagcube_datadir::HEARTBEAT, &mut work).await {
            return result;
        }
    }
}
