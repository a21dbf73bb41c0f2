//! The sync job, which reads the operator's managers and browsers into the store, and sends a manager the waiting saves.
//!
//! Only one process may talk to the managers at a time. Otherwise one could read a manager just before the other sends
//! it a save, and conclude that the bookmark was deleted.

use std::time::Duration;

use tagcube_datadir::{Attempt, FailureKind, Job};
use tagcube_gate::{Budget, Crawl, Error as RequestError, Gate};
use tagcube_posts::clipped;
use tagcube_sites::{Account, Outcome as Sent, PageError};
use tagcube_store::{Changes, Delivery, Reading, Store};

use super::token::{origin, redact, token};
use crate::browsers::account::BrowserAccount;
use crate::browsers::sync::{Occasion, sync_browser};
use crate::error::{Error, Invalid, Outcome};
use crate::event::{Event, Note, Problem, Task};
use crate::runtime::block_on;
use crate::service::Service;
use crate::words::count;

/// In characters, for messages.
const LONGEST_SHOWN_LINK: usize = 200;
/// Short, because a person is waiting. A save that is not sent in time goes with the next sync.
const SEND_TIMEOUT: Duration = Duration::from_secs(15);

/// What a sync did for one account.
#[derive(Default, serde::Serialize)]
#[expect(missing_docs, reason = "the fields are the columns of the command's JSON and CSV output")]
pub struct Synced {
    pub account: String,
    pub added: u64,
    pub updated: u64,
    pub withdrawn: u64,
    pub sent: u64,
    pub waiting: u64,
    /// The links of the saves that the manager refused, or took without their tags.
    #[serde(skip)]
    pub incomplete: Vec<String>,
}

impl Synced {
    pub(crate) fn has_changes(&self) -> bool {
        self.added + self.updated + self.withdrawn > 0
    }
}

impl Service {
    /// Syncs every account in the config. Fails if there is no browser, and no manager has a token.
    pub fn sync(&self) -> Result<(Outcome, Vec<Synced>), Error> {
        let (accounts, browsers) = self.config.managers_and_browsers()?;
        if browsers.is_empty() && accounts.iter().all(|account| token(&self.data, account).is_err()) {
            token(&self.data, accounts.first().ok_or(Invalid::NoAccounts)?)?;
        }
        sync_accounts(self, &Crawl::open(&self.data, "")?, &accounts, &browsers, Occasion::Sync)
    }

    /// Sends the waiting saves to the account that has `save_here`. If another process is syncing, nothing is sent, and
    /// `waiting` is 1 in place of an exact count.
    /// The account is not read, and this does not count as a sync in the status.
    pub fn send_saves(&self) -> Result<Synced, Error> {
        let accounts = self.config.all_accounts()?;
        let manager = accounts.iter().find(|account| account.save_here).ok_or(Invalid::NoAccounts)?;
        let mut crawl = Crawl::open(&self.data, "")?;
        crawl.budget = Budget::new(Some(SEND_TIMEOUT), None);
        let send = async {
            let mut store = open_store(self)?;
            let mut sync =
                AccountSync { only_saves: true, ..AccountSync::new(self, &crawl, manager, &mut store) };
            let token = sync.token();
            sync.send(token.as_deref()).await.map(|()| sync.row)
        };
        match self.start_job(Job::Sync, std::iter::empty()).and_then(|job| block_on(&[job], send)?) {
            Err(busy) if busy.is_temporary() => {
                Ok(Synced { account: manager.name.clone(), waiting: 1, ..Synced::default() })
            }
            synced => synced,
        }
    }
}

pub fn sync_accounts(
    service: &Service,
    crawl: &Crawl,
    accounts: &[Account],
    browsers: &[BrowserAccount],
    occasion: Occasion,
) -> Result<(Outcome, Vec<Synced>), Error> {
    let names = accounts.iter().map(|account| &*account.name);
    let job = service.start_job(Job::Sync, names.chain(browsers.iter().map(|browser| &*browser.name)))?;
    block_on(&[job], async {
        let (mut store, mut outcome, mut rows) = (open_store(service)?, Outcome::Done, Vec::new());
        for browser in browsers {
            let _task = (occasion == Occasion::Sync).then(|| service.start(Task::Sync(browser.name.clone())));
            let (ended, Changes { added, updated, withdrawn, .. }) =
                sync_browser(service, crawl, &mut store, browser, occasion)?;
            outcome = outcome.max(ended);
            rows.push(Synced {
                account: browser.name.clone(),
                added,
                updated,
                withdrawn,
                ..Synced::default()
            });
        }
        for account in accounts {
            let _task = service.start(Task::Sync(account.name.clone()));
            let mut sync = AccountSync::new(service, crawl, account, &mut store);
            sync.read_and_send(crawl).await?;
            outcome = outcome.max(sync.outcome);
            rows.push(sync.row);
        }
        if occasion == Occasion::Sync || rows.iter().any(Synced::has_changes) {
            service.index_pages(&store);
        }
        Ok((outcome, rows))
    })?
}

fn open_store(service: &Service) -> Result<Store, Error> {
    let (accounts, browsers) = service.config.managers_and_browsers()?;
    let files = browsers.iter().flat_map(|browser| browser.files().into_iter().map(|file| browser.id(&file)));
    let mut store = service.open_store()?;
    store.keep_managers(&Vec::from_iter(accounts.iter().map(Account::id).chain(files)))?;
    Ok(store)
}

/// The sync of one account.
struct AccountSync<'a> {
    service: &'a Service,
    account: &'a Account,
    gate: Gate,
    store: &'a mut Store,
    row: Synced,
    outcome: Outcome,
    failure: Option<FailureKind>,
    /// When only sending saves, a failure is just a warning, because the next sync sends them.
    only_saves: bool,
}

impl<'a> AccountSync<'a> {
    fn new(service: &'a Service, crawl: &Crawl, account: &'a Account, store: &'a mut Store) -> Self {
        let gate = Gate::live(crawl, account.site.clone());
        let row = Synced { account: account.name.clone(), ..Synced::default() };
        Self { service, account, gate, store, row, outcome: Outcome::Done, failure: None, only_saves: false }
    }

    /// Reads before sending, so that a save that reached the manager just before a kill is not sent twice.
    async fn read_and_send(&mut self, crawl: &Crawl) -> Result<(), Error> {
        let token = self.token();
        let is_read = match &token {
            Some(token) => self.read(token, crawl.now().seconds()).await?,
            None => false,
        };
        if self.account.save_here {
            self.send(token.as_deref().filter(|_| is_read)).await?;
        }
        let Synced { ref account, added, updated, withdrawn, sent, waiting, .. } = self.row;
        let attempt = if is_read && self.failure.is_none() {
            Attempt::Succeeded(added > 0)
        } else {
            self.failure.into()
        };
        Job::Sync.record(&crawl.db, account, attempt, crawl.now());
        let read = format!("{}, {updated} updated, {withdrawn} deleted", count(added, "new bookmark"));
        let mut parts = Vec::from_iter((is_read || added > 0).then_some(read));
        parts.extend((sent > 0).then(|| format!("{} sent", count(sent, "save"))));
        parts.extend((waiting > 0).then(|| format!("{} still waiting", count(waiting, "save"))));
        if !parts.is_empty() {
            self.service.note(Note::Synced(account, parts));
        }
        Ok(())
    }

    fn token(&mut self) -> Option<String> {
        let token = token(&self.service.data, self.account).map_err(Error::from);
        token
            .map_err(|missing| self.fail(Problem::Job(&missing), Some(FailureKind::Refused), Outcome::Failed))
            .ok()
    }

    /// Returns whether the manager responded without an error.
    async fn read(&mut self, token: &str, now: i64) -> Result<bool, Error> {
        let (service, account, manager) = (self.service, self.account, self.account.id());
        let version = account.version(&self.gate, token).await;
        let Ok(version) = version.map_err(|error| self.request_failed(token, &error, "")) else {
            return Ok(false);
        };
        if let Some((read_at, known)) = self.store.last_reading(&manager)? {
            if version.is_some() && version == known {
                return Ok(true);
            } else if now.abs_diff(read_at) < account.spec.min_read_interval.as_secs() {
                service.note(Note::ManagerRateLimited(&account.name, account.spec.min_read_interval));
                return Ok(true);
            }
        }
        self.store.note_reading(&manager, now, None)?;
        let (found, ended) = account.read(&self.gate, token).await;
        let ((name, source), is_complete) = (service.account(None), found.is_complete && ended.is_ok());
        let (owner, site) = ((source, name), account.spec.site);
        let changes =
            self.store.sync(Reading { manager: &manager, owner, site, posts: found.posts, is_complete })?;
        (self.row.added, self.row.updated, self.row.withdrawn) =
            (changes.added, changes.updated, changes.withdrawn);
        if changes.forgotten > 0 {
            let owner = format!("{name}@{source}");
            self.fail(
                Problem::OwnerForgotten(&account.name, &owner),
                Some(FailureKind::Other),
                Outcome::Failed,
            );
        }
        match &ended {
            Ok(()) if is_complete => self.store.note_reading(&manager, now, version.as_deref())?,
            Ok(()) => service.note(Note::ManagerIncomplete(&account.name)),
            Err(error) => self.request_failed(token, error, ""),
        }
        Ok(ended.is_ok())
    }

    /// Without a token, this only counts the saves that are waiting.
    async fn send(&mut self, token: Option<&str>) -> Result<(), Error> {
        let waiting = self.store.waiting_saves(&self.account.id())?;
        self.row.waiting = waiting.len() as u64;
        let Some(token) = token else { return Ok(()) };
        for (owner, post) in waiting {
            let (name, link) = (&self.account.name, &*clipped(&post.link, LONGEST_SHOWN_LINK));
            let sent = match self.account.add(&self.gate, token, &post).await {
                Ok(sent) => sent,
                // A wrong `url` can cause these statuses too, so they are final only if the manager has just been read.
                Err(PageError::Gate(RequestError::Status {
                    status: status @ (400 | 413 | 414 | 422 | 431),
                    ..
                })) => {
                    if self.only_saves {
                        self.service.warn(Problem::SaveRejected { account: name, link, status });
                        continue;
                    }
                    Sent::Refused(format!("it answered {status}"))
                }
                Err(error) => {
                    self.request_failed(token, &error, &format!("cannot send {link}: "));
                    if matches!(error, PageError::Gate(RequestError::Status { status: 401, .. })) {
                        break;
                    }
                    // This link may be what makes the server fail, so the other saves go first next time.
                    self.store.postpone_save(owner, &post.link)?;
                    if matches!(error, PageError::Layout(_)) {
                        continue;
                    }
                    break;
                }
            };
            let delivery = if sent == Sent::Created { Delivery::Created } else { Delivery::Uncertain };
            self.store.note_sent(&self.account.id(), owner, &post.link, delivery)?;
            self.row.waiting -= 1;
            self.count_sent(token, &post.link, sent);
        }
        Ok(())
    }

    /// Counts a save that no longer waits, and reports it if the manager did not take all of it.
    fn count_sent(&mut self, token: &str, full_link: &str, sent: Sent) {
        let (account, link) = (&*self.account.name, &*clipped(full_link, LONGEST_SHOWN_LINK));
        self.row.sent += u64::from(!matches!(sent, Sent::Duplicate(_) | Sent::Refused(_)));
        self.row
            .incomplete
            .extend((!matches!(sent, Sent::Created | Sent::Merged)).then(|| full_link.to_owned()));
        let reason = &match sent {
            Sent::Created | Sent::Merged => return,
            Sent::WithoutTags => return self.service.warn(Problem::TagsNotSent { account, link }),
            Sent::Duplicate(other) => {
                format!("it takes that for {}, which it has already", clipped(&other, LONGEST_SHOWN_LINK))
            }
            Sent::Refused(reason) => redact(&reason, token),
        };
        // No failure is recorded, because the account itself is healthy and this save is not sent again.
        self.fail(Problem::SaveRefused { account, link, reason }, None, Outcome::Failed);
    }

    /// `lead` goes before the error in the message.
    fn request_failed(&mut self, token: &str, error: &PageError, lead: &str) {
        let (Some(kind), account) = (error.kind(), self.account) else { return };
        let refused = format!(
            "It refused the token: {} must hold {}",
            origin(&self.service.data, account),
            account.spec.token_help
        );
        let (advice, outcome) = match error {
            PageError::Gate(RequestError::Status { status: 401 | 403, .. }) => (&*refused, Outcome::Failed),
            PageError::Gate(RequestError::Status { status: 300..=399, .. }) => {
                ("Redirects are not followed with a token: set `url` to where it leads", Outcome::Failed)
            }
            PageError::Gate(error) if error.is_temporary() => ("A later sync continues", Outcome::TryLater),
            _ => (
                "Check the account's `url` and `kind`, and the network; a later sync tries again",
                Outcome::Failed,
            ),
        };
        let error = &format!("{lead}{}", redact(&error.to_string(), token));
        self.fail(Problem::Manager { account: &account.name, error, advice }, Some(kind), outcome);
    }

    fn fail(&mut self, problem: Problem, kind: Option<FailureKind>, outcome: Outcome) {
        self.service.report(if self.only_saves { Event::Warning(problem) } else { Event::Failure(problem) });
        (self.outcome, self.failure) = (self.outcome.max(outcome), kind.or(self.failure));
    }
}
