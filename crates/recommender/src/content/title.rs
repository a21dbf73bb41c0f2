//! A title without what its site adds to every page.

use foldhash::HashMap;
use itertools::Itertools;
use twox_hash::XxHash3_64;

use super::address::Address;
use super::words::{is_number, lowercase_start, start_of, words};
use crate::storage::{Array, stored};

const SEPARATORS: [&str; 11] = ["|", "｜", " - ", " : ", " – ", " — ", " · ", " • ", "::", " » ", " « "];

/// The end of a title is a site's name once this many of the site's titles have it, and a third of them all.
const LEAST_REPEATS: u32 = 3;
const ONE_IN: u32 = 3;

/// The ends that sites repeat in their titles, by a hash of host and text. Ascending.
#[derive(Clone)]
pub(super) struct SiteNames {
    hashes: Array<u64>,
}

stored!(SiteNames { hashes });

impl SiteNames {
    /// From addresses and their titles.
    pub fn new<'a>(links: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let (mut titles, mut ends) = (HashMap::<u64, u32>::default(), HashMap::<u64, (u32, u64)>::default());
        for (host, title) in
            links.filter_map(|(link, title)| Some((tagcube_posts::host_of(link)?, start_of(title))))
        {
            let site = hash(&host, "");
            *titles.entry(site).or_default() += 1;
            let (first, last) =
                (first_part(title).map(|(part, _)| part), last_part(title).map(|(_, part)| part));
            // A title of one word, on page after page, is the site's name alone.
            let whole = Some(title.trim()).filter(|title| title.is_ascii() && !title.contains(' '));
            for end in first.into_iter().chain(last).chain(whole) {
                ends.entry(hash(&host, end)).or_insert((0, site)).0 += 1;
            }
        }
        ends.retain(|_, (count, site)| *count >= LEAST_REPEATS && *count * ONE_IN >= titles[site]);
        Self { hashes: ends.into_keys().sorted_unstable().collect() }
    }
}

fn hash(host: &str, end: &str) -> u64 {
    XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(host.as_bytes()), end.as_bytes())
}

fn separators(title: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    // By their first two bytes, which rules out nearly every space. 0xEF starts the full-width bar.
    let bytes = title.as_bytes();
    let may_start = |&at: &usize| {
        matches!(bytes[at..], [b'|' | 0xef, ..] | [b':', b':', ..] | [b' ', b'-' | b':' | 0x80.., ..])
    };
    (0..bytes.len()).filter(may_start).filter_map(|at| {
        let after = SEPARATORS.iter().find_map(|separator| title[at..].strip_prefix(separator))?;
        Some((title[..at].trim(), after.trim()))
    })
}

fn first_part(title: &str) -> Option<(&str, &str)> {
    separators(title).next()
}

fn last_part(title: &str) -> Option<(&str, &str)> {
    separators(title).next_back()
}

/// Managers fill in the address where a page gave no title.
fn is_address(title: &str) -> bool {
    let has_host = |(start, _): (&str, &str)| start.contains('.') || start.ends_with(':');
    !title.bytes().any(|byte| byte == b' ')
        && (title.starts_with("www.") || title.split_once('/').is_some_and(has_host))
}

/// What a title says of its own page: nothing if it is an address, and never the site's name, which is known
/// by being spelt as the host is or by being in `repeated`.
pub(super) fn own_title<'a>(title: &'a str, address: Option<&Address>, repeated: &[&SiteNames]) -> &'a str {
    let mut title = start_of(title).trim();
    if is_address(title) {
        return "";
    }
    let Some(Address { host, .. }) = address else { return title };
    let is_repeated = |part: &str| {
        let mut known = repeated.iter().filter(|names| !names.hashes.is_empty());
        known.any(|names| names.hashes.binary_search(&hash(host, part)).is_ok())
    };
    let is_site = |part: &str| {
        let letters = |text: &str| -> String { text.chars().filter(char::is_ascii_alphanumeric).collect() };
        let is_spelt_so = || {
            let name = letters(&part.to_ascii_lowercase());
            let name = name.strip_prefix("the").unwrap_or(&name);
            part.is_ascii() && name.len() >= 3 && letters(host).contains(name)
        };
        is_repeated(part) || is_spelt_so()
    };
    if let Some((rest, _)) = last_part(title).filter(|(_, last)| is_site(last)) {
        title = rest;
    }
    if let Some((_, rest)) = first_part(title).filter(|(first, _)| is_site(first)) {
        title = rest;
    }
    if is_repeated(title) { "" } else { title }
}

/// A link's own title and the path of its address, a line each.
pub(crate) fn own_words(link: &str, title: &str) -> String {
    let address = Address::parse(link);
    [own_title(title, address.as_ref(), &[]), address.as_ref().map_or("", |address| &address.path)].join("\n")
}

/// What a sentence model reads for a link: its title, or for want of one the words of its path, or else of its host.
/// It depends on nothing but the post, so that a vector is computed once.
pub fn sentence_of(link: &str, title: &str) -> String {
    let address = Address::parse(link);
    let words_of = |text: &str| words(&lowercase_start(text)).filter(|word| !is_number(word)).join(" ");
    match (own_title(title, address.as_ref(), &[]), &address) {
        ("", Some(address)) => Some(words_of(&address.path))
            .filter(|words| !words.is_empty())
            .unwrap_or_else(|| words_of(address.name())),
        (title, _) => title.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_s_name_and_a_bare_address_are_no_part_of_a_title() {
        let link = "https://news.clay-times.example/2024/wood-kilns?utm_source=x";
        let seen = [
            "A | Potters' Weekly",
            "B | Potters' Weekly",
            "C | Potters' Weekly",
            "Glaze - one",
            "Glaze - two",
        ];
        let repeated = SiteNames::new(seen.into_iter().map(|title| (link, title)));
        for (title, own) in [
            ("Wood kilns | Potters' Weekly", "Wood kilns"),
            ("The Clay Times: wood kilns", "The Clay Times: wood kilns"),
            ("Clay Times » Wood kilns - a diary", "Wood kilns - a diary"),
            ("Glaze - three", "Glaze - three"),
            ("Potters' Weekly", ""),
            ("news.clay-times.example/2024/wood-kilns", ""),
            ("TCP/IP", "TCP/IP"),
            (link, ""),
        ] {
            assert_eq!(own_title(title, Address::parse(link).as_ref(), &[&repeated]), own);
        }
        assert_eq!(sentence_of(link, link), "wood kilns");
    }
}
