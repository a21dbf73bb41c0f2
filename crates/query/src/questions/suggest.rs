//! Tags for a link that someone is about to save.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tagcube_posts::{Post, is_web_link};
use tagcube_recommender::{Subject, Suggester, TagRanker};
use tagcube_store::People;

use crate::error::Error;
use crate::params::{Length, parsed};
use crate::user::{User, VISITOR};
use crate::view::{Question, View};

#[derive(clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SuggestTags {
    /// The user who is saving the link
    #[arg(required_unless_present = "many")]
    pub user: Option<String>,
    /// The link, which may be one that nobody has saved yet
    #[arg(required_unless_present = "many")]
    pub link: Option<String>,
    /// The page's title, which helps with a link that nobody has tagged
    #[arg(long)]
    pub title: Option<String>,
    /// The ranker and its settings, as NAME[:key=value,…]
    #[arg(long, default_value = "blend")]
    #[serde(deserialize_with = "parsed")]
    pub ranker: Option<TagRanker>,
    /// Number of tags
    #[arg(short, default_value = "5")]
    pub n: Length,
}

impl Default for SuggestTags {
    fn default() -> Self {
        Self { user: None, link: None, title: None, ranker: None, n: Length(5) }
    }
}

#[derive(Default, Serialize)]
pub struct Suggested<'a> {
    pub user: Cow<'a, str>,
    pub link: String,
    pub rank: usize,
    pub tag: Cow<'a, str>,
    pub score: f32,
}

impl Question for SuggestTags {
    type Answer<'a> = Vec<Suggested<'a>>;

    fn answer<'a>(&self, view: &'a View) -> Result<Self::Answer<'a>, Error> {
        let user = self.user.as_ref().map_or_else(|| Ok(User::newcomer(VISITOR)), |user| view.user(user))?;
        self.answer_for(view, &user)
    }
}

impl SuggestTags {
    pub fn answer_for<'a>(&self, view: &'a View, user: &User<'a>) -> Result<Vec<Suggested<'a>>, Error> {
        let link =
            self.link.as_deref().ok_or_else(|| Error::Invalid("the parameter `link` is missing".into()))?;
        let post =
            Post { link: link.into(), title: self.title.clone().unwrap_or_default(), ..Post::default() };
        Ok(self.prepare(view)?.tags(user, &source_of(view, user, link)?, &post))
    }

    /// Prepares the ranker once for all posts.
    pub fn prepare<'a>(&self, view: &'a View) -> Result<Tagger<'a>, Error> {
        if let Some(ranker) = &self.ranker {
            view.allow_ranker(ranker, ranker.is_interactive(), "suggest-tags")?;
        }
        Ok(Tagger { view, suggester: view.dataset.suggester(self.ranker.as_ref())?, n: self.n.0 })
    }
}

/// The source of a link that is a plain id: the first of the user's sources that has this id. If the result is empty,
/// the index still resolves `ID@SOURCE`, and an id that only one source has.
fn source_of(view: &View, user: &User, link: &str) -> Result<String, Error> {
    let find = |people: &People| {
        for account in people.shown_as(&user.name).iter().flat_map(|person| &person.accounts) {
            let is_seen = user.is_own || people.snapshot().has_visible_post(account.id, people.policy())?;
            if is_seen && view.cube().link(link, &account.source).is_some() {
                return Ok(account.source.clone());
            }
        }
        Ok(String::new())
    };
    Ok(if is_web_link(link) { None } else { view.dataset.folder.read_near(&user.name, find)? }
        .unwrap_or_default())
}

/// A [`SuggestTags`] that is ready to answer for any post, from many threads.
pub struct Tagger<'a> {
    view: &'a View,
    suggester: Arc<Suggester>,
    n: usize,
}

impl<'a> Tagger<'a> {
    /// Suggests tags for a post. `source` is used only if the link is a plain id.
    pub fn tags(&self, user: &User<'a>, source: &str, post: &Post) -> Vec<Suggested<'a>> {
        let subject = Subject::new(self.view.cube(), source, post);
        let row = |(rank, (tag, score))| Suggested {
            user: user.name.clone(),
            link: post.link.clone(),
            rank,
            tag: self.view.cube().name(tag).into(),
            score,
        };
        (1..).zip(self.suggester.suggest(&user.profile, &subject, self.n)).map(row).collect()
    }
}
