//! `hyper`'s score: each of the profile's sets lets the sets that surprisingly overlap it vote.

use super::rounds::{Rounds, Rule};
use super::sets::{OwnSet, SetId, Sets};
use crate::cube::{LinkId, UserId};
use crate::error::Error;
use crate::hypergeometric::Tail;
use crate::list::{Change, LinkScorer, MovedSet, Product, Shortlist, Why, reason};
use crate::profile::Profile;
use crate::sparse::{Accumulator, Vector, best, entry, ids};

/// The base score, on the sets as people saved them.
pub(super) struct Base {
    sets: Sets,
    votes: Product<SetId>,
}

impl Base {
    pub fn new(sets: Sets) -> Self {
        Self { votes: Product::new(sets.members.flipped(), None), sets }
    }

    fn set_weights<'a>(&'a self, profile: &Profile) -> SetWeights<'a> {
        SetWeights::new(&self.sets, self.sets.by.sets_of(profile), profile.owner, None)
    }
}

impl LinkScorer for Base {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let profile = list.profile;
        let votes = self.set_weights(profile);
        self.votes.offer(&votes.weights, list);
        Box::new(move |link| votes.why(link).unwrap_or_default())
    }

    fn remark(&self) -> Option<String> {
        self.sets.remark.clone()
    }
}

/// The score after recursion or moving sets, with the base score to break ties.
pub(super) struct Refined {
    base: Base,
    sets: Sets,
    rounds: Rounds,
    settled_in: Option<usize>,
}

impl Refined {
    pub fn new(base: Base, rounds: Rounds) -> Result<Self, Error> {
        let (sets, settled_in) = rounds.run(base.sets.clone())?;
        Ok(Self { base, sets, rounds, settled_in })
    }

    /// The profile's sets after the rounds. Only posts in the cube move, so a visitor's links and private links
    /// stay.
    fn moved(&self, profile: &Profile) -> Vec<MovedSet> {
        let owned: Vec<SetId> = ids(self.sets.owned_by(profile.owner)).collect();
        let moved = |own: OwnSet| {
            let set =
                owned.binary_search_by_key(&own.tag, |&set| self.sets.tag(set)).ok().map(|at| owned[at]);
            let (before, after) =
                set.map_or((&[][..], &[][..]), |set| (self.base.sets.links(set), self.sets.links(set)));
            let holds = |links: &[LinkId], link: &LinkId| links.binary_search(link).is_ok();
            let fate = |link: &LinkId| {
                if holds(before, link) && !holds(after, link) { Change::Lost } else { Change::Kept }
            };
            let gained =
                after.iter().filter(|link| !holds(&own.links, link)).map(|&link| (link, Change::Gained));
            let mut links: Vec<(LinkId, Change)> =
                own.links.iter().map(|link| (*link, fate(link))).chain(gained).collect();
            links.sort_unstable();
            MovedSet { tag: own.tag, links }
        };
        self.sets.by.sets_of(profile).into_iter().map(moved).collect()
    }
}

impl LinkScorer for Refined {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let profile = list.profile;
        let final_set = |MovedSet { tag, links }| {
            let kept = links.into_iter().filter(|&(_, change)| change != Change::Lost);
            OwnSet { tag, links: kept.map(|(link, _)| link).collect() }
        };
        let own = self.moved(profile).into_iter().map(final_set).collect();
        let votes = SetWeights::new(&self.sets, own, profile.owner, Some(self.rounds.neighbours));
        let base_votes = self.base.set_weights(profile);
        let (mut scores, mut base_scores) = (votes.scores(), base_votes.scores());
        for (link, score) in base_scores.take_unsorted() {
            let refined = scores.get(link);
            // Cancelled, so that the link is not offered again below.
            scores.add(link, -refined);
            list.offer_with_tie_break(link, refined, score);
        }
        scores.drain(|link, score| list.offer(link, score));
        Box::new(move |link| match (votes.why(link), self.rounds.rule) {
            (Some(why), Rule::Keep) => why,
            (Some(why), _) => format!("after the sets moved: {why}"),
            (None, _) => format!("by the base score only: {}", base_votes.why(link).unwrap_or_default()),
        })
    }

    fn remark(&self) -> Option<String> {
        let end = match self.settled_in {
            _ if self.rounds.rule == Rule::Keep => None,
            Some(round) => Some(format!("the sets settled: round {round} moved nothing")),
            None => Some(format!("the sets were still moving at the limit of rounds={}", self.rounds.most)),
        };
        self.base.remark().into_iter().chain(end).reduce(|first, second| format!("{first}; {second}"))
    }

    fn moved_sets(&self, profile: &Profile) -> Option<Vec<MovedSet>> {
        (self.rounds.rule != Rule::Keep).then(|| self.moved(profile))
    }
}

/// The weight of every set's vote for one profile: the sum of the profile's rows of M.
struct SetWeights<'a> {
    sets: &'a Sets,
    own: Vec<OwnSet>,
    tail: Tail,
    weights: Vector<SetId>,
}

impl<'a> SetWeights<'a> {
    fn new(sets: &'a Sets, own: Vec<OwnSet>, owner: Option<UserId>, neighbours: Option<usize>) -> Self {
        let tail = sets.tail(own.iter().map(|set| set.links.len()).max().unwrap_or(0));
        let mut weights = Accumulator::new(sets.len());
        for set in &own {
            let row = sets.affinities(&set.links, owner, &tail);
            let row = if let Some(neighbours) = neighbours { best(row, neighbours) } else { row };
            weights.add_each(row.into_iter());
        }
        Self { sets, own, tail, weights: weights.take() }
    }

    fn scores(&self) -> Accumulator<LinkId> {
        Accumulator::product(&self.weights, &self.sets.members.rows)
    }

    /// Names the owners of the sets that voted, and the overlap behind the heaviest vote.
    fn why(&self, link: LinkId) -> Option<String> {
        let cube = &self.sets.cube;
        let holders = self.sets.members.columns.row(link).iter();
        let votes: Vec<(SetId, f64)> =
            holders.map(|(set, weight)| (set, weight * entry(&self.weights, set))).collect();
        let owners = self.sets.voters(votes.iter().copied());
        let &(set, _) = best(votes, 1).first()?;

        let theirs = self.sets.links(set);
        let overlap = |own: &'_ OwnSet| {
            let shared = own.links.iter().filter(|link| theirs.binary_search(link).is_ok()).count();
            (self.sets.surprise(&self.tail, own.links.len(), theirs.len(), shared), shared, own.tag)
        };
        let (surprise, shared, own_tag) = self.own.iter().map(overlap).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let name = reason::clipped(cube.name(self.sets.owner(set)));
        let overlap = match (self.sets.tag(set), own_tag) {
            (Some(tag), Some(own_tag)) => {
                let [tag, own_tag] = [tag, own_tag].map(|tag| reason::clipped(cube.name(tag)));
                format!("{name}'s {tag} links include {shared} of your {own_tag} links")
            }
            _ => format!("{name} shares {shared} of your links"),
        };
        // A moved set holds links that its owner never saved.
        let holders = match owners.iter().all(|&user| cube.post(user, link).is_some()) {
            true => reason::saved_by(cube, &owners),
            false => format!("in the sets of {}", reason::people(owners.len())),
        };
        Some(format!("{holders}; {overlap} ({} by chance)", odds(surprise)))
    }
}

fn odds(surprise: f64) -> String {
    match surprise / std::f64::consts::LN_10 {
        digits if digits < 1.0 => format!("{:.0}%", 100.0 * (-surprise).exp()),
        digits if digits < 5.0 => format!("1 in {:.0}", surprise.exp()),
        digits => format!("1 in 10^{digits:.0}"),
    }
}
