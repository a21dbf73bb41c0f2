//! The thesis's two ways to keep only the lively part of a corpus (Bertini, chapter 7).

use std::ops::Range;

use crate::{Cube, Id, Kind, Saved};

/// The users, links and tags that are kept.
pub(super) struct Selection {
    /// Indexed by kind, then by id.
    kept: [Vec<bool>; 3],
}

const KINDS: [Kind; 3] = [Kind::User, Kind::Link, Kind::Tag];

impl Selection {
    pub fn all(cube: &Cube) -> Self {
        Self { kept: KINDS.map(|kind| vec![true; cube.len(kind)]) }
    }

    pub fn has(&self, kind: Kind, id: Id) -> bool {
        self.kept[kind as usize][id as usize]
    }

    /// A post goes with its user, its link or the last of its tags.
    pub fn has_post(&self, post: &Saved) -> bool {
        self.has(Kind::User, post.user)
            && self.has(Kind::Link, post.link)
            && (post.tags.is_empty() || self.tags_of(post).next().is_some())
    }

    fn tags_of(&self, post: &Saved) -> impl Iterator<Item = Id> {
        post.tags.iter().copied().filter(|&tag| self.has(Kind::Tag, tag))
    }

    /// Keeps what was seen both by the start of `span` and from its end on.
    pub fn keep_active(&mut self, cube: &Cube, span: Range<i64>) {
        let seen = |when: &dyn Fn(i64) -> bool| {
            let mut seen = KINDS.map(|kind| vec![false; cube.len(kind)]);
            for post in cube.posts().filter(|post| post.time.is_some_and(when)) {
                for (seen, ids) in seen.iter_mut().zip([&[post.user][..], &[post.link], post.tags]) {
                    ids.iter().for_each(|&id| seen[id as usize] = true);
                }
            }
            seen
        };
        let (early, late) = (seen(&|time| time <= span.start), seen(&|time| time >= span.end));
        for ((kept, early), late) in
            self.kept.iter_mut().flatten().zip(early.iter().flatten()).zip(late.iter().flatten())
        {
            *kept &= early & late;
        }
    }

    /// Drops, until nothing changes, whatever meets fewer than `least` of either other kind.
    pub fn keep_core(&mut self, cube: &Cube, least: usize) {
        let mut posts: Vec<Saved> = cube.posts().collect();
        loop {
            posts.retain(|post| self.has_post(post));
            let with_tags = |other: fn(&Saved) -> Id| {
                posts.iter().flat_map(|post| self.tags_of(post).map(move |tag| (other(post), tag))).collect()
            };
            let meetings: [(Kind, Kind, Vec<_>); 3] = [
                (Kind::User, Kind::Link, posts.iter().map(|post| (post.user, post.link)).collect()),
                (Kind::User, Kind::Tag, with_tags(|post| post.user)),
                (Kind::Link, Kind::Tag, with_tags(|post| post.link)),
            ];
            let mut changed = false;
            for (first, second, mut pairs) in meetings {
                pairs.sort_unstable();
                pairs.dedup();
                changed |= self.drop_rare(first, pairs.iter().map(|pair| pair.0), least);
                changed |= self.drop_rare(second, pairs.iter().map(|pair| pair.1), least);
            }
            if !changed {
                return;
            }
        }
    }

    /// Whether anything was dropped for appearing fewer than `least` times.
    fn drop_rare(&mut self, kind: Kind, appearances: impl Iterator<Item = Id>, least: usize) -> bool {
        let kept = &mut self.kept[kind as usize];
        let mut counts = vec![0; kept.len()];
        appearances.for_each(|id| counts[id as usize] += 1);
        let mut changed = false;
        for (kept, _) in kept.iter_mut().zip(counts).filter(|(kept, count)| **kept && *count < least) {
            (*kept, changed) = (false, true);
        }
        changed
    }
}
