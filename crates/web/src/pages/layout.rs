//! What stands around every page, and the page for a failure.

use askama::Template;
use tagcube_query::Viewer;

use super::items::Anchor;
use crate::address;
use crate::problem::Problem;
use crate::visit::{Reply, Visit};
use crate::wording::{clipped, sentence};

#[derive(Template)]
#[template(path = "pages/layout.html")]
struct Layout<'a> {
    title: &'a str,
    body: &'a str,
    feed: Option<String>,
    is_signed_in: bool,
    me: Option<Anchor>,
    query: &'a str,
    resumes_in: Option<&'a str>,
    /// `member`, `visitor`, or `unknown` if the request was turned away before that was asked.
    viewer: &'a str,
}

/// `visit` is `None` for a request that was turned away before it became one. `resumes_in` is the server's folder, if a
/// browser that has a session may load the page again under that session's path.
pub fn around(
    title: &str,
    body: &str,
    feed: Option<String>,
    visit: Option<&Visit>,
    resumes_in: Option<&str>,
) -> String {
    let viewer = visit.map_or(&Viewer::Visitor, |visit| visit.view.viewer());
    let query = visit.and_then(|visit| visit.params.get("q")).unwrap_or_default();
    let (is_signed_in, me) = (*viewer != Viewer::Visitor, viewer.name().map(Anchor::user));
    let viewer = visit.map_or("unknown", |_| if is_signed_in { "member" } else { "visitor" });
    Layout { title: &clipped(title, 100), body, feed, is_signed_in, me, query, resumes_in, viewer }
        .to_string()
}

#[derive(Template)]
#[template(path = "pages/failure.html")]
struct Failure<'a> {
    heading: &'a str,
    message: String,
    nearest: Vec<Anchor>,
    search: Option<String>,
    offers_upload: bool,
}

pub fn failure(problem: &Problem, visit: Option<&Visit>) -> Reply {
    let heading = match problem.status.as_u16() {
        401 => "A key is needed",
        403 => "Not from here",
        404 => "Not found",
        409 => "Whose links?",
        503 => "One moment",
        500.. => "Something broke",
        _ => "That did not work",
    };
    let unknown = problem.unknown.as_ref();
    let typed_tags = visit.and_then(|visit| visit.params.get("tags"));
    let nearest = unknown.into_iter().flat_map(|unknown| {
        unknown.nearest.iter().map(move |name| match typed_tags {
            Some(typed) => Anchor::corrected_tag(typed, &unknown.name, name),
            None => Anchor::new(name, address::named(unknown.kind.name(), name)),
        })
    });
    let search = unknown.map(|unknown| {
        address::with("/search".into(), "q", clipped(&unknown.name, 200).trim_end_matches('…'))
    });
    let (message, offers_upload) =
        (sentence(&problem.message), matches!(problem.status.as_u16(), 408 | 413 | 422));
    Reply::page(heading, &Failure { heading, message, nearest: nearest.collect(), search, offers_upload })
}
