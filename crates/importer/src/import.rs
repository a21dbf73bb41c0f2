//! Imports files into the store. One thread parses each file into a batch while another writes the previous batch.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tagcube_posts::XmlHeader;
use tagcube_store::{Batch, Changes, LOCAL_SOURCE, Mode, Scope, Store, Version};

use crate::error::{Error, Problem};
use crate::formats::{Document, LINK_LIST};
use crate::input::Input;
use crate::options::{ReadOptions, Visibility};
use crate::report::FileReport;
use crate::walk::{Found, walk, without_companions};

/// Files share a transaction for this long. A commit for each file would cost more than the writes, and a crash loses
/// at most this much work.
const TRANSACTION: Duration = Duration::from_secs(1);

/// A transaction does not stay open for a file that takes longer than this to read.
const IDLE_LIMIT: Duration = Duration::from_millis(100);

/// The channel between the threads is bounded in bytes: a large batch fills extra slots with `None`. Profiles differ in
/// size by a factor of 10,000, so a short queue of batches would stall at every large profile, and a long queue could
/// hold gigabytes.
const SLOTS: usize = 512;
const SLOT_BYTES: usize = 128 << 10;

/// Records between two reports of progress.
const STEP: u64 = 10_000;

/// What an imported file replaces in the store. Scraped profiles ignore this, and follow their own header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Replace {
    /// The file's records are merged with the stored posts.
    #[default]
    Nothing,
    /// The file replaces what earlier imports said about the posts in it.
    Posts,
    /// Like `Posts`, and previously imported posts that the files lack are withdrawn from the files' users.
    Everything,
}

/// How files are imported.
#[derive(Clone, Debug)]
pub struct ImportOptions {
    /// How the files are read.
    pub read: ReadOptions,
    /// The owner of a file that names none.
    pub user: String,
    /// That owner's source.
    pub user_source: String,
    /// What the files replace in the store.
    pub replace: Replace,
    /// The time in Unix seconds. Points and comments count as read then, unless their file says when they were.
    pub now: i64,
}

impl Default for ImportOptions {
    fn default() -> Self {
        let (user, user_source) = ("me".into(), LOCAL_SOURCE.into());
        Self { read: ReadOptions::default(), user, user_source, replace: Replace::Nothing, now: 0 }
    }
}

/// The result of importing one file.
#[derive(Debug)]
pub enum Outcome {
    /// The file was imported.
    Imported(Box<Imported>),
    /// The file was in a folder or an archive, and is not a bookmark export.
    Ignored(Error),
    /// The file was refused, and the store is unchanged.
    Failed(Error),
}

/// A file that was imported.
#[derive(Debug)]
pub struct Imported {
    /// The file's path, including its path inside any archive.
    pub file: String,
    /// Its format and its records.
    pub report: FileReport,
    /// The source and name of each user in it.
    pub owners: Vec<(String, String)>,
    /// The changes to the store.
    pub changes: Changes,
}

/// Imports files, folders, archives, or standard input if a path is `-`. Each file is imported completely or not at
/// all.
///
/// `progress` receives counts of records as they are read. `each` receives a file's outcome once the file is committed
/// or refused. An error comes from the store, and only the files reported before it have been imported.
pub fn import(
    store: &mut Store,
    paths: &[PathBuf],
    options: &ImportOptions,
    progress: impl Fn(u64) + Sync,
    each: impl FnMut(Outcome),
) -> Result<(), tagcube_store::Error> {
    let jobs = without_companions(paths).into_iter().map(|path| Job { path: path.clone(), profile: None });
    run(store, &jobs.collect::<Vec<_>>(), options, &progress, each)
}

pub struct Job {
    pub path: PathBuf,
    pub profile: Option<ProfileFile>,
}

/// A file in the folder of scraped profiles.
pub struct ProfileFile {
    pub source: String,
    /// Its path within that folder.
    pub key: String,
    pub stamp: String,
}

/// A file that has been read to its end.
struct Parsed<'a> {
    batch: Batch,
    report: FileReport,
    /// How many of its records are public by the rules for its format.
    public_records: u64,
    profile: Option<&'a ProfileFile>,
}

pub fn run<'a>(
    store: &mut Store,
    jobs: &'a [Job],
    options: &ImportOptions,
    progress: &(dyn Fn(u64) + Sync),
    each: impl FnMut(Outcome),
) -> Result<(), tagcube_store::Error> {
    let (sender, receiver) = mpsc::sync_channel(SLOTS);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut send = |found: Found<Parsed<'a>>| {
                let weight =
                    if let Found::Read { content, .. } = &found { content.batch.weight() } else { 0 };
                let fillers = std::iter::repeat_with(|| None).take(weight / SLOT_BYTES);
                let sent = [Some(found)].into_iter().chain(fillers).all(|slot| sender.send(slot).is_ok());
                if sent { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            jobs.iter().try_for_each(|job| {
                let mut parse = |document: Document| parse(document, job.profile.as_ref(), options, progress);
                walk(&Input::at(&job.path, options.read.max_bytes), &options.read, &mut parse, &mut send)
            })
        });
        write_all(store, receiver, options, each)
    })
}

fn parse<'a>(
    document: Document,
    profile: Option<&'a ProfileFile>,
    options: &ImportOptions,
    progress: &dyn Fn(u64),
) -> Result<Parsed<'a>, Problem> {
    let usual_source = profile.map_or(LOCAL_SOURCE, |profile| &profile.source);
    let mut batch = Batch::default();
    let (mut records, mut public_records) = (0, 0);
    let report = document.read(&options.read, &mut |record| {
        records += 1;
        public_records += u64::from(!record.post.private);
        if records % STEP == 0 {
            progress(STEP);
        }
        let (source, user) = match &record.user {
            Some(user) => (usual_source, user),
            None => (options.user_source.as_str(), &options.user),
        };
        let is_marked = record.post.private && !record.is_private_by_default;
        let version = Version { post: record.post, site: record.site, is_marked };
        Ok(batch.push(record.source.as_deref().unwrap_or(source), user, version)?)
    })?;
    progress(records % STEP);
    // An empty profile still has an owner, whose stored posts may have to be withdrawn.
    if let Some(XmlHeader { user: Some(user), source, .. }) = report.header.as_ref().filter(|_| records == 0)
    {
        batch.add_owner(options.read.source.as_deref().or(source.as_deref()).unwrap_or(usual_source), user);
    }
    let is_one_user = batch.owners().len() == 1;
    batch.user_id = report.header.as_ref().filter(|_| is_one_user).and_then(|header| header.id.clone());
    batch.made_at = report.header.as_ref().and_then(|header| header.update).unwrap_or(options.now);
    batch.has_only_links = report.format == LINK_LIST;
    batch.sort();
    Ok(Parsed { batch, report, public_records, profile })
}

fn write_all(
    store: &mut Store,
    slots: mpsc::Receiver<Option<Found<Parsed>>>,
    options: &ImportOptions,
    mut each: impl FnMut(Outcome),
) -> Result<(), tagcube_store::Error> {
    let next_file = |timeout| std::iter::from_fn(|| slots.recv_timeout(timeout).ok()).flatten().next();
    let mut cleared = HashSet::new();
    while let Some(first) = next_file(Duration::MAX) {
        let mut writer = store.writer()?;
        let started = Instant::now();
        let next = || (started.elapsed() < TRANSACTION).then(|| next_file(IDLE_LIMIT)).flatten();
        let mut outcomes = Vec::new();
        for found in std::iter::once(first).chain(std::iter::from_fn(next)) {
            outcomes.push(match found {
                Found::Read { file, content: mut parsed } => {
                    let mode = parsed.mode(options, &mut cleared);
                    if let ([(source, name)], Visibility::ByKindOfFile, Mode::Merge | Mode::Replace { .. }) =
                        (parsed.batch.owners(), options.read.visibility, mode)
                        && parsed.public_records > 0
                        && writer.keeps_imports_private(source, name)?
                    {
                        parsed.batch.is_private = true;
                        parsed.report.assumed_private = parsed.public_records;
                    }
                    let changes = writer.apply(&mut parsed.batch, mode)?;
                    if let Some(profile) = parsed.profile {
                        writer.remember_profile(&profile.key, &profile.stamp, &parsed.batch)?;
                    }
                    let owners = parsed.batch.owners().to_vec();
                    Outcome::Imported(Box::new(Imported { file, report: parsed.report, owners, changes }))
                }
                Found::Ignored(error) => Outcome::Ignored(error),
                Found::Failed(error) => Outcome::Failed(error),
            });
        }
        writer.commit()?;
        outcomes.into_iter().for_each(&mut each);
    }
    Ok(())
}

impl Parsed<'_> {
    /// Chooses how this file is applied to the store. `cleared` holds the users whose other posts this import has
    /// already withdrawn, so that a later part of their export only adds to the first part.
    fn mode(&mut self, options: &ImportOptions, cleared: &mut HashSet<(String, String)>) -> Mode {
        // A profile imported as private is treated as an ordinary import, so that the next crawl does not replace it.
        let is_private = matches!(options.read.visibility, Visibility::Own | Visibility::Private);
        let header = self.report.header.clone().filter(|_| !is_private).unwrap_or_default();
        let read_at = header.update;
        let profile = |scope| Mode::Profile { scope, read_at };
        match (header.complete, options.replace) {
            _ if header.gone => profile(Scope::Gone),
            (Some(true), _) => profile(Scope::Public),
            (Some(false), _) if let Some(window) = header.window => {
                self.batch.withdrawn_times.extend(window.withdrawn);
                profile(Scope::Window { since: window.since.unwrap_or(i64::MAX) })
            }
            (Some(false), _) => profile(Scope::Partial),
            (None, _) if self.profile.is_some() => profile(Scope::Partial),
            (None, Replace::Nothing) => Mode::Merge,
            (None, Replace::Posts) => Mode::Replace { complete: false, read_at },
            (None, Replace::Everything) => {
                for (at, owner) in self.batch.owners().to_vec().into_iter().enumerate() {
                    if !cleared.insert(owner) {
                        self.batch.spare(at);
                    }
                }
                Mode::Replace { complete: true, read_at }
            }
        }
    }
}
