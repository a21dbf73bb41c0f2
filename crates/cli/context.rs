//! What every command starts from: the global flags, and the service that they select.

use std::path::PathBuf;

use derive_more::Deref;
use tagcube_datadir::ServerAddress;
use tagcube_datadir::permissions::declare_output_public;
use tagcube_service::{Config, Error, Place, Service};
use tagcube_web::PublicUrl;

use crate::events;
use crate::output::Format;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options", next_display_order = 900)]
pub struct Global {
    /// The config file [default: ./pipeline.toml, or else that of `tagcube start`]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The data folder [default: the config's `data`, else tagcube-data]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// How results are printed
    #[arg(long, global = true, value_enum, default_value_t = Format::Table)]
    pub format: Format,
    /// Treat private posts as public
    #[arg(long, global = true)]
    pub include_private: bool,
    /// Print only errors on stderr
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

/// A service, and how to print what it does.
#[derive(Clone, Deref)]
pub struct Context {
    #[deref]
    pub service: Service,
    pub format: Format,
    pub ui: Ui,
}

impl Context {
    /// Reads the config, but does not [open](Service::open) the data folder.
    pub fn new(global: &Global) -> Result<Self, Error> {
        let file = Place::config_to_read(global.config.as_deref(), global.data.as_deref());
        let (mut config, ui) = (Config::load(file.as_deref())?, Ui::new(global.quiet));
        config.cube.include_private |= global.include_private;
        let service = Service::new(config, global.data.clone(), events::printer(ui.clone()));
        Ok(Self { service, format: global.format, ui })
    }

    /// The address that --public-url gave, or else that of the server which is running on the data folder.
    pub fn public_url(&self, given: Option<&PublicUrl>) -> Option<PublicUrl> {
        given.cloned().or_else(|| ServerAddress::read(&self.data)?.parse().ok())
    }

    /// The server that a feed links to. Atom needs an address even if no server is running.
    pub fn public_url_for_feed(&self, given: Option<&PublicUrl>) -> anyhow::Result<PublicUrl> {
        self.public_url(given).map_or_else(|| PublicUrl::USUAL.parse().map_err(anyhow::Error::msg), Ok)
    }

    /// Declares that the command's output comes only from the index or from visible posts. Other accounts may then read
    /// its output files, unless --include-private has made private posts visible.
    pub fn share_output(&self) {
        if !self.config.cube.include_private {
            declare_output_public();
        }
    }
}
