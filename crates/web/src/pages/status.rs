//! The statistics page, and the status page for sources, accounts and the index.

use askama::Template;
use tagcube_query::{Counts, Health, Question, Statistics};

use crate::context::{Context, Reply};
use crate::reports::StatsReport;
use crate::wording::{counted, day, grouped, minute};

pub fn stats(context: &Context) -> Reply {
    context.page("Statistics", &StatsReport::new(Statistics {}.answer(&context.view)?))
}

#[derive(Template)]
#[template(path = "pages/status.html")]
struct StatusPage {
    counts: Counts,
    /// The number of private posts that are left out of the index.
    hidden: usize,
    parts: Vec<Health>,
}

pub fn page(context @ Context { view, .. }: &Context) -> Reply {
    let page =
        StatusPage { counts: view.counts(), hidden: view.hidden_posts()? as usize, parts: context.health()? };
    context.page("Status", &page)
}
