//! Candidates that other people lead the way to: the best few links by each of several cheap scores.

use super::depth::Depth;
use crate::blend::links::query::{
    Affinity, Context, Neighbourhood, Overlap, Preferences, Query, Topics, breadth, nearness,
};
use crate::cube::{Cube, LinkId, TagId};
use crate::list::Shortlist;
use crate::sparse::{Contenders, Id, best, best_of_sum, distinct};

/// How many links each score proposes at full [`Depth`]. Doubling these did worse on validation splits, because the long
/// tail adds more false positives than good links.
const BY_RIDGE: usize = 90;
const BY_RIDGE_LATELY: usize = 60;
const BY_WALK: usize = 50;
const BY_TIME: usize = 50;
const BY_TAG_SETS: usize = 50;
const BY_TAGS: usize = 60;
const BY_TAGS_LATELY: usize = 50;
const BY_EACH_TYPED: usize = 20;
const BY_HOSTS: usize = 20;
const TRENDING: usize = 30;
const POPULAR: usize = 30;

/// A small weight for neighbours who share only tags, so that they vote too.
const VOCABULARY_SHARE: f32 = 0.1;

const TAGS_READ: usize = 25;
const TAGGINGS_READ: usize = 150_000;
const HOSTS_READ: usize = 100;
const HOST_LINKS_READ: usize = 20_000;
/// How many of the closest neighbours' posts have their times and tags read.
const POSTS_READ: usize = 6000;

/// The candidates in ascending order. The list allows all of them.
pub(crate) fn candidates(query: &Query, list: &Shortlist, depth: Depth) -> Vec<LinkId> {
    let scaled = |n: usize| n * depth.shared_percent / 100;
    let Query { context, preferences, neighbourhood, .. } = query;
    let (cube, subgraph) = (&context.cube, &neighbourhood.subgraph);
    let allowed = |link, score| list.allows(link).then_some(score);
    let by_vote = |weight: fn(&Affinity) -> f32| {
        let mut votes = vec![0.0; subgraph.links.len()];
        for (row, &user) in (0..).zip(&neighbourhood.closest) {
            let weight = f64::from(weight(&neighbourhood.users[user].affinity));
            subgraph.rows.get(row).iter().for_each(|link| votes[link.index()] += weight);
        }
        votes
    };
    let among_neighbours = |n: usize, votes: Vec<f64>| {
        let mut leaders = Contenders::new(scaled(n));
        subgraph
            .links
            .iter()
            .zip(votes)
            .for_each(|(&link, votes)| leaders.offer_bounded(link, votes, allowed));
        leaders.best()
    };
    // Something between the product and the cosine with a link's tags.
    let by_tags = |n: usize, topic: &[(TagId, f64)]| {
        let products = tag_products(context, topic, list.scope.subset.is_some());
        best_of_sum(products, scaled(n), |link, product| allowed(link, product / breadth(cube, link)))
    };
    let [by_time, by_tag_sets] = by_post(context, preferences, neighbourhood);
    let mut proposals = vec![
        among_neighbours(BY_RIDGE, by_vote(|to| to.ridge.rare)),
        among_neighbours(
            BY_RIDGE_LATELY,
            by_vote(|to| to.ridge.rare_lately + VOCABULARY_SHARE * to.vocabulary_lately),
        ),
        among_neighbours(BY_WALK, by_vote(|to| to.walk)),
        among_neighbours(BY_TIME, by_time),
        among_neighbours(BY_TAG_SETS, by_tag_sets),
        by_tags(BY_TAGS, preferences.topic(Topics::Own)),
        by_tags(BY_TAGS_LATELY, preferences.topic(Topics::OwnLately)),
        best_of_sum(by_hosts(cube, preferences), scaled(BY_HOSTS), allowed),
    ];
    // In the combined tag vector a common tag drowns out the others, so each typed interest also proposes on its
    // own.
    let typed = list.profile.typed.iter().filter_map(|typed| cube.tag(typed)).take(TAGS_READ);
    proposals.extend(typed.map(|tag| by_tags(BY_EACH_TYPED, &[(tag, 1.0)])));

    let mut picked: Vec<LinkId> = proposals.into_iter().flatten().map(|(link, _)| link).collect();
    picked.extend(list.popular().take(scaled(POPULAR)));
    picked.extend(context.summary.trending.iter().filter(|&&link| list.allows(link)).take(scaled(TRENDING)));
    let picked = distinct(picked);
    context.content.iter().for_each(|content| content.warm(&picked));
    picked
}

/// Votes that depend on when a neighbour saved a link, and on the tags they gave it, for each link of the subgraph.
fn by_post(context: &Context, preferences: &Preferences, neighbourhood: &Neighbourhood) -> [Vec<f64>; 2] {
    let Context { cube, summary, .. } = context;
    let [mut by_time, mut by_tag_sets] = [(); 2].map(|()| vec![0.0; neighbourhood.subgraph.links.len()]);
    let mut read = 0;
    for (row, &user) in (0..).zip(&neighbourhood.closest) {
        if read > POSTS_READ {
            break;
        }
        read += cube.links_of(user).len();
        let Overlap { affinity, shared, .. } = &neighbourhood.users[user];
        let closeness = affinity.cosine + affinity.vocabulary_lately;
        for (post, link) in cube.posts_of(user).zip(neighbourhood.subgraph.rows.get(row)) {
            if let Some((time, latest)) = post.time.zip(preferences.latest) {
                let near = nearness(time.abs_diff(latest) as f32, preferences.pace)
                    + nearness(cube.clock.age(time) as f32, summary.recent_span as f32);
                by_time[link.index()] += f64::from(closeness * near);
            }
            if *shared > 0 && !post.tags.is_empty() {
                let [_, lately] = neighbourhood.tag_sets.vote(context, &post);
                by_tag_sets[link.index()] += f64::from(lately);
            }
        }
    }
    [by_time, by_tag_sets]
}

/// One list of links and scores for each tag of `topic`. Their sum is each link's dot product with `topic`. With a scope all
/// of a tag's links are read, because the precomputed leading links may be out of scope.
fn tag_products<'a>(
    Context { cube, summary, .. }: &'a Context,
    topic: &[(TagId, f64)],
    has_scope: bool,
) -> Vec<impl Iterator<Item = (LinkId, f64)> + use<'a>> {
    let (mut products, mut read) = (Vec::new(), 0);
    for &(tag, weight) in topic.iter().take(TAGS_READ) {
        let links = if has_scope { cube.links_tagged(tag) } else { summary.leading_links(cube, tag) };
        if read == 0 || read + links.ids.len() <= TAGGINGS_READ {
            read += links.ids.len().min(TAGGINGS_READ / 2);
            products.push(
                links.iter().map(move |(link, users)| (link, weight * f64::from(summary.weigh(tag, users)))),
            );
        }
    }
    products
}

/// For each of the person's main sites, the scores of its links.
fn by_hosts<'a>(
    cube: &'a Cube,
    preferences: &Preferences,
) -> Vec<impl Iterator<Item = (LinkId, f64)> + use<'a>> {
    let (mut scores, mut read) = (Vec::new(), 0);
    for (host, share) in
        best(preferences.hosts.iter().map(|(&host, &[ever, _])| (host, ever.into())), HOSTS_READ)
    {
        let links = cube.host_links(host);
        if read + links.len() <= HOST_LINKS_READ {
            read += links.len();
            let score = move |link| share * cube.savers(link).len() as f64 / (links.len() as f64).sqrt();
            scores.push(links.iter().map(move |&link| (link, score(link))));
        }
    }
    scores
}
