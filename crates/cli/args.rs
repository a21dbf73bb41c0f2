//! The command line's top level. Each group of commands declares its own flags.

use std::path::PathBuf;

use crate::output::Format;
use crate::{crawl, data, manual, rank, web};

/// Finds links you will like in other people's public bookmarks
#[derive(clap::Parser)]
#[command(
    name = "tagcube",
    version,
    max_term_width = 100,
    after_help = "Example:\n  tagcube init --demo && tagcube run\n\n\
        Exit status: 0 done, 1 failed, 2 wrong usage or config, 75 try again later."
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options", next_display_order = 900)]
pub struct Global {
    /// The config file [default: ./pipeline.toml, if it exists]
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
    /// Leave only errors on stderr
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Init(crawl::Init),
    #[command(flatten)]
    Crawl(crawl::Command),
    #[command(flatten)]
    Data(data::Command),
    #[command(flatten)]
    Rank(rank::Command),
    #[command(flatten)]
    Web(web::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_an_example_of_itself() {
        let root = Args::command();
        root.clone().debug_assert();
        for command in root.get_subcommands() {
            let help = command.clone().render_help().to_string();
            let name = command.get_name();
            assert!(help.contains("Example") && help.contains(&format!("  tagcube {name}")), "{name}");
        }
    }
}
