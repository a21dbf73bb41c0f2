//! Whose a file is.

use crate::draft::Draft;

/// The users that a file names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owners {
    Nobody,
    /// One, by a number or a key in some manager's database, which is no name.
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
        // Within a source, as in our own exports, a number does tell one user from the others.
        } else if first.source.is_none() && is_account_number(name) {
            Self::AccountNumber
        } else {
            Self::One
        }
    }
}

/// `1`, or a generated key such as a UUID, of which the shortest in use have 20 characters.
fn is_account_number(name: &str) -> bool {
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let is_key =
        name.len() >= 20 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    // pandas writes it as `1.0` once its column has a gap.
    name.strip_suffix(".0").unwrap_or(name).bytes().all(|byte| byte.is_ascii_digit())
        || (is_key && digits >= 2)
}
