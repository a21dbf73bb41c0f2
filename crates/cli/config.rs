//! pipeline.toml.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use tagcube_sites::{AccountConfig, SourceConfig, Span};

use crate::exit::Usage;

pub const DEFAULT_FILE: &str = "pipeline.toml";

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The file this came from, if any.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    pub data: PathBuf,
    pub contact: Option<String>,
    pub me: Vec<String>,
    /// Whether the file sets `me`, as opposed to leaving it at its default.
    #[serde(skip)]
    pub sets_me: bool,
    pub stale_after: Span,
    pub cube: CubeConfig,
    pub text: TextConfig,
    #[serde(rename = "source")]
    pub sources: Vec<SourceConfig>,
    #[serde(rename = "account")]
    pub accounts: Vec<AccountConfig>,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CubeConfig {
    pub fold_case: bool,
    pub include_private: bool,
    pub half_life: Option<Span>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextConfig {
    pub model: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            file: None,
            data: "tagcube-data".into(),
            contact: None,
            me: vec!["me".into()],
            sets_me: false,
            // A daily run may come late, or be missed once.
            stale_after: Span(Duration::from_hours(50)),
            cube: CubeConfig::default(),
            text: TextConfig::default(),
            sources: Vec::new(),
            accounts: Vec::new(),
        }
    }
}

impl Default for CubeConfig {
    fn default() -> Self {
        Self { fold_case: true, include_private: false, half_life: None }
    }
}

impl Config {
    /// Reads `named`, else the default file if there is one, else gives the defaults.
    pub fn load(named: Option<&Path>) -> Result<Self, Usage> {
        let file = match named {
            Some(file) => file,
            None if Path::new(DEFAULT_FILE).exists() => Path::new(DEFAULT_FILE),
            None => return Ok(Self::default()),
        };
        let name = file.display();
        let text = std::fs::read_to_string(file).map_err(|error| {
            Usage(format!("cannot read {name}: {error}. It must be a UTF-8 file; `tagcube init` writes one"))
        })?;
        let config: Self =
            toml::from_str(&text).map_err(|error| Usage(format!("{name}: {}", explain(&error, &text))))?;
        if config.cube.half_life.is_some_and(|span| span.0.as_secs() == 0) {
            return Err(Usage(format!("{name}: half_life must be at least 1s; leave it out for no decay")));
        }
        let sets_me = text.parse().is_ok_and(|keys: toml::Table| keys.contains_key("me"));
        Ok(Self { file: Some(file.to_owned()), sets_me, ..config })
    }

    /// Where a path written in the config leads: it is relative to the file.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(path)
    }
}

/// The parser's own message quotes the line, which must not happen to one with a secret that was put there by mistake.
fn explain(error: &toml::de::Error, text: &str) -> String {
    let line =
        error.span().map_or(0, |span| text[..text.floor_char_boundary(span.start)].matches('\n').count());
    let key =
        text.lines().nth(line).and_then(|line| line.split('=').next()).unwrap_or_default().to_lowercase();
    match ["token", "secret", "password", "api_key"].iter().any(|word| key.contains(word)) {
        true => format!("line {}: {}", line + 1, error.message()),
        false => error.to_string().trim_end().to_owned(),
    }
}
