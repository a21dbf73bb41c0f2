//! `tagcube forget`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context as _, bail};
use tagcube_store::{Lookup, People, Policy, Store};

use super::erase::erase;
use super::lock::LockedStore;
use crate::context::Context;
use crate::crawl;
use crate::output::{Cell, Report, printable};
use crate::ui::count;
use tagcube_datadir::swap;

/// Erase a person, and never crawl or import them again
///
/// Their posts, profile and crawl state go, the store is rewritten so that none of their bytes remain, and
/// the index is deleted. Recordings are not changed: those that hold them are printed, one on each line.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tagcube forget alice@pinboard --dry-run\n  tagcube forget alice@pinboard"
)]
pub struct Forget {
    /// `alice`, or `alice@pinboard` when several sources have an alice
    user: String,
    /// Show what would go, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Forget {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if !context.data.is_dir() {
            bail!("there is no data folder {}; name yours with --data", context.data.display());
        }
        if self.dry_run {
            return self.show(context);
        }
        let _no_backup = context.lock(&context.backup_lock_file(), "a backup or a `forget`")?;
        let mut locked = LockedStore::open(context)?;
        let accounts = self.accounts(context, &locked.store)?;
        let (mut holders, bar) = (recordings(context, &accounts)?, context.ui.spinner("rewriting the store"));
        swap::abandon(&context.data)?;
        for kept in swap::replaced(&context.data).into_iter().map(|folder| context.at(folder)) {
            // What a restore replaced may well be damaged.
            let erased = Store::open(&kept.store_file())
                .map_err(Into::into)
                .and_then(|mut store| erase(&kept, &mut store, &accounts));
            holders.extend(erased.is_err().then(|| kept.data.to_path_buf()));
        }
        let posts = erase(context, &mut locked.store, &accounts)
            .context("not all is erased yet, so run the same command again")?;
        drop(bar);

        for ((source, name), posts) in accounts.iter().zip(posts) {
            context.ui.note(format!("Forgot {name}@{source} and {}.", count(posts, "post")));
        }
        if !holders.is_empty() {
            context
                .ui
                .warn("these recordings or folders still hold their pages; delete them to erase those too:");
        }
        Ok(holders
            .iter()
            .try_for_each(|path| writeln!(io::stdout(), "{}", printable(&path.to_string_lossy())))?)
    }

    fn show(&self, context: &Context) -> anyhow::Result<()> {
        let mut report = Report::open(context.format, &["user", "what", "count"], None)?;
        let store = Store::open_existing(&context.store_file())?.map_or_else(Store::in_memory, Ok)?;
        let (accounts, crawled) = (self.accounts(context, &store)?, crawl::known_accounts(context)?);
        for account @ (source, name) in &accounts {
            let mut profiles = Vec::from_iter(
                store
                    .snapshot()?
                    .profile_paths(source, name)?
                    .iter()
                    .map(|path| context.profiles_dir().join(path)),
            );
            profiles
                .extend(crawl::profile_file(context, source, name).filter(|file| !profiles.contains(file)));
            let files = [
                ("profiles", profiles.iter().filter(|file| file.exists()).count() as u64),
                ("names in the crawl", crawled.contains(account).into()),
            ];
            for (what, number) in
                store.holdings(source, name)?.into_iter().chain(files).filter(|&(_, number)| number > 0)
            {
                report.push(&[
                    Cell::Text(&format!("{name}@{source}")),
                    Cell::Text(what),
                    Cell::Count(number),
                ])?;
            }
        }
        report.finish()?;
        for recording in recordings(context, &accounts)? {
            context.ui.note(format!("{} holds their pages, and would stay.", recording.display()));
        }
        context.ui.note("Nothing was changed. Without --dry-run all that goes for good, with the index, and they are never let in again.");
        Ok(())
    }

    /// The source and name of each spelling of the person. The typed one is last, so that the same command finishes an
    /// interrupted run.
    fn accounts(&self, context: &Context, store: &Store) -> anyhow::Result<Vec<(String, String)>> {
        let (source, name) = self.account(context, store)?;
        let mut names = crawl::spellings(context, &source, &name)?;
        names.extend(store.other_name(&source, &name)?);
        Ok(names.into_iter().chain([name]).map(|name| (source.clone(), name)).collect())
    }

    /// The source and name of someone who is stored, or only crawled so far, or else was forgotten before,
    /// so that an interrupted run can be repeated.
    fn account(&self, context: &Context, store: &Store) -> anyhow::Result<(String, String)> {
        let snapshot = store.snapshot()?;
        let people = People::new(&snapshot, &[], Policy::default())?;
        let mut others: Vec<_> = crawl::known_accounts(context)?.into_iter().collect();
        if let Err(Lookup::Unknown { .. }) = people.find_exactly(&self.user, &others) {
            for name in
                std::iter::once(self.user.as_str()).chain(self.user.rsplit_once('@').map(|(name, _)| name))
            {
                others.extend(store.forgotten_in(name)?.into_iter().map(|source| (source, name.to_owned())));
            }
        }
        Ok(people.find_exactly(&self.user, &others)?)
    }
}

fn recordings(context: &Context, accounts: &[(String, String)]) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for (source, name) in accounts {
        files.extend(crawl::recordings_of(context, source, name)?);
    }
    files.sort();
    files.dedup();
    Ok(files)
}
