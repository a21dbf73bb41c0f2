//! Aligned columns for people.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str};

const GAP: &str = "  ";

/// Below this a cut cell says nothing, and a wrapped line is the lesser evil.
const NARROWEST: usize = 8;

/// A cell as it is shown.
#[derive(Clone)]
pub struct Shown {
    pub text: String,
    pub is_number: bool,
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
        shrink(&mut widths, &numeric, limit.saturating_sub(GAP.len() * header.len().saturating_sub(1)));
    }
    let mut line = |cells: &mut dyn Iterator<Item = &str>| {
        let cells: Vec<_> = (cells.zip(&widths).zip(&numeric))
            .map(|((text, &width), &numeric)| {
                let cut = (measure_text_width(text) > width).then_some("…");
                pad_str(text, width, if numeric { Alignment::Right } else { Alignment::Left }, cut)
            })
            .collect();
        writeln!(out, "{}", cells.join(GAP).trim_end())
    };
    line(&mut header.iter().copied())?;
    rows.iter().try_for_each(|row| line(&mut row.iter().map(|cell| cell.text.as_str())))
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
}
