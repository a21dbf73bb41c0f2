//! Options whose value is one of a few names, each of which stands for a value of a library's type.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// A parser for the names in `choices`, which help and shell completions list.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (impl Into<PossibleValue>, T)>,
) -> impl TypedValueParser<Value = T> {
    let (names, values): (Vec<PossibleValue>, Vec<T>) =
        choices.into_iter().map(|(name, value)| (name.into(), value)).unzip();
    PossibleValuesParser::new(names.clone()).try_map(move |typed| {
        names.iter().position(|name| name.matches(&typed, false)).map(|at| values[at]).ok_or("unknown value")
    })
}
