//! Size limits for untrusted documents.

/// HTML parsing takes time in proportion to size times depth. Browsers stop nesting at the same number.
const DEPTH_LIMIT: usize = 512;

/// A node takes about 200 bytes, so without this limit a body of tiny tags would need gigabytes.
const NODE_LIMIT: usize = 2_000_000;

/// The time to parse a tag grows with the square of its number of attributes. Each word in it may be one.
pub const TAG_WORDS_LIMIT: u64 = 100_000;

pub fn check_size(nodes: usize, depth: usize) -> Result<(), String> {
    if depth > DEPTH_LIMIT {
        Err(format!("nests deeper than the limit of {DEPTH_LIMIT} elements"))
    } else if nodes > NODE_LIMIT {
        Err(format!("has more than the limit of {NODE_LIMIT} nodes"))
    } else {
        Ok(())
    }
}
