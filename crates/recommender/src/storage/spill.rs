//! Moving finished arrays off the heap while the rest of an index is built, so that a larger cube fits.

use std::io::{self, BufWriter};
use std::path::Path;

use super::layout::{Reader, Stored, Writer};

/// A cube of this many posts takes less than a gigabyte, and copying it would only cost time.
const POSTS_IN_MEMORY: usize = 3_000_000;

/// A folder for anonymous temporary files, which vanish with the process. Without a folder, everything stays in
/// memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spill<'a>(Option<&'a Path>);

impl<'a> Spill<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self(Some(folder))
    }

    /// Turns spilling off if a cube with this many posts fits easily in memory.
    pub fn for_posts(self, posts: usize) -> Self {
        Self(self.0.filter(|_| posts > POSTS_IN_MEMORY))
    }

    /// The same value, mapped from a temporary file whose pages the system can drop. If the disk is full, the value
    /// stays in memory, and the error is reported later when the index file is written.
    pub fn keep<T: Stored>(self, value: T) -> T {
        self.0.and_then(|folder| mapped_copy(&value, folder).ok()?).unwrap_or(value)
    }
}

fn mapped_copy<T: Stored>(value: &T, folder: &Path) -> io::Result<Option<T>> {
    let mut out = BufWriter::new(tempfile::tempfile_in(folder)?);
    value.write(&mut Writer::new(&mut out))?;
    Ok(T::read(&mut Reader::map(&out.into_inner()?)?))
}
