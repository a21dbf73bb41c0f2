//! The statistics as tables and plots.

use askama::Template;
use tagcube_query::{Distribution, Month, Stats};

use crate::address;
use crate::plot::{Plot, Point, Scale, Series, SeriesStyle};
use crate::wording::{counted, grouped, link_label, short};

/// For each of [`Stats::distributions`], the kind of thing that is counted and the corresponding figure in the thesis.
const DISTRIBUTIONS: [(&str, &str); 9] = [
    ("user", "3.6"),
    ("user", "3.6"),
    ("link", "3.7"),
    ("link", "3.7"),
    ("tag", "3.8"),
    ("tag", "3.8"),
    ("link–tag pair", "3.9"),
    ("user–tag pair", "3.10"),
    ("post", "3.11"),
];

/// A few early posts count as wrongly dated if a gap of this many months follows them.
const OUTLIER_GAP: f64 = 36.0;

#[derive(Template)]
#[template(path = "reports/stats.html")]
pub struct StatsReport<'a> {
    stats: &'a Stats,
    distributions: Vec<Plot>,
    arrivals: Option<Plot>,
}

impl<'a> StatsReport<'a> {
    pub fn new(stats: &'a Stats) -> Self {
        let plots = stats.distributions.iter().zip(DISTRIBUTIONS);
        let plots = plots.filter_map(|(distribution, (thing, figure))| scatter(distribution, thing, figure));
        Self { stats, distributions: plots.collect(), arrivals: arrivals(&stats.months) }
    }
}

fn display_name(distribution: &Distribution) -> String {
    distribution.name.replace('_', " ")
}

/// Plots a distribution on log-log axes. Returns `None` if every value is 0, as in a data set without tags.
fn scatter(distribution: &Distribution, thing: &str, figure: &str) -> Option<Plot> {
    let (empty, bins) = distribution.bins.split_at(distribution.bins.partition_point(|bin| bin.value == 0));
    let unit = distribution.name.split_once('_').map_or("", |(unit, _)| unit);
    let points = bins.iter().map(|bin| Point {
        x: bin.value as f64,
        y: bin.count as f64,
        hint: format!("{}: {}", counted(bin.value, unit.trim_end_matches('s')), counted(bin.count, thing)),
    });
    let note = match empty.first() {
        Some(bin) => format!("figure {figure}; not shown: {} with none", counted(bin.count, thing)),
        None => format!("figure {figure}"),
    };
    let series = Series {
        name: String::new(),
        style: SeriesStyle::Nth(0),
        longest_step: 0.0,
        points: points.collect(),
    };
    let (x, y) = (format!("{unit} (log)"), format!("{thing}s (log)"));
    let plot =
        Plot::new(&display_name(distribution), &note, (&x, Scale::Log), (&y, Scale::Log), vec![series]);
    (!bins.is_empty()).then_some(plot)
}

fn arrivals(months: &[Month]) -> Option<Plot> {
    let (outliers, months) = months.split_at(outliers(months));
    let series = ["link", "tag", "user"].into_iter().enumerate().map(|(n, noun)| {
        let count = |new: &Month| [new.links, new.tags, new.users][n];
        let points = months.iter().filter(|month| count(month) > 0).map(|month| Point {
            x: month_number(month),
            y: count(month) as f64,
            hint: format!("{}: {}", month.month, counted(count(month), &format!("new {noun}"))),
        });
        // A log scale cannot show zero, so the line is interrupted at a month with nothing new.
        Series {
            name: format!("{noun}s"),
            style: SeriesStyle::Nth(n),
            longest_step: 1.0,
            points: points.collect(),
        }
    });
    let note = match outliers.last() {
        Some(last) => format!("figure 3.12; not shown: a few outlying dates up to {}", last.month),
        None => "figure 3.12".into(),
    };
    let (x, y) = (("month", Scale::Months), ("first seen (log)", Scale::Log));
    (!months.is_empty()).then(|| Plot::new("new each month", &note, x, y, series.collect()))
}

/// The number of leading months to leave out as wrongly dated: those that lie years before the rest and hold under 1%
/// of the new users, links and tags. Real data has such dates, mostly 1970, and they would squeeze the rest of the
/// plot.
fn outliers(months: &[Month]) -> usize {
    let arrivals = |month: &Month| month.users + month.links + month.tags;
    let all: usize = months.iter().map(arrivals).sum();
    let (mut so_far, mut outliers) = (0, 0);
    for (at, pair) in months.windows(2).enumerate() {
        so_far += arrivals(&pair[0]);
        if so_far * 100 < all && month_number(&pair[1]) - month_number(&pair[0]) >= OUTLIER_GAP {
            outliers = at + 1;
        }
    }
    outliers
}

fn month_number(month: &Month) -> f64 {
    let (year, month) = month.month.rsplit_once('-').unwrap_or_default();
    (year.parse::<f64>().unwrap_or(0.0) * 12.0 + month.parse::<f64>().unwrap_or(1.0) - 1.0).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_few_early_arrivals_count_as_strays() {
        let month = |month: &str, links| Month { month: month.into(), users: 0, links, tags: 0 };
        assert_eq!(
            outliers(&[month("1956-12", 1), month("1970-01", 2), month("2005-08", 1), month("2005-09", 900)]),
            2
        );
        assert_eq!(outliers(&[month("1999-01", 300), month("2005-08", 600)]), 0);
    }
}
