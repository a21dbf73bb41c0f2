//! What the question `Search` needs beside the index of posts.

pub mod excerpt;
pub mod finder;
pub mod names;
pub mod vectors;
