//! The operator's own account with a manager: an `[[account]]` table of pipeline.toml, checked.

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

/// Someone is waiting for the answer, and a save that is put off is sent by the next `sync`.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Some give all bookmarks in one answer.
const TIMEOUT: Duration = Duration::from_secs(120);

/// An `[[account]]` table, as it is written.
#[expect(missing_docs, reason = "each field is a key that docs/config.md explains")]
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AccountConfig {
    pub name: String,
    pub kind: String,
    pub url: Option<Address>,
    pub token_env: String,
    #[serde(default)]
    pub save_here: bool,
}

/// An account that is ready to be asked.
pub struct Account {
    /// Its name in the config.
    pub name: String,
    /// The facts about its manager.
    pub spec: ManagerSpec,
    /// What its gate may reach, and how slowly. It never records.
    pub site: Site,
    /// The environment variable that holds the token.
    pub token_variable: String,
    /// Whether saves go there.
    pub save_here: bool,
    manager: &'static dyn Manager,
    base: Url,
}

impl Account {
    /// The account that a table describes.
    pub fn new(written: &AccountConfig) -> Result<Self, ConfigError> {
        Self::checked(written).map_err(ConfigError)
    }

    fn checked(
        AccountConfig { name, kind, url, token_env, save_here }: &AccountConfig,
    ) -> Result<Self, String> {
        let manager = *MANAGERS.iter().find(|manager| manager.spec().name == kind).ok_or_else(|| {
            let names: Vec<&str> = MANAGERS.iter().map(|manager| manager.spec().name).collect();
            format!("unknown kind `{kind}`, expected one of `{}`", names.join("`, `"))
        })?;
        let spec = manager.spec();
        let base = url.as_ref().map(|url| url.0.clone()).or_else(|| spec.home?.parse().ok());
        let base: Url = base.ok_or_else(|| format!("kind `{kind}` needs `url`, the server's address"))?;
        // None of these messages quotes the value, which may be the token itself.
        let is_variable = !token_env.starts_with(|c: char| c.is_ascii_digit())
            && !token_env.is_empty()
            && token_env.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_source_name(name) {
            return Err("a name has up to 64 letters, digits, `-`, `_` and `.`".into());
        } else if !is_variable {
            return Err("`token_env` is the name of an environment variable, never the token itself".into());
        } else if !base.username().is_empty() || base.password().is_some() || base.query().is_some() {
            return Err(
                "`url` is the server's address alone; the token goes in the variable of `token_env`".into()
            );
        }
        let usual = Site::new(&format!("account {name}"), base.clone());
        let site =
            Site { delay: spec.delay, max_backoff: LONGEST_WAIT, timeout: TIMEOUT, own_site: true, ..usual };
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

    /// What the store knows it by. An account that is pointed at another server has not lost its bookmarks.
    pub fn id(&self) -> String {
        digest(format!("{}\n{}\n{}", self.name, self.spec.name, self.base))[..16].to_owned()
    }

    /// See [`Manager::version`].
    pub async fn version(&self, gate: &Gate, token: &str) -> Result<Option<String>, PageError> {
        self.manager.version(&self.api(gate, token)).await
    }

    /// All that could be read, and why not more.
    pub async fn read(&self, gate: &Gate, token: &str) -> (Bookmarks, Result<(), PageError>) {
        let mut found = Bookmarks::default();
        let ended = self.manager.read(&self.api(gate, token), &mut found).await;
        found.posts.retain(is_importable);
        (found, ended)
    }

    /// Sends it a save. After a failure, the same call finishes the job.
    pub async fn add(&self, gate: &Gate, token: &str, post: &Post) -> Result<Outcome, PageError> {
        deliver(&self.api(gate, token), post).await
    }

    fn api<'a>(&'a self, gate: &'a Gate, token: &'a str) -> Api<'a> {
        Api { gate, manager: self.manager, base: &self.base, token }
    }
}
