//! Renaming the feeds that earlier releases named by their addresses, before any command can show such a name.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::time::Duration;

use anyhow::{Context as _, bail};
use tagcube_gate::CrawlDb;
use tagcube_harvester::{FormerName, Profiles, Roster};
use tagcube_sites::kind_named;
use tagcube_store::{LOCAL_SOURCE, Store};

use crate::context::Context;
use crate::crawl::{existing_db, feed_names};
use crate::data::erase::erase;
use crate::data::removals::apply_removals;
use crate::exit::TryLater;
use crate::ui::count;
use tagcube_datadir::Lock;

/// How long to wait for another command that is doing the same.
const PATIENCE: Duration = Duration::from_secs(60);

/// Renames such feeds if there are any, and gives the context with their new names in `me`. In a read-only folder they
/// keep their names, and only a command that `publishes` names to other people is refused.
pub fn upgraded(mut context: Context, publishes: bool) -> anyhow::Result<Context> {
    // A crawl.db that cannot be read is reported by the commands that need it.
    let Ok(Some(db)) = existing_db(&context) else { return Ok(context) };
    let Ok(mut former) = FormerName::all(&db) else { return Ok(context) };
    let unsettled = waiting(&context, &former);
    if !unsettled.is_empty() && is_read_only(&context) {
        if publishes && unsettled.iter().any(|(user, is_feed)| *is_feed && user.name.contains(['/', '?'])) {
            bail!(
                "the names of feeds in {} still show their addresses, and this account cannot rename them. \
                 Run `tagcube status` once as the folder's owner",
                context.data.display()
            );
        }
    } else if !unsettled.is_empty() {
        rename_feeds(&context, &db).context("cannot rename the feeds of an earlier release")?;
        former = FormerName::all(&db)?;
    }
    let me = context.config.me.iter().map(|typed| current_name(&context, typed, &former));
    context.config.me = me.collect::<anyhow::Result<_>>()?;
    Ok(context)
}

fn is_read_only(context: &Context) -> bool {
    Lock::take(&context.store_lock_file(), Duration::ZERO).is_err_and(|error| {
        matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
    })
}

/// The names that can be settled now, each with whether it is a feed's. The kind of a source that has left the config
/// is known from its profiles.
fn waiting<'a>(context: &Context, former: &'a [FormerName]) -> Vec<(&'a FormerName, bool)> {
    let unsettled = || former.iter().filter(|user| user.new_name.is_none());
    let mut waiting = Vec::new();
    for source in unsettled().map(|user| &user.source).collect::<HashSet<_>>() {
        let (users, profiles) =
            (|| unsettled().filter(|user| user.source == *source), Profiles::new(&context.data, source));
        let configured = context.config.sources.iter().find(|config| config.name == *source);
        let kind_in_profile =
            |user: &FormerName| kind_named(&profiles.read(&user.name).ok()??.header.kind?).ok();
        if let Some(kind) = configured.map(|config| config.kind).or_else(|| users().find_map(kind_in_profile))
        {
            waiting.extend(users().map(|user| (user, kind.spec().has_secret_addresses)));
        }
    }
    waiting
}

/// The store comes first and the roster last, so that the next command finishes what a crash has interrupted.
fn rename_feeds(context: &Context, db: &CrawlDb) -> anyhow::Result<()> {
    let _lock = Lock::take(&context.store_lock_file(), PATIENCE)?
        .ok_or_else(|| TryLater("an import is running; try again when it has finished".into()))?;
    let (former, names) = (FormerName::all(db)?, feed_names(context, db)?);
    let (mut store, mut renamed) = (Store::open(&context.store_file())?, 0_u64);
    for (user, is_feed) in waiting(context, &former) {
        let (source, new_name) = (&user.source, names.name(&user.address));
        if !is_feed || new_name == user.name {
            user.keep(db)?;
        } else if store.is_forgotten(source, &new_name)? || Roster::new(db).is_forgotten(source, &new_name)? {
            // A backup from before the upgrade has brought back a feed that was forgotten after it.
            erase(context, &mut store, &[(source.clone(), user.name.clone())])?;
        } else {
            store.rename_account(source, &user.name, &new_name)?;
            user.rename(db, &Profiles::new(&context.data, source), &new_name)?;
            renamed += 1;
        }
    }
    if renamed > 0 {
        // A profile that cannot be imported is reported by the next import.
        apply_removals(context, &mut store)?;
        tagcube_importer::import_profiles(&mut store, &context.profiles_dir(), |_| {}, drop)?;
        context.ui.note(format!(
            "Renamed {}, so that no name shows a feed's path or query.",
            count(renamed, "feed")
        ));
    }
    Ok(())
}

/// What an entry of `me` means now.
fn current_name(context: &Context, typed: &str, former: &[FormerName]) -> anyhow::Result<String> {
    let is_meant =
        |user: &&FormerName| typed == user.name || typed == format!("{}@{}", user.name, user.source);
    let Some(FormerName { source, name, new_name: Some(new_name), .. }) = former.iter().find(is_meant) else {
        return Ok(typed.into());
    };
    // A name without a source means the local account, if an import has made one.
    if typed == name
        && let Some(store) = Store::open_existing(&context.store_file())?
    {
        let accounts = store.snapshot()?.accounts()?;
        if accounts.iter().any(|account| account.source == LOCAL_SOURCE && account.name == typed) {
            return Ok(typed.into());
        }
    }
    Ok(format!("{new_name}@{source}"))
}
