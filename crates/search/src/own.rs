//! The index of one person's own posts, with their folders and the text of their pages.
//!
//! Posts alone are indexed in memory for each search. Pages take too long for that, so a person who has any gets an
//! index on disk. It is theirs alone, so that no score depends on what anyone else has saved.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use tagcube_datadir::{Lock, unless_missing};
use tagcube_posts::Post;
use tagcube_store::{Account, PageSummary, Person, Snapshot};
use tantivy::indexer::UserOperation;
use tantivy::{Index, Term};
use twox_hash::XxHash3_64;

use crate::error::Error;
use crate::fields::{FINGERPRINT, Fields, with_tokenizer};
use crate::index::{PostIndex, purge_deleted, write};
use crate::open::{create, label_prefix, load};

impl PostIndex {
    /// Indexes a person's posts and pages in memory, including private posts. Show the results only to them.
    pub fn of_owner(snapshot: &Snapshot, person: &Person) -> Result<Self, Error> {
        let index = with_tokenizer(Index::create_in_ram(Fields::new().1));
        update(&index, "", snapshot, person)?;
        Self::new(&index)
    }

    /// Like [`Self::of_owner`], but keeps the index in `folder` if the person has pages, and indexes only what has
    /// changed. The words of a post that was changed or deleted are removed from the disk.
    pub fn open_own(folder: &Path, snapshot: &Snapshot, person: &Person) -> Result<Self, Error> {
        let path = path_of(folder, person);
        if !snapshot.has_read_pages(person)? {
            unless_missing(fs::remove_dir_all(&path))?;
            return Self::of_owner(snapshot, person);
        }
        let _lock = Lock::wait(&path.with_extension("lock"))?;
        let revision = snapshot.own_revision(person)?;
        let (index, indexed) =
            load(&path).map_or_else(|| create(&path).map(|new| (new, String::new())), Ok)?;
        if indexed != revision {
            update(&index, &(label_prefix() + &revision), snapshot, person)?;
        }
        purge_deleted(&index)?;
        Self::new(&index)
    }

    /// Brings the indexes of these people in `folder` up to date, and deletes those of everyone else.
    pub fn keep_own(folder: &Path, snapshot: &Snapshot, people: &[&Person]) -> Result<(), Error> {
        let kept: HashSet<PathBuf> = people.iter().map(|person| path_of(folder, person)).collect();
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        for path in paths.filter(|path| path.is_dir() && !kept.contains(path)) {
            unless_missing(fs::remove_dir_all(path))?;
        }
        people.iter().try_for_each(|person| Self::open_own(folder, snapshot, person).map(drop))
    }
}

fn path_of(folder: &Path, person: &Person) -> PathBuf {
    let first = person.accounts.iter().map(|account| account.id.0).min().unwrap_or_default();
    folder.join(format!("{first}.search"))
}

/// Adds the posts whose fingerprints the index lacks, and deletes the documents whose fingerprints no post has.
fn update(index: &Index, label: &str, snapshot: &Snapshot, person: &Person) -> Result<(), Error> {
    let (fields, pages) = (Fields::new().0, snapshot.checked_pages(person)?);
    let (mut outdated, mut missing) = (fingerprints(index)?, HashMap::new());
    for account in &person.accounts {
        for post in snapshot.own_posts(account.id)? {
            let page = pages.get(&post.link).and_then(|page| page.summary.as_ref());
            let fingerprint = fingerprint(account, &post, page);
            if !outdated.remove(&fingerprint) {
                missing.insert(fingerprint, (account, post, page));
            }
        }
    }
    write(index, label, |send| {
        for fingerprint in outdated {
            send(UserOperation::Delete(Term::from_field_u64(fields.fingerprint, fingerprint)));
        }
        for (fingerprint, (account, post, page)) in missing {
            let mut document = fields.document(account, &post);
            document.add_u64(fields.fingerprint, fingerprint);
            post.folder.iter().for_each(|name| document.add_text(fields.folder, name));
            if let Some(page) = page {
                for part in page_parts(snapshot, person, &post.link, page)? {
                    document.add_text(fields.page_text, part);
                }
            }
            send(UserOperation::Add(document));
        }
        Ok(())
    })
}

/// What is searched of a page: its text, and its excerpt and title unless the text has them. A page that is drawn by a
/// script often has nothing but those two.
pub fn page_parts(
    snapshot: &Snapshot,
    person: &Person,
    link: &str,
    page: &PageSummary,
) -> Result<Vec<String>, Error> {
    let mut parts = vec![snapshot.page_text(person, link)?.unwrap_or_default()];
    for part in [&page.excerpt, &page.title] {
        if !parts[0].contains(part.trim_end_matches('…')) {
            parts.push(part.clone());
        }
    }
    Ok(parts)
}

/// A hash of all that a post's document is made from. The time of reading stands for the page's text.
fn fingerprint(account: &Account, post: &Post, page: Option<&PageSummary>) -> u64 {
    let (Post { link, title, note, tags, folder, time, .. }, mut hasher) = (post, XxHash3_64::new());
    let page = page.map(|page| (page.read_at, &page.title, &page.excerpt));
    (account.id.0, &account.source, link, title, note, tags, folder, time, page).hash(&mut hasher);
    hasher.finish()
}

fn fingerprints(index: &Index) -> Result<HashSet<u64>, Error> {
    let mut fingerprints = HashSet::new();
    for segment in PostIndex::new(index)?.searcher.segment_readers() {
        let column = segment.fast_fields().u64(FINGERPRINT)?;
        fingerprints.extend(segment.doc_ids_alive().filter_map(|document| column.first(document)));
    }
    Ok(fingerprints)
}
