//! The few hundred links worth measuring closely: the best few by each of several cheap scores.

use std::cmp::Reverse;

use super::circle::{Circle, Neighbour, Tie};
use super::taste::{Taste, Topics};
use super::{Context, nearness};
use crate::rank::Shortlist;
use crate::sparse::{Accumulator, Top, best, rounded};
use crate::{Id, Kind};

/// Entries of U and of the sites' lists that one query reads.
const TAGGINGS_READ: usize = 150_000;
const HOST_LINKS_READ: usize = 20_000;
const POSTS_READ_CLOSELY: usize = 15_000;
const TAGS_FOLLOWED: usize = 25;

/// Ascending, all in scope and none saved. Twice as many did worse on validation splits: the long tail
/// holds more links that only look good than links that are.
pub(super) fn candidates(context: &Context, taste: &Taste, circle: &Circle, list: &Shortlist) -> Vec<Id> {
    let mut picker = Picker { list, picked: Vec::new() };
    let cube = &context.cube;
    let by_vote = |weight: &dyn Fn(&Neighbour) -> f32| {
        let mut votes = Accumulator::new(cube.len(Kind::Link));
        for &user in &circle.closest {
            votes.add_to(cube.links_of(user), weight(&circle.neighbours[user as usize]).into());
        }
        votes
    };
    let fit = |neighbour: &Neighbour, lane: usize| neighbour.ties[Tie::Fit as usize + lane];
    picker.pick(by_vote(&|neighbour| fit(neighbour, 1)), 90);
    picker.pick(by_vote(&|neighbour| fit(neighbour, 2) + 0.1 * neighbour[Tie::VocabularyLately]), 60);
    picker.pick(by_vote(&|neighbour| neighbour[Tie::Walk]), 50);
    let (timely, shelved) = by_post(context, taste, circle);
    picker.pick(timely, 50);
    picker.pick(shelved, 50);
    picker.pick(by_tags(context, &taste.topics[Topics::Own as usize]), 60);
    picker.pick(by_tags(context, &taste.topics[Topics::OwnLately as usize]), 50);
    picker.pick(by_hosts(context, taste), 20);

    let mut picked = picker.picked;
    picked.extend(context.survey.trending.iter().copied().filter(|&link| list.allows(link)).take(30));
    picked.extend(list.popular().take(30));
    picked.sort_unstable();
    picked.dedup();
    picked
}

struct Picker<'a> {
    list: &'a Shortlist<'a>,
    picked: Vec<Id>,
}

impl Picker<'_> {
    fn pick(&mut self, mut scores: Accumulator, n: usize) {
        let mut top: Top<(u32, Reverse<Id>)> = Top::new(n);
        let mut bar = 0.0;
        scores.drain_with_zeros(|link, score| {
            if score > bar && self.list.allows(link) {
                top.offer((rounded(score), Reverse(link)));
                bar = top.floor().map_or(0.0, |&(floor, _)| f32::from_bits(floor).into());
            }
        });
        self.picked.extend(top.finish().map(|(_, Reverse(link))| link));
    }
}

/// Votes that depend on when a neighbour saved a link, and on the tags they gave it.
fn by_post(context: &Context, taste: &Taste, circle: &Circle) -> (Accumulator, Accumulator) {
    let cube = &context.cube;
    let [mut timely, mut shelved] = [(); 2].map(|()| Accumulator::new(cube.len(Kind::Link)));
    let mut read = 0;
    for &user in &circle.closest {
        if read > POSTS_READ_CLOSELY {
            break;
        }
        read += cube.links_of(user).len();
        let neighbour = &circle.neighbours[user as usize];
        let closeness = neighbour[Tie::Cosine] + neighbour[Tie::VocabularyLately];
        for post in cube.posts_of(user) {
            if let Some((time, latest)) = post.time.zip(taste.latest) {
                let near = nearness(time.abs_diff(latest) as f32, taste.pace)
                    + nearness(cube.clock.age(time) as f32, context.survey.season as f32);
                timely.add(post.link, (closeness * near).into());
            }
            if neighbour.shared > 0 && !post.tags.is_empty() {
                shelved.add(post.link, circle.shelved(user, post.tags)[1].into());
            }
        }
    }
    (timely, shelved)
}

/// Something between the product and the cosine with a link's tags.
fn by_tags(context: &Context, topics: &[(Id, f64)]) -> Accumulator {
    let Context { cube, survey, .. } = context;
    let (mut products, mut read) = (Accumulator::new(cube.len(Kind::Link)), 0);
    for &(tag, weight) in topics.iter().take(TAGS_FOLLOWED) {
        let links = cube.u.columns.row(tag);
        if read == 0 || read + links.ids.len() <= TAGGINGS_READ {
            read += links.ids.len().min(TAGGINGS_READ / 2);
            products.add_each(
                links.iter().map(|(link, users)| (link, weight * f64::from(survey.weigh(tag, users)))),
            );
        }
    }
    let mut scores = Accumulator::new(cube.len(Kind::Link));
    products.drain(|link, product| {
        scores.add(link, product / (cube.u.rows.row(link).ids.len() as f64).sqrt().sqrt())
    });
    scores
}

fn by_hosts(context: &Context, taste: &Taste) -> Accumulator {
    let cube = &context.cube;
    let (mut scores, mut read) = (Accumulator::new(cube.len(Kind::Link)), 0);
    for (host, share) in
        best(taste.hosts.iter().map(|(&host, shares)| (host, shares[0].into())).collect(), 100)
    {
        let links = cube.host_links().get(host);
        if read + links.len() <= HOST_LINKS_READ {
            read += links.len();
            scores.add_each(
                links.iter().map(|&link| {
                    (link, share * cube.savers(link).len() as f64 / (links.len() as f64).sqrt())
                }),
            );
        }
    }
    scores
}
