//! Which config a command uses: the one that it names, the current folder's, or the user's own.

use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use tagcube_datadir::DEFAULT_FOLDER;
use tagcube_datadir::permissions::make_owner_only;

use crate::config::DEFAULT_CONFIG_FILE;
use crate::error::{Error, Invalid};
use crate::setup::write::{Setup, Template};

const NAME: &str = "tagcube";

/// The platform's per-user folders.
pub(super) fn user_folders() -> Result<impl BaseStrategy, Invalid> {
    choose_native_strategy().map_err(|_| Invalid::NoHome)
}

/// A config file, and the data folder if it is not the one that the file names.
pub struct Place {
    /// The config file, which need not exist yet.
    pub config: PathBuf,
    /// Overrides the config's `data`.
    pub data: Option<PathBuf>,
    /// The data folder that a new config names, unless that is the default.
    new_data: Option<PathBuf>,
}

impl Place {
    /// Where `start` works, given the command line's `--config` and `--data`.
    pub fn of(config: Option<&Path>, data: Option<&Path>) -> Result<Self, Invalid> {
        if is_chosen(config, data) {
            let (config, data) = (config.unwrap_or(DEFAULT_CONFIG_FILE.as_ref()), data.map(PathBuf::from));
            return Ok(Self { config: config.into(), new_data: data.clone(), data });
        }
        let folders = user_folders()?;
        let config = folders.config_dir().join(NAME).join(DEFAULT_CONFIG_FILE);
        Ok(Self { config, data: None, new_data: Some(folders.data_dir().join(NAME)) })
    }

    /// The config that any other command reads in place of `./pipeline.toml`: the named one, or else the one that
    /// `start` made, if nothing else is chosen.
    pub fn config_to_read(config: Option<&Path>, data: Option<&Path>) -> Option<PathBuf> {
        match is_chosen(config, data) {
            true => config.map(PathBuf::from),
            false => Self::of(None, None).ok().map(|place| place.config).filter(|file| file.exists()),
        }
    }

    /// Writes a config with the default sources, unless there is one. It has no contact, so nothing can be crawled yet.
    pub fn create_config(&self) -> Result<(), Error> {
        let setup = Setup { file: &self.config, data: self.new_data.clone(), contact: None };
        match setup.write(Template::DefaultSources, |_| {}) {
            // It may also have been written just now, by another process.
            Err(_) if self.config.exists() => Ok(()),
            // It will hold the contact address, and name the reader's manager.
            written => written.map(|_| make_owner_only(&self.config)),
        }
    }
}

/// Whether the flags or the current folder say where to work.
fn is_chosen(config: Option<&Path>, data: Option<&Path>) -> bool {
    let is_here = |name: &&str| Path::new(name).symlink_metadata().is_ok();
    config.or(data).is_some() || [DEFAULT_CONFIG_FILE, DEFAULT_FOLDER].iter().any(is_here)
}
