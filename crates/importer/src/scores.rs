//! A table of another tool's scores, with a row for each user and link.

use std::ops::ControlFlow;
use std::path::Path;

use csv::StringRecord;
use tagcube_posts::{Decoder, Encoding, TextReader, from_spreadsheet_cell, preview};

use crate::columns::{Columns, Field};
use crate::delimited::layout::DELIMITERS;
use crate::delimited::quotes::Syntax;
use crate::delimited::rows::{Rows, filled_width, is_blank, without_decimal_point};
use crate::error::{Error, Problem, excerpt};
use crate::input::Input;

const SCORE_NAMES: [&str; 3] = ["score", "prediction", "rating"];
/// How pandas, R and SQL write a missing number. Rust reads `NaN` itself.
const MISSING: [&str; 3] = ["", "na", "null"];

/// Calls `each` with every row's user, link and score, until it returns `Break`. A score may be NaN.
///
/// The table must have a header that names those columns, or exactly those three columns, or the six columns of a TREC
/// run.
pub fn read_scores<B>(
    path: &Path,
    encoding: Option<&'static Encoding>,
    mut each: impl FnMut(&str, &str, f64) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Error> {
    let input = Input::at(path, None);
    let read = input.open(|stream| {
        let layout = Layout::find(&preview(&stream.head, encoding))?;
        let mut decoder = Decoder::new(stream.bytes, encoding);
        let flow =
            layout.read(Rows::new(TextReader::new(Box::new(&mut decoder)), layout.syntax), &mut each)?;
        // A stray byte makes a name unknown, which is reported. A file in another encoding is refused here.
        decoder.replaced()?;
        Ok(flow)
    });
    read.map_err(|problem| Error { file: input.name, problem })
}

struct Layout {
    syntax: Syntax,
    /// Rows before the data or its header, not counting blank ones.
    preamble: usize,
    header: Option<StringRecord>,
    /// The positions of the user, the link and the score.
    columns: [usize; 3],
}

impl Layout {
    fn find(start: &str) -> Result<Self, Problem> {
        let with = |delimiter| {
            let syntax = Syntax::new(delimiter);
            let rows = syntax.reader(start.as_bytes()).into_records().flatten().filter(|row| !is_blank(row));
            // Skip a title, or Excel's `sep=;` line.
            let (preamble, first) = rows.take(3).enumerate().find(|(_, row)| filled_width(row) > 2)?;
            let cells = Vec::from_iter(first.iter().map(|cell| cell.trim().trim_matches('"')));
            let (columns, is_header) = match cells[..filled_width(&first).max(3)] {
                [_, _, score] if number(score).is_some() => ([0, 1, 2], false),
                [_, "Q0" | "0", _, _, score, _] if number(score).is_some() => ([0, 2, 4], false),
                _ => (named(&cells)?, true),
            };
            let syntax = Syntax { width: filled_width(&first), link: columns[1], ..syntax };
            Some(Self { syntax, preamble, header: is_header.then_some(first), columns })
        };
        match DELIMITERS.into_iter().chain([b' ']).find_map(with) {
            Some(layout) => Ok(layout),
            None if start.trim().is_empty() => Err(Problem::Empty),
            None => Err(Problem::at(1, "this is not a table with the columns user, link and score")),
        }
    }

    fn read<B>(
        &self,
        mut rows: Rows,
        each: &mut impl FnMut(&str, &str, f64) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Problem> {
        for _ in 0..self.preamble {
            rows.advance()?;
        }
        while rows.advance()? {
            let (row, width) = (&rows.row, self.syntax.width);
            // Files that were joined with `cat` repeat their header.
            if self.header.as_ref().is_some_and(|header| header.iter().map(bare).eq(row.iter().map(bare))) {
                continue;
            }
            if filled_width(row) > width || (rows.is_unfinished() && row.len() < width) {
                return Err(Problem::at(
                    rows.line,
                    format!("the row has {} cells and the first {width}", row.len()),
                ));
            }
            let [user, link, score] =
                self.columns.map(|at| from_spreadsheet_cell(row.get(at).unwrap_or_default().trim()));
            let score = number(score).ok_or_else(|| {
                Problem::at(rows.line, format!("the score `{}` is not a number", excerpt(score)))
            })?;
            if let stop @ ControlFlow::Break(_) =
                each(without_decimal_point(user), without_decimal_point(link), score)
            {
                return Ok(stop);
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn bare(cell: &str) -> &str {
    cell.trim().trim_matches(['"', '\u{feff}'])
}

fn named(header: &[&str]) -> Option<[usize; 3]> {
    let mapping = Columns::default().assign(header, &[]);
    let score = SCORE_NAMES.iter().find_map(|name| mapping.position(name));
    Some([mapping.column_of(Field::User)?, mapping.column_of(Field::Link)?, score?])
}

fn number(cell: &str) -> Option<f64> {
    let missing = || MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell)).then_some(f64::NAN);
    cell.parse().or_else(|_| cell.replacen(',', ".", 1).parse()).ok().or_else(missing)
}
