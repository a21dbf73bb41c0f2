//! The statistics page, and the status page for sources, accounts and the index.

use askama::Template;
use tagcube_query::{Counts, Health, Question, Statistics};

use crate::reports::StatsReport;
use crate::visit::{Reply, Visit};
use crate::wording::{counted, day, grouped, minute};

pub fn stats(visit: &Visit) -> Reply {
    visit.page("Statistics", &StatsReport::new(Statistics {}.answer(&visit.view)?))
}

#[derive(Template)]
#[template(path = "pages/status.html")]
struct StatusPage {
    counts: Counts,
    /// The number of private posts that are left out of the index.
    hidden: usize,
    parts: Vec<Health>,
}

pub fn page(visit @ Visit { view, .. }: &Visit) -> Reply {
    let page =
        StatusPage { counts: view.counts(), hidden: view.hidden_posts()? as usize, parts: visit.health()? };
    visit.page("Status", &page)
}
