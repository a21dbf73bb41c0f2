//! The most popular links, by their savers and their points.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tagcube_recommender::{Cube, LinkId, Popularities, StoryPoints, story_points};
use tagcube_store::Snapshot;

use crate::dataset::Dataset;
use crate::error::Error;
use crate::facts::Facts;
use crate::params::{Length, PageNumber};
use crate::rows::{LinkRef, LinkRow, Paged};
use crate::view::{Question, View};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Popular {
    pub n: Length,
    pub page: PageNumber,
}

#[derive(Serialize)]
pub struct PopularLink<'a> {
    #[serde(flatten)]
    pub link: LinkRow<'a>,
    #[serde(flatten)]
    pub facts: Option<Facts>,
}

impl Question for Popular {
    type Answer<'a> = Paged<PopularLink<'a>>;

    fn answer<'a>(&self, view: &'a View) -> Result<Self::Answer<'a>, Error> {
        let with_points =
            view.folder().read(|snapshot| order_with_points(&view.dataset, snapshot))?.flatten();
        let order = with_points.as_deref().map_or(view.cube().by_popularity(), Vec::as_slice);
        let page = Paged::new(order.iter().copied().map(LinkRef), self.n, self.page);
        Ok(page.map(|id| PopularLink { link: view.link_row(id), facts: view.facts(id) }))
    }
}

/// `None` if the store has no stories, in which case the index's own order is right.
fn order_with_points(dataset: &Dataset, snapshot: &Snapshot) -> Result<Option<Arc<Vec<LinkId>>>, Error> {
    if !snapshot.has_stories()? {
        return Ok(None);
    }
    let (cube, policy) = (dataset.index.cube(), dataset.folder.settings.policy());
    let order = || Ok(by_savers_and_points(cube, story_points(cube, snapshot, policy, i64::MIN)?));
    let revision = snapshot.stories_revision(policy)?;
    dataset.caches.popular_links.get_or_make(revision, order).map(Some)
}

/// Orders links by their number of savers plus e to the power of their [`tagcube_recommender::Popularity`]. That adds 1 for a
/// link without points, less for a source's typical story, and several for one of its best.
fn by_savers_and_points(cube: &Cube, mut stories: Vec<StoryPoints>) -> Vec<LinkId> {
    // A long discussion makes a story less likely to be saved, but no less popular.
    stories.iter_mut().for_each(|story| story.comments = None);
    let popularities = Popularities::new(&stories);
    // Scores have an upper limit, so the points themselves break ties.
    let points: HashMap<LinkId, i32> =
        stories.iter().map(|story| (story.link, story.points)).into_grouping_map().max();
    let weighed = |&link: &LinkId| {
        let for_points = popularities.get(link).map_or(1.0, |popularity| f64::from(popularity.score).exp());
        (cube.savers(link).len() as f64 + for_points, points.get(&link), link)
    };
    let weighed = cube.by_popularity().iter().map(weighed);
    weighed.sorted_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1))).map(|(.., link)| link).collect()
}
