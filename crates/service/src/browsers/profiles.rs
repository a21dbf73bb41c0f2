//! Finds the browser profiles on this machine, and reads the bookmarks in their files.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use itertools::Itertools;
use serde_json::Value;
use tagcube_importer::{CHROME_JSON, FIREFOX_PLACES, Problem, ReadOptions, is_default_bookmark, read_path};
use tagcube_posts::{Post, is_web_link};

use super::kinds::{BROWSERS, Browser, Family};

/// A browser profile on this machine.
#[derive(Clone, Debug)]
pub struct BrowserProfile {
    /// The `kind` of an `[[account]]` that reads it.
    pub kind: &'static str,
    /// The name to show, such as `Firefox`, or `Chrome (Work)` if that browser has several profiles.
    pub name: String,
    /// The profile's folder, which is the account's `path`.
    pub path: PathBuf,
    family: Family,
    is_default: bool,
}

/// Lists the profiles of the current user's browsers. Each browser's default profile comes before its others.
/// This reads the browsers' lists of profiles, and no bookmarks.
pub fn browser_profiles() -> Vec<BrowserProfile> {
    BROWSERS.iter().flat_map(|browser| profiles_in(browser, &browser.roots())).collect()
}

impl BrowserProfile {
    /// Reads the profile, and counts the links that a sync would bring. Returns `None` if it cannot be read.
    pub fn count_bookmarks(&self) -> Option<usize> {
        let files = bookmark_files(self.family, &self.path).into_iter().filter(|file| file.exists());
        let posts: Vec<Post> = files.map(|file| read_bookmarks(&file)).flatten_ok().try_collect().ok()?;
        Some(posts.iter().map(|post| &post.link).unique().count())
    }
}

/// The profiles under these folders, with the default ones first, and the most recently used first among those.
pub fn profiles_in(browser: &Browser, roots: &[PathBuf]) -> Vec<BrowserProfile> {
    let Browser { kind, name, family, .. } = *browser;
    let candidates = roots.iter().flat_map(|root| match family {
        Family::Firefox => firefox_folders(root),
        Family::Chrome => chrome_folders(root),
    });
    let mut profiles: Vec<BrowserProfile> = candidates
        .filter(|(path, ..)| is_profile(family, path))
        .unique_by(|(path, ..)| path.canonicalize().ok())
        .map(|(path, name, is_default)| BrowserProfile { kind, name, path, family, is_default })
        .collect();
    profiles.sort_by_cached_key(|profile| {
        let stamps = stamps(&bookmark_files(family, &profile.path));
        Reverse((profile.is_default, stamps.into_iter().flatten().map(|(modified, _)| modified).max()))
    });
    let is_only_one = profiles.len() == 1;
    for profile in &mut profiles {
        profile.name = if is_only_one { name.into() } else { format!("{name} ({})", profile.name) };
    }
    profiles
}

/// Chrome creates `Bookmarks` only when the first bookmark is saved.
pub fn is_profile(family: Family, folder: &Path) -> bool {
    let has = |name: &&str| folder.join(name).is_file();
    family.files().iter().any(has) || family == Family::Chrome && has(&"Preferences")
}

/// A folder that may be a profile, with its name and whether it is the default.
type Candidate = (PathBuf, String, bool);

fn firefox_folders(root: &Path) -> Vec<Candidate> {
    let ini = fs::read(root.join("profiles.ini")).unwrap_or_default();
    let ini = String::from_utf8_lossy(&ini);
    let sections = || ini.split("\n[");
    let value = |section: &str, key: &str| {
        section.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('=')).map(str::to_owned)
    };
    // Since Firefox 67, an `[Install…]` section names each installation's default. `Default=1` is the older mark.
    let defaults: Vec<String> =
        sections().filter_map(|section| value(section, "Default")).filter(|default| default != "1").collect();
    let listed = sections().filter_map(|section| {
        let path = value(section, "Path")?;
        let is_default =
            defaults.contains(&path) || defaults.is_empty() && value(section, "Default").is_some();
        Some((root.join(&path), value(section, "Name").unwrap_or(path), is_default))
    });
    // Profiles that are made from Firefox's profile menu are not in `profiles.ini`. Their folders are `SALT.NAME`.
    let unlisted = subfolders(root).chain(subfolders(&root.join("Profiles")));
    let without_salt = |name: &str| name.split_once('.').map_or(name, |(_, name)| name).to_owned();
    listed.chain(unlisted.map(|(path, name)| (path, without_salt(&name), false))).collect()
}

fn chrome_folders(root: &Path) -> Vec<Candidate> {
    let state: Value =
        serde_json::from_slice(&fs::read(root.join("Local State")).unwrap_or_default()).unwrap_or_default();
    let of_people =
        subfolders(root).filter(|(_, name)| !["System Profile", "Guest Profile"].contains(&&**name));
    let named = of_people.map(|(path, folder)| {
        let name = state["profile"]["info_cache"][&folder]["name"].as_str().unwrap_or(&folder);
        (path, name.to_owned(), folder == "Default")
    });
    // Older versions of Opera have one profile, which is the root itself.
    named.chain([(root.into(), "main".into(), false)]).collect()
}

fn subfolders(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned())).sorted()
}

/// The files in which a profile may have bookmarks. They need not exist.
pub fn bookmark_files(family: Family, profile: &Path) -> Vec<PathBuf> {
    family.files().iter().map(|name| profile.join(name)).collect()
}

/// The modification times and sizes of some files and of their write-ahead logs, where they exist.
pub type Stamps = Vec<Option<(SystemTime, u64)>>;

pub fn stamps(files: &[PathBuf]) -> Stamps {
    let stamp = |file: PathBuf| file.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok();
    files.iter().flat_map(|file| [file.clone(), file.with_extension("sqlite-wal")]).map(stamp).collect()
}

/// The web pages that the user has bookmarked in one file of a profile.
pub fn read_bookmarks(file: &Path) -> Result<Vec<Post>, Problem> {
    let mut posts = Vec::new();
    // A browser has no privacy flag, so no post is marked. The store keeps all synced posts private.
    let keep = |record: tagcube_importer::Record| posts.push(Post { private: false, ..record.post });
    let reports = read_path(file, &ReadOptions::default(), keep).map_err(|error| error.problem)?;
    if !matches!(&reports[..], [(_, report)] if [CHROME_JSON, FIREFOX_PLACES].contains(&report.format)) {
        return Err(Problem::UnknownFormat);
    }
    posts.retain(|post| is_web_link(&post.link) && !is_default_bookmark(&post.link));
    Ok(posts)
}
