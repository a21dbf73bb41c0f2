//! `blend`, the default ranker for links and for tags.
//!
//! No single method wins on every folksonomy, so `blend` gathers a few hundred candidates, measures many
//! signals for each, and combines them with a small network that it trains on the cube's own past. The
//! network only corrects a fixed, tag-led sum, which stands alone where there is too little to learn from.

mod accounts;
mod links;
mod lore;
mod network;
mod tags;
mod training;
mod words;

pub use self::links::Coverage;
pub(crate) use self::links::{LinkModel, blend as link_blend};
pub(crate) use self::lore::Lore;
pub(crate) use self::tags::{TagModel, blend as tag_blend};

/// Scores that add up to 1.
fn soft_max(logits: &[f32]) -> Vec<f64> {
    let most = logits.iter().copied().fold(f32::MIN, f32::max);
    // The floor keeps the least likely candidate above 0, where 0 means filler.
    let weights: Vec<f64> = logits.iter().map(|logit| f64::from(logit - most).max(-60.0).exp()).collect();
    let sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / sum).collect()
}
