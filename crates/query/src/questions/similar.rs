//! The users, links or tags most like a user, link or tag.

use std::borrow::Cow;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};
use tagcube_recommender::{
    AnyId, Cube, Kernel, KernelOptions, Kind, Meanings, Neighbour, SimilarLinks, Usage,
};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::params::{Length, flag};
use crate::rows::{LinkRef, LinkRow};
use crate::user::User;
use crate::view::{Question, View};

#[derive(clap::Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Similar {
    /// What NAME is
    #[arg(value_parser = kinds())]
    pub kind: Kind,
    /// The user, link or tag to compare
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    pub name: Option<String>,
    /// Every one of its kind
    #[arg(long)]
    #[serde(skip)]
    pub all: bool,
    /// What to compare it with [default: its own kind]
    #[arg(long, value_name = "KIND", value_parser = kinds())]
    pub to: Option<Kind>,
    /// What two of one kind must share to be alike [default: link for users and tags; for links, what their
    /// titles, addresses and tags say]
    #[arg(long, value_name = "KIND", value_parser = kinds())]
    pub space: Option<Kind>,
    /// The plain inner product, not the cosine
    #[arg(long)]
    #[serde(default, deserialize_with = "flag")]
    pub raw: bool,
    /// Weigh by TF-IDF, not by counts
    #[arg(long)]
    #[serde(default, deserialize_with = "flag")]
    pub tfidf: bool,
    /// A tag as this user uses it: what else is said of the links that they have under it
    #[arg(long, value_name = "USER")]
    pub used_by: Option<String>,
    /// A tag by the thesis's formula: what it goes with in general, and what this user's peers talk about
    #[arg(long = "for", value_name = "USER")]
    #[serde(rename = "for")]
    pub for_user: Option<String>,
    /// Leave out links and tags that fewer users have
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[serde(default)]
    pub min_users: usize,
    /// How many
    #[arg(short, default_value = "10")]
    #[serde(default)]
    pub n: Length,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let named = |name: String| Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("unknown kind");
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(named)
}

#[derive(Default, Serialize)]
pub struct SimilarRow<'a> {
    pub of: Cow<'a, str>,
    pub rank: usize,
    pub name: &'a str,
    pub score: f32,
    /// `None` with `for` and `used_by`, whose scores come from no kernel.
    pub distance: Option<f32>,
}

impl Question for Similar {
    type Answer<'a> = Vec<SimilarRow<'a>>;

    fn answer<'a>(&self, view: &'a View) -> Result<Self::Answer<'a>, Error> {
        let comparison = self.prepare(view)?;
        Ok((0..comparison.subjects).flat_map(|at| (comparison.rows)(at)).collect())
    }
}

/// A [`Similar`] that is ready to answer for each of its subjects, from many threads.
pub struct Comparison<'a> {
    /// One, unless the question is about `all`.
    pub subjects: usize,
    pub rows: Box<dyn Fn(usize) -> Vec<SimilarRow<'a>> + Sync + 'a>,
    /// The person whose own profile has a part in it.
    pub user: Option<User<'a>>,
}

impl Similar {
    pub fn prepare<'a>(&self, view: &'a View) -> Result<Comparison<'a>, Error> {
        let Self { kind, to, space, raw, tfidf, min_users, n: Length(n), .. } = *self;
        let cube = view.cube();
        if let Some(user) = self.for_user.as_ref().or(self.used_by.as_ref()) {
            return self.as_meant_by(user, view);
        }
        let kernel = view.kernel(kind, KernelOptions { to, space, raw, tfidf, min_users })?;
        if let (Kind::User, Some(name)) = (kind, &self.name) {
            let (user, asked) = view.user(name).map(|user| (user.clone(), user))?;
            let rows =
                move |_| rows(asked.name.clone(), kernel.nearest_to(&asked.profile, n), |id| cube.name(id));
            return Ok(Comparison { subjects: 1, rows: Box::new(rows), user: Some(user) });
        }
        let ids = self.subjects(view)?;
        let subjects = ids.len();
        // With `all` each name is written many times over, and the index checks its UTF-8 on every look-up.
        let names =
            Vec::from_iter(cube.ids(to.unwrap_or(kind)).take_while(|_| self.all).map(|id| cube.name(id)));
        let name = move |id: AnyId| names.get(id.index()).copied().unwrap_or_else(|| cube.name(id));
        let is_plain =
            kind == Kind::Link && to.is_none_or(|to| to == kind) && space.is_none() && !raw && !tfidf;
        let by_content = is_plain.then(|| view.by_content()).transpose()?;
        let rows = move |at: usize| {
            let link = ids[at].link();
            let alike = by_content.as_ref().and_then(|by_content| by_content.nearest(link?, n, min_users));
            rows(cube.name(ids[at]).into(), alike.unwrap_or_else(|| kernel.nearest(ids[at], n)), &name)
        };
        Ok(Comparison { subjects, rows: Box::new(rows), user: None })
    }

    fn as_meant_by<'a>(&self, user: &str, view: &'a View) -> Result<Comparison<'a>, Error> {
        let Self { kind, to, space, raw, tfidf, min_users, n: Length(n), .. } = *self;
        let is_plain =
            matches!((kind, to, space), (Kind::Tag, None | Some(Kind::Tag), None | Some(Kind::Link)));
        if !is_plain || raw || tfidf || (self.for_user.is_some() && self.used_by.is_some()) {
            let why = "`for` or `used_by` relates a tag to other tags, as in `similar tag python --for alice` or \
                `kind=tag`, and does not go with the other, `to`, `space`, `raw` or `tfidf`";
            return Err(Error::Invalid(why.into()));
        }
        let (cube, tags, user) = (view.cube(), self.subjects(view)?, view.user(user)?);
        let tags: Vec<_> = tags.into_iter().filter_map(AnyId::tag).collect();
        let (subjects, profile) = (tags.len(), Arc::clone(&user.profile));
        let meanings = &view.dataset.prepared.meanings;
        let meanings = self.for_user.is_some().then(|| meanings.get_or_init(|| Meanings::new(cube)));
        let rows = move |at: usize| {
            let row = |(rank, (other, score))| {
                let [of, name] = [tags[at], other].map(|tag| cube.name(tag));
                SimilarRow { of: of.into(), rank, name, score, distance: None }
            };
            let related = match meanings {
                Some(meanings) => meanings.related(&profile, tags[at], n, min_users),
                None => Usage::of(cube, &profile, tags[at], n, min_users).tags,
            };
            (1..).zip(related).map(row).collect()
        };
        Ok(Comparison { subjects, rows: Box::new(rows), user: Some(user) })
    }

    /// The thing named, or all that `min_users` leaves in.
    fn subjects(&self, view: &View) -> Result<Vec<AnyId>, Error> {
        let is_common = |&id: &AnyId| self.kind == Kind::User || view.cube().popularity(id) >= self.min_users;
        match &self.name {
            Some(name) => Ok(vec![view.find(|cube, name| cube.find(self.kind, name), name)?]),
            None if self.all => Ok(view.cube().ids(self.kind).filter(is_common).collect()),
            None => Err(Error::Invalid("the parameter `name` is missing".into())),
        }
    }
}

impl View {
    /// What `used_by` gives, with the number of the person's posts that it rests on.
    pub fn tag_usage(&self, user: &User, tag: &str, n: usize) -> Result<(usize, Vec<&str>), Error> {
        let Usage { posts, tags } =
            Usage::of(self.cube(), &user.profile, self.find(Cube::find_tag, tag)?, n, 1);
        Ok((posts, tags.into_iter().map(|(tag, _)| self.cube().name(tag)).collect()))
    }

    /// The people most like someone who need not be in the store.
    pub fn similar_users<'a>(
        &'a self,
        user: &User<'a>,
        space: Kind,
        n: usize,
    ) -> Result<Vec<SimilarRow<'a>>, Error> {
        let kernel =
            self.kernel(Kind::User, KernelOptions { space: Some(space), ..KernelOptions::default() })?;
        Ok(rows(user.name.clone(), kernel.nearest_to(&user.profile, n), |id| self.cube().name(id)))
    }

    /// The links most like one: by who saved them, or in any other space by what they say. In a kernel, links
    /// that only one person saved reach a high cosine too easily, so they come in only where there are no others.
    pub fn similar_links(&self, link: LinkRef, space: Kind, n: usize) -> Result<Vec<LinkRow<'_>>, Error> {
        let nearest = |min_users| {
            let options = KernelOptions { space: Some(space), min_users, ..KernelOptions::default() };
            self.kernel(Kind::Link, options).map(|kernel| kernel.nearest(link.0, n))
        };
        let by_content = if space == Kind::User { None } else { self.by_content()?.nearest(link.0, n, 1) };
        let found = match by_content {
            Some(found) => found,
            None => Some(nearest(2)?).filter(|found| !found.is_empty()).map_or_else(|| nearest(1), Ok)?,
        };
        Ok(found.iter().filter_map(|near| Some(self.link_row(LinkRef(near.id.link()?)))).collect())
    }

    fn by_content(&self) -> Result<Arc<SimilarLinks>, Error> {
        let Dataset { prepared, index, .. } = &*self.dataset;
        prepared.similar_links.get_or_make(String::new(), || Ok(SimilarLinks::new(index)))
    }

    fn kernel(&self, from: Kind, options: KernelOptions) -> Result<Arc<Kernel>, Error> {
        let make = || Kernel::new(self.cube(), from, options);
        Ok(self.dataset.prepared.kernels.get_or_make(format!("{from:?} {options:?}"), make)?)
    }
}

fn rows<'a>(
    of: Cow<'a, str>,
    nearest: Vec<Neighbour>,
    name: impl Fn(AnyId) -> &'a str,
) -> Vec<SimilarRow<'a>> {
    let row = |(rank, Neighbour { id, score, distance })| SimilarRow {
        of: of.clone(),
        rank,
        name: name(id),
        score,
        distance: Some(distance),
    };
    (1..).zip(nearest).map(row).collect()
}
