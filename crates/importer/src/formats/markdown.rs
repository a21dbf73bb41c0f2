//! Markdown: lists of links, buku's export, and notes that have links in them.

use std::io::Read;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use tagcube_posts::{TextError, is_web_link};

use crate::collector::Collector;
use crate::columns::Field;
use crate::conventions::RecordBuilder;
use crate::dialects::{Dialect, EXPORT};
use crate::draft::Draft;
use crate::error::Problem;
use crate::formats::link_list::{split_line, without_separator};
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
    Parser::new_ext(&source, options).try_for_each(|event| reader.take(event))?;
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
}

impl Line {
    fn push_text(&mut self, text: &str) {
        match self.links.last_mut().filter(|_| self.is_in_link) {
            Some((_, label)) => label.push_str(text),
            None => self.text.push_str(text),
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
    fn take(&mut self, event: Event) -> Result<(), Problem> {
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
            Event::Start(Tag::Link { link_type: LinkType::Autolink, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. }) if is_web_link(&dest_url) => {
                line.links.push((dest_url.into_string(), String::new()));
                line.is_in_link = true;
            }
            Event::End(TagEnd::Link) => line.is_in_link = false,
            Event::Text(text) | Event::Code(text) => line.push_text(&text),
            // In a title, `Vec<T>` is text.
            Event::InlineHtml(html) if line.is_in_link => line.push_text(&html),
            Event::InlineHtml(html) => line.tags.extend(tags_in_comment(&html)),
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
        let found: Vec<(&str, &str)> = match &links[..] {
            [] => split_line(&text).into_iter().collect(),
            links => links.iter().map(|(link, label)| (link.as_str(), label.trim())).collect(),
        };
        // Of several links in a line, the first gets the tags. The text between them is a note for none.
        let is_single = found.len() == 1;
        for (link, title) in found {
            let mut draft = Draft::default();
            draft.set(Field::Link, link);
            draft.set(Field::Title, if title == link { "" } else { title });
            if is_single && !links.is_empty() && text.contains(char::is_alphanumeric) {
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

/// buku writes a link's tags as `<!-- TAGS: a,b -->`.
fn tags_in_comment(html: &str) -> Vec<String> {
    let comment = html.strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->")).unwrap_or_default();
    let list = comment.trim().strip_prefix("TAGS:").unwrap_or_default();
    list.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
}
