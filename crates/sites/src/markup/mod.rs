//! HTML and XML as trees.

pub mod base;
pub mod html;
mod limits;
mod namespaces;
pub mod xml;
