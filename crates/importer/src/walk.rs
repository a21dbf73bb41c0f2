//! Finds the files to import in folders and archives, which may also contain READMEs and system files.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::datasets::DataSet;
use crate::error::{Error, Problem};
use crate::formats::Document;
use crate::input::{Input, Place, plain_file_name};
use crate::options::ReadOptions;

/// A file in a folder that has one of these extensions was meant to be imported, so an unknown format is an error.
const DATA_EXTENSIONS: [&str; 10] =
    [".xml", ".html", ".htm", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".zip"];

pub enum Found<T> {
    Read {
        file: String,
        content: T,
    },
    /// A file in a folder or an archive that is not a bookmark export.
    Ignored(Error),
    Failed(Error),
}

/// Calls `read` on each file in the input and passes the result to `report`, until `report` returns `Break`.
pub fn walk<T>(
    input: &Input,
    options: &ReadOptions,
    read: &mut dyn FnMut(Document) -> Result<T, Problem>,
    report: &mut dyn FnMut(Found<T>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut walker = Walker { root: input, options, read, report, found: 0 };
    match &input.place {
        Place::Disk(path) if path.is_dir() => {
            walker.fail_if_nothing_found(input, |walker| walker.folder(input, path))
        }
        _ => {
            let set = DataSet::with_main_file(&input.file_name());
            let companions = set
                .iter()
                .flat_map(|set| set.companions())
                .filter_map(|name| input.neighbour(name, options.max_bytes));
            let companions: Vec<Input> = companions.collect();
            walker.file(input, set.map(|set| (set, companions.as_slice())), |_| false)
        }
    }
}

/// Drops all files of a data set except its main file, because `import lastfm/*` also names the artists and the
/// ratings.
pub fn without_companions(paths: &[PathBuf]) -> Vec<&PathBuf> {
    let name = |path: &Path| plain_file_name(&path.to_string_lossy());
    let folders = paths.iter().map(|path| (path.parent(), name(path))).into_group_map();
    let sets: BTreeMap<_, _> =
        folders.iter().map(|(folder, names)| (*folder, DataSet::among(names))).collect();
    let is_companion = |path: &Path| {
        sets[&path.parent()].is_some_and(|(set, main)| set.owns(&name(path)) && name(path) != main)
    };
    paths.iter().filter(|path| !is_companion(path)).collect()
}

struct Walker<'a, T> {
    root: &'a Input,
    options: &'a ReadOptions,
    read: &'a mut dyn FnMut(Document) -> Result<T, Problem>,
    report: &'a mut dyn FnMut(Found<T>) -> ControlFlow<()>,
    /// How many files were read or failed.
    found: usize,
}

enum Opened<T> {
    Content(T),
    Archive(Vec<(String, Input)>),
}

impl<T> Walker<'_, T> {
    fn folder(&mut self, input: &Input, path: &Path) -> ControlFlow<()> {
        let cap = self.options.max_bytes;
        let pages = fs::read_dir(path.join("bookmarks")).into_iter().flatten().flatten();
        let mut infos: Vec<PathBuf> =
            pages.map(|page| page.path().join("info.json")).filter(|info| info.is_file()).collect();
        if path.join("data.json").is_file() && !infos.is_empty() {
            infos.sort();
            return self.joined(input, infos.iter().map(|info| Input::at(info, cap)).collect());
        }
        let entries = fs::read_dir(path).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
        let mut entries = match entries {
            Ok(entries) => entries,
            Err(error) => return self.fail(input, error.into()),
        };
        entries.retain(|entry| !is_system_file(&entry.file_name().to_string_lossy()));
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let inside = |entry: &fs::DirEntry| Input::at(&entry.path(), cap);
        // Symbolic links to files are followed. Links to folders are not, because they may form a cycle.
        let files: Vec<Input> = entries.iter().filter(|entry| entry.path().is_file()).map(inside).collect();
        self.files(files, |input| !DATA_EXTENSIONS.iter().any(|ending| input.file_name().ends_with(ending)))?;
        let mut folders = entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.try_for_each(|entry| self.folder(&inside(entry), &entry.path()))
    }

    fn joined(&mut self, around: &Input, files: Vec<Input>) -> ControlFlow<()> {
        let input = Input::new(&around.name, &around.folder, Place::Joined(files), self.options.max_bytes);
        self.file(&input, None, |_| false)
    }

    fn archive(&mut self, input: &Input, members: Vec<(String, Input)>) -> ControlFlow<()> {
        let paths = || members.iter().map(|(path, _)| path);
        if paths().any(|path| path.ends_with("data.json")) && paths().any(|path| is_readeck_bookmark(path)) {
            let infos = members.into_iter().filter(|(path, _)| is_readeck_bookmark(path));
            return self.joined(input, infos.map(|(_, info)| info).collect());
        }
        let mut folders: BTreeMap<String, Vec<Input>> = BTreeMap::new();
        for (path, input) in members.into_iter().filter(|(path, _)| !path.split('/').any(is_system_file)) {
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            folders.entry(folder.into()).or_default().push(input);
        }
        folders.into_values().try_for_each(|mut files| {
            files.sort_by(|a, b| a.name.cmp(&b.name));
            // A service's archive holds history, settings and more, in the same formats as its bookmarks.
            self.files(files, |_| true)
        })
    }

    /// Reads the files of one folder.
    fn files(&mut self, files: Vec<Input>, may_ignore: fn(&Input) -> bool) -> ControlFlow<()> {
        let names: Vec<String> = files.iter().map(Input::file_name).collect();
        let Some((set, main)) = DataSet::among(&names) else {
            return files.iter().try_for_each(|input| self.file(input, None, may_ignore));
        };
        let (mut own, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|input| set.owns(&input.file_name()));
        if let Some(at) = own.iter().position(|input| input.file_name() == main) {
            self.file(&own.swap_remove(at), Some((set, &own)), |_| false)?;
        }
        others.iter().try_for_each(|input| self.file(input, None, may_ignore))
    }

    fn file(
        &mut self,
        input: &Input,
        set: Option<(&'static DataSet, &[Input])>,
        may_ignore: fn(&Input) -> bool,
    ) -> ControlFlow<()> {
        let id_names = match set.map(|(set, companions)| set.names(companions, self.options)).transpose() {
            Ok(names) => names.unwrap_or_default(),
            Err(error) => return self.send(Found::Failed(error)),
        };
        let opened = input.open(|stream| match stream.head.get(..4) {
            Some(b"PK\x03\x04" | b"PK\x05\x06") => input.members(stream).map(Opened::Archive),
            _ => (self.read)(Document { input, stream, id_names, is_incidental: may_ignore(input) })
                .map(Opened::Content),
        });
        match opened {
            Ok(Opened::Content(content)) => self.send(Found::Read { file: input.name.clone(), content }),
            Ok(Opened::Archive(members)) if members.iter().any(|(path, _)| is_office_marker(path)) => {
                self.refuse(input, Problem::Binary("a workbook or an office document"), may_ignore)
            }
            Ok(Opened::Archive(members)) => {
                self.fail_if_nothing_found(input, |walker| walker.archive(input, members))
            }
            Err(problem) => self.refuse(input, problem, may_ignore),
        }
    }

    fn refuse(&mut self, input: &Input, problem: Problem, may_ignore: fn(&Input) -> bool) -> ControlFlow<()> {
        let is_ignored = match problem {
            Problem::UnknownFormat | Problem::Binary(_) | Problem::Empty | Problem::NoSuchColumn(_) => {
                may_ignore(input)
            }
            // Browsers export these files along with bookmarks. Refuse one only if the user named it directly.
            Problem::Passwords | Problem::BrowserData | Problem::FeedList => !std::ptr::eq(input, self.root),
            _ => false,
        };
        if is_ignored {
            return self.send(Found::Ignored(Error { file: input.name.clone(), problem }));
        }
        self.fail(input, problem)
    }

    fn fail_if_nothing_found(
        &mut self,
        input: &Input,
        look: impl FnOnce(&mut Self) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let before = self.found;
        look(self)?;
        if self.found == before {
            self.fail(input, Problem::NothingInside)
        } else {
            ControlFlow::Continue(())
        }
    }

    fn fail(&mut self, input: &Input, problem: Problem) -> ControlFlow<()> {
        self.send(Found::Failed(Error { file: input.name.clone(), problem }))
    }

    fn send(&mut self, found: Found<T>) -> ControlFlow<()> {
        self.found += usize::from(!matches!(found, Found::Ignored(_)));
        (self.report)(found)
    }
}

/// Whether this is a hidden or temporary file of a file manager, an editor or Spark.
fn is_system_file(name: &str) -> bool {
    let is_hidden = name.starts_with('.') && !matches!(name, "." | "..");
    is_hidden
        || name.starts_with("~$")
        || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini" | "_SUCCESS")
}

fn is_office_marker(path: &str) -> bool {
    matches!(path, "[Content_Types].xml" | "mimetype")
}

/// Readeck's backup has a folder for each bookmark, with this file and a copy of the page.
fn is_readeck_bookmark(path: &str) -> bool {
    path.ends_with("/info.json") && path.rsplit('/').nth(2) == Some("bookmarks")
}
