//! The body of a response, decoded to text and ready to be parsed as HTML, XML or JSON.

use scraper::Html;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tagcube_datadir::FailureKind;
use tagcube_gate::{Error, Page, StateError};
use tagcube_pages::rebased;
use url::Url;

use crate::markup::html::{self, Css};
use crate::markup::xml::{self, Element};

/// A page that does not have the expected format, such as a login wall, a new layout or a broken file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{url} {problem}")]
pub struct LayoutError {
    /// The page's address.
    pub url: String,
    /// What is wrong, worded to follow the address in a sentence.
    pub problem: String,
    /// Whether the page was only truncated, in which case a retry may succeed.
    pub is_cut_off: bool,
}

pub struct Document {
    /// The address after redirects.
    pub url: Url,
    pub text: String,
    /// See [`tagcube_gate::Response::is_open_ended`].
    pub is_open_ended: bool,
}

impl Document {
    pub fn of(page: &Page) -> Result<Self, LayoutError> {
        let empty =
            Self { url: page.url.clone(), text: String::new(), is_open_ended: page.response.is_open_ended };
        let text = tagcube_posts::decode(&page.response.body, page.charset().as_deref());
        let text = text.map_err(|error| empty.error(format!("is not readable text: {error}")))?;
        Ok(Self { text, ..empty })
    }

    /// `problem` continues a sentence that starts with the page's address.
    pub fn error(&self, problem: impl Into<String>) -> LayoutError {
        LayoutError { url: self.url.to_string(), problem: problem.into(), is_cut_off: false }
    }

    pub fn cut_off(&self) -> LayoutError {
        LayoutError { is_cut_off: true, ..self.error("was cut off") }
    }

    /// Whether the text looks like XML or HTML, as opposed to JSON.
    pub fn is_markup(&self) -> bool {
        self.text.trim_start().starts_with('<')
    }

    pub fn is_web_page(&self) -> bool {
        let start: String = self.text.trim_start().chars().take(14).flat_map(char::to_lowercase).collect();
        start.starts_with("<!doctype html") || start.starts_with("<html")
    }

    /// Parses the text as HTML. Use [`Css::was_cut_off`] to check the result for truncation.
    pub fn html(&self) -> Result<Html, LayoutError> {
        html::parse(&self.text).map_err(|problem| self.error(problem))
    }

    /// The base address for the relative links in `html`.
    pub fn base_of(&self, html: &Html) -> Url {
        let href = Css::fixed("base[href]").first(html.root_element()).and_then(|base| base.attr("href"));
        href.and_then(|base| rebased(&self.url, base)).unwrap_or_else(|| self.url.clone())
    }

    /// Parses the text as XML. The root element must have one of the local names in `roots`.
    pub fn xml(&self, roots: &[&str]) -> Result<Element, LayoutError> {
        self.xml_with_base(roots, &self.url)
    }

    /// Like [`Self::xml`], but resolves links against `base` in place of the document's address.
    pub fn xml_with_base(&self, roots: &[&str], base: &Url) -> Result<Element, LayoutError> {
        xml::parse(&self.text, base, roots).map_err(|problem| self.not_xml(problem))
    }

    /// The error for a `problem` that an XML parser has found.
    pub fn not_xml(&self, problem: String) -> LayoutError {
        if problem == xml::CUT_OFF { self.cut_off() } else { self.unexpected("XML", problem) }
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, LayoutError> {
        serde_json::from_str(&self.text)
            .or_else(|_| serde_json::from_str(&tagcube_posts::mend_json(&self.text).0))
            .map_err(|problem| self.unexpected("JSON", problem.to_string()))
    }

    /// The array of records in `json[field]`, or in `json` itself if `field` is empty. If there are several
    /// records and none has `key`, the format has changed, which is an error.
    pub fn records<'a>(&self, json: &'a Value, field: &str, key: &str) -> Result<&'a [Value], LayoutError> {
        let list = if field.is_empty() { json } else { &json[field] };
        let list = list
            .as_array()
            .ok_or_else(|| self.error("has no list of records: an error, or the wrong address"))?;
        match list.len() > 1 && list.iter().all(|record| record[key].is_null()) {
            true => Err(self.error(format!("has no `{key}` in any record: a changed format"))),
            false => Ok(list),
        }
    }

    fn unexpected(&self, format: &str, problem: String) -> LayoutError {
        if self.is_web_page() {
            self.error(format!(
                "is a web page where {format} was expected: a login wall, or the wrong address"
            ))
        } else {
            self.error(format!("is not the {format} that was expected: {problem}"))
        }
    }
}

/// Why a page could not be used.
#[derive(Debug, thiserror::Error)]
pub enum PageError {
    /// The request failed.
    #[error(transparent)]
    Gate(#[from] Error),
    /// The response did not have the expected format.
    #[error(transparent)]
    Layout(#[from] LayoutError),
}

impl PageError {
    /// The kind to put in a job record. See [`Error::kind`].
    pub fn kind(&self) -> Option<FailureKind> {
        match self {
            Self::Gate(error) => error.kind(),
            Self::Layout(error) if error.is_cut_off => Some(FailureKind::NoResponse),
            Self::Layout(_) => Some(FailureKind::Layout),
        }
    }
}

impl From<StateError> for PageError {
    fn from(error: StateError) -> Self {
        Self::Gate(error.into())
    }
}
