//! The tags and links of a guided harvest, which looks for users with similar interests.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tagcube_posts::{Post, is_web_link, tag_key};
use tagcube_sites::Source;
use url::Url;

/// Each tag or link costs the site a request or more, so a guide is short.
const MAX_TAGS: usize = 10;
const MAX_LINKS: usize = 20;

/// Tags and links whose users a harvest should find. All of them are sent to the site.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guide {
    /// The tags, as the site spells them.
    pub tags: Vec<String>,
    /// The links, as they were saved.
    pub links: Vec<String>,
}

impl Guide {
    /// The ten most common tags and the twenty newest links of someone's public posts.
    pub fn near(posts: &[Post]) -> Self {
        let mut posts: Vec<&Post> = posts.iter().filter(|post| !post.private).collect();
        posts.sort_by_key(|post| Reverse(post.time));

        let mut uses: BTreeMap<_, (usize, &String)> = BTreeMap::new();
        for tag in posts.iter().flat_map(|post| &post.tags) {
            uses.entry(tag_key(tag, true)).or_insert((0, tag)).0 += 1;
        }
        let mut tags: Vec<_> = uses.into_values().collect();
        tags.sort_by_key(|(count, _)| Reverse(*count));

        let links = posts.iter().map(|post| &post.link).filter(|link| is_web_link(link));
        Self {
            tags: tags.into_iter().take(MAX_TAGS).map(|(_, tag)| tag.clone()).collect(),
            links: links.take(MAX_LINKS).cloned().collect(),
        }
    }

    /// The pages of `source` that list the users of these tags and links. Some sites have no such pages.
    pub fn pages(&self, source: &Source) -> Vec<Url> {
        let tags = self.tags.iter().filter_map(|tag| source.tag_url(tag));
        self.links.iter().filter_map(|link| source.link_url(link)).chain(tags).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_commonest_tags_and_newest_links_of_public_posts() {
        let post = |link: &str, tags: &str, time, private| Post {
            link: link.into(),
            tags: tags.split(' ').map(String::from).collect(),
            time: Some(time),
            private,
            ..Post::default()
        };
        let guide = Guide::near(&[
            post("http://old.example/", "bread Tea", 1, false),
            post("http://secret.example/", "secret", 4, true),
            post("item42", "tea", 3, false),
            post("http://new.example/", "tea", 2, false),
        ]);
        assert_eq!(guide.tags, ["tea", "bread"]);
        assert_eq!(guide.links, ["http://new.example/", "http://old.example/"]);
    }
}
