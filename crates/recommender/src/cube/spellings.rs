//! Counts spellings, to find the most common one of each link, tag or title.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::texts::{Texts, TextsBuilder};
use crate::sparse::{Id, IdVec, id_types, ids};
use crate::storage::{Array, Spill, stored};

id_types! {
    /// Numbers things in order of first sight, until their names can be sorted.
    pub(super) Provisional;
}

/// How often each spelling was used, kept beside the most common ones so that counting can go on later.
#[derive(Clone)]
pub(super) struct Votes {
    for_commonest: Array<u32>,
    /// The id and the votes of each of `other_texts`.
    others: Array<[u32; 2]>,
    other_texts: Texts,
}

stored!(Votes { for_commonest, others, other_texts });

impl Votes {
    /// An id's spellings other than the most common one.
    pub fn other_spellings(&self, id: usize) -> impl Iterator<Item = &str> {
        let [start, end] =
            [id, id + 1].map(|id| self.others.partition_point(|&[other, _]| other.index() < id));
        ids::<u32>(start..end).map(|at| self.other_texts.get(at))
    }
}

/// Nearly everything has one spelling, so only the others cost an allocation.
#[derive(Default)]
pub(super) struct Spellings {
    /// Each id's first spelling. `earlier` has the lowest ids and may be mapped from a file, and `later` has the
    /// rest.
    earlier: Texts,
    later: TextsBuilder,
    votes_for_first: Vec<u32>,
    others: HashMap<(Provisional, Box<str>), u32>,
}

impl Spellings {
    /// Resumes from the result of [`Self::finish`], with its ids.
    pub fn resume(commonest: &Texts, votes: &Votes) -> Self {
        let other = |(&[id, votes], text): (&[u32; 2], &str)| ((Provisional(id), text.into()), votes);
        Self {
            earlier: commonest.clone(),
            later: TextsBuilder::default(),
            votes_for_first: votes.for_commonest.to_vec(),
            others: votes.others.iter().zip(votes.other_texts.iter()).map(other).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.votes_for_first.len()
    }

    #[inline]
    pub fn first(&self, id: Provisional) -> &str {
        match id.index().checked_sub(self.earlier.len()) {
            None => self.earlier.get(id),
            Some(later) => self.later.get(Provisional::new(later)),
        }
    }

    /// Counts one use. `id` is a known one or the next. An empty text never wins over another.
    pub fn vote(&mut self, id: Provisional, text: &str) {
        if id.index() == self.len() {
            self.later.push(text);
            self.votes_for_first.push(u32::from(!text.is_empty()));
        } else if text.is_empty() {
        } else if self.first(id) == text {
            self.votes_for_first[id.index()] += 1;
        } else {
            *self.others.entry((id, text.into())).or_default() += 1;
        }
    }

    /// Moves the texts off the heap, unless most are off it already.
    pub fn spill(&mut self, spill: Spill) {
        if self.earlier.len() == 0 {
            self.earlier = spill.keep(std::mem::take(&mut self.later).finish());
        }
    }

    /// Each id's most common spelling. A tie goes to the first in sorted order, so the order of reading does not
    /// matter.
    pub fn commonest(&self) -> IdVec<Provisional, &str> {
        let mut texts: IdVec<Provisional, &str> = ids(0..self.len()).map(|id| self.first(id)).collect();
        let mut most = IdVec::from(self.votes_for_first.clone());
        for (&(id, ref text), &votes) in &self.others {
            if (votes, Reverse(&**text)) > (most[id], Reverse(texts[id])) {
                (most[id], texts[id]) = (votes, text);
            }
        }
        texts
    }

    /// The [`Self::commonest`] under their new ids, and all the votes.
    pub fn finish<I: Id>(
        &self,
        commonest: IdVec<Provisional, &str>,
        new_ids: &IdVec<Provisional, I>,
    ) -> (Texts, Votes) {
        let (mut texts, mut for_commonest) = (vec![""; self.len()], vec![0; self.len()]);
        for (id, new) in new_ids.entries() {
            (texts[new.index()], for_commonest[new.index()]) =
                (commonest[id], self.votes_for_first[id.index()]);
        }
        drop(commonest);
        let mut others: Vec<(u32, &str, u32)> = Vec::new();
        for (&(id, ref text), &votes) in &self.others {
            let new = new_ids[id].index();
            others.push(match texts[new] == &**text {
                true => (new as u32, self.first(id), std::mem::replace(&mut for_commonest[new], votes)),
                false => (new as u32, text, votes),
            });
        }
        others.retain(|&(.., votes)| votes > 0);
        others.sort_unstable();
        let votes = Votes {
            for_commonest: for_commonest.into(),
            others: others.iter().map(|&(id, _, votes)| [id, votes]).collect(),
            other_texts: others.iter().map(|&(_, text, _)| text).collect(),
        };
        (Texts::gathered(&texts), votes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_wins_then_the_first_in_order() {
        let mut spellings = Spellings::default();
        for (id, text) in
            [(0, "BLOG"), (0, "blog"), (0, "blog"), (1, ""), (1, ""), (1, "b"), (1, "a"), (2, "x")]
        {
            spellings.vote(Provisional(id), text);
        }
        assert_eq!(*spellings.commonest(), ["blog", "a", "x"]);
    }
}
