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
    /// Whether NAME is a user, a link or a tag
    #[arg(value_parser = kinds())]
    pub kind: Kind,
    /// The user, link or tag to compare
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    pub name: Option<String>,
    /// Compare every user, link or tag, in place of one NAME
    #[arg(long)]
    #[serde(skip)]
    pub all: bool,
    /// The kind of thing to list [default: the same kind as NAME]
    #[arg(long, value_name = "KIND", value_parser = kinds())]
    pub to: Option<Kind>,
    /// What two things of the same kind must have in common [default: link for users and tags; for links, the words in
    /// their titles, addresses and tags]
    #[arg(long, value_name = "KIND", value_parser = kinds())]
    pub space: Option<Kind>,
    /// Score by the inner product instead of the cosine
    #[arg(long)]
    #[serde(default, deserialize_with = "flag")]
    pub raw: bool,
    /// Weight by TF-IDF instead of by counts
    #[arg(long)]
    #[serde(default, deserialize_with = "flag")]
    pub tfidf: bool,
    /// Relate a tag by how this user uses it: list the other tags on the links that they gave this tag
    #[arg(long, value_name = "USER")]
    pub used_by: Option<String>,
    /// Relate a tag by the thesis's formula, which combines its general use with the tags of people similar to this
    /// user
    #[arg(long = "for", value_name = "USER")]
    #[serde(rename = "for")]
    pub for_user: Option<String>,
    /// Leave out links and tags that fewer than N users have
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[serde(default)]
    pub min_users: usize,
    /// Number of results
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
    /// `None` with `for` and `used_by`, whose scores are not kernel values.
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
    /// The number of things to compare, which is 1 unless `all` is set.
    pub subjects: usize,
    pub rows: Box<dyn Fn(usize) -> Vec<SimilarRow<'a>> + Sync + 'a>,
    /// The person whose profile is used, if any.
    pub user: Option<User<'a>>,
    /// How many links each link is compared with, if that is fewer than were asked for and than there are.
    pub limit: Option<usize>,
}

impl Similar {
    pub fn prepare<'a>(&self, view: &'a View) -> Result<Comparison<'a>, Error> {
        let Self { kind, to, space, raw, tfidf, min_users, n: Length(n), .. } = *self;
        let cube = view.cube();
        if let Some(user) = self.for_user.as_ref().or(self.used_by.as_ref()) {
            return self.for_one_user(user, view);
        }
        let kernel = view.kernel(kind, KernelOptions { to, space, raw, tfidf, min_users })?;
        if let (Kind::User, Some(name)) = (kind, &self.name) {
            let (user, asked) = view.user(name).map(|user| (user.clone(), user))?;
            let rows =
                move |_| rows(asked.name.clone(), kernel.nearest_to(&asked.profile, n), |id| cube.name(id));
            return Ok(Comparison { subjects: 1, rows: Box::new(rows), user: Some(user), limit: None });
        }
        let ids = self.subjects(view)?;
        let subjects = ids.len();
        // With `all`, look each name up once: it is written many times, and every look-up validates its UTF-8.
        let names =
            Vec::from_iter(cube.ids(to.unwrap_or(kind)).take_while(|_| self.all).map(|id| cube.name(id)));
        let name = move |id: AnyId| names.get(id.index()).copied().unwrap_or_else(|| cube.name(id));
        let is_plain =
            kind == Kind::Link && to.is_none_or(|to| to == kind) && space.is_none() && !raw && !tfidf;
        let by_content = is_plain.then(|| view.by_content()).transpose()?;
        let limit = Some(SimilarLinks::COMPARED).filter(|&limit| is_plain && limit < n.min(cube.len(kind)));
        let rows = move |at: usize| {
            let link = ids[at].link();
            let alike = by_content.as_ref().and_then(|by_content| by_content.nearest(link?, n, min_users));
            rows(cube.name(ids[at]).into(), alike.unwrap_or_else(|| kernel.nearest(ids[at], n)), &name)
        };
        Ok(Comparison { subjects, rows: Box::new(rows), user: None, limit })
    }

    fn for_one_user<'a>(&self, user: &str, view: &'a View) -> Result<Comparison<'a>, Error> {
        let Self { kind, to, space, raw, tfidf, min_users, n: Length(n), .. } = *self;
        let is_plain =
            matches!((kind, to, space), (Kind::Tag, None | Some(Kind::Tag), None | Some(Kind::Link)));
        if !is_plain || raw || tfidf || (self.for_user.is_some() && self.used_by.is_some()) {
            let why = "`for` and `used_by` relate a tag to other tags, as in `similar tag python --for alice` or \
                `kind=tag`, and cannot be combined with each other or with `to`, `space`, `raw` or `tfidf`";
            return Err(Error::Invalid(why.into()));
        }
        let (cube, tags, user) = (view.cube(), self.subjects(view)?, view.user(user)?);
        let tags: Vec<_> = tags.into_iter().filter_map(AnyId::tag).collect();
        let (subjects, profile) = (tags.len(), Arc::clone(&user.profile));
        let meanings = &view.dataset.caches.meanings;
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
        Ok(Comparison { subjects, rows: Box::new(rows), user: Some(user), limit: None })
    }

    /// The thing that was named or, with `all`, everything of its kind that passes `min_users`.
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
    /// The related tags that `used_by` gives, with the number of the user's posts that they are based on.
    pub fn tag_usage(&self, user: &User, tag: &str, n: usize) -> Result<(usize, Vec<&str>), Error> {
        let Usage { posts, tags } =
            Usage::of(self.cube(), &user.profile, self.find(Cube::find_tag, tag)?, n, 1);
        Ok((posts, tags.into_iter().map(|(tag, _)| self.cube().name(tag)).collect()))
    }

    /// The people most similar to a user, who need not be in the store.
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

    /// The links most similar to a link: by shared savers if `space` is `User`, and otherwise by content. With a
    /// kernel, links that only one person saved reach a high cosine too easily, so they are used only if there are no
    /// others.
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
        let Dataset { caches, index, .. } = &*self.dataset;
        caches.similar_links.get_or_make(String::new(), || Ok(SimilarLinks::new(index)))
    }

    fn kernel(&self, from: Kind, options: KernelOptions) -> Result<Arc<Kernel>, Error> {
        let make = || Kernel::new(self.cube(), from, options);
        Ok(self.dataset.caches.kernels.get_or_make(format!("{from:?} {options:?}"), make)?)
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
