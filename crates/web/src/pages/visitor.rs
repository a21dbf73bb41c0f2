//! Recommendations for a newcomer, from typed tags or an uploaded export.

use askama::Template;
use tagcube_recommender::{Coverage, Kind, Profile};

use super::Page;
use super::items::Anchor;
use super::picks::{Picks, Subject};
use crate::query::visitor::{TypedTags, uploaded_profile};
use crate::server::{Problem, Reply, Visit};
use crate::wording::{clipped, counted, grouped};

const PEOPLE_SHOWN: usize = 8;

#[derive(Template)]
#[template(path = "pages/visitor.html")]
struct Newcomer<'a> {
    /// What was made of the tags or the file.
    about: String,
    typed: &'a str,
    picks: Picks<'a>,
    people: Vec<Anchor>,
}

pub fn page(visit: &Visit) -> Result<Reply, Problem> {
    let typed = visit.params.get("tags").unwrap_or_default();
    let (subject, profile, about) = match &visit.upload {
        Some(upload) => {
            let profile = uploaded_profile(visit, upload)?;
            let about = about_upload(visit, &upload.name, &profile);
            (Subject::Upload, profile, about)
        }
        None if typed.is_empty() => return super::home::page(visit),
        None => {
            let tags = TypedTags::read(visit.cube(), typed)?;
            (Subject::Tags(typed), tags.any_known(visit)?, about_tags(visit, &tags))
        }
    };
    let page = Newcomer {
        about,
        typed,
        picks: Picks::new(visit, subject, &profile)?,
        people: people(visit, &profile)?,
    };
    Ok(Page::new("Links for you", &page).with_feed(page.picks.feed.clone()).into())
}

fn about_upload(visit: &Visit, name: &str, profile: &Profile) -> String {
    let Coverage { posts, by_link, by_tag, by_words, matched } = visit.edition.index.coverage(profile);
    let ways = [(by_link, "by link"), (by_tag, "by tag"), (by_words, "by title, folder or site")];
    let ways: Vec<String> = ways
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, way)| format!("{} {way}", grouped(count)))
        .collect();
    let found = match matched {
        0 => "none matched anything here".to_owned(),
        _ => format!("{} matched: {}", grouped(matched), ways.join("; ")),
    };
    format!("Of {} in {name}, {found}. Nothing was stored.", counted(posts, "bookmark"))
}

fn about_tags(visit: &Visit, tags: &TypedTags) -> String {
    let known: Vec<&str> = tags.known.iter().map(|&tag| visit.cube().name(Kind::Tag, tag)).collect();
    let about = format!("For someone who likes {}.", clipped(&known.join(", "), 200));
    match tags.unknown.is_empty() {
        true => about,
        false => format!("{about} Nobody here uses {}.", clipped(&tags.unknown.join(" or "), 200)),
    }
}

/// By tags, or by links for an export that has none.
fn people(visit: &Visit, profile: &Profile) -> Result<Vec<Anchor>, Problem> {
    for space in [Kind::Tag, Kind::Link] {
        let nearest = super::person::nearest_people(visit, profile, space, PEOPLE_SHOWN)?;
        if !nearest.is_empty() {
            return Ok(nearest);
        }
    }
    Ok(Vec::new())
}
