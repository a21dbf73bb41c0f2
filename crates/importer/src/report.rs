//! The counts and warnings from reading one file.

use std::collections::BTreeMap;

use tagcube_posts::XmlHeader;

/// The format, counts and warnings of one file.
#[derive(Clone, Debug, Default)]
pub struct FileReport {
    /// Such as `netscape-html` or `pocket-csv`.
    pub format: &'static str,
    /// The number of records, including skipped ones.
    pub records: u64,
    /// The number of records skipped for having no usable link or no owner.
    pub skipped: u64,
    /// The number of posts that are private only because the file is one person's own export.
    pub assumed_private: u64,
    pub(crate) header: Option<XmlHeader>,
    counts: BTreeMap<Warning, u64>,
}

/// A problem that did not stop a file from being read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it all")]
pub enum Warning {
    #[error("bytes that are not valid text were replaced with U+FFFD")]
    StrayBytes,
    #[error("control characters, which XML forbids, were dropped")]
    ControlCharacters,
    #[error("records whose time cannot be read were kept without one")]
    UnreadableTimes,
    #[error("records whose points are not a whole number were kept without points")]
    UnreadablePoints,
    #[error("records whose discussion is not an http or https address were kept without it")]
    UnusableDiscussions,
    #[error("values that were not escaped properly were read as written")]
    Unescaped,
    #[error("rows with more cells than the header were skipped")]
    BrokenRows { first_line: u64 },
    #[error("records had tags dropped or their title cut, because of a size limit")]
    Shortened,
    #[error("records whose link or user is longer than the limit were skipped")]
    Overlong,
    #[error("records whose privacy flag is neither yes nor no were made private")]
    InvalidFlags,
    #[error("records without a user were skipped")]
    NoUser,
    #[error("its lists of tags have no commas, so they were split at spaces")]
    TagsSplitAtSpaces,
    #[error("links without http:// or https:// were kept as written, and match no one else's")]
    NoScheme,
    #[error("columns of unknown meaning were ignored ({})", .0.join(", "))]
    UnusedColumns(Vec<String>),
}

impl FileReport {
    /// Each warning, with its message.
    pub fn warnings(&self) -> impl Iterator<Item = (&Warning, String)> {
        self.counts.iter().map(|(warning, count)| {
            let message = match warning {
                Warning::TagsSplitAtSpaces | Warning::UnusedColumns(_) => warning.to_string(),
                Warning::BrokenRows { first_line } => {
                    format!("{warning} ({count}, the first on line {first_line})")
                }
                _ => format!("{warning} ({count})"),
            };
            (warning, message)
        })
    }

    /// Adds to a warning's count. `cases` is a number, or a condition that counts as one if it is true.
    pub(crate) fn warn(&mut self, warning: Warning, cases: impl Into<u64>) {
        if let cases @ 1.. = cases.into() {
            *self.counts.entry(warning).or_default() += cases;
        }
    }
}
