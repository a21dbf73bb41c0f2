//! The text rules that search and ranking share, so that both agree on when two words are the same.
//!
//! Text is split into [`tokens`], each token is [`fold`]ed, and its [`stem`] joins singular and plural.
//!
//! ```
//! use tagcube_text::{fold, stem, words};
//!
//! let stems: Vec<String> = words("Cafés of Lyon").map(|word| stem(&fold(word)).into_owned()).collect();
//! assert_eq!(stems, ["cafe", "of", "lyon"]);
//! ```

mod domain;
mod fold;
mod language;
mod plural;
mod script;
mod tokens;

pub use domain::{hosting_platform, is_platform, registrable_domain, without_port};
pub use fold::{fold, lowercase};
pub use language::{Languages, is_not_english, language_code, title_language};
pub use plural::{other_forms, stem};
pub use script::{Script, is_unspaced, script_of, title_script};
pub use tokens::{tokens, words};

/// Raise this when a rule in this crate gives a different result. Every index and cache of text records the number,
/// and is rebuilt when it differs.
pub const RULES_VERSION: u32 = 2;
