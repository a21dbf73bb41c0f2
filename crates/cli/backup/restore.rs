//! `tagcube restore`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, bail};
use tagcube_gate::{CrawlDb, StateError};
use tagcube_harvester::Roster;
use tagcube_importer::profile_stamp;
use tagcube_posts::format_time;
use tagcube_store::{Error, Store};

use super::archive::Archive;
use crate::context::Context;
use crate::data::erase::erase;
use crate::dataset::now;
use crate::exit::TryLater;
use crate::ui::count;
use tagcube_datadir::{Lock, swap};

/// A query, or a small index in the background, is over in this time.
const PATIENCE: Duration = Duration::from_secs(3);

/// Put a backup in the place of the data folder's content, all or nothing
///
/// The file is checked first, and what it replaces is kept under `replaced/` in the data folder. People who have been
/// forgotten since stay out, revoked keys stay revoked, and posts that were made private stay private. Stop the server and any crawl first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube restore /var/backups/tagcube.zip")]
pub struct Restore {
    /// What `tagcube backup` wrote
    file: PathBuf,
}

/// What the backup has, and is not brought back.
struct LeftOut {
    people: usize,
    keys: u64,
    /// Posts that were public in the backup.
    private_posts: u64,
}

impl Restore {
    /// `context` has no share of the folder's lock.
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (data, spinner) = (&context.data, context.ui.spinner("restoring"));
        let failed = || format!("cannot restore {}, and nothing is changed", self.file.display());
        let mut archive = Archive::open(&self.file).with_context(failed)?;
        archive.check().with_context(failed)?;
        let busy = || {
            TryLater(format!(
                "another tagcube is using {}; stop the server and any crawl, and try again",
                data.display()
            ))
        };
        let _alone = Lock::take(&data.folder_lock(), PATIENCE).with_context(failed)?.ok_or_else(busy)?;
        // An import that made the folder has no share of that lock.
        let _import = context.lock(&context.store_lock_file(), "an import")?;

        let LeftOut { people, keys, private_posts } =
            prepare(context, &mut archive).inspect_err(|_| drop(swap::abandon(data))).with_context(failed)?;
        let time = format_time(now()).to_string().replace(['-', ':'], "");
        let kept = swap::commit(data, &time).inspect_err(|_| drop(swap::abandon(data)));
        let kept = kept.with_context(|| {
            format!("the restore did not end; make room in {}, and run it again", data.display())
        })?;
        drop(spinner);

        let mut notes = vec![format!("Restored the backup of {}.", format_time(archive.manifest.made))];
        notes.extend(
            (people > 0).then(|| format!("Left out: {}, forgotten since.", count(people, "account"))),
        );
        notes.extend((keys > 0).then(|| format!("Left out: {}, revoked since.", count(keys, "key"))));
        notes.extend((private_posts > 0).then(|| {
            format!(
                "Not published again: {}, made private or withdrawn by a site since.",
                count(private_posts, "post")
            )
        }));
        notes.extend(kept.map(|kept| {
            format!("What it replaced is in {}; delete that once you are sure.", kept.display())
        }));
        context.ui.note(notes.join("\n"));
        Ok(())
    }
}

/// Unpacks, checks and upgrades the files.
fn prepare(old: &Context, archive: &mut Archive) -> anyhow::Result<LeftOut> {
    let new = &old.at(swap::prepare(&old.data)?);
    archive.unpack(&new.data)?;
    let (mut store, crawl) = (new.open_store()?, CrawlDb::open(&new.crawl_file())?);
    store.check()?;
    if let Some(damage) = crawl.damage()? {
        bail!("its crawl.db is damaged ({damage})");
    }
    let mut stamps = Vec::new();
    for (path, file) in
        archive.manifest.files.iter().filter_map(|file| Some((file.name.strip_prefix("profiles/")?, file)))
    {
        stamps.push([path.into(), file.stamp.clone(), profile_stamp(&new.data.join(&file.name).metadata()?)]);
    }
    store.restamp_profiles(&stamps)?;
    keep_promises(new, &mut store, &crawl, old)
}

/// Holds the unpacked files to what has been forgotten, revoked, made private and asked for by hosts since the backup.
fn keep_promises(
    new: &Context,
    store: &mut Store,
    crawl: &CrawlDb,
    old: &Context,
) -> anyhow::Result<LeftOut> {
    // Damage is the usual reason for a restore. Both files know who was forgotten and what was revoked, so
    // one is enough.
    let of_store = Store::open_existing(&old.store_file())
        .and_then(|old| old.map(|old| Ok((old.obligations()?, store.keep_private(&old)?))).transpose());
    let of_store = unless_damaged(old, "store.db", of_store, |error| {
        matches!(error, Error::Damaged(_) | Error::Foreign(_))
    })?;
    let (of_store, kept_private) = of_store.unzip();
    let mut kept_private = kept_private.unwrap_or_default();
    kept_private += store.keep_private_by_log(&old.store_file())?;
    use_newer_profiles(&kept_private.outdated_profiles, old, new)?;
    let of_crawl = old.crawl_file().exists().then(|| {
        let old = CrawlDb::open(&old.crawl_file())?;
        Ok((old.carry_over()?, HashSet::<_>::from_iter(Roster::new(&old).accounts()?)))
    });
    let of_crawl = unless_damaged(old, "crawl.db", of_crawl.transpose(), StateError::is_damage)?;
    let mut keys = of_store.as_ref().map_or(Ok(0), |obligations| store.take_on(obligations))?;
    of_crawl.iter().try_for_each(|(obligations, _)| crawl.apply_carry_over(obligations))?;
    keys += store.end_keys(&crawl.revoked_keys()?)?;

    // The crawl refuses a name in any case, so a namesake whom it still has is someone else.
    let roster = Roster::new(crawl);
    let is_gone_from_crawl = |source: &str, name: &str| {
        let is_missing =
            of_crawl.as_ref().is_some_and(|(_, names)| !names.contains(&(source.into(), name.into())));
        anyhow::Ok(is_missing && roster.is_forgotten(source, name)?)
    };
    let mut forgotten = BTreeSet::new();
    for [source, id, name] in store.identities()? {
        if store.is_forgotten(&source, &id)? || (of_store.is_none() && is_gone_from_crawl(&source, &id)?) {
            forgotten.extend([(source.clone(), id), (source, name)]);
        }
    }
    for (source, name) in roster.accounts()? {
        if store.is_forgotten(&source, &name)? || is_gone_from_crawl(&source, &name)? {
            forgotten.insert((source, name));
        }
    }
    let before = store.identities()?.len();
    erase(new, store, &Vec::from_iter(forgotten))?;
    Ok(LeftOut { people: before - store.identities()?.len(), keys, private_posts: kept_private.posts })
}

/// The scraper adds new posts to the profile that it has, so the backup's would publish a withdrawn post again.
fn use_newer_profiles(paths: &[String], old: &Context, new: &Context) -> std::io::Result<()> {
    // The paths come from the backup, and must not lead out of the folder.
    let is_inside =
        |path: &&String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    paths.iter().filter(is_inside).try_for_each(|path| {
        tagcube_datadir::unless_missing(
            std::fs::copy(old.profiles_dir().join(path), new.profiles_dir().join(path)).map(drop),
        )
    })
}

/// Any other failure, as of a full disk, ends the restore. Going on would bring back people who were forgotten.
fn unless_damaged<T, E>(
    old: &Context,
    file: &str,
    read: Result<Option<T>, E>,
    is_damage: fn(&E) -> bool,
) -> Result<Option<T>, E> {
    if read.as_ref().is_err_and(is_damage) {
        old.ui.warn(format!(
            "the present {file} is damaged; if the other database is too, repeat each later `forget` and `key --revoke`"
        ));
        return Ok(None);
    }
    read
}
