//! Writing a small file that other accounts must never see, not even while it is being written.

use std::fs;
use std::io::Write;
use std::path::Path;

use tagcube_datadir::DataDir;
use tagcube_datadir::permissions::make_owner_only;
use tempfile::NamedTempFile;

use crate::error::Error;

/// Writes a file in the data folder's `secrets/`, which stays owner-only even if the rest is shared with a group.
pub fn write_secret(data: &DataDir, name: &str, content: &[u8]) -> Result<(), Error> {
    let folder = data.secrets();
    fs::create_dir_all(&folder).map_err(|error| Error::Write(folder.clone(), error))?;
    make_owner_only(&folder);
    replace(&folder.join(name), content, None)
}

/// Replaces a file in one step, so that a crash leaves either the old content or the new. Without `permissions`, the
/// new file is owner-only.
pub fn replace(path: &Path, content: &[u8], permissions: Option<fs::Permissions>) -> Result<(), Error> {
    let write = || {
        let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        draft.write_all(content)?;
        permissions.map(|permissions| draft.as_file().set_permissions(permissions)).transpose()?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| Error::Write(path.into(), error))
}
