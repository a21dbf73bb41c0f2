//! Writes posts as XML.

use std::io::{self, Write};

use quick_xml::escape::escape;

use crate::key::link_hash;
use crate::post::Record;
use crate::time::format_time;
use crate::xml::header::{VERSION, XmlHeader, is_forbidden};

/// Writes one `<posts>` document, a post at a time.
pub struct XmlWriter<W>(W);

impl<W: Write> XmlWriter<W> {
    /// Opens a document of `total` posts.
    pub fn new(out: W, header: &XmlHeader, total: u64) -> io::Result<Self> {
        let mut writer = Self(out);
        writer.0.write_all(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<posts")?;
        writer.optional("user", header.user.as_ref())?;
        writer.optional("user_id", header.id.as_ref())?;
        writer.attribute("tag", "")?;
        writer.optional("update", header.update.map(format_time))?;
        writer.attribute("total", &total.to_string())?;
        writer.optional("source", header.source.as_ref())?;
        writer.optional("kind", header.kind.as_ref())?;
        writer.optional("complete", header.complete.map(|complete| if complete { "yes" } else { "no" }))?;
        writer.optional("gone", header.gone.then_some("yes"))?;
        if let Some(window) = &header.window {
            let times: Vec<String> =
                window.withdrawn.iter().map(|time| format_time(*time).to_string()).collect();
            writer.attribute("shown", &window.shown.to_string())?;
            writer.optional("since", window.since.map(format_time))?;
            writer.optional("withdrawn", (!times.is_empty()).then(|| times.join(" ")))?;
        }
        writer.optional("version", header.complete.and(Some(VERSION)))?;
        writer.0.write_all(b">\n")?;
        Ok(writer)
    }

    /// Adds a post. Give it a user and a source only where the header has none.
    pub fn write(&mut self, record: &Record) -> io::Result<()> {
        let post = &record.post;
        let words: Vec<String> = post
            .tags
            .iter()
            .map(|tag| tag.replace(|c: char| c.is_whitespace() || is_forbidden(c), "_"))
            .collect();
        let json = |list: &[String]| serde_json::Value::from(list);

        self.0.write_all(b"  <post")?;
        self.attribute("href", &post.link)?;
        self.attribute("description", &post.title)?;
        self.attribute("extended", &post.note)?;
        self.attribute("tag", &words.join(" "))?;
        self.optional("time", post.time.map(format_time))?;
        self.attribute("hash", &link_hash(&post.link))?;
        self.optional("shared", post.private.then_some("no"))?;
        self.optional("exact_tags", (words != post.tags).then(|| json(&post.tags)))?;
        self.optional("folder", (!post.folder.is_empty()).then(|| json(&post.folder)))?;
        if let Some(story) = &post.story {
            self.optional("points", story.points)?;
            self.optional("comments", story.comments)?;
            self.optional("discussion", story.discussion())?;
            self.optional("counted", story.read_at.map(format_time))?;
        }
        self.optional("site", record.site.map(|site| site.name()))?;
        self.optional("user", record.user.as_ref())?;
        self.optional("source", record.source.as_ref())?;
        self.0.write_all(b"/>\n")
    }

    /// Closes the document.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.write_all(b"</posts>\n")?;
        self.0.flush()
    }

    fn optional(&mut self, name: &str, value: Option<impl ToString>) -> io::Result<()> {
        value.map_or(Ok(()), |value| self.attribute(name, &value.to_string()))
    }

    fn attribute(&mut self, name: &str, value: &str) -> io::Result<()> {
        let mut value = escape(value);
        if value.contains(|c| c < ' ' || is_forbidden(c)) {
            // Parsers turn raw line breaks and tabs in an attribute into spaces.
            let legal = value.replace(is_forbidden, "");
            value = legal.replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;").into();
        }
        write!(self.0, " {name}=\"{value}\"")
    }
}
