//! Stage 2: the features of a candidate link. Each source of candidates has its own table.

mod candidate;
mod content;
mod daily;
mod shared;

pub(crate) use self::candidate::Candidate;
pub(crate) use self::content::{ContentFeatures, ContentInput};
pub(crate) use self::daily::{DailyFeatures, DailyInput};
pub(crate) use self::shared::{SharedLinkFeatures, measure_shared};
