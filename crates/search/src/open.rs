//! Keeps the index of everyone's posts up to date with the store.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tagcube_datadir::{Lock, unless_missing};
use tagcube_store::{Account, AccountId, Policy, Snapshot, Store};
use tantivy::indexer::UserOperation;
use tantivy::{Index, Term};

use crate::error::Error;
use crate::fields::{Fields, with_tokenizer};
use crate::index::{PostIndex, add_everyone, purge_deleted, write};

/// Raise this when the fields change.
const LAYOUT: u32 = 2;

/// The start of an index's label. The rest of the label is the store revision that was indexed.
pub(crate) fn label_prefix() -> String {
    format!("layout {LAYOUT}.{}.{} of ", tagcube_text::RULES_VERSION, tagcube_posts::KEY_VERSION)
}

impl PostIndex {
    /// Opens the index of all visible posts in `folder`, after bringing it up to date. It is rebuilt if it is damaged.
    /// The words of a post that was changed or removed can no longer be found, but stay on disk until [`Self::purge`].
    pub fn open(folder: &Path, store: &Store, policy: Policy) -> Result<Self, Error> {
        let (path, lock_path) = paths(folder, policy);
        let lock = Lock::take(&lock_path, Duration::ZERO)?;
        // Whoever holds the lock may only be purging a current index.
        if lock.is_none()
            && let Some((index, revision)) = load(&path)
            && let Ok(opened) = Self::new(&index)
            && revision == store.snapshot()?.visible_revision(policy)?
        {
            return Ok(opened);
        }
        let _lock = lock.map_or_else(|| Lock::wait(&lock_path), Ok)?;
        update_and_open(&path, store, policy, |_| Ok(()))
    }

    /// Brings the index up to date, and removes the words of changed and removed posts from its files. That may take
    /// seconds, during which searches go on.
    pub fn purge(folder: &Path, store: &Store, policy: Policy) -> Result<(), Error> {
        let (path, lock_path) = paths(folder, policy);
        let _lock = Lock::wait(&lock_path)?;
        update_and_open(&path, store, policy, purge_deleted).map(drop)
    }
}

/// The index's folder, and the file to lock while writing to it.
fn paths(folder: &Path, policy: Policy) -> (PathBuf, PathBuf) {
    let path = folder.join(if policy.include_private { "with-private" } else { "public" });
    (path.with_extension("search"), path.with_extension("search-lock"))
}

/// Call with the lock held. `finish` runs between the update and the opening.
fn update_and_open(
    path: &Path,
    store: &Store,
    policy: Policy,
    finish: impl FnOnce(&Index) -> Result<(), Error>,
) -> Result<PostIndex, Error> {
    let snapshot = store.snapshot()?;
    let (revision, updated) = (snapshot.visible_revision(policy)?, update(path, &snapshot, policy));
    drop(snapshot);
    let opened = updated.and_then(|index| finish(&index).and_then(|()| PostIndex::new(&index)));
    // `forget` may have changed the store and erased the folder during the update. The index just written could then
    // hold the forgotten posts.
    if opened.is_err() || store.snapshot()?.accounts_altered_since(&revision, policy)?.is_none() {
        unless_missing(fs::remove_dir_all(path))?;
    }
    opened
}

fn update(path: &Path, snapshot: &Snapshot, policy: Policy) -> Result<Index, Error> {
    let current = snapshot.visible_revision(policy)?;
    let label = label_prefix() + &current;
    if let Some((index, revision)) = load(path)
        && let Some(altered) = snapshot.accounts_altered_since(&revision, policy)?
    {
        if revision != current {
            write(&index, &label, |send| changes_since(snapshot, &revision, &altered, policy, send))?;
        }
        return Ok(index);
    }
    let index = create(path)?;
    add_everyone(&index, &label, snapshot, policy)?;
    Ok(index)
}

/// Replaces all documents of the `altered` accounts, and adds the new posts of the others.
fn changes_since(
    snapshot: &Snapshot,
    revision: &str,
    altered: &[AccountId],
    policy: Policy,
    send: &mut dyn FnMut(UserOperation),
) -> Result<(), Error> {
    let (fields, accounts): (_, Vec<Account>) = (Fields::new().0, snapshot.accounts()?);
    let account = |id| Some(&accounts[accounts.binary_search_by_key(&id, |account| account.id).ok()?]);
    for &id in altered {
        send(UserOperation::Delete(Term::from_field_i64(fields.account, id.0)));
        if let Some(account) = account(id) {
            snapshot
                .visible_posts(id, policy, |post| send(UserOperation::Add(fields.document(account, post))))?;
        }
    }
    Ok(snapshot.posts_since(revision, |id, post| {
        if let Some(account) = account(id).filter(|_| altered.binary_search(&id).is_err()) {
            send(UserOperation::Add(fields.document(account, post)));
        }
    })?)
}

/// Replaces whatever is at `path` by an empty index.
pub(crate) fn create(path: &Path) -> Result<Index, Error> {
    unless_missing(fs::remove_dir_all(path))?;
    fs::create_dir(path)?;
    Ok(with_tokenizer(Index::create_in_dir(path, Fields::new().1)?))
}

/// Opens the index and returns the store revision that it holds. `None` if it is missing, damaged or of another layout.
pub(crate) fn load(path: &Path) -> Option<(Index, String)> {
    let index = with_tokenizer(Index::open_in_dir(path).ok()?);
    let revision = index.load_metas().ok()?.payload?.strip_prefix(&label_prefix())?.to_owned();
    let is_whole = index.schema() == Fields::new().1 && index.validate_checksum().ok()?.is_empty();
    (is_whole && PostIndex::new(&index).is_ok()).then_some((index, revision))
}
