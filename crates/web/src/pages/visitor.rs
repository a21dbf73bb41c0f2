//! Recommendations for a newcomer, from typed tags or an uploaded export.

use askama::Template;
use axum::http::StatusCode;
use axum::http::header::CACHE_CONTROL;
use axum::response::IntoResponse;
use itertools::Itertools;
use tagcube_query::{Coverage, Kind, TypedTags};

use super::items::{Anchor, similar_people};
use super::recommendations::{Recipient, Recommendations};
use crate::context::{Context, Reply};
use crate::form::FILE_FIELD;
use crate::problem::Problem;
use crate::upload::Bookmarks;
use crate::wording::{clipped, counted, grouped};

const PEOPLE_SHOWN: usize = 8;
/// How many unknown tags get spelling suggestions. Each one costs a search through all tags.
const TAGS_CORRECTED: usize = 3;

const EXPIRED: &str = "an upload is kept for at most an hour, and only for the browser that sent it, which must accept \
    cookies. Choose the file again to get your links back";

#[derive(Template)]
#[template(path = "pages/visitor.html")]
struct VisitorPage<'a> {
    /// A sentence on how the tags or the uploaded file were understood.
    about: String,
    /// Spelling suggestions for the typed tags that nobody uses.
    corrections: Vec<Anchor>,
    typed: &'a str,
    picks: Recommendations<'a>,
    people: Vec<Anchor>,
}

/// Keeps an export's bookmarks, and redirects to their recommendations.
pub fn upload(context @ Context { view, location, client, shared, .. }: &Context) -> Reply {
    let bookmarks =
        Bookmarks::of(context.upload.as_ref().ok_or_else(|| Problem::invalid("send a bookmark export"))?)?;
    let bytes = bookmarks.bytes();
    let ticket = shared.uploads.put(client, bookmarks, bytes, view.now)?;
    let result = location.without("tags page").with("upload", &ticket.id);
    Ok((ticket.cookie, context.redirect(&result.to_string())?).into_response())
}

pub fn page(context @ Context { view, params, location, client, shared, .. }: &Context) -> Reply {
    let asks_for_file =
        |status, message: &str| Problem { field: Some(FILE_FIELD), ..Problem::new(status, message) };
    if let Some(rejection) = context.rejection() {
        return Err(asks_for_file(rejection.status, &rejection.message));
    }
    let (typed, mut corrections) = (params.text("tags"), Vec::new());
    let (picks, about, user) = match params.get("upload") {
        Some(id) => {
            let bookmarks = shared
                .uploads
                .get(client, id, view.now)
                .ok_or_else(|| asks_for_file(StatusCode::GONE, EXPIRED))?;
            let user = view.owner_of(bookmarks.records.clone())?;
            let picks = Recommendations::new(context, Recipient::Upload, &user)?;
            let about = about_upload(&bookmarks.file_name, view.coverage(&user, &picks.reasons()));
            (picks, about, user)
        }
        None if typed.is_empty() => return super::home::page(context),
        None => {
            let tags = view.typed_tags(&[typed.into()], false).map_err(Problem::in_field("tags"))?;
            for wrong in tags.unknown.iter().take(TAGS_CORRECTED) {
                let nearest = view.nearest_names(Kind::Tag, wrong);
                corrections
                    .extend(nearest.iter().map(|right| Anchor::corrected_tag(location, typed, wrong, right)));
            }
            (Recommendations::new(context, Recipient::Tags(typed), &tags.user)?, about_tags(&tags), tags.user)
        }
    };
    let mut people = similar_people(view, &user, Kind::Tag, PEOPLE_SHOWN)?;
    if people.is_empty() {
        // A browser's export has no tags, so fall back to shared links.
        people = similar_people(view, &user, Kind::Link, PEOPLE_SHOWN)?;
    }
    let page = VisitorPage { about, corrections, typed, picks, people };
    // The reasons quote the uploaded bookmarks, so the browser must not write the page to its cache.
    let cache = params.get("upload").map(|_| [(CACHE_CONTROL, "no-store")]);
    Ok((cache, context.page_with_feed("Links for you", &page, page.picks.feed.as_deref())?).into_response())
}

fn about_upload(name: &str, Coverage { posts, by_link, by_tag, by_words, matched }: Coverage) -> String {
    let ways = [(by_link, "by link"), (by_tag, "by tag"), (by_words, "by title, folder or site")];
    let ways = ways.iter().filter(|(count, _)| *count > 0);
    let found = match matched {
        0 => "none matched anything here".to_owned(),
        _ => format!(
            "{} matched: {}",
            grouped(matched),
            ways.map(|(n, way)| format!("{} {way}", grouped(n))).join("; ")
        ),
    };
    format!(
        "Of {} in {name}, {found}. They are kept in memory for an hour, for this browser alone.",
        counted(posts, "bookmark")
    )
}

fn about_tags(TypedTags { known, unknown, .. }: &TypedTags) -> String {
    let about = format!("For someone who likes {}.", clipped(&known.join(", "), 200));
    match unknown.is_empty() {
        true => about,
        false => format!("{about} Nobody here uses {}.", clipped(&unknown.join(" or "), 200)),
    }
}
