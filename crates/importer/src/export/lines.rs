//! CSV and JSON Lines: a post on each line.

use std::io::{self, Write};

use serde::Serialize;
use tagcube_posts::{Record, Site, format_time, to_csv_cell};

use super::Encoder;

/// By exactly this header the importer knows that it may take the quotes off cells that look like formulas.
pub const CSV_HEADER: [&str; 10] =
    ["source", "user", "link", "title", "note", "tags", "time", "private", "folder", "site"];

pub struct Csv<W>(W);

impl<W: Write> Csv<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        writeln!(out, "{}", CSV_HEADER.join(","))?;
        Ok(Self(out))
    }
}

impl<W: Write> Encoder for Csv<W> {
    fn write(&mut self, records: Vec<Record>) -> io::Result<()> {
        for Record { source, user, site, post } in records {
            let cells = [
                source.unwrap_or_default(),
                user.unwrap_or_default(),
                post.link,
                post.title,
                post.note,
                list_cell(&post.tags, ","),
                post.time.map(|time| format_time(time).to_string()).unwrap_or_default(),
                post.private.to_string(),
                list_cell(&post.folder, "/"),
                site.map_or("", Site::name).into(),
            ];
            writeln!(self.0, "{}", cells.each_ref().map(|cell| to_csv_cell(cell)).join(","))?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.0.flush()
    }
}

/// The items joined, or as a JSON array where splitting them would not give them back.
fn list_cell(items: &[String], separator: &str) -> String {
    let is_plain = |item: &String| !item.contains(separator) && !item.starts_with('[') && item.trim() == item;
    if items.iter().all(is_plain) {
        items.join(separator)
    } else {
        serde_json::Value::from(items).to_string()
    }
}

pub struct JsonLines<W>(pub W);

#[derive(Serialize)]
struct Line {
    source: Option<String>,
    user: Option<String>,
    link: String,
    title: String,
    note: String,
    tags: Vec<String>,
    time: Option<String>,
    private: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    folder: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<&'static str>,
}

impl<W: Write> Encoder for JsonLines<W> {
    fn write(&mut self, records: Vec<Record>) -> io::Result<()> {
        for Record { source, user, site, post } in records {
            let line = Line {
                source,
                user,
                link: post.link,
                title: post.title,
                note: post.note,
                tags: post.tags,
                time: post.time.map(|time| format_time(time).to_string()),
                private: post.private,
                folder: post.folder,
                site: site.map(Site::name),
            };
            serde_json::to_writer(&mut self.0, &line)?;
            self.0.write_all(b"\n")?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.0.flush()
    }
}
