//! Finds links with similar content, for `similar` and for suggesting their tags.

use foldhash::HashMap;

use super::crowd::{LEVELS, level};
use super::history::text_of;
use super::index::Content;
use super::sentences::dot;
use super::terms::{Block, Term, Text};
use crate::cube::{Cube, LinkId, TagId};
use crate::profile::{Profile, ProfilePost};
use crate::sparse::{Vector, best, distinct, vote_shares};

/// How many links are retrieved by their words for a close comparison. The number is fixed, because more candidates
/// would change the start of the list.
pub(crate) const LINKS_COMPARED: usize = 310;
/// How many more are retrieved by meaning.
const LINKS_BY_MEANING: usize = 50;
/// The shares of the cosines in topical words, in the title's n-grams and in tags.
const SHARES: [f32; 3] = [0.5, 0.25, 0.25];
/// The weight of the cosine in meaning, if both links have a vector. Links with no word in common need a cosine of
/// at least `LEAST_MEANING`.
const MEANING_SHARE: f32 = 0.5;
const LEAST_MEANING: f32 = 0.35;

/// For tags: how many of a person's latest tagged posts are compared, and how many of the nearest posts or links vote.
const POSTS_READ: usize = 1000;
const VOTERS: usize = 10;
const LINKS_FOUND: usize = 30;
/// This is added to the total that votes are divided by, so that weak similarities stay weak.
const VOTES_PRIOR: f64 = 0.05;

/// Terms weighed by their rarity.
pub(super) struct Weighted<'a> {
    squares: HashMap<u32, f32>,
    total: f32,
    idf: &'a [f32; LEVELS],
}

/// The hash of each term, and the square of its weight.
fn squares<'t>(
    terms: impl IntoIterator<Item = &'t Term>,
    idf: &[f32; LEVELS],
) -> impl Iterator<Item = (u32, f32)> {
    terms.into_iter().map(|term| (term.hash, idf[level(term.frequency)].powi(2)))
}

impl<'a> Weighted<'a> {
    pub fn new<'t>(terms: impl IntoIterator<Item = &'t Term>, idf: &'a [f32; LEVELS]) -> Self {
        let squares = Vec::from_iter(squares(terms, idf));
        Self {
            total: squares.iter().map(|(_, square)| square).sum(),
            squares: squares.into_iter().collect(),
            idf,
        }
    }

    pub fn cosine<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> f32 {
        self.cosine_with_squares(squares(terms, self.idf))
    }

    fn cosine_with_squares(&self, squares: impl Iterator<Item = (u32, f32)>) -> f32 {
        let (product, total) = squares.fold((0.0, 0.0), |(product, total), (hash, square)| {
            (product + self.squares.get(&hash).unwrap_or(&0.0), total + square)
        });
        if product > 0.0 { (product / (total * self.total).sqrt()).min(1.0) } else { 0.0 }
    }

    fn keys(&self) -> Vec<(u32, f64)> {
        best(self.squares.iter().map(|(&hash, &square)| (hash, square.into())), usize::MAX)
    }
}

impl Content {
    /// The links most similar to `link` by a weighted mean of cosines, without its own page. `None` for a link with
    /// tags and no title, for which the kernel in tags is better.
    pub fn similar(
        &self,
        link: LinkId,
        n: usize,
        keeps: impl Fn(LinkId) -> bool,
    ) -> Option<Vec<(LinkId, f64)>> {
        let (cube, terms, postings) = (&self.cube, self.terms(link), &self.index.postings);
        if terms.title_words().is_empty() && !terms.block(Block::Tags).is_empty() {
            return None;
        }
        // Tags have their own share, so that a catch-all tag does not outweigh the title.
        let words = Weighted::new(terms.block(Block::Words).iter().filter(|word| word.is_topical), &self.idf);
        let keys = Weighted::new(terms.topical_words(), &self.idf).keys();
        let [grams, tags] =
            [terms.title_grams(), terms.block(Block::Tags)].map(|terms| Weighted::new(terms, &self.idf));
        let mut links = postings.search(&keys, 0..postings.newest.len(), LINKS_COMPARED);
        let vector = self.vectors(&[link]).pop().flatten();
        if let Some((vector, sentences)) = vector.as_ref().zip(self.sentences.get()) {
            let newest = postings.newest.iter().zip(&sentences.newest);
            let cosines =
                newest.filter_map(|(&link, other)| Some((link, dot(vector, other.as_ref()?).into())));
            links.extend(best(cosines, LINKS_BY_MEANING).into_iter().map(|(link, _)| link));
        }
        links.retain(|&other| keeps(other) && cube.page_of(other) != cube.page_of(link));
        let links = distinct(links);
        let others = if vector.is_some() { self.vectors(&links) } else { vec![None; links.len()] };
        let scores = links.iter().zip(others).filter_map(|(&other, other_vector)| {
            let other_terms = self.terms(other);
            let cosines = [
                words.cosine(other_terms.topical_words()),
                grams.cosine(other_terms.title_grams()),
                tags.cosine(other_terms.block(Block::Tags)),
            ];
            let total = SHARES[0] + SHARES[1] + if tags.total > 0.0 { SHARES[2] } else { 0.0 };
            let by_words =
                cosines.iter().zip(SHARES).map(|(cosine, share)| cosine * share).sum::<f32>() / total;
            let meaning =
                vector.as_ref().zip(other_vector).map(|(vector, other)| dot(vector, &other).clamp(0.0, 1.0));
            let score = meaning.map_or(by_words, |meaning| by_words + MEANING_SHARE * (meaning - by_words));
            (cosines[0] + cosines[2] > 0.0 || meaning >= Some(LEAST_MEANING)).then_some((other, score.into()))
        });
        Some(best(scores, n))
    }

    /// Two sets of votes for tags: from the person's posts whose words are most like `text`, and from everyone's
    /// links that are. Only the tags in `cube` are used. `link` is the text's own link, which does not vote.
    pub fn tag_votes(
        &self,
        cube: &Cube,
        profile: &Profile,
        text: &Text,
        link: Option<LinkId>,
    ) -> [Vector<TagId>; 2] {
        let read = |link: &str, title: &str| self.index.crowd.words(&Text { link, title, ..Text::default() });
        let words = Weighted::new(read(text.link, text.title).topical_words(), &self.idf);
        if words.total == 0.0 {
            return Default::default();
        }
        let of_link = |link: LinkId| {
            f64::from(words.cosine(read(cube.name(link), cube.title(link)).topical_words())).powi(2)
        };
        let of_post = |post: &ProfilePost| {
            let squares = post.word_squares.get_or_init(|| {
                let Text { link, title, .. } = text_of(cube, post);
                squares(read(link, title).topical_words(), &self.idf).collect()
            });
            f64::from(words.cosine_with_squares(squares.iter().copied())).powi(2)
        };
        let posts: Vec<_> = profile.tagged_posts(link).take(POSTS_READ).collect();
        let own = best((0u32..).zip(&posts).map(|(at, post)| (at, of_post(post))), VOTERS);

        let postings = &self.index.postings;
        let mut links = postings.search(&words.keys(), 0..postings.newest.len(), LINKS_FOUND);
        links.retain(|&other| Some(other) != link && !cube.tags_on(other).ids.is_empty());
        let others = best(links.into_iter().map(|link| (link, of_link(link))), VOTERS);
        [
            vote_shares(
                own.into_iter().map(|(at, weight)| (&posts[at as usize].tags[..], weight)),
                VOTES_PRIOR,
            ),
            vote_shares(
                others.into_iter().map(|(link, weight)| (cube.tags_on(link).ids, weight)),
                VOTES_PRIOR,
            ),
        ]
    }
}
