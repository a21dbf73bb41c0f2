//! A key's inbox as a feed, or the recommendations for a person or a few tags.

use super::recommendations::{request, with_settings};
use super::today::open_inbox;
use crate::address;
use crate::feed::{Feed, Subject};
use crate::problem::Problem;
use crate::visit::{Reply, Visit};
use tagcube_query::DAILY_LINKS;

pub fn atom(visit @ Visit { view, params, admitted, .. }: &Visit) -> Result<Reply, Problem> {
    let (request, root) = (request(visit, "20")?, &admitted.root);
    // A reader may go on with the address that the feed gives for itself, so that keeps the key.
    let served = |feed: Feed, own: String| {
        let own = address::with(root.address(&own), "key", params.get("key").unwrap_or_default());
        Ok(Reply::Atom(feed.served_at(own, |address| with_settings(visit, address))))
    };
    if let Some(typed) = params.get("tags") {
        let tags = view.typed_tags(&[typed.into()], false)?;
        let list = request.prepare(view)?.list(&tags.user);
        let feed = Feed::new(view, &Subject::Tags(tags.known), &request, &list, root);
        return served(feed, address::with("/feed".into(), "tags", typed));
    }
    let (user, own) = match (params.get("name"), view.viewer().name()) {
        (None, Some(_)) if request.ranker.is_none() && request.settings().is_empty() => {
            let inbox = open_inbox(visit)?;
            inbox.draw_for_feed(if params.get("n").is_some() { request.n.0 } else { DAILY_LINKS })?;
            return served(Feed::of_inbox(view, &inbox, root)?, "/feed".into());
        }
        (None, Some(holder)) => (view.user(holder)?, "/feed".into()),
        _ => {
            let user = view.user(params.required("name")?)?;
            let own = address::named("feed", &user.name);
            (user, own)
        }
    };
    let list = request.prepare(view)?.list(&user);
    served(Feed::new(view, &Subject::User(&user.name), &request, &list, root), own)
}
