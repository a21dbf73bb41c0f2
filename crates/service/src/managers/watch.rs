//! Syncing as part of a run: once, or in watch mode periodically and whenever a browser's files change.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tagcube_sites::Account;

use super::sync::sync_accounts;
use crate::browsers::account::BrowserAccount;
use crate::browsers::profiles::{Stamps, stamps};
use crate::browsers::sync::Occasion;
use crate::crawl::session::Session;
use crate::error::Outcome;
use crate::event::{Event, Problem};
use crate::runtime::block_on;

/// How often the modification times of the browsers' files are looked at.
const POLL_INTERVAL: Duration = Duration::from_secs(20);
/// Every account is synced once in 15 minutes.
const POLLS_PER_SYNC: usize = 45;

pub fn keep_syncing(session: &Session, accounts: &[Account], browsers: &[BrowserAccount]) {
    if accounts.is_empty() && browsers.is_empty() {
        return;
    }
    let mut known: Vec<Stamps> = vec![Vec::new(); browsers.len()];
    for poll in 0.. {
        // These are taken before the files are read, so that a change during the read is seen by the next poll.
        let current: Vec<Stamps> = browsers.iter().map(|browser| stamps(&browser.files())).collect();
        if poll % POLLS_PER_SYNC == 0 {
            if sync_all(session, accounts, browsers) != Outcome::TryLater {
                known = current;
            }
        } else {
            for ((browser, known), current) in browsers.iter().zip(&mut known).zip(current) {
                if *known != current && sync_changed(session, browser) != Outcome::TryLater {
                    *known = current;
                }
            }
        }
        if session.watch
            && let Err(error) = block_on(&[], session.crawl.sleep(POLL_INTERVAL))
        {
            return session.fail(Problem::Job(&error.into()));
        }
        if !session.watch || session.crawl.is_over() {
            break;
        }
    }
}

fn sync_all(session: &Session, accounts: &[Account], browsers: &[BrowserAccount]) -> Outcome {
    let synced = sync_accounts(session.service, &session.crawl, accounts, browsers, Occasion::Sync);
    let outcome = synced.map(|(outcome, _)| outcome).unwrap_or_else(|error| {
        session.service.report(Event::Failure(Problem::Job(&error)));
        if error.is_temporary() { Outcome::TryLater } else { Outcome::Failed }
    });
    session.add_outcome(outcome);
    session.has_written.store(true, Ordering::Relaxed);
    outcome
}

fn sync_changed(session: &Session, browser: &BrowserAccount) -> Outcome {
    let browsers = std::slice::from_ref(browser);
    match sync_accounts(session.service, &session.crawl, &[], browsers, Occasion::FilesChanged) {
        Ok((outcome, rows)) => {
            session.has_written.fetch_or(rows.iter().any(|row| row.has_changes()), Ordering::Relaxed);
            outcome
        }
        // The next poll tries again, and the periodic sync reports an error that lasts.
        Err(_) => Outcome::TryLater,
    }
}
