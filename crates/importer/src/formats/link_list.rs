//! Lists of links in plain text: an address on each line, perhaps with a title before or after it.

use tagcube_posts::is_web_link;

use crate::collector::Collector;
use crate::columns::Field;
use crate::conventions::RecordBuilder;
use crate::delimited::rows::whole_lines;
use crate::dialects::{Dialect, EXPORT};
use crate::draft::Draft;
use crate::error::Problem;
use crate::formats::lines::for_each_line;
use crate::input::Text;

/// The name of the format that has a link on each line, and no more.
pub const LINK_LIST: &str = "link-list";

/// What people put between an address and its title.
const SEPARATORS: [char; 6] = ['|', '-', '–', '—', ':', '·'];

/// What may follow an address in a sentence.
const FINAL_PUNCTUATION: [char; 7] = ['.', ',', ';', ':', '!', '?', '。'];

/// Whether every line is a link and no more, as in Raindrop's text export.
pub fn has_only_links(start: &str) -> bool {
    let lines = || whole_lines(start).map(str::trim).filter(|line| !line.is_empty());
    lines().all(|line| is_web_link(line) && !line.contains(char::is_whitespace))
        // If every line has a delimiter, it is a table without a header.
        && !start.trim_end().lines().all(|line| line.contains([',', ';', '|']))
}

/// Whether at least half of the lines start or end with an address, as in OneTab's `address | title`. The others may
/// be headings.
pub fn has_titled_links(start: &str) -> bool {
    let lines: Vec<&str> = start.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_entry = |line: &str| {
        let words = without_bullet(line).split_whitespace();
        words.clone().take(1).chain(words.last()).any(|word| is_web_link(word.trim_start_matches(['<', '('])))
    };
    // A table without a header needs `--columns`, because nothing says what its other cells are.
    let is_row = |line: &str| {
        line.contains('\t')
            || line.split_whitespace().any(|word| word.contains("://") && word.contains([',', ';', '|']))
    };
    let entries = || lines.iter().filter(|line| is_entry(line));
    2 * entries().count() >= lines.len() && !entries().all(|line| is_row(line))
}

pub fn read(text: Text, format: &'static str, out: &mut Collector) -> Result<(), Problem> {
    let mut builder = RecordBuilder::new(Dialect { format, ..EXPORT }, out);
    for_each_line(text, |number, line| {
        let mut found = links_in(line);
        if found.is_empty() && !line.is_empty() {
            // Another kind of address is kept, and a heading is counted as skipped.
            found.push(line.split_once(" | ").unwrap_or((line, "")));
        }
        found.into_iter().try_for_each(|(link, title)| {
            let mut draft = Draft::at(number);
            draft.set(Field::Link, link);
            draft.set(Field::Title, title);
            builder.push(draft)
        })
    })?;
    builder.flush()
}

/// The web addresses in a line. The first has a title: the text before it, or else the text after it.
pub fn links_in(line: &str) -> Vec<(&str, &str)> {
    let Some((before, link, after)) = split_at_link(without_bullet(line.trim())) else { return Vec::new() };
    // Text that runs into the address is not a title.
    let is_title = before.contains(char::is_alphanumeric) && !before.ends_with(char::is_alphanumeric);
    let before = before.trim();
    let title = if is_title {
        before.strip_suffix(SEPARATORS).unwrap_or(before).trim_end()
    } else {
        without_separator(after.trim_start().trim_start_matches(['|', ',', ';']))
    };
    let mut links = vec![(link, title)];
    // In `address | title`, an address in the title is only a part of it.
    if is_title || !after.trim_start().starts_with('|') {
        let others = std::iter::successors(split_at_link(after), |(_, _, rest)| split_at_link(rest));
        links.extend(others.map(|(_, link, _)| (link, "")));
        if is_web_link(title.trim_start_matches(['<', '('])) {
            links[0].1 = "";
        }
    }
    links.retain(|(link, _)| is_web_link(link));
    links
}

/// The text before the first web address, the address without the punctuation around it, and the text after it.
fn split_at_link(text: &str) -> Option<(&str, &str, &str)> {
    let is_start = |at: &usize| text.get(*at..*at + 4).is_some_and(|word| word.eq_ignore_ascii_case("http"));
    let has_scheme = |at: &usize| text[at + 4..].trim_start_matches(['s', 'S']).starts_with("://");
    let start = memchr::memchr2_iter(b'h', b'H', text.as_bytes()).filter(is_start).find(has_scheme)?;
    let (before, rest) = text.split_at(start);
    let (link, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
    let brackets = [('(', ')'), ('<', '>'), ('"', '"')].into_iter().find(|(open, _)| before.ends_with(*open));
    // An address may end in a full stop, as in `Apple_Inc.`, so that is taken for punctuation only in a sentence.
    let is_in_sentence = before.trim_end().ends_with(|c: char| c.is_alphanumeric() || matches!(c, ':' | ','));
    Some(match brackets {
        Some((_, close)) => {
            (&before[..before.len() - 1], link.rsplit_once(close).map_or(link, |(link, _)| link), after)
        }
        None if is_in_sentence => (before, without_final_punctuation(link), after),
        None if after.is_empty() => (before, link, after),
        None => (before, link.strip_suffix([':', ',']).unwrap_or(link), after),
    })
}

/// A closing bracket belongs to the address if the address has an opening one.
fn without_final_punctuation(link: &str) -> &str {
    let has_bracket = link.contains('(');
    link.trim_end_matches(|c| FINAL_PUNCTUATION.contains(&c) || (c == ')' && !has_bracket))
}

/// `text` without the separator that it starts with.
pub fn without_separator(text: &str) -> &str {
    let text = text.trim();
    let rest =
        text.strip_prefix(SEPARATORS).filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace));
    rest.unwrap_or(text).trim_start()
}

fn without_bullet(line: &str) -> &str {
    let is_number =
        |mark: &str| mark.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok());
    let is_bullet = |mark: &str| !mark.contains(char::is_alphanumeric) || is_number(mark);
    line.split_once(' ').filter(|(mark, _)| is_bullet(mark)).map_or(line, |(_, rest)| rest.trim_start())
}
