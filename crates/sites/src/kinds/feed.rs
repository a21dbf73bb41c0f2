//! RSS, Atom and JSON feeds, each of which is one user.

use std::time::Duration;

use tagcube_posts::is_web_link;
use url::{Position, Url};

use crate::document::{Document, LayoutError};
use crate::kind::{Coverage, Settings, SiteKind, Spec, Start};
use crate::opml::read_opml;
use crate::pages::{Listing, Person, PostPage};
use crate::{directory, feed};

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
        let opml = read_opml(&page.text).map_err(|problem| page.not_xml(problem))?;
        let feeds = opml.into_iter().filter_map(|feed| page.url.join(&feed.address).ok());
        let people = feeds.filter_map(|feed| self.person_at(feed.as_str())).collect();
        Ok(Listing { people, ..Listing::default() })
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let error = match feed::read(page, feed::Audience::Public) {
            Ok(feed) => {
                return Ok(PostPage { posts: feed.posts, records: feed.records, ..PostPage::default() });
            }
            Err(error) if error.is_cut_off || !page.is_markup() => return Err(error),
            Err(_) if page.is_web_page() => page.error("is a web page that names no feed"),
            Err(error) => error,
        };
        let feed = tagcube_pages::feeds_named(&page.text, &page.url).into_iter().next().ok_or(error)?;
        Ok(PostPage { feed: Some(feed), ..PostPage::default() })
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
