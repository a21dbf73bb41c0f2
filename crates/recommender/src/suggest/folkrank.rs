//! FolkRank (Hotho et al., 2006): weight spreads over the graph of users, links and tags, once with a
//! preference for this user and link and once without. A tag scores the difference.

use crate::config::{RankerConfig, config, number};
use crate::cube::{Cube, Kind};
use crate::index::Index;
use crate::profile::Profile;
use crate::sparse::{Id, Row, ratio, sum, with_ids};
use crate::subject::{Subject, TagScorer};

/// A value for each user, link and tag, in the order of [`Kind::ALL`].
type Nodes = [Vec<f64>; 3];

config! {
    /// `folkrank`.
    FolkRank {
        /// The share of the weight that follows the edges at each step.
        damping: f64 = 0.7, number(0.0..=0.99);
        /// The number of iterations.
        steps: usize = 10, number(1..=100);
    }
}

impl RankerConfig<TagScorer> for FolkRank {
    fn prepare(&self, index: &Index) -> TagScorer {
        let (cube, config) = (index.cube(), *self);
        let degrees = Kind::ALL.map(|kind| arriving(cube, kind, &uniform(cube)));
        let [_, _, baseline] = config.spread(cube, &degrees, uniform(cube));
        Box::new(move |cube, profile, subject| {
            let [_, _, tags] = config.spread(cube, &degrees, preference(cube, profile, subject));
            with_ids(tags.iter().zip(&baseline).map(|(with, without)| with - without)).collect()
        })
    }

    /// Each answer walks the whole cube several times.
    fn is_interactive(&self) -> bool {
        false
    }
}

impl FolkRank {
    fn spread(self, cube: &Cube, degrees: &Nodes, mut preference: Nodes) -> Nodes {
        let total: f64 = preference.iter().flatten().sum();
        preference.iter_mut().flatten().for_each(|value| *value /= total);
        let mut weights = preference.clone();
        for _ in 0..self.steps {
            for (weight, &degree) in weights.iter_mut().flatten().zip(degrees.iter().flatten()) {
                *weight = ratio(*weight, degree);
            }
            weights = Kind::ALL.map(|kind| arriving(cube, kind, &weights));
            for (weight, preferred) in weights.iter_mut().flatten().zip(preference.iter().flatten()) {
                *weight = self.damping * *weight + (1.0 - self.damping) * preferred;
            }
        }
        weights
    }
}

fn uniform(cube: &Cube) -> Nodes {
    Kind::ALL.map(|kind| vec![1.0; cube.len(kind)])
}

/// The preference vector: 1 for every node, plus the number of users for this user and the number of links for this
/// link.
fn preference(cube: &Cube, profile: &Profile, subject: &Subject) -> Nodes {
    let [mut users, mut links, mut tags] = uniform(cube);
    let (all_users, all_links) = (users.len() as f64, links.len() as f64);
    if let Some(link) = subject.link {
        links[link.index()] += all_links;
    }
    match profile.owner {
        Some(user) => users[user.index()] += all_users,
        // A visitor is not a node of the graph, so their preference is divided among their links and tags.
        None => {
            let degree = sum(&profile.links) + sum(&profile.tags);
            let share = |weight: f64| all_users * weight / degree;
            profile.links.iter().for_each(|&(link, weight)| links[link.index()] += share(weight));
            profile.tags.iter().for_each(|&(tag, weight)| tags[tag.index()] += share(weight));
        }
    }
    [users, links, tags]
}

/// The weight that flows into each node of one kind from the nodes of the other two kinds.
fn arriving(cube: &Cube, kind: Kind, weights: &Nodes) -> Vec<f64> {
    let mut sums = vec![0.0; cube.len(kind)];
    for (other, weights) in Kind::ALL.into_iter().zip(weights) {
        let Some(edges) = cube.matrix(kind, other) else { continue };
        for (sum, row) in sums.iter_mut().zip(edges.outer_iterator()) {
            *sum += Row { ids: row.indices(), values: row.data() }.dot(weights);
        }
    }
    sums
}
