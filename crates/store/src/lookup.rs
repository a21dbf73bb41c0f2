//! The errors of looking up a user by name.

/// Why a typed name did not identify a user. Someone whose posts are all private is never suggested as a
/// correction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Lookup {
    /// Nobody has this name.
    #[error("there is no user `{typed}`{}", suggestion(nearest))]
    Unknown {
        /// The name that was asked for.
        typed: String,
        /// Names with a similar spelling, closest first.
        nearest: Vec<String>,
    },
    /// Several sources have a user of this name.
    #[error("several sources have a user `{typed}`; name {}", choice(typed, choices))]
    Ambiguous {
        /// The name that was asked for.
        typed: String,
        /// Their full names.
        choices: Vec<String>,
    },
    /// The `me` setting has a name without a source, and several sources have a user of that name.
    #[error(
        "`me` has the name `{typed}`, which several sources have; in the config, write {}",
        choice(typed, choices)
    )]
    AmbiguousMe {
        /// The name in the setting.
        typed: String,
        /// The full names that it may mean.
        choices: Vec<String>,
    },
}

fn suggestion(nearest: &[String]) -> String {
    match nearest {
        [] => "; check the spelling, and that this is the right data folder".into(),
        _ => format!("; the nearest names are {}", nearest.join(", ")),
    }
}

fn choice(typed: &str, choices: &[String]) -> String {
    match choices {
        [] => format!("it as {typed}@SOURCE"),
        _ => format!("one of {}", choices.join(", ")),
    }
}
