//! Reads a browser's bookmarks into the store, as a manager that is never written to.

use std::path::PathBuf;

use tagcube_datadir::{Attempt, FailureKind, Job};
use tagcube_gate::{Crawl, digest};
use tagcube_importer::Problem as FileProblem;
use tagcube_posts::Post;
use tagcube_store::{Changes, Reading, Store};

use super::account::BrowserAccount;
use super::profiles::read_bookmarks;
use crate::error::{Error, Outcome};
use crate::event::{Event, Note, Problem};
use crate::service::Service;
use crate::words::count;

/// Some versions of Chrome can keep bookmarks in these files alone, with a key that only Chrome has.
const ENCRYPTED_FILES: [&str; 2] = ["EncryptedBookmarks2", "EncryptedAccountBookmarks2"];

/// Why a browser's bookmarks could not be read.
#[derive(Debug, thiserror::Error)]
enum Unreadable {
    #[error("no {0} profile was found for this user. Set `path` to the profile's folder")]
    NoProfile(&'static str),
    #[error("{0} is not the folder of a {1} profile. Check `path`")]
    WrongPath(PathBuf, &'static str),
    #[error("{0} has encrypted its bookmarks. Export them as HTML from the browser, and import that file")]
    Encrypted(&'static str),
    #[error("cannot read {0}: {1}. Nothing is deleted, and a later sync tries again")]
    File(PathBuf, FileProblem),
}

/// Why a browser is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// A command asked for it, or the periodic sync is due.
    Sync,
    /// Its files have changed. Firefox's do so at every page visit, so nothing is stored or said unless the bookmarks
    /// differ, and a failure is left for the periodic sync to report.
    FilesChanged,
}

pub fn sync_browser(
    service: &Service,
    crawl: &Crawl,
    store: &mut Store,
    account: &BrowserAccount,
    occasion: Occasion,
) -> Result<(Outcome, Changes), Error> {
    let (mut changes, is_quiet) = (Changes::default(), occasion == Occasion::FilesChanged);
    let record = |attempt| Job::Sync.record(&crawl.db, &account.name, attempt, crawl.now());
    let files = match read_files(account) {
        Ok(files) => files,
        Err(error) => {
            if !is_quiet {
                service.report(Event::Failure(Problem::Browser(&account.name, &error.to_string())));
                record(Attempt::Failed(FailureKind::Files));
            }
            let is_temporary = matches!(error, Unreadable::File(_, FileProblem::Changing));
            return Ok((if is_temporary { Outcome::TryLater } else { Outcome::Failed }, changes));
        }
    };
    // A browser whose file was damaged starts again with an empty one, so an empty profile deletes nothing.
    let is_complete = files.iter().any(|(_, posts)| !posts.is_empty());
    let (name, source) = service.account(None);
    for (manager, posts) in files {
        let (manager, version) = (&*manager, digest(format!("{is_complete}{posts:?}")));
        let known = store.last_reading(manager)?.and_then(|(_, version)| version);
        if is_quiet && known.as_ref() == Some(&version) {
            continue;
        }
        store.note_reading(manager, crawl.now().seconds(), None)?;
        changes += store.sync(Reading { manager, owner: (source, name), site: None, posts, is_complete })?;
        store.note_reading(manager, crawl.now().seconds(), Some(&version))?;
    }
    let Changes { added, updated, withdrawn, forgotten, .. } = changes;
    if forgotten > 0 {
        service.report(Event::Failure(Problem::OwnerForgotten(&account.name, &format!("{name}@{source}"))));
        record(Attempt::Failed(FailureKind::Other));
        return Ok((Outcome::Failed, changes));
    }
    record(Attempt::Succeeded(added > 0));
    if !is_quiet && !is_complete {
        service.note(Note::BrowserEmpty(&account.name));
    } else if !is_quiet || added + updated + withdrawn > 0 {
        let read = format!("{}, {updated} updated, {withdrawn} deleted", count(added, "new bookmark"));
        service.note(Note::Synced(&account.name, vec![read]));
    }
    Ok((Outcome::Done, changes))
}

/// The id and the bookmarks of each of the account's files that exists.
fn read_files(account: &BrowserAccount) -> Result<Vec<(String, Vec<Post>)>, Unreadable> {
    let (files, browser) = (account.files(), account.browser.name);
    let Some(first) = files.first() else {
        let wrong_path = account.path.clone().map(|path| Unreadable::WrongPath(path, browser));
        return Err(wrong_path.unwrap_or(Unreadable::NoProfile(browser)));
    };
    let existing: Vec<&PathBuf> = files.iter().filter(|file| file.is_file()).collect();
    if existing.is_empty() && ENCRYPTED_FILES.iter().any(|name| first.with_file_name(name).exists()) {
        return Err(Unreadable::Encrypted(browser));
    }
    let read = |file: &PathBuf| match read_bookmarks(file) {
        Ok(posts) => Ok((account.id(file), posts)),
        Err(problem) => Err(Unreadable::File(file.clone(), problem)),
    };
    existing.into_iter().map(read).collect()
}
