//! A tag: its best links, the tags it goes with, and the people who know it best.

use askama::Template;
use tagcube_query::{AboutTag, Error, LinkRow, Question, Similar, TagDetails, UserRow, View, join_tags};

use super::items::{Anchor, LinkItem, Pager, page_number};
use crate::problem::Problem;
use crate::visit::{Reply, Visit};
use crate::wording::{counted, short};
use crate::{address, params};

const TAGS_SHOWN: usize = 12;
const PEOPLE_SHOWN: usize = 10;

/// Fewer of someone's links than this say little of what they mean by a tag.
const ENOUGH_LINKS: usize = 3;

#[derive(Template)]
#[template(path = "pages/tag.html")]
struct TagPage<'a> {
    name: &'a str,
    users: usize,
    links: usize,
    best: Vec<LinkItem>,
    pager: Pager,
    related: Vec<Anchor>,
    people: &'a [UserRow<'a>],
    /// The person named by `for`, as typed.
    chosen: &'a str,
    /// How many of their links it rests on, and the tags. `None` if nobody has that name.
    as_meant: Option<(usize, Vec<Anchor>)>,
    /// The address of the recommendations for someone who likes this tag.
    recommendations: String,
}

pub fn page(visit @ Visit { view, params, .. }: &Visit) -> Reply {
    let question = AboutTag { page: page_number(visit)?, ..params.parse_with(&[("name", ""), ("n", "20")])? };
    let TagDetails { tag: name, users, links, best_links, mut best_users } = question.answer(view)?;
    best_users.truncate(PEOPLE_SHOWN);
    let chosen = params.text("for");
    let as_meant = match params.get("for").map(|typed| view.user(typed)) {
        None | Some(Err(Error::Unknown(..))) => None,
        Some(user) => {
            let (posts, tags) = view.tag_usage(&user?, name, TAGS_SHOWN)?;
            // The tags keep a person's point of view as one follows them.
            Some((posts, tags.into_iter().map(|tag| Anchor::new(tag, as_used_by(tag, chosen))).collect()))
        }
    };
    let best = |row: &LinkRow| LinkItem {
        remark: format!("{} gave it this tag", counted(row.users, "person")),
        ..LinkItem::of(view, row.id)
    };
    let page = TagPage {
        name,
        users,
        links,
        best: best_links.rows.iter().map(best).collect(),
        pager: Pager::new(&best_links, &params.append_to(address::tag(name), &["for", "n"])),
        related: related(view, name)?.into_iter().map(Anchor::tag).collect(),
        people: &best_users,
        chosen,
        as_meant,
        recommendations: address::for_tags(&join_tags([name])),
    };
    visit.page(name, &page)
}

/// The address of a tag's page, showing how `user` uses the tag.
fn as_used_by(tag: &str, user: &str) -> String {
    address::with(address::tag(tag), "for", user)
}

/// One person's private word for something relates perfectly to all that they filed with it, so such tags only fill
/// the list.
fn related<'a>(view: &'a View, name: &str) -> Result<Vec<&'a str>, Problem> {
    let mut tags = Vec::new();
    for min_users in ["2", "1"] {
        if tags.len() < TAGS_SHOWN {
            let asked =
                [("kind", "tag"), ("name", name), ("min_users", min_users), ("n", &TAGS_SHOWN.to_string())];
            let mut rows = params::parse::<Similar>(asked)?.answer(view)?;
            rows.retain(|row| !tags.contains(&row.name));
            tags.extend(rows.iter().map(|row| row.name).take(TAGS_SHOWN - tags.len()));
        }
    }
    Ok(tags)
}
