//! The settings of rankers: typed structs that are parsed from `NAME[:key=value,…]`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::Error;
use crate::index::Index;

/// A ranker's settings, from which a `Scorer` is prepared for one index.
pub(crate) trait RankerConfig<Scorer>: Send + Sync {
    /// Does the work that all profiles share.
    fn prepare(&self, index: &Index) -> Scorer;

    /// Whether the ranker is fast enough for the web: preparing it and one query take at most linear time in the
    /// cube's size.
    fn is_interactive(&self) -> bool {
        true
    }

    /// Why these settings make no sense together.
    fn conflict(&self) -> Option<&'static str> {
        None
    }
}

/// Declares a ranker's config. Each field has a type, a default and a parser. With `if condition`, the setting is
/// accepted only when the condition on earlier fields holds. The field's name is its key.
macro_rules! config {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty = $default:expr, $reader:expr $(, if $when:expr)?;)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            pub(crate) fn read(_options: &mut $crate::config::Options) -> Result<Self, $crate::error::Error> {
                $(
                    let given = if [$($when)?].contains(&false) { None } else { _options.get(stringify!($field), $reader)? };
                    let $field: $type = given.unwrap_or($default);
                )*
                Ok(Self { $($field,)* })
            }
        }
    };
}
pub(crate) use config;

/// Declares a type that holds any one of these configs, and gives each config its name. The first is the default.
macro_rules! rankers {
    ($(#[$doc:meta])* $any:ident: $scorer:ty { $($name:literal => $config:ty,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, derive_more::Display)]
        #[display("{}", self.text)]
        pub struct $any {
            text: String,
            config: std::sync::Arc<dyn $crate::config::RankerConfig<$scorer>>,
        }

        impl $any {
            /// Every ranker's name, the default first.
            pub fn names() -> impl Iterator<Item = &'static str> {
                [$($name),+].into_iter()
            }

            /// Whether it is cheap enough to run for anyone who asks, whatever the cube's size.
            pub fn is_interactive(&self) -> bool {
                self.config.is_interactive()
            }
        }

        impl std::str::FromStr for $any {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let mut options = $crate::config::Options::parse(text, &[$($name),+])?;
                let readers: &[fn(&mut $crate::config::Options) -> Result<Self, Self::Err>] =
                    &[$(|options| <$config>::read(options).map(Self::from)),+];
                let config = readers[options.position](&mut options)?.config;
                options.finish(config.conflict())?;
                Ok(Self { text: text.to_owned(), config })
            }
        }

        $(impl From<$config> for $any {
            fn from(config: $config) -> Self {
                Self { text: format!("{config:?}"), config: std::sync::Arc::new(config) }
            }
        })+
    };
}
pub(crate) use rankers;

/// The settings that someone wrote for one ranker.
pub(crate) struct Options<'a> {
    ranker: &'static str,
    /// The ranker's position among the known names.
    pub position: usize,
    given: Vec<(&'a str, &'a str)>,
    asked: Vec<&'a str>,
}

impl<'a> Options<'a> {
    pub fn parse(text: &'a str, known: &[&'static str]) -> Result<Self, Error> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let position = known.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        let position = position.ok_or_else(|| Error::unknown("ranker", name, known.iter().copied()))?;
        let mut options = Self { ranker: known[position], position, given: Vec::new(), asked: Vec::new() };
        for setting in settings.split(',').filter(|setting| !setting.trim().is_empty()) {
            let Some((key, value)) = setting.split_once('=') else {
                return Err(options
                    .invalid(format!("`{setting}` needs a value; write settings as key=value,key=value")));
            };
            if options.given.iter().any(|&(given, _)| given == key.trim()) {
                return Err(options.invalid(format!("`{}` is set twice", key.trim())));
            }
            options.given.push((key.trim(), value.trim()));
        }
        Ok(options)
    }

    pub fn get<T>(&mut self, key: &'static str, reader: impl ValueReader<T>) -> Result<Option<T>, Error> {
        self.asked.push(key);
        let read = |&(_, value): &(&str, &str)| {
            reader(value).map_err(|wanted| self.invalid(format!("`{key}` must be {wanted}, not `{value}`")))
        };
        self.given.iter().find(|&&(given, _)| given == key).map(read).transpose()
    }

    /// Fails if the settings conflict, or if one of them is not a key of this ranker.
    pub fn finish(self, conflict: Option<&str>) -> Result<(), Error> {
        match (conflict, self.given.iter().find(|(key, _)| !self.asked.contains(key))) {
            (Some(conflict), _) => Err(self.invalid(conflict)),
            (_, None) => Ok(()),
            (_, Some((key, _))) if self.asked.is_empty() => {
                Err(self.invalid(format!("unknown setting `{key}`; it has none")))
            }
            (_, Some((key, _))) => Err(Error::unknown("setting", key, self.asked.iter().copied())),
        }
    }

    fn invalid(&self, problem: impl Display) -> Error {
        Error::Invalid(format!("{}: {problem}", self.ranker))
    }
}

/// Parses a value. The error describes what the value must be.
pub(crate) trait ValueReader<T>: Fn(&str) -> Result<T, String> {}

impl<T, F: Fn(&str) -> Result<T, String>> ValueReader<T> for F {}

pub(crate) fn flag() -> impl ValueReader<bool> {
    choice([("true", true), ("false", false)])
}

pub(crate) fn choice<T: Copy, const N: usize>(choices: [(&'static str, T); N]) -> impl ValueReader<T> {
    move |value: &str| {
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
        found
            .map(|&(_, choice)| choice)
            .ok_or_else(|| format!("one of {}", choices.map(|(name, _)| name).join(", ")))
    }
}

pub(crate) fn number<T: FromStr + PartialOrd + Display>(range: RangeInclusive<T>) -> impl ValueReader<T> {
    move |value: &str| {
        let number = value.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("a number from {} to {}", range.start(), range.end()))
    }
}

/// For a field that is `None` unless it is given.
pub(crate) fn optional<T>(reader: impl ValueReader<T>) -> impl ValueReader<Option<T>> {
    move |value: &str| reader(value).map(Some)
}
