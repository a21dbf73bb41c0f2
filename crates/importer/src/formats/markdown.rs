//! Markdown: lists of links, buku's export, and notes that have links in them.

use std::io::Read;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use tagcube_posts::markup::{Tokens, UsedNames, unescape};
use tagcube_posts::{TextError, TextReader, is_web_link};

use crate::collector::Collector;
use crate::columns::Field;
use crate::conventions::RecordBuilder;
use crate::dialects::{Dialect, EXPORT};
use crate::draft::Draft;
use crate::error::Problem;
use crate::formats::link_list::{links_in, without_separator};
use crate::input::Text;
use crate::limits::folder_path;

/// The parser needs the whole file in memory, and many times as much for its tree.
const MAX_FILE_LENGTH: usize = 16 << 20;

const EXTENSIONS: [&str; 2] = [".md", ".markdown"];

pub fn has_extension(file_name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| file_name.ends_with(extension))
}

pub fn has_links(start: &str) -> bool {
    start.contains("](http") || start.contains("](<http")
}

pub fn read(mut text: Text, out: &mut Collector) -> Result<(), Problem> {
    let mut source = String::new();
    text.allow(MAX_FILE_LENGTH);
    text.read_to_string(&mut source).map_err(|error| match text.failure(error) {
        TextError::TooLong { limit, .. } => {
            Problem::TooLarge(format!("it is over the limit of {} MiB for Markdown", limit >> 20))
        }
        failure => failure.into(),
    })?;
    let mut reader = Reader {
        builder: RecordBuilder::new(Dialect { format: "markdown", ..EXPORT }, out),
        line: Line::default(),
        headings: Vec::new(),
        hidden_depth: 0,
        has_found_links: false,
    };
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut events = Parser::new_ext(&source, options).into_offset_iter();
    events.try_for_each(|(event, range)| reader.take(event, &source[range]))?;
    if reader.has_found_links { reader.builder.flush() } else { Err(Problem::UnknownFormat) }
}

/// One line of text, or one row of a table.
#[derive(Default)]
struct Line {
    /// The address and the text of each link.
    links: Vec<(String, String)>,
    is_in_link: bool,
    /// The text outside the links.
    text: String,
    tags: Vec<String>,
    /// For each open emphasis, the marker to add to `text` at its end. See [`Self::open_emphasis`].
    markers: Vec<String>,
    /// Whether `text` ends inside a bare address.
    is_in_address: bool,
}

impl Line {
    fn open_link(&mut self, address: String) {
        self.links.push((address, String::new()));
        self.is_in_link = true;
    }

    /// In a bare address such as `https://a.example/__init__.py`, the markers are part of the address.
    fn open_emphasis(&mut self, marker: &str) {
        let marker = if self.is_in_address && !self.is_in_link { marker } else { "" };
        self.text.push_str(marker);
        self.markers.push(marker.into());
    }

    fn push_text(&mut self, text: &str) {
        match self.links.last_mut().filter(|_| self.is_in_link) {
            Some((_, label)) => label.push_str(text),
            None => {
                let last_word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
                self.is_in_address = last_word.contains("://") || (self.is_in_address && last_word == text);
                self.text.push_str(text);
            }
        }
    }

    /// Moves the hashtags at the end of the text to the tags. `#3` is a number, not a tag.
    fn take_hashtags(&mut self) {
        let mut tags = Vec::new();
        let mut rest = self.text.trim_end();
        while let Some(word) = rest.rsplit(char::is_whitespace).next()
            && let Some(tag) = word.strip_prefix('#').filter(|tag| tag.starts_with(char::is_alphabetic))
        {
            tags.push(tag.to_owned());
            rest = rest[..rest.len() - word.len()].trim_end();
        }
        self.text.truncate(rest.len());
        self.tags.extend(tags.into_iter().rev());
    }
}

struct Reader<'a, 'b> {
    builder: RecordBuilder<'a, 'b>,
    line: Line,
    /// The headings above the current line, which become its folder.
    headings: Vec<(HeadingLevel, String)>,
    /// How many images, code blocks and front matters are open. Their text is not read.
    hidden_depth: usize,
    has_found_links: bool,
}

impl Reader<'_, '_> {
    /// `source` is the Markdown that the event stands for.
    fn take(&mut self, event: Event, source: &str) -> Result<(), Problem> {
        let line = &mut self.line;
        match event {
            Event::Start(Tag::Image { .. } | Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => {
                self.hidden_depth += 1
            }
            Event::End(TagEnd::Image | TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => {
                self.hidden_depth = self.hidden_depth.saturating_sub(1);
                // A link that holds only an image is a badge, not a bookmark.
                line.is_in_link &=
                    line.links.pop_if(|(_, label)| line.is_in_link && label.is_empty()).is_none();
            }
            _ if self.hidden_depth > 0 => {}
            // An autolink is read as a bare address, whose brackets show where it ends.
            Event::Start(Tag::Link { link_type: LinkType::Autolink, .. }) => line.push_text("<"),
            Event::End(TagEnd::Link) if source.starts_with('<') => line.push_text(">"),
            Event::Start(Tag::Link { dest_url, .. }) if is_web_link(&dest_url) => {
                line.open_link(dest_url.into_string())
            }
            Event::End(TagEnd::Link) => line.is_in_link = false,
            Event::InlineHtml(html) if html.eq_ignore_ascii_case("</a>") => line.is_in_link = false,
            Event::Start(Tag::Emphasis) => line.open_emphasis(source.get(..1).unwrap_or_default()),
            Event::Start(Tag::Strong) => line.open_emphasis(source.get(..2).unwrap_or_default()),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => line.text.extend(line.markers.pop()),
            Event::Text(text) | Event::Code(text) => line.push_text(&text),
            // In a title, `Vec<T>` is text.
            Event::InlineHtml(html) if line.is_in_link => line.push_text(&html),
            Event::InlineHtml(html) => match address_in_anchor(&html) {
                Some(address) => line.open_link(address),
                None => line.tags.extend(tags_in_comment(&html)),
            },
            Event::SoftBreak | Event::HardBreak if line.is_in_link => line.push_text(" "),
            Event::End(TagEnd::TableCell) => line.push_text(" "),
            Event::End(TagEnd::Heading(level)) => {
                let name = line.text.trim().to_owned();
                self.headings.retain(|(outer, _)| *outer < level);
                self.end_line()?;
                // The top heading is the document's title.
                self.headings.extend((level > HeadingLevel::H1).then_some((level, name)));
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::List(_) | Tag::Heading { .. })
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead) => {
                self.end_line()?
            }
            _ => {}
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), Problem> {
        let mut line = std::mem::take(&mut self.line);
        line.take_hashtags();
        let Line { links, text, mut tags, .. } = line;
        let labelled = links.iter().map(|(link, label)| (link.as_str(), label.trim()));
        let bare = links_in(&text)
            .into_iter()
            .map(|(link, title)| (link, if links.is_empty() { title } else { "" }));
        // Of several links in a line, the first gets the tags. The text between labelled links is a note for none.
        for (position, (link, title)) in labelled.chain(bare).enumerate() {
            let mut draft = Draft::default();
            draft.set(Field::Link, link);
            draft.set(Field::Title, if title == link { "" } else { title });
            if position == 0 && links.len() == 1 && text.contains(char::is_alphanumeric) {
                draft.set(
                    Field::Note,
                    &without_separator(&text).split_whitespace().collect::<Vec<_>>().join(" "),
                );
            }
            draft.set_list(Field::Tags, std::mem::take(&mut tags));
            draft.record.post.folder = folder_path(self.headings.iter().map(|(_, name)| name));
            self.has_found_links = true;
            self.builder.push(draft)?;
        }
        Ok(())
    }
}

/// The web address of an `<a>` tag.
fn address_in_anchor(html: &str) -> Option<String> {
    let used = UsedNames { attribute: |_| true, element: |_| false };
    let anchor = html.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("<a")).then_some(html)?;
    let mut tokens = Tokens::new(TextReader::new(anchor.as_bytes()), used).ok()?;
    let tag = tokens.next(false).ok()??;
    let (_, address) = tag.attributes().find(|(name, _)| name.eq_ignore_ascii_case("href"))?;
    Some(unescape(address).0.into_owned()).filter(|address| is_web_link(address))
}

/// buku writes a link's tags as `<!-- TAGS: a,b -->`.
fn tags_in_comment(html: &str) -> Vec<String> {
    let comment = html.strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->")).unwrap_or_default();
    let list = comment.trim().strip_prefix("TAGS:").unwrap_or_default();
    list.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
}
