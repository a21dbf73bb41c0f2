//! Names and their ids. Spellings with one key share an id.

use std::borrow::Cow;

use hashbrown::HashTable;
use rayon::prelude::*;
use tagcube_posts::{host_key, is_web_link, link_key, tag_key};

use super::spellings::{Provisional, Spellings, Votes};
use super::texts::Texts;
use crate::sparse::{Id, IdVec, ids, with_ids};
use crate::storage::{Array, Spill, stored};

/// How a spelling is reduced to the key that identifies it. Keys are not stored, because they would double the
/// largest part of the index.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) enum KeyRule {
    Exact,
    Hosts,
    /// A plain id is spelt as its key, which ends in a NUL and the source.
    Links,
    Tags {
        fold_case: bool,
    },
}

stored!(KeyRule as json);

impl KeyRule {
    pub fn key(self, spelling: &str) -> Cow<'_, str> {
        match self {
            Self::Links if is_web_link(spelling) => Cow::Owned(link_key(spelling, "")),
            Self::Links | Self::Exact => Cow::Borrowed(spelling),
            Self::Hosts => host_key(spelling),
            Self::Tags { fold_case } => tag_key(spelling, fold_case),
        }
    }
}

/// A link as [`KeyRule::Links`] wants it.
pub(super) fn link_spelling<'a>(link: &'a str, source: &str) -> Cow<'a, str> {
    if is_web_link(link) { Cow::Borrowed(link) } else { Cow::Owned(link_key(link, source)) }
}

fn hash(key: &str) -> u32 {
    twox_hash::XxHash3_64::oneshot(key.as_bytes()) as u32
}

/// Repeats a 32-bit hash, because the hash table uses both the high and the low bits of 64.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[derive(Clone)]
pub(super) struct Dictionary {
    pub names: Texts,
    /// Each key's hash with its id, sorted.
    by_hash: Array<[u32; 2]>,
    votes: Votes,
    joining: KeyRule,
}

stored!(Dictionary { names, by_hash, votes, joining });

impl Dictionary {
    pub fn find<I: Id>(&self, spelling: &str) -> Option<I> {
        let key = self.joining.key(spelling);
        let wanted = hash(&key);
        let from = self.by_hash.partition_point(|&[hash, _]| hash < wanted);
        let alike = self.by_hash[from..].iter().take_while(|&&[hash, _]| hash == wanted);
        // Most links have one spelling, and comparing that saves computing its key again.
        let is_wanted = |name: &str| name == spelling || self.joining.key(name) == key;
        alike.map(|&[_, id]| id).find(|&id| is_wanted(self.names.get(id))).map(bytemuck::cast)
    }

    /// An id's spellings other than the one in `names`.
    pub fn rarer_spellings(&self, id: impl Id) -> impl Iterator<Item = &str> {
        self.votes.other_spellings(id.index())
    }
}

/// Gives provisional ids, in order of first sight.
pub(super) struct Interner {
    joining: KeyRule,
    table: HashTable<(u32, Provisional)>,
    spellings: Spellings,
}

impl Interner {
    pub fn new(joining: KeyRule) -> Self {
        Self { joining, table: HashTable::new(), spellings: Spellings::default() }
    }

    /// Resumes from a finished dictionary, whose ids become the first provisional ids.
    pub fn resume(dictionary: &Dictionary) -> Self {
        let mut table = HashTable::with_capacity(dictionary.by_hash.len());
        for &[hash, id] in dictionary.by_hash.iter() {
            table.insert_unique(spread(hash), (hash, bytemuck::cast(id)), |&(hash, _)| spread(hash));
        }
        let spellings = Spellings::resume(&dictionary.names, &dictionary.votes);
        Self { joining: dictionary.joining, table, spellings }
    }

    /// `None` for a name whose key is empty.
    pub fn intern(&mut self, spelling: &str) -> Option<Provisional> {
        let key = Some(self.joining.key(spelling)).filter(|key| !key.is_empty())?;
        let wanted = hash(&key);
        let same = |&(hash, id): &(u32, Provisional)| {
            hash == wanted && {
                let first = self.spellings.first(id);
                first == spelling || self.joining.key(first) == key
            }
        };
        let slot = self.table.entry(spread(wanted), same, |&(hash, _)| spread(hash));
        let (_, id) = *slot.or_insert((wanted, Provisional::new(self.spellings.len()))).get();
        self.spellings.vote(id, spelling);
        Some(id)
    }

    /// Like [`Self::intern`], for a spelling whose id is known.
    pub fn vote(&mut self, id: Provisional, spelling: &str) {
        self.spellings.vote(id, spelling);
    }

    /// The finished dictionary, and the final id of each provisional one.
    pub fn finish<I: Id>(mut self, spill: Spill) -> (Dictionary, IdVec<Provisional, I>) {
        let mut by_hash: Vec<[u32; 2]> =
            self.table.into_iter().map(|(hash, id)| [hash, bytemuck::cast(id)]).collect();
        self.spellings.spill(spill);
        let commonest = self.spellings.commonest();
        let mut old_ids: Vec<Provisional> = ids(0..by_hash.len()).collect();
        // This is a merge sort, so it is fast for the names of a resumed dictionary, which are already in order.
        old_ids.par_sort_by_key(|&id| commonest[id]);
        let mut new_ids: IdVec<Provisional, I> = vec![I::new(0); old_ids.len()].into();
        with_ids(old_ids).for_each(|(new, old)| new_ids[old] = new);
        let ((names, votes), ()) = rayon::join(
            || self.spellings.finish(commonest, &new_ids),
            || {
                by_hash.iter_mut().for_each(|[_, id]| *id = bytemuck::cast(new_ids[bytemuck::cast(*id)]));
                by_hash.sort_unstable_by_key(|&[hash, id]| u64::from(hash) << 32 | u64::from(id));
            },
        );
        let dictionary =
            spill.keep(Dictionary { names, by_hash: by_hash.into(), votes, joining: self.joining });
        (dictionary, new_ids)
    }
}
