//! The command line's top level. Each group of commands declares its own flags.

use clap::CommandFactory;

use crate::config::Config;
use crate::context::{Context, Global};
use crate::exit::Exit;
use crate::{accounts, backup, crawl, data, inbox, manual, rank, search, status, web};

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
    command: AnyCommand,
    #[command(flatten)]
    global: Global,
}

#[derive(clap::Subcommand)]
enum AnyCommand {
    Init(crawl::Init),
    #[command(flatten)]
    Crawl(crawl::CrawlCommand),
    Status(status::Status),
    Today(inbox::Today),
    Search(search::SearchArgs),
    Save(accounts::Save),
    Dismiss(inbox::Dismiss),
    Mute(inbox::Mute),
    Sync(accounts::Sync),
    Import(data::import::Import),
    Export(data::export::Export),
    Forget(data::forget::Forget),
    Backup(backup::Backup),
    Restore(backup::Restore),
    Index(rank::index::IndexArgs),
    Recommend(rank::recommend::RecommendArgs),
    Similar(rank::similar::SimilarArgs),
    SuggestTags(rank::suggest::SuggestArgs),
    Evaluate(rank::evaluate::EvaluateArgs),
    Stats(web::stats::StatsArgs),
    Serve(web::serve::ServeArgs),
    Key(web::key::KeyArgs),
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  tagcube completions bash > ~/.local/share/bash-completion/completions/tagcube"
    )]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  tagcube man > ~/.local/share/man/man1/tagcube.1")]
    Man,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let publishes = matches!(self.command, AnyCommand::Serve(_) | AnyCommand::Export(_));
        let context = || {
            let context = crate::upgrade::upgraded(Context::new(&self.global)?, publishes)?;
            context.record_me()?;
            anyhow::Ok(context)
        };
        match self.command {
            AnyCommand::Init(init) => return crawl::init(init, &self.global),
            AnyCommand::Crawl(command) => return command.run(&context()?),
            AnyCommand::Sync(args) => return args.run(&context()?),
            AnyCommand::Save(args) => args.run(&context()?)?,
            AnyCommand::Search(args) => args.run(&context()?)?,
            AnyCommand::Today(args) => args.run(&context()?)?,
            AnyCommand::Dismiss(args) => args.run(&context()?)?,
            AnyCommand::Mute(args) => args.run(&context()?)?,
            AnyCommand::Import(args) => return args.run(&context()?),
            AnyCommand::Export(args) => return args.run(&context()?),
            AnyCommand::Status(args) => return args.run(&context()?),
            AnyCommand::Forget(args) => args.run(&context()?)?,
            AnyCommand::Backup(args) => args.run(&context()?)?,
            AnyCommand::Restore(args) => {
                args.run(&Context::with_config(&self.global, Config::load(self.global.config.as_deref())?))?
            }
            AnyCommand::Index(args) => args.run(&context()?)?,
            AnyCommand::Recommend(args) => args.run(&context()?)?,
            AnyCommand::Similar(args) => args.run(&context()?)?,
            AnyCommand::SuggestTags(args) => args.run(&context()?)?,
            AnyCommand::Evaluate(args) => args.run(&context()?)?,
            AnyCommand::Stats(args) => args.run(&context()?)?,
            AnyCommand::Serve(args) => return args.run(context()?),
            AnyCommand::Key(args) => args.run(&context()?)?,
            AnyCommand::Completions { shell } => manual::completions(Self::command(), shell)?,
            AnyCommand::Man => manual::man_page(&Self::command())?,
        }
        Ok(Exit::Done)
    }
}

#[cfg(test)]
mod tests {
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
