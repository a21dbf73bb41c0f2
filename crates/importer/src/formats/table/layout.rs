//! Finding a table's delimiter, its header and its origin from its first rows.

use std::cmp::Reverse;

use csv::StringRecord;
use tagcube_posts::{is_web_link, parse_time};

use super::rows::{Syntax, filled_width, is_blank};
use crate::columns::{Field, Mapping};
use crate::export::CSV_HEADER;
use crate::link::is_like_a_link;
use crate::{Columns, Problem};

const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// How far down a header is looked for.
const FIRST_ROWS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Unknown,
    Tagcube,
    Pocket,
    Raindrop,
    /// Instapaper, Diigo or Readwise.
    ReadingList,
    TagRec,
    HetRec,
    MovieLens,
}

pub struct Layout {
    pub syntax: Syntax,
    /// Rows before the data, not counting blank ones.
    pub preamble: usize,
    pub header: Option<StringRecord>,
    pub mapping: Mapping,
    pub origin: Origin,
}

/// The first rows as one delimiter splits them.
struct Split {
    syntax: Syntax,
    rows: Vec<StringRecord>,
}

impl Split {
    fn new(start: &str, delimiter: u8) -> Self {
        let syntax = Syntax { delimiter, has_quotes: true };
        let rows = syntax.reader(start.as_bytes()).into_records().flatten().filter(|row| !is_blank(row));
        Self { syntax, rows: rows.take(FIRST_ROWS).collect() }
    }

    /// Drops a title, or Excel's `sep=;`, from above rows of several cells. Returns how many rows that was.
    fn drop_title(&mut self) -> usize {
        let is_title = |row: &&StringRecord| filled_width(row) == 1 && !is_web_link(&row[0]);
        let count = self.rows.iter().take_while(is_title).count();
        if count < self.rows.len() { self.rows.drain(..count).count() } else { 0 }
    }

    /// Known names are not proof: a row of data may have the tags "link" and "title", and a README a
    /// heading "Links".
    fn has_header_at(&self, at: usize, mapping: &Mapping) -> bool {
        let Some(column) = mapping.column_of(Field::Link) else { return false };
        let row = &self.rows[at];
        let wide_rows_above =
            self.rows[..at].iter().filter(|above| filled_width(above) >= row.len().max(3)).count();
        if wide_rows_above > 2 || row.iter().any(|cell| cell.trim().contains('\t')) {
            return false;
        }
        let has_number = row.iter().any(|cell| cell.trim().parse::<f64>().is_ok_and(f64::is_finite));
        let is_bare = row.get(column).is_some_and(|name| !name.contains([',', ';', ':']));
        let link = self.rows.get(at + 1).and_then(|next| next.get(column)).map(str::trim);
        let leads_links = link.is_none_or(|link| link.is_empty() || is_like_a_link(link));
        mapping.fields.len() > 1 || (is_bare && !has_number && leads_links)
    }

    /// The last row is left out, since the preview may stop in the middle of it.
    fn is_regular(&self) -> bool {
        let width = self.rows.first().map_or(0, StringRecord::len);
        width > 1 && self.rows.iter().rev().skip(1).all(|row| row.len() == width)
    }
}

impl Layout {
    pub fn find(start: &str, columns: &Columns) -> Result<Self, Problem> {
        if let Some(width) = columns.width_by_position() {
            return Self::by_position(start, columns, width);
        }
        if let Some(layout) = Self::tagrec(start).filter(|_| *columns == Columns::default()) {
            return Ok(layout);
        }
        let mut candidates = Vec::new();
        let mut problem = Problem::UnknownFormat;
        for split in DELIMITERS.map(|delimiter| Split::new(start, delimiter)) {
            // A header has no link in it, and none above it.
            let above_data =
                split.rows.iter().take_while(|row| !row.iter().any(|cell| is_web_link(cell.trim())));
            for (at, row) in above_data.enumerate() {
                match columns.assign(&cells(row)) {
                    Ok(mapping) if split.has_header_at(at, &mapping) => {
                        candidates.push(Self::under(row, at, split.syntax, mapping));
                    }
                    Ok(_) => {}
                    Err(missing) if matches!(problem, Problem::UnknownFormat) || row.len() > 1 => {
                        problem = missing;
                    }
                    Err(_) => {}
                }
            }
        }
        // A lone `url` splits alike at any delimiter. The first, a tab, is the one that no link holds.
        let best = candidates
            .into_iter()
            .min_by_key(|layout| (Reverse(layout.mapping.fields.len()), layout.preamble));
        match best {
            Some(layout) if layout.mapping.has_name("password") => Err(Problem::Passwords),
            Some(layout) => Ok(layout),
            None => Err(problem),
        }
    }

    fn under(header: &StringRecord, at: usize, syntax: Syntax, mapping: Mapping) -> Self {
        let origin = Origin::of(header, &mapping);
        Self { syntax, preamble: at + 1, header: Some(header.clone()), mapping, origin }
    }

    fn by_position(start: &str, columns: &Columns, width: usize) -> Result<Self, Problem> {
        let split_at = |delimiter| {
            let mut split = Split::new(start, delimiter);
            let title = if width > 1 { split.drop_title() } else { 0 };
            (split.rows.first()?.len() >= width).then_some((split, title))
        };
        let splits = DELIMITERS.into_iter().chain([b' ']).filter_map(split_at);
        // A title has spaces in it, and a late comma does not make the rows above it a title.
        let best = splits.min_by_key(|(split, title)| {
            (!split.is_regular() || split.rows.len() < *title, split.syntax.delimiter == b' ', *title)
        });
        let (split, title) = best.ok_or_else(|| Problem::NoSuchColumn(width.to_string()))?;
        let mapping = columns.assign(&[""; 0])?;
        let header =
            split.rows.first().filter(|first| is_unlike_data(first, split.rows.get(1), &mapping)).cloned();
        let preamble = title + usize::from(header.is_some());
        Ok(Self { syntax: split.syntax, preamble, header, mapping, origin: Origin::Unknown })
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
        let mapping = Columns::default().assign(&["user", "link", "time", "tags"]).ok()?;
        Some(Self { syntax: split.syntax, preamble, header: None, mapping, origin: Origin::TagRec })
    }
}

impl Origin {
    fn of(header: &StringRecord, mapping: &Mapping) -> Self {
        let has_any = |names: &[&str]| names.iter().any(|name| mapping.has_name(name));
        let is_personal = !mapping.has(Field::User);
        match () {
            () if header.iter().eq(CSV_HEADER) => Self::Tagcube,
            () if has_any(&["tagid"]) && has_any(&["artistid", "bookmarkid", "movieid"]) => Self::HetRec,
            () if has_any(&["movieid"]) => Self::MovieLens,
            () if is_personal && has_any(&["timeadded"]) => Self::Pocket,
            () if is_personal && has_any(&["folder"]) && has_any(&["created", "excerpt", "cover"]) => {
                Self::Raindrop
            }
            () if is_personal && has_any(&["selection", "annotations", "documenttags"]) => Self::ReadingList,
            () => Self::Unknown,
        }
    }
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
    let known = Columns::default().assign(&cells(first)).unwrap_or_default();
    known.column_of(Field::Link) == mapping.column_of(Field::Link)
        || differs(Field::Link, |cell| is_web_link(cell) || cell.parse::<u64>().is_ok())
        || differs(Field::Time, |cell| parse_time(cell, None).is_ok())
}
