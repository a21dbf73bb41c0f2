//! Where `recommend --format atom` puts its feeds.

use std::path::Path;

use anyhow::Context as _;
use tagcube_web::{Feed, feed_file_name};

use super::write_document;
use crate::exit::Usage;

pub enum Feeds<'a> {
    /// A file, or stdout.
    One(Option<&'a Path>),
    /// A file for each user in this folder.
    Folder(&'a Path),
}

impl<'a> Feeds<'a> {
    pub fn open(output: Option<&'a Path>, is_for_everyone: bool) -> anyhow::Result<Self> {
        if !is_for_everyone {
            return Ok(Self::One(output));
        }
        let folder = output.filter(|path| *path != Path::new("-")).ok_or_else(|| {
            Usage("--all --format atom writes a feed for each user; name their folder with -o FOLDER".into())
        })?;
        std::fs::create_dir_all(folder).with_context(|| {
            format!("cannot create the folder {}; name another with -o", folder.display())
        })?;
        Ok(Self::Folder(folder))
    }

    pub fn write(&self, user: &str, feed: &Feed) -> anyhow::Result<()> {
        match self {
            Self::One(path) => write_document(*path, feed),
            Self::Folder(folder) => write_document(Some(&folder.join(feed_file_name(user))), feed),
        }
    }
}
