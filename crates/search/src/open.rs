//! Keeps the index of everyone's posts up to date with the store.

use std::fs;
use std::path::Path;

use tagcube_datadir::{Lock, unless_missing};
use tagcube_store::{Account, Policy, Snapshot, Store};
use tantivy::Index;

use crate::error::Error;
use crate::fields::{Fields, with_tokenizer};
use crate::index::{PostIndex, PostSink, add, visible_posts};

/// Raise this when the fields change.
const LAYOUT: u32 = 2;

/// The start of an index's label. The rest of the label is the store revision that was indexed.
pub(crate) fn label_prefix() -> String {
    format!("layout {LAYOUT}.{}.{} of ", tagcube_text::RULES_VERSION, tagcube_posts::KEY_VERSION)
}

impl PostIndex {
    /// Opens the index of all visible posts in `folder`, after adding any new posts. The index is rebuilt if it is
    /// damaged or if an indexed post has changed or been deleted, so that none of the old words stay on disk.
    pub fn open(folder: &Path, store: &Store, policy: Policy) -> Result<Self, Error> {
        let path = folder.join(if policy.include_private { "with-private.search" } else { "public.search" });
        let _lock = Lock::wait(&path.with_extension("search-lock"))?;
        let snapshot = store.snapshot()?;
        let (revision, opened) = (snapshot.visible_revision(policy)?, update(&path, &snapshot, policy));
        drop(snapshot);
        // `forget` may have changed the store and erased the folder during the update. The index just written could
        // then hold the forgotten posts.
        if opened.is_err() || store.snapshot()?.additions_since(&revision, policy)?.is_none() {
            unless_missing(fs::remove_dir_all(&path))?;
        }
        opened
    }
}

fn update(path: &Path, snapshot: &Snapshot, policy: Policy) -> Result<PostIndex, Error> {
    let label = label_prefix() + &snapshot.visible_revision(policy)?;
    if let Some((index, revision)) = load(path)
        && let Some(additions) = snapshot.additions_since(&revision, policy)?
    {
        if additions > 0 {
            add(&index, &label, |each| posts_since(snapshot, &revision, each))?;
        }
        return PostIndex::new(&index);
    }
    let index = create(path)?;
    add(&index, &label, |each| visible_posts(snapshot, policy, each))?;
    PostIndex::new(&index)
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

fn posts_since(snapshot: &Snapshot, revision: &str, each: &mut PostSink) -> Result<(), Error> {
    let accounts: Vec<Account> = snapshot.accounts()?;
    Ok(snapshot.posts_since(revision, |id, post| {
        if let Ok(at) = accounts.binary_search_by_key(&id, |account| account.id) {
            each(&accounts[at], post);
        }
    })?)
}
