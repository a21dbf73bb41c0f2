//! Owned sets of links, and M: how surprising each overlap between two of them is.

use std::ops::Range;

use super::tail::Tail;
use crate::sparse::{Accumulator, Matrix, MatrixBuilder, Table};
use crate::{Cube, Error, Id, Kind, Profile};

/// Past this many pairs of sets that meet on a link, counting the overlaps takes many minutes.
const MOST_MEETINGS: u64 = 60_000_000_000;

/// What a set is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum By {
    Users,
    /// One per user and tag, so that two people's different words for one interest still meet.
    Tags,
}

/// One of a profile's sets.
pub(super) struct OwnSet {
    pub tag: Option<Id>,
    /// Ascending.
    pub links: Vec<Id>,
}

impl By {
    pub fn sets_of(self, profile: &Profile) -> Vec<OwnSet> {
        let known = profile.posts.iter().filter_map(|post| Some((post.link?, &post.tags[..])));
        match self {
            Self::Users => {
                vec![OwnSet { tag: None, links: profile.links.iter().map(|&(link, _)| link).collect() }]
            }
            Self::Tags => grouped_by_tag(known),
        }
    }
}

fn grouped_by_tag<'a>(posts: impl Iterator<Item = (Id, &'a [Id])>) -> Vec<OwnSet> {
    let mut pairs: Vec<(Id, Id)> =
        posts.flat_map(|(link, tags)| tags.iter().map(move |&tag| (tag, link))).collect();
    pairs.sort_unstable();
    let set = |pairs: &[(Id, Id)]| OwnSet {
        tag: Some(pairs[0].0),
        links: pairs.iter().map(|&(_, link)| link).collect(),
    };
    pairs.chunk_by(|a, b| a.0 == b.0).map(set).collect()
}

/// Everyone's sets. With [`By::Tags`], a set's id is the position of its user and tag among H's entries.
#[derive(Clone)]
pub(super) struct Sets {
    pub cube: Cube,
    pub by: By,
    /// Sets × links. The pattern is A, and the values are W.
    pub members: Table,
    owners: Vec<Id>,
    largest: usize,
}

/// What turns overlaps into entries of M.
pub(super) struct Test {
    tail: Tail,
    /// Less surprise than this counts as none.
    threshold: f64,
}

impl Test {
    pub fn surprise(&self, size_i: usize, size_j: usize, shared: usize) -> f64 {
        Some(self.tail.surprise(size_i, size_j, shared))
            .filter(|&surprise| surprise >= self.threshold)
            .unwrap_or(0.0)
    }
}

impl Sets {
    pub fn new(cube: &Cube, by: By) -> Self {
        let (members, owners) = match by {
            By::Users => (cube.t.binary(), cube.ids(Kind::User).collect()),
            By::Tags => {
                let (mut members, mut owners) = (MatrixBuilder::default(), Vec::new());
                for user in cube.ids(Kind::User) {
                    for set in grouped_by_tag(cube.posts_of(user).map(|post| (post.link, post.tags))) {
                        members.push(&set.links.iter().map(|&link| (link, 1.0)).collect::<Vec<_>>());
                        owners.push(user);
                    }
                }
                (Table::new(members.finish(cube.len(Kind::Link))), owners)
            }
        };
        Self { cube: cube.clone(), by, largest: largest(&members.rows), members, owners }
    }

    /// The same owners' sets with other members or weights.
    pub fn with_members(self, members: Matrix) -> Self {
        drop(self.members);
        Self { largest: largest(&members), members: Table::new(members), ..self }
    }

    pub fn len(&self) -> usize {
        self.owners.len()
    }

    pub fn owner(&self, set: Id) -> Id {
        self.owners[set as usize]
    }

    pub fn tag(&self, set: Id) -> Option<Id> {
        (self.by == By::Tags).then(|| self.cube.h.rows.pattern().items()[set as usize])
    }

    pub fn owned_by(&self, user: Option<Id>) -> Range<Id> {
        match (user, self.by) {
            (None, _) => 0..0,
            (Some(user), By::Users) => user..user + 1,
            (Some(user), By::Tags) => {
                let sets = self.cube.h.rows.pattern().range(user);
                sets.start as Id..sets.end as Id
            }
        }
    }

    pub fn links(&self, set: Id) -> &[Id] {
        self.members.rows.pattern().get(set)
    }

    /// The test for these sets against one another, or against a profile's of up to `own_size` links.
    pub fn test(&self, threshold: f64, own_size: usize) -> Test {
        let universe = self.cube.by_popularity().len();
        Test { tail: Tail::new(universe, self.largest + self.largest.max(own_size)), threshold }
    }

    /// Refuses to work out all of M where that would take too long.
    pub fn check_work(&self) -> Result<(), Error> {
        let meetings: u64 = self.members.columns.rows().map(|sets| (sets.ids.len() as u64).pow(2)).sum();
        if meetings <= MOST_MEETINGS {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "hyper: the sets meet {meetings} times, and the limit for comparing them all is {MOST_MEETINGS}; \
             use by=users, fewer rounds or a higher cut"
        )))
    }

    /// The entries above 0 of M's row for a set with these links, in no set order.
    pub fn affinities(&self, links: &[Id], owner: Option<Id>, test: &Test) -> Vec<(Id, f64)> {
        let mut shared = Accumulator::new(self.len());
        for &link in links {
            shared.add_to(self.members.columns.pattern().get(link), 1.0);
        }
        let own = self.owned_by(owner);
        // Most overlaps are one link with a small set, so their tails repeat.
        let mut single = [None; 128];
        let mut row = Vec::new();
        shared.drain(|set, shared| {
            let size = self.links(set).len();
            let compute = || test.surprise(links.len(), size, shared as usize);
            let surprise = match single.get_mut(size).filter(|_| shared == 1.0) {
                Some(known) => *known.get_or_insert_with(compute),
                None => compute(),
            };
            if surprise > 0.0 && !own.contains(&set) {
                row.push((set, surprise));
            }
        });
        row
    }
}

fn largest(members: &Matrix) -> usize {
    members.rows().map(|set| set.ids.len()).max().unwrap_or(0)
}
