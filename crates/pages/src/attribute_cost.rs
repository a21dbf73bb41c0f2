//! html5ever compares each attribute's name with those before it, so one tag with a million attributes takes hours.

/// An upper bound on the comparisons that the tokeniser has made, for a document that is fed to it in pieces.
#[derive(Default)]
pub struct AttributeCost {
    /// In the tag that is being read.
    attributes: u64,
    comparisons: u64,
}

impl AttributeCost {
    /// Counts a piece that has been fed. If it gave no token, it lies wholly inside one tag or comment.
    pub fn add(&mut self, piece: &str, gave_token: bool) {
        if gave_token {
            self.attributes = 0;
        } else {
            // An attribute can start only after one of these bytes.
            let more =
                piece.bytes().filter(|byte| byte.is_ascii_whitespace() || b"\"'/".contains(byte)).count()
                    as u64;
            self.comparisons += more * self.attributes;
            self.attributes += more;
        }
    }

    /// Whether the cost so far is more than that of one tag with this many words.
    pub fn exceeds(&self, words: u64) -> bool {
        self.comparisons >= words * words / 2
    }
}
