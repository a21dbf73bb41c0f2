//! A list of recommendations, with the controls that change it.

use askama::Template;
use tagcube_query::{Recommend, User};

use super::items::{LinkItem, Pager};
use crate::context::Context;
use crate::problem::Problem;
use crate::{address, params};

/// The parameters that choose a list, which its feed must keep.
pub const SETTINGS: &[&str] = &["ranker", "tag_weight", "since", "about"];

/// The ranker whose `tag_weight` the slider sets.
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

/// Whom the list is for, which decides the controls that the page offers.
pub enum Recipient<'a> {
    User(&'a str),
    /// The tags as they were typed.
    Tags(&'a str),
    Upload,
}

#[derive(Template)]
#[template(path = "pages/recommendations.html")]
pub struct Recommendations<'a> {
    recipient: Recipient<'a>,
    ranked: Vec<LinkItem>,
    /// Popular links that only pad the list.
    filler: Vec<LinkItem>,
    ranker: &'a str,
    since: &'a str,
    /// The slider's position, which counts only while the slider's ranker is selected.
    tag_weight: &'a str,
    about: &'a str,
    pager: Pager,
    /// The rank of the last link, if the server's limit on paging ends the list there.
    cut_off_at: Option<usize>,
    /// The address of a feed with the same links.
    pub feed: Option<String>,
    /// Whether the list uses the viewer's private posts and feedback, so that only their own feed can match it.
    is_private: bool,
}

impl<'a> Recommendations<'a> {
    pub fn new(
        context @ Context { view, params, .. }: &'a Context,
        recipient: Recipient<'a>,
        user: &User,
    ) -> Result<Self, Problem> {
        let (mut ranked, mut filler) = (Vec::new(), Vec::new());
        let request = request(context, "15")?;
        for row in request.prepare(view)?.list(user) {
            let Some(id) = row.id else { continue };
            match row.score > 0.0 {
                true => ranked.push(LinkItem { remark: row.why, ..LinkItem::of(view, id) }),
                false => filler.push(LinkItem::of(view, id)),
            }
        }
        let ranker = slider(context).map(|_| SLIDER_RANKER).or(params.get("ranker")).unwrap_or(RANKERS[0].0);
        // A feed reader sends no cookie, so it gets only what a visitor would.
        let is_private = user.is_own() || view.folder().settings.include_private;
        let feed = match recipient {
            _ if is_private => None,
            Recipient::User(name) => Some(address::named("feed", name)),
            Recipient::Tags(tags) => Some(address::with("/feed", "tags", tags)),
            Recipient::Upload => None,
        };
        let (number, may_have_next) = request.position();
        let is_full = ranked.len() + filler.len() == request.n.0;
        Ok(Self {
            about: params.text("about"),
            pager: Pager::open_ended(number, may_have_next && is_full, &context.location),
            cut_off_at: (is_full && !may_have_next).then_some(number * request.n.0),
            is_private: user.is_own(),
            recipient,
            ranked,
            filler,
            ranker,
            since: params.text("since"),
            tag_weight: params.get("tag_weight").unwrap_or("0.5"),
            // People give this address to other services, so it must not contain the session's path.
            feed: feed.map(|feed| {
                params.append_to([context.client.root.folder(), &feed].concat(), &[SETTINGS, &["n"]].concat())
            }),
        })
    }

    pub fn reasons(&self) -> Vec<&str> {
        self.ranked.iter().map(|item| item.remark.as_str()).collect()
    }
}

/// The options of a menu, each as its value, its label and whether it is selected. An unlisted choice is appended.
fn options<'a>(listed: &[(&'a str, &'a str)], chosen: &'a str) -> Vec<(&'a str, &'a str, bool)> {
    let unlisted = listed.iter().all(|&(value, _)| value != chosen).then_some((chosen, chosen));
    listed.iter().copied().chain(unlisted).map(|(value, label)| (value, label, value == chosen)).collect()
}

/// The slider's position, or `None` if it is not set or a different ranker is selected.
fn slider(Context { params, .. }: &Context) -> Option<&str> {
    params.get("tag_weight").filter(|_| params.get("ranker").is_none_or(|ranker| ranker == SLIDER_RANKER))
}

/// Builds the question from the parameters `ranker`, `since`, `about`, `n` and `page`, and the slider's `tag_weight`.
pub fn request(context: &Context, default_length: &str) -> Result<Recommend, Problem> {
    let get = |key, default| (key, context.params.get(key).unwrap_or(default));
    let slider = slider(context).map(|weight| format!("{SLIDER_RANKER}:tag_weight={weight}"));
    let ranker = slider.as_deref().map_or(get("ranker", ""), |ranker| ("ranker", ranker));
    params::parse([ranker, get("since", ""), get("about", ""), get("n", default_length), get("page", "")])
}
