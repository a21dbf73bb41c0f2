//! Self-contained HTML pages of plots: the statistics, and a comparison of rankers.

mod evaluation;
mod stats;

use std::fmt::Display;

use askama::Template;
use tagcube_query::{Figures, Stats};

use self::evaluation::Evaluation;
pub(crate) use self::stats::StatsReport;

pub(crate) const BASE_STYLE: &str = include_str!("../../assets/base.css");
pub(crate) const PLOT_STYLE: &str = include_str!("../../assets/plots.css");

#[derive(Template)]
#[template(path = "reports/document.html")]
struct Document<'a> {
    title: &'a str,
    body: &'a dyn Display,
}

/// Renders the statistics as one HTML page, with plots that correspond to figures 3.6 to 3.12 of the thesis.
pub fn stats_page(stats: &Stats) -> String {
    Document { title: "Statistics", body: &StatsReport::new(stats) }.to_string()
}

/// Renders an evaluation of link or tag rankers as one HTML page, with plots that correspond to figures 7.1 to 7.11 of
/// the thesis. `record` describes the experiment, and its lines are shown above the plots.
pub fn evaluation_page(record: &str, figures: &[Figures]) -> String {
    Document { title: "Rankers compared", body: &Evaluation::new(record, figures) }.to_string()
}
