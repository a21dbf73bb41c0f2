//! Suggests the sites that a person saves from, by how much and how lately.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use tagcube_sites::Topic;
use tagcube_store::follow_key;
use tagcube_text::is_platform;
use url::Url;

use super::candidate::Candidate;
use super::reader::{Bookmark, Reader};
use crate::words::count;

/// A link that does not look like an article counts this much. Shops, tools and databases seldom have a feed worth reading.
const NON_ARTICLE_WEIGHT: f32 = 0.2;

/// The first labels of hosts that hold reference pages or applications, and seldom have a feed.
const REFERENCE_HOSTS: &str = "api app cdn community developer developers doc docs forum forums help learn login mail man msdn support wiki";

/// The best first. A site is suggested with the feed that most of its saved pages name, or else with the one that a
/// catalogue lists, or else with its home page.
pub fn from_sites(reader: &Reader, topics: &[Topic]) -> Vec<Candidate> {
    let mut by_site = BTreeMap::<String, (Url, Vec<&Bookmark>)>::new();
    for bookmark in reader.bookmarks.iter().filter(|bookmark| !reader.mutes_address(&bookmark.link)) {
        if let Some((site, home)) = publisher_of(bookmark) {
            by_site.entry(site).or_insert((home, Vec::new())).1.push(bookmark);
        }
    }
    let is_unknown = |bookmark: &Bookmark| bookmark.subjects.is_empty() && !reader.mutes_bookmark(bookmark);
    by_site.retain(|site, (_, saved)| {
        // Bookmarks whose subject is unknown are probably about the same as the site's others.
        let (before, unknown) = (saved.len(), saved.iter().filter(|saved| is_unknown(saved)).count());
        saved.retain(|bookmark| !reader.mutes_bookmark(bookmark));
        let is_wanted = saved.len() == before || 2 * (before - saved.len()) < before - unknown;
        is_wanted
            && (saved.len() > 1 || is_article(&saved[0].link) || saved[0].feed.is_some())
            && !reader.followed_sites.contains(site)
    });
    let mut listed = HashMap::<String, Candidate>::new();
    let feeds = topics
        .iter()
        .flat_map(|topic| &topic.feeds)
        .filter_map(|feed| Candidate::listed(feed, String::new()));
    for feed in feeds.filter(|feed| by_site.contains_key(&feed.site) && is_main_feed(&feed.feed)) {
        if listed.get(&feed.site).is_none_or(|known| known.title.is_empty() && !feed.title.is_empty()) {
            listed.insert(feed.site.clone(), feed);
        }
    }
    let weight = |bookmark: &&Bookmark| {
        bookmark.weight * if is_article(&bookmark.link) { 1.0 } else { NON_ARTICLE_WEIGHT }
    };
    let scored = |(site, (home, saved)): (String, (Url, Vec<&Bookmark>))| {
        let why = format!("you saved {} from {site}", count(saved.len(), "link"));
        let known = match (most_named_feed(&saved), listed.remove(&site)) {
            (Some(named), listed) => {
                let same =
                    listed.filter(|listed| follow_key(listed.feed.as_str()) == follow_key(named.as_str()));
                Some((named.clone(), same.map(|listed| listed.title).unwrap_or_default()))
            }
            (None, listed) => listed.map(|listed| (listed.feed, listed.title)),
        };
        // One bookmark may be chance, and a site whose pages name no feed probably has none.
        let is_weak = saved.len() == 1 || (known.is_none() && saved.iter().all(|saved| saved.lacks_feed));
        let (feed, title) = known.unwrap_or((home, String::new()));
        (saved.iter().map(weight).sum::<f32>(), Candidate { feed, title, site, why, is_weak })
    };
    let mut sites = Vec::from_iter(by_site.into_iter().map(scored));
    sites.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    sites.into_iter().map(|(_, site)| site).collect()
}

/// The bookmarks are the latest first, and the latest wins a tie, because a site may have moved its feed.
fn most_named_feed<'a>(saved: &[&'a Bookmark]) -> Option<&'a Url> {
    let feeds = saved.iter().filter_map(|bookmark| bookmark.feed.as_ref());
    let counts = feeds.clone().counts();
    feeds.rev().max_by_key(|feed| counts[feed])
}

/// Whether a link's path has a headline, a year or a long number in it, or is under a blog.
fn is_article(link: &Url) -> bool {
    link.path().split(['/', '.']).any(|part| {
        let is_number = part.len() >= 4 && part.bytes().all(|byte| byte.is_ascii_digit());
        is_number || part.matches(['-', '_']).count() >= 2 || ["blog", "post", "posts", "p"].contains(&part)
    })
}

/// The name and the home page of whoever published a bookmark, if they are likely to have a feed.
fn publisher_of(Bookmark { link, site, .. }: &Bookmark) -> Option<(String, Url)> {
    let home: Url = link.origin().ascii_serialization().parse().ok()?;
    let author = link.path_segments()?.next().filter(|first| site == "medium.com" && first.starts_with('@'));
    if let Some(author) = author {
        return Some((format!("{site}/{author}"), home.join(&format!("/feed/{author}")).ok()?));
    }
    let is_reference =
        site.split_once('.').is_some_and(|(first, _)| REFERENCE_HOSTS.split(' ').any(|label| label == first));
    (site.contains(['.', ':']) && !is_platform(site) && !is_reference).then(|| (site.clone(), home))
}

/// Whether a feed is of a whole site. Catalogues also list the sections of newspapers, which may be on any subject.
fn is_main_feed(feed: &Url) -> bool {
    const USUAL_WORDS: [&str; 14] = [
        "", "all", "atom", "blog", "default", "feed", "feeds", "index", "json", "main", "php", "posts",
        "rss", "xml",
    ];
    feed.path().split(['/', '.']).all(|word| USUAL_WORDS.contains(&word))
}
