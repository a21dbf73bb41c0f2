//! Which hosts belong to one owner, according to the Public Suffix List.

/// A name that ends in a dot stands for that name under any public suffix.
const PLATFORMS: &str = "amazon. apple.com archive. arxiv.org bilibili.com bit.ly bitbucket.org bsky.app codeberg.org \
    codepen.io coub.com crates.io csdn.net del.icio.us delicious.com dev.to doi.org douban.com dropbox.com ebay. etsy.com \
    facebook. feedburner.com flickr.com getpocket.com gfycat.com giphy.com github.com githubusercontent.com gitlab.com \
    goo.gl goodreads.com google. googleusercontent.com huggingface.co imdb.com imgur.com instagram. jianshu.com juejin.cn \
    kaggle.com linkedin. medium.com note.com notion.so npmjs.com pinboard.in pinterest. pocket.co pypi.org qiita.com qq.com \
    quora.com reddit. researchgate.net scribd.com slideshare.net soundcloud.com sourceforge.net speakerdeck.com spotify.com \
    stackexchange.com stackoverflow. t.co tiktok.com togetter.com twitter. vimeo.com vk.com weibo.com wikipedia. x.com \
    youtu.be youtube. zenn.dev zhihu.com";

/// The part of a lower-case host that one owner controls: `example.co.uk` for `blog.example.co.uk`, and
/// `ann.github.io` for itself. An IP address, or a host that is only a public suffix, is its own domain.
pub fn registrable_domain(host: &str) -> &str {
    let name = without_port(host).trim_end_matches('.');
    // No top-level domain ends in a digit, and an IPv6 address ends in a bracket.
    let is_ip_address = name.ends_with(|c: char| c.is_ascii_digit() || c == ']');
    if is_ip_address { name } else { psl::domain_str(name).unwrap_or(name) }
}

/// The hosting platform that a domain belongs to, such as `github.io` for `ann.github.io`.
pub fn hosting_platform(domain: &str) -> Option<&str> {
    // A platform's suffix has at least two labels, so most domains need no lookup.
    let (_, suffix) = domain.split_once('.').filter(|(_, suffix)| suffix.contains('.'))?;
    (psl::suffix(domain.as_bytes())?.typ() == Some(psl::Type::Private)).then_some(suffix)
}

/// Whether a site hosts every topic, as YouTube does, so that the site as a whole says nothing of anyone's taste.
pub fn is_platform(host: &str) -> bool {
    let domain = registrable_domain(host);
    PLATFORMS.split(' ').any(|name| domain == name || (name.ends_with('.') && domain.starts_with(name)))
}

/// A host without its `:port`, if it has one.
pub fn without_port(host: &str) -> &str {
    host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_platform_is_known_by_its_domain() {
        assert!(["www.amazon.co.uk", "gist.github.com", "youtu.be"].into_iter().all(is_platform));
        assert!(!["x.company", "google.example.org", "ann.github.io"].into_iter().any(is_platform));
    }

    #[test]
    fn a_domain_is_what_one_owner_controls() {
        for (host, domain) in [
            ("blog.example.org", "example.org"),
            ("blog.pots.co.uk", "pots.co.uk"),
            ("news.zdf.de", "zdf.de"),
            ("ann.github.io", "ann.github.io"),
            ("docs.bob.github.io", "bob.github.io"),
            ("github.io", "github.io"),
            ("a.b.example:8080", "b.example"),
            ("a.example.org.", "example.org"),
            ("192.0.2.7:81", "192.0.2.7"),
            ("[2001:db8::1]", "[2001:db8::1]"),
            ("localhost", "localhost"),
            ("", ""),
        ] {
            assert_eq!(registrable_domain(host), domain);
        }
        assert_eq!(
            ["ann.github.io", "pots.co.uk", "github.io"].map(hosting_platform),
            [Some("github.io"), None, None]
        );
    }
}
