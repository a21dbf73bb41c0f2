//! "Did you mean" suggestions for a name that was not found.

use crate::text::clipped;

const MAX_SUGGESTIONS: usize = 3;
/// A suggestion is truncated to this many characters.
const MAX_LENGTH: usize = 500;
const MIN_SIMILARITY: f64 = 0.7;

/// Up to three of the `known` names that are spelled most like `typed`, the closest first.
pub fn nearest_names<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    // Comparing is quadratic in the length, and the start of a name is enough to tell.
    let start = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
    let typed = start(typed);
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&typed, &start(name)), name));
    let mut alike: Vec<(f64, &str)> = scored.filter(|&(likeness, _)| likeness >= MIN_SIMILARITY).collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
    alike.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| clipped(name, MAX_LENGTH).into_owned()).collect()
}
