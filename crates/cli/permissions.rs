//! The data folder is its owner's alone, and so is every file named with `-o` unless its command declares that the
//! output holds nothing private.
//!
//! The process's umask does the first. No stage can then forget to, and no file is open to others even briefly.

use std::io;
use std::path::Path;

pub use self::system::{close_to_everyone, declare_output_public, protect_data, set_output_permissions};

/// Makes a folder for output, and those above it.
pub fn create_output_folder(folder: &Path) -> io::Result<()> {
    let missing: Vec<&Path> =
        folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).collect();
    for path in missing.into_iter().rev() {
        // `a/..` exists once `a` does.
        if !path.exists() {
            std::fs::create_dir_all(path)?;
            set_output_permissions(path, None);
        }
    }
    std::fs::create_dir_all(folder)
}

#[cfg(unix)]
mod system {
    use std::fs::{self, Metadata, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::{Path, PathBuf};
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rustix::fs::Mode;
    use rustix::process::umask;

    const DATABASES: [&str; 4] = ["store.db", "crawl.db", "vectors.db", "sessions.db"];
    const OTHER_ENTRIES: [&str; 6] = ["import.lock", "index", "locks", "profiles", "recordings", "replaced"];
    const OTHERS: u32 = 0o007;

    /// The umask that the process started with.
    static USUAL_MASK: OnceLock<u32> = OnceLock::new();

    /// Like the umask, it holds for the whole process, which runs one command.
    static IS_OUTPUT_PUBLIC: AtomicBool = AtomicBool::new(false);

    /// Gives the output that is written from now on the permissions that any new file would get.
    pub fn declare_output_public() {
        IS_OUTPUT_PUBLIC.store(true, Ordering::Relaxed);
    }

    /// Makes all that this process creates owner-only, and takes the access of "others" from what is in `data`.
    pub fn protect_data(data: &Path) {
        let database = DATABASES.iter().find_map(|name| fs::metadata(data.join(name)).ok());
        let usual = umask(Mode::RWXG | Mode::RWXO);
        // Whoever lets a group at the store, say for a server's account, needs it to read the next index too.
        let is_for_group = database.as_ref().is_some_and(|database| database.mode() & 0o040 != 0);
        umask(usual | if is_for_group { Mode::RWXO } else { Mode::RWXG | Mode::RWXO });
        #[allow(clippy::useless_conversion, reason = "a mode has 16 bits on macOS")]
        USUAL_MASK.get_or_init(|| usual.bits().into());

        // `--data .` or `--data /tmp` names a folder that has other uses, and may have an `index` of its own.
        let entries = entries(data);
        let is_ours = |entry: &&PathBuf| database.is_some() && is_data(entry);
        let ours: Vec<&PathBuf> = entries.iter().filter(is_ours).collect();
        ours.iter().for_each(|entry| close_all(entry));
        let is_current = fs::canonicalize(data).ok() == fs::canonicalize(".").ok();
        let is_dedicated = ours.len() == entries.len() || data.ends_with("tagcube-data");
        if is_dedicated && !is_current && data.is_dir() {
            close(data);
        }
        if let Some(group) = database.filter(|_| is_for_group).map(|database| database.gid()) {
            let folder = (is_dedicated && !is_current).then_some(data);
            ours.iter()
                .map(|entry| entry.as_path())
                .chain(folder)
                .for_each(|path| pass_on_group(path, group));
        }
    }

    /// Sets the set-group-id bit of shared folders. Without it, every new file, such as a database's log or the next
    /// index, would belong to the owner's own group, and the group that the folder was shared with could not read it.
    fn pass_on_group(path: &Path, group: u32) {
        const SET_GROUP_ID: u32 = 0o2000;
        if let Ok(found) = fs::metadata(path)
            && (found.is_dir() && found.mode() & SET_GROUP_ID == 0)
            && (found.gid() == group && group != rustix::process::getegid().as_raw())
            && fs::set_permissions(path, Permissions::from_mode(found.mode() | SET_GROUP_ID)).is_ok()
        {
            entries(path)
                .iter()
                .filter(|entry| !entry.is_symlink())
                .for_each(|entry| pass_on_group(entry, group));
        }
    }

    /// Sets the permissions of a new file or folder of output, which may be about to replace an `old` file.
    ///
    /// The old file's permissions and group are kept, so that someone can let a web server's group read a private
    /// feed. But private output never inherits them from a file that everyone could use.
    pub fn set_output_permissions(path: &Path, old: Option<&Metadata>) {
        let is_public = IS_OUTPUT_PUBLIC.load(Ordering::Relaxed);
        let mode = match (old, USUAL_MASK.get()) {
            (Some(old), _) if is_public || old.mode() & OTHERS == 0 => {
                let has_group = std::os::unix::fs::chown(path, None, Some(old.gid())).is_ok();
                if has_group || is_public { old.mode() } else { old.mode() & 0o700 }
            }
            (None, Some(mask)) if is_public => (if path.is_dir() { 0o777 } else { 0o666 }) & !mask,
            _ => return close_to_everyone(path),
        };
        // A new folder may have inherited the set-group-ID bit, which must stay.
        let inherited = fs::metadata(path).map_or(0, |found| found.mode() & !0o777);
        // Some file systems have no permissions to set.
        let _ = fs::set_permissions(path, Permissions::from_mode(inherited | mode));
    }

    /// Leaves a file or folder to its owner, also where the data folder is open to a group.
    pub fn close_to_everyone(path: &Path) {
        // Some file systems have no permissions to set.
        let _ = fs::set_permissions(path, Permissions::from_mode(if path.is_dir() { 0o700 } else { 0o600 }));
    }

    /// A database's log and copies of it count too.
    fn is_data(entry: &Path) -> bool {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        OTHER_ENTRIES.contains(&&*name) || DATABASES.iter().any(|database| name.starts_with(database))
    }

    fn entries(folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    /// A folder that was closed before is not entered, so only the first command pays for the walk.
    fn close_all(path: &Path) {
        if close(path) && !path.is_symlink() {
            entries(path).iter().filter(|entry| !entry.is_symlink()).for_each(|entry| close_all(entry));
        }
    }

    /// Whether it changed. Someone else's folder, or one on a read-only disk, is not ours to change, and can
    /// still be read.
    fn close(path: &Path) -> bool {
        let open = fs::metadata(path).map(|found| found.mode()).ok().filter(|mode| mode & OTHERS != 0);
        open.is_some_and(|mode| fs::set_permissions(path, Permissions::from_mode(mode & !OTHERS)).is_ok())
    }
}

/// On Windows a folder under the user's profile is already theirs alone, and new files inherit that.
#[cfg(not(unix))]
mod system {
    use std::path::Path;

    pub fn protect_data(_: &Path) {}

    pub fn declare_output_public() {}

    pub fn set_output_permissions(_: &Path, _: Option<&std::fs::Metadata>) {}

    pub fn close_to_everyone(_: &Path) {}
}
