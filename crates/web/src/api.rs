//! The JSON API, which docs/api.md describes.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tagcube_query::{
    AboutLink, AboutTag, DAILY_LINKS, Duplicates, Length, LinkReport, Popular, PostsOf, Question, Recent,
    Recommend, Search, Similar, Statistics, SuggestTags,
};

use crate::context::{Context, Handler, Reply, json};
use crate::pages::today::open_inbox;
use crate::pages::{follows, interests};
use crate::problem::Problem;

pub const ENDPOINTS: &[(&str, Handler)] = &[
    ("/api", index),
    ("/api/recommend", answer::<Recommend>),
    ("/api/today", today),
    ("/api/follows", follows::api_list),
    ("/api/interests", interests::api),
    ("/api/check", answer::<LinkReport>),
    ("/api/duplicates", answer::<Duplicates>),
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

fn index(context: &Context) -> Reply {
    json(&Vec::from_iter(
        ENDPOINTS[1..].iter().map(|(path, _)| [context.client.root.folder(), path].concat()),
    ))
}

fn status(context: &Context) -> Reply {
    json(&Vec::from_iter(context.health()?.iter().filter(|part| ["source", "account"].contains(&part.part))))
}

fn answer<Q: Question + DeserializeOwned>(context: &Context) -> Reply {
    json(&context.params.parse::<Q>()?.answer(&context.view)?)
}

fn today(context: &Context) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Today {
        n: Option<Length>,
    }
    let (Today { n }, inbox) = (context.params.parse()?, open_inbox(context)?);
    inbox.draw_first(n.map_or(DAILY_LINKS, |n| n.0))?;
    json(&inbox.first(n.map_or(usize::MAX, |n| n.0))?)
}

pub fn recommend_for_upload(context: &Context) -> Reply {
    let request: Recommend = context.params.parse()?;
    let (Some(upload), None, []) = (&context.upload, &request.user, &request.tags[..]) else {
        return Err(Problem::invalid("give one of `user`, `tags`, or a POST of a bookmark export"));
    };
    json(&request.prepare(&context.view)?.list(&context.view.owner_of(upload.records()?)?))
}

pub fn failure(problem: &Problem) -> Reply {
    let nearest = problem.unknown.as_ref().map_or(&[][..], |unknown| &unknown.nearest);
    json(&serde_json::json!({ "error": problem.message, "nearest": nearest }))
}
