//! Any number of Shaarli instances, each of which is one user.

use std::time::Duration;

use serde_json::{Map, Value};
use tagcube_posts::{Post, is_web_link};
use url::{Position, Url};

use crate::directory;
use crate::document::{Document, LayoutError};
use crate::kind::{Coverage, Settings, SiteKind, Spec, Start};
use crate::markup::base::resolve;
use crate::markup::html::{self, Css, text_of};
use crate::markup::xml::Element;
use crate::pages::{Listing, Person, PostPage, tags, time};

pub struct Shaarli;

impl SiteKind for Shaarli {
    fn spec(&self) -> Spec {
        Spec {
            name: "shaarli",
            profile: "/feed/atom?nb=all",
            // The first is for versions before 0.12, and the second for a server without URL rewriting.
            other_profiles: &["?do=atom&nb=all", "index.php/feed/atom?nb=all"],
            coverage: Coverage::Whole,
            has_own_servers: true,
            // Shaarli renders all of a user's posts in one response, which can be slow.
            timeout: Some(Duration::from_secs(120)),
            template: r#"# Shaarli. Each instance is one user, named by its address, such as `example.org/links`. One request reads
# all its public links, and instances on different hosts are crawled in parallel. No key is needed.
#
# Terms: each instance's own terms apply, and its owner can opt out with robots.txt.
#
# NEEDED: instances, in any of the three ways below.
[[source]]
name = "shaarli"
kind = "shaarli"
delay = "5s"
users = ["https://links.example/"]  # the instances' addresses
# directory = "shaarlis.opml"       # a list of instances in OPML: a file, or an address
# url = "https://links.example/"    # a single instance, instead of `users`
# refresh_after = "1d"              # how soon new links are seen; the default is 7d
# own_site = true                   # you run the servers in `users`: robots.txt and the 1s minimum delay do not apply
"#,
            ..Spec::default()
        }
    }

    /// A directory of instances: OPML, or a JSON object whose keys are their feeds.
    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let instance = |home: Option<&str>, feed: Option<&str>| {
            home.into_iter().chain(feed).find_map(|address| self.person_at(address))
        };
        let people = if page.is_markup() {
            let directory = page.xml(&["opml"])?;
            let outlines = directory.descendants("outline").into_iter();
            // A home page without a scheme is more likely a typo than a relative link, so in that case the feed's
            // address is used.
            let feed = |outline: &Element| outline.link_in("xmlUrl").or_else(|| outline.link_in("htmlUrl"));
            outlines
                .filter_map(|outline| instance(outline.attribute("htmlUrl"), feed(outline).as_deref()))
                .collect()
        } else {
            let directory: Map<String, Value> = page.json()?;
            directory
                .iter()
                .filter_map(|(feed, listed)| instance(listed["htmlUrl"].as_str(), Some(feed)))
                .collect()
        };
        Ok(Listing { people, ..Listing::default() })
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let feed = page.xml(&["feed"])?;
        if feed.child("entry").is_some() && feed.children("entry").all(|entry| link(entry).is_none()) {
            return Err(page.error("has no link in any <entry>: a changed format"));
        }
        let anchor = Css::fixed("a[href]");
        Ok(PostPage::of(feed.children("entry").map(|entry| bookmark(entry, &anchor))))
    }

    /// `users` are instances. `url` is one more instance, or a directory if it ends in `opml`, `.xml` or `.json`.
    fn start(&self, settings: &Settings) -> Result<Start, String> {
        let url = settings.url.as_ref();
        let is_directory = |url: &&Url| ["opml", ".xml", ".json"].iter().any(|end| url.path().ends_with(end));
        let instance = url.filter(|url| !is_directory(url)).and_then(|url| self.person_at(url.as_str()));
        let not_instance = |user| {
            format!(
                "`{user}` is not an address; a Shaarli user is an instance, like https://example.org/links/"
            )
        };
        let mut people = Vec::new();
        if let (Some(instance), [name]) = (&instance, &settings.users[..])
            && !is_web_link(name)
        {
            people.push(Person { name: name.clone(), ..instance.clone() });
        } else {
            for user in &settings.users {
                people.push(self.person_at(user).ok_or_else(|| not_instance(user))?);
            }
            // If other configured addresses are under `url`, it is only their server, and not an instance itself.
            let mut lists = settings.users.iter().chain(&settings.directory);
            people
                .extend(instance.filter(|it| !lists.any(|under| under.contains(&format!("//{}/", it.name)))));
        }
        let needs = "kind `shaarli` needs instances: their addresses in `users`, one in `url`, or an OPML `directory`";
        directory::start(self, settings, people, url.filter(is_directory))?.ok_or(needs.into())
    }

    /// An owner's name is their home page's address without its scheme, such as `example.org/links`.
    fn person_at(&self, address: &str) -> Option<Person> {
        let url: Url =
            address.trim().parse().ok().filter(|url: &Url| matches!(url.scheme(), "http" | "https"))?;
        let mut name = url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/');
        for page in ["/feed/atom", "/feed/rss", "/index.php"] {
            name = name.strip_suffix(page).unwrap_or(name);
        }
        Some(Person {
            name: name.to_owned(),
            address: Some(format!("{}://{name}/", url.scheme()).parse().ok()?),
        })
    }
}

fn link(entry: &Element) -> Option<String> {
    entry.child("link")?.link_in("href")
}

/// Returns `None` for a note, which links only to its own page.
fn bookmark(entry: &Element, anchor: &Css) -> Option<Post> {
    let (permalink, mut link) = (entry.link_of("id").unwrap_or_default(), link(entry)?);
    let (note, footer) = split_footer(entry.text_of("content"));
    // In permalink mode the entry links to its own page, and the bookmarked link is in the footer.
    if link == permalink {
        let footer = html::parse(footer).ok()?;
        let direct = anchor.first(footer.root_element())?.attr("href")?;
        link = resolve(entry.child("content")?.base(), direct).filter(|direct| *direct != permalink)?;
    }
    // `label` is preferred, because `term` has been lower-cased.
    let labels =
        entry.children("category").filter_map(|tag| tag.attribute("label").or(tag.attribute("term")));
    Some(Post {
        link,
        title: entry.text_of("title").to_owned(),
        note: html::parse(note).map(|note| text_of(note.root_element())).unwrap_or_default(),
        tags: tags(labels),
        time: time(entry.text_of("published")),
        ..Post::default()
    })
}

/// Splits off the line break, dash and link that end every entry. The link's label is translated, so the footer
/// is recognised by its structure.
fn split_footer(content: &str) -> (&str, &str) {
    let is_footer = |footer: &str| {
        let line = footer.split_once('>').map_or("", |(_, line)| line.trim_start());
        ["&#8212;", "&mdash;", "—"].iter().any(|dash| line.starts_with(dash)) && line.ends_with("</a>")
    };
    let split = content.rfind("<br").map(|at| content.split_at(at));
    split.filter(|(_, footer)| is_footer(footer)).unwrap_or((content, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_has_one_name_however_its_address_is_written() {
        for address in
            ["/links", "/links/", "/links/?do=rss", "/links/index.php?do=atom", "/links/feed/atom?nb=all"]
        {
            let person = Shaarli.person_at(&format!("https://me:secret@A.example{address}")).unwrap();
            assert_eq!(person.name, "a.example/links");
            assert_eq!(person.address.unwrap().as_str(), "https://a.example/links/");
        }
        assert_eq!(Shaarli.person_at("file:///etc"), None);
    }
}
