//! Recursion and moving sets. Both repeat one round: R = M W, a rule picks each set's members, and W becomes
//! R on those members, divided by its largest entry. R exists one row at a time.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::sets::{SetId, Sets};
use crate::config::number;
use crate::cube::{Kind, LinkId};
use crate::error::Error;
use crate::sparse::{Accumulator, Id, MatrixBuilder, Vector, best, ids, ratio, rounded};

/// Sets worked on at once, which bounds the rows that wait to be stored.
const BATCH: usize = 1024;

/// `cut` lets sets grow. This many members, in the old sets and the new, take about 3 GB.
const MOST_MEMBERS: usize = 100_000_000;

/// How a round changes a set.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// The members stay the same, which is plain recursion.
    Keep,
    /// The best outside link replaces the worst inside one, if it is better.
    Swap,
    Cut(Cut),
}

/// Which links stay in a set after a cut, by their scores in R.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    /// The links whose score is above this share of the highest score.
    Share(f64),
    /// The links above the widest gap between the scores.
    Gap,
}

impl Cut {
    pub(super) fn read(value: &str) -> Result<Self, String> {
        if value == "gap" { Ok(Self::Gap) } else { number(0.0..=0.999_999)(value).map(Self::Share) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rounds {
    pub rule: Rule,
    pub most: usize,
    /// How many entries each row of M keeps.
    pub neighbours: usize,
}

impl Rounds {
    /// The final sets, and the number of the round in which they stopped changing, if they did.
    pub fn run(self, mut sets: Sets) -> Result<(Sets, Option<usize>), Error> {
        for round in 1..=self.most {
            let moved;
            (sets, moved) = self.round(sets)?;
            if !moved && self.rule != Rule::Keep {
                return Ok((sets, Some(round)));
            }
        }
        Ok((sets, None))
    }

    fn round(self, sets: Sets) -> Result<(Sets, bool), Error> {
        sets.check_work()?;
        let tail = sets.tail(0);
        let next_row = |set: usize| {
            let set = SetId::new(set);
            let links = sets.links(set);
            let nearest = best(sets.affinities(links, Some(sets.owner(set)), &tail), self.neighbours);
            self.rule.members(links, Accumulator::product(&nearest, &sets.members.rows))
        };
        let (mut next, mut moved, mut largest) = (MatrixBuilder::default(), false, 0.0f64);
        for start in (0..sets.len()).step_by(BATCH) {
            let batch = start..(start + BATCH).min(sets.len());
            let rows: Vec<Vector<LinkId>> = batch.clone().into_par_iter().map(next_row).collect();
            for (set, row) in ids(batch).zip(rows) {
                moved |= !row.iter().map(|(link, _)| link).eq(sets.links(set));
                largest = row.iter().fold(largest, |largest, &(_, score)| largest.max(score));
                next.push(&row);
            }
            if next.entries() > MOST_MEMBERS {
                let problem = format!(
                    "hyper: the sets grew past {MOST_MEMBERS} links in all; use by=users or a higher cut"
                );
                return Err(Error::TooLarge(problem));
            }
        }
        let members = next.finish(sets.cube.len(Kind::Link)).mapped(|_, _, score| ratio(score, largest));
        Ok((sets.with_members(members), moved))
    }
}

impl Rule {
    /// A set's next members, with their R.
    fn members<I: Id>(self, links: &[I], mut scores: Accumulator<I>) -> Vector<I> {
        let inside: Vector<I> = links.iter().map(|&link| (link, scores.get(link))).collect();
        let share = match self {
            Self::Keep => return inside,
            Self::Swap => return swapped(inside, scores),
            Self::Cut(Cut::Share(share)) => Some(share),
            Self::Cut(Cut::Gap) => None,
        };
        let mut scored = scores.take_unsorted();
        let compared = |score: f64| f64::from(f32::from_bits(rounded(score)));
        let positive = || scored.iter().map(|&(_, score)| compared(score)).filter(|&score| score > 0.0);
        let Some(highest) = positive().reduce(f64::max) else { return inside };
        let line =
            share.map_or_else(|| below_widest_gap(positive().collect()), |share| compared(share * highest));
        scored.retain(|&(_, score)| compared(score) > line);
        scored.sort_unstable_by_key(|&(link, _)| link);
        scored.shrink_to_fit();
        scored
    }
}

fn swapped<I: Id>(mut inside: Vector<I>, mut scores: Accumulator<I>) -> Vector<I> {
    let Some(worst) = (0..inside.len()).min_by_key(|&at| rounded(inside[at].1)) else { return inside };
    let (mut leader, mut leading_key) = (None, (rounded(inside[worst].1), Reverse(I::new(0))));
    scores.drain(|link, score| {
        let key = (rounded(score), Reverse(link));
        if key > leading_key && inside.binary_search_by_key(&link, |&(link, _)| link).is_err() {
            (leader, leading_key) = (Some((link, score)), key);
        }
    });
    if let Some(leader) = leader {
        inside[worst] = leader;
        inside.sort_unstable_by_key(|&(link, _)| link);
    }
    inside
}

/// The score just below the widest gap between scores. Of equally wide gaps, the highest is used. 0 if all scores
/// are equal.
fn below_widest_gap(scores: Vec<f64>) -> f64 {
    let gaps = scores.into_iter().sorted_unstable_by(f64::total_cmp).dedup().tuple_windows();
    gaps.max_by(|(a, b), (c, d)| (b - a).total_cmp(&(d - c))).map_or(0.0, |(below, _)| below)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(rule: Rule, links: &[u32], scores: &[(u32, f64)]) -> Vec<u32> {
        rule.members(links, Accumulator::holding(10, scores)).into_iter().map(|(link, _)| link).collect()
    }

    #[test]
    fn swap_takes_the_first_among_equals_and_only_a_better_link() {
        assert_eq!(members(Rule::Swap, &[1, 2, 3], &[(3, 9.0), (7, 2.0), (5, 2.0)]), [2, 3, 5]);
        assert_eq!(members(Rule::Swap, &[1, 2], &[(1, 2.0), (2, 3.0), (0, 2.0)]), [1, 2]);
    }

    #[test]
    fn cut_keeps_what_is_above_the_line() {
        let scores = [(0, 10.0), (1, 9.0), (2, 5.0), (3, 4.5), (4, 3.0)];
        assert_eq!(members(Rule::Cut(Cut::Share(0.5)), &[4], &scores), [0, 1]);
        assert_eq!(members(Rule::Cut(Cut::Share(0.4)), &[4], &scores), [0, 1, 2, 3]);
        assert_eq!(members(Rule::Cut(Cut::Gap), &[4], &scores), [0, 1]);
        assert_eq!(members(Rule::Cut(Cut::Gap), &[4], &[(1, 2.0), (2, 2.0)]), [1, 2]);
        assert_eq!(members(Rule::Cut(Cut::Share(0.5)), &[4, 6], &[]), [4, 6]);
    }
}
