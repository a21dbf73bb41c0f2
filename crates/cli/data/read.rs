//! The flags of every command that reads a bookmark file.

use std::path::Path;

use clap::builder::PossibleValue;
use tagcube_importer::{Columns, DateOrder, LOCAL_SOURCE, ReadOptions, Record, Separator};
use tagcube_posts::{Encoding, encoding_named};

use crate::choices::one_of;
use crate::context::Context;
use crate::import_messages::{explain, warn_about};
use crate::ui::count;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reading files")]
pub struct ReadArgs {
    /// Which column is which: `user=uid,link=2` (names, or positions from 1), or `user,link,-,tag`
    #[arg(long, value_name = "MAP")]
    columns: Option<Columns>,
    /// The text encoding [default: the one that the file declares, else utf-8]
    #[arg(long, value_name = "NAME", value_parser = known_encoding)]
    encoding: Option<&'static Encoding>,
    /// How to read dates such as 03/04/2006, if that cannot be detected
    #[arg(long, value_name = "ORDER", value_parser = one_of(DATE_ORDERS))]
    date_order: Option<DateOrder>,
    /// What separates the tags in a list, if that cannot be detected
    #[arg(long, value_name = "MARK", value_parser = one_of(separators()))]
    tag_separator: Option<Separator>,
}

const DATE_ORDERS: [(&str, DateOrder); 3] =
    [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst), ("ymd", DateOrder::YearFirst)];

fn separators() -> [(PossibleValue, Separator); 4] {
    [
        (PossibleValue::new("comma").alias(","), Separator::Comma),
        (PossibleValue::new("space").alias(" "), Separator::Space),
        (PossibleValue::new("pipe").alias("|"), Separator::Pipe),
        (PossibleValue::new("semicolon").alias(";"), Separator::Semicolon),
    ]
}

fn known_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    encoding_named(label).ok_or("not a known text encoding; try utf-8, windows-1252, shift_jis or utf-16le")
}

impl ReadArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            columns: self.columns.clone().unwrap_or_default(),
            encoding: self.encoding,
            date_order: self.date_order,
            tag_separator: self.tag_separator,
            ..ReadOptions::default()
        }
    }

    /// Reads a file's records in order, without merging them. Each gets the source that `import` would give it.
    pub fn read(&self, context: &Context, path: &Path) -> anyhow::Result<Vec<Record>> {
        let mut records = Vec::new();
        let keep = |mut record: Record| {
            record.source.get_or_insert_with(|| LOCAL_SOURCE.into());
            records.push(record);
        };
        let reports =
            tagcube_importer::read_path(path, &ReadOptions { is_test_data: true, ..self.options() }, keep)
                .map_err(|error| anyhow::anyhow!(explain(&error)))?;
        for (file, report) in &reports {
            warn_about(&context.ui, file, report);
            if report.skipped > 0 {
                context.ui.note(format!(
                    "{file}: skipped {} with no usable link or user",
                    count(report.skipped, "record")
                ));
            }
        }
        Ok(records)
    }
}
