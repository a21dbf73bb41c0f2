//! The table format: rows in aligned columns.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::cell::Cell;
use super::terminal::shown;

const GAP: &str = "  ";

/// A cell truncated to less than this would be unreadable, so the table is stacked instead.
const NARROWEST: usize = 8;

/// A cell formatted for display.
pub struct Shown {
    text: String,
    is_number: bool,
}

impl Shown {
    pub fn new(cell: Cell) -> Self {
        let text = match cell {
            Cell::Text(text) => shown(text),
            Cell::Count(count) => count.to_string(),
            Cell::Integer(number) => number.to_string(),
            Cell::Number(number) if number.abs() >= 100.0 => format!("{number:.1}"),
            Cell::Number(number) => format!("{number:.4}"),
            Cell::Empty => String::new(),
        };
        Self { text, is_number: matches!(cell, Cell::Count(_) | Cell::Integer(_) | Cell::Number(_)) }
    }
}

/// Writes the rows under their header, cutting the widest text columns until they fit `limit`.
pub fn write(
    out: &mut impl Write,
    header: &[&str],
    rows: &[Vec<Shown>],
    limit: Option<usize>,
) -> io::Result<()> {
    let mut widths: Vec<usize> = header.iter().map(|name| measure_text_width(name)).collect();
    let mut numeric = vec![false; header.len()];
    for row in rows {
        for ((width, numeric), cell) in widths.iter_mut().zip(&mut numeric).zip(row) {
            *width = measure_text_width(&cell.text).max(*width);
            *numeric |= cell.is_number;
        }
    }
    if let Some(limit) = limit {
        let room = limit.saturating_sub(GAP.len() * header.len().saturating_sub(1));
        shrink(&mut widths, &numeric, room);
        if widths.iter().sum::<usize>() > room {
            return write_stacked(out, header, rows, limit);
        }
    }
    let mut line = |cells: &mut dyn Iterator<Item = &str>| {
        let padded = |((text, &width), &numeric)| {
            let side = if numeric { Alignment::Right } else { Alignment::Left };
            pad_str(&cut(text, width), width, side, None).into_owned()
        };
        let cells: Vec<String> = cells.zip(&widths).zip(&numeric).map(padded).collect();
        writeln!(out, "{}", cells.join(GAP).trim_end())
    };
    line(&mut header.iter().copied())?;
    rows.iter().try_for_each(|row| line(&mut row.iter().map(|cell| cell.text.as_str())))
}

/// Writes each cell on its own line, for a terminal that is too narrow for the columns.
fn write_stacked(out: &mut impl Write, header: &[&str], rows: &[Vec<Shown>], limit: usize) -> io::Result<()> {
    let indent = header.iter().map(|name| name.len()).max().unwrap_or(0);
    let room = limit.saturating_sub(indent + GAP.len()).max(NARROWEST);
    for (at, row) in rows.iter().enumerate() {
        if at > 0 {
            writeln!(out)?;
        }
        for (name, cell) in header.iter().zip(row).filter(|(_, cell)| !cell.text.is_empty()) {
            writeln!(out, "{name:indent$}{GAP}{}", cut(&cell.text, room))?;
        }
    }
    Ok(())
}

/// Truncates text at its end. Paths and links are truncated in the middle, because their ends tell them apart.
fn cut(text: &str, width: usize) -> String {
    if measure_text_width(text) <= width {
        return text.to_owned();
    }
    let is_path = text.contains('/') && !text.contains(' ');
    let backwards: String = text.chars().rev().take(width).collect();
    let end: String =
        truncate_str(&backwards, if is_path { width * 2 / 3 } else { 0 }, "").chars().rev().collect();
    truncate_str(text, width - measure_text_width(&end), "…").into_owned() + &end
}

fn shrink(widths: &mut [usize], numeric: &[bool], room: usize) {
    for width in widths.iter_mut() {
        *width = room.max(NARROWEST).min(*width);
    }
    while widths.iter().sum::<usize>() > room {
        let text =
            widths.iter_mut().zip(numeric).filter(|(width, numeric)| !**numeric && **width > NARROWEST);
        match text.map(|(width, _)| width).max() {
            Some(widest) => *widest -= 1,
            None => return,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_is_cut_to_fit_and_numbers_are_not() {
        let cell = |text: &str, is_number| Shown { text: text.into(), is_number };
        let rows = [vec![cell("a very long name indeed", false), cell("1234567890", true)]];
        let mut out = Vec::new();
        write(&mut out, &["name", "n"], &rows, Some(22)).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "name                 n\na very lo…  1234567890\n");
    }

    #[test]
    fn a_path_keeps_its_end_and_columns_that_cannot_fit_are_stacked() {
        let cell = |text: &str, is_number| Shown { text: text.into(), is_number };
        let rows = [vec![cell("some/long/folder/a.html", false), cell("1234567890", true)]];
        let mut out = Vec::new();
        write(&mut out, &["file", "n"], &rows, Some(18)).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "file  som…r/a.html\nn     1234567890\n");
    }
}
