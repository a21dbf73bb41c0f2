//! Web pages, read with CSS selectors. The defaults are those of del.icio.us in 2006.

use std::time::Duration;

use scraper::ElementRef;
use tagcube_posts::{Post, Story};

use crate::document::{Document, LayoutError};
use crate::kind::{Settings, SiteKind, Spec};
use crate::markup::base::resolve;
use crate::markup::html::{Css, text_of};
use crate::pages::{Listing, PostPage, tags, time};

pub struct Html;

impl SiteKind for Html {
    fn spec(&self) -> Spec {
        Spec {
            name: "html",
            listings: &["/popular/", "/recent/"],
            tag_listing: Some("/tag/{tag}"),
            link_listing: Some("/url/{md5}"),
            profile: "/{user}?setcount=100",
            delay: Some(Duration::from_secs(25)),
            has_selectors: true,
            template: r#"# Any site whose bookmarks are on web pages. Read its terms first; tagcube obeys its robots.txt.
# The values that are commented out are the defaults, those of del.icio.us in 2006.
[[source]]
name = "site"
kind = "html"
url = "https://bookmarks.example"   # NEEDED: the site's address
delay = "25s"                       # between requests; a longer Crawl-delay wins
users = []                          # known names, scraped before harvested ones
# listings = ["/popular/", "/recent/"]  # pages that list users; [] crawls `users` only
# profile = "/{user}?setcount=100"      # a user's first page
# tag_listing = "/tag/{tag}"            # for `harvest --tags` and `--near`
# link_listing = "/url/{md5}"           # for `harvest --near`; {link} is the address itself
# own_site = true                       # you run this server: robots.txt and the 1s minimum delay do not apply

# CSS selectors. Try them on a saved page: `tagcube harvest --try FILE`, `tagcube scrape --try FILE`.
[source.html]
# user = "a.user, a.who"            # on a listing: its text is a user name
# list = "ol.posts"                 # contains all posts; a page without it is an error
# post = "li.post"
# link = "h4.desc a"                # in a post: its href is the link
# title = "h4.desc a"               # in a post; the link's text if not given
# note = "p.notes"
# tag = "a.tag"
# time = ".date"                    # its `datetime`, `title` or text
# points = ".score"                 # no default: the first number in its text
# comments = "a.comments"           # no default: the first number in its text
# discussion = "a.comments"         # no default: its href
# next = "a[rel~=next]"             # leads to older posts
"#,
            ..Spec::default()
        }
    }

    fn read_listing(&self, page: &Document, settings: &Settings) -> Result<Listing, LayoutError> {
        let names = or_default(&settings.selectors.user, "a.user, a.who");
        Ok(Listing::of(names.all(page.html()?.root_element()).map(text_of)))
    }

    fn read_posts(&self, page: &Document, settings: &Settings) -> Result<PostPage, LayoutError> {
        let configured = &settings.selectors;
        let (list, post) =
            (or_default(&configured.list, "ol.posts"), or_default(&configured.post, "li.post"));
        let (link, note) =
            (or_default(&configured.link, "h4.desc a"), or_default(&configured.note, "p.notes"));
        let (tag, date) = (or_default(&configured.tag, "a.tag"), or_default(&configured.time, ".date"));
        let html = page.html()?;
        let lists: Vec<_> = list.all(html.root_element()).collect();
        if lists.is_empty() {
            return Err(page.error(format!("has no {list}: a login wall or a changed layout")));
        }
        if list.was_cut_off(&html) {
            return Err(page.cut_off());
        }

        let base = page.base_of(&html);
        let read_post = |entry| {
            let anchor = link.first(entry)?;
            let title = configured.title.as_ref().map_or(Some(anchor), |title| title.first(entry));
            let find = |selector: &Option<Css>| selector.as_ref()?.first(entry);
            let number = |selector| first_number(&text_of(find(selector)?));
            let discussion =
                find(&configured.discussion).and_then(|anchor| resolve(&base, anchor.attr("href")?));
            Some(Post {
                story: Story::new(
                    number(&configured.points),
                    number(&configured.comments),
                    discussion.as_deref(),
                ),
                link: resolve(&base, anchor.attr("href")?)?,
                title: title.map(text_of).unwrap_or_default(),
                note: note.first(entry).map(text_of).unwrap_or_default(),
                tags: tags(tag.all(entry).map(text_of)),
                time: date.first(entry).and_then(time_in),
                ..Post::default()
            })
        };
        let entries = lists.iter().flat_map(|list| post.all(*list));
        let mut read = PostPage::of(entries.map(read_post));
        let any_link = Css::fixed("a[href]");
        if read.records == 0 && lists.iter().any(|list| any_link.first(*list).is_some()) {
            return Err(page.error(format!("has links in {list} but no {post}: a changed layout")));
        }
        if read.records > 0 && read.posts.is_empty() {
            return Err(page.error(format!("has no {link} with an href in any {post}: a changed layout")));
        }

        let next = or_default(&configured.next, "a[rel~=next]");
        // The last page often keeps a "next" link that leads nowhere.
        let href = next.first(html.root_element()).and_then(|next| next.attr("href")).map(str::trim);
        if let Some(href) = href.filter(|href| !href.is_empty() && !href.starts_with('#')) {
            let url = base.join(href).map_err(|_| page.error(format!("has no address in its {next}")))?;
            read.next = Some(url);
        } else {
            read.may_be_cut = may_be_cut(page)?;
        }
        Ok(read)
    }
}

fn or_default(configured: &Option<Css>, default: &'static str) -> Css {
    configured.clone().unwrap_or_else(|| Css::fixed(default))
}

/// The first count in a text such as `1,204 points`, `1.2k votes` or `score: -3`.
fn first_number(text: &str) -> Option<i64> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let rest =
        text[start..].trim_start_matches(|c: char| c.is_ascii_digit() || ",.'\u{a0}\u{202f}".contains(c));
    let number = text[start..text.len() - rest.len()].trim_end_matches(|c: char| !c.is_ascii_digit());
    let is_in_thousands =
        rest.strip_prefix(['k', 'K']).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    let sign = if text[..start].ends_with(['-', '−']) { "-" } else { "" };
    Story::parse_count(&format!("{sign}{number}{}", if is_in_thousands { "k" } else { "" }))
}

fn time_in(date: ElementRef) -> Option<i64> {
    let mut attributes = ["datetime", "title"].into_iter().filter_map(|name| date.attr(name));
    attributes.find_map(time).or_else(|| time(&text_of(date)))
}

/// Whether the page may have been truncated before its "next" link. HTML does not require end tags, and HTTP does
/// not require a length. So a page that lacks one of the two is only suspect, and a page that lacks both is an
/// error.
fn may_be_cut(page: &Document) -> Result<bool, LayoutError> {
    let text = page.text.to_ascii_lowercase();
    if text.contains("</body") || text.contains("</html") {
        return Ok(false);
    }
    let is_left_open = text.contains("<body") || text.contains("<html");
    if is_left_open && page.is_open_ended {
        return Err(page.cut_off());
    }
    Ok(is_left_open || page.is_open_ended)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_count_is_read_as_sites_write_it() {
        let texts =
            ["1,204 points", "1.204 Punkte", "1.2k votes", "score: −3.", "5\u{a0}Kommentare", "discuss"];
        assert_eq!(
            texts.map(super::first_number),
            [Some(1204), Some(1204), Some(1200), Some(-3), Some(5), None]
        );
    }
}
