//! Recommendations as an Atom feed (RFC 4287).

use askama::Template;
use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tagcube_posts::{format_time, link_key};
use tagcube_query::{Error, Inbox, Recommend, Recommended, View, join_tags};
use uuid::Uuid;

use crate::address;
use crate::public_url::PublicUrl;
use crate::wording::{LONGEST_REMARK, clipped, link_label, short};

const CATEGORIES: usize = 5;

const RANKING_TITLE: &str = "Links for ";
const INBOX_TITLE: &str = "Daily links for ";

/// What people leave in links although no IRI may hold it.
const NOT_IN_AN_IRI: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>');

/// One person's recommendations as an Atom document, which [`std::fmt::Display`] writes.
///
/// An entry's id comes from its link's key alone, so a reader shows a link once however the index changes.
#[derive(Template)]
#[template(path = "feed.xml")]
pub struct Feed {
    id: Uuid,
    title: String,
    /// What it is about, if it is not for a person.
    tags: Vec<String>,
    updated: i64,
    /// Its own address, when it is served.
    own: Option<String>,
    /// The address of the same list as a page.
    page: String,
    entries: Vec<Entry>,
}

struct Entry {
    id: Uuid,
    title: String,
    /// Only a web address is offered as a link.
    href: Option<String>,
    link: String,
    updated: Option<i64>,
    why: String,
    tags: Vec<String>,
}

/// Whom a feed of recommendations is for.
pub enum Subject<'a> {
    /// A person, by the name that results show.
    User(&'a str),
    /// Someone who likes these, as the index spells them.
    Tags(Vec<String>),
    /// The owner of an export with this file name.
    Export(String),
}

impl Feed {
    /// A feed of a list, without the popular links that only fill it. Its id follows from the subject and the
    /// request's settings, so two feeds share one only if they hold the same.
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
            tags: tags.iter().map(|tag| legal(&short(tag))).collect(),
            updated: view.counts().newest.unwrap_or(view.now),
            ..Self::of_list(view, &id, &title, root.address(&page), list)
        }
    }

    /// The last two weeks of an inbox, so that a reader which asks once a week misses nothing.
    pub fn of_inbox(view: &View, inbox: &Inbox, root: &PublicUrl) -> Result<Self, Error> {
        let id = format!("tagcube:inbox:{}", inbox.identity()?);
        let title = format!("{INBOX_TITLE}{}", clipped(&inbox.person.name, 200));
        Ok(Self::of_list(view, &id, &title, root.address("/today"), &inbox.recent()?))
    }

    fn of_list(view: &View, id: &str, title: &str, page: String, list: &[Recommended]) -> Self {
        let entries = list.iter().filter(|item| item.score > 0.0).map(|item| Entry::new(view, item));
        let entries: Vec<Entry> = entries.collect();
        let updated = entries.iter().filter_map(|entry| entry.updated).max().unwrap_or(view.now);
        Self { id: stable_id(id), title: legal(title), tags: Vec::new(), updated, own: None, page, entries }
    }

    /// `complete` adds the request's settings to an address.
    pub(crate) fn served_at(self, own: String, complete: impl Fn(String) -> String) -> Self {
        Self { own: Some(complete(own)), page: complete(self.page.clone()), ..self }
    }
}

impl Entry {
    fn new(view: &View, item: &Recommended) -> Self {
        let link = item.link;
        Self {
            id: stable_id(&link_key(link, "")),
            title: legal(&link_label(link, item.title)),
            href: address::external(link).map(|link| escaped_link(&link)),
            link: legal(&link_label(link, "")),
            // A reader sorts by this, and an old link that is drawn today is news today.
            updated: item.drawn_at.or(item.time).map(|time| time.0),
            why: legal(&clipped(&item.why, LONGEST_REMARK)),
            tags: view.link_tags(item.id, CATEGORIES).map(|tag| legal(&short(tag))).collect(),
        }
    }
}

fn stable_id(name: &str) -> Uuid {
    Uuid::new_v5(&Uuid::NAMESPACE_URL, name.as_bytes())
}

/// Letters beyond ASCII stay, since a host's name must not be percent-encoded.
fn escaped_link(link: &str) -> String {
    let escaped = |c: char| match c.is_ascii() {
        true => utf8_percent_encode(c.encode_utf8(&mut [0; 4]), NOT_IN_AN_IRI).to_string(),
        false => c.to_string(),
    };
    legal(&link.chars().map(escaped).collect::<String>())
}

/// One character that XML forbids would make a reader refuse the whole feed.
fn legal(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The name of a user's feed in a folder of them: `alice.xml`.
///
/// A name that is not plain on every file system is cut to its plain characters and followed by `~` and a hash
/// of the whole. So no name leaves the folder, and no two share a file, even where case is ignored.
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

/// Whether a file of this name, which starts with `head`, is a user's feed as tagcube writes it in a folder.
/// A copy under another name is not, nor is a feed for tags or one saved from the server.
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
        // The title is escaped and may be cut, so the user's name cannot be had from it to check the hash.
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
