//! The operator's own account with a bookmark manager, built from an `[[account]]` table of pipeline.toml.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use tagcube_gate::{Gate, Site, digest};
use tagcube_posts::Post;
use url::Url;

use crate::config::{Address, is_source_name};
use crate::delivery::{Outcome, deliver};
use crate::document::PageError;
use crate::manager::{Api, Bookmarks, Manager, ManagerSpec};
use crate::managers::MANAGERS;
use crate::pages::is_importable;
use crate::source::ConfigError;

/// Short, because a person is waiting for the command, and the next `sync` sends any save that had to be
/// postponed.
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// Long, because some managers return all bookmarks in one response.
const TIMEOUT: Duration = Duration::from_secs(120);

/// An `[[account]]` table, before validation.
#[expect(missing_docs, reason = "each field is a key that docs/config.md explains")]
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AccountConfig {
    pub name: String,
    pub kind: String,
    pub url: Option<Address>,
    pub path: Option<PathBuf>,
    #[serde(default)]
    pub token_env: String,
    #[serde(default)]
    pub save_here: bool,
}

/// A validated account.
pub struct Account {
    /// Its name in the config.
    pub name: String,
    /// Its manager's limits and defaults.
    pub spec: ManagerSpec,
    /// The host and rate limit for its gate. An account's requests are never recorded.
    pub site: Site,
    /// The environment variable that holds the token.
    pub token_variable: String,
    /// Whether saved links are sent to this account.
    pub save_here: bool,
    manager: &'static dyn Manager,
    base: Url,
}

impl Account {
    /// Validates a table of the config.
    pub fn new(config: &AccountConfig) -> Result<Self, ConfigError> {
        Self::checked(config).map_err(ConfigError)
    }

    fn checked(config: &AccountConfig) -> Result<Self, String> {
        let AccountConfig { name, kind, url, path, token_env, save_here } = config;
        let manager = MANAGERS.iter().find(|manager| manager.spec().name == kind);
        let manager = *manager.ok_or_else(|| format!("`{kind}` is not a bookmark manager"))?;
        let spec = manager.spec();
        let base = url.as_ref().map(|url| url.0.clone()).or_else(|| spec.home?.parse().ok());
        let base: Url = base.ok_or_else(|| format!("kind `{kind}` needs `url`, the server's address"))?;
        // These messages never quote the value, because it may be the token itself.
        let is_variable_name = !token_env.starts_with(|c: char| c.is_ascii_digit())
            && token_env.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_source_name(name) {
            return Err("`name` may have up to 64 letters, digits, `-`, `_` and `.`".into());
        } else if path.is_some() {
            return Err("`path` is only for browsers; this kind has a `url`".into());
        } else if token_env.is_empty() {
            return Err(format!(
                "kind `{kind}` needs `token_env`, the name of the variable that holds the token"
            ));
        } else if !is_variable_name {
            return Err(
                "`token_env` must be the name of an environment variable, never the token itself".into()
            );
        } else if !base.username().is_empty() || base.password().is_some() || base.query().is_some() {
            return Err(
                "`url` must be the server's address alone; put the token in the environment variable that `token_env` names".into()
            );
        }
        let defaults = Site::new(&format!("account {name}"), base.clone());
        let site = Site {
            delay: spec.delay,
            max_backoff: MAX_BACKOFF,
            timeout: TIMEOUT,
            own_site: true,
            ..defaults
        };
        Ok(Self {
            name: name.clone(),
            spec,
            site,
            token_variable: token_env.clone(),
            save_here: *save_here,
            manager,
            base,
        })
    }

    /// The account's id in the store. It includes the server's address, so that pointing the account at another
    /// server does not make the old bookmarks look deleted.
    pub fn id(&self) -> String {
        digest(format!("{}\n{}\n{}", self.name, self.spec.name, self.base))[..16].to_owned()
    }

    /// See [`Manager::version`].
    pub async fn version(&self, gate: &Gate, token: &str) -> Result<Option<String>, PageError> {
        self.manager.version(&self.api(gate, token)).await
    }

    /// Downloads the bookmarks. If a request fails, returns the bookmarks read so far together with the error.
    pub async fn read(&self, gate: &Gate, token: &str) -> (Bookmarks, Result<(), PageError>) {
        let mut found = Bookmarks::default();
        let result = self.manager.read(&self.api(gate, token), &mut found).await;
        found.posts.retain(is_importable);
        (found, result)
    }

    /// Sends a saved link to the manager. After a failure, calling it again finishes the job.
    pub async fn add(&self, gate: &Gate, token: &str, post: &Post) -> Result<Outcome, PageError> {
        deliver(&self.api(gate, token), post).await
    }

    fn api<'a>(&'a self, gate: &'a Gate, token: &'a str) -> Api<'a> {
        Api { gate, manager: self.manager, base: &self.base, token }
    }
}
