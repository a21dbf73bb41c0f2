//! The bookmarks of one person that are the same page. Only that person and the operator may ask.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tagcube_posts::{is_web_link, link_key, without_fragment};
use tagcube_store::{Person, is_untitled};

use super::link_report::Bookmark;
use crate::error::Error;
use crate::folder::DataFolder;
use crate::params::{Length, PageNumber};
use crate::rows::{Paged, Time};
use crate::view::{Question, View};

/// The last part of an address that only names a folder's own page, or another format of it.
const VARIANTS_OF_A_PAGE: [&str; 5] = ["index", "default", "home", "amp", "print"];

/// Parameters that usually say only where a visitor came from. On some sites they select a page, so links that differ in
/// them must also have the same title.
const REFERRAL_PARAMETERS: [&str; 10] =
    ["feature", "from", "ref", "ref_src", "referrer", "s", "si", "sid", "source", "usp"];

/// The duplicates of the key's owner, or of `me` for the operator. A page holds `n` whole groups.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Duplicates {
    #[serde(default)]
    pub n: Length,
    #[serde(default)]
    pub page: PageNumber,
}

#[derive(Default, Serialize)]
pub struct Duplicate {
    /// The same for all bookmarks of one page, counted from 1.
    pub group: usize,
    pub link: String,
    /// The person's own title, or else the page's.
    pub title: String,
    pub time: Option<Time>,
}

impl Question for Duplicates {
    type Answer<'a> = Vec<Duplicate>;

    fn answer(&self, view: &View) -> Result<Vec<Duplicate>, Error> {
        let groups = view.folder().duplicates(&view.own_person(None)?)?;
        Ok(Paged::new(groups.into_iter(), self.n, self.page).rows.into_iter().flatten().collect())
    }
}

impl DataFolder {
    /// The groups of a person's bookmarks that are one page. Groups and their bookmarks come newest first. The caller must
    /// have checked that the viewer may act for the person.
    pub fn duplicates(&self, person: &Person) -> Result<Vec<Vec<Duplicate>>, Error> {
        let bookmarks = self.bookmarks(person)?;
        let row = |group, at: usize| {
            let bookmark = &bookmarks[at];
            let (link, title) = (bookmark.link.clone(), bookmark.title.clone());
            Duplicate { group, link, title, time: bookmark.time.map(Time) }
        };
        let rows =
            |(members, group): (Vec<usize>, usize)| members.into_iter().map(|at| row(group, at)).collect();
        Ok(duplicate_groups(&bookmarks).into_iter().zip(1..).map(rows).collect())
    }
}

/// The positions of the bookmarks in each group of two or more, in ascending order.
pub fn duplicate_groups(bookmarks: &[Bookmark]) -> Vec<Vec<usize>> {
    let mut sets = DisjointSets::new(bookmarks.len());
    let own_keys = Vec::from_iter(bookmarks.iter().map(|bookmark| page_key(&bookmark.link)));
    let mut saved_as = HashMap::new();
    for (at, key) in own_keys.iter().enumerate() {
        sets.join(at, *saved_as.entry(key).or_insert(at));
    }
    let mut titled = HashMap::new();
    for (at, (bookmark, key)) in bookmarks.iter().zip(&own_keys).enumerate() {
        if !is_untitled(&bookmark.link, &bookmark.title) {
            sets.join(at, *titled.entry((without_referral(key), bookmark.title.trim())).or_insert(at));
        }
    }
    // A site may give one canonical address to different pages, so those must also agree in their titles and excerpts.
    let mut named_by = HashMap::new();
    for (at, (bookmark, own_key)) in bookmarks.iter().zip(&own_keys).enumerate() {
        let start = start_of_page(bookmark);
        for key in other_keys(bookmark, own_key) {
            let agrees = |&&other: &&usize| {
                let other = start_of_page(&bookmarks[other]);
                other.is_none() || other == start
            };
            saved_as.get(&key).filter(agrees).into_iter().for_each(|&other| sets.join(at, other));
            sets.join(at, *named_by.entry((key, start)).or_insert(at));
        }
    }
    let groups = (0..bookmarks.len()).into_group_map_by(|&at| sets.root(at)).into_values();
    groups.filter(|members| members.len() > 1).sorted().collect()
}

fn start_of_page(bookmark: &Bookmark) -> Option<(&str, &str)> {
    let summary = bookmark.page.as_ref()?.summary.as_ref()?;
    Some((&summary.title, &summary.excerpt))
}

fn without_referral(key: &str) -> String {
    let (path, query) = key.split_once('?').unwrap_or((key, ""));
    let is_referral =
        |pair: &str| pair.split_once('=').is_some_and(|(name, _)| REFERRAL_PARAMETERS.contains(&name));
    format!("{path}?{}", query.split('&').filter(|pair| !is_referral(pair)).join("&"))
}

/// The link key, without a final `index.html` or a fragment that only names a place on the page. Web applications use fragments such as `#/inbox`,
/// `#!/ann` and `#q=kilns` to name different pages.
fn page_key(link: &str) -> String {
    let key = link_key(if has_route(link) { link } else { without_fragment(link) }, "");
    let folder = ["/index.html", "/index.htm", "/index.php"].iter().find_map(|name| key.strip_suffix(name));
    folder.unwrap_or(&key).into()
}

fn has_route(link: &str) -> bool {
    link.split_once('#').is_some_and(|(_, fragment)| {
        let is_of_visit = ["utm_", ":~:"].iter().any(|start| fragment.starts_with(start));
        !is_of_visit && fragment.contains(['/', '!', '=', ','])
    })
}

/// The keys of a bookmark's final and canonical addresses, if they can be trusted to name the same page.
fn other_keys(bookmark: &Bookmark, own_key: &str) -> Vec<String> {
    // A server never sees the fragment, so it says nothing about a page that the fragment selects.
    let Some(page) = bookmark.page.as_ref().filter(|_| !has_route(&bookmark.link)) else { return Vec::new() };
    let canonical = page.summary.as_ref().and_then(|summary| summary.canonical.as_deref());
    let addresses = page.status.final_url.as_deref().into_iter().chain(canonical);
    let keys = addresses.filter(|address| is_web_link(address)).map(page_key);
    keys.filter(|key| key != own_key && !is_overview_of(key, own_key) && may_lead_to(own_key, key)).collect()
}

/// Whether a link can be another address of the page `target`, and was not sent to a notice that many lost pages share.
/// That holds for a short link, for one that is only a query such as `?p=12`, and if the target has a word of its name.
fn may_lead_to(key: &str, target: &str) -> bool {
    let mut parts = key.split('?').next().unwrap_or(key).trim_start_matches('/').split('/');
    let host = parts.next().unwrap_or_default();
    let names = parts.map(|part| part.split_once('.').map_or(part, |(name, _)| name));
    let names = Vec::from_iter(names.filter(|name| !VARIANTS_OF_A_PAGE.contains(name)));
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
        Vec::from_iter(words.map(str::to_lowercase))
    };
    let is_on_other_host = target.trim_start_matches('/').split(['/', '?']).next() != Some(host);
    match names[..] {
        [] => true,
        [_] if is_on_other_host => true,
        [.., last] => words(last).iter().any(|word| words(target).contains(word)),
    }
}

/// Whether one key is a folder above another. Sites redirect lost pages there, and careless ones name it as canonical.
fn is_overview_of(folder: &str, page: &str) -> bool {
    page.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')).is_some_and(|rest| {
        let name = rest.split_once('.').map_or(rest, |(name, _)| name);
        rest.contains(['/', '?']) || !VARIANTS_OF_A_PAGE.contains(&name)
    })
}

/// A union-find structure with path halving.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn new(len: usize) -> Self {
        Self((0..len).collect())
    }

    fn root(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}

#[cfg(test)]
mod tests {
    use tagcube_store::{CheckedPage, LinkStatus, PageSummary};

    use super::*;

    fn unchecked(link: &str) -> Bookmark {
        Bookmark { link: format!("https://{link}"), title: String::new(), time: None, page: None }
    }

    fn checked(link: &str, title: &str, final_url: Option<&str>, canonical: Option<&str>) -> Bookmark {
        let [final_url, canonical] = [final_url, canonical].map(|link| Some(format!("https://{}", link?)));
        let status = LinkStatus { final_url, ..LinkStatus::default() };
        let summary = Some(PageSummary { title: title.into(), canonical, ..PageSummary::default() });
        Bookmark { page: Some(CheckedPage { link: link.into(), status, summary }), ..unchecked(link) }
    }

    #[test]
    fn spellings_and_anchors_are_one_page_and_routes_are_not() {
        let links = [
            "a.example/kilns",
            "a.example/app#/inbox",
            "www.a.example/kilns/?utm_source=x",
            "a.example/app#/sent",
            "a.example/kilns#comments",
            "a.example/kilns?page=2",
            "a.example/kilns#:~:text=clay",
        ];
        assert_eq!(duplicate_groups(&links.map(unchecked)), [[0, 2, 4, 6]]);
    }

    #[test]
    fn a_referral_parameter_is_ignored_only_between_equal_titles() {
        let titled = |(link, title): (&str, &str)| Bookmark { title: title.into(), ..unchecked(link) };
        let bookmarks = [
            ("a.example/kilns", "Kilns"),
            ("a.example/kilns?ref=launch", "Kilns"),
            ("a.example/story?sid=1", "Clay"),
            ("a.example/story?sid=2", "Glaze"),
            ("a.example/?s=kilns", ""),
            ("a.example/?s=clay", ""),
            ("b.example/", "Home"),
            ("b.example/index.html", ""),
        ];
        assert_eq!(duplicate_groups(&bookmarks.map(titled)), [[0, 1], [6, 7]]);
    }

    #[test]
    fn redirects_and_canonical_addresses_join_bookmarks_in_a_chain() {
        let bookmarks = [
            checked("short.example/x", "Kilns", Some("m.a.example/kilns"), Some("a.example/kilns")),
            checked("b.example/", "Clay", None, None),
            unchecked("a.example/kilns"),
            checked("a.example/kilns/amp", "Kilns", None, Some("a.example/kilns")),
            checked("b.example/index.html", "Clay", Some("b.example/"), None),
            checked("old.example/1", "Glaze", Some("new.example/glaze"), None),
            checked("old.example/?p=1", "Glaze", Some("new.example/glaze"), None),
        ];
        assert_eq!(duplicate_groups(&bookmarks), [vec![0, 2, 3], vec![1, 4], vec![5, 6]]);
    }

    #[test]
    fn a_careless_site_does_not_make_different_pages_one() {
        let bookmarks = [
            checked("a.example/", "Pots", None, None),
            checked("a.example/kilns", "Pots", None, Some("a.example/")),
            checked("a.example/blog/clay", "Blog", Some("a.example/blog/"), None),
            checked("a.example/blog/glaze", "Blog", Some("a.example/blog/"), None),
            checked("a.example/topic?t=1", "Kilns", None, Some("a.example/topic")),
            checked("a.example/topic?t=2", "Clay", None, Some("a.example/topic")),
            checked("a.example/x/1", "Notice", Some("a.example/notice"), None),
            checked("a.example/clay", "Notice", Some("a.example/notice"), None),
            checked("b.example/#/one", "App", Some("app.b.example/"), None),
            checked("b.example/#/two", "App", Some("app.b.example/"), None),
        ];
        assert!(duplicate_groups(&bookmarks).is_empty());
    }
}
