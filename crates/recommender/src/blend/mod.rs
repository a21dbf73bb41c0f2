//! What `blend` learns from a cube.

use crate::Cube;
use crate::index::stored;

#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Lore;
stored!(Lore as json);
impl Lore {
    pub fn new(_: &Cube) -> Self {
        Self
    }
}
pub(crate) type LinkModel = Lore;
pub(crate) type TagModel = Lore;
impl Lore {
    pub fn learn(_: &Cube, _: &Lore) -> Self {
        Self
    }
}
