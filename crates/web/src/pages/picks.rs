//! A list of recommendations, with the controls that change it.

use askama::Template;
use tagcube_recommender::Profile;

use super::items::LinkItem;
use crate::address;
use crate::query::ranking::{Ranking, SLIDER_RANKER};
use crate::server::{Problem, Visit};

const USUAL_LENGTH: usize = 15;

const RANKERS: [(&str, &str); 8] = [
    ("blend", "blend: every signal"),
    ("uthu", "uthu: like-minded people"),
    ("utu", "utu: people with the same tags"),
    ("uhu", "uhu: people with the same links"),
    ("uth", "uth: links with the same tags"),
    ("hyper", "hyper: unlikely overlaps"),
    ("hyper:by=tags", "hyper, interest by interest"),
    ("popular", "popular: the most saved"),
];

const PERIODS: [(&str, &str); 5] =
    [("", "any time"), ("1d", "past day"), ("7d", "past week"), ("1mo", "past month"), ("1y", "past year")];

/// Whom the list is for, which decides what can be changed.
pub enum Subject<'a> {
    User(&'a str),
    /// As typed.
    Tags(&'a str),
    /// It is gone after this answer, so nothing can be changed.
    Upload,
}

struct Choice {
    value: String,
    label: String,
    is_chosen: bool,
}

#[derive(Template)]
#[template(path = "pages/picks.html")]
pub struct Picks<'a> {
    subject: Subject<'a>,
    ranked: Vec<LinkItem>,
    /// Popular links that only fill the list.
    filler: Vec<LinkItem>,
    rankers: Vec<Choice>,
    periods: Vec<Choice>,
    since: &'a str,
    /// Where the slider stands, if its ranker is the one in use.
    tag_weight: Option<&'a str>,
    pub feed: Option<String>,
}

impl<'a> Picks<'a> {
    pub fn new(visit: &'a Visit, subject: Subject<'a>, profile: &Profile) -> Result<Self, Problem> {
        let ranking = Ranking::read(visit, USUAL_LENGTH)?;
        let (mut ranked, mut filler) = (Vec::new(), Vec::new());
        for pick in ranking.list(visit, profile)? {
            match pick.score > 0.0 {
                true => ranked.push(LinkItem { remark: pick.why, ..LinkItem::of(visit, pick.link) }),
                false => filler.push(LinkItem::of(visit, pick.link)),
            }
        }
        let ranker = ranking.ranker.to_string();
        let since = visit.params.get("since").unwrap_or_default();
        let tag_weight = visit.params.get("tag_weight").or((ranker == SLIDER_RANKER).then_some("0.5"));
        let feed = match subject {
            Subject::User(name) => Some(address::named("feed", name)),
            Subject::Tags(tags) => Some(address::with("/feed".into(), "tags", tags)),
            Subject::Upload => None,
        };
        Ok(Self {
            subject,
            ranked,
            filler,
            rankers: choices(&RANKERS, if tag_weight.is_some() { SLIDER_RANKER } else { &ranker }),
            periods: choices(&PERIODS, since),
            since,
            tag_weight,
            feed: feed.map(|feed| with_settings(visit, feed)),
        })
    }
}

/// The address with the visit's own choice of ranker and period.
pub fn with_settings(visit: &Visit, address: String) -> String {
    let add = |address, key| address::with(address, key, visit.params.get(key).unwrap_or_default());
    ["ranker", "tag_weight", "since"].into_iter().fold(address, add)
}

/// A choice that was written into the address joins the usual ones.
fn choices(usual: &[(&str, &str)], chosen: &str) -> Vec<Choice> {
    let written = usual.iter().all(|&(value, _)| value != chosen).then_some((chosen, chosen));
    let choice = |(value, label): (&str, &str)| Choice {
        value: value.into(),
        label: label.into(),
        is_chosen: value == chosen,
    };
    usual.iter().copied().chain(written).map(choice).collect()
}
