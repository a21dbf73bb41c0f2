//! FolkRank (Hotho et al., 2006): weight spreads over the graph of users, links and tags, once with a
//! preference for this user and link and once without. A tag scores the difference.

use super::{Method, Ranker, Subject};
use crate::sparse::{Matrix, ratio};
use crate::spec::Options;
use crate::{Cube, Error, Id, Index, Kind, Profile};

const KINDS: [Kind; 3] = [Kind::User, Kind::Link, Kind::Tag];

/// A value for each user, link and tag, in the order of [`KINDS`].
type Nodes = [Vec<f64>; 3];

pub(super) fn folkrank(options: &mut Options) -> Result<Method, Error> {
    let damping = options.number("damping", 0.0..=0.99)?.unwrap_or(0.7);
    let steps = options.number("steps", 1..=100)?.unwrap_or(10);
    let method = Method::new(move |index: &Index| -> Ranker {
        let graph = Graph::new(index.cube(), damping, steps);
        let [_, _, baseline] = graph.spread(graph.uniform());
        Box::new(move |profile, subject| {
            let [_, _, tags] = graph.spread(graph.preference(profile, subject));
            (0..)
                .zip(tags.iter().zip(&baseline))
                .map(|(tag, (with, without))| (tag, with - without))
                .collect()
        })
    });
    // Each answer walks the whole cube several times.
    Ok(Method { is_interactive: false, ..method })
}

struct Graph {
    cube: Cube,
    degrees: Nodes,
    damping: f64,
    steps: usize,
}

impl Graph {
    fn new(cube: &Cube, damping: f64, steps: usize) -> Self {
        let degrees = KINDS.map(|kind| {
            cube.ids(kind).map(|id| edges(cube, kind).map(|(_, to)| to.row(id).sum()).sum()).collect()
        });
        Self { cube: cube.clone(), degrees, damping, steps }
    }

    fn uniform(&self) -> Nodes {
        KINDS.map(|kind| vec![1.0; self.cube.len(kind)])
    }

    /// The user gains as much as all users have, and the link as much as all links.
    fn preference(&self, profile: &Profile, subject: &Subject) -> Nodes {
        let [mut users, mut links, mut tags] = self.uniform();
        let (all_users, all_links) = (users.len() as f64, links.len() as f64);
        if let Some(link) = subject.link {
            links[link as usize] += all_links;
        }
        match profile.owner {
            Some(user) => users[user as usize] += all_users,
            // A visitor is no node, so their share starts where their edges would have taken it.
            None => {
                let degree: f64 = profile.links.iter().chain(&profile.tags).map(|(_, weight)| weight).sum();
                for (nodes, edges) in [(&mut links, &profile.links), (&mut tags, &profile.tags)] {
                    edges.iter().for_each(|&(id, weight)| nodes[id as usize] += all_users * weight / degree);
                }
            }
        }
        [users, links, tags]
    }

    fn spread(&self, mut preference: Nodes) -> Nodes {
        let total: f64 = preference.iter().flatten().sum();
        preference.iter_mut().flatten().for_each(|value| *value /= total);
        let mut weights = preference.clone();
        for _ in 0..self.steps {
            for (weight, &degree) in weights.iter_mut().flatten().zip(self.degrees.iter().flatten()) {
                *weight = ratio(*weight, degree);
            }
            weights = [0, 1, 2].map(|at| {
                let edges: Vec<(usize, &Matrix)> = edges(&self.cube, KINDS[at]).collect();
                let arriving =
                    |id: Id| edges.iter().map(|(other, to)| to.row(id).dot(&weights[*other])).sum::<f64>();
                let next = |(id, preferred): (Id, &f64)| {
                    self.damping * arriving(id) + (1.0 - self.damping) * preferred
                };
                (0..).zip(&preference[at]).map(next).collect()
            });
        }
        weights
    }
}

/// The matrices from one kind to the two others, each with the other's position in [`KINDS`].
fn edges(cube: &Cube, from: Kind) -> impl Iterator<Item = (usize, &Matrix)> {
    (0..KINDS.len()).filter_map(move |at| Some((at, cube.matrix(from, KINDS[at])?)))
}
