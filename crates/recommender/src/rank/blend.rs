//! The default ranker and the daily list. Both are implemented in `blend::links`.

use crate::config::{RankerConfig, config, flag};
use crate::index::Index;
use crate::list::PreparedScorer;

config! {
    /// `blend`.
    Blend {
        /// Use only the built-in weights, without the networks that were trained on the store.
        fixed: bool = false, flag();
    }
}

impl RankerConfig<PreparedScorer> for Blend {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        Ok(Box::new(index.link_blend(self.fixed)))
    }
}

config! {
    /// `daily`: the list that `tagcube today` draws. It favours fresh links, and stays short if too few fit.
    Daily {}
}

impl RankerConfig<PreparedScorer> for Daily {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        Ok(Box::new(index.daily_ranker()))
    }
}
