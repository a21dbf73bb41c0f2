//! Link recommendations, each with its reason.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tagcube_recommender::{Change, LinkId, LinkRanker, Recommendation, Recommender, Scope};

use crate::dataset::DEFAULT_RANKER;
use crate::error::Error;
use crate::facts::Facts;
use crate::params::{Length, PageNumber, duration, only_item, parsed};
use crate::rows::{LinkRef, LinkRow, Time};
use crate::user::User;
use crate::view::{Question, View, Viewer};

/// Maximum number of links that paging can skip. It is limited because each page ranks all earlier links again.
const MAX_PAGED_LINKS: usize = 1000;

#[derive(clap::Args, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recommend {
    /// The user to recommend for, as NAME or NAME@SOURCE [default: me]
    #[arg(group = "who")]
    pub user: Option<String>,
    /// Recommend for someone who likes these tags or phrases. Put a tag that contains a comma in double quotes
    #[arg(long, group = "who", value_name = "A,B")]
    #[serde(deserialize_with = "only_item")]
    pub tags: Vec<String>,
    /// The ranker and its settings, as NAME[:key=value,…]
    #[arg(long, default_value = "blend")]
    #[serde(deserialize_with = "parsed")]
    pub ranker: Option<LinkRanker>,
    /// Only links that someone saved within this period, such as 7d
    #[arg(long, value_name = "DURATION", value_parser = tagcube_posts::parse_duration)]
    #[serde(deserialize_with = "duration")]
    pub since: Option<Duration>,
    /// Only links whose tags or titles match one of these words or phrases, which are separated by commas
    #[arg(long, value_name = "WORDS")]
    pub about: Option<String>,
    /// Number of links
    #[arg(short, default_value = "10")]
    pub n: Length,
    #[arg(skip)]
    pub page: PageNumber,
}

#[derive(Clone, Default, Serialize)]
pub struct Recommended<'a> {
    pub user: Cow<'a, str>,
    pub rank: usize,
    pub link: Cow<'a, str>,
    pub title: Cow<'a, str>,
    /// The score is 0 for a popular link that only pads the list.
    pub score: f32,
    pub why: String,
    /// `topic` and `drawn_at` are set only for the links of an inbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    /// When someone last saved the link, or when a followed feed published it.
    pub time: Option<Time>,
    pub points: Option<i32>,
    pub comments: Option<u32>,
    pub discussion: Option<String>,
    #[serde(skip)]
    pub drawn_at: Option<Time>,
    /// `None` for an entry of a followed feed that has no public post.
    #[serde(skip)]
    pub id: Option<LinkRef>,
    /// Whether it is the old bookmark at the end of a daily list.
    #[serde(skip)]
    pub is_own_bookmark: bool,
}

/// A link that was kept in, added to or removed from one of a person's sets by the ranker `hyper` with `evolve`.
#[derive(Default, Serialize)]
pub struct SetMember<'a> {
    pub user: Cow<'a, str>,
    pub set: &'a str,
    pub link: &'a str,
    pub title: &'a str,
    pub change: &'a str,
}

impl Question for Recommend {
    type Answer<'a> = Vec<Recommended<'a>>;

    fn answer<'a>(&self, view: &'a View) -> Result<Self::Answer<'a>, Error> {
        let user = self.user(view)?;
        Ok(self.prepare(view)?.list(&user))
    }
}

impl Recommend {
    /// The user whom the request names, by `user` or by `tags`.
    pub fn user<'a>(&self, view: &'a View) -> Result<User<'a>, Error> {
        match (&self.user, &self.tags[..]) {
            (Some(user), []) => view.user(user),
            (None, []) if view.viewer == Viewer::Operator => view.user(&view.folder().person(None)?.name),
            (None, tags @ [_, ..]) => Ok(view.typed_tags(tags, true)?.user),
            _ => Err(Error::Invalid("give one of `user`, `tags`, or a POST of a bookmark export".into())),
        }
    }

    /// Prepares the ranker once for all users. For some rankers this takes far longer than ranking one list.
    pub fn prepare<'a>(&self, view: &'a View) -> Result<Ranking<'a>, Error> {
        self.ranker
            .iter()
            .try_for_each(|ranker| view.allow_ranker(ranker, ranker.is_interactive(), "recommend"))?;
        let since =
            |span: Duration| Scope::since(view.cube(), view.now.saturating_sub_unsigned(span.as_secs()));
        let scope = self.since.map_or_else(Scope::default, since);
        let scope = scope.with_popularities(view.dataset.popularities()?);
        let scope = self.about.iter().fold(scope, |scope, about| view.about(scope, about));
        let skipped = self.page.skipped * self.n.0;
        if skipped >= MAX_PAGED_LINKS {
            return Err(Error::Invalid(format!("pages end after {MAX_PAGED_LINKS} links")));
        }
        let recommender = view.dataset.recommender(self.ranker.as_ref())?;
        Ok(Ranking { view, recommender, scope, skipped, n: self.n.0 })
    }

    /// The ranker and filters in a canonical form, which tells two lists for the same person apart. Empty for the
    /// defaults.
    pub fn settings(&self) -> String {
        let ranker = self.ranker.iter().map(ToString::to_string).filter(|ranker| ranker != DEFAULT_RANKER);
        let since = self.since.map(|span| format!("since={}", span.as_secs()));
        let about = self.about.as_ref().map(|about| format!("about={}", about.trim().to_lowercase()));
        ranker.chain(since).chain(about).collect::<Vec<_>>().join(" ")
    }

    /// The page number, from 1, and whether the paging limit allows a next page.
    pub fn position(&self) -> (usize, bool) {
        (self.page.skipped + 1, (self.page.skipped + 1) * self.n.0 < MAX_PAGED_LINKS)
    }
}

impl View {
    pub(crate) fn recommended<'a>(
        &'a self,
        user: &User<'a>,
        rank: usize,
        link: LinkId,
        score: f32,
        why: String,
    ) -> Recommended<'a> {
        let (user, time) = (user.name.clone(), self.cube().last_saved(link).map(Time));
        let LinkRow { link, title, id, .. } = self.link_row(LinkRef(link));
        let Facts { points, comments, discussion } = self.facts(id).unwrap_or_default();
        let (topic, drawn_at) = (None, None);
        Recommended {
            user,
            rank,
            link: link.into(),
            title: title.into(),
            score,
            why,
            topic,
            time,
            points,
            comments,
            discussion,
            drawn_at,
            id: Some(id),
            is_own_bookmark: false,
        }
    }
}

/// A [`Recommend`] that is ready to answer for any user, from many threads.
pub struct Ranking<'a> {
    view: &'a View,
    recommender: Arc<Recommender>,
    scope: Scope,
    skipped: usize,
    n: usize,
}

impl<'a> Ranking<'a> {
    pub fn list(&self, user: &User<'a>) -> Vec<Recommended<'a>> {
        let row =
            |(rank, Recommendation { link, score, why })| self.view.recommended(user, rank, link, score, why);
        let scope = self.scope.with_feedback(user.feedback.clone());
        let ranked = self.recommender.recommend(&user.profile, self.skipped + self.n, &scope);
        (1..).zip(ranked).skip(self.skipped).map(row).collect()
    }

    /// `None` unless the ranker is `hyper` with `evolve`.
    pub fn sets(&self, user: &User<'a>) -> Option<Vec<SetMember<'a>>> {
        let mut rows = Vec::new();
        for moved in self.recommender.moved_sets(&user.profile)? {
            let set = moved.tag.map_or("", |tag| self.view.cube().name(tag));
            for (link, change) in moved.links {
                let LinkRow { link, title, .. } = self.view.link_row(LinkRef(link));
                let change = match change {
                    Change::Kept => "kept",
                    Change::Gained => "gained",
                    Change::Lost => "lost",
                };
                rows.push(SetMember { user: user.name.clone(), set, link, title, change });
            }
        }
        Some(rows)
    }

    /// A message from preparing the ranker, such as whether the evolving sets of `hyper` converged.
    pub fn remark(&self) -> Option<String> {
        self.recommender.remark()
    }

    /// Whether no link passes the `since` and `about` filters.
    pub fn has_no_candidates(&self) -> bool {
        self.scope.is_empty()
    }
}
