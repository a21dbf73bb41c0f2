//! The steps of the set-up that run beside the first crawl: correcting the interests, and waiting for a list.

use askama::Template;
use axum::http::header::REFRESH;
use axum::response::IntoResponse;
use tagcube_query::{Counts, DAILY_LINKS, InterestRow};
use tagcube_service::{Progress, Requester, Stage, Suggestion, WantedFeeds};

use super::detour::{PROGRESS, due_page};
use super::fields::{own_app, unticked};
use crate::context::{Context, Reply};
use crate::pages::suggested_follows::suggestions;
use crate::pages::today::open_inbox;
use crate::problem::Problem;
use crate::wording::{clipped, counted, short};

const SUGGESTIONS: usize = 8;
/// The page of progress reloads itself, with or without scripts.
const REFRESH_SECONDS: &str = "2";

#[derive(Template)]
#[template(path = "pages/setup/review.html")]
struct ReviewPage {
    interests: Vec<InterestRow>,
    suggestions: Vec<Suggestion>,
    has_more_feeds_coming: bool,
    progress: Progress,
}

#[derive(Template)]
#[template(path = "pages/setup/progress.html")]
struct ProgressPage {
    progress: Progress,
    counts: Counts,
    is_offline: bool,
    /// Whether the review of interests is still to come.
    is_before_review: bool,
    /// Whether some links fit already, though too few for a list.
    has_some: bool,
}

pub fn review(context @ Context { view, .. }: &Context) -> Reply {
    let app = own_app(context)?;
    if app.stage() != Stage::Review {
        return context.redirect(due_page(app));
    }
    let (interests, suggestions) =
        (view.interests_of(&view.own_person(None)?)?, suggestions(context, SUGGESTIONS)?);
    let (has_more_feeds_coming, progress) = (app.is_fetching_catalogues(), app.progress());
    context.page("Your interests", &ReviewPage { interests, suggestions, has_more_feeds_coming, progress })
}

pub fn correct(context @ Context { view, params, .. }: &Context) -> Reply {
    let (app, person) = (own_app(context)?, view.own_person(None)?);
    let added = params.get("add").map(|typed| view.typed_interests(typed));
    let added = added.transpose().map_err(Problem::in_field("add"))?.unwrap_or_default();
    // The interests that are found in bookmarks can change as the crawl goes on.
    let current = view.interests_of(&person)?;
    for name in unticked(params, "interest").filter(|name| current.iter().any(|row| row.interest == *name)) {
        view.drop_interests(&person, name)?;
    }
    view.add_interests(&person, &added).map_err(Problem::in_field("add"))?;
    let mut wanted = WantedFeeds::default();
    params.numbered("feed").try_for_each(|(_, feed)| wanted.add_address(feed)).map_err(Problem::invalid)?;
    if app.follow(&person, &wanted, Requester::MeOnTheWeb)?.added > 0 {
        app.read_new_follows_in_background();
    }
    app.advance(Stage::Review, Stage::Waiting)?;
    context.redirect(PROGRESS)
}

pub fn progress(context @ Context { view, .. }: &Context) -> Reply {
    let (app, inbox) = (own_app(context)?, open_inbox(context)?);
    let is_waiting = app.stage() == Stage::Waiting;
    // `tagcube today` may have drawn the list already.
    if is_waiting && (inbox.drawn_today()? > 0 || inbox.has_more(DAILY_LINKS)?) {
        app.advance(Stage::Waiting, Stage::EarlyList)?;
    }
    match due_page(app) {
        PROGRESS => {}
        due => return context.redirect(due),
    }
    let page = ProgressPage {
        progress: app.progress(),
        counts: view.counts(),
        is_offline: app.is_offline(),
        is_before_review: !is_waiting,
        has_some: is_waiting && inbox.has_more(1)?,
    };
    Ok(([(REFRESH, REFRESH_SECONDS)], context.page("Finding your links", &page)?).into_response())
}

/// Shows the few links that there are.
pub fn stop_waiting(context: &Context) -> Reply {
    let app = own_app(context)?;
    app.advance(Stage::Waiting, Stage::EarlyList)?;
    context.redirect(due_page(app))
}
