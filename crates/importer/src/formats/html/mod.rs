//! Netscape bookmark files, which browsers and most services write, and Pocket's list of links.

mod elements;

use htmlize::unescape_attribute;
use tagcube_posts::markup::{Token, Tokens, UsedNames};
use tagcube_posts::{RECORD_LIMIT, Site, parse_flag};

use self::elements::{Element, Prose};
use crate::collector::Collector;
use crate::columns::Field;
use crate::conventions::RecordBuilder;
use crate::dialects::{COMMAS, Dialect, EXPORT, FileKind};
use crate::draft::Draft;
use crate::error::Problem;
use crate::input::Text;
use crate::limits::{check_nesting, folder_path};
use crate::tags::TagLists;

/// These files name their users only when tagcube has exported several users.
const NETSCAPE: Dialect = Dialect { format: "netscape-html", kind: FileKind::ByUsers, ..EXPORT };

/// The attributes that are read and whose values can be long.
const ATTRIBUTES: [&str; 6] = ["href", "tags", "description", "data-user", "data-source", "data-tags"];
/// Any tag may stand in a title or a note, so all text is used.
const USED: UsedNames = UsedNames { attribute: |name| ATTRIBUTES.contains(&name), element: |_| true };

/// What linkding adds to the tags of a bookmark in its archive.
const ARCHIVED: [&str; 2] = ["linkding:archived", "linkding:bookmarks.archived"];

/// Detects the exporting program from a file's first lines. `None` for an ordinary web page, whose links are not
/// bookmarks.
pub fn dialect_of(start: &str) -> Option<Dialect> {
    let page = start.strip_prefix('<')?.split_ascii_whitespace().collect::<String>().to_ascii_lowercase();
    let has_any = |text: &str, marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    let preamble = page.split("<dt>").next().unwrap_or_default();
    // A saved article may have a list of definitions too.
    let is_article = has_any(preamble, &["<div", "<section", "<article"]);
    if !preamble.contains("doctypenetscape-bookmark")
        && (is_article || !has_any(&page, &["<dt><ahref", "<dt><h3"]))
    {
        let is_list = has_any(&page, &["time_added=", "<title>pocketexport", "<title>instapaper:export"]);
        return is_list.then_some(Dialect { format: "pocket-html", ..EXPORT });
    }
    let site = if preamble.contains("<title>pinboard") {
        Some(Site::Pinboard)
    } else {
        preamble.contains("shaarli").then_some(Site::Shaarli)
    };
    if preamble.contains("<title>linkace")
        || (preamble.contains("edit!--><title>") && preamble.contains("</title><dl>"))
    {
        // LinkAce writes PRIVATE, and allows spaces in a tag.
        return Some(NETSCAPE);
    }
    // A file without PRIVATE comes from a browser, Raindrop or Pocket, which all separate tags with commas.
    let has_commas = site.is_some() || preamble.contains("tagcube") || !page.contains("private=");
    Some(Dialect { site, tags: if has_commas { COMMAS } else { TagLists::AsInHtml }, ..NETSCAPE })
}

pub fn read(text: Text, dialect: Dialect, out: &mut Collector) -> Result<(), Problem> {
    let mut page = Page {
        is_netscape: dialect.format == NETSCAPE.format,
        builder: RecordBuilder::new(dialect, out),
        lists: Vec::new(),
        heading: String::new(),
        bookmark: None,
        prose: None,
        progress: Progress::Preamble,
    };
    let mut tokens = Tokens::new(text, USED)?;
    while let Some(token) = tokens.next(page.prose.is_some())? {
        page.take(&token)?;
        if page.prose.is_none() {
            tokens.text.allow(RECORD_LIMIT);
        }
    }
    if !page.is_whole() {
        let reason = "the file ends in the middle of its bookmarks, so it was cut off";
        return Err(Problem::at(tokens.text.line(), reason));
    }
    page.end_prose(false);
    page.end_bookmark()?;
    page.builder.flush()
}

struct Page<'a, 'b> {
    is_netscape: bool,
    builder: RecordBuilder<'a, 'b>,
    /// The open `<DL>`s, each with its folder's name or none.
    lists: Vec<String>,
    /// The name for the next `<DL>`.
    heading: String,
    /// The current bookmark. It is kept until the next one starts, because a note may follow.
    bookmark: Option<Draft>,
    prose: Option<Prose>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Preamble,
    Bookmarks,
    /// In a tag that never closed.
    Broken,
    /// Past `</BODY>` or `</HTML>`.
    Closed,
}

impl Page<'_, '_> {
    fn take(&mut self, token: &Token) -> Result<(), Problem> {
        let element = Element::of(token);
        if let Some(prose) = &mut self.prose {
            // In a plain list of links, `</a>` always ends the title, because no `<DT>` follows that could end it.
            let ends_link = !self.is_netscape && token.is_end && element == Some(Element::Link);
            if !ends_link && !element.is_some_and(|element| token.is_whole && prose.ends_at(token, element)) {
                prose.push(token, element);
                return Ok(());
            }
            let is_closed = token.is_end && element == Some(prose.of);
            self.end_prose(is_closed);
        }
        if !token.is_whole && token.next.is_empty() && self.progress != Progress::Closed {
            self.progress = Progress::Broken;
            return Ok(());
        }
        let Some(element) = element else { return Ok(()) };
        match (element, token.is_end) {
            (Element::Link, false) => self.start_bookmark(token)?,
            (Element::Heading, false) => {
                self.end_bookmark()?;
                self.prose = Some(Prose::after(token, element));
            }
            (Element::Note, false) => {
                let of = if self.bookmark.is_some() { Element::Note } else { Element::List };
                self.prose = Some(Prose::after(token, of));
            }
            (Element::Term, false) => {
                self.end_bookmark()?;
                self.heading.clear();
            }
            (Element::List, _) => self.list(token)?,
            (Element::Bullets, _) if !self.is_netscape => self.list(token)?,
            (Element::Break, false) if !self.is_netscape => self.end_bookmark()?,
            (Element::Page, true) => self.progress = Progress::Closed,
            _ => {}
        }
        Ok(())
    }

    fn start_bookmark(&mut self, token: &Token) -> Result<(), Problem> {
        self.end_bookmark()?;
        let mut draft = Draft::at(token.line);
        draft.record.site = self.builder.dialect.site;
        draft.record.post.folder = folder_path(&self.lists);
        // Use the rules for attributes, which keep `&region=` intact. The rules for text would turn `&reg` into `®`.
        let unescaped = |raw: &str| unescape_attribute(raw.replace("\r\n", "\n")).into_owned();
        let mut exact_tags = None;
        for (name, raw) in token.attributes() {
            let value = || unescaped(raw);
            match name.to_ascii_lowercase().as_str() {
                "href" if draft.record.post.link.is_empty() => draft.set(Field::Link, &value()),
                "add_date" | "time_added" => draft.set(Field::Time, &value()),
                // Readeck escapes a comma within a tag.
                "tags" if raw.contains("&#44;") => {
                    draft.set_list(Field::Tags, raw.split(',').map(unescaped).collect())
                }
                "tags" => {
                    let mut list = value();
                    list.truncate(
                        ARCHIVED.iter().find_map(|tag| list.strip_suffix(tag)).unwrap_or(&list).len(),
                    );
                    draft.tag_list = Some(list);
                }
                "description" => draft.set(Field::Note, &value()),
                "private" => draft.set_private(parse_flag(&value()).or(raw.is_empty().then_some(true))),
                "data-user" => draft.set(Field::User, &value()),
                "data-source" => draft.set(Field::Source, &value()),
                "data-site" => draft.set(Field::Site, &value()),
                "data-tags" => exact_tags = serde_json::from_str(&value()).ok(),
                _ => {}
            }
        }
        if let Some(tags) = exact_tags {
            draft.tag_list = None;
            draft.set_list(Field::Tags, tags);
        }
        (self.builder.dialect.adjust)(&mut draft, &|_| String::new());
        // If stray quotes broke the tag, its privacy flag may be in the unparsed rest, so assume that it is private.
        if !token.is_whole || token.text.to_ascii_lowercase().contains("private=\"") {
            draft.set_private(None);
        }
        (self.bookmark, self.prose) = (Some(draft), Some(Prose::after(token, Element::Link)));
        self.progress = Progress::Bookmarks;
        Ok(())
    }

    fn end_bookmark(&mut self) -> Result<(), Problem> {
        self.bookmark.take().map_or(Ok(()), |draft| self.builder.push(draft))
    }

    fn list(&mut self, token: &Token) -> Result<(), Problem> {
        self.end_bookmark()?;
        self.progress = Progress::Bookmarks;
        if token.is_end {
            self.lists.pop();
            return Ok(());
        }
        self.lists.push(std::mem::take(&mut self.heading));
        check_nesting(self.lists.len(), token.line)
    }

    fn end_prose(&mut self, is_closed: bool) {
        let Some(prose) = self.prose.take() else { return };
        match (prose.of, prose.finish(is_closed), &mut self.bookmark) {
            (Element::Heading, name, _) => self.heading = name,
            (Element::Link, title, Some(draft)) => draft.record.post.title = title,
            // Raindrop gives each highlight a `<DD>` of its own, and linkding puts its notes after the description.
            (Element::Note, note, Some(draft)) => {
                let marked = note
                    .strip_suffix("[/linkding-notes]")
                    .and_then(|note| note.split_once("[linkding-notes]"));
                let (description, notes) = marked.unwrap_or((&note, ""));
                draft.add_note(description);
                draft.add_note(notes);
            }
            _ => {}
        }
    }

    fn is_whole(&self) -> bool {
        // Old Shaarli has no `<DL>` to close.
        let is_balanced = self.is_netscape && self.lists.is_empty() && self.progress == Progress::Bookmarks;
        self.prose.as_ref().is_none_or(Prose::is_whole) && (self.progress == Progress::Closed || is_balanced)
    }
}
