//! What an address says about its page. The query and the fragment say nothing: they hold ids and tracking.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use tagcube_text::{hosting_platform, registrable_domain};

use super::words::start_of;

/// The parts of a web address.
pub(crate) struct Address<'a> {
    /// In lower case, without `www.`.
    pub host: Cow<'a, str>,
    /// Decoded, without its first `/` or a file type.
    pub path: Cow<'a, str>,
}

impl<'a> Address<'a> {
    /// `None` for a plain id.
    pub fn parse(link: &'a str) -> Option<Self> {
        let host = tagcube_posts::host_of(link)?;
        let address = &link[..memchr::memchr2(b'?', b'#', link.as_bytes()).unwrap_or(link.len())];
        // Two slashes come before the host.
        let path = memchr::memchr_iter(b'/', address.as_bytes()).nth(2).map_or("", |at| &address[at + 1..]);
        let last_mark = path.bytes().enumerate().rev().take(6).find(|&(_, byte)| matches!(byte, b'.' | b'/'));
        let path = start_of(last_mark.filter(|&(_, byte)| byte == b'.').map_or(path, |(at, _)| &path[..at]));
        let path = match memchr::memchr(b'%', path.as_bytes()) {
            Some(_) => percent_decode_str(path).decode_utf8_lossy(),
            None => path.into(),
        };
        Some(Self { host, path })
    }

    /// The first folder, which on a large site is an author, a project or a topic.
    pub fn section(&self) -> &str {
        self.path
            .split('/')
            .next()
            .filter(|first| !first.bytes().all(|byte| byte.is_ascii_digit()))
            .unwrap_or("")
    }

    /// The registrable domain, and a suffix that says what kind of site it is: its hosting platform, such as
    /// `github.io`, or else its top-level domain, such as `org` or `jp`.
    pub fn domain_and_suffix(&self) -> (&str, &str) {
        let domain = registrable_domain(&self.host);
        (domain, hosting_platform(domain).or_else(|| domain.rsplit('.').next()).unwrap_or(""))
    }

    /// The host without its last label.
    pub fn name(&self) -> &str {
        self.host.rsplit_once('.').map_or("", |(name, _)| name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_a_site_a_section_and_words() {
        let address =
            Address::parse("https://WWW.Blog.Pots.co.uk/ann/%E7%AA%AF-notes.html?utm_source=a/b#top")
                .unwrap();
        assert_eq!((&*address.host, address.domain_and_suffix()), ("blog.pots.co.uk", ("pots.co.uk", "uk")));
        assert_eq!([&*address.path, address.section()], ["ann/窯-notes", "ann"]);
        let dated = Address::parse("http://a.b.example/2024/kilns").unwrap();
        assert_eq!(dated.section(), "");
        let blog = Address::parse("https://ann.github.io/").unwrap();
        assert_eq!(blog.domain_and_suffix(), ("ann.github.io", "github.io"));
        assert!(Address::parse("42").is_none());
    }
}
