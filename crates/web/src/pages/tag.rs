//! A tag's page: its best links, related tags, and the people who use it most.

use askama::Template;
use tagcube_query::{AboutTag, Error, LinkRow, Question, Similar, TagDetails, UserRow, View, join_tags};

use super::items::{Anchor, LinkItem, Pager, page_number};
use crate::context::{Context, Reply};
use crate::problem::Problem;
use crate::wording::{counted, short};
use crate::{address, params};

const TAGS_SHOWN: usize = 12;
const PEOPLE_SHOWN: usize = 10;
const EXAMPLES_SHOWN: usize = 3;

/// With fewer links than this under a tag, the page warns that a person's related tags are unreliable.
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
    /// The value of the parameter `for`, which names a person.
    chosen: &'a str,
    /// How many links the chosen person gave this tag, and the other tags on those links. `None` if nobody is chosen
    /// or the name is unknown.
    usage: Option<(usize, Vec<Anchor>)>,
    /// People to choose, with links that stay on this page of the list.
    examples: Vec<Anchor>,
    /// The address of the recommendations for someone who likes this tag.
    recommendations: String,
}

pub fn page(context @ Context { view, params, .. }: &Context) -> Reply {
    let question =
        AboutTag { page: page_number(context)?, ..params.parse_with(&[("name", ""), ("n", "20")])? };
    let TagDetails { tag: name, users, links, best_links, mut best_users } = question.answer(view)?;
    best_users.truncate(PEOPLE_SHOWN);
    let chosen = params.text("for");
    let usage = match params.get("for").map(|typed| view.user(typed)) {
        None | Some(Err(Error::Unknown(..))) => None,
        Some(user) => {
            let (posts, tags) = view.tag_usage(&user?, name, TAGS_SHOWN)?;
            // Each link keeps the `for` parameter, so the next page shows the same person's usage.
            Some((
                posts,
                tags.into_iter()
                    .map(|tag| Anchor::new(tag, params.append_to(address::tag(tag), &["for", "n"])))
                    .collect(),
            ))
        }
    };
    let best = |row: &LinkRow| LinkItem {
        remark: format!("{} gave it this tag", counted(row.users, "person")),
        ..LinkItem::of(view, row.id)
    };
    let example =
        |row: &UserRow| Anchor::new(row.user, format!("{}#related", context.location.with("for", row.user)));
    let page = TagPage {
        name,
        users,
        links,
        best: best_links.rows.iter().map(best).collect(),
        pager: Pager::new(&best_links, &context.location),
        related: related(view, name)?.into_iter().map(Anchor::tag).collect(),
        people: &best_users,
        chosen,
        usage,
        examples: best_users.iter().take(EXAMPLES_SHOWN).map(example).collect(),
        recommendations: address::for_tags(&join_tags([name])),
    };
    context.page(name, &page)
}

/// Related tags, preferring those that at least two people use. A tag that only one person uses scores too highly
/// against everything that they saved with it, so such tags only pad the list.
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
