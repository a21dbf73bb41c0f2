//! Lists of tags in one cell or attribute.

use std::cmp::Reverse;

/// What stands between the tags of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Separator {
    Comma,
    Pipe,
    Semicolon,
    Space,
    LineBreak,
}

/// How a format separates tags: with a fixed separator, or with one that is inferred from the file.
#[derive(Clone, Copy)]
pub enum TagLists {
    Split(Separator),
    AsInTables,
    AsInHtml,
}

impl TagLists {
    /// The separator of a file with these lists.
    pub fn separator(self, lists: &[&str]) -> Separator {
        match self {
            Self::Split(separator) => separator,
            Self::AsInTables => Separator::of_table(lists),
            Self::AsInHtml => Separator::of_html(lists),
        }
    }
}

impl Separator {
    fn is(self, c: char) -> bool {
        match self {
            Self::Comma => c == ',',
            Self::Pipe => c == '|',
            Self::Semicolon => c == ';',
            Self::Space => c.is_ascii_whitespace(),
            Self::LineBreak => c == '\n',
        }
    }

    pub(crate) fn split(self, list: &str) -> impl Iterator<Item = &str> {
        list.split(move |c| self.is(c)).map(str::trim).filter(|tag| !tag.is_empty())
    }

    /// Infers the separator in a table: the most common punctuation mark, or spaces if marks are rare. People who
    /// separate tags with spaces still type an occasional comma.
    fn of_table(lists: &[&str]) -> Self {
        const RARE: usize = 20;
        let uses = |separator: Self| lists.iter().filter(|list| list.contains(|c| separator.is(c))).count();
        let marks = [Self::Comma, Self::Pipe, Self::Semicolon, Self::LineBreak];
        let mark = marks.into_iter().min_by_key(|mark| Reverse(uses(*mark))).unwrap_or(Self::Comma);
        let spaced = uses(Self::Space);
        if spaced > 0 && uses(mark) * RARE < spaced { Self::Space } else { mark }
    }

    /// Infers the separator in an HTML export from an unknown program. The format uses commas and a tag may have two
    /// words, so spaces are chosen only if several lists have several words and no list has a comma.
    fn of_html(lists: &[&str]) -> Self {
        let with_words = |least| lists.iter().filter(|list| Self::Space.split(list).count() >= least).count();
        let has_comma = lists.iter().any(|list| list.contains(','));
        if !has_comma && with_words(2) >= 2 && with_words(3) >= 1 { Self::Space } else { Self::Comma }
    }
}

/// Parses a list literal: JSON's `["a", "b"]` or Python's `['a', 'b']`.
pub fn literal_list(text: &str) -> Option<Vec<String>> {
    let inner = text.strip_prefix('[')?.strip_suffix(']')?;
    serde_json::from_str(text).ok().or_else(|| {
        let mut items = Vec::new();
        let mut rest = inner.trim_start();
        while let Some(quote) = rest.chars().next() {
            let (item, after) = rest.strip_prefix(['\'', '"'])?.split_once(quote)?;
            items.push(item.to_owned());
            rest = after.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        }
        Some(items)
    })
}
