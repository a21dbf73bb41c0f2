//! Stage 3: from features to scores, with two networks that are trained on the cube's own past.

mod content_examples;
mod networks;
mod scores;
mod shared_examples;

pub(crate) use self::networks::LinkModel;
pub(crate) use self::scores::Scores;
