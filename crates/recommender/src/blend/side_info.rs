//! Side information about a cube's accounts, words and sites. It needs no training, and serves both links and tags.

use rayon::prelude::*;

use super::duplicates::originals;
use super::words::tags_in;
use crate::cube::{Cube, HostId, Kind, LinkId, TagId, UserId};
use crate::sparse::{Accumulator, IdArray, IdVec, best};
use crate::storage::stored;

/// An account with this many times the median number of links is a bulk account.
const BULK: usize = 10;

/// How many titles are read to estimate how reliably each word implies its tag.
const TITLES_READ: usize = 60_000;
/// The prior for that estimate: a word implies its tag at the rate `USUAL_TRUST`, with the weight of `PRIOR_TITLES`
/// titles.
const USUAL_TRUST: f64 = 0.4;
const PRIOR_TITLES: f64 = 3.0;

/// Links read to learn what a site is about, and how many tags are kept.
const HOST_LINKS_READ: usize = 60;
const HOST_TAGS: usize = 8;

#[derive(Clone)]
pub(crate) struct SideInfo {
    /// For each user, the first of the accounts that copy one another.
    originals: IdArray<UserId, UserId>,
    /// Each user's vote: 1 divided by the size of its group of copies.
    vote_weights: IdArray<UserId, f32>,
    bulk_size: usize,
    /// For each tag, the share of links with that word in their title that also have the tag. In a large folksonomy
    /// even "the" is somebody's tag, and this discounts such words in any language.
    trust: IdArray<TagId, f32>,
}

stored!(SideInfo { originals, vote_weights, bulk_size, trust });

impl SideInfo {
    pub fn new(cube: &Cube) -> Self {
        let originals = originals(cube);
        let mut copies = IdVec::from(vec![0.0f32; originals.len()]);
        originals.iter().for_each(|&original| copies[original] += 1.0);
        let mut sizes: Vec<usize> = cube.users().map(|user| cube.links_of(user).len()).collect();
        sizes.sort_unstable();
        Self {
            vote_weights: originals.iter().map(|&original| copies[original].recip()).collect(),
            originals: originals.to_vec().into(),
            bulk_size: BULK * sizes.get(sizes.len() / 2).unwrap_or(&0),
            trust: trust(cube).into(),
        }
    }

    /// How much an account's vote counts.
    #[inline]
    pub(super) fn vote_weight(&self, user: UserId) -> f32 {
        self.vote_weights[user]
    }

    pub(super) fn original(&self, user: UserId) -> UserId {
        self.originals[user]
    }

    /// Whether an account is a copy, has copies, or is far larger than most.
    pub(super) fn is_bulk(&self, cube: &Cube, user: UserId) -> bool {
        self.vote_weight(user) < 1.0 || cube.links_of(user).len() > self.bulk_size
    }

    /// The tags that a text mentions, each with the chance that it is meant.
    pub(super) fn tags_in(&self, cube: &Cube, text: &str) -> Vec<(TagId, f64)> {
        tags_in(cube, text).into_iter().map(|tag| (tag, self.trust[tag].into())).collect()
    }
}

fn trust(cube: &Cube) -> Vec<f32> {
    let tagged: Vec<LinkId> = cube.links().filter(|&link| !cube.tags_on(link).ids.is_empty()).collect();
    let sample = tagged.par_iter().step_by(tagged.len() / TITLES_READ + 1);
    let mentions: Vec<(LinkId, Vec<TagId>)> =
        sample.map(|&link| (link, tags_in(cube, cube.title(link)))).collect();
    let mut counts = IdVec::from(vec![(USUAL_TRUST * PRIOR_TITLES, PRIOR_TITLES); cube.len(Kind::Tag)]);
    for (link, tags) in mentions {
        for tag in tags {
            let (meant, mentioned) = &mut counts[tag];
            *meant += f64::from(cube.tags_on(link).get(tag) > 0.0);
            *mentioned += 1.0;
        }
    }
    counts.iter().map(|(meant, mentioned)| (meant / mentioned) as f32).collect()
}

/// How much being on this host says about a link: 1 for a small site, 0 for one that has every link.
pub(super) fn host_rarity(cube: &Cube, host: HostId) -> f64 {
    1.0 - host_share(cube, host).sqrt()
}

/// The share of the cube's links that are on this host.
pub(super) fn host_share(cube: &Cube, host: HostId) -> f64 {
    cube.host_links(host).len() as f64 / cube.len(Kind::Link) as f64
}

/// The most common tags on a site, each with the share of its links that have it.
pub(super) fn host_tags(cube: &Cube, host: HostId) -> Vec<(TagId, f64)> {
    let links = cube.host_links(host);
    let sample = links.iter().step_by(links.len() / HOST_LINKS_READ + 1);
    // The divisor is one more than the sample's size, so that a single link does not define its whole site.
    let each = host_rarity(cube, host) / (sample.len() + 1) as f64;
    let mut shares = Accumulator::new(cube.len(Kind::Tag));
    for &link in sample {
        shares.add_each(tag_shares(cube, link).map(|(tag, share)| (tag, share * each)));
    }
    best(shares.take_unsorted(), HOST_TAGS)
}

/// A link's tags, each with its count relative to the link's most common tag.
pub(super) fn tag_shares(cube: &Cube, link: LinkId) -> impl ExactSizeIterator<Item = (TagId, f64)> {
    let row = cube.tags_on(link);
    let most = row.iter().map(|(_, users)| users).fold(0.0, f64::max);
    row.iter().map(move |(tag, users)| (tag, users / most))
}
