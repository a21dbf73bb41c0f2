//! `tagcube import`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;
use indicatif::ProgressBar;
use tagcube_importer::{ImportOptions, Imported, Outcome, ReadOptions, Replace, Visibility};
use tagcube_store::Changes;

use super::lock::{LockedStore, store_failure};
use super::read::ReadArgs;
use super::removals::apply_removals;
use super::summary::Summary;
use crate::context::Context;
use crate::exit::{Exit, TryLater};
use crate::output::{Cell, Report};
use crate::ui::count;

const COLUMNS: &[&str] = &["file", "format", "user", "records", "added", "updated", "unchanged", "skipped"];

/// Put bookmark exports, data sets or the scraped profiles into the store
///
/// The format is known from the content: the HTML, XML, JSON and CSV of browsers and bookmark managers,
/// tables, research data sets, JSON Lines and Parquet, also inside .gz and .zip. Each file goes in whole or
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
    /// The owner of files that name none [default: the first of `me`]
    #[arg(long, value_name = "NAME", requires = "paths", value_parser = NonEmptyStringValueParser::new())]
    user: Option<String>,
    /// The source of the users and of plain ids [default: the file's own, else `local`]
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
    /// As --replace, and withdraw their users' other imported posts. Saved, synced and crawled posts stay
    #[arg(long, requires = "paths")]
    complete: bool,
    #[command(flatten)]
    read: ReadArgs,
}

impl Import {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let mut report = Report::open(context.format, COLUMNS, None)?;
        let mut locked = LockedStore::open(context)?;
        let mut summary = Summary::new(&context.ui);
        // A closed pipe must not stop the import half way.
        let mut printed = Ok(());
        let each = |outcome: Outcome| {
            if let Some(imported) = summary.take(outcome).filter(|_| printed.is_ok()) {
                printed = print(&mut report, &imported);
            }
        };
        let bar = context.ui.spinner("importing");
        let unread = if self.paths.is_empty() {
            apply_removals(context, &mut locked.store)?;
            tagcube_importer::import_profiles(
                &mut locked.store,
                &context.profiles_dir(),
                progress(&bar),
                each,
            )
            .map(Some)
        } else {
            let options = self.options(context);
            tagcube_importer::import(&mut locked.store, &self.paths, &options, progress(&bar), each)
                .map(|()| None)
        };
        drop(bar);
        let printed = printed.and_then(|()| report.finish());
        match unread.map_err(store_failure)? {
            Some(0) if summary.changes == Changes::default() => context.ui.note(
                "Nothing new among the scraped profiles. Name a file to import, or crawl with `tagcube run`.",
            ),
            Some(0) => {}
            Some(unread) => context.ui.note(format!("{} had not changed.", count(unread, "profile"))),
            None => self.remark_on_owner(context, &summary),
        }
        summary.print_totals();
        let has_met_posts = summary.changes.updated + summary.changes.unchanged > 0;
        if self.replace && !self.complete && !self.paths.is_empty() && has_met_posts {
            context
                .ui
                .note("Any post that the files lack stays in the store; --complete withdraws those too.");
        }
        if summary.exit == Exit::Done { printed.map(|()| Exit::Done) } else { Ok(summary.exit) }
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
            user: user.into(),
            user_source: user_source.into(),
            replace: match (self.complete, self.replace) {
                (true, _) => Replace::Everything,
                (false, true) => Replace::Posts,
                (false, false) => Replace::Nothing,
            },
        }
    }

    /// Someone who imports their own Pinboard export does not expect it to belong to anyone but `me`.
    fn remark_on_owner(&self, context: &Context, summary: &Summary) {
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

/// Imports the profiles that have changed, for `run`, and says what came from where. It prints nothing on stdout.
pub fn import_profiles(context: &Context) -> anyhow::Result<Exit> {
    let (mut summary, mut by_source) = (Summary::new(&context.ui), BTreeMap::<String, (u64, u64)>::new());
    let bar = context.ui.spinner("importing");
    let imported = LockedStore::open(context).and_then(|mut locked| {
        apply_removals(context, &mut locked.store)?;
        let each = |outcome| {
            let Some(imported) = summary.take(outcome).filter(|imported| imported.changes.added > 0) else {
                return;
            };
            for (source, _) in imported.owners.into_iter().take(1) {
                let (posts, users) = by_source.entry(source).or_default();
                (*posts, *users) = (*posts + imported.changes.added, *users + 1);
            }
        };
        tagcube_importer::import_profiles(&mut locked.store, &context.profiles_dir(), progress(&bar), each)
            .map_err(store_failure)
    });
    drop(bar);
    let Changes { added, updated, withdrawn, .. } = summary.changes;
    summary.print_made_public();
    context
        .ui
        .note(format!("Imported {}; {updated} updated, {withdrawn} withdrawn.", count(added, "new post")));
    for (source, (posts, users)) in by_source.iter().filter(|_| context.config.sources.len() > 1) {
        context.ui.note(format!("  {source}: {} of {}", count(*posts, "post"), count(*users, "user")));
    }
    match imported {
        Ok(_) => Ok(summary.exit),
        // The profiles keep, so a crawl can go on beside someone's long import.
        Err(busy) if busy.is::<TryLater>() => {
            context.ui.warn(busy);
            Ok(summary.exit.max(Exit::TryLater))
        }
        Err(error) => Err(error),
    }
}

/// Imports a person's own export, in private whatever its format. Gives the source and name of each user in it.
pub fn import_export(context: &Context, file: &Path) -> anyhow::Result<Option<Vec<(String, String)>>> {
    let (mut locked, mut summary, mut owners) =
        (LockedStore::open(context)?, Summary::new(&context.ui), Vec::new());
    let read = ReadOptions { visibility: Visibility::Own, ..ReadOptions::default() };
    let (bar, options) =
        (context.ui.spinner("importing"), ImportOptions { read, ..ImportOptions::default() });
    let each =
        |outcome| owners.extend(summary.take(outcome).into_iter().flat_map(|imported| imported.owners));
    tagcube_importer::import(&mut locked.store, &[file.to_owned()], &options, progress(&bar), each)
        .map_err(store_failure)?;
    drop(bar);
    owners.sort();
    owners.dedup();
    summary.print_totals();
    Ok((summary.exit == Exit::Done).then_some(owners))
}

fn progress(bar: &ProgressBar) -> impl Fn(u64) + Sync {
    |records| {
        bar.inc(records);
        bar.set_message(count(bar.position(), "record"));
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
