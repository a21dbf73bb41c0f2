//! The default, which learns from the store how to combine the others' evidence.

use crate::blend::TagModel;
use crate::config::{RankerConfig, config, flag};
use crate::index::Index;
use crate::storage::Spill;
use crate::subject::TagScorer;

config! {
    /// `blend`.
    TagBlend {
        /// Use only the built-in weights, without the network that was trained on the store.
        fixed: bool = false, flag();
    }
}

impl RankerConfig<TagScorer> for TagBlend {
    fn prepare(&self, index: &Index) -> TagScorer {
        let model = if self.fixed { TagModel::default() } else { index.tag_model(Spill::default()).clone() };
        let (side, content) = (index.side().clone(), index.by_words().content());
        Box::new(move |cube, profile, subject| {
            model.scores(cube, &side, content.as_deref(), profile, subject)
        })
    }
}
