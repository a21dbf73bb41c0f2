//! The page and the API endpoints for the feeds that the signed-in person follows.
//!
//! A feed's address may be a secret, so it is only ever sent in the body of a POST. A proxy would log a query string.

use std::collections::HashSet;

use askama::Template;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use tagcube_posts::link_hash;
use tagcube_query::{Error, Follow, FollowRow, FollowState, Person};
use tagcube_service::{Fetching, Followed, Suggestion, WantedFeeds};

use super::suggested_follows::{requester, suggestions};
use crate::context::{Context, Reply, json};
use crate::problem::Problem;
use crate::wording::{age, clipped, counted, link_label, sentence};

#[derive(Template)]
#[template(path = "pages/follows.html")]
struct FollowsPage {
    /// Those that need attention come first, and then the latest added.
    follows: Vec<Follow>,
    /// What the last action did.
    done: String,
    now: i64,
    suggestions: Vec<Suggestion>,
    is_fetching_catalogues: bool,
    lacks_catalogues: bool,
}

const SUGGESTIONS: usize = 6;

pub fn page(context @ Context { view, params, shared, .. }: &Context) -> Reply {
    let mut follows = own_follows(context)?;
    follows.reverse();
    follows.sort_by_key(|follow| follow.state == FollowState::Ok);
    let number = |key| params.get(key).and_then(|number| number.parse::<usize>().ok());
    let mut done = match (number("added"), number("removed")) {
        (Some(0), _) => "Nothing new was added.".into(),
        (Some(added), _) => format!("Added {}.", counted(added, "follow")),
        (None, Some(removed)) => format!("Stopped following {}.", counted(removed, "feed")),
        (None, None) => String::new(),
    };
    if let Some(skipped @ 1..) = number("skipped") {
        done += &format!(" Left out {} with a private or unusable address.", counted(skipped, "feed"));
    }
    shared.service.fetch_catalogues_in_background(Fetching::InUse);
    context.page(
        "Follows",
        &FollowsPage {
            follows,
            done,
            now: view.now,
            is_fetching_catalogues: shared.service.is_fetching_catalogues(),
            lacks_catalogues: shared.service.lacks_catalogues(),
            suggestions: suggestions(context, SUGGESTIONS)?,
        },
    )
}

/// Follows the form's `address`, deletes the follow whose [`form_id`] is in `unfollow`, or fetches the `catalogues`.
pub fn change(context @ Context { view, params, shared, .. }: &Context) -> Reply {
    if let Some(id) = params.get("unfollow") {
        let removed = shared.service.unfollow(&view.own_person(None)?, |follow| form_id(follow) == id)?;
        return context.back_to_page(&[("removed", &removed.len().to_string())], "done");
    }
    if params.get("catalogues").is_some() {
        shared.service.fetch_catalogues_in_background(Fetching::All);
        return context.back_to_page(&[], "fetching");
    }
    follow_address(context).map_err(Problem::in_field("address"))
}

fn follow_address(context: &Context) -> Reply {
    let typed = context
        .params
        .get("address")
        .ok_or_else(|| Problem::invalid("type the address of a site or a feed"))?;
    let mut wanted = WantedFeeds::default();
    wanted.add_address(typed).map_err(Problem::invalid)?;
    follow_and_redirect(context, &wanted)
}

/// Identifies a follow in a form. Row ids would tell a member how many feeds other people have followed.
fn form_id(follow: &Follow) -> String {
    link_hash(&follow.address)
}

pub fn import(context: &Context) -> Reply {
    follow_and_redirect(context, &uploaded(context)?)
}

pub fn export(Context { view, shared, .. }: &Context) -> Reply {
    let headers = [
        (CONTENT_TYPE, "text/x-opml; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=follows.opml"),
    ];
    Ok((headers, shared.service.follows_as_opml(&view.own_person(None)?)?).into_response())
}

pub fn api_list(context: &Context) -> Reply {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct NoParameters {}
    let NoParameters {} = context.params.parse()?;
    rows(&own_follows(context)?)
}

pub fn api_follow(context: &Context) -> Reply {
    let ids = HashSet::<_>::from_iter(follow(context, &uploaded(context)?)?.ids);
    let mut follows = own_follows(context)?;
    follows.retain(|follow| ids.contains(&follow.id));
    context.shared.service.read_new_follows_in_background();
    rows(&follows)
}

pub fn api_unfollow(context @ Context { view, shared, .. }: &Context) -> Reply {
    rows(&shared.service.unfollow_addresses(&view.own_person(None)?, &uploaded(context)?)?)
}

fn rows(follows: &[Follow]) -> Reply {
    json(&Vec::from_iter(follows.iter().map(FollowRow::from)))
}

fn own_follows(context: &Context) -> Result<Vec<Follow>, Problem> {
    let follows = context.own_person()?.map(|person| context.view.folder().follows(&person));
    Ok(follows.transpose()?.unwrap_or_default())
}

fn uploaded(context: &Context) -> Result<WantedFeeds, Problem> {
    let upload = context.upload.as_ref().ok_or_else(|| Problem::invalid("send a list of feeds"))?;
    let mut wanted = WantedFeeds::default();
    wanted.add_list(&upload.name, upload.bytes()).map_err(Problem::invalid)?;
    Ok(wanted)
}

fn follow(
    context @ Context { view, shared, .. }: &Context,
    wanted: &WantedFeeds,
) -> Result<Followed, Problem> {
    let person: Person = match view.own_person(None) {
        Err(Error::NoMe(_)) => shared.service.person_or_new_me(None)?,
        person => person?,
    };
    Ok(shared.service.follow(&person, wanted, requester(context))?)
}

/// The feeds are read in the background, so that a slow site does not hold up other people's actions.
fn follow_and_redirect(context: &Context, wanted: &WantedFeeds) -> Reply {
    let Followed { added, skipped, .. } = follow(context, wanted)?;
    context.shared.service.read_new_follows_in_background();
    context.back_to_page(&[("added", &added.to_string()), ("skipped", &skipped.to_string())], "done")
}
