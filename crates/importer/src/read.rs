//! Reads records from a path or from memory, without a store.

use std::ops::ControlFlow;
use std::path::Path;

use tagcube_posts::Record;

use crate::error::Error;
use crate::formats::Document;
use crate::input::{Input, Place};
use crate::options::ReadOptions;
use crate::report::FileReport;
use crate::walk::{Found, walk};

/// Calls `each` with every record of a file, a folder, an archive, or standard input if the path is `-`. Records come
/// in order and are not merged.
///
/// Returns the name and the report of each file. It stops at the first file that cannot be read, and may by then have
/// passed on some of that file's records.
pub fn read_path(
    path: &Path,
    options: &ReadOptions,
    each: impl FnMut(Record),
) -> Result<Vec<(String, FileReport)>, Error> {
    read_input(&Input::at(path, options.max_bytes), options, each)
}

/// As [`read_path`], for a file in memory. Nothing is written to disk. `name` is for messages.
pub fn read_bytes(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    each: impl FnMut(Record),
) -> Result<Vec<(String, FileReport)>, Error> {
    let input = Input::new(name, "upload", Place::Memory(bytes.to_vec().into()), options.max_bytes);
    read_input(&input, options, each)
}

fn read_input(
    input: &Input,
    options: &ReadOptions,
    mut each: impl FnMut(Record),
) -> Result<Vec<(String, FileReport)>, Error> {
    let (mut reports, mut failure) = (Vec::new(), None);
    let mut read = |document: Document| {
        document.read(options, &mut |record| {
            each(record);
            Ok(())
        })
    };
    let _ = walk(input, options, &mut read, &mut |found| {
        match found {
            Found::Read { file, content } => reports.push((file, content)),
            Found::Failed(error) => failure = Some(error),
            Found::Ignored(_) => {}
        }
        if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    failure.map_or(Ok(reports), Err)
}
