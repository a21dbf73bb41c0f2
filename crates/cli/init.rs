//! `tagcube init`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tagcube_service::{DEFAULT_CONFIG_FILE, ReaderSetup, Setup, Template};
use tagcube_sites::{KINDS, SiteKind, kind_named};

use crate::context::Global;
use crate::exit::Exit;
use crate::ui::{Ui, count};
use crate::{events, import_messages};

const DEMO_CONFIG: &str = include_str!("../../pipeline.toml");
const DEMO_RECORDING: &[u8] = include_bytes!("../../fixtures/demo.warc.gz");
const DEMO_FILE: &str = "demo.warc.gz";

/// Create a config file, pipeline.toml. No existing file is overwritten
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagcube init --like bookmarks.html --contact mailto:me@example.org\n  tagcube init --demo\n  tagcube init --kind shaarli"
)]
pub struct Init {
    /// Import your bookmark export, and set up the sources that need no key. This makes no request
    #[arg(long, value_name = "FILE", conflicts_with_all = ["demo", "kind"])]
    like: Option<PathBuf>,
    /// How a site's owner can reach you, such as mailto:me@example.org
    #[arg(long, conflicts_with = "demo")]
    contact: Option<String>,
    /// Set up a made-up site, replayed from a recording, so that no network is needed
    #[arg(long, conflicts_with = "kind")]
    demo: bool,
    /// Set up this kind of site, with notes on its terms and its settings
    #[arg(long, default_value = KINDS[0].spec().name, value_parser = kinds())]
    kind: &'static dyn SiteKind,
}

fn kinds() -> impl TypedValueParser<Value = &'static dyn SiteKind> {
    PossibleValuesParser::new(KINDS.iter().map(|kind| kind.spec().name)).try_map(|name| kind_named(&name))
}

impl Init {
    pub fn run(self, global: &Global) -> anyhow::Result<Exit> {
        let (file, ui) =
            (global.config.as_deref().unwrap_or(Path::new(DEFAULT_CONFIG_FILE)), Ui::new(global.quiet));
        let demo_config = DEMO_CONFIG.replace("fixtures/demo.warc.gz", DEMO_FILE);
        let template = match &self.like {
            Some(export) => Template::Reader(export),
            None if self.demo => Template::Demo(&demo_config, DEMO_FILE, DEMO_RECORDING),
            None => Template::Site(self.kind),
        };
        let setup = Setup { file, data: global.data.clone(), contact: self.contact.as_deref() };
        let next = match setup.write(template, events::printer(ui.clone()))? {
            Some(ReaderSetup { import, sources, topics, sites, .. }) => {
                import_messages::totals(&ui, &import);
                if import.outcome != Exit::Done {
                    return Ok(Exit::Failed);
                }
                format!(
                    ". It reads {}.\nNothing from your bookmarks is sent to them: the {} and {} found there are commented \
                     out, for you to turn on.\n{} tagcube run --max-time 1m",
                    sources.join(", "),
                    count(topics.len(), "topic"),
                    count(sites.len(), "site"),
                    if self.contact.is_some() { "Next:" } else { "Fill in `contact` there, and then:" }
                )
            }
            None if self.demo => format!(" and {DEMO_FILE}, a made-up site. Next: tagcube run"),
            None if self.contact.is_some() => ". Read it, fill in the source, and then: tagcube run".into(),
            None => ". Read it, fill in `contact` and the source, and then: tagcube run".into(),
        };
        let flag =
            global.config.as_ref().map_or(String::new(), |file| format!(" --config {}", file.display()));
        ui.note(format!("Wrote {}{next}{flag}", file.display()));
        Ok(Exit::Done)
    }
}
