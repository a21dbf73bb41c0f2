//! `/healthz` and `/metrics`, which docs/operating.md describes.

use std::fmt::{Display, Write};
use std::sync::atomic::Ordering;

use axum::http::StatusCode;
use tagcube_query::{Health, Time};

use crate::problem::Problem;
use crate::visit::{Reply, Visit};

pub fn health(visit: &Visit) -> Result<Reply, Problem> {
    let parts = visit.health()?;
    let status =
        if parts.iter().all(|part| part.healthy) { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let body = serde_json::to_string(&parts).map_err(Problem::internal)? + "\n";
    Ok(Reply::Text { status, content_type: "application/json", body })
}

/// In Prometheus's text format.
pub fn metrics(visit: &Visit) -> Result<Reply, Problem> {
    let (parts, counts, mut out) = (visit.health()?, visit.view.counts(), Exposition::default());
    // The config allows no name that would need escaping.
    let labels = |part: &Health| format!("part=\"{}\",name=\"{}\"", part.part, part.source);
    let seconds = |time: fn(&Health) -> Option<Time>| {
        parts.iter().filter_map(move |part| Some((labels(part), time(part)?.0)))
    };
    let sources = || parts.iter().filter(|part| part.part == "source");

    let healthy = parts.iter().map(|part| (labels(part), u8::from(part.healthy)));
    out.add("healthy", "Whether a source, an account or the index is healthy and fresh.", healthy);
    let states = parts.iter().map(|part| (format!("{},state=\"{}\"", labels(part), part.state), 1));
    out.add("state", "1 for the state that it is in.", states);
    out.add("last_success_timestamp_seconds", "When it last succeeded.", seconds(|part| part.last_success));
    out.add("last_new_timestamp_seconds", "When it last gave a new post.", seconds(|part| part.last_new));
    out.add(
        "wait_until_timestamp_seconds",
        "When its host may be asked again.",
        seconds(|part| part.wait_until),
    );
    out.add(
        "profiles_known",
        "The people whom a source knows.",
        sources().map(|part| (labels(part), part.names)),
    );
    out.add(
        "profiles_read",
        "Those who were read to the end.",
        sources().map(|part| (labels(part), part.read)),
    );
    out.add(
        "profiles_failed",
        "Those whose last visit failed.",
        sources().map(|part| (labels(part), part.failed)),
    );
    out.add("profiles_due", "Those who wait for a visit.", sources().map(|part| (labels(part), part.due)));
    for (what, count) in
        [("users", counts.users), ("links", counts.links), ("tags", counts.tags), ("posts", counts.posts)]
    {
        out.add(&format!("index_{what}"), &format!("The {what} in the index."), [(String::new(), count)]);
    }
    let responses = (1..).zip(&visit.counters.responses).skip(1);
    let responses =
        responses.map(|(class, count)| (format!("status=\"{class}xx\""), count.load(Ordering::Relaxed)));
    out.add(
        "http_responses_total",
        "Responses since the server started, without those to monitors.",
        responses,
    );
    Ok(Reply::Text {
        status: StatusCode::OK,
        content_type: "text/plain; version=0.0.4; charset=utf-8",
        body: out.0,
    })
}

#[derive(Default)]
struct Exposition(String);

impl Exposition {
    /// Each sample is its labels and its value.
    fn add(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (String, impl Display)>) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(self.0, "# HELP tagcube_{name} {help}\n# TYPE tagcube_{name} {kind}");
        for (labels, value) in samples {
            let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
            let _ = writeln!(self.0, "tagcube_{name}{labels} {value}");
        }
    }
}
