//! The JSON API, which docs/api.md describes.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tagcube_query::{
    AboutLink, AboutTag, DAILY_LINKS, Length, Popular, PostsOf, Question, Recent, Recommend, Search, Similar,
    Statistics, SuggestTags,
};

use crate::pages::today::open_inbox;
use crate::problem::Problem;
use crate::visit::{Handler, Reply, Visit};

pub const ENDPOINTS: &[(&str, Handler)] = &[
    ("/api", |visit| {
        Reply::json(&Vec::from_iter(
            ENDPOINTS[1..].iter().map(|(path, _)| [visit.admitted.root.folder(), path].concat()),
        ))
    }),
    ("/api/recommend", answer::<Recommend>),
    ("/api/today", today),
    ("/api/similar", answer::<Similar>),
    ("/api/suggest-tags", answer::<SuggestTags>),
    ("/api/search", answer::<Search>),
    ("/api/popular", answer::<Popular>),
    ("/api/recent", answer::<Recent>),
    ("/api/posts", answer::<PostsOf>),
    ("/api/tag", answer::<AboutTag>),
    ("/api/link", answer::<AboutLink>),
    ("/api/stats", answer::<Statistics>),
    ("/api/status", |visit| {
        Reply::json(&Vec::from_iter(
            visit.health()?.iter().filter(|part| ["source", "account"].contains(&part.part)),
        ))
    }),
];

fn answer<Q: Question + DeserializeOwned>(visit: &Visit) -> Result<Reply, Problem> {
    Reply::json(&visit.params.parse::<Q>()?.answer(&visit.view)?)
}

fn today(visit: &Visit) -> Result<Reply, Problem> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Today {
        n: Option<Length>,
    }
    let (Today { n }, inbox) = (visit.params.parse()?, open_inbox(visit)?);
    inbox.draw_first(n.map_or(DAILY_LINKS, |n| n.0))?;
    Reply::json(&Vec::from_iter(inbox.list()?.into_iter().take(n.map_or(usize::MAX, |n| n.0))))
}

pub fn recommend_for_upload(visit: &Visit) -> Result<Reply, Problem> {
    let request: Recommend = visit.params.parse()?;
    let (Some(upload), None, []) = (&visit.upload, &request.user, &request.tags[..]) else {
        return Err(Problem::invalid("give one of `user`, `tags`, or a POST of a bookmark export"));
    };
    Reply::json(&request.prepare(&visit.view)?.list(&visit.view.owner_of(upload.records()?)?))
}

pub fn failure(problem: &Problem) -> Reply {
    let nearest = problem.unknown.as_ref().map_or(&[][..], |unknown| &unknown.nearest);
    Reply::Json(json!({ "error": problem.message, "nearest": nearest }).to_string())
}
