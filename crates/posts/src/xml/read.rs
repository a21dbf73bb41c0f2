//! Reads posts from XML. `total` and `hash` are ignored, because real files have wrong values in them.

use std::borrow::Cow;
use std::io::Read;

use crate::markup::{Token, Tokens, UsedNames, unescape};
use crate::post::{Record, Site};
use crate::reader::{RECORD_LIMIT, TextError, TextReader};
use crate::story::Story;
use crate::text::parse_flag;
use crate::time::parse_time;
use crate::xml::header::{VERSION, XmlHeader, is_forbidden};

/// The format itself has two levels.
const DEPTH_LIMIT: usize = 64;

/// The attributes that are read and whose values can be long.
const ATTRIBUTES: [&str; 12] = [
    "href",
    "description",
    "extended",
    "tag",
    "tags",
    "exact_tags",
    "folder",
    "user",
    "user_id",
    "source",
    "withdrawn",
    "discussion",
];
const USED: UsedNames = UsedNames { attribute: |name| ATTRIBUTES.contains(&name), element: |_| false };

/// Why a file is not complete, valid del.icio.us XML.
#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    /// It could not be read as text.
    #[error(transparent)]
    Text(#[from] TextError),
    /// It is a profile of a later release.
    #[error("a newer tagcube wrote this profile (version {0}, and this one reads up to {VERSION})")]
    Newer(u32),
    /// It is cut off, malformed or something else.
    #[error("line {line}: {reason}")]
    Malformed {
        /// From 1.
        line: u64,
        /// What is wrong there.
        reason: String,
    },
}

/// Reads one `<posts>` document, a post at a time.
pub struct XmlReader<R> {
    tokens: Tokens<R>,
    depth: usize,
    elements: Elements,
}

/// The state gathered from the elements read so far.
#[derive(Default)]
struct Elements {
    has_root: bool,
    version: u32,
    header: XmlHeader,
    /// del.icio.us puts `tag` on the root, and Pinboard does not.
    is_delicious: bool,
    repairs: Repairs,
}

/// Counts of the faults in a file that were repaired without losing a post.
#[derive(Clone, Copy, Debug, Default)]
pub struct Repairs {
    /// Characters dropped because XML forbids them. Pinboard writes them all the same.
    pub control_characters: u64,
    /// Posts left undated because their time could not be read.
    pub unreadable_times: u64,
    /// Values with markup that was not escaped, such as a bare `&`.
    pub unescaped_values: u64,
}

impl<R: Read> XmlReader<R> {
    /// Reads up to and including the root element's attributes.
    pub fn new(text: TextReader<R>) -> Result<Self, XmlError> {
        let mut reader = Self { tokens: Tokens::new(text, USED)?, depth: 0, elements: Elements::default() };
        while !reader.elements.has_root {
            reader.next_record()?;
        }
        match reader.elements.version {
            ..=VERSION => Ok(reader),
            newer => Err(XmlError::Newer(newer)),
        }
    }

    /// The root's attributes.
    pub fn header(&self) -> &XmlHeader {
        &self.elements.header
    }

    /// The next post. Its link may be empty, and its user and source are set only if the `<post>` element names them.
    pub fn next_record(&mut self) -> Result<Option<Record>, XmlError> {
        loop {
            self.tokens.text.allow(RECORD_LIMIT);
            let is_inside = self.depth > 0;
            let Some(token) = self.tokens.next(false)? else {
                if is_inside || !self.elements.has_root {
                    let reason = "the file ends before </posts>, so it was cut off".into();
                    return Err(XmlError::Malformed { line: self.tokens.text.line(), reason });
                }
                return Ok(None);
            };
            let malformed =
                |reason: &str| Err(XmlError::Malformed { line: token.line, reason: reason.into() });
            self.depth += usize::from(token.opens());
            match token.name.rsplit(':').next().unwrap_or_default() {
                _ if !token.is_whole => {
                    return malformed("a tag never closes, so the XML is cut off or malformed");
                }
                _ if self.depth > DEPTH_LIMIT => {
                    return malformed(&format!("elements nest deeper than the limit of {DEPTH_LIMIT}"));
                }
                "" => {}
                "posts" if token.is_end => self.depth = 0,
                _ if token.is_end => self.depth -= usize::from(self.depth > 1),
                "post" if is_inside => return Ok(Some(self.elements.post(&token))),
                "posts" if !self.elements.has_root => {
                    self.elements.root(&token);
                    // Only `new` gets here, and it must stop before the first post.
                    return Ok(None);
                }
                "posts" if is_inside => return malformed("another <posts> starts, so the first was cut off"),
                _ if is_inside => {}
                _ if self.elements.has_root => {
                    return malformed("more follows </posts>; keep one document to a file");
                }
                other => return malformed(&format!("the root is <{other:.40}>, not del.icio.us's <posts>")),
            }
        }
    }

    /// The repairs made so far.
    pub fn repairs(&self) -> Repairs {
        self.elements.repairs
    }
}

impl Elements {
    fn root(&mut self, element: &Token) {
        self.has_root = true;
        for (key, value) in element.attributes() {
            let value = self.text(value);
            match key {
                "user" => self.header.user = name(value),
                "user_id" => self.header.id = name(value),
                "source" => self.header.source = name(value),
                "kind" => self.header.kind = name(value),
                "update" => self.header.update = parse_time(&value, None).ok().flatten(),
                "complete" => self.header.complete = Some(parse_flag(&value) == Some(true)),
                "gone" => self.header.gone = parse_flag(&value) == Some(true),
                "shown" => self.header.window.get_or_insert_default().shown = value.parse().unwrap_or(0),
                "since" => {
                    self.header.window.get_or_insert_default().since = parse_time(&value, None).ok().flatten()
                }
                "withdrawn" => {
                    let times = value.split(' ').filter_map(|time| parse_time(time, None).ok().flatten());
                    self.header.window.get_or_insert_default().withdrawn = times.collect();
                }
                "tag" => self.is_delicious = true,
                "version" => self.version = value.parse().unwrap_or(0),
                _ => {}
            }
        }
    }

    fn post(&mut self, element: &Token) -> Record {
        let mut record =
            Record { site: self.header.kind.as_deref().and_then(Site::named), ..Record::default() };
        let post = &mut record.post;
        let mut exact_tags = None;
        let mut is_pinboard = false;
        let (mut points, mut comments, mut discussion, mut read_at) = (None, None, None, None);
        for (key, value) in element.attributes() {
            let value = self.text(value);
            match key {
                "href" => post.link = value.trim_ascii().to_owned(),
                "description" => post.title = value.into_owned(),
                "extended" => post.note = value.into_owned(),
                "tag" | "tags" => post.tags = value.split_ascii_whitespace().map(str::to_owned).collect(),
                "exact_tags" => exact_tags = serde_json::from_str(&value).ok(),
                "folder" => post.folder = serde_json::from_str(&value).unwrap_or_else(|_| vec![value.into()]),
                "time" => match parse_time(&value, None) {
                    Ok(time) => post.time = time,
                    Err(_) => self.repairs.unreadable_times += 1,
                },
                // A flag that is not understood hides the post.
                "shared" if !value.is_empty() => {
                    post.private |= parse_flag(&value) != Some(true);
                    is_pinboard |= !self.is_delicious;
                }
                "private" if !value.is_empty() => post.private |= parse_flag(&value) != Some(false),
                "toread" => is_pinboard = true,
                "points" => points = value.parse().ok(),
                "comments" => comments = value.parse().ok(),
                "discussion" => discussion = Some(value),
                "counted" => read_at = parse_time(&value, None).ok().flatten(),
                "site" => record.site = Site::named(&value),
                "user" => record.user = name(value),
                "source" => record.source = name(value),
                _ => {}
            }
        }
        // If stray quotes ended the tag early, its privacy flag may be in the unparsed rest, so assume that it is
        // private.
        post.private |= element.text.contains("/>");
        if let Some(tags) = exact_tags {
            post.tags = tags;
        }
        post.story = Story::new(points, comments, discussion.as_deref());
        post.story.iter_mut().for_each(|story| story.read_at = read_at);
        record.site = record.site.or(is_pinboard.then_some(Site::Pinboard));
        record
    }

    /// Unescapes an attribute's value. Contrary to the XML standard, raw line breaks are kept, because Pinboard's notes
    /// have them.
    fn text<'a>(&mut self, raw: &'a str) -> Cow<'a, str> {
        // 0xEF starts U+FFFE and U+FFFF.
        let is_odd = |byte: u8| (byte < b' ') | (byte == b'<') | (byte == 0xef);
        let marks =
            raw.bytes().fold(0, |marks, byte| marks | u8::from(is_odd(byte)) << 1 | u8::from(byte == b'&'));
        match marks {
            0 => return Cow::Borrowed(raw),
            // A fast path: nearly every reference in a link or a title is `&amp;`.
            1 if raw.split('&').skip(1).all(|after| after.starts_with("amp;")) => return unescape(raw).0,
            _ => {}
        }
        let mut raw = Cow::Borrowed(raw);
        if raw.contains("&#") || raw.contains('\r') {
            // Resolve NUL here, because it is the only control character that `unescape` refuses.
            raw = raw.replace("\r\n", "\n").replace("&#0;", "\0").replace("&#x0;", "\0").into();
        }
        let (text, is_well_formed) = unescape(&raw);
        self.repairs.unescaped_values += u64::from(!is_well_formed || raw.contains('<'));
        let mut text = text.into_owned();
        if text.contains(is_forbidden) {
            self.repairs.control_characters += text.matches(is_forbidden).count() as u64;
            text.retain(|c| !is_forbidden(c));
        }
        Cow::Owned(text)
    }
}

fn name(value: Cow<str>) -> Option<String> {
    (!value.is_empty()).then(|| value.into_owned())
}
