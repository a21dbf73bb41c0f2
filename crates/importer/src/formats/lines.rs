//! Reading a file line by line, and CiteULike's libraries, which have one user on each line.

use std::io::BufRead;

use tagcube_posts::RECORD_LIMIT;

use crate::collector::Collector;
use crate::columns::Field;
use crate::conventions::RecordBuilder;
use crate::delimited::rows::whole_lines;
use crate::dialects::{DATA_SET, Dialect};
use crate::draft::Draft;
use crate::error::Problem;
use crate::input::Text;

/// Whether this is CiteULike's `users.dat`. The file name is checked too, because the data set's citations and tags
/// have the same layout.
pub fn is_citeulike(file_name: &str, start: &str) -> bool {
    (file_name.contains("users") || file_name == "-")
        && whole_lines(start).next().is_some_and(|line| items_of(line).is_some())
}

/// Reads one user's library from each line. Users are numbered by their line, from 0.
pub fn read_citeulike(text: Text, out: &mut Collector) -> Result<(), Problem> {
    let mut builder = RecordBuilder::new(Dialect { format: "citeulike", ..DATA_SET }, out);
    for_each_line(text, |line, library| {
        let cut_off = || {
            Problem::at(
                line,
                "the line is not a count followed by that many items, so it is cut off or malformed",
            )
        };
        for item in if library.is_empty() { Vec::new() } else { items_of(library).ok_or_else(cut_off)? } {
            let mut draft = Draft::at(line);
            draft.set(Field::User, &(line - 1).to_string());
            draft.set(Field::Link, item);
            builder.push(draft)?;
        }
        Ok(())
    })?;
    builder.flush()
}

fn items_of(line: &str) -> Option<Vec<&str>> {
    let mut numbers = line.split_ascii_whitespace();
    let count: usize = numbers.next()?.parse().ok()?;
    Some(numbers.collect::<Vec<_>>())
        .filter(|items| items.len() == count && items.iter().all(|item| item.parse::<u64>().is_ok()))
}

pub fn for_each_line(
    mut text: Text,
    mut each: impl FnMut(u64, &str) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let (mut line, mut number) = (String::new(), 0);
    while text.read_line(&mut line).map_err(|error| text.failure(error))? > 0 {
        // Old Macs end a line with a carriage return alone.
        for part in line.trim_end().split('\r') {
            number += 1;
            each(number, part.trim())?;
        }
        line.clear();
        text.allow(RECORD_LIMIT);
    }
    Ok(())
}
