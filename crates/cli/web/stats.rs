//! `tagcube stats`.

use std::path::{Path, PathBuf};

use tagcube_query::{Freshness, Question, Statistics, Stats};

use crate::context::Context;
use crate::dataset::{filled, note_hidden};
use crate::exit::Usage;
use crate::output::{Cell, Format, Report, write_document};
use crate::ui::count;

/// Show statistics: counts, distributions, popular links and tags, and growth
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube stats
  tagcube stats --html stats.html
  tagcube stats --format json")]
pub struct StatsArgs {
    /// Also write a page of plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl StatsArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let print: fn(&Stats) -> anyhow::Result<()> = match context.format {
            Format::Table => print_tables,
            Format::Json => |stats| write_document(None, serde_json::to_string_pretty(stats)? + "\n"),
            Format::Csv => |stats| write_document(None, one_row(stats)),
            Format::Atom => Err(Usage::no_feed())?,
        };
        let view = filled(context, context.view(Freshness::Current)?)?;
        let stats = Statistics {}.answer(&view)?;
        if let Some(file) = &self.html {
            context.share_output();
            write_document(Some(file), tagcube_web::stats_page(stats))?;
        }
        if self.html.as_deref() != Some(Path::new("-")) {
            print(stats)?;
        }
        note_hidden(context, None)
    }
}

/// A CSV header and one row of figures, so that the rows of several data sets can be joined into one table.
fn one_row(stats: &Stats) -> String {
    let mut fields: Vec<(String, f64)> = vec![
        ("users".into(), stats.users as f64),
        ("links".into(), stats.links as f64),
        ("tags".into(), stats.tags as f64),
        ("posts".into(), stats.posts as f64),
        ("assignments".into(), stats.assignments as f64),
        ("density".into(), stats.density),
        ("shared_links".into(), stats.shared_links),
        ("shared_per_user".into(), stats.shared_per_user),
    ];
    for spread in &stats.distributions {
        let figures = [
            ("min", spread.min as f64),
            ("max", spread.max as f64),
            ("mean", spread.mean),
            ("deviation", spread.deviation),
        ];
        fields.extend(figures.map(|(figure, value)| (format!("{}_{figure}", spread.name), value)));
    }
    let (names, values): (Vec<String>, Vec<String>) =
        fields.into_iter().map(|(name, value)| (name, value.to_string())).unzip();
    format!("{}\n{}\n", names.join(","), values.join(","))
}

fn print_tables(stats: &Stats) -> anyhow::Result<()> {
    let counts = [
        count(stats.users, "user"),
        count(stats.links, "link"),
        count(stats.tags, "tag"),
        count(stats.posts, "post"),
        count(stats.assignments, "assignment"),
    ];
    print_line(&format!(
        "{}\nDensity of the cube: {:.2e}\nLinks that two or more users saved: {:.1}%\n\
         Mean share of a user's links that someone else saved: {:.1}%",
        counts.join(", "),
        stats.density,
        100.0 * stats.shared_links,
        100.0 * stats.shared_per_user
    ))?;
    let number = |count: usize| Cell::Count(count as u64);
    let names: Vec<String> = stats.distributions.iter().map(|spread| spread.name.replace('_', " ")).collect();
    let spreads = stats.distributions.iter().zip(&names).map(|(spread, name)| {
        let [mean, deviation] = [spread.mean, spread.deviation].map(|value| Cell::Number(value as f32));
        [Cell::Text(name), number(spread.min), number(spread.max), mean, deviation]
    });
    print_table("Spread", &["count", "min", "max", "mean", "deviation"], spreads)?;
    let links = stats
        .popular_links
        .iter()
        .map(|row| [number(row.users), Cell::Text(&row.link), Cell::Text(&row.title)]);
    print_table("Most popular links", &["users", "link", "title"], links)?;
    let tags = stats.popular_tags.iter().map(|row| [number(row.users), Cell::Text(&row.tag)]);
    print_table("Most popular tags", &["users", "tag"], tags)?;
    let pairs = (stats.popular_pairs.iter())
        .map(|row| [number(row.users), Cell::Text(&row.tag), Cell::Text(&row.link), Cell::Text(&row.title)]);
    print_table("Most popular link-tag pairs", &["users", "tag", "link", "title"], pairs)?;
    let widest = stats.widest_tags.iter().map(|row| [number(row.links), Cell::Text(&row.tag)]);
    print_table("Tags on the most links", &["links", "tag"], widest)?;
    let months = stats
        .months
        .iter()
        .map(|new| [Cell::Text(&new.month), number(new.users), number(new.links), number(new.tags)]);
    print_table("New each month", &["month", "users", "links", "tags"], months)
}

/// Prints nothing if there are no rows.
fn print_table<'a, const N: usize>(
    heading: &str,
    columns: &'static [&'static str; N],
    mut rows: impl ExactSizeIterator<Item = [Cell<'a>; N]>,
) -> anyhow::Result<()> {
    if rows.len() == 0 {
        return Ok(());
    }
    print_line(&format!("\n{heading}"))?;
    let mut report = Report::open(Format::Table, columns, None)?;
    rows.try_for_each(|row| report.push(&row))?;
    report.finish()
}

fn print_line(text: &str) -> anyhow::Result<()> {
    write_document(None, format!("{text}\n"))
}
