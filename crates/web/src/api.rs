//! The JSON API, which docs/api.md describes.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tagcube_query::{
    AboutLink, AboutTag, DAILY_LINKS, Length, Popular, PostsOf, Question, Recent, Recommend, Search, Similar,
    Statistics, SuggestTags,
};

use crate::pages::today::open_inbox;
use crate::problem::Problem;
use crate::visit::{Handler, Reply, Visit, json};

pub const ENDPOINTS: &[(&str, Handler)] = &[
    ("/api", index),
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
    ("/api/status", status),
];

fn index(visit: &Visit) -> Reply {
    json(&Vec::from_iter(
        ENDPOINTS[1..].iter().map(|(path, _)| [visit.admitted.root.folder(), path].concat()),
    ))
}

fn status(visit: &Visit) -> Reply {
    json(&Vec::from_iter(visit.health()?.iter().filter(|part| ["source", "account"].contains(&part.part))))
}

fn answer<Q: Question + DeserializeOwned>(visit: &Visit) -> Reply {
    json(&visit.params.parse::<Q>()?.answer(&visit.view)?)
}

fn today(visit: &Visit) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Today {
        n: Option<Length>,
    }
    let (Today { n }, inbox) = (visit.params.parse()?, open_inbox(visit)?);
    inbox.draw_first(n.map_or(DAILY_LINKS, |n| n.0))?;
    json(&Vec::from_iter(inbox.list()?.into_iter().take(n.map_or(usize::MAX, |n| n.0))))
}

pub fn recommend_for_upload(visit: &Visit) -> Reply {
    let request: Recommend = visit.params.parse()?;
    let (Some(upload), None, []) = (&visit.upload, &request.user, &request.tags[..]) else {
        return Err(Problem::invalid("give one of `user`, `tags`, or a POST of a bookmark export"));
    };
    json(&request.prepare(&visit.view)?.list(&visit.view.owner_of(upload.records()?)?))
}

pub fn failure(problem: &Problem) -> Reply {
    let nearest = problem.unknown.as_ref().map_or(&[][..], |unknown| &unknown.nearest);
    json(&serde_json::json!({ "error": problem.message, "nearest": nearest }))
}
