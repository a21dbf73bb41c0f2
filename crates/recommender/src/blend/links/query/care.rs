//! Learns how much one person cares for points, from the points of what they have saved and dismissed.

use foldhash::HashSet;

use crate::cube::LinkId;
use crate::feedback::Feedback;
use crate::points::{Popularities, USUAL_SLOPE};
use crate::profile::Profile;

/// The estimate starts from a typical reader, with the weight of this many saves.
const PRIOR_SAVES: f32 = 6.0;
/// A dismissal is mostly about a link's topic, so it counts less than a save.
const DISMISSAL_WEIGHT: f32 = 0.5;
const MOST_CARE: f32 = 2.0;

/// The factor for the weight of points: 1 for a typical reader, and 0 for someone who saves stories whatever their
/// points.
///
/// A link that was shown in a list is compared with the other shown links, which already lean towards points. Any other
/// save is compared with what a typical reader saves.
pub(super) fn care_for_points(
    popularities: &Popularities,
    profile: &Profile,
    feedback: Option<&Feedback>,
) -> f32 {
    let score = |link: LinkId| Some(popularities.get(link)?.score);
    let shown = feedback.map_or(&[][..], |feedback| &feedback.shown);
    let scores = Vec::from_iter(shown.iter().copied().filter_map(score));
    let typical_shown = scores.iter().sum::<f32>() / scores.len().max(1) as f32;
    let shown = HashSet::from_iter(shown);
    let saves = profile.posts.iter().filter_map(|post| {
        let link = post.link?;
        Some((
            1.0,
            score(link)? - if shown.contains(&link) { typical_shown } else { popularities.typical_save },
        ))
    });
    let dismissals = feedback.iter().flat_map(|feedback| &feedback.dismissed).filter_map(|dismissal| {
        let link = dismissal.id.filter(|link| shown.contains(link))?;
        Some((DISMISSAL_WEIGHT * dismissal.weight, typical_shown - score(link)?))
    });
    let add = |(total, sum): (f32, f32), (weight, lead): (f32, f32)| (total + weight, sum + weight * lead);
    let (total, sum) = saves.chain(dismissals).fold((PRIOR_SAVES, 0.0), add);
    // Scores have a variance of about 1, so their mean moves about as far as the slope does.
    (1.0 + sum / total / USUAL_SLOPE).clamp(0.0, MOST_CARE)
}
