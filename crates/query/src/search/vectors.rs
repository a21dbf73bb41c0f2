//! Finding links by what their titles mean.

use tagcube_sentences::Vector;
use tagcube_store::AccountId;

use crate::text_model::TextModel;

/// So many of the latest links are compared with a query. Each takes 384 bytes with MiniLM.
const MOST_LINKS: usize = 50_000;
/// With MiniLM, titles below this cosine are seldom on the subject.
const LEAST_COSINE: f32 = 0.4;

/// A link whose title has a vector.
#[derive(Clone)]
pub struct EncodedLink {
    pub link: String,
    /// Empty but for a plain id.
    pub source: String,
    /// If it is one of the viewer's own posts.
    pub account: Option<AccountId>,
}

pub struct LinkVectors(Vec<(EncodedLink, Vector)>);

impl LinkVectors {
    /// `links` come with what the model reads for each, the latest first. Those that `index` has yet to encode may
    /// be left out.
    pub fn new(model: &TextModel, links: impl Iterator<Item = (EncodedLink, String)>) -> Self {
        let (links, texts): (Vec<_>, Vec<_>) = links.take(MOST_LINKS).unzip();
        let vectors = model.at_hand(&texts).unwrap_or_default();
        Self(links.into_iter().zip(vectors).filter_map(|(link, vector)| Some((link, vector?))).collect())
    }

    /// The links that are similar enough to the query, each with its cosine, in no particular order.
    pub fn near(&self, query: &Vector) -> impl Iterator<Item = (&EncodedLink, f32)> {
        let cosines = self.0.iter().map(|(link, vector)| (link, vector.cosine(query)));
        cosines.filter(|&(_, cosine)| cosine >= LEAST_COSINE)
    }
}
