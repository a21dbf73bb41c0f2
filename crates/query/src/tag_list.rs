//! Comma-separated lists of tags. As in CSV, a tag that contains a comma is put in double quotes, and its own quotes
//! are doubled.

/// Joins tags into a list that `split_tags` can parse.
pub fn join_tags<'a>(tags: impl IntoIterator<Item = &'a str>) -> String {
    let written = |tag: &str| {
        if tag.contains(',') { format!("\"{}\"", tag.replace('"', "\"\"")) } else { tag.to_owned() }
    };
    tags.into_iter().map(written).collect::<Vec<_>>().join(",")
}

/// Splits a list of tags. Quotes are removed only from a known tag that contains a comma, because real tags such as
/// `"new` and `york"` have quotes of their own.
pub(crate) fn split_tags(text: &str, is_tag: impl Fn(&str) -> bool) -> Vec<String> {
    /// Limits the search for a closing quote, since each attempt copies the text that it spans.
    const MAX_COMMAS: usize = 100;
    let (pieces, mut tags, mut at) = (Vec::from_iter(text.split(',')), Vec::new(), 0);
    while let Some(first) = pieces.get(at) {
        let quoted = |end: usize| {
            let tag =
                pieces[at..end].join(",").trim().strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\"");
            is_tag(&tag).then_some((tag, end))
        };
        let most = if first.trim_start().starts_with('"') { MAX_COMMAS } else { 0 };
        let mut ends = at + 2..=pieces.len().min(at + 1 + most);
        let tag;
        (tag, at) = ends.find_map(quoted).unwrap_or_else(|| (first.trim().into(), at + 1));
        tags.push(tag);
    }
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_tags_come_back_as_they_were() {
        let tags = ["a", "b", "a,b", "\"new", "york\"", ",", "say \"a\", b,"];
        assert_eq!(join_tags(tags[..3].iter().copied()), "a,b,\"a,b\"");
        assert_eq!(split_tags(&join_tags(tags), |tag| tags.contains(&tag)), tags);
    }
}
