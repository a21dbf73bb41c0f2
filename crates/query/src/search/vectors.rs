//! Finds links by the meaning of their titles.

use tagcube_sentences::Vector;
use tagcube_store::AccountId;

use crate::text_model::TextModel;

/// How many of the newest links are compared with a query. Each vector takes 384 bytes with MiniLM.
const MAX_LINKS: usize = 50_000;
/// Minimum similarity to the query. With MiniLM, titles below this cosine are seldom relevant.
const MIN_COSINE: f32 = 0.4;

/// A link whose title has a vector.
#[derive(Clone)]
pub struct EncodedLink {
    pub link: String,
    /// The source, which is needed only to resolve a plain id.
    pub source: String,
    /// The account that saved the link, if this is one of the viewer's own posts.
    pub account: Option<AccountId>,
}

pub struct LinkVectors(Vec<(EncodedLink, Vector)>);

impl LinkVectors {
    /// Takes links with the model's input for each, newest first. Links that `tagcube index` has not encoded yet may be
    /// left out.
    pub fn new(model: &TextModel, links: impl Iterator<Item = (EncodedLink, String)>) -> Self {
        let (links, texts): (Vec<_>, Vec<_>) = links.take(MAX_LINKS).unzip();
        let vectors = model.cached_vectors(&texts).unwrap_or_default();
        Self(links.into_iter().zip(vectors).filter_map(|(link, vector)| Some((link, vector?))).collect())
    }

    /// The links that are similar enough to the query, each with its cosine, in no particular order.
    pub fn near(&self, query: &Vector) -> impl Iterator<Item = (&EncodedLink, f32)> {
        let cosines = self.0.iter().map(|(link, vector)| (link, vector.cosine(query)));
        cosines.filter(|&(_, cosine)| cosine >= MIN_COSINE)
    }
}
