//! The config file, `pipeline.toml`. docs/config.md describes each key.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use tagcube_datadir::{DEFAULT_FOLDER, Moment};
use tagcube_gate::{Login, Secret};
use tagcube_sites::{Account, AccountConfig, MANAGERS, Source, SourceConfig, Span};
use url::Url;

use crate::browsers::account::BrowserAccount;
use crate::browsers::kinds::{BROWSERS, Browser};
use crate::error::Invalid;

/// The config that is read when none is named.
pub const DEFAULT_CONFIG_FILE: &str = "pipeline.toml";

/// The contents of a config file.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "docs/config.md describes the keys")]
pub struct Config {
    /// The file that this was read from, if any.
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
    pub pages: PagesConfig,
    pub follow: FollowConfig,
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

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FollowConfig {
    /// Addresses or files. `None` means the default catalogues.
    pub catalogues: Option<Vec<String>>,
}

/// The settings for requests to sites that people choose, as opposed to the config's sources.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PagesConfig {
    pub hosts: Vec<Host>,
    pub delay: Span,
    /// Whether runs also check the bookmarks of `me`.
    pub check: bool,
}

/// A host with an optional port, written with or without a scheme.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Host(pub Url);

impl TryFrom<String> for Host {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let address = if text.contains("://") { text.clone() } else { format!("http://{text}") };
        let url = address.parse().ok().filter(|url: &Url| url.has_host() && url.path() == "/");
        url.map(Self)
            .ok_or_else(|| format!("`{text}` is not a host; write one like nas.lan or 127.0.0.1:8080"))
    }
}

impl Default for PagesConfig {
    fn default() -> Self {
        Self { hosts: Vec::new(), delay: Span(Duration::from_secs(5)), check: false }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            file: None,
            data: DEFAULT_FOLDER.into(),
            contact: None,
            me: vec!["me".into()],
            sets_me: false,
            // Long enough for a daily run to be missed once, and the next to be a little late.
            stale_after: Span(Duration::from_hours(50)),
            cube: CubeConfig::default(),
            text: TextConfig::default(),
            pages: PagesConfig::default(),
            follow: FollowConfig::default(),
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
    /// Reads the named file. With no name, reads [`DEFAULT_CONFIG_FILE`] if it exists, or else returns the defaults.
    pub fn load(named: Option<&Path>) -> Result<Self, Invalid> {
        let default_file = Some(Path::new(DEFAULT_CONFIG_FILE)).filter(|file| file.exists());
        let Some(file) = named.or(default_file) else { return Ok(Self::default()) };
        let text =
            std::fs::read_to_string(file).map_err(|error| Invalid::UnreadableConfig(file.into(), error))?;
        Self::parse(file, &text)
    }

    /// Parses the text of a config file.
    pub(crate) fn parse(file: &Path, text: &str) -> Result<Self, Invalid> {
        let config =
            toml::from_str(text).map_err(|error| Invalid::Config(file.into(), explain(&error, text)))?;
        let sets_me = text.parse().is_ok_and(|keys: toml::Table| keys.contains_key("me"));
        let config = Self { file: Some(file.into()), sets_me, ..config };
        if config.cube.half_life.is_some_and(|span| span.0.as_secs() == 0) {
            return Err(config.invalid("half_life must be at least 1s; leave it out for no decay"));
        }
        Ok(config)
    }

    /// Checks the sources and the accounts, which loading leaves to the jobs that use them.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.all_sources().and_then(|_| self.managers_and_browsers()).map(drop)
    }

    /// Resolves a path in the config, which is relative to the config file.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(path)
    }

    /// Validates and returns all sources. There may be none.
    pub fn all_sources(&self) -> Result<Vec<Source>, Invalid> {
        let mut names = HashSet::new();
        let check = |written: &SourceConfig| {
            let invalid =
                |problem: &dyn Display| self.invalid(format!("source `{}`: {problem}", written.name));
            if !names.insert(written.name.to_lowercase()) {
                return Err(invalid(&"another source has this name; give each its own"));
            }
            let source =
                Source::new(written, &self.resolve(Path::new(""))).map_err(|error| invalid(&error))?;
            Ok(source.at_time(Moment::now().seconds()))
        };
        self.sources.iter().map(check).collect()
    }

    /// The source with this name, or all sources if no name is given. Fails if that leaves none.
    pub fn sources_to_crawl(&self, name: Option<&str>) -> Result<Vec<Source>, Invalid> {
        let mut sources = self.all_sources()?;
        let names = sources.iter().map(Source::name).collect::<Vec<_>>().join(", ");
        sources.retain(|source| name.is_none_or(|name| source.name() == name));
        match name {
            _ if self.sources.is_empty() => Err(Invalid::NoSources),
            Some(name) if sources.is_empty() => {
                Err(self.invalid(format!("it has no source `{name}`; it has {names}")))
            }
            _ => Ok(sources),
        }
    }

    /// Validates all accounts, and returns those with a bookmark manager. There may be none.
    pub fn all_accounts(&self) -> Result<Vec<Account>, Invalid> {
        Ok(self.managers_and_browsers()?.0)
    }

    /// Validates and returns all accounts.
    pub(crate) fn managers_and_browsers(&self) -> Result<(Vec<Account>, Vec<BrowserAccount>), Invalid> {
        let (mut names, mut has_save_target) = (HashSet::new(), false);
        let (mut managers, mut browsers) = (Vec::new(), Vec::new());
        let manager_kinds: Vec<&str> = MANAGERS.iter().map(|manager| manager.spec().name).collect();
        for written in &self.accounts {
            let invalid =
                |problem: &dyn Display| self.invalid(format!("account `{}`: {problem}", written.name));
            if !names.insert(written.name.to_lowercase()) {
                return Err(invalid(&"another account has this name; give each its own"));
            } else if let Some(browser) = Browser::of_kind(&written.kind) {
                let account = BrowserAccount::new(written, browser, &self.resolve(Path::new("")));
                browsers.push(account.map_err(|error| invalid(&error))?);
            } else if !manager_kinds.contains(&&*written.kind) {
                let kinds = [manager_kinds, BROWSERS.iter().map(|browser| browser.kind).collect()].concat();
                let (kind, kinds) = (&written.kind, kinds.join("`, `"));
                return Err(invalid(&format!("unknown kind `{kind}`, expected one of `{kinds}`")));
            } else if written.save_here && std::mem::replace(&mut has_save_target, true) {
                return Err(invalid(&"only one account can have `save_here`"));
            } else {
                managers.push(Account::new(written).map_err(|error| invalid(&error))?);
            }
        }
        Ok((managers, browsers))
    }

    fn invalid(&self, problem: impl Into<String>) -> Invalid {
        Invalid::Config(self.file.clone().unwrap_or_default(), problem.into())
    }
}

/// A source's login, if both of its environment variables are set.
pub fn login(source: &Source) -> Option<Login> {
    let [user, key] = source.login_variables.as_ref()?;
    let value = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    Some(Login { origin: source.base.origin(), secret: Secret::Basic(value(user)?, value(key)?) })
}

/// Whether a contact address can go into an HTTP header.
pub fn is_valid_contact(contact: &str) -> bool {
    !contact.is_empty() && !contact.contains(char::is_control)
}

/// The parser's own message quotes the offending line. That line is omitted if it may contain a secret.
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
