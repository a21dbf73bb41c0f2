//! When two spellings mean the same link or the same tag.

use std::borrow::Cow;

use md5::{Digest, Md5};
use unicode_normalization::UnicodeNormalization;

/// Parameters that only say where a visitor came from. `ref` and `source` are absent because many sites
/// select content with them.
const TRACKING: [&str; 12] = [
    "fbclid", "gclid", "dclid", "gbraid", "wbraid", "msclkid", "yclid", "twclid", "igshid", "mc_cid",
    "mc_eid", "mkt_tok",
];

/// An http(s) link, cut where its parts meet.
struct Parts<'a> {
    /// Empty, or ending in `@`.
    login: &'a str,
    /// With the port, unless that is the scheme's default.
    host: &'a str,
    rest: &'a str,
}

// The `url` crate is not used here: it also resolves `..` and re-encodes paths, which would join links
// that the key must keep apart.
fn parts(link: &str) -> Option<Parts<'_>> {
    let (after, port) =
        [("http://", ":80"), ("https://", ":443")].into_iter().find_map(|(scheme, port)| {
            let (head, after) = link.split_at_checked(scheme.len())?;
            head.eq_ignore_ascii_case(scheme).then_some((after, port))
        })?;
    let end = memchr::memchr3(b'/', b'?', b'#', after.as_bytes()).unwrap_or(after.len());
    let (authority, rest) = after.split_at(end);
    let (login, host) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    let host = host.strip_suffix(port).unwrap_or(host);
    (!host.is_empty()).then_some(Parts { login, host, rest })
}

/// Whether this is an http or https address, and so safe to offer as a link.
pub fn is_web_link(link: &str) -> bool {
    parts(link).is_some()
}

/// The site of a web link: its host in lower case, without `www.`.
pub fn host_of(link: &str) -> Option<Cow<'_, str>> {
    Some(match lower(parts(link)?.host) {
        Cow::Borrowed(host) => Cow::Borrowed(host.strip_prefix("www.").unwrap_or(host)),
        Cow::Owned(host) => Cow::Owned(host.strip_prefix("www.").unwrap_or(&host).to_owned()),
    })
}

/// The key on which the cube joins links.
///
/// It ignores http versus https, the host's case, a default port and tracking parameters, and nothing
/// else. Keys of web links sort as the links do. A plain id belongs to its `source`.
pub fn link_key(link: &str, source: &str) -> String {
    let Some(Parts { login, host, rest }) = parts(link) else {
        return if link.contains("://") { link.to_owned() } else { format!("{link}\0{source}") };
    };
    let mut key = String::with_capacity(link.len());
    key.extend(["//", login, &lower(host)]);
    let (address, fragment) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    match address.split_once('?') {
        None => key.push_str(address),
        Some((path, query)) => {
            key.push_str(path);
            for (at, pair) in query.split('&').filter(|pair| !is_tracking(pair)).enumerate() {
                key.push(if at == 0 { '?' } else { '&' });
                key.push_str(pair);
            }
        }
    }
    key.push_str(fragment);
    key
}

/// How del.icio.us and its heirs name a link: the MD5 of it as written, in hexadecimal.
pub fn link_hash(link: &str) -> String {
    Md5::digest(link).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_tracking(pair: &str) -> bool {
    let name = pair.split_once('=').map_or(pair, |(name, _)| name);
    name.starts_with("utm_") || TRACKING.contains(&name)
}

/// The key on which the cube joins tags: NFC, inner white space as `_`, and lower case if `fold_case`.
pub fn tag_key(tag: &str, fold_case: bool) -> Cow<'_, str> {
    if tag.bytes().all(|byte| byte.is_ascii_graphic() && !(fold_case && byte.is_ascii_uppercase())) {
        return Cow::Borrowed(tag);
    }
    let joined = tag.split_whitespace().collect::<Vec<_>>().join("_");
    let cased = if fold_case { joined.to_lowercase() } else { joined };
    Cow::Owned(cased.nfc().collect())
}

fn lower(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_join_on_scheme_host_case_port_and_tracking() {
        for (a, b) in [
            ("http://a.example/x", "HTTPS://A.Example/x"),
            ("http://a.example:80/x", "https://a.example:443/x"),
            ("http://a.example/x?utm_source=f&id=1&fbclid=z#top", "http://a.example/x?id=1#top"),
            ("http://a.example/x?utm_medium=m", "http://a.example/x"),
            ("http://BÜCHER.example/", "http://bücher.example/"),
        ] {
            assert_eq!(link_key(a, "one"), link_key(b, "two"), "{a}");
        }
    }

    #[test]
    fn links_differ_on_everything_else() {
        for (a, b) in [
            ("http://a.example/X", "http://a.example/x"),
            ("http://a.example/x/", "http://a.example/x"),
            ("http://www.a.example/", "http://a.example/"),
            ("http://a.example:443/", "http://a.example/"),
            ("http://a.example/#one", "http://a.example/#two"),
            ("http://a.example/?a=1&b=2", "http://a.example/?b=2&a=1"),
            ("http://a.example/?ref=main", "http://a.example/"),
            ("http://Me@a.example/", "http://me@a.example/"),
        ] {
            assert_ne!(link_key(a, "s"), link_key(b, "s"), "{a}");
        }
    }

    #[test]
    fn a_plain_id_belongs_to_its_source() {
        assert_eq!(link_key("42", "films"), link_key("42", "films"));
        assert_ne!(link_key("42", "films"), link_key("42", "music"));
    }

    #[test]
    fn tags_join_on_case_composition_and_white_space() {
        assert_eq!(tag_key(" Cafe\u{301}  ÉTÉ ", true), "café_été");
        assert_eq!(tag_key("Blog", false), "Blog");
    }

    #[test]
    fn only_http_has_a_host() {
        assert_eq!(host_of("https://WWW.A.example:443/x").as_deref(), Some("a.example"));
        assert!(!is_web_link("javascript://a.example/%0Aalert(1)"));
        assert!(!is_web_link("http:///"));
    }
}
