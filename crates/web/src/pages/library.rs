//! The signed-in person's own bookmarks: a search of them, and those that are dead, moved, duplicated or untitled.

use askama::Template;
use tagcube_query::{
    Bookmark, LinkReportRow, LinkState, Paged, Question, Search, View, duplicate_groups, is_untitled,
};

use super::items::{Anchor, LinkItem, PAGE_LENGTH, Pager, page_number};
use super::search::SearchResults;
use crate::address;
use crate::context::{Context, Reply};
use crate::problem::Problem;
use crate::wording::{clipped, counted, day, grouped, sentence};

/// The values of `show`. An absent one means the first.
const LISTS: [&str; 5] = ["all", "dead", "moved", "duplicates", "untitled"];
/// A group of duplicates shows at most this many of its bookmarks.
const GROUP_SHOWN: usize = 20;

#[derive(Template)]
#[template(path = "pages/library.html")]
struct LibraryPage<'a> {
    query: &'a str,
    /// `None` unless there is a query.
    results: Option<SearchResults>,
    lists: Vec<Anchor>,
    shown_list: &'a str,
    /// Each entry is one bookmark, or one group of duplicates, with the number of its bookmarks that are left out.
    entries: Vec<(Vec<BookmarkItem>, usize)>,
    pager: Pager,
    total: usize,
    unchecked: usize,
    /// Whether the viewer can run commands on this machine.
    is_me: bool,
    resurfaces: bool,
    /// Whether any bookmark could be resurfaced.
    has_old_bookmarks: bool,
}

struct BookmarkItem {
    item: LinkItem,
    link: String,
    /// The state of a link that has a problem, with the reason.
    problem: Option<(&'static str, String)>,
    moved_to: Option<String>,
    archive: Option<String>,
}

pub fn page(context @ Context { view, params, location, .. }: &Context) -> Reply {
    let shown_list = params.get("show").unwrap_or(LISTS[0]);
    let (query, person, folder) = (params.text("q").trim(), context.own_person()?, view.folder());
    let bookmarks =
        person.iter().map(|person| folder.bookmarks(person)).next().transpose()?.unwrap_or_default();
    let mut lists = LISTS.map(|name| entries_of(name, &bookmarks));
    let tabs = LISTS.iter().zip(&lists).map(|(&name, entries)| {
        let show = if name == LISTS[0] { "" } else { name };
        let to = location.without("q page").with("show", show);
        Anchor::new(name, to.to_string()).detailed(grouped(entries.len()))
    });
    let tabs = tabs.collect();
    let position = LISTS.iter().position(|&name| name == shown_list);
    let position =
        position.ok_or_else(|| Problem::invalid(format!("in `show`: write one of {}", LISTS.join(", "))))?;
    let shown =
        Paged::new(std::mem::take(&mut lists[position]).into_iter(), PAGE_LENGTH, page_number(context)?);
    let items = |group: &Vec<usize>| {
        let items = group.iter().take(GROUP_SHOWN).map(|&at| BookmarkItem::new(view, &bookmarks[at]));
        (items.collect(), group.len().saturating_sub(GROUP_SHOWN))
    };
    let page = LibraryPage {
        query,
        results: (!query.is_empty() && !bookmarks.is_empty())
            .then(|| search(context, query, &bookmarks))
            .transpose()?,
        lists: tabs,
        shown_list,
        entries: shown.rows.iter().map(items).collect(),
        pager: Pager::new(&shown, location),
        total: bookmarks.len(),
        unchecked: bookmarks.iter().filter(|bookmark| bookmark.page.is_none()).count(),
        is_me: view.viewer().is_me(),
        resurfaces: person.as_ref().map_or(Ok(false), |person| folder.resurfaces(person))?,
        has_old_bookmarks: bookmarks.iter().any(|bookmark| bookmark.can_resurface(view.now)),
    };
    context.page("Library", &page)
}

/// The entries of one of the [`LISTS`], as positions in `bookmarks`.
fn entries_of(list: &str, bookmarks: &[Bookmark]) -> Vec<Vec<usize>> {
    let those = |keeps: fn(&Bookmark) -> bool| {
        (0..bookmarks.len()).filter(|&at| keeps(&bookmarks[at])).map(|at| vec![at]).collect()
    };
    match list {
        "dead" => those(|bookmark| bookmark.status().state == LinkState::Dead),
        "moved" => those(|bookmark| bookmark.status().state == LinkState::Moved),
        "duplicates" => duplicate_groups(bookmarks),
        "untitled" => those(|bookmark| is_untitled(&bookmark.link, &bookmark.title)),
        _ => those(|_| true),
    }
}

fn search(context: &Context, query: &str, bookmarks: &[Bookmark]) -> Result<SearchResults, Problem> {
    // The filter comes first, so that an unclosed quotation mark in the query cannot swallow it.
    let search = Search { q: format!("user:me {query}"), n: PAGE_LENGTH, page: page_number(context)? };
    let dead = bookmarks.iter().filter(|bookmark| bookmark.status().state == LinkState::Dead);
    let archives = dead.filter_map(|bookmark| Some((&*bookmark.link, bookmark.archive_if_lost()?))).collect();
    Ok(SearchResults::new(context, query, search.answer(&context.view)?, &archives))
}

/// Turns the daily old bookmark on or off, as the form's `resurface` says.
pub fn set_resurfacing(context @ Context { view, params, .. }: &Context) -> Reply {
    view.folder().set_resurfaces(&view.own_person(None)?, params.required("resurface")? == "on")?;
    context.back_to_page(&[], "resurface")
}

impl BookmarkItem {
    fn new(view: &View, bookmark: &Bookmark) -> Self {
        let summary = bookmark.page.as_ref().and_then(|page| page.summary.as_ref());
        let excerpt = summary.map(|summary| summary.excerpt.clone()).unwrap_or_default();
        let LinkReportRow { link, title, state, moved_to, reason, .. } = bookmark.clone().into();
        Self {
            item: LinkItem {
                remark: excerpt,
                day: bookmark.time.map(day),
                ..LinkItem::new(view, &link, &title, None)
            },
            link,
            problem: (!reason.is_empty() && moved_to.is_none()).then(|| (state, sentence(&reason))),
            moved_to: moved_to.as_deref().and_then(address::external),
            archive: bookmark.archive_if_lost().as_deref().and_then(address::external),
        }
    }
}
