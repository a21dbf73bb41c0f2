//! CSV and JSON Lines: a post on each line.

use std::io::{self, Write};

use serde::Serialize;
use tagcube_posts::{Post, Record, Site, format_time, to_csv_cell};

use crate::columns::{CSV_HEADER, STORY_HEADER};
use crate::error::ExportError;

pub fn write_csv(
    records: impl Iterator<Item = Result<Record, ExportError>>,
    mut out: impl Write,
    has_stories: bool,
) -> Result<(), ExportError> {
    let more_columns = if has_stories { format!(",{}", STORY_HEADER.join(",")) } else { String::new() };
    writeln!(out, "{}{more_columns}", CSV_HEADER.join(","))?;
    for record in records {
        let Record { source, user, site, post, .. } = record?;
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
        write!(out, "{}", cells.each_ref().map(|cell| to_csv_cell(cell)).join(","))?;
        if has_stories {
            let story = post.story.unwrap_or_default();
            let points = story.points.map(|points| points.to_string()).unwrap_or_default();
            let comments = story.comments.map(|comments| comments.to_string()).unwrap_or_default();
            write!(out, ",{points},{comments},{}", to_csv_cell(story.discussion().unwrap_or_default()))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Joins the items with `separator`. It writes a JSON array instead if splitting the result would not restore them.
fn list_cell(items: &[String], separator: &str) -> String {
    let is_plain = |item: &String| !item.contains(separator) && !item.starts_with('[') && item.trim() == item;
    if items.iter().all(is_plain) {
        items.join(separator)
    } else {
        serde_json::Value::from(items).to_string()
    }
}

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
    #[serde(flatten)]
    story: Option<StoryFields>,
}

/// `points` is written even if it is null, because without it `comments` would be imported as a note.
#[derive(Serialize)]
struct StoryFields {
    points: Option<i32>,
    comments: Option<u32>,
    discussion: Option<String>,
}

pub fn write_json(
    records: impl Iterator<Item = Result<Record, ExportError>>,
    mut out: impl Write,
) -> Result<(), ExportError> {
    for record in records {
        let Record {
            source,
            user,
            site,
            post: Post { link, title, note, tags, folder, time, private, story },
            ..
        } = record?;
        let (time, site) = (time.map(|time| format_time(time).to_string()), site.map(Site::name));
        let story = story.map(|story| StoryFields {
            points: story.points,
            comments: story.comments,
            discussion: story.discussion().map(String::from),
        });
        let line = Line { source, user, link, title, note, tags, time, private, folder, site, story };
        serde_json::to_writer(&mut out, &line).map_err(io::Error::from)?;
        out.write_all(b"\n")?;
    }
    Ok(())
}
