//! The flags and the output that the crawling commands share.

use std::time::Duration;

use serde::Serialize;
use tagcube_service::{Budget, CrawlOptions};

use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::{Format, Report};
use crate::signals::stop_on_signal;

#[derive(clap::Args)]
pub struct Scope {
    /// Keep running until stopped, and wait out every backoff
    #[arg(long)]
    watch: bool,
    /// Crawl only this source
    #[arg(long, value_name = "NAME")]
    pub source: Option<String>,
    /// Stop after this long, such as 50m. The next run continues from there
    #[arg(long, value_name = "D", value_parser = tagcube_posts::parse_duration)]
    max_time: Option<Duration>,
    /// Stop after this many requests, including those for robots.txt
    #[arg(long, value_name = "N")]
    max_requests: Option<u64>,
}

impl Scope {
    /// Also makes Ctrl-C and SIGTERM stop the crawl cleanly.
    pub fn options(self, context: &Context) -> anyhow::Result<CrawlOptions> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        let budget = stop_on_signal(Budget::new(self.max_time, self.max_requests))?;
        Ok(CrawlOptions { watch: self.watch, source: self.source, budget })
    }
}

/// Prints a job's rows as JSON or CSV. There is no table, because the job's notes have said the same.
pub fn finish<Row: Serialize + Default>(
    context: &Context,
    (exit, rows): (Exit, Vec<Row>),
) -> anyhow::Result<Exit> {
    if context.format != Format::Table && !rows.is_empty() {
        Report::print(context.format, rows)?;
    }
    Ok(exit)
}
