//! Detects spam and link farms by the behaviour of their accounts, because their words are chosen to look relevant.
//!
//! No rule may catch a feed, which rightly posts only its own site, or someone who submits their own blog.

use foldhash::{HashMap, HashSet};

use crate::blend::links::query::{Context, Query};
use crate::content::words::{is_topical, lowercase_start, words};
use crate::cube::{Cube, HostId, Kind, LinkId, UserId};

/// A post with more tags than this is stuffed with them.
const MOST_TAGS: usize = 15;
/// This many accounts are a spam ring if they copy one another or all promote one site. One real person may have a
/// few accounts.
const RING: usize = 5;
/// If this share of all accounts are copies, the store is a club whose members share their lists, and copies are
/// not spam.
const CLUB_SHARE: f32 = 0.9;
/// An account promotes a site if it has at least `FEWEST_LINKS` links and this share of them is on that site.
const ONE_SITE_SHARE: f32 = 0.8;
const FEWEST_LINKS: usize = 3;
/// A promoting account is a link farm if it has this many links and its titles come from a template, meaning that
/// under `LEAST_VARIETY` of their words are distinct. In real titles from one site, over half are.
const FARM_LINKS: usize = 100;
const LEAST_VARIETY: f32 = 0.25;
const LINKS_READ: usize = 40;

#[derive(Clone, Copy, Default)]
struct AccountTraits {
    only_site: Option<HostId>,
    is_farm: bool,
}

pub(super) struct SpamFilter<'a> {
    query: &'a Query<'a>,
    accounts: HashMap<UserId, AccountTraits>,
    is_club: Option<bool>,
}

impl<'a> SpamFilter<'a> {
    pub fn new(query: &'a Query<'a>) -> Self {
        Self { query, accounts: HashMap::default(), is_club: None }
    }

    /// Whether every post of a link is suspect. A single post from an ordinary account clears the link.
    pub fn catches(&mut self, link: LinkId) -> bool {
        let Query { context: Context { cube, side, .. }, preferences, neighbourhood, .. } = self.query;
        let (host, mut promoters) = (cube.host_of(link), 0);
        // A site that the person has saved from is trusted.
        let unknown_site = host.filter(|host| !preferences.hosts.contains_key(host));
        let is_in_ring = |user| side.vote_weight(user) <= (RING as f32).recip();
        let is_club = || {
            cube.users().filter(|&user| is_in_ring(user)).count() as f32
                >= CLUB_SHARE * cube.len(Kind::User) as f32
        };
        for post in cube.posts_on(link) {
            let traits = *self.accounts.entry(post.user).or_insert_with(|| traits(cube, post.user));
            let promotes = unknown_site.is_some() && traits.only_site == host;
            let is_stranger =
                4 * (neighbourhood.users[post.user].shared as usize) < cube.links_of(post.user).len();
            let is_copy = is_in_ring(post.user) && is_stranger && !*self.is_club.get_or_insert_with(is_club);
            match (post.tags.len() > MOST_TAGS || is_copy || (promotes && traits.is_farm), promotes) {
                (true, _) => {}
                (false, true) => promoters += 1,
                (false, false) => return false,
            }
        }
        promoters == 0 || promoters >= RING
    }
}

fn traits(cube: &Cube, user: UserId) -> AccountTraits {
    let links = cube.links_of(user);
    let sample = || links.iter().copied().step_by(links.len().div_ceil(LINKS_READ).max(1));
    // Links are in the order of their addresses, so the middle one is on any site that has most of them.
    let site = links.get(links.len() / 2).and_then(|&link| cube.host_of(link));
    let on_site = sample().filter(|&link| cube.host_of(link) == site).count();
    let is_for_one_site =
        links.len() >= FEWEST_LINKS && on_site as f32 >= ONE_SITE_SHARE * sample().count() as f32;
    let only_site = site.filter(|_| is_for_one_site);
    let is_templated = || {
        let titles: Vec<_> = sample().map(|link| lowercase_start(cube.title(link))).collect();
        let all: Vec<&str> =
            titles.iter().flat_map(|title| words(title)).filter(|word| is_topical(word)).collect();
        (HashSet::from_iter(&all).len() as f32) < LEAST_VARIETY * all.len() as f32
    };
    AccountTraits { only_site, is_farm: only_site.is_some() && links.len() >= FARM_LINKS && is_templated() }
}
