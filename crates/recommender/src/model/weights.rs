//! The fitted weights that ship with the program, in `weights.json`. The example `fit_weights` writes that file.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::feature::Features;

/// For each table of features, the weight of each feature.
static FILE: LazyLock<BTreeMap<String, BTreeMap<String, f32>>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("weights.json")).expect("weights.json is checked by the tests")
});

fn weight(table: &str, feature: &str) -> Option<f32> {
    FILE.get(table)?.get(feature).copied()
}

/// The file's weights for a table. A new feature has the weight 0 until the weights are fitted again.
pub(crate) fn fitted_weights<F: Features>() -> F {
    let mut weights = F::zeroed();
    for (feature, value) in F::ALL.iter().zip(weights.values_mut()) {
        *value = weight(F::NAME, feature.name).unwrap_or(0.0);
    }
    weights
}

/// A table's entry in the file, rounded to two decimals.
pub(crate) fn weights_by_name<F: Features>(weights: &F) -> (&'static str, BTreeMap<&'static str, f32>) {
    let rounded = weights.values().iter().map(|weight| (weight * 100.0).round() / 100.0);
    (F::NAME, F::ALL.iter().map(|feature| feature.name).zip(rounded).collect())
}

/// Describes each feature with its fitted weight. A network learns a correction to those weights, so it must be
/// trained again when any of this changes.
pub(crate) fn signatures<F: Features>() -> impl Iterator<Item = String> {
    F::ALL.iter().map(|feature| {
        format!("{} {} {:?} {:?}", F::NAME, feature.name, feature.scale, weight(F::NAME, feature.name))
    })
}
