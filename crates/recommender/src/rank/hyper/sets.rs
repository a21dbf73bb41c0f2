//! Owned sets of links, and M: how surprising each overlap between two of them is.

use std::ops::Range;

use itertools::Itertools;

use crate::cube::{Cube, Kind, LinkId, TagId, UserId};
use crate::error::Error;
use crate::hypergeometric::Tail;
use crate::profile::Profile;
use crate::sparse::{Accumulator, Id, IdVec, Matrix, MatrixBuilder, Table, best_ids, id_types, summed};

/// The limit on the pairs of sets that share a link, counted once per link. Beyond it, counting the overlaps takes
/// many minutes.
const MOST_MEETINGS: u64 = 60_000_000_000;

id_types! {
    /// Sets are numbered by owner, and then by tag.
    pub(super) SetId;
}

/// How links are grouped into sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    /// One set per user.
    Users,
    /// One set per user and tag, which matches two people even if they use different words for one interest.
    Tags,
}

/// One of a profile's sets.
pub(super) struct OwnSet {
    pub tag: Option<TagId>,
    /// Ascending.
    pub links: Vec<LinkId>,
}

impl By {
    pub(super) const NAMED: [(&str, Self); 2] = [("users", Self::Users), ("tags", Self::Tags)];

    pub(super) fn sets_of(self, profile: &Profile) -> Vec<OwnSet> {
        let known = profile.posts.iter().filter_map(|post| Some((post.link?, &post.tags[..])));
        match self {
            Self::Users => {
                vec![OwnSet { tag: None, links: profile.links.iter().map(|&(link, _)| link).collect() }]
            }
            Self::Tags => grouped_by_tag(known),
        }
    }
}

fn grouped_by_tag<'a>(posts: impl Iterator<Item = (LinkId, &'a [TagId])>) -> Vec<OwnSet> {
    let pairs = posts.flat_map(|(link, tags)| tags.iter().map(move |&tag| (tag, link)));
    let by_tag = pairs.sorted_unstable().chunk_by(|&(tag, _)| Some(tag));
    by_tag
        .into_iter()
        .map(|(tag, pairs)| OwnSet { tag, links: pairs.map(|(_, link)| link).collect() })
        .collect()
}

/// Everyone's sets.
#[derive(Clone)]
pub(super) struct Sets {
    pub cube: Cube,
    pub by: By,
    /// Sets × links. The pattern is A, and the values are W.
    pub members: Table<SetId, LinkId>,
    /// Ascending.
    owners: IdVec<SetId, UserId>,
    largest: usize,
    /// An overlap with less surprise than this is ignored.
    pub threshold: f64,
    /// How the threshold was chosen, if it was fitted.
    pub remark: Option<String>,
}

impl Sets {
    pub fn new(cube: &Cube, by: By) -> Self {
        let (members, owners) = match by {
            By::Users => (cube.user_links.binary().cast(), cube.users().collect()),
            By::Tags => {
                let (mut members, mut owners) = (MatrixBuilder::default(), Vec::new());
                for user in cube.users() {
                    for set in grouped_by_tag(cube.posts_of(user).map(|post| (post.link, post.tags))) {
                        members.push(&set.links.iter().map(|&link| (link, 1.0)).collect::<Vec<_>>());
                        owners.push(user);
                    }
                }
                (Table::new(members.finish(cube.len(Kind::Link))), owners.into())
            }
        };
        let largest = largest(&members.rows);
        Self { cube: cube.clone(), by, largest, members, owners, threshold: 0.0, remark: None }
    }

    /// The same owners' sets with other members or weights.
    pub fn with_members(self, members: Matrix<SetId, LinkId>) -> Self {
        drop(self.members);
        Self { largest: largest(&members), members: Table::new(members), ..self }
    }

    pub fn len(&self) -> usize {
        self.owners.len()
    }

    pub fn owner(&self, set: SetId) -> UserId {
        self.owners[set]
    }

    pub fn tag(&self, set: SetId) -> Option<TagId> {
        let tags = (self.by == By::Tags).then(|| self.cube.tags_by(self.owner(set)).ids)?;
        Some(tags[set.index() - self.owned_by(Some(self.owner(set))).start])
    }

    /// The positions of a user's sets.
    pub fn owned_by(&self, user: Option<UserId>) -> Range<usize> {
        self.owners.partition_point(|&owner| Some(owner) < user)
            ..self.owners.partition_point(|&owner| Some(owner) <= user)
    }

    /// The owners of these sets, by the sum of their votes.
    pub fn voters(&self, votes: impl Iterator<Item = (SetId, f64)>) -> Vec<UserId> {
        best_ids(summed(votes.map(|(set, vote)| (self.owner(set), vote))), usize::MAX)
    }

    pub fn links(&self, set: SetId) -> &[LinkId] {
        self.members.rows.row(set).ids
    }

    /// A table of tail probabilities that covers these sets, and a profile's sets of up to `own_size` links.
    pub fn tail(&self, own_size: usize) -> Tail {
        Tail::new(self.cube.by_popularity().len(), self.largest + self.largest.max(own_size))
    }

    /// The entry of M for an overlap.
    pub fn surprise(&self, tail: &Tail, size_i: usize, size_j: usize, shared: usize) -> f64 {
        let surprise = tail.surprise(size_i, size_j, shared);
        if surprise >= self.threshold { surprise } else { 0.0 }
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

    /// The entries above 0 of M's row for a set with these links, in no particular order.
    pub fn affinities(&self, links: &[LinkId], owner: Option<UserId>, tail: &Tail) -> Vec<(SetId, f64)> {
        let mut shared = Accumulator::new(self.len());
        for &link in links {
            shared.add_to(self.members.columns.row(link).ids, 1.0);
        }
        let own = self.owned_by(owner);
        // Most overlaps are one link with a small set, so their tails repeat.
        let mut single = [None; 128];
        let mut row = Vec::new();
        shared.drain(|set, shared| {
            let size = self.links(set).len();
            let compute = || self.surprise(tail, links.len(), size, shared as usize);
            let surprise = match single.get_mut(size).filter(|_| shared == 1.0) {
                Some(known) => *known.get_or_insert_with(compute),
                None => compute(),
            };
            if surprise > 0.0 && !own.contains(&set.index()) {
                row.push((set, surprise));
            }
        });
        row
    }
}

fn largest(members: &Matrix<SetId, LinkId>) -> usize {
    members.rows().map(|set| set.ids.len()).max().unwrap_or(0)
}
