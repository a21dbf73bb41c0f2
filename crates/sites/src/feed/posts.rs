//! Turns a feed's entries into posts, choosing the link and the title of each.

use std::collections::HashMap;

use tagcube_posts::{Post, Story, clipped, host_of, is_web_link};
use url::Url;

use crate::feed::aggregator::Submission;
use crate::feed::entry::Entry;
use crate::feed::links::{Audience, repeats_secret};

/// In characters. Notes are clipped because many feeds carry whole articles.
const MAX_NOTE_LENGTH: usize = 500;

/// In characters. An entry with no title, such as a microblog's, is titled with this much of its text.
const MAX_MADE_TITLE_LENGTH: usize = 100;

/// Makes a post of each entry that has a web address. `feed` is the feed's own address.
pub fn posts_of(mut entries: Vec<Entry>, feed: &Url, home: Option<&str>, audience: Audience) -> Vec<Post> {
    let own_hosts = [host_of(feed.as_str()), home.and_then(host_of)];
    let is_own = |link: &str| own_hosts.contains(&host_of(link));
    let mut uses: HashMap<String, usize> = HashMap::new();
    for entry in &mut entries {
        entry.links.retain(|link| is_web_link(link));
        // A link blog gives both its own page and the page that it writes about, in either order.
        entry.links.sort_by_key(|link| is_own(link));
        if let Some(link) = entry.links.first() {
            *uses.entry(link.clone()).or_default() += 1;
        }
    }
    let is_home =
        |link: &str| home.is_some_and(|home| home.trim_end_matches('/') == link.trim_end_matches('/'));
    let is_usable =
        |link: &&String| is_web_link(link) && (audience == Audience::Follower || !repeats_secret(link, feed));
    let link_of = |entry: &Entry| {
        let permalink = entry.permalink.as_ref().filter(is_usable);
        let enclosure = entry.enclosure.as_ref().filter(is_usable);
        let Some(link) = entry.links.first() else { return permalink.or(enclosure).cloned() };
        if uses[link] == 1 && !is_home(link) {
            return Some(link.clone());
        }
        // Changelogs and podcasts give one link for all entries, which would make them one post. But a link blog
        // that cites an article twice still means the article.
        let is_same_site = |other: &&String| is_own(link) || host_of(other) == host_of(link);
        Some(permalink.filter(is_same_site).or(enclosure).unwrap_or(link).clone())
    };
    let post_of = |entry: Entry| {
        let submission = Submission::of(&entry).unwrap_or_default();
        let link = submission.article.or_else(|| link_of(&entry))?;
        let text = submission.text.unwrap_or_else(|| entry.text.joined());
        Some(Post {
            link,
            title: if entry.title.is_empty() { title_from(&text) } else { entry.title },
            note: clipped(&text, MAX_NOTE_LENGTH).into(),
            tags: entry.tags,
            time: entry.time,
            story: Story::new(submission.points, submission.comments, submission.discussion.as_deref()),
            ..Post::default()
        })
    };
    entries.into_iter().filter_map(post_of).collect()
}

/// The start of `text`, cut between words if it has spaces.
fn title_from(text: &str) -> String {
    let Some((end, _)) = text.char_indices().nth(MAX_MADE_TITLE_LENGTH) else { return text.into() };
    let end = text[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end);
    format!("{}…", &text[..end])
}
