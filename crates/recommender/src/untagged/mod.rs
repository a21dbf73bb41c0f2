//! Tags for the posts that someone left untagged, each with the chance that they would have given it.
//!
//! The rankers order a cube's tags and always fill their list. This also knows the tags that only one person's private
//! posts have, and its scores can be held against a threshold.

mod history;
mod signals;

use foldhash::HashMap;
use tagcube_posts::Post;

use self::history::{History, OwnTag};
pub use self::signals::SIGNALS;
use self::signals::{Evidence, Signals, chance};
use crate::cube::TagId;
use crate::profile::Profile;
use crate::subject::Subject;
use crate::suggest::Suggester;

/// How many of the tags that others would give are considered.
const FROM_OTHERS: usize = 10;
/// What is assumed of a tag before any title has named it: that it is then meant this often, in one such post.
const USUALLY_MEANT: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Candidate {
    Own(OwnTag),
    Others(TagId),
}

/// One person's way of tagging, ready for any of their posts, from many threads.
pub struct PersonalTagger<'a> {
    history: History,
    others: &'a Suggester,
}

impl<'a> PersonalTagger<'a> {
    /// `posts` are all of the person's, and `others` is `blend`.
    pub fn new(posts: &[&Post], others: &'a Suggester) -> Self {
        Self { history: History::new(posts), others }
    }

    /// Tags with their chances, the likeliest first. `source` matters only to a plain id.
    pub fn suggest(&self, source: &str, post: &Post) -> Vec<(&str, f32)> {
        let mut tags =
            Vec::from_iter(self.signals(source, post).map(|(tag, signals)| (tag, chance(&signals) as f32)));
        tags.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        tags
    }

    /// Every tag that is considered, with its [`SIGNALS`].
    pub fn signals(&self, source: &str, post: &Post) -> impl Iterator<Item = (&str, Signals)> {
        let (history, cube) = (&self.history, &self.others.cube);
        let mut found = HashMap::<Candidate, Evidence>::default();
        let mut note = |shares: &mut dyn Iterator<Item = (OwnTag, f64)>, set: fn(&mut Evidence, f64)| {
            shares.for_each(|(tag, share)| set(found.entry(Candidate::Own(tag)).or_default(), share));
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

        let subject = Subject::new(cube, source, post);
        let tagged = Vec::from_iter(
            subject.link.iter().flat_map(|&link| cube.posts_on(link)).filter(|post| !post.tags.is_empty()),
        );
        for (tag, score) in self.others.suggest(&Profile::default(), &subject, FROM_OTHERS) {
            if score > 0.0 {
                let of = found
                    .entry(history.tag(cube.name(tag)).map_or(Candidate::Others(tag), Candidate::Own))
                    .or_default();
                let givers = tagged.iter().filter(|post| post.tags.binary_search(&tag).is_ok()).count();
                (of.from_others, of.on_link) = (score.into(), givers as f64 / (tagged.len() + 1) as f64);
            }
        }
        found.into_iter().map(move |(candidate, evidence)| {
            let (tag, posts) = match candidate {
                Candidate::Own(tag) => {
                    (&*history.tags[tag as usize].spelling, history.tags[tag as usize].posts)
                }
                Candidate::Others(tag) => (cube.name(tag), 0),
            };
            let on_all = f64::from(posts) / (history.post_count() + 1) as f64;
            (tag, Evidence { on_all, ..evidence }.signals(history.post_count()))
        })
    }
}
