//! Writing a new config file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use tagcube_datadir::DEFAULT_FOLDER;
use tagcube_sites::SiteKind;

use super::like::{ReaderSetup, default_sources, toml_value};
use crate::config::{Config, is_valid_contact};
use crate::error::{Error, Invalid, Outcome};
use crate::event::Event;
use crate::service::Service;

/// A config file to create. No existing file is ever overwritten.
pub struct Setup<'a> {
    /// The config file.
    pub file: &'a Path,
    /// The data folder, if it is not the default one.
    pub data: Option<PathBuf>,
    /// How a site's owner can reach the operator.
    pub contact: Option<&'a str>,
}

/// What a new config starts with.
pub enum Template<'a> {
    /// The sources that need no key, for the reader whose bookmark export this is. The export is imported.
    Reader(&'a Path),
    /// The sources that need no key, for the set-up of `start` to complete.
    DefaultSources,
    /// A source of this kind, to be filled in.
    Site(&'static dyn SiteKind),
    /// A complete config, and the name and content of the recording that it replays.
    Demo(&'a str, &'a str, &'a [u8]),
}

impl Setup<'_> {
    /// Writes the config, without making any request. For [`Template::Reader`] it returns what was found in the export;
    /// if the export could not be imported, no config is written.
    pub fn write(
        &self,
        template: Template,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Option<ReaderSetup>, Error> {
        if self.contact.is_some_and(|contact| !is_valid_contact(contact.trim())) {
            Err(Invalid::Contact)?;
        }
        // Checked first, so that a refusal leaves nothing half done.
        require_absent(self.file)?;
        match template {
            Template::Reader(export) => {
                let config = Config { file: Some(self.file.into()), ..Config::default() };
                let reader = ReaderSetup::import(&Service::new(config, self.data.clone(), listener), export)?;
                if reader.import.outcome == Outcome::Done {
                    create(self.file, self.header(&reader.me)? + &reader.tables())?;
                }
                return Ok(Some(reader));
            }
            Template::DefaultSources => {
                create(self.file, self.header(&["me".into()])? + &default_sources(&[]))?
            }
            Template::Site(kind) => {
                create(self.file, self.header(&["me".into()])? + "\n" + kind.spec().template)?
            }
            Template::Demo(config, name, recording) => {
                let path = self.file.with_file_name(name);
                if fs::read(&path).ok().as_deref() != Some(recording) {
                    require_absent(&path).and_then(|()| create(&path, recording))?;
                }
                create(self.file, config)?;
            }
        }
        Ok(None)
    }

    /// The top-level keys of the config.
    fn header(&self, me: &[String]) -> Result<String, Error> {
        let data = self.data.as_deref().map(std::path::absolute).transpose()?;
        let data = data.map_or(DEFAULT_FOLDER.into(), |data| data.to_string_lossy().into_owned());
        let contact = self.contact.map_or("# contact = \"mailto:you@example.org\"".into(), |contact| {
            format!("contact = {}", toml_value(contact.trim()))
        });
        let (data, me) = (format!("data = {}", toml_value(&data)), format!("me = {}", toml_value(me)));
        Ok(format!(include_str!("header.toml"), contact = contact, data = data, me = me))
    }
}

fn require_absent(path: &Path) -> Result<(), Error> {
    if path.symlink_metadata().is_ok() { Err(Error::Exists(path.into())) } else { Ok(()) }
}

fn create(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        // A partly written file is removed, because it would block the next attempt.
        File::create_new(path)?.write_all(content.as_ref()).inspect_err(|_| drop(fs::remove_file(path)))
    };
    write().map_err(|error| Error::Write(path.into(), error))
}
