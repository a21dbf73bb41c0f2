//! The command line's top level. Each command declares its own flags.

use clap::{CommandFactory, FromArgMatches};

use crate::context::{Context, Global};
use crate::exit::Exit;
use crate::{crawl, data, inbox, init, manual, rank, search, status, web};

/// Finds links you will like in other people's public bookmarks
#[derive(clap::Parser)]
#[command(
    name = "tagcube",
    version,
    max_term_width = 100,
    after_help = "Examples:\n  tagcube start\n  tagcube init --demo && tagcube run\n\n\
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
    Start(web::start::Start),
    Autostart(web::autostart::AutostartArgs),
    Init(init::Init),
    Run(crawl::run::Run),
    Harvest(crawl::harvest::Harvest),
    Scrape(crawl::scrape::Scrape),
    Status(status::Status),
    Today(inbox::today::Today),
    Search(search::SearchArgs),
    Open(inbox::open::Open),
    Save(inbox::save::Save),
    Dismiss(inbox::feedback::Dismiss),
    Mute(inbox::feedback::Mute),
    Follow(inbox::follow::Follow),
    Unfollow(inbox::follow::Unfollow),
    Interests(inbox::interests::Interests),
    Check(inbox::check::Check),
    Sync(crawl::sync::Sync),
    Duplicates(inbox::duplicates::Duplicates),
    Import(data::import::Import),
    Export(data::export::Export),
    Forget(data::forget::Forget),
    Backup(data::backup::Backup),
    Restore(data::backup::Restore),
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
    /// Parses the command line, with the commands grouped in `--help`.
    pub fn parse_grouped() -> Self {
        let mut arguments = Vec::from_iter(std::env::args_os());
        let is_search = |end: usize| {
            let matches = Self::command().ignore_errors(true).try_get_matches_from(&arguments[..=end]);
            matches.is_ok_and(|matches| matches.subcommand_name() == Some("search"))
        };
        if let Some(at) = (0..arguments.len()).find(|&at| arguments[at] == "search" && is_search(at)) {
            let words = arguments.split_off(at + 1);
            arguments.extend(words.into_iter().map(crate::search::with_exclusion_as_word));
        }
        let matches = manual::with_grouped_help(Self::command()).get_matches_from(arguments);
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub fn run(self) -> anyhow::Result<Exit> {
        let publishes = matches!(self.command, AnyCommand::Serve(_) | AnyCommand::Export(_));
        let context = || {
            let context = Context::new(&self.global)?;
            anyhow::Ok(Context { service: context.service.open(publishes)?, ..context })
        };
        match self.command {
            AnyCommand::Start(args) => args.run(&self.global)?,
            AnyCommand::Autostart(args) => args.run(&self.global)?,
            AnyCommand::Init(init) => return init.run(&self.global),
            AnyCommand::Run(args) => return args.run(&context()?),
            AnyCommand::Harvest(args) => return args.run(&context()?),
            AnyCommand::Scrape(args) => return args.run(&context()?),
            AnyCommand::Sync(args) => return args.run(&context()?),
            AnyCommand::Check(args) => return args.run(&context()?),
            AnyCommand::Open(args) => args.run(&context()?)?,
            AnyCommand::Save(args) => args.run(&context()?)?,
            AnyCommand::Search(args) => args.run(&context()?)?,
            AnyCommand::Today(args) => args.run(&context()?)?,
            AnyCommand::Dismiss(args) => args.run(&context()?)?,
            AnyCommand::Mute(args) => args.run(&context()?)?,
            AnyCommand::Follow(args) => args.run(&context()?)?,
            AnyCommand::Unfollow(args) => args.run(&context()?)?,
            AnyCommand::Interests(args) => args.run(&context()?)?,
            AnyCommand::Duplicates(args) => args.run(&context()?)?,
            AnyCommand::Import(args) => return args.run(&context()?),
            AnyCommand::Export(args) => return args.run(&context()?),
            AnyCommand::Status(args) => return args.run(&context()?),
            AnyCommand::Forget(args) => args.run(&context()?)?,
            AnyCommand::Backup(args) => args.run(&context()?)?,
            AnyCommand::Restore(args) => args.run(&Context::new(&self.global)?)?,
            AnyCommand::Index(args) => args.run(&context()?)?,
            AnyCommand::Recommend(args) => args.run(&context()?)?,
            AnyCommand::Similar(args) => args.run(&context()?)?,
            AnyCommand::SuggestTags(args) => args.run(&context()?)?,
            AnyCommand::Evaluate(args) => args.run(&context()?)?,
            AnyCommand::Stats(args) => args.run(&context()?)?,
            AnyCommand::Serve(args) => return args.run(&context()?),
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
    fn every_command_is_in_one_group_of_the_help() {
        let help = manual::with_grouped_help(Args::command()).render_help().to_string();
        for name in Args::command().get_subcommands().map(clap::Command::get_name) {
            assert_eq!(
                help.lines().filter(|line| line.starts_with(&format!("  {name} "))).count(),
                1,
                "{name}"
            );
        }
    }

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
