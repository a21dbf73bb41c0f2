//! File permissions. Only its owner can read the data folder. The same goes for output files, unless the command has
//! declared that its output holds nothing private.
//!
//! The data folder is protected through the process's umask, so no code can forget to set a file's permissions, and
//! no file is readable by others even briefly.

use std::io;
use std::path::Path;

pub use self::system::{declare_output_public, make_owner_only, protect_data, set_output_permissions};

/// Creates an output folder and any missing parents, with the permissions of output.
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

    use crate::layout::{DATABASES, DEFAULT_FOLDER, OTHER_ENTRIES, entries};

    const OTHERS: u32 = 0o007;

    /// The umask that the process started with.
    static USUAL_MASK: OnceLock<u32> = OnceLock::new();

    /// This is global, like the umask. A process runs only one command.
    static IS_OUTPUT_PUBLIC: AtomicBool = AtomicBool::new(false);

    /// Declares that output holds nothing private, so that output files get the user's usual permissions.
    pub fn declare_output_public() {
        IS_OUTPUT_PUBLIC.store(true, Ordering::Relaxed);
    }

    /// Makes every file that this process creates owner-only, and removes the access of "others" to the files in `data`.
    pub fn protect_data(data: &Path) {
        let database = DATABASES.iter().find_map(|name| fs::metadata(data.join(name)).ok());
        let usual = umask(Mode::RWXG | Mode::RWXO);
        // If the owner lets a group read the store, such as a server's account, the group must be able to read new
        // files too.
        let is_for_group = database.as_ref().is_some_and(|database| database.mode() & 0o040 != 0);
        umask(usual | if is_for_group { Mode::RWXO } else { Mode::RWXG | Mode::RWXO });
        #[allow(clippy::useless_conversion, reason = "a mode has 16 bits on macOS")]
        USUAL_MASK.get_or_init(|| usual.bits().into());

        // `--data .` or `--data /tmp` names a folder that has other uses, and may have an `index` of its own.
        let entries = Vec::from_iter(entries(data));
        let is_ours = |entry: &&PathBuf| database.is_some() && is_data(entry);
        let ours: Vec<&PathBuf> = entries.iter().filter(is_ours).collect();
        ours.iter().for_each(|entry| deny_others_recursively(entry));
        let is_current = fs::canonicalize(data).ok() == fs::canonicalize(".").ok();
        let is_dedicated = ours.len() == entries.len() || data.ends_with(DEFAULT_FOLDER);
        if is_dedicated && !is_current && data.is_dir() {
            deny_others(data);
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
            entries(path).filter(|entry| !entry.is_symlink()).for_each(|entry| pass_on_group(&entry, group));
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
            _ => return make_owner_only(path),
        };
        // A new folder may have inherited the set-group-ID bit, which must stay.
        let inherited = fs::metadata(path).map_or(0, |found| found.mode() & !0o777);
        // Some file systems have no permissions to set.
        let _ = fs::set_permissions(path, Permissions::from_mode(inherited | mode));
    }

    /// Makes a file or folder owner-only, even if the data folder is shared with a group.
    pub fn make_owner_only(path: &Path) {
        // Some file systems have no permissions to set.
        let _ = fs::set_permissions(path, Permissions::from_mode(if path.is_dir() { 0o700 } else { 0o600 }));
    }

    /// Whether tagcube owns this entry. That includes a database's log files and copies.
    fn is_data(entry: &Path) -> bool {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        OTHER_ENTRIES.contains(&&*name) || DATABASES.iter().any(|database| name.starts_with(database))
    }

    /// A folder that is already protected is not entered, so only the first command pays for the walk.
    fn deny_others_recursively(path: &Path) {
        if deny_others(path) && !path.is_symlink() {
            entries(path)
                .filter(|entry| !entry.is_symlink())
                .for_each(|entry| deny_others_recursively(&entry));
        }
    }

    /// Returns whether the permissions changed. Failure is ignored, because another user's folder or a read-only
    /// disk can still be read.
    fn deny_others(path: &Path) -> bool {
        let open = fs::metadata(path).map(|found| found.mode()).ok().filter(|mode| mode & OTHERS != 0);
        open.is_some_and(|mode| fs::set_permissions(path, Permissions::from_mode(mode & !OTHERS)).is_ok())
    }
}

/// On Windows a folder under the user's profile is already private, and new files inherit that.
#[cfg(not(unix))]
#[expect(missing_docs)]
mod system {
    use std::path::Path;

    pub fn protect_data(_: &Path) {}

    pub fn declare_output_public() {}

    pub fn set_output_permissions(_: &Path, _: Option<&std::fs::Metadata>) {}

    pub fn make_owner_only(_: &Path) {}
}
