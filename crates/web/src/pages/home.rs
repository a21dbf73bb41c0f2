//! The home page, and the full lists of popular and recent links.

use askama::Template;
use itertools::Itertools;
use tagcube_query::{Counts, Length, Popular, PopularLink, Question, Recent, View, Viewer};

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
        recent: LinkItem::of_posts(view, &Recent { n: LINKS_SHOWN, ..Recent::default() }.answer(view)?.rows),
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

pub fn recent(context @ Context { view, .. }: &Context) -> Reply {
    let page = Recent { n: PAGE_LENGTH, page: page_number(context)? }.answer(view)?;
    let (links, pager) = (LinkItem::of_posts(view, &page.rows), Pager::new(&page, &context.location));
    let about = if links.is_empty() {
        "No post here has a date, so there are no recent links."
    } else {
        "The most recently saved links."
    };
    context.page("Recent", &Links { heading: "Recent", about, links, pager })
}
