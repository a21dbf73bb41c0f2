//! Training examples for the network for content, made from links that were new to the store when someone saved
//! them.
//!
//! Each user's latest posts are held out, and those that nobody had saved before are pooled. From a user's earlier
//! posts, the network must pick that user's links out of the pool, much as it does for a reader's daily list.

use rayon::prelude::*;

use crate::blend::links::features::{ContentFeatures, ContentInput};
use crate::blend::side_info::SideInfo;
use crate::content::{Content, Matcher, Terms};
use crate::cube::{Cube, LinkId, Saved, UserId};
use crate::holdout::shuffled;
use crate::list::Scope;
use crate::model::Example;
use crate::profile::{Profile, ProfilePost};
use crate::sparse::Id;

const MOST_CASES: usize = 1200;
/// The limit on the total length of the cases' histories, which bounds the time.
const POSTS_READ: usize = 200_000;
const FEWEST_POSTS: usize = 5;
/// A case holds back a fifth of a user's posts, but no more than this.
const MOST_HELD: usize = 20;
/// How many of other people's links are the wrong answers.
const RIVALS: usize = 800;
/// A held-out link has the tags of the tested user, whereas in real use it would have a stranger's. To limit that
/// leak, it keeps only tags that at least this many people use.
const FEWEST_TAGGERS: usize = 4;

struct NewLinkCase<'a> {
    user: UserId,
    earlier: Vec<Saved<'a>>,
    targets: Vec<LinkId>,
}

pub(crate) fn examples(cube: &Cube, side: &SideInfo, content: &Content) -> Vec<Example<ContentFeatures>> {
    let mut users: Vec<UserId> =
        cube.users().filter(|&user| cube.links_of(user).len() > FEWEST_POSTS).collect();
    users.sort_by_cached_key(|&user| shuffled(0, user));
    let mut read = 0;
    let within_bounds = |case: &NewLinkCase| {
        read += case.earlier.len();
        read - case.earlier.len() <= POSTS_READ
    };
    let cases: Vec<NewLinkCase> = users
        .into_iter()
        .filter_map(|user| case(cube, user))
        .take(MOST_CASES)
        .take_while(within_bounds)
        .collect();
    let terms = |link| content.terms_with_tags(link, |tag| cube.popularity(tag) >= FEWEST_TAGGERS);
    let mut pool: Vec<LinkId> = cases.iter().flat_map(|case| &case.targets).copied().collect();
    pool.sort_by_cached_key(|&link| shuffled(0, link));
    let rivals: Vec<(LinkId, Terms)> =
        pool.into_iter().take(RIVALS).map(|link| (link, terms(link))).collect();

    let scope = Scope::default();
    let example = |NewLinkCase { user, earlier, targets }: &NewLinkCase| {
        let posts = earlier.iter().map(|post| ProfilePost::of_saved(cube, post)).collect();
        let profile = Profile::new(cube, Some(*user), posts);
        let matcher = Matcher::new(content, &profile, &scope);
        let row = |terms: &Terms, is_right| {
            let features = ContentFeatures::measure(ContentInput {
                fit: &matcher.taste.fit(terms),
                meaning: Default::default(),
            });
            (features, features.fitted_logit(), is_right)
        };
        let wrong = rivals
            .iter()
            .filter(|(link, _)| cube.post(*user, *link).is_none())
            .map(|(_, terms)| row(terms, false));
        let right = targets.iter().map(|&link| row(&terms(link), true));
        Example::new(right.chain(wrong), side.vote_weight(*user).powi(2), user.index() as u64)
    };
    cases.par_iter().filter_map(example).collect()
}

/// `None` if the user has too few earlier posts. Posts that all have one time, as in an undated export, cannot be
/// split into earlier and later.
fn case(cube: &Cube, user: UserId) -> Option<NewLinkCase<'_>> {
    let mut earlier: Vec<Saved> = cube.posts_of(user).collect();
    earlier.sort_by_key(|post| post.time);
    let from = earlier[earlier.len() - (earlier.len() / 5).clamp(1, MOST_HELD)].time?;
    let held = earlier.split_off(earlier.partition_point(|post| post.time < Some(from)));
    let is_new =
        |post: &&Saved| cube.posts_on(post.link).all(|other| other.user == user || other.time > post.time);
    let targets: Vec<LinkId> = held.iter().filter(is_new).take(MOST_HELD).map(|post| post.link).collect();
    (earlier.len() >= FEWEST_POSTS && !targets.is_empty()).then_some(NewLinkCase { user, earlier, targets })
}
