//! Turns elements into plain text.

use dom_query::NodeRef;

/// Elements that do not interrupt a line.
#[rustfmt::skip]
const INLINE: [&str; 33] = [
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins",
    "kbd", "mark", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt",
    "u", "wbr",
];

/// The text inside an element, with a line for each block that has any.
pub fn text_of(element: &NodeRef) -> String {
    let mut text = String::new();
    collect(element, &mut text);
    text.lines().map(one_line).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The parser limits the depth of this recursion.
fn collect(node: &NodeRef, text: &mut String) {
    if node.is_text() {
        text.push_str(&node.text().replace('\n', " "));
        return;
    }
    let is_inline = node.qual_name_ref().is_some_and(|name| INLINE.contains(&&*name.local));
    let line_break = (!is_inline).then_some('\n');
    text.extend(line_break);
    node.children_it(false).for_each(|child| collect(&child, text));
    text.extend(line_break);
}

/// Collapses white space. Control characters count as white space, so that a stranger's terminal codes reach no output.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()) {
        let start = line.len();
        line.extend(word.chars().filter(|c| !is_invisible(*c)));
        if line.len() > start {
            line.push(' ');
        }
    }
    line.pop();
    line
}

/// Soft hyphens and zero-width spaces would split a word for search. The others reverse the text that follows them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
