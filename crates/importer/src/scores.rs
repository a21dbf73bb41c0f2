//! A table of another tool's scores, with a row for each user and link.

use std::ops::ControlFlow;
use std::path::Path;

use csv::StringRecord;
use tagcube_posts::{Encoding, from_spreadsheet_cell};

use crate::columns::{Columns, Field};
use crate::delimited::layout::DELIMITERS;
use crate::delimited::quotes::Syntax;
use crate::delimited::rows::{Rows, column_names, filled_width, first_rows, without_decimal_point};
use crate::error::{Error, Problem, excerpt};
use crate::input::{Input, Text};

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
    let read = input
        .open(|stream| stream.read_text(encoding, |text, start| Layout::find(start)?.read(text, &mut each)));
    // Replaced bytes need no warning: they make a name unknown, which the caller reports.
    read.map(|(flow, _)| flow).map_err(|problem| Error { file: input.name, problem })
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
            let rows = first_rows(start, syntax);
            // Skip a title, or Excel's `sep=;` line.
            let (preamble, first) = rows.take(3).enumerate().find(|(_, row)| filled_width(row) > 2)?;
            let cells = Vec::from_iter(column_names(&first));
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
        text: Text,
        each: &mut impl FnMut(&str, &str, f64) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Problem> {
        let mut rows = Rows::new(text, self.syntax);
        rows.skip(self.preamble)?;
        while rows.advance()? {
            let (row, width) = (&rows.row, self.syntax.width);
            if rows.repeats(self.header.as_ref()) {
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

fn named(header: &[&str]) -> Option<[usize; 3]> {
    let mapping = Columns::default().assign(header, &[]);
    let score = SCORE_NAMES.iter().find_map(|name| mapping.position(name));
    Some([mapping.column_of(Field::User)?, mapping.column_of(Field::Link)?, score?])
}

fn number(cell: &str) -> Option<f64> {
    let missing = || MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell)).then_some(f64::NAN);
    cell.parse().or_else(|_| cell.replacen(',', ".", 1).parse()).ok().or_else(missing)
}
