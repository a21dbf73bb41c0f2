//! Keys that decide when two spellings are the same link or the same tag.

use std::borrow::Cow;

use md5::{Digest, Md5};
use unicode_normalization::UnicodeNormalization;

/// Raise this when [`link_key`] or [`host_key`] changes. The indexes hold hashes of keys, and are then rebuilt.
pub const KEY_VERSION: u32 = 2;

/// Reserved characters that delimit nothing after the host. Some programs percent-encode them and others do not.
const HARMLESS: &[u8] = b"!$'()*,:@[]";

/// Parameters that only say where a visitor came from. `ref` and `source` are absent because many sites
/// select content with them.
const TRACKING: [&str; 12] = [
    "fbclid", "gclid", "dclid", "gbraid", "wbraid", "msclkid", "yclid", "twclid", "igshid", "mc_cid",
    "mc_eid", "mkt_tok",
];

/// DNS allows 253 bytes, and a link may percent-encode each of them. Longer hosts are not converted, because Punycode
/// takes quadratic time.
const MAX_HOST_LENGTH: usize = 1024;

/// An http or https link, split into its parts.
struct Parts<'a> {
    /// Empty, or ending in `@`.
    login: &'a str,
    /// Includes the port, unless it is the scheme's default.
    host: &'a str,
    rest: &'a str,
}

// The `url` crate is not used here: it refuses links that people do save, and leaves escapes as they are.
fn parts(link: &str) -> Option<Parts<'_>> {
    let (after, port) =
        [("http://", ":80"), ("https://", ":443")].into_iter().find_map(|(scheme, port)| {
            let (head, after) = link.split_at_checked(scheme.len())?;
            head.eq_ignore_ascii_case(scheme).then_some((after, port))
        })?;
    let end = memchr::memchr3(b'/', b'?', b'#', after.as_bytes()).unwrap_or(after.len());
    let (authority, rest) = after.split_at(end);
    let (login, host) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    let host = host.strip_suffix(port).or(host.strip_suffix(':')).unwrap_or(host);
    let host = host.strip_suffix('.').unwrap_or(host);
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

/// The key on which the cube joins hosts: lower-case ASCII, with Punycode for other letters, and no `www.`.
pub fn host_key(host: &str) -> Cow<'_, str> {
    if host.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && byte != b'%') {
        return Cow::Borrowed(host.strip_prefix("www.").unwrap_or(host));
    }
    let (name, port) = host.split_at(host.rfind(':').unwrap_or(host.len()));
    let decoded: Cow<[u8]> = percent_encoding::percent_decode_str(name).into();
    let ascii = (name.len() <= MAX_HOST_LENGTH)
        .then(|| idna::domain_to_ascii_cow(&decoded, idna::AsciiDenyList::URL).ok())
        .flatten();
    let name = ascii.unwrap_or_else(|| lower(name));
    Cow::Owned([name.strip_prefix("www.").unwrap_or(&name), &lower(port)].concat())
}

/// The key on which the cube joins links.
///
/// It ignores http versus https, a leading `www.`, a final `.` on the host, a final `/` on the path, tracking
/// parameters, an empty parameter, query or fragment, and what RFC 3986 (section 6.2) and RFC 3987 (section 5.3) call
/// equivalent: the host's case and script, a default port, percent-encoding, and `.` and `..` in the path. A plain id
/// belongs to its `source`.
pub fn link_key(link: &str, source: &str) -> String {
    let Some(Parts { login, host, rest }) = parts(link) else {
        return if link.contains("://") { link.to_owned() } else { format!("{link}\0{source}") };
    };
    let mut key = String::with_capacity(link.len());
    key.extend(["//", &escaped(login, b""), &host_key(host)]);
    let (address, fragment) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    let address = escaped(address, HARMLESS);
    let (path, query) =
        address.split_once('?').map_or((&*address, None), |(path, query)| (path, Some(query)));
    let path = without_dot_segments(path);
    key.push_str(path.strip_suffix('/').unwrap_or(&path));
    let pairs = query.into_iter().flat_map(|query| query.split('&'));
    for (at, pair) in pairs.filter(|pair| !pair.is_empty() && !is_tracking(pair)).enumerate() {
        key.push(if at == 0 { '?' } else { '&' });
        key.push_str(pair);
    }
    if fragment != "#" {
        key.push_str(&escaped(fragment, HARMLESS));
    }
    key
}

/// A web link without its `#fragment`. Any other link is returned unchanged.
pub fn without_fragment(link: &str) -> &str {
    link.split_once('#').filter(|_| is_web_link(link)).map_or(link, |(page, _)| page)
}

/// Normalises percent-encoding: exactly the bytes that a URI cannot hold are escaped, in upper-case hex. Delimiters
/// stay as written, because `/` and `%2F` mean different things (RFC 3986, section 2.2). Those in `decoded` are
/// never escaped.
fn escaped<'a>(text: &'a str, decoded: &[u8]) -> Cow<'a, str> {
    let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'~');
    let is_legal = |byte: u8| is_unreserved(byte) || byte == b'/' || b":?#[]@!$&'()*+,;=".contains(&byte);
    if text.bytes().all(is_legal) {
        return Cow::Borrowed(text);
    }
    let (mut out, mut rest) = (String::with_capacity(text.len()), text.as_bytes());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    while let [first, after @ ..] = rest {
        let escape = match rest {
            [b'%', high, low, ..] => digit(high).zip(digit(low)).map(|(high, low)| (high * 16 + low) as u8),
            _ => None,
        };
        let byte = escape.unwrap_or(*first);
        if escape.map_or(is_legal(byte), is_unreserved) || decoded.contains(&byte) {
            out.push(byte.into());
        } else {
            out.push_str(percent_encoding::percent_encode_byte(byte));
        }
        rest = if escape.is_some() { &after[2..] } else { after };
    }
    Cow::Owned(out)
}

/// Resolves `.` and `..` as in RFC 3986, section 5.2.4, except that no final `/` is added after a last `.` or `..`.
fn without_dot_segments(path: &str) -> Cow<'_, str> {
    if !path.contains("/.") {
        return Cow::Borrowed(path);
    }
    let mut kept = String::with_capacity(path.len());
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => kept.truncate(kept.rfind('/').unwrap_or(0)),
            _ => kept.extend(["/", segment]),
        }
    }
    Cow::Owned(kept)
}

/// The id that del.icio.us and its successors give a link: the MD5 of the link as written, in hexadecimal.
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
    fn spellings_of_one_address_join() {
        for (a, b) in [
            ("http://a.example/x", "HTTPS://A.Example/x"),
            ("http://a.example:80/x", "https://a.example:443/x"),
            ("http://a.example/x?utm_source=f&id=1&fbclid=z#top", "http://a.example/x?id=1#top"),
            ("http://a.example/x?utm_medium=m", "http://a.example/x"),
            ("http://BÜCHER.example/", "http://bücher.example/"),
            ("http://WWW.bücher.example:81/", "http://xn--bcher-kva.example:81"),
            ("http://b%C3%BCcher.example/", "http://XN--BCHER-KVA.example/"),
            ("http://www.a.example/x/?q=1#top", "http://a.example:/x?q=1#top"),
            ("http://a.example?q=1", "http://a.example/?q=1"),
            ("http://a.example/Café?q=é#é", "http://a.example/Caf%c3%a9?q=%C3%A9#%C3%A9"),
            ("http://a.example/%7Ejo/a b%2fc|", "http://a.example/~%6Ao/a%20b%2Fc%7C"),
            ("http://a.example/x?utm%5Fsource=f", "http://a.example/x"),
            ("http://a.example/x?", "http://a.example/x#"),
            ("http://a.example/x/?&#", "http://a.example./x"),
            ("http://a.example/x?&a=1&&b=2&", "http://a.example/x?a=1&b=2"),
            ("http://a.example/x?utm_medium=m&#top", "http://a.example/x#top"),
            ("http://a.example/Help%3AO%27Hara_%28film%29", "http://a.example/Help:O'Hara_(film)"),
            ("http://a.example/%40jo?id%5B%5D=1%2C2#%21", "http://a.example/@jo?id[]=1,2#!"),
            ("http://a.example/../x/./y/%2E%2E/.z/", "http://a.example/x/.z"),
        ] {
            assert_eq!(link_key(a, "one"), link_key(b, "two"), "{a}");
        }
    }

    #[test]
    fn links_differ_on_everything_else() {
        for (a, b) in [
            ("http://a.example/X", "http://a.example/x"),
            ("http://www2.a.example/", "http://a.example/"),
            ("http://a.example/x%2Fy", "http://a.example/x/y"),
            ("http://a.example/x%23y", "http://a.example/x#y"),
            ("http://a.example/%2541", "http://a.example/%41"),
            ("http://a.example/%E9", "http://a.example/%E8"),
            ("http://a.example/?q=a%26b", "http://a.example/?q=a&b"),
            ("http://a.example/x%3F", "http://a.example/x"),
            ("http://a.example/x?q=", "http://a.example/x"),
            ("http://a.example/x?q=a?", "http://a.example/x?q=a"),
            ("http://a.example/x#/", "http://a.example/x"),
            ("http://a.example/Inc.", "http://a.example/Inc"),
            ("http://a.example/?q=c%2B%2B", "http://a.example/?q=c++"),
            ("http://a%3Ab@a.example/", "http://a:b@a.example/"),
            ("http://a.example/?q=a+b", "http://a.example/?q=a%20b"),
            ("http://a.example/?q=x/", "http://a.example/?q=x"),
            ("http://a.example%2Fx/", "http://a.example/x"),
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
    fn only_a_web_link_has_a_fragment() {
        assert_eq!(without_fragment("http://a.example/x?q#top#more"), "http://a.example/x?q");
        assert_eq!(without_fragment("C#"), "C#");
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
