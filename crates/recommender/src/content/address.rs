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
    is_pdf: bool,
}

/// The kind of page that an address looks like. Some people save mostly tools and whole sites, and others mostly articles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PageKind {
    FrontPage,
    Pdf,
    /// Its path has a year or a headline.
    Article,
    /// Its path is one or two names, as for a project or a product.
    Named,
    Other,
}

/// A part of a path with this many words is taken to be a headline.
const HEADLINE_WORDS: usize = 4;

impl<'a> Address<'a> {
    /// `None` for a plain id.
    pub fn parse(link: &'a str) -> Option<Self> {
        let host = tagcube_posts::host_of(link)?;
        let address = &link[..memchr::memchr2(b'?', b'#', link.as_bytes()).unwrap_or(link.len())];
        // Two slashes come before the host.
        let path = memchr::memchr_iter(b'/', address.as_bytes()).nth(2).map_or("", |at| &address[at + 1..]);
        let is_pdf = path.rsplit_once('.').is_some_and(|(_, kind)| kind.eq_ignore_ascii_case("pdf"));
        let last_mark = path.bytes().enumerate().rev().take(6).find(|&(_, byte)| matches!(byte, b'.' | b'/'));
        let path = start_of(last_mark.filter(|&(_, byte)| byte == b'.').map_or(path, |(at, _)| &path[..at]));
        let path = match memchr::memchr(b'%', path.as_bytes()) {
            Some(_) => percent_decode_str(path).decode_utf8_lossy(),
            None => path.into(),
        };
        Some(Self { host, path, is_pdf })
    }

    pub fn page_kind(&self) -> PageKind {
        let parts = || self.path.split('/').filter(|part| !part.is_empty());
        let is_year = |part: &str| part.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        let is_headline = |part: &str| {
            part.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).count() >= HEADLINE_WORDS
        };
        let has_id = || self.path.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit));
        match parts().count() {
            0 => PageKind::FrontPage,
            _ if self.is_pdf => PageKind::Pdf,
            _ if parts().any(|part| is_year(part) || is_headline(part)) => PageKind::Article,
            1 | 2 if !has_id() => PageKind::Named,
            _ => PageKind::Other,
        }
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

    #[test]
    fn a_path_shows_the_kind_of_page() {
        let kind = |path| Address::parse(&format!("https://pots.example{path}")).unwrap().page_kind();
        assert_eq!(["", "/?page=2"].map(kind), [PageKind::FrontPage; 2]);
        assert_eq!(kind("/2024/how-to-fire-a-kiln.PDF?download"), PageKind::Pdf);
        assert_eq!(["/2024/05/kilns", "/blog/how-to-fire-clay.html"].map(kind), [PageKind::Article; 2]);
        assert_eq!(["/glaze-calculator", "/ann/kilnctl/"].map(kind), [PageKind::Named; 2]);
        assert_eq!(["/item/48151", "/docs/v2/setup"].map(kind), [PageKind::Other; 2]);
    }
}
