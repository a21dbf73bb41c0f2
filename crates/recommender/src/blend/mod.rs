//! `blend`, the default ranker for links and for tags.
//!
//! No single method wins on every folksonomy, so `blend` gathers a few hundred candidates, measures many features
//! of each, and combines them with a small network that it trains on the cube's own past. The network only corrects
//! a weighted sum of the features, which is used alone when there is too little to learn from.
//!
//! The constants here were chosen by hand unless their comment says otherwise. Those that end in `_READ` or `_KEPT`
//! bound the time of a query. Test any change to them on validation splits.

mod duplicates;
mod links;
mod side_info;
mod tags;
mod words;

pub(crate) use self::links::{
    ContentFeatures, ContentInput, Context, CubeSummary, DailyFeatures, DailyInput, LinkBlend, LinkModel,
    Topics,
};
pub use self::links::{Coverage, DailyLink, DailyRanker};
pub(crate) use self::side_info::SideInfo;
pub(crate) use self::tags::TagModel;
pub(crate) use self::words::phrases;
use crate::model::signatures;

/// Describes the networks' inputs, in order. Stored networks are discarded when this changes.
pub(crate) fn feature_signatures() -> Vec<String> {
    let for_links = signatures::<links::SharedLinkFeatures>().chain(signatures::<ContentFeatures>());
    for_links.chain(signatures::<tags::TagFeatures>()).collect()
}
