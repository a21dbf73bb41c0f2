//! Recommendations for people to read. A link is useless cut short, so each gets a line of its own.

use std::borrow::Cow;
use std::fmt::Write;

use console::truncate_str;
use tagcube_query::{Facts, Recommended};
use tagcube_web::{age, points_and_comments};
use textwrap::{Options, WordSplitter};

use crate::output::shown;

/// One person's list, fitted to `width` if there is one.
pub fn listing(heading: &str, user: &str, list: &[Recommended], width: Option<usize>, now: i64) -> String {
    if list.is_empty() {
        return format!("No links for {}: there is none to choose from that is new to them.\n", shown(user));
    }
    let mut out = String::new();
    let digits = list.last().map_or(1, |last| last.rank.to_string().len());
    let indent = " ".repeat(digits + 2);
    let room = width.map_or(usize::MAX, |width| width.saturating_sub(indent.len()).max(20));
    let _ = writeln!(out, "{}\n", truncate_str(&format!("{heading} for {}", shown(user)), room, "…"));
    for Recommended { rank, link, title, score, why, topic, time, points, comments, discussion, .. } in list {
        let (address, title) = (shown(link), shown(title));
        let _ = match title.trim() {
            "" => writeln!(out, "{rank:digits$}. {address}"),
            title => writeln!(out, "{rank:digits$}. {}\n{indent}{address}", truncate_str(title, room, "…")),
        };
        // A daily list shows the topic and age, and a ranking shows the score.
        let detail = topic.as_ref().map_or(format!("{score:.3}"), |topic| {
            let parts = [shown(topic), time.map(|time| age(time.0, now)).unwrap_or_default()];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
        });
        let line = if detail.is_empty() { shown(why) } else { format!("{} [{detail}]", shown(why)) };
        for line in wrapped(&line, room) {
            let _ = writeln!(out, "{indent}{}", truncate_str(&line, room, "…"));
        }
        let facts = Facts { points: *points, comments: *comments, discussion: discussion.clone() };
        if facts != Facts::default() {
            let _ = writeln!(out, "{indent}{}", story_line(&facts));
        }
    }
    out
}

/// A link's points and comments, followed by the address of its discussion.
pub fn story_line(Facts { points, comments, discussion }: &Facts) -> String {
    let address = discussion.as_ref().map(|address| format!(": {}", shown(address)));
    points_and_comments(*points, *comments) + &address.unwrap_or_default()
}

fn wrapped(text: &str, room: usize) -> Vec<Cow<'_, str>> {
    textwrap::wrap(text, Options::new(room).break_words(false).word_splitter(WordSplitter::NoHyphenation))
}

#[cfg(test)]
mod tests {
    #[test]
    fn reasons_wrap_between_words() {
        assert_eq!(super::wrapped("saved by ann and 日本語", 12), ["saved by ann", "and 日本語"]);
    }
}
