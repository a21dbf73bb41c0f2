//! Recommendations as an Atom feed (RFC 4287).

use askama::Template;
use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tagcube_posts::{format_time, link_key};
use tagcube_query::{Error, Inbox, Recommend, Recommended, View, join_tags};
use uuid::Uuid;

use crate::address;
use crate::public_url::PublicUrl;
use crate::wording::{LONGEST_REMARK, clipped, link_label, points_and_comments, short};

const CATEGORIES: usize = 5;

const RANKING_TITLE: &str = "Links for ";
const INBOX_TITLE: &str = "Daily links for ";

/// Characters that occur in saved links but are not allowed in an IRI (RFC 3987).
const NOT_IN_AN_IRI: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>');

/// One person's recommendations as an Atom document. Write it with [`std::fmt::Display`].
///
/// An entry's id depends only on its link's key, so a feed reader shows each link once, however the index changes.
#[derive(Template)]
#[template(path = "feed.xml")]
pub struct Feed {
    id: Uuid,
    title: String,
    /// The feed's categories, if it is a feed for tags.
    tags: Vec<String>,
    updated: i64,
    /// The feed's own address, if the server is serving it.
    own: Option<String>,
    /// The address of the web page that shows the same list.
    page: String,
    entries: Vec<FeedEntry>,
}

struct FeedEntry {
    id: Uuid,
    title: String,
    /// `None` unless the link is a web address.
    href: Option<String>,
    link: String,
    updated: Option<i64>,
    why: String,
    /// The link's points and comments in words, if anything is known of them.
    story: Option<String>,
    discussion: Option<String>,
    tags: Vec<String>,
}

/// Whom a feed of recommendations is for.
pub enum Subject<'a> {
    /// A person, by their display name.
    User(&'a str),
    /// Someone who likes these tags, which are spelled as in the index.
    Tags(Vec<String>),
    /// The owner of an export with this file name.
    Export(String),
}

impl Feed {
    /// Builds a feed from a ranked list, leaving out the popular links that only pad it. The feed's id is derived from
    /// the subject and the request's settings, so different lists have different ids.
    pub fn new(
        view: &View,
        subject: &Subject,
        request: &Recommend,
        list: &[Recommended],
        root: &PublicUrl,
    ) -> Self {
        let (kind, name, tags, page) = match subject {
            Subject::User(name) => ("user", name.to_string(), Vec::new(), address::user(name)),
            Subject::Tags(tags) => {
                let tags = tags.iter().map(String::as_str).sorted().collect_vec();
                ("tags", tags.join(", "), tags.clone(), address::for_tags(&join_tags(tags)))
            }
            Subject::Export(file) => ("export", file.clone(), Vec::new(), "/".into()),
        };
        let id = format!("tagcube:{kind}:{name}\0{}", request.settings());
        let title = format!("{RANKING_TITLE}{}", clipped(&name, 200));
        Self {
            tags: tags.iter().map(|tag| xml_safe(&short(tag))).collect(),
            updated: view.counts().newest.unwrap_or(view.now),
            ..Self::of_list(view, &id, &title, root.address(&page), list)
        }
    }

    /// Builds a feed of the last two weeks of an inbox, so that a reader that polls once a week misses nothing.
    pub fn of_inbox(view: &View, inbox: &Inbox, root: &PublicUrl) -> Result<Self, Error> {
        let id = format!("tagcube:inbox:{}", inbox.identity()?);
        let title = format!("{INBOX_TITLE}{}", clipped(&inbox.person.name, 200));
        Ok(Self::of_list(view, &id, &title, root.address("/today"), &inbox.recent()?))
    }

    fn of_list(view: &View, id: &str, title: &str, page: String, list: &[Recommended]) -> Self {
        let entries = list.iter().filter(|item| item.score > 0.0).map(|item| FeedEntry::new(view, item));
        let entries: Vec<FeedEntry> = entries.collect();
        let updated = entries.iter().filter_map(|entry| entry.updated).max().unwrap_or(view.now);
        Self {
            id: stable_id(id),
            title: xml_safe(title),
            tags: Vec::new(),
            updated,
            own: None,
            page,
            entries,
        }
    }

    /// Sets the feed's own address. `complete` appends the request's settings to that address and to the page's.
    pub(crate) fn served_at(self, own: String, complete: impl Fn(String) -> String) -> Self {
        Self { own: Some(complete(own)), page: complete(self.page.clone()), ..self }
    }
}

impl FeedEntry {
    fn new(view: &View, item: &Recommended) -> Self {
        let Recommended { link, points, comments, discussion, .. } = item;
        let has_story = points.is_some() || comments.is_some() || discussion.is_some();
        Self {
            id: stable_id(&link_key(link, "")),
            title: xml_safe(&link_label(link, &item.title)),
            href: address::external(link).map(|link| escaped_link(&link)),
            link: xml_safe(&link_label(link, "")),
            // Feed readers sort by this date, so an old link that was recommended today must be dated today.
            updated: item.drawn_at.or(item.time).map(|time| time.0),
            why: xml_safe(&clipped(&item.why, LONGEST_REMARK)),
            story: has_story.then(|| points_and_comments(*points, *comments)),
            discussion: discussion.as_deref().map(escaped_link),
            tags: item
                .id
                .into_iter()
                .flat_map(|id| view.link_tags(id, CATEGORIES))
                .map(|tag| xml_safe(&short(tag)))
                .collect(),
        }
    }
}

fn stable_id(name: &str) -> Uuid {
    Uuid::new_v5(&Uuid::NAMESPACE_URL, name.as_bytes())
}

/// Percent-encodes the ASCII characters that an IRI forbids. Other characters stay, because a host name must not be
/// percent-encoded.
fn escaped_link(link: &str) -> String {
    let escaped = |c: char| match c.is_ascii() {
        true => utf8_percent_encode(c.encode_utf8(&mut [0; 4]), NOT_IN_AN_IRI).to_string(),
        false => c.to_string(),
    };
    xml_safe(&link.chars().map(escaped).collect::<String>())
}

/// Replaces control characters and non-characters by spaces. One that XML forbids would invalidate the whole feed.
fn xml_safe(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The file name of a user's feed, such as `alice.xml`.
///
/// A name that is not safe on every file system is reduced to its safe characters, followed by `~` and a hash of the
/// whole name. No name can escape the folder, and no two users share a file, even on a case-insensitive file system.
pub fn feed_file_name(user: &str) -> String {
    const LONGEST: usize = 64;
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '@');
    let plain: String = user.chars().filter(is_plain).take(LONGEST).collect();
    let plain = plain.trim_start_matches('-').to_ascii_lowercase();
    let is_windows_device = matches!(
        plain.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    );
    if plain == user && !plain.is_empty() && !is_windows_device {
        return format!("{plain}.xml");
    }
    let hash = stable_id(user).as_u64_pair().0;
    format!("{}~{hash:016x}.xml", if plain.is_empty() { "user" } else { &plain })
}

/// Whether a file with this name, whose content starts with `head`, is a user's feed that tagcube wrote. It is false
/// for a renamed copy, a feed for tags, and a feed downloaded from the server.
pub fn is_feed_file(name: &str, head: &str) -> bool {
    let mut lines: Vec<&str> = head.lines().take(9).map(str::trim).collect();
    lines.retain(|line| !line.starts_with(r#"<link rel="alternate" type="text/html""#));
    let [_, _, _, title, _, _, "<generator>tagcube</generator>", "<entry>" | "</feed>", ..] = lines[..]
    else {
        return false;
    };
    let title = title.strip_prefix(r#"<title type="text">"#).and_then(|title| title.strip_suffix("</title>"));
    let owner = [RANKING_TITLE, INBOX_TITLE].into_iter().find_map(|start| title?.strip_prefix(start));
    match name.strip_suffix(".xml").map(|stem| (stem, stem.split_once('~'))) {
        Some((user, None)) => owner == Some(user),
        // The hash cannot be verified, because the user's name in the title is escaped and may be truncated.
        Some((_, Some((_, hash)))) => {
            owner.is_some() && hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        }
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn file_names_are_plain_and_distinct() {
        assert_eq!(feed_file_name("alice@pinboard"), "alice@pinboard.xml");
        let long = "x".repeat(999);
        let users =
            ["alice", "Alice", "../alice", "a/b", "a\\b", "nul", "COM1", "..", "-rf", "日本", "語", &long];
        let names: HashSet<String> = users.iter().map(|user| feed_file_name(user).to_lowercase()).collect();
        assert_eq!(names.len(), users.len());
        for name in names {
            let stem = name.strip_suffix(".xml").unwrap();
            assert!(stem.starts_with(char::is_alphanumeric) && stem.len() < 100 && stem != "nul", "{name}");
            assert!(stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '~'), "{name}");
        }
    }

    #[test]
    fn links_lose_only_what_an_iri_cannot_hold() {
        assert_eq!(
            escaped_link("http://bücher.example/a b?c=%20&d=\"e\""),
            "http://bücher.example/a%20b?c=%20&d=%22e%22"
        );
    }
}
