//! `evaluate --save-split`: an experiment as tables, without the posts that `export` would hold back.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Context as _;
use tagcube_evaluation::Experiment;
use tagcube_posts::Record;
use tagcube_recommender::{AnyId, Cube, LinkId, UserId};
use tagcube_store::{ExportPolicy, People};

use super::split_folder::{self, CANDIDATES, TARGETS, TEST, TRAIN, Table, VALIDATION};
use crate::output::{Cell, Format, Report};
use crate::ui::Ui;
use tagcube_datadir::permissions::create_output_folder;

/// A post that is not written: its user's name, and its link's source and address.
type HeldBack = (String, String, String);

/// `tests` are the records of `--test`.
pub fn held_back(
    people: &People,
    mut tests: Vec<Record>,
    policy: ExportPolicy,
) -> anyhow::Result<Vec<HeldBack>> {
    tests.retain(|record| policy.holds_back(record.post.private, record.site).is_some());
    let attributed = |Record { source, user, post, .. }| {
        let (user, source) = people.attribute(user.as_deref(), source.as_deref().unwrap_or_default());
        (user, source, post.link)
    };
    let mut held_back: Vec<HeldBack> = tests.into_iter().map(attributed).collect();
    for person in people.everyone() {
        for account in &person.accounts {
            let links = people.snapshot().held_back_links(account.id, policy)?.into_iter();
            held_back.extend(links.map(|link| (person.name.clone(), account.source.clone(), link)));
        }
    }
    Ok(held_back)
}

/// Replaces the split in `folder`. Returns how many posts train.csv and test.csv lack.
pub fn save(
    ui: &Ui,
    experiment: &Experiment,
    is_links: bool,
    held_back: &[HeldBack],
    folder: &Path,
) -> anyhow::Result<usize> {
    let (tables, inner) = (split_folder::tables(is_links), folder.join(VALIDATION));
    split_folder::check(folder, tables, experiment.validation().is_some())?;
    let had_files = inner.read_dir().is_ok_and(|mut files| files.next().is_some());
    let mut left = [split_folder::clear(folder)?, split_folder::clear(&inner)?].concat();
    let mut write = |experiment, folder: &Path| {
        left.retain(|file| tables.iter().all(|table| *file != folder.join(table.name)));
        let lacking = write_tables(experiment, is_links, held_back, folder)?;
        split_folder::write_manifest(folder, tables).map(|()| lacking)
    };
    let lacking = write(experiment, folder)?;
    if let Some(validation) = experiment.validation() {
        write(validation, &inner)?;
    } else if had_files {
        // This fails, as it should, if the folder has other files.
        let _ = fs::remove_dir(inner);
    }
    for file in left {
        ui.warn(format!("{} is not part of this split, and was left as it is", file.display()));
    }
    Ok(lacking)
}

fn write_tables(
    experiment: &Experiment,
    is_links: bool,
    held_back: &[HeldBack],
    folder: &Path,
) -> anyhow::Result<usize> {
    create_output_folder(folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
    let (train, test) = (experiment.train(), experiment.test());
    let sources: HashSet<_> = [train, test]
        .into_iter()
        .flat_map(|cube| cube.links().filter_map(|link| cube.source_of(link)))
        .collect();
    let part = |cube, name| Part {
        cube,
        name,
        held_back: posts_in(cube, held_back),
        names_sources: sources.len() > 1,
    };
    let (train_name, test_name) = (|id| train.name(id), |id| experiment.test_name(id));
    let (mut training, testing) = (part(train, &train_name as &dyn Fn(_) -> _), part(test, &test_name));
    // A made-up user's post of a new link is held back if all the real posts of that link are.
    for post in train.posts().filter(|post| experiment.is_pooled(post)) {
        let in_test = test.link(train.name(post.link), train.source_of(post.link).unwrap_or_default());
        if in_test.is_some_and(|link| !testing.has_link(link)) {
            training.held_back.insert((post.user, post.link));
        }
    }
    training.save(open(folder, TRAIN)?)?;
    testing.save(open(folder, TEST)?)?;
    if is_links {
        let task = experiment.link_task()?;
        let mut report = open(folder, CANDIDATES)?;
        for link in task.candidates().filter(|&link| training.has_link(link)) {
            report.push(&[Cell::Text(&training.link(link))])?;
        }
        report.finish()?;
        let tested: HashSet<_> = posts_by_page(train, held_back);
        let mut report = open(folder, TARGETS)?;
        for (user, link) in
            task.targets().filter(|&(user, link)| !tested.contains(&(user, train.page_of(link))))
        {
            report.push(&[train.name(user), &training.link(link)].map(Cell::Text))?;
        }
        report.finish()?;
    }
    let pooled = training
        .held_back
        .iter()
        .filter(|&&(user, link)| train.post(user, link).is_some_and(|post| experiment.is_pooled(&post)));
    Ok(training.held_back.len() - pooled.count() + testing.held_back.len())
}

fn open(folder: &Path, table: Table) -> anyhow::Result<Report> {
    Report::open(Format::Csv, table.columns, Some(&folder.join(table.name)))
}

fn posts_in(cube: &Cube, held_back: &[HeldBack]) -> HashSet<(UserId, LinkId)> {
    let ids =
        held_back.iter().filter_map(|(user, source, link)| cube.user(user).zip(cube.link(link, source)));
    ids.filter(|&(user, link)| cube.post(user, link).is_some()).collect()
}

/// The users and pages of the held-out posts, even those that are not posts in this cube.
fn posts_by_page(cube: &Cube, held_back: &[HeldBack]) -> HashSet<(UserId, LinkId)> {
    held_back.iter().filter_map(|(user, source, link)| cube.user(user).zip(cube.page(link, source))).collect()
}

struct Part<'a> {
    cube: &'a Cube,
    name: &'a dyn Fn(AnyId) -> &'a str,
    held_back: HashSet<(UserId, LinkId)>,
    /// Whether a plain id is written `ID@SOURCE`, since it would be ambiguous alone.
    names_sources: bool,
}

impl Part<'_> {
    fn link(&self, link: LinkId) -> Cow<'_, str> {
        let name = (self.name)(link.into());
        self.cube
            .source_of(link)
            .filter(|_| self.names_sources)
            .map_or(name.into(), |source| format!("{name}@{source}").into())
    }

    fn has_link(&self, link: LinkId) -> bool {
        self.cube.savers(link).iter().any(|&user| !self.held_back.contains(&(user, link)))
    }

    /// A row per tag assignment, and one with an empty tag for an untagged post.
    fn save(&self, mut report: Report) -> anyhow::Result<()> {
        let Self { cube, name, held_back, .. } = self;
        for post in cube.posts().filter(|post| !held_back.contains(&(post.user, post.link))) {
            let time = post.time.map(|time| tagcube_posts::format_time(time).to_string()).unwrap_or_default();
            let (link, folder) = (self.link(post.link), cube.folder_of(post.id).replace('\n', "/"));
            for tag in post.tags.iter().map(|&tag| name(tag.into())).chain(post.tags.is_empty().then_some(""))
            {
                report.push(
                    &[name(post.user.into()), &link, tag, &time, cube.title(post.link), &folder]
                        .map(Cell::Text),
                )?;
            }
        }
        report.finish()
    }
}
