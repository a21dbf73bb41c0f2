//! RSS, Atom and JSON feeds, each of which is one user.

use std::time::Duration;

use serde_json::Value;
use tagcube_posts::{Post, clipped, host_of, is_web_link};
use url::{Position, Url};

use crate::directory;
use crate::document::{Document, LayoutError};
use crate::feed_links::FeedLinks;
use crate::kind::{Coverage, Settings, SiteKind, Spec, Start};
use crate::markup::html::{self, Css, text_of};
use crate::markup::xml::Element;
use crate::pages::{Listing, Person, PostPage, tags, tags_in, text, time};

/// In characters. Notes are clipped because many feeds carry whole articles.
const MAX_NOTE_LENGTH: usize = 500;
/// Only this much of an article is parsed to make its note.
const MAX_HTML_BYTES: usize = 16 << 10;

pub struct Feed;

impl SiteKind for Feed {
    fn spec(&self) -> Spec {
        Spec {
            name: "feed",
            coverage: Coverage::Recent,
            has_own_servers: true,
            has_secret_addresses: true,
            is_federated: true,
            refresh_after: Some(Duration::from_secs(6 * 3600)),
            template: r#"# RSS, Atom and JSON feeds. Each feed is one user, named after its host. For an entry of a link blog, the
# external link is kept. Different hosts are crawled in parallel, and a feed is downloaded only if it changed.
#
# Terms: each site's own terms apply, and it can opt out with robots.txt. Every entry becomes a public post.
#
# NEEDED: feeds, in either of the two ways below.
[[source]]
name = "feeds"
kind = "feed"
delay = "5s"
users = ["https://blog.example/"]   # feeds, or web pages that link to a feed
# directory = "feeds.opml"          # a feed reader's export: a file, or an address
"#,
            ..Spec::default()
        }
    }

    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let opml = page.xml(&["opml"])?;
        let feed = |outline: &Element| outline.link_in("xmlUrl").or_else(|| outline.link_in("xmlurl"));
        let feeds = opml.descendants("outline").into_iter().filter_map(feed);
        let people = feeds.filter_map(|feed| self.person_at(&feed)).collect();
        Ok(Listing { people, ..Listing::default() })
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let resolver = FeedLinks::new(&page.url);
        let xml = page.is_markup().then(|| page.xml_with_base(&["rss", "RDF", "feed"], &resolver.home));
        let (home, entries) = match xml {
            None => of_json(page, resolver)?,
            Some(Ok(feed)) => of_xml(&feed, resolver),
            Some(Err(error)) => {
                let is_page = page.is_web_page() && !error.is_cut_off;
                let error = if is_page { page.error("is a web page that names no feed") } else { error };
                let feed = discover_feed(page).filter(|_| !error.is_cut_off).ok_or(error)?;
                return Ok(PostPage { feed: Some(feed), ..PostPage::default() });
            }
        };
        if !entries.is_empty() && entries.iter().all(|entry| entry.links.is_empty()) {
            return Err(page.error("has no link in any entry"));
        }
        let own_hosts = [host_of(page.url.as_str()), home.as_deref().and_then(host_of)];
        let post = |FeedItem { mut links, post }| {
            links.retain(|link: &String| is_web_link(link));
            let external = links.iter().find(|link| !own_hosts.contains(&host_of(link)));
            Some(Post { link: external.or(links.first())?.clone(), ..post })
        };
        Ok(PostPage::of(entries.into_iter().map(post)))
    }

    /// `url` is a directory if it ends in `.opml`. Otherwise it is a feed, unless `users` or `directory` is set.
    fn start(&self, settings: &Settings) -> Result<Start, String> {
        let url_directory = settings.url.as_ref().filter(|url| url.path().ends_with(".opml"));
        let feed = |typed: &str| {
            let address =
                if typed.contains("://") { typed.into() } else { format!("https://{}", typed.trim()) };
            let person = self
                .person_at(&address)
                .filter(|person| typed.contains('/') || person.name.contains(['.', ':']));
            person.ok_or_else(|| {
                format!(
                    "`{typed}` is not an address; a user here is a feed, like https://example.org/feed.xml"
                )
            })
        };
        let is_url_a_feed =
            url_directory.is_none() && settings.users.is_empty() && settings.directory.is_none();
        let url = settings.url.as_ref().filter(|_| is_url_a_feed).map(Url::as_str);
        let typed = settings.users.iter().map(String::as_str).chain(url);
        let people = typed.map(feed).collect::<Result<_, _>>()?;
        let needs = "kind `feed` needs feeds: their addresses in `users`, or an OPML `directory`";
        directory::start(self, settings, people, url_directory)?.ok_or(needs.into())
    }

    /// The name holds only the host. See [`Spec::has_secret_addresses`].
    fn person_at(&self, address: &str) -> Option<Person> {
        let mut url: Url = address.trim().parse().ok().filter(|url: &Url| is_web_link(url.as_str()))?;
        url.set_fragment(None);
        Some(Person { name: url[Position::BeforeHost..Position::AfterPort].into(), address: Some(url) })
    }
}

struct FeedItem {
    /// The item's links, starting with the one most likely to be its subject.
    links: Vec<String>,
    post: Post,
}

/// The feed's home page, and its entries.
type ParsedFeed = (Option<String>, Vec<FeedItem>);

fn of_json(page: &Document, resolver: FeedLinks) -> Result<ParsedFeed, LayoutError> {
    let feed: Value = page.json()?;
    let home = resolver.resolve(None, text(&feed["home_page_url"]));
    let resolver = resolver.with_home(home.as_deref());
    let link = |value: &Value| resolver.resolve(None, text(value));
    let entry = |item: &Value| {
        let note = match (text(&item["summary"]), text(&item["content_text"])) {
            ("", "") => note(text(&item["content_html"])),
            ("", plain) | (plain, _) => clipped(plain, MAX_NOTE_LENGTH).into(),
        };
        FeedItem {
            links: ["external_url", "url"].into_iter().filter_map(|field| link(&item[field])).collect(),
            post: Post {
                title: text(&item["title"]).trim().into(),
                note,
                tags: tags_in(&item["tags"]),
                time: time(text(&item["date_published"])).or_else(|| time(text(&item["date_modified"]))),
                ..Post::default()
            },
        }
    };
    let items = feed["items"].as_array().ok_or_else(|| page.error("is not a feed: it has no `items`"))?;
    Ok((home, items.iter().map(entry).collect()))
}

/// RSS 2.0 has its items inside the channel, RSS 1.0 has them beside it, and Atom has no channel.
fn of_xml(feed: &Element, resolver: FeedLinks) -> ParsedFeed {
    let channel = feed.child("channel").unwrap_or(feed);
    let items = feed.descendants("item").into_iter().chain(feed.children("entry"));
    let home = links(channel, &resolver).into_iter().next();
    let resolver = resolver.with_home(home.as_deref());
    (home, items.map(|item| entry(item, &resolver)).collect())
}

/// Link blogs put the external link in `alternate` and their own page in `related`, or the other way round, so
/// both are returned.
fn links(entry: &Element, resolver: &FeedLinks) -> Vec<String> {
    let atom = |rel: &'static str| {
        let links =
            entry.children("link").filter(move |link| link.attribute("rel").unwrap_or("alternate") == rel);
        links.filter_map(|link| resolver.resolve(link.stated_base(), link.attribute("href")?))
    };
    let in_text = |link: &Element| resolver.resolve(link.stated_base(), link.text());
    let rss = entry.child("link").and_then(in_text);
    let mut links = Vec::from_iter(rss.into_iter().chain(atom("alternate")).chain(atom("related")));
    let is_permalink =
        |guid: &&Element| guid.attribute("isPermaLink") != Some("false") && is_web_link(guid.text());
    links.extend(entry.child("guid").filter(is_permalink).filter(|_| links.is_empty()).and_then(in_text));
    links
}

fn entry(entry: &Element, resolver: &FeedLinks) -> FeedItem {
    let first = |names: &[&str]| {
        names.iter().map(|name| entry.text_of(name)).find(|text| !text.is_empty()).unwrap_or("")
    };
    let is_html = entry.child("title").is_some_and(|title| title.attribute("type") == Some("html"));
    let categories = entry.children("category").chain(entry.children("dc:subject"));
    let post = Post {
        title: if is_html { plain(entry.text_of("title")) } else { entry.text_of("title").into() },
        note: note(first(&["summary", "description", "content"])),
        tags: tags(
            categories.map(|tag| tag.attribute("label").or(tag.attribute("term")).unwrap_or(tag.text())),
        ),
        time: ["published", "pubDate", "dc:date", "updated"]
            .into_iter()
            .find_map(|name| time(entry.text_of(name))),
        ..Post::default()
    };
    FeedItem { links: links(entry, resolver), post }
}

fn plain(markup: &str) -> String {
    let parsed = html::parse(&markup[..markup.floor_char_boundary(MAX_HTML_BYTES)]);
    let text = parsed.map(|html| text_of(html.root_element())).unwrap_or_default();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn note(markup: &str) -> String {
    clipped(&plain(markup), MAX_NOTE_LENGTH).into()
}

/// The first feed that a web page links to. Later ones are usually comment feeds.
fn discover_feed(page: &Document) -> Option<Url> {
    let html = page.html().ok()?;
    let alternates = Css::fixed("link[rel~=alternate i][href]");
    let is_feed =
        |kind: &str| ["rss+xml", "atom+xml", "feed+json", "rdf+xml"].iter().any(|known| kind.contains(known));
    let alternate = alternates
        .all(html.root_element())
        .find(|link| link.attr("type").is_some_and(|kind| is_feed(&kind.to_lowercase())))?;
    page.base_of(&html).join(alternate.attr("href")?).ok()
}
