//! The bookmarks that come with a browser, which say nothing about its user's taste.

use tagcube_posts::host_of;

/// Each is a host without `www.`, and a path without a language or a final slash. They are Firefox's own, present and
/// past, and those that Debian, Ubuntu and Fedora add.
const DEFAULTS: [(&str, &[&str]); 9] = [
    ("support.mozilla.org", &["products/firefox", "kb/customize-firefox-controls-buttons-and-toolbars"]),
    (
        "mozilla.org",
        &["about", "contribute", "firefox", "firefox/central", "firefox/customize", "firefox/help"],
    ),
    ("debian.org", &["", "News", "support"]),
    ("ubuntu.com", &[""]),
    ("wiki.ubuntu.com", &[""]),
    ("answers.launchpad.net", &["ubuntu/+addquestion"]),
    ("start.fedoraproject.org", &[""]),
    ("docs.fedoraproject.org", &[""]),
    ("getfedora.org", &[""]),
];

/// Whether browsers are shipped with a bookmark of this link.
pub fn is_default_bookmark(link: &str) -> bool {
    let Some(host) = host_of(link) else { return false };
    let Some((_, paths)) = DEFAULTS.iter().find(|(known, _)| *known == host) else { return false };
    let without_query = link.split('?').next().unwrap_or_default();
    let path = without_query.splitn(4, '/').nth(3).unwrap_or_default().trim_end_matches('/');
    let is_language = |name: &str| name != "kb" && matches!(name.as_bytes(), [_, _] | [_, _, b'-', _, _]);
    let path = path.split_once('/').filter(|(first, _)| is_language(first)).map_or(path, |(_, rest)| rest);
    paths.contains(&path)
}
