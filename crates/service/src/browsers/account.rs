//! An `[[account]]` whose `kind` is a browser.

use std::path::{Path, PathBuf};

use tagcube_gate::digest;
use tagcube_sites::{AccountConfig, is_source_name};

use super::kinds::Browser;
use super::profiles::{bookmark_files, is_profile, profiles_in};

/// A validated account. Its profile need not exist.
#[derive(Clone, Debug)]
pub struct BrowserAccount {
    pub name: String,
    pub browser: &'static Browser,
    /// `None` means the browser's default profile.
    pub path: Option<PathBuf>,
}

impl BrowserAccount {
    /// A relative `path` starts at `config_folder`.
    pub fn new(
        config: &AccountConfig,
        browser: &'static Browser,
        config_folder: &Path,
    ) -> Result<Self, String> {
        if !is_source_name(&config.name) {
            return Err("`name` may have up to 64 letters, digits, `-`, `_` and `.`".into());
        } else if config.save_here {
            let name = browser.name;
            return Err(format!(
                "tagcube only reads {name}'s bookmarks and cannot add to them, so remove `save_here`. Saves are kept in tagcube"
            ));
        } else if config.url.is_some() || !config.token_env.is_empty() {
            return Err("a browser needs no `url` or `token_env`; `path` can name a profile's folder".into());
        }
        let resolve = |path: &PathBuf| match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => config_folder.join(path),
        };
        Ok(Self { name: config.name.clone(), browser, path: config.path.as_ref().map(resolve) })
    }

    /// The files that may hold the account's bookmarks. There are none if its profile cannot be found.
    pub fn files(&self) -> Vec<PathBuf> {
        let family = self.browser.family;
        let first = |browser, roots: &[PathBuf]| Some(profiles_in(browser, roots).into_iter().next()?.path);
        let profile = match &self.path {
            Some(file) if file.is_file() => return Vec::from_iter(file.canonicalize()),
            Some(folder) if is_profile(family, folder) => Some(folder.clone()),
            Some(root) => first(self.browser, std::slice::from_ref(root)),
            None => first(self.browser, &self.browser.roots()).or_else(|| {
                // Many people call Chromium by Chrome's name.
                let chromium = Browser::of_kind("chromium").filter(|_| self.browser.kind == "chrome")?;
                first(chromium, &chromium.roots())
            }),
        };
        let profile = profile.and_then(|profile| profile.canonicalize().ok());
        profile.map_or_else(Vec::new, |profile| bookmark_files(family, &profile))
    }

    /// The id in the store of one of [`Self::files`]. Each file is an origin of its own, so its bookmarks stay if it goes
    /// missing, or if the account comes to mean another profile.
    pub fn id(&self, file: &Path) -> String {
        digest(format!("{}\n{}", self.name, file.display()))[..16].to_owned()
    }
}
