//! `tagcube import`.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use tagcube_importer::{ImportOptions, Imported, ReadOptions, Replace, Visibility};
use tagcube_service::ImportSummary;
use tagcube_store::Changes;

use super::read::ReadArgs;
use crate::context::Context;
use crate::exit::Exit;
use crate::import_messages;
use crate::output::{Cell, Report};
use crate::ui::count;

const COLUMNS: &[&str] = &["file", "format", "user", "records", "added", "updated", "unchanged", "skipped"];

/// Import bookmark exports, data sets or the scraped profiles
///
/// The format is detected from the content: the HTML, XML, JSON and CSV of browsers and bookmark managers,
/// tables, research data sets, JSON Lines and Parquet, also inside .gz and .zip. Each file is imported completely or
/// not at all, and importing it twice changes nothing. One person's export is private, whatever its
/// flags say. Collections are public: del.icio.us XML, data sets, and files that name several users.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tagcube import bookmarks.html\n  tagcube import hetrec2011-lastfm-2k.zip\n  \
    tagcube import dump.tsv --columns user=1,link=2,tag=3 --source dump"
)]
pub struct Import {
    /// Files, folders, or `-` for standard input [default: the scraped profiles]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The owner of files that name no user [default: the first of `me`]
    #[arg(long, value_name = "NAME", requires = "paths", value_parser = NonEmptyStringValueParser::new())]
    user: Option<String>,
    /// The source that the users belong to, and any links that are ids and not addresses [default: the file's own, else `local`]
    #[arg(long, value_name = "NAME", requires = "paths", value_parser = NonEmptyStringValueParser::new())]
    source: Option<String>,
    /// Make public the posts that the files do not mark as private
    #[arg(long, requires = "paths")]
    public: bool,
    /// Mark all the posts as private, which also hides them where they are stored as public
    #[arg(long, requires = "paths", conflicts_with = "public")]
    private: bool,
    /// Replace what earlier imports said about the posts in the files, instead of merging
    #[arg(long)]
    replace: bool,
    /// Like --replace, and also withdraw their users' other imported posts. Saved, synced and crawled posts stay
    #[arg(long, requires = "paths")]
    complete: bool,
    #[command(flatten)]
    read: ReadArgs,
}

impl Import {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let mut report = Report::open(context.format, COLUMNS, None)?;
        // A closed pipe must not stop the import half way.
        let mut printed = Ok(());
        let each = |imported: &Imported| {
            if printed.is_ok() {
                printed = print(&mut report, imported);
            }
        };
        let summary = match &self.paths[..] {
            [] => context.import_profiles(each),
            paths => context.import(paths, &self.options(context), each),
        };
        if summary.is_ok() || !report.is_empty() {
            printed = printed.and_then(|()| report.finish());
        }
        let summary = summary?;
        match summary.unchanged_profiles {
            _ if !self.paths.is_empty() => self.remark_on_owner(context, &summary),
            0 if summary.changes == Changes::default() => context.ui.note(
                "Nothing new among the scraped profiles. Name a file to import, or crawl with `tagcube run`.",
            ),
            0 => {}
            unchanged => context.ui.note(format!("{} had not changed.", count(unchanged, "profile"))),
        }
        import_messages::totals(&context.ui, &summary);
        let has_known_posts = summary.changes.updated + summary.changes.unchanged > 0;
        if self.replace && !self.complete && !self.paths.is_empty() && has_known_posts {
            context
                .ui
                .note("Any post that the files lack stays in the store; --complete withdraws those too.");
        }
        if summary.outcome == Exit::Done { printed.map(|()| Exit::Done) } else { Ok(summary.outcome) }
    }

    fn options(&self, context: &Context) -> ImportOptions {
        let (user, user_source) = context.account(self.user.as_deref());
        let visibility = match (self.public, self.private) {
            (_, true) => Visibility::Private,
            (true, _) => Visibility::Public,
            _ => Visibility::ByKindOfFile,
        };
        ImportOptions {
            read: ReadOptions { visibility, source: self.source.clone(), ..self.read.options() },
            now: tagcube_service::now(),
            user: user.into(),
            user_source: user_source.into(),
            replace: match (self.complete, self.replace) {
                (true, _) => Replace::Everything,
                (false, true) => Replace::Posts,
                (false, false) => Replace::Nothing,
            },
        }
    }

    /// Some exports, such as Pinboard's, name their owner. Someone who imports their own would expect it to belong to `me`.
    fn remark_on_owner(&self, context: &Context, summary: &ImportSummary) {
        let Some(owner) = summary.sole_user() else { return };
        let is_owner = |typed: &String| context.account(Some(typed)).0 == owner;
        match &self.user {
            Some(typed) if is_owner(typed) => {}
            Some(typed) => context.ui.warn(format!(
                "the posts belong to {owner}, whom the file names; `--user {typed}` is for files that name nobody"
            )),
            None if context.config.me.iter().any(is_owner) => {}
            None => context.ui.note(format!(
                "The posts belong to {owner}, whom the file names. Ask with `tagcube recommend {owner}`, or if that is \
                 you, add the name to `me` in pipeline.toml."
            )),
        }
    }
}

fn print(
    report: &mut Report,
    Imported { file, report: read, owners, changes }: &Imported,
) -> anyhow::Result<()> {
    let user = match &owners[..] {
        [(_, name)] => name.clone(),
        owners => count(owners.len(), "user"),
    };
    report.push(&[
        Cell::Text(file),
        Cell::Text(read.format),
        Cell::Text(&user),
        Cell::Count(read.records),
        Cell::Count(changes.added),
        Cell::Count(changes.updated),
        Cell::Count(changes.unchanged),
        Cell::Count(read.skipped + changes.forgotten + changes.outdated),
    ])
}
