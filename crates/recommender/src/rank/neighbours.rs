//! Weighted neighbours vote (Bertini, section 5.2): `utu`, `uhu` and `uthu` differ only in the weights.

use std::sync::Arc;

use super::product::Product;
use super::{Method, Ranker, Shortlist, Why, reason};
use crate::kernel::Cosines;
use crate::sparse::ratio;
use crate::spec::Options;
use crate::{Cube, Error, Id, Index, Kind, Profile};

pub(super) fn utu(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(Weighting::One { space: Kind::Tag, binary: false, floor: options.flag("floor")? }))
}

pub(super) fn uhu(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(Weighting::One {
        space: Kind::Link,
        binary: options.flag("binary")?,
        floor: options.flag("floor")?,
    }))
}

pub(super) fn uthu(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    let means =
        [("harmonic", Mean::Harmonic), ("geometric", Mean::Geometric), ("arithmetic", Mean::Arithmetic)];
    Ok(Arc::new(Weighting::Both {
        mean: options.choice("mean", &means)?.unwrap_or(Mean::Harmonic),
        tag_weight: options.number("tag_weight", 0.0..=1.0)?.unwrap_or(0.5),
    }))
}

#[derive(Clone, Copy)]
enum Weighting {
    One { space: Kind, binary: bool, floor: bool },
    Both { mean: Mean, tag_weight: f64 },
}

#[derive(Clone, Copy)]
enum Mean {
    Harmonic,
    Geometric,
    Arithmetic,
}

impl Mean {
    fn of(self, a: f64, b: f64, weight_of_a: f64) -> f64 {
        let weight_of_b = 1.0 - weight_of_a;
        match self {
            _ if weight_of_a == 0.0 => b,
            _ if weight_of_b == 0.0 => a,
            Self::Harmonic => ratio(a * b, weight_of_a * b + weight_of_b * a),
            Self::Geometric => a.powf(weight_of_a) * b.powf(weight_of_b),
            Self::Arithmetic => weight_of_a * a + weight_of_b * b,
        }
    }
}

impl Method for Weighting {
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error> {
        let cube = index.cube().clone();
        let saved = cube.t.binary();
        let binary = matches!(self, Self::One { binary: true, .. });
        Ok(Box::new(Vote {
            weighting: *self,
            in_tags: Cosines::new(cube.h.clone()),
            in_links: Cosines::new(if binary { saved.clone() } else { cube.t.clone() }),
            votes: Product::new(saved.flipped(), None),
            binary,
            cube,
        }))
    }
}

struct Vote {
    cube: Cube,
    weighting: Weighting,
    binary: bool,
    in_tags: Cosines,
    in_links: Cosines,
    votes: Product,
}

impl Vote {
    /// The kernel with every user, 0 for the profile's own.
    fn kernel(&self, profile: &Profile, space: Kind) -> Vec<f64> {
        let kernel = match space {
            Kind::Link if self.binary => self.in_links.with(&profile.saved(), profile.owner),
            Kind::Link => self.in_links.with(&profile.links, profile.owner),
            _ => self.in_tags.with(&profile.tags, profile.owner),
        };
        let mut dense = vec![0.0; self.cube.len(Kind::User)];
        for (user, value) in kernel {
            dense[user as usize] = value;
        }
        dense
    }

    /// Each user's weight, and the spaces that had a part in it.
    fn weights(&self, profile: &Profile) -> (Vec<f64>, Vec<Kind>) {
        match self.weighting {
            Weighting::One { space, floor, .. } => {
                let mut kernel = self.kernel(profile, space);
                if floor {
                    let others = kernel.len() - usize::from(profile.owner.is_some());
                    let mean = ratio(kernel.iter().sum(), others as f64);
                    let strangers = (0..)
                        .zip(&mut kernel)
                        .filter(|(user, value)| **value == 0.0 && Some(*user) != profile.owner);
                    strangers.for_each(|(_, value)| *value = mean);
                }
                (kernel, vec![space])
            }
            Weighting::Both { mean, tag_weight } => {
                let (in_tags, in_links) = (self.kernel(profile, Kind::Tag), self.kernel(profile, Kind::Link));
                let is_empty = |kernel: &[f64]| kernel.iter().all(|&value| value == 0.0);
                let tag_weight = match (is_empty(&in_tags), is_empty(&in_links)) {
                    (true, _) => 0.0,
                    (_, true) => 1.0,
                    _ => tag_weight,
                };
                let spaces =
                    [(tag_weight < 1.0).then_some(Kind::Link), (tag_weight > 0.0).then_some(Kind::Tag)];
                let weights =
                    in_tags.iter().zip(&in_links).map(|(&tags, &links)| mean.of(tags, links, tag_weight));
                (weights.collect(), spaces.into_iter().flatten().collect())
            }
        }
    }
}

impl Ranker for Vote {
    fn rank<'a>(&'a self, profile: &'a Profile, list: &mut Shortlist) -> Why<'a> {
        let (weights, spaces) = self.weights(profile);
        let query: Vec<(Id, f64)> =
            (0..).zip(weights.iter().copied()).filter(|&(_, weight)| weight > 0.0).collect();
        self.votes.offer(&query, list);
        Box::new(move |link| {
            let voters = reason::voters(&self.cube, link, |user| weights[user as usize]);
            reason::vote(&self.cube, profile, &voters, &spaces)
        })
    }
}
