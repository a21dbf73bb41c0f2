//! Which step of the set-up is due, and which other pages must wait for it.

use tagcube_service::{App, Stage};

use crate::context::{Context, Reply};
use crate::problem::Problem;

pub const TASTE: &str = "/setup";
pub const CONSENT: &str = "/setup-consent";
pub const REVIEW: &str = "/setup-interests";
pub const PROGRESS: &str = "/setup-progress";

/// The response that takes the place of a page's own while the set-up is unfinished.
///
/// Without consent, every other page is closed, since some of them make requests. After that, only the daily list waits.
pub fn detour(context: &Context) -> Option<Reply> {
    let (app, path) = (context.shared.app.as_ref()?, &*context.location.path);
    if app.has_consent() {
        let is_held = ["/", "/today"].contains(&path) && context.view.viewer().is_me();
        let is_held = is_held && matches!(app.stage(), Stage::Review | Stage::Waiting);
        return is_held.then(|| context.redirect(due_page(app)));
    }
    match path {
        TASTE | CONSENT | "/sign-in" | "/sign-out" => None,
        _ if ["/api/", "/healthz", "/metrics", "/feed"].iter().any(|start| path.starts_with(start)) => {
            Some(Err(Problem::try_later("tagcube is not set up yet")))
        }
        _ => Some(context.redirect(TASTE)),
    }
}

/// Where a reader who has given their consent belongs.
pub fn due_page(app: &App) -> &'static str {
    match app.stage() {
        Stage::Review if !app.is_preparing_review() => REVIEW,
        Stage::Review | Stage::Waiting => PROGRESS,
        Stage::EarlyList | Stage::OutdatedList | Stage::Done => "/today",
    }
}
