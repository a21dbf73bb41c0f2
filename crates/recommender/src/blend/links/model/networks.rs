//! The two networks for links, which `index` trains and stores.

use std::sync::Arc;

use super::{content_examples, shared_examples};
use crate::blend::side_info::SideInfo;
use crate::content::Content;
use crate::cube::Cube;
use crate::model::{Network, train};
use crate::storage::{Spill, stored};

#[derive(Clone, Default)]
pub(crate) struct LinkModel {
    pub(crate) shared_links: Network,
    pub(crate) new_links: Network,
}

stored!(LinkModel { shared_links, new_links });

impl LinkModel {
    pub fn learn(cube: &Cube, side: &SideInfo, content: Option<Arc<Content>>, spill: Spill) -> Self {
        Self {
            shared_links: train(shared_examples::examples(cube, side, &content, spill)),
            new_links: content
                .map(|content| train(content_examples::examples(cube, side, &content)))
                .unwrap_or_default(),
        }
    }
}
