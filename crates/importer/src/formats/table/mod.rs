//! Delimited text: spreadsheets, Pocket's and Raindrop's exports, and research data.

mod layout;
mod quotes;
mod rows;

use csv::StringRecord;
pub use rows::{Rows, Syntax};
use tagcube_posts::{from_spreadsheet_cell, parse_time};

use self::layout::{Layout, Origin};
use self::rows::filled_width;
use super::{Names, Text};
use crate::columns::{Field, Mapping};
use crate::conventions::{Dialect, Keeper, Refiner};
use crate::draft::Draft;
use crate::error::excerpt;
use crate::read::Collector;
use crate::tags::TagLists;
use crate::{Columns, Problem, Separator};

pub fn read(text: Text, start: &str, names: Option<&Names>, out: &mut Collector) -> Result<(), Problem> {
    let layout = Layout::find(start, &out.options.columns)?;
    let (format, mut dialect) = describe(layout.origin);
    dialect.keeper = dialect.keeper.with_columns(&layout.mapping);
    out.reading.format = format;
    let is_data_set = matches!(layout.origin, Origin::HetRec | Origin::MovieLens);
    // Joined to their addresses its links are no longer plain ids, but its users still are.
    let source = is_data_set.then_some(out.folder);
    let clock = Clock::of(&layout.mapping);
    if layout.origin == Origin::Unknown && out.options.columns == Columns::default() {
        out.reading.unused_columns = unused_columns(&layout, clock.as_ref());
    }
    let mut refiner = Refiner::new(dialect, out);

    let mut rows = Rows::new(text, start, layout.syntax);
    for _ in 0..layout.preamble {
        rows.advance()?;
    }
    let mut width = layout.header.as_ref().map(filled_width);
    while rows.advance()? {
        // Files that were joined with `cat` repeat their header.
        if layout.header.as_ref().is_some_and(|header| names_in(header).eq(names_in(&rows.row))) {
            continue;
        }
        check_width(&rows, *width.get_or_insert(rows.row.len()), &layout)?;
        let mut draft = draft_of(&rows, &layout)?;
        if let Some(clock) = &clock {
            draft.time = clock.read(&rows.row);
        }
        if let Some(names) = names.filter(|_| is_data_set) {
            names.apply(&mut draft.record.post);
        }
        if let Some(source) = source {
            draft.record.source = Some(source.into());
        }
        refiner.push(draft)?;
    }
    refiner.flush()
}

fn names_in(row: &StringRecord) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| cell.trim().trim_matches('"'))
}

/// The columns that nothing is read from. One of them may hold the users, or say what is private.
fn unused_columns(layout: &Layout, clock: Option<&Clock>) -> Vec<String> {
    const SHOWN: usize = 8;
    let is_used = |at: usize| {
        layout.mapping.fields.iter().any(|(_, used)| *used == at)
            || clock.is_some_and(|Clock(parts)| parts.iter().any(|(_, used)| *used == at))
    };
    let names = layout.header.iter().flat_map(names_in).enumerate();
    let unused = names.filter(|(at, name)| !name.is_empty() && !is_used(*at));
    unused.take(SHOWN).map(|(_, name)| excerpt(name)).collect()
}

fn describe(origin: Origin) -> (&'static str, Dialect) {
    let commas = TagLists::Split(Separator::Comma);
    let (format, tags, keeper) = match origin {
        Origin::Unknown => ("table", TagLists::AsInTables, Keeper::Public),
        Origin::Tagcube => ("table", commas, Keeper::Public),
        Origin::Pocket => ("pocket-csv", TagLists::Split(Separator::Pipe), Keeper::Person),
        Origin::Raindrop => ("raindrop-csv", commas, Keeper::Person),
        Origin::ReadingList => ("reading-list-csv", TagLists::AsInTables, Keeper::Person),
        Origin::TagRec => ("tagrec", commas, Keeper::Public),
        Origin::HetRec => ("hetrec", commas, Keeper::Public),
        Origin::MovieLens => ("movielens", TagLists::AsInTables, Keeper::Public),
    };
    (format, Dialect { tags, keeper, is_table: true })
}

/// Spreadsheets leave out empty cells at a row's end, so only the file's last row can be too short.
fn check_width(rows: &Rows, width: usize, layout: &Layout) -> Result<(), Problem> {
    let cells = rows.row.len();
    if let Some(header) = layout.header.as_ref().filter(|header| filled_width(&rows.row) > header.len()) {
        let reason =
            format!("the row has {cells} cells and the header {}, so a cell lacks its quotes", header.len());
        return Err(Problem::at(rows.line, reason));
    }
    if rows.is_unfinished() && cells < width {
        return Err(Problem::at(
            rows.line,
            format!("the file stops after {cells} of {width} cells, so it was cut off"),
        ));
    }
    Ok(())
}

fn draft_of(rows: &Rows, layout: &Layout) -> Result<Draft, Problem> {
    let mut draft = Draft::at(rows.line);
    for &(field, at) in &layout.mapping.fields {
        let cell = rows.row.get(at).unwrap_or_default();
        if matches!(field, Field::Link | Field::User) && cell.trim().contains('\n') {
            return Err(Problem::at(rows.line, "a link or a user runs over several lines"));
        }
        match layout.origin {
            Origin::Tagcube => draft.set(field, from_spreadsheet_cell(cell))?,
            // Diigo's word for none.
            Origin::ReadingList if field == Field::Tags && cell == "no_tag" => {}
            _ if cell.contains('\r') => draft.set(field, cell.replace("\r\n", "\n").trim())?,
            _ if matches!(field, Field::User | Field::Link) => {
                draft.set(field, without_decimal_point(cell.trim()))?;
            }
            _ => draft.set(field, cell.trim())?,
        }
    }
    Ok(draft)
}

/// pandas writes the id 12 as `12.0` once its column has a gap.
fn without_decimal_point(cell: &str) -> &str {
    cell.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok()).unwrap_or(cell)
}

/// A time that is spread over several columns: HetRec's `day month year`, or a `date` beside a `time`.
struct Clock(Vec<(&'static str, usize)>);

impl Clock {
    fn of(mapping: &Mapping) -> Option<Self> {
        if let Some(time) = mapping.column_of(Field::Time) {
            let date = mapping.position("date").filter(|_| mapping.position("time") == Some(time))?;
            return Some(Self(vec![("", date), (" ", time)]));
        }
        let parts =
            [("", "year"), ("-", "month"), ("-", "day"), (" ", "hour"), (":", "minute"), (":", "second")];
        let column = |part: &str| mapping.position(part).or_else(|| mapping.position(&format!("date{part}")));
        let found: Vec<_> = parts.into_iter().map_while(|(mark, part)| Some((mark, column(part)?))).collect();
        matches!(found.len(), 3 | 5 | 6).then_some(Self(found))
    }

    fn read(&self, row: &StringRecord) -> String {
        let cell = |at| row.get(at).unwrap_or_default().trim();
        match self.0[..] {
            // The `time` is whole, and the `date` only repeats it.
            [_, (_, time)] if matches!(parse_time(cell(time), None), Ok(Some(_))) => cell(time).into(),
            _ if self.0.iter().all(|(_, at)| cell(*at).is_empty()) => String::new(),
            _ => self.0.iter().flat_map(|(mark, at)| [*mark, cell(*at)]).collect(),
        }
    }
}
