//! Recommendations for a newcomer, from typed tags or an uploaded export.

use askama::Template;
use itertools::Itertools;
use tagcube_query::{Coverage, Kind, TypedTags};

use super::items::{Anchor, similar_people};
use super::recommendations::{Recipient, Recommendations};
use crate::context::{Context, Reply};
use crate::upload::packed;
use crate::wording::{clipped, counted, grouped};

const PEOPLE_SHOWN: usize = 8;
/// How many unknown tags get spelling suggestions. Each one costs a search through all tags.
const TAGS_CORRECTED: usize = 3;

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

pub fn page(context @ Context { view, params, .. }: &Context) -> Reply {
    let (typed, mut corrections) = (params.text("tags"), Vec::new());
    let (picks, about, user) = match &context.upload {
        Some(upload) => {
            let (records, name) = (upload.records()?, params.get("file").unwrap_or(&upload.name));
            let recipient = Recipient::Upload { name, packed: packed(&records) };
            let user = view.owner_of(records)?;
            let picks = Recommendations::new(context, recipient, &user)?;
            let about = about_upload(&clipped(name, 100), view.coverage(&user, &picks.reasons()));
            (picks, about, user)
        }
        None if typed.is_empty() => return super::home::page(context),
        None => {
            let tags = view.typed_tags(&[typed.into()], false)?;
            for wrong in tags.unknown.iter().take(TAGS_CORRECTED) {
                let nearest = view.nearest_names(Kind::Tag, wrong);
                corrections.extend(nearest.iter().map(|right| Anchor::corrected_tag(typed, wrong, right)));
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
    context.page_with_feed("Links for you", &page, page.picks.feed.as_deref())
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
    format!("Of {} in {name}, {found}. Nothing was stored.", counted(posts, "bookmark"))
}

fn about_tags(TypedTags { known, unknown, .. }: &TypedTags) -> String {
    let about = format!("For someone who likes {}.", clipped(&known.join(", "), 200));
    match unknown.is_empty() {
        true => about,
        false => format!("{about} Nobody here uses {}.", clipped(&unknown.join(" or "), 200)),
    }
}
