//! Detects a table's delimiter, its header and the program that wrote it from its first rows.

use std::cmp::Reverse;

use csv::StringRecord;
use tagcube_posts::{is_web_link, parse_time};

use crate::columns::{Columns, Field, Mapping};
use crate::delimited::quotes::Syntax;
use crate::delimited::rows::{filled_width, first_rows, whole_lines};
use crate::dialects::{CSV, DATA_SET, Dialect, FileKind, TABLE};
use crate::error::Problem;
use crate::link::looks_like_link;

pub const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// How many rows are searched for a header.
const FIRST_ROWS: usize = 50;

pub struct Layout {
    pub syntax: Syntax,
    /// Rows before the data, not counting blank ones.
    pub preamble: usize,
    pub header: Option<StringRecord>,
    pub mapping: Mapping,
    pub dialect: Dialect,
}

/// The first rows as one delimiter splits them.
struct Split {
    syntax: Syntax,
    rows: Vec<StringRecord>,
}

impl Split {
    fn new(start: &str, delimiter: u8) -> Self {
        let syntax = Syntax::new(delimiter);
        Self { syntax, rows: first_rows(start, syntax).take(FIRST_ROWS).collect() }
    }

    /// Drops a title, or Excel's `sep=;`, from above rows of several cells. Returns how many rows that was.
    fn drop_title(&mut self) -> usize {
        let is_title = |row: &&StringRecord| filled_width(row) == 1 && !is_web_link(&row[0]);
        let count = self.rows.iter().take_while(is_title).count();
        if count < self.rows.len() { self.rows.drain(..count).count() } else { 0 }
    }

    /// Whether row `at` is a header. Known column names are not enough: a data row may have the tags "link" and
    /// "title", and a README may have the heading "Links".
    fn has_header_at(&self, at: usize, mapping: &Mapping) -> bool {
        let Some(column) = mapping.column_of(Field::Link) else { return false };
        let row = &self.rows[at];
        let wide_rows_above =
            self.rows[..at].iter().filter(|above| filled_width(above) >= row.len().max(3)).count();
        // JSON under a line of prose splits into cells such as `"url": "https://…"`.
        if wide_rows_above > 2
            || row.iter().any(|cell| cell.trim().contains(['\t', '{']) || cell.contains("://"))
        {
            return false;
        }
        let has_number = row.iter().any(|cell| cell.trim().parse::<f64>().is_ok_and(f64::is_finite));
        let is_bare = row.get(column).is_some_and(|name| !name.contains([',', ';', ':']));
        let link = self.rows.get(at + 1).and_then(|next| next.get(column)).map(str::trim);
        let leads_links = link.is_none_or(|link| link.is_empty() || looks_like_link(link));
        mapping.fields.len() > 1 || (is_bare && !has_number && leads_links)
    }

    /// Whether all rows have the same number of cells. The last row is ignored, because the preview may end inside it.
    fn is_regular(&self) -> bool {
        let width = self.rows.first().map_or(0, StringRecord::len);
        width > 1 && self.rows.iter().rev().skip(1).all(|row| row.len() == width)
    }
}

impl Layout {
    pub fn find(start: &str, columns: &Columns) -> Result<Self, Problem> {
        let mut layout = Self::of_columns(start, columns)?;
        let last = layout.mapping.fields.iter().map(|(_, at)| at + 1).max();
        layout.syntax.width = layout.header.as_ref().map(filled_width).or(last).unwrap_or(0);
        layout.syntax.link = layout.mapping.column_of(Field::Link).unwrap_or(0);
        layout.syntax.has_quotes = !layout.is_plain_tsv(start);
        Ok(layout)
    }

    /// Whether this is TSV without quoting: every line is a complete row, and some cell has a quote that a quoting
    /// writer would have escaped.
    fn is_plain_tsv(&self, start: &str) -> bool {
        let lines = || whole_lines(start).filter(|line| !line.trim().is_empty()).skip(self.preamble);
        let has_bare_quote = |cell: &str| {
            let inner = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
            inner.map_or(cell.contains('"'), |inner| {
                inner.replace("\\\"", "").replace("\"\"", "").contains('"')
            })
        };
        let has_quoted_link =
            |line: &str| line.split('\t').nth(self.syntax.link).is_some_and(|link| link.contains('"'));
        self.syntax.delimiter == b'\t'
            && lines().all(|line| self.syntax.is_row(line) && !has_quoted_link(line))
            && lines().flat_map(|line| line.split('\t')).map(str::trim).any(has_bare_quote)
    }

    fn of_columns(start: &str, columns: &Columns) -> Result<Self, Problem> {
        if let Some(width) = columns.width_by_position() {
            return Self::by_position(start, columns, width);
        }
        if let Some(layout) = Self::tagrec(start).filter(|_| *columns == Columns::default()) {
            return Ok(layout);
        }
        let mut candidates = Vec::new();
        let mut problem = Problem::UnknownFormat;
        for split in DELIMITERS.map(|delimiter| Split::new(start, delimiter)) {
            // A header contains no link, and comes before the first row that does.
            let above_data =
                split.rows.iter().take_while(|row| !row.iter().any(|cell| is_web_link(cell.trim())));
            for (at, row) in above_data.enumerate() {
                let mapping = columns.assign(&cells(row), &[]);
                match mapping.check() {
                    Ok(()) if split.has_header_at(at, &mapping) => {
                        let dialect = dialect_of(&mapping);
                        let (header, mapping) =
                            (Some(row.clone()), columns.assign(&cells(row), dialect.fields));
                        let (syntax, preamble) = (split.syntax, at + 1);
                        candidates.push(Self { syntax, preamble, header, mapping, dialect });
                    }
                    Ok(()) => {}
                    Err(missing) if matches!(problem, Problem::UnknownFormat) || row.len() > 1 => {
                        problem = missing;
                    }
                    Err(_) => {}
                }
            }
        }
        // A header with only `url` fits every delimiter. The tie goes to the tab, which no link contains.
        let best = candidates
            .into_iter()
            .min_by_key(|layout| (Reverse(layout.mapping.fields.len()), layout.preamble));
        match best {
            Some(layout) if layout.mapping.has_name("password") => Err(Problem::Passwords),
            Some(layout) => Ok(layout),
            None => Err(problem),
        }
    }

    fn by_position(start: &str, columns: &Columns, width: usize) -> Result<Self, Problem> {
        let split_at = |delimiter| {
            let mut split = Split::new(start, delimiter);
            let title = if width > 1 { split.drop_title() } else { 0 };
            (split.rows.first()?.len() >= width).then_some((split, title))
        };
        let splits = DELIMITERS.into_iter().chain([b' ']).filter_map(split_at);
        // Prefer a regular table. Spaces come last, because a title contains them, and a comma far down the file does
        // not make all rows above it a title.
        let best = splits.min_by_key(|(split, title)| {
            (!split.is_regular() || split.rows.len() < *title, split.syntax.delimiter == b' ', *title)
        });
        let (split, title) = best.ok_or_else(|| Problem::NoSuchColumn(width.to_string()))?;
        let mapping = columns.assign(&[""; 0], &[]);
        let header =
            split.rows.first().filter(|first| is_unlike_data(first, split.rows.get(1), &mapping)).cloned();
        let preamble = title + usize::from(header.is_some());
        Ok(Self { syntax: split.syntax, preamble, header, mapping, dialect: TABLE })
    }

    /// Rows of `"user";"item";"seconds";"tag,tag";…`, with no header.
    fn tagrec(start: &str) -> Option<Self> {
        let mut split = Split::new(start, b';');
        let preamble = split.drop_title();
        let is_row = |row: &StringRecord| {
            row.len() >= 4 && row[2].trim().parse::<u64>().is_ok() && !is_web_link(&row[0])
        };
        if split.rows.is_empty() || !split.rows.iter().take(2).all(is_row) {
            return None;
        }
        let mapping = Columns::default().assign(&["user", "link", "time", "tags"], &[]);
        let dialect = Dialect { format: "tagrec", ..DATA_SET };
        Some(Self { syntax: split.syntax, preamble, header: None, mapping, dialect })
    }
}

/// The dialect that this header belongs to. A table with a user column is a collection, unless the dialect is known to
/// have such a column.
fn dialect_of(mapping: &Mapping) -> Dialect {
    let may_have_users = |dialect: &Dialect| {
        dialect.kind == FileKind::DataSet || dialect.fields.iter().any(|(field, _)| *field == Field::User)
    };
    let fits = |dialect: &&Dialect| {
        dialect.fits(|name| mapping.has_name(name)) && (!mapping.has(Field::User) || may_have_users(dialect))
    };
    *CSV.iter().find(fits).unwrap_or(&TABLE)
}

fn cells(row: &StringRecord) -> Vec<&str> {
    row.iter().collect()
}

/// Whether a first row is a header, although the columns were given by position.
fn is_unlike_data(first: &StringRecord, second: Option<&StringRecord>, mapping: &Mapping) -> bool {
    let differs = |field, is_data: fn(&str) -> bool| {
        let holds_data =
            |row: &StringRecord| mapping.column_of(field).and_then(|at| row.get(at)).is_some_and(is_data);
        !holds_data(first) && second.is_some_and(holds_data)
    };
    let known = Columns::default().assign(&cells(first), &[]);
    known.column_of(Field::Link) == mapping.column_of(Field::Link)
        || differs(Field::Link, |cell| is_web_link(cell) || cell.parse::<u64>().is_ok())
        || differs(Field::Time, |cell| parse_time(cell, None).is_ok())
}
