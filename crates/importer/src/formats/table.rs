//! Delimited text: spreadsheets, Pocket's and Raindrop's exports, and research data.

use csv::StringRecord;
use tagcube_posts::{RECORD_LIMIT, TextError, from_spreadsheet_cell, parse_time};

use crate::collector::Collector;
use crate::columns::{CSV_HEADER, Columns, Field, Mapping, STORY_HEADER, SUGGESTIONS_HEADER};
use crate::conventions::RecordBuilder;
use crate::delimited::layout::Layout;
use crate::delimited::rows::{Rows, column_names, filled_width, without_decimal_point};
use crate::dialects::{COMMAS, FileKind};
use crate::draft::Draft;
use crate::error::{Problem, excerpt};
use crate::input::Text;
use crate::limits::{MAX_ROW_LENGTH, is_rare};
use crate::report::Warning;

pub fn read(text: Text, start: &str, out: &mut Collector) -> Result<(), Problem> {
    let mut layout = Layout::find(start, &out.options.columns)?;
    out.report.format = "table";
    let is_ours = layout.header.as_ref().is_some_and(|header| {
        header.iter().eq(CSV_HEADER)
            || header.iter().eq(CSV_HEADER.into_iter().chain(STORY_HEADER))
            || header.iter().eq(SUGGESTIONS_HEADER)
    });
    if is_ours {
        layout.dialect.tags = COMMAS;
    }
    // A data set's users are plain ids that need a source, even once its links have been replaced with addresses.
    let source = (layout.dialect.kind == FileKind::DataSet && layout.header.is_some()).then_some(out.folder);
    let time_columns = TimeColumns::of(&layout.mapping);
    let unused = unused_columns(&layout, time_columns.as_ref());
    let has_unused = !unused.is_empty();
    if !is_ours && layout.dialect.format.is_empty() && out.options.columns == Columns::default() {
        out.report.warn(Warning::UnusedColumns(unused), has_unused);
    }
    let mut builder = RecordBuilder::new(layout.dialect, out);

    let mut rows = Rows::new(text, layout.syntax);
    if has_unused {
        rows.limit = MAX_ROW_LENGTH;
    }
    rows.skip(layout.preamble)?;
    let mut width = layout.header.as_ref().map(filled_width);
    let (mut all, mut broken, mut first_broken) = (0, 0, (0, 0));
    while rows.advance()? {
        if rows.repeats(layout.header.as_ref()) {
            continue;
        }
        check_end(&rows, *width.get_or_insert(rows.row.len()))?;
        check_length(&rows, &layout.mapping)?;
        all += 1;
        // The row's cells are shifted, so its privacy flag cannot be identified.
        if layout.header.as_ref().is_some_and(|header| filled_width(&rows.row) > header.len()) {
            if broken == 0 {
                first_broken = (rows.line, rows.row.len());
            }
            broken += 1;
            builder.out.report.warn(Warning::BrokenRows { first_line: first_broken.0 }, true);
            builder.out.skip();
            continue;
        }
        let mut draft = draft_of(&rows, &layout, is_ours);
        if let Some(time_columns) = &time_columns {
            draft.time = time_columns.read(&rows.row);
        }
        if let Some(source) = source {
            draft.record.source = Some(source.into());
        }
        builder.push(draft)?;
    }
    if !is_rare(broken, all) {
        let (line, cells) = first_broken;
        let header = layout.header.as_ref().map_or(0, StringRecord::len);
        let reason = format!("the row has {cells} cells and the header {header}, so a cell lacks its quotes");
        return Err(Problem::at(line, reason));
    }
    builder.flush()
}

/// The columns that nothing is read from. One of them may hold the users, or say what is private.
fn unused_columns(layout: &Layout, time_columns: Option<&TimeColumns>) -> Vec<String> {
    const SHOWN: usize = 8;
    let is_used = |at: usize| {
        layout.mapping.fields.iter().any(|(_, used)| *used == at)
            || time_columns.is_some_and(|TimeColumns(parts)| parts.iter().any(|(_, used)| *used == at))
    };
    let names = layout.header.iter().flat_map(column_names).enumerate();
    let unused = names.filter(|(at, name)| !name.is_empty() && !is_used(*at));
    unused.take(SHOWN).map(|(_, name)| excerpt(name)).collect()
}

/// Detects a truncated file. Spreadsheets omit empty cells at the end of a row, so a short row is an error only if it
/// is the last and has no line break.
fn check_end(rows: &Rows, width: usize) -> Result<(), Problem> {
    let cells = rows.row.len();
    if rows.is_unfinished() && cells < width {
        let reason = format!("the file stops after {cells} of {width} cells, so it was cut off");
        return Err(Problem::at(rows.line, reason));
    }
    Ok(())
}

fn check_length(rows: &Rows, mapping: &Mapping) -> Result<(), TextError> {
    let used = mapping.fields.iter().filter_map(|&(_, at)| rows.row.get(at));
    if used.map(str::len).sum::<usize>() > RECORD_LIMIT {
        return Err(TextError::TooLong { limit: RECORD_LIMIT, line: rows.line });
    }
    Ok(())
}

fn draft_of(rows: &Rows, layout: &Layout, is_ours: bool) -> Draft {
    let mut draft = Draft::at(rows.line);
    let cell = |at| rows.row.get(at).unwrap_or_default();
    for &(field, at) in &layout.mapping.fields {
        match (field, cell(at)) {
            (_, cell) if is_ours => draft.set(field, from_spreadsheet_cell(cell)),
            // No one's name runs over several lines.
            (Field::User, cell) if cell.trim().contains('\n') => {}
            (Field::User | Field::Link, cell) => draft.set(field, without_decimal_point(cell.trim())),
            (_, cell) if cell.contains('\r') => draft.set(field, cell.replace("\r\n", "\n").trim()),
            (_, cell) => draft.set(field, cell.trim()),
        }
    }
    layout.dialect.complete(&mut draft, &layout.mapping, |at| cell(at).trim().replace("\r\n", "\n"));
    draft
}

/// A time that is spread over several columns: HetRec's `day month year`, or a `date` beside a `time`.
struct TimeColumns(Vec<(&'static str, usize)>);

impl TimeColumns {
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
            // The `time` column has a full timestamp, so the `date` column is redundant.
            [_, (_, time)] if matches!(parse_time(cell(time), None), Ok(Some(_))) => cell(time).into(),
            _ if self.0.iter().all(|(_, at)| cell(*at).is_empty()) => String::new(),
            _ => self.0.iter().flat_map(|(mark, at)| [*mark, cell(*at)]).collect(),
        }
    }
}
