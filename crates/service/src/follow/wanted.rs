//! Parses the addresses and the lists of feeds that someone asks to follow.

use tagcube_gate::is_private;
use tagcube_posts::decode;
use tagcube_sites::{Subscription, read_opml};
use url::Url;

use crate::error::Invalid;

/// The largest list of feeds that is read. The most feeds that one person can follow need about a tenth of it.
pub const MAX_LIST_BYTES: usize = 8 << 20;

/// In bytes.
const LONGEST_ADDRESS: usize = 2000;

/// The feeds of one request to follow.
#[derive(Default)]
pub struct WantedFeeds {
    pub(crate) typed: Vec<Url>,
    /// The feeds from lists, each with its title.
    pub(crate) listed: Vec<(Url, String)>,
    /// The number of feeds in lists whose addresses cannot be followed.
    pub(crate) skipped: usize,
}

impl WantedFeeds {
    /// Adds the address of a feed or a page, which may have been pasted with the punctuation around it.
    pub fn add_address(&mut self, typed: &str) -> Result<(), Invalid> {
        self.typed.push(parse_address(without_punctuation(typed))?);
        Ok(())
    }

    /// Adds the feeds of an OPML file, or of a text with an address on each line. `name` is for messages.
    pub fn add_list(&mut self, name: &str, bytes: &[u8]) -> Result<(), Invalid> {
        let invalid = |problem: String| Invalid::FeedList(name.into(), problem);
        if bytes.len() > MAX_LIST_BYTES {
            return Err(invalid(format!("it is over the limit of {} MiB", MAX_LIST_BYTES >> 20)));
        }
        let text = decode(bytes, None).map_err(|error| invalid(error.to_string()))?;
        let before = self.listed.len() + self.skipped;
        if text.trim_start().starts_with('<') {
            for Subscription { address, title, .. } in read_opml(&text).map_err(invalid)? {
                match parse_address(&address) {
                    Ok(address) => self.listed.push((address, title)),
                    Err(_) => self.skipped += 1,
                }
            }
        } else {
            for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
                let address =
                    parse_address(line).map_err(|_| invalid(format!("line {number} is not an address")))?;
                self.listed.push((address, String::new()));
            }
        }
        if self.listed.len() + self.skipped == before {
            Err(invalid("it names no feed".into()))
        } else {
            Ok(())
        }
    }

    /// Every address, in its canonical spelling.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.typed.iter().chain(self.listed.iter().map(|(address, _)| address)).map(Url::as_str)
    }
}

fn without_punctuation(pasted: &str) -> &str {
    let text = pasted.trim().trim_end_matches(['.', ',', ';']);
    let pairs = [('<', '>'), ('(', ')'), ('"', '"'), ('\'', '\''), ('“', '”')];
    pairs.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(text)
}

/// Accepts an address without a scheme, and the `feed:` scheme of subscription buttons.
pub(super) fn parse_address(typed: &str) -> Result<Url, Invalid> {
    let typed = typed.trim();
    let text = match typed.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("feed") => rest.trim_start_matches('/'),
        _ => typed,
    };
    // The path or the query may hold another address.
    let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?']));
    let url = match has_scheme {
        true => text.parse().ok(),
        false if text.contains(char::is_whitespace) || text.starts_with(['/', '.']) => None,
        // A server on a private network rarely has a certificate.
        false => (format!("http://{text}").parse().ok().filter(is_private))
            .or_else(|| format!("https://{text}").parse().ok().filter(has_dotted_host)),
    };
    let is_valid = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.as_str().len() <= LONGEST_ADDRESS
            && !typed.contains(char::is_control)
    };
    let mut url = url.filter(is_valid).ok_or_else(|| Invalid::FeedAddress(typed.into()))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Invalid::FeedLogin);
    }
    url.set_fragment(None);
    Ok(url)
}

/// Tells a host name from an ordinary word.
fn has_dotted_host(url: &Url) -> bool {
    url.host_str().is_some_and(|host| host.contains('.') && !host.contains([',', ';']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_written_as_people_copy_it() {
        for (typed, address) in [
            (" blog.example ", "https://blog.example/"),
            ("Blog.example/Feed?a=1#top", "https://blog.example/Feed?a=1"),
            ("feed://blog.example/rss", "https://blog.example/rss"),
            ("feed:http://blog.example/rss", "http://blog.example/rss"),
            ("localhost:8080/feed", "http://localhost:8080/feed"),
            ("FEED://blog.example/rss", "https://blog.example/rss"),
            ("bridge.example/?url=https://blog.example", "https://bridge.example/?url=https://blog.example"),
            ("https://blog.example/feed.xml,", "https://blog.example/feed.xml"),
            ("<https://blog.example/rss>.", "https://blog.example/rss"),
            ("“blog.example”", "https://blog.example/"),
            ("https://wiki.example/Raku_(ware)", "https://wiki.example/Raku_(ware)"),
        ] {
            assert_eq!(parse_address(without_punctuation(typed)).unwrap().as_str(), address);
        }
        let long = format!("https://blog.example/{}", "x".repeat(2000));
        for typed in [
            "",
            "cooking",
            "two words.example",
            "file:///feed.xml",
            "javascript:x()",
            "https://a:b@c.example",
            &long,
        ] {
            assert!(parse_address(typed).is_err(), "{typed}");
        }
    }
}
