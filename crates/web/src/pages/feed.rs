//! Serves feeds: the inbox of a key's owner, or the recommendations for a person or for some tags.

use askama::Template;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use tagcube_query::DAILY_LINKS;

use super::recommendations::{SETTINGS, request};
use super::today::open_inbox;
use crate::address;
use crate::context::{Context, Reply};
use crate::feed::{Feed, Subject};

pub fn atom(context @ Context { view, params, client, .. }: &Context) -> Reply {
    let (request, root) = (request(context, "20")?, &client.root);
    // A feed reader may switch to the feed's `self` address, so that address must keep the key.
    let served = |feed: Feed, own: String| {
        let own = params.append_to(root.address(&own), &["key"]);
        let feed = feed.served_at(own, |address| params.append_to(address, SETTINGS));
        Ok(([(CONTENT_TYPE, "application/atom+xml; charset=utf-8")], feed.to_string()).into_response())
    };
    if let Some(typed) = params.get("tags") {
        let tags = view.typed_tags(&[typed.into()], false)?;
        let list = request.prepare(view)?.list(&tags.user);
        let feed = Feed::new(view, &Subject::Tags(tags.known), &request, &list, root);
        return served(feed, address::with("/feed", "tags", typed));
    }
    let (user, own) = match (params.get("name"), view.viewer().name()) {
        (None, Some(_)) if request.ranker.is_none() && request.settings().is_empty() => {
            let inbox = open_inbox(context)?;
            inbox.draw_for_feed(if params.get("n").is_some() { request.n.0 } else { DAILY_LINKS })?;
            return served(Feed::of_inbox(view, &inbox, root)?, "/feed".into());
        }
        (None, Some(holder)) => (view.user(holder)?, "/feed".into()),
        _ => view
            .user(params.required("name")?)
            .map(|user| (user.clone(), address::named("feed", &user.name)))?,
    };
    let list = request.prepare(view)?.list(&user);
    served(Feed::new(view, &Subject::User(&user.name), &request, &list, root), own)
}

#[derive(Template)]
#[template(path = "pages/your_feed.html")]
struct YourFeed<'a> {
    name: &'a str,
    is_me: bool,
    /// The feed's address without its key.
    address: String,
}

/// Tells a member where their feed is. The page cannot show its key, because the store keeps only a hash of it.
pub fn explanation(context @ Context { view, client, .. }: &Context) -> Reply {
    let (name, is_me) = (&view.own_person(None)?.name, view.viewer().is_me());
    context.page("Your feed", &YourFeed { name, is_me, address: client.root.address("/feed") })
}
