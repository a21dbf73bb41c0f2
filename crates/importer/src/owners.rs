//! Infers who owns the posts in a file.

use crate::draft::Draft;

/// The users that a file names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owners {
    Nobody,
    /// One user, identified only by a number or key from a bookmark manager's database.
    AccountNumber,
    One,
    Several,
}

impl Owners {
    pub fn of<'a>(sample: impl Iterator<Item = &'a Draft>) -> Self {
        let mut records = sample.map(|draft| &draft.record).filter(|record| record.user.is_some());
        let Some(first) = records.next() else { return Self::Nobody };
        let name = first.user.as_deref().unwrap_or_default();
        // One person may type their name in two ways.
        let lower = name.to_lowercase();
        if records.any(|other| {
            other.source != first.source || other.user.iter().any(|user| user.to_lowercase() != lower)
        }) {
            Self::Several
        // With a source, as in tagcube's own exports, a number does identify a user.
        } else if first.source.is_none() && is_account_number(name) {
            Self::AccountNumber
        } else {
            Self::One
        }
    }
}

/// Whether a name is a number or a generated key such as a UUID. The shortest keys in use have 20 characters.
fn is_account_number(name: &str) -> bool {
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let is_key =
        name.len() >= 20 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    // pandas writes `1` as `1.0` if the column has a missing value.
    name.strip_suffix(".0").unwrap_or(name).bytes().all(|byte| byte.is_ascii_digit())
        || (is_key && digits >= 2)
}
