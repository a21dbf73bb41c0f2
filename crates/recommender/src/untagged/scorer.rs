//! Finding candidate tags for a post, and scoring them with weights that are the same for everyone.

use foldhash::HashMap;
use tagcube_posts::Post;

use super::features::{TagShares, UntaggedFeatures};
use super::history::{History, OwnTag};
use crate::cube::{TagId, UserId};
use crate::profile::Profile;
use crate::subject::Subject;
use crate::suggest::Suggester;

/// How many of the tags that others would give are considered.
const FROM_OTHERS: usize = 10;
/// The prior for how often a tag is given when a post's words mention it. It has the weight of one post.
const USUALLY_MEANT: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Candidate {
    Own(OwnTag),
    Others(TagId),
}

/// Scores tags from one person's posts and from everyone else's.
pub(crate) struct TagScorer<'a> {
    history: History,
    /// The person in the cube, if they have public posts.
    owner: Option<UserId>,
    others: &'a Suggester,
}

impl<'a> TagScorer<'a> {
    /// `posts` are the person's, `profile` says who that is, and `others` is `blend`.
    pub fn new(posts: &[&Post], profile: &Profile, others: &'a Suggester) -> Self {
        Self { history: History::new(posts), owner: profile.owner, others }
    }

    /// Tags with scores from 0 to 1, the best first.
    pub(super) fn scores(&self, source: &str, post: &Post) -> Vec<(&str, f64)> {
        let mut tags =
            Vec::from_iter(self.candidates(source, post).map(|(tag, features)| (tag, features.score())));
        tags.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        tags
    }

    /// Every tag that is considered, with its features.
    pub fn candidates(&self, source: &str, post: &Post) -> impl Iterator<Item = (&str, UntaggedFeatures)> {
        let (history, cube) = (&self.history, &self.others.cube);
        let mut found = HashMap::<Candidate, TagShares>::default();
        let mut note = |shares: &mut dyn Iterator<Item = (OwnTag, f64)>, set: fn(&mut TagShares, f32)| {
            shares.for_each(|(tag, share)| set(found.entry(Candidate::Own(tag)).or_default(), share as f32));
        };
        note(&mut history.on_alike(post).into_iter(), |of, share| of.on_alike = share);
        note(&mut history.on_site(post).into_iter(), |of, share| of.on_site = share);
        note(&mut history.on_nearby(post).into_iter(), |of, share| of.on_nearby = share);
        note(&mut history.on_each_word(post), |of, share| {
            (of.on_best_word, of.on_all_words) =
                (of.on_best_word.max(share), of.on_all_words + share * share);
        });
        let when_named = |tag: OwnTag| {
            let (mentions, meant) = history.tags[tag as usize].mentions;
            (tag, (f64::from(meant) + USUALLY_MEANT) / f64::from(mentions + 1))
        };
        note(&mut history.named_in(post).into_iter().map(when_named), |of, rate| of.when_named = Some(rate));

        let mut subject = Subject::new(cube, source, post);
        let on_link = subject.link.iter().flat_map(|&link| cube.posts_on(link));
        let (own, tagged): (Vec<_>, Vec<_>) =
            on_link.filter(|post| !post.tags.is_empty()).partition(|post| Some(post.user) == self.owner);
        // A public post whose tags are hidden for a trial is still in the cube. Its tags must not leak back through
        // its site's tags, or through tags that only this post has.
        subject.host = subject.host.filter(|_| own.is_empty());
        let is_given_away = |tag: TagId| {
            own.iter().any(|post| post.tags.contains(&tag))
                && cube.popularity(tag) == 1
                && cube.links_tagged(tag).ids.len() == 1
        };
        let newcomer = Profile { owner: self.owner, ..Profile::default() };
        for (tag, score) in self.others.suggest(&newcomer, &subject, FROM_OTHERS) {
            if score > 0.0 && !is_given_away(tag) {
                let of = found
                    .entry(history.tag(cube.name(tag)).map_or(Candidate::Others(tag), Candidate::Own))
                    .or_default();
                let givers = tagged.iter().filter(|post| post.tags.binary_search(&tag).is_ok()).count();
                (of.from_others, of.on_link) = (score, givers as f32 / (tagged.len() + 1) as f32);
            }
        }
        found.into_iter().map(move |(candidate, shares)| {
            let (tag, posts) = match candidate {
                Candidate::Own(tag) => {
                    (&*history.tags[tag as usize].spelling, history.tags[tag as usize].posts)
                }
                Candidate::Others(tag) => (cube.name(tag), 0),
            };
            let tagged_posts = history.post_count();
            let on_all = posts as f32 / (tagged_posts + 1) as f32;
            (tag, UntaggedFeatures::measure(TagShares { on_all, tagged_posts, ..shares }))
        })
    }
}
