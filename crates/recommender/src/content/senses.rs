//! Decides whether a word has the same sense in a link as in a person's posts.
//!
//! With a sentence model the two vectors decide. Without one, the fields of their keywords do: a cook's "apple" stands
//! beside keywords of food, and so is not the "Apple" of a stream about computing.

use super::crowd::Crowd;
use super::history::OwnPost;
use super::sentences::{Embedding, dot, unit, weighted_sum};
use super::subjects::Field;
use super::terms::Terms;

/// A title with no keyword is assumed to be in the crowd's largest field, if that has this share of all links.
const USUAL_FIELD_SHARE: f32 = 0.15;
/// The minimum cosine between a link and the centre of the posts that share a word with it.
const LEAST_COSINE: f32 = 0.2;
/// A person is at home in a crowd if their shares of the fields overlap by this much. A cook and a programmers' forum
/// overlap by about 0.05, and its usual readers by 0.5 or more.
const LEAST_OVERLAP: f32 = 0.35;
/// The overlap is estimated as if the person had this many more posts, in fields that the crowd lacks.
const PRIOR_POSTS: f32 = 5.0;

/// What is known about the fields of the crowd's links.
pub(super) struct Senses {
    usual_field: Option<Field>,
    /// Whether the crowd's links are broadly of the kind that the person saves.
    pub is_at_home: bool,
}

/// What some of a person's posts have in common, which gives a shared word its sense.
#[derive(Clone, Default)]
pub(super) struct Context {
    /// The field of most of the posts that have a keyword.
    field: Option<Field>,
    /// The mean of their vectors.
    centre: Option<Embedding>,
}

impl Context {
    pub fn new<'a>(posts: impl Iterator<Item = &'a OwnPost<'a>> + Clone) -> Self {
        let count = |field| posts.clone().filter(|post| post.terms.field() == Some(field)).count();
        let largest = Field::all().map(|field| (count(field), field)).max_by_key(|&(count, _)| count);
        let with_keyword = posts.clone().filter(|post| post.terms.subject.is_some()).count();
        Self {
            field: largest.filter(|&(count, _)| 2 * count > with_keyword).map(|(_, field)| field),
            centre: unit(weighted_sum(posts.filter_map(|post| Some((post.vector.as_ref()?, 1.0))))),
        }
    }

    /// A title's cosine with the posts' centre, if the model can read both.
    pub fn cosine(&self, vector: Option<&Embedding>) -> Option<f32> {
        Some(dot(self.centre.as_ref()?, vector?))
    }
}

impl Senses {
    pub fn new(crowd: &Crowd, history: &[OwnPost]) -> Self {
        let largest = Field::all().max_by(|&a, &b| crowd.share_of(a).total_cmp(&crowd.share_of(b)));
        let posts = || history.iter().filter(|post| !post.is_typed()).filter_map(|post| post.terms.field());
        let (own_total, crowd_total) = (
            posts().count() as f32 + PRIOR_POSTS,
            Field::all().map(|field| crowd.share_of(field)).sum::<f32>(),
        );
        let overlap = |field| {
            let own = posts().filter(|&own| own == field).count() as f32 / own_total;
            own.min(crowd.share_of(field) / crowd_total.max(f32::MIN_POSITIVE))
        };
        Self {
            usual_field: largest.filter(|&field| crowd.share_of(field) >= USUAL_FIELD_SHARE),
            is_at_home: Field::all().map(overlap).sum::<f32>() >= LEAST_OVERLAP,
        }
    }

    /// Whether a word that a link shares with some posts means the same in both.
    pub fn agree(&self, context: &Context, terms: &Terms, vector: Option<&Embedding>) -> bool {
        match (context.cosine(vector), context.field, terms.field().or(self.usual_field)) {
            (Some(cosine), ..) => cosine >= LEAST_COSINE,
            (None, Some(own), Some(other)) => own == other,
            _ => true,
        }
    }

    /// Whether a title's keywords leave little doubt of its subject. One keyword from outside the crowd's usual field
    /// does not, because it is often a detail of some other story, such as the chicken in a report on farm prices.
    pub fn is_subject_clear(&self, terms: &Terms) -> bool {
        let keywords = || terms.keywords.iter().filter(|keyword| Some(keyword.subject()) == terms.subject);
        self.usual_field.is_none_or(|usual| terms.field() == Some(usual))
            || keywords().any(|keyword| keyword.names_subject())
            || keywords().count() > 1
    }

    /// Whether a keyword has the sense that it has in some posts. A keyword is seldom ambiguous, so only the
    /// sentence model can overrule it.
    pub fn keyword_agrees(context: &Context, vector: Option<&Embedding>) -> bool {
        context.cosine(vector).is_none_or(|cosine| cosine >= LEAST_COSINE)
    }
}
