//! Which hosts belong to one owner, according to the Public Suffix List.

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

/// A host without its `:port`, if it has one.
pub fn without_port(host: &str) -> &str {
    host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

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
