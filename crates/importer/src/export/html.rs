//! Netscape bookmark files, a bookmark on each line as linkding's and Shaarli's readers expect.

use std::io::{self, Write};

use tagcube_posts::{Record, Site};

use super::Encoder;

const PREAMBLE: &str = r#"<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<!-- Written by tagcube. -->
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"#;

pub struct Html<W> {
    out: W,
    /// The format is one person's. With several, each bookmark names its owner in attributes of our own.
    names_owners: bool,
    /// The folders that are open.
    folder: Vec<String>,
}

impl<W: Write> Html<W> {
    pub fn new(mut out: W, names_owners: bool) -> io::Result<Self> {
        out.write_all(PREAMBLE.as_bytes())?;
        Ok(Self { out, names_owners, folder: Vec::new() })
    }

    fn enter(&mut self, folder: &[String]) -> io::Result<()> {
        while !folder.starts_with(&self.folder) {
            self.folder.pop();
            self.out.write_all(b"</DL><p>\n")?;
        }
        for name in &folder[self.folder.len()..] {
            writeln!(self.out, "<DT><H3>{}</H3>\n<DL><p>", escape(name))?;
            self.folder.push(name.clone());
        }
        Ok(())
    }

    fn bookmark(&mut self, Record { source, user, site, post }: Record) -> io::Result<()> {
        self.enter(&post.folder)?;
        let tags: Vec<String> = post.tags.iter().map(|tag| tag.trim().replace(',', "_")).collect();
        let is_exact = tags == post.tags;
        let attributes = [
            ("HREF", Some(post.link)),
            ("ADD_DATE", post.time.map(|time| time.to_string())),
            ("PRIVATE", Some(u8::from(post.private).to_string())),
            ("TAGS", Some(tags.join(","))),
            ("DATA-TAGS", (!is_exact).then(|| serde_json::Value::from(post.tags).to_string())),
            ("DATA-SITE", site.map(Site::name).map(String::from)),
            ("DATA-USER", user.filter(|_| self.names_owners)),
            ("DATA-SOURCE", source.filter(|_| self.names_owners)),
        ];
        self.out.write_all(b"<DT><A")?;
        for (name, value) in attributes {
            value.map_or(Ok(()), |value| write!(self.out, " {name}=\"{}\"", escape(&value)))?;
        }
        writeln!(self.out, ">{}</A>", escape(&post.title))?;
        if post.note.is_empty() { Ok(()) } else { writeln!(self.out, "<DD>{}", escape(&post.note)) }
    }
}

impl<W: Write> Encoder for Html<W> {
    fn write(&mut self, mut records: Vec<Record>) -> io::Result<()> {
        records.sort_by(|a, b| a.post.folder.cmp(&b.post.folder));
        records.into_iter().try_for_each(|record| self.bookmark(record))
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.enter(&[])?;
        self.out.write_all(b"</DL><p>\n")?;
        self.out.flush()
    }
}

/// Line breaks, and spaces at either end, become references too, since readers trim what is raw.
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
