//! Netscape bookmark files, which browsers and most services write, and Pocket's list of links.

mod tokens;

use htmlize::{unescape, unescape_attribute};
use tagcube_posts::{RECORD_LIMIT, Site, parse_flag};

use self::tokens::{Element, Token, Tokens, attributes};
use super::{Text, failure};
use crate::columns::Field;
use crate::conventions::{Dialect, Keeper, Refiner};
use crate::draft::{Draft, check_nesting};
use crate::read::Collector;
use crate::tags::TagLists;
use crate::{Problem, Separator};

const CUT_OFF: &str = "the file ends in the middle of its bookmarks, so it was cut off";

/// What a file's first lines say about the program that wrote it.
#[derive(Clone, Copy)]
pub struct Flavour {
    is_netscape: bool,
    site: Option<Site>,
    /// It writes commas between tags for certain.
    has_commas: bool,
}

impl Flavour {
    /// `None` for any other page, whose links are not bookmarks.
    pub fn of(start: &str) -> Option<Self> {
        let page: String =
            start.strip_prefix('<')?.split_ascii_whitespace().collect::<String>().to_ascii_lowercase();
        let has_any = |text: &str, marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        let is_netscape = has_any(&page, &["doctypenetscape-bookmark", "<dt><ahref", "<dt><h3"]);
        let is_list = has_any(&page, &["time_added=", "<title>pocketexport", "<title>instapaper:export"]);
        let preamble = page.split("<dt>").next().unwrap_or_default();
        let site = if has_any(preamble, &["<title>pinboard"]) {
            Some(Site::Pinboard)
        } else {
            has_any(preamble, &["shaarli"]).then_some(Site::Shaarli)
        };
        // Browsers, Raindrop and Pocket, which allow spaces in a tag, have no PRIVATE.
        let has_commas = site.is_some() || has_any(preamble, &["tagcube"]) || !has_any(&page, &["private="]);
        (is_netscape || is_list).then_some(Self { is_netscape, site, has_commas })
    }
}

pub fn read(text: Text, flavour: Flavour, out: &mut Collector) -> Result<(), Problem> {
    out.reading.format = if flavour.is_netscape { "netscape-html" } else { "pocket-html" };
    let tags = if flavour.has_commas { TagLists::Split(Separator::Comma) } else { TagLists::AsInHtml };
    let refiner = Refiner::new(Dialect { tags, keeper: Keeper::Person, is_table: false }, out);
    let mut page = Page {
        flavour,
        refiner,
        lists: Vec::new(),
        heading: None,
        bookmark: None,
        prose: None,
        progress: Progress::Preamble,
    };
    let mut tokens = Tokens::new(text)?;
    loop {
        let line = tokens.text.line();
        let Some(token) = tokens.next(page.prose.is_some())? else { break };
        let starts_record =
            page.prose.is_none() && (page.bookmark.is_none() || token.tag == Some((Element::Link, false)));
        page.take(&token, line)?;
        if starts_record {
            tokens.text.allow(RECORD_LIMIT);
        }
    }
    if !page.is_whole() {
        return Err(failure(&mut tokens.text, CUT_OFF));
    }
    page.end_bookmark()?;
    page.refiner.flush()
}

struct Page<'a, 'b> {
    flavour: Flavour,
    refiner: Refiner<'a, 'b>,
    /// The open `<DL>`s, each with its folder's name if it has one.
    lists: Vec<Option<String>>,
    /// The name for the next `<DL>`.
    heading: Option<String>,
    /// It stays open for a note to follow.
    bookmark: Option<Draft>,
    /// Text being gathered, still escaped.
    prose: Option<(Prose, String)>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Prose {
    Title,
    Note,
    Heading,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Preamble,
    Bookmarks,
    /// Past `</BODY>` or `</HTML>`.
    Closed,
}

impl Page<'_, '_> {
    fn take(&mut self, token: &Token, line: u64) -> Result<(), Problem> {
        let prose = self.prose.as_ref().map(|(prose, _)| *prose);
        match (token.tag, prose) {
            (Some((Element::Link, false)), None) => self.start_bookmark(token.attributes, line)?,
            (Some((Element::Link, true)), Some(Prose::Title))
            | (Some((Element::Heading, true)), Some(Prose::Heading))
            | (Some((Element::Note, true)), _) => self.end_prose(),
            (Some((Element::Heading, false)), None) => {
                self.end_bookmark()?;
                self.prose = Some((Prose::Heading, String::new()));
            }
            (Some((Element::Note, false)), _) => {
                self.end_prose();
                self.prose = Some((Prose::Note, String::new()));
            }
            (Some((Element::Term, false)), _) => {
                self.end_bookmark()?;
                self.heading = None;
            }
            (Some((Element::List, is_end)), _) => self.list(is_end, line)?,
            (Some((Element::Bullets, is_end)), None) if !self.flavour.is_netscape => {
                self.list(is_end, line)?;
            }
            (Some((Element::Page, true)), None) => self.progress = Progress::Closed,
            (Some((Element::Break, false)), Some(_)) => self.gather("\n"),
            (Some((Element::Break, false)), None) if !self.flavour.is_netscape => self.end_bookmark()?,
            _ => {}
        }
        self.gather(token.text);
        Ok(())
    }

    fn start_bookmark(&mut self, tag: &str, line: u64) -> Result<(), Problem> {
        self.end_bookmark()?;
        let mut draft = Draft::at(line);
        draft.record.site = self.flavour.site;
        draft.record.post.folder = self.lists.iter().flatten().cloned().collect();
        let mut exact_tags = None;
        for (name, value) in attributes(tag) {
            // As an attribute, `&region=` stays as it is. As text it would start with `®`.
            let value = || unescape_attribute(value.replace("\r\n", "\n"));
            match name.to_ascii_lowercase().as_str() {
                "href" if draft.record.post.link.is_empty() => draft.set(Field::Link, &value())?,
                "add_date" | "time_added" => draft.set(Field::Time, &value())?,
                "tags" => draft.tag_list = value().into(),
                "description" => draft.set(Field::Note, &value())?,
                // A flag that is not understood hides the post.
                "private" => draft.private = Some(parse_flag(&value()) != Some(false)),
                "data-user" => draft.set(Field::User, &value())?,
                "data-source" => draft.set(Field::Source, &value())?,
                "data-site" => draft.set(Field::Site, &value())?,
                "data-tags" => exact_tags = serde_json::from_str(&value()).ok(),
                _ => {}
            }
        }
        if let Some(tags) = exact_tags {
            draft.tag_list.clear();
            draft.set_list(Field::Tags, tags);
        }
        (self.bookmark, self.prose) = (Some(draft), Some((Prose::Title, String::new())));
        self.progress = Progress::Bookmarks;
        Ok(())
    }

    fn end_bookmark(&mut self) -> Result<(), Problem> {
        self.end_prose();
        self.bookmark.take().map_or(Ok(()), |draft| self.refiner.push(draft))
    }

    fn list(&mut self, is_end: bool, line: u64) -> Result<(), Problem> {
        self.end_bookmark()?;
        self.progress = Progress::Bookmarks;
        if is_end {
            self.lists.pop();
            return Ok(());
        }
        self.lists.push(self.heading.take().filter(|name| !name.trim().is_empty()));
        check_nesting(self.lists.len(), self.lists.iter().flatten(), line)
    }

    fn gather(&mut self, text: &str) {
        if let Some((_, gathered)) = &mut self.prose {
            gathered.push_str(text);
        }
    }

    fn end_prose(&mut self) {
        let Some((prose, escaped)) = self.prose.take() else { return };
        let text = unescape(escaped.trim_ascii().replace("\r\n", "\n")).into_owned();
        match (prose, self.bookmark.as_mut().map(|draft| &mut draft.record.post)) {
            (Prose::Heading, _) => self.heading = Some(text),
            (Prose::Title, Some(post)) => post.title = text,
            // Raindrop gives each highlight a `<DD>` of its own.
            (Prose::Note, Some(post)) if !text.is_empty() && text != post.note => {
                post.note.extend((!post.note.is_empty()).then_some('\n'));
                post.note.push_str(&text);
            }
            // A folder's description.
            _ => {}
        }
    }

    fn is_whole(&self) -> bool {
        let is_in_a_name = matches!(self.prose, Some((Prose::Title | Prose::Heading, _)));
        // Old Shaarli has no `<DL>` to close.
        let is_balanced =
            self.flavour.is_netscape && self.lists.is_empty() && self.progress != Progress::Preamble;
        !is_in_a_name && (self.progress == Progress::Closed || is_balanced)
    }
}
