//! A list of recommendations, with the controls that change it.

use askama::Template;
use tagcube_query::{Recommend, User};

use super::items::LinkItem;
use crate::problem::Problem;
use crate::visit::Visit;
use crate::{address, params};

/// The ranker that the slider sets.
const SLIDER_RANKER: &str = "uthu";

const RANKERS: [(&str, &str); 8] = [
    ("blend", "best overall"),
    ("uthu", "like-minded people"),
    ("utu", "people with the same tags"),
    ("uhu", "people with the same links"),
    ("uth", "links with the same tags"),
    ("hyper", "surprising overlaps"),
    ("hyper:by=tags", "overlaps within each interest"),
    ("popular", "the most saved"),
];

const PERIODS: [(&str, &str); 5] =
    [("", "any time"), ("1d", "past day"), ("7d", "past week"), ("1mo", "past month"), ("1y", "past year")];

/// Whom the list is for, which decides what can be changed.
pub enum Recipient<'a> {
    User(&'a str),
    /// As typed.
    Tags(&'a str),
    /// The page carries its bookmarks, unless there are too many.
    Upload {
        name: &'a str,
        packed: Option<String>,
    },
}

struct Choice {
    value: String,
    label: String,
    is_chosen: bool,
}

#[derive(Template)]
#[template(path = "pages/recommendations.html")]
pub struct Recommendations<'a> {
    recipient: Recipient<'a>,
    ranked: Vec<LinkItem>,
    /// Popular links that only fill the list.
    filler: Vec<LinkItem>,
    rankers: Vec<Choice>,
    periods: Vec<Choice>,
    since: &'a str,
    /// Where the slider stands, if its ranker is the one in use.
    tag_weight: Option<&'a str>,
    about: &'a str,
    /// The page's number, and whether there may be another.
    number: usize,
    has_next: bool,
    /// The first page's address, if it has one.
    address: Option<String>,
    pub feed: Option<String>,
}

impl<'a> Recommendations<'a> {
    pub fn new(
        visit @ Visit { view, .. }: &'a Visit,
        recipient: Recipient<'a>,
        user: &User,
    ) -> Result<Self, Problem> {
        let (mut ranked, mut filler) = (Vec::new(), Vec::new());
        let request = request(visit, "15")?;
        for row in request.prepare(view)?.list(user) {
            match row.score > 0.0 {
                true => ranked.push(LinkItem { remark: row.why, ..LinkItem::of(view, row.id) }),
                false => filler.push(LinkItem::of(view, row.id)),
            }
        }
        let ranker = visit.params.get("ranker").unwrap_or(RANKERS[0].0);
        let since = visit.params.get("since").unwrap_or_default();
        let tag_weight = slider(visit).or((ranker == SLIDER_RANKER).then_some("0.5"));
        let addresses = match recipient {
            Recipient::User(name) => Some(["feed", "user"].map(|page| address::named(page, name))),
            Recipient::Tags(tags) => {
                Some(["/feed", "/recommend"].map(|page| address::with(page.into(), "tags", tags)))
            }
            Recipient::Upload { .. } => None,
        };
        let (feed, page): (Option<String>, _) =
            addresses.map(|addresses| addresses.map(|address| with_settings(visit, address)).into()).unzip();
        // A feed reader has no cookie, and without a public post there is no such person for it.
        let feed =
            feed.filter(|_| !matches!(recipient, Recipient::User(name) if view.indexed_user(name).is_none()));
        let (number, may_go_on) = request.position();
        Ok(Self {
            about: visit.params.get("about").unwrap_or_default(),
            number,
            has_next: may_go_on && ranked.len() + filler.len() == request.n.0,
            address: page.map(|page| address::with(page, "n", visit.params.get("n").unwrap_or_default())),
            recipient,
            ranked,
            filler,
            rankers: choices(&RANKERS, if tag_weight.is_some() { SLIDER_RANKER } else { ranker }),
            periods: choices(&PERIODS, since),
            since,
            tag_weight,
            feed,
        })
    }

    pub fn reasons(&self) -> Vec<&str> {
        self.ranked.iter().map(|item| item.remark.as_str()).collect()
    }

    fn has_controls(&self) -> bool {
        !matches!(self.recipient, Recipient::Upload { packed: None, .. })
    }
}

/// Where the slider stands, unless another ranker has been chosen since.
fn slider(Visit { params, .. }: &Visit) -> Option<&str> {
    params.get("tag_weight").filter(|_| params.get("ranker").is_none_or(|ranker| ranker == SLIDER_RANKER))
}

/// From the parameters `ranker`, `since`, `about`, `n` and `page`, and the slider's `tag_weight`.
pub fn request(visit: &Visit, usual_length: &str) -> Result<Recommend, Problem> {
    let get = |key, usual| (key, visit.params.get(key).unwrap_or(usual));
    let slider = slider(visit).map(|weight| format!("{SLIDER_RANKER}:tag_weight={weight}"));
    let ranker = slider.as_deref().map_or(get("ranker", ""), |ranker| ("ranker", ranker));
    params::parse(
        [ranker, get("since", ""), get("about", ""), get("n", usual_length), get("page", "")].into_iter(),
    )
}

/// The address with the visit's own choice of ranker, period and topic.
pub fn with_settings(visit: &Visit, address: String) -> String {
    let add = |address, key| address::with(address, key, visit.params.get(key).unwrap_or_default());
    ["ranker", "tag_weight", "since", "about"].into_iter().fold(address, add)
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
