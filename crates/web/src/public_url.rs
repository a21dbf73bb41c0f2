//! The server's public address.
//!
//! The server may be mounted in a folder of a site, such as `/links`. Routes and handlers use paths as if it were at
//! the root: the router strips the folder from each request, and templates put a base address before each path.

use std::str::FromStr;

use url::Url;

/// The address of the home page, such as `https://links.example.org` or `https://example.org/links/`.
#[derive(Clone, Debug)]
pub struct PublicUrl(pub(crate) Url);

impl PublicUrl {
    /// The address of a server with the default settings.
    pub const USUAL: &str = "http://127.0.0.1:8417";

    /// The path without its trailing slash, such as `/links`. It is empty for a server at the root of its host.
    pub(crate) fn folder(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    pub(crate) fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// The absolute address of one of the server's paths.
    pub fn address(&self, path: &str) -> String {
        [&self.origin(), self.folder(), path].concat()
    }

    /// The path at which a browser signs in with a key.
    pub fn sign_in_path(key: &str) -> String {
        format!("/sign-in?key={key}")
    }

    /// The path of the feed that belongs to a feed key.
    pub fn feed_path(feed_key: &str) -> String {
        format!("/feed?key={feed_key}")
    }
}

/// Strips `folder` from the start of a path and query. Returns `None` if the path is not in that folder, for example
/// because the proxy has already stripped it.
pub fn strip_folder(folder: &str, path: &str) -> Option<String> {
    let rest = path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))?;
    Some(format!("/{}", rest.strip_prefix('/').unwrap_or(rest)))
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // The folder is written into pages and cookies without escaping, so only safe characters are allowed.
        let is_plain = |folder: &str| {
            !folder.contains("//")
                && folder.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~%".contains(c))
        };
        let is_home = |Self(url): &Self| {
            is_plain(url.path()) && url.as_str() == url.origin().ascii_serialization() + url.path()
        };
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).filter(is_home).ok_or(
            "expected the address of the home page, such as https://links.example.org or https://example.org/links/",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_a_folder_of_a_web_site_and_nothing_more() {
        for text in ["https://a.example/links", "https://A.example:443/links/"] {
            assert_eq!(
                text.parse::<PublicUrl>().unwrap().address(&PublicUrl::feed_path("k")),
                "https://a.example/links/feed?key=k"
            );
        }
        for text in [
            "a.example",
            "ftp://a.example",
            "https://a:b@a.example",
            "http://a.example/?x",
            "http://a.example//b",
            "http://a.example/b;c",
        ] {
            assert!(text.parse::<PublicUrl>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_a_whole_folder_is_taken_off() {
        let paths = ["/link", "/link?a", "/link/", "/link/link?name=a", "/links"]
            .map(|path| strip_folder("/link", path));
        assert_eq!(
            paths.each_ref().map(Option::as_deref),
            [Some("/"), Some("/?a"), Some("/"), Some("/link?name=a"), None]
        );
    }
}
