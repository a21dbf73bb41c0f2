//! The JSON API, which docs/api.md describes.

mod browse;
mod rank;

use serde_json::json;

pub use self::rank::recommend;
use crate::server::{Handler, Problem, Reply};

/// As on the command line.
const USUAL_LENGTH: usize = 10;

pub const ENDPOINTS: [(&str, Handler); 12] = [
    ("/api", |_| Reply::json(&ENDPOINTS[1..].iter().map(|(path, _)| path).collect::<Vec<_>>())),
    ("/api/recommend", rank::recommend),
    ("/api/similar", rank::similar),
    ("/api/suggest-tags", rank::suggest_tags),
    ("/api/search", browse::search),
    ("/api/popular", browse::popular),
    ("/api/recent", browse::recent),
    ("/api/posts", browse::posts),
    ("/api/tag", browse::tag),
    ("/api/link", browse::link),
    ("/api/stats", |visit| Reply::json(visit.edition.stats())),
    ("/api/status", |visit| Reply::json(&visit.crawl_status()?)),
];

pub fn failure(problem: &Problem) -> Reply {
    let nearest = problem.unknown.as_ref().map_or(&[][..], |unknown| &unknown.nearest);
    Reply::Json(json!({ "error": problem.message, "nearest": nearest }).to_string())
}
