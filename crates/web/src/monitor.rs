//! `/healthz` and `/metrics`, which docs/operating.md describes.

use std::fmt::{Display, Write};
use std::sync::atomic::Ordering;

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use tagcube_query::Health;

use crate::context::{Context, Reply, json};

/// A gauge's name, its help text, and its value for a part. A part without a value has no sample.
type Gauge = (&'static str, &'static str, fn(&Health) -> Option<i64>);

const PART_GAUGES: [Gauge; 4] = [
    ("healthy", "1 if the source, account or index is healthy and up to date.", |part| {
        Some(part.healthy.into())
    }),
    ("last_success_timestamp_seconds", "Time of the last success.", |part| Some(part.last_success?.0)),
    ("last_new_timestamp_seconds", "Time when a new post last arrived.", |part| Some(part.last_new?.0)),
    ("wait_until_timestamp_seconds", "Time when requests may resume.", |part| Some(part.wait_until?.0)),
];

const SOURCE_GAUGES: [Gauge; 4] = [
    ("profiles_known", "Profiles known to the source.", |part| part.names.try_into().ok()),
    ("profiles_read", "Profiles that were read completely.", |part| part.read.try_into().ok()),
    ("profiles_failed", "Profiles whose last fetch failed.", |part| part.failed.try_into().ok()),
    ("profiles_due", "Profiles that are due to be fetched.", |part| part.due.try_into().ok()),
];

pub fn health(context: &Context) -> Reply {
    let parts = context.health()?;
    let status =
        if parts.iter().all(|part| part.healthy) { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    Ok((status, [(CACHE_CONTROL, "no-store")], json(&parts)?).into_response())
}

/// Serves the metrics in Prometheus's text format.
pub fn metrics(context: &Context) -> Reply {
    let (parts, counts, mut out) = (context.health()?, context.view.counts(), Exposition::default());
    // Label values need no escaping, because the config restricts the names of sources and accounts.
    let labels = |part: &Health| format!("part=\"{}\",name=\"{}\"", part.part, part.source);
    let sources = Vec::from_iter(parts.iter().filter(|part| part.part == "source").cloned());
    for (gauges, parts) in [(PART_GAUGES, &parts), (SOURCE_GAUGES, &sources)] {
        for (name, help, value) in gauges {
            out.add(name, help, parts.iter().filter_map(|part| Some((labels(part), value(part)?))));
        }
    }
    let states = parts.iter().map(|part| (format!("{},state=\"{}\"", labels(part), part.state), 1));
    out.add("state", "Always 1. The label holds the current state.", states);
    for (what, count) in
        [("users", counts.users), ("links", counts.links), ("tags", counts.tags), ("posts", counts.posts)]
    {
        out.add(&format!("index_{what}"), &format!("The {what} in the index."), [(String::new(), count)]);
    }
    let responses = (1..).zip(&context.shared.responses).skip(1);
    let responses =
        responses.map(|(class, count)| (format!("status=\"{class}xx\""), count.load(Ordering::Relaxed)));
    out.add("http_responses_total", "Responses since the start, excluding /healthz and /metrics.", responses);
    let headers = [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8"), (CACHE_CONTROL, "no-store")];
    Ok((headers, out.0).into_response())
}

#[derive(Default)]
struct Exposition(String);

impl Exposition {
    /// Writes one metric. Each sample is a pair of its formatted labels and its value.
    fn add(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (String, impl Display)>) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(self.0, "# HELP tagcube_{name} {help}\n# TYPE tagcube_{name} {kind}");
        for (labels, value) in samples {
            let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
            let _ = writeln!(self.0, "tagcube_{name}{labels} {value}");
        }
    }
}
