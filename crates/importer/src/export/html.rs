//! Netscape bookmark files, a bookmark on each line as linkding's and Shaarli's readers expect.

use std::io::{self, Write};

use tagcube_posts::{Record, Site};

use crate::error::ExportError;

const PREAMBLE: &str = r#"<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<!-- Written by tagcube. -->
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"#;

/// Writes a bookmark file. The format has no owners, so with `names_owners` each bookmark gets `DATA-USER` and
/// `DATA-SOURCE`.
pub fn write(
    records: impl Iterator<Item = Result<Record, ExportError>>,
    mut out: impl Write,
    names_owners: bool,
) -> Result<(), ExportError> {
    out.write_all(PREAMBLE.as_bytes())?;
    let mut open = Vec::new();
    for record in records {
        let record = record?;
        enter(&mut out, &mut open, &record.post.folder)?;
        bookmark(&mut out, record, names_owners)?;
    }
    enter(&mut out, &mut open, &[])?;
    Ok(out.write_all(b"</DL><p>\n")?)
}

/// Closes and opens folders until the `open` folders equal the path `folder`.
fn enter(out: &mut impl Write, open: &mut Vec<String>, folder: &[String]) -> io::Result<()> {
    while !folder.starts_with(open) {
        open.pop();
        out.write_all(b"</DL><p>\n")?;
    }
    for name in &folder[open.len()..] {
        writeln!(out, "<DT><H3>{}</H3>\n<DL><p>", escape(name))?;
        open.push(name.clone());
    }
    Ok(())
}

fn bookmark(
    out: &mut impl Write,
    Record { source, user, site, post, .. }: Record,
    names_owners: bool,
) -> io::Result<()> {
    let tags: Vec<String> = post.tags.iter().map(|tag| tag.trim().replace(',', "_")).collect();
    let is_exact = tags == post.tags;
    let attributes = [
        ("HREF", Some(post.link)),
        ("ADD_DATE", post.time.map(|time| time.to_string())),
        ("PRIVATE", Some(u8::from(post.private).to_string())),
        ("TAGS", Some(tags.join(","))),
        ("DATA-TAGS", (!is_exact).then(|| serde_json::Value::from(post.tags).to_string())),
        ("DATA-SITE", site.map(Site::name).map(String::from)),
        ("DATA-USER", user.filter(|_| names_owners)),
        ("DATA-SOURCE", source.filter(|_| names_owners)),
    ];
    out.write_all(b"<DT><A")?;
    for (name, value) in attributes {
        value.map_or(Ok(()), |value| write!(out, " {name}=\"{}\"", escape(&value)))?;
    }
    writeln!(out, ">{}</A>", escape(&post.title))?;
    if post.note.is_empty() { Ok(()) } else { writeln!(out, "<DD>{}", escape(&post.note)) }
}

/// Escapes text for HTML. Line breaks, and spaces at either end, are escaped too, because readers trim raw white space.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            ' ' if at == 0 || at + 1 == text.len() => escaped.push_str("&#32;"),
            '\0' => {}
            c if c < ' ' => escaped.push_str(&format!("&#{};", u32::from(c))),
            c => escaped.push(c),
        }
    }
    escaped
}
