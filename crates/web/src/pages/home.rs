//! The home page, and the full lists of popular and recent links.

use askama::Template;
use itertools::Itertools;
use tagcube_query::{
    Counts, Length, Popular, PopularLink, Question, Recent, RecentPost, RecentPosts, View, Viewer,
};

use super::items::{Anchor, LinkItem, PAGE_LENGTH, Pager, cloud, page_number};
use crate::context::{Context, Reply};
use crate::problem::NO_ACCOUNT;
use crate::wording::{counted, sentence, short};

const LINKS_SHOWN: Length = Length(8);
const TAGS_SHOWN: usize = 60;
const PEOPLE_SHOWN: usize = 12;

#[derive(Template)]
#[template(path = "pages/home.html")]
struct Home {
    counts: Counts,
    /// Explains why a signed-in viewer has no "for you" page.
    no_account: Option<String>,
    /// Example tags for the placeholder of the tag form.
    example: String,
    popular: Vec<LinkItem>,
    recent: Vec<LinkItem>,
    tags: Vec<Anchor>,
    people: Vec<Anchor>,
}

pub fn page(context @ Context { view, .. }: &Context) -> Reply {
    let examples = view.common_tags().skip(2).step_by(4).filter(|row| !row.tag.contains(','));
    let popular = Popular { n: LINKS_SHOWN, ..Popular::default() }.answer(view)?;
    let common_tags = view.common_tags().take(TAGS_SHOWN).map(|row| (Anchor::tag(row.tag), row.users));
    let has_no_account = matches!(view.viewer(), Viewer::KeyHolder { name: None, .. });
    let home = Home {
        counts: view.counts(),
        no_account: has_no_account.then(|| sentence(NO_ACCOUNT)),
        example: examples.take(3).map(|row| short(row.tag)).join(", "),
        popular: popular_items(view, &popular.rows),
        recent: recent_items(view, &Recent { n: LINKS_SHOWN, ..Recent::default() }.answer(view)?.rows),
        tags: cloud(common_tags, "person"),
        people: view.active_users(PEOPLE_SHOWN).map(|row| Anchor::counted_user(&row)).collect(),
    };
    context.page("", &home)
}

#[derive(Template)]
#[template(path = "pages/links.html")]
struct Links {
    heading: &'static str,
    about: &'static str,
    links: Vec<LinkItem>,
    pager: Pager,
}

pub fn popular(context @ Context { view, .. }: &Context) -> Reply {
    let page = Popular { n: PAGE_LENGTH, page: page_number(context)? }.answer(view)?;
    let (links, pager) = (popular_items(view, &page.rows), Pager::new(&page, &context.location));
    let about = match page.rows.iter().any(|row| row.facts.is_some()) {
        true => "The links that most people have saved, or that got the most points for their site.",
        false => "The links that most people have saved.",
    };
    context.page("Popular", &Links { heading: "Popular", about, links, pager })
}

fn popular_items(view: &View, rows: &[PopularLink]) -> Vec<LinkItem> {
    rows.iter().map(|row| LinkItem::of(view, row.link.id)).collect()
}

fn recent_items(view: &View, rows: &[RecentPost]) -> Vec<LinkItem> {
    rows.iter().map(|row| LinkItem::of_post(view, &row.post)).collect()
}

pub fn recent(context @ Context { view, params, .. }: &Context) -> Reply {
    let cursors = params.parse_with(&[("older_than", ""), ("newer_than", "")])?;
    let mut page = Recent { n: PAGE_LENGTH, page: page_number(context)?, ..cursors }.answer(view)?;
    if !page.has_newer || page.rows.is_empty() {
        // Going back to the top gives a whole first page, and so does a cursor past either end.
        page = Recent { n: PAGE_LENGTH, ..Recent::default() }.answer(view)?;
    }
    let (RecentPosts { rows, has_newer, has_older }, start) =
        (page, context.location.without("older_than newer_than page"));
    let to = |key, row: &RecentPost| start.with(key, &row.cursor.to_string()).to_string();
    let pager = Pager {
        number: 0,
        last: None,
        before: rows.first().filter(|_| has_newer).map(|first| to("newer_than", first)),
        after: rows.last().filter(|_| has_older).map(|last| to("older_than", last)),
    };
    let about = match (rows.is_empty(), has_older) {
        (true, _) => "No post here has a date, so there are no recent links.",
        (false, false) if has_newer => "These are the oldest links that have a date.",
        _ => "The most recently saved links.",
    };
    context.page("Recent", &Links { heading: "Recent", about, links: recent_items(view, &rows), pager })
}
