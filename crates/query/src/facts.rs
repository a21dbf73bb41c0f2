//! Facts about a link: its points, comments and discussion on each source. They are not in the index, and are read from
//! the store when a question is answered.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use tagcube_recommender::LinkId;
use tagcube_store::{Snapshot, StoredStory};

use crate::dataset::Dataset;
use crate::error::Error;

/// The points that a link has on one source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoryPoints {
    /// The link, in the dataset's index.
    pub link: LinkId,
    /// The source's name.
    pub source: Arc<str>,
    /// Votes, likes or stars.
    pub points: i32,
    /// When the story was posted, in Unix seconds.
    pub posted_at: i64,
    /// When the points were read, in Unix seconds.
    pub read_at: i64,
}

impl Dataset {
    /// What each source reports about a link, with the most points first. If a link was posted several times to one
    /// source, the story with the most points stands for it.
    pub fn facts_of(&self, link: LinkId) -> Result<Vec<StoredStory>, Error> {
        Ok(self.folder.read(|snapshot| self.facts_in(snapshot, link))?.unwrap_or_default())
    }

    fn facts_in(&self, snapshot: &Snapshot, link: LinkId) -> Result<Vec<StoredStory>, Error> {
        let (cube, policy) = (self.index.cube(), self.folder.settings.policy());
        let mut stories =
            snapshot.stories_of(cube.name(link), cube.source_of(link).unwrap_or_default(), policy)?;
        stories.sort_by_key(|story| Reverse((story.points, story.comments, story.read_at)));
        Ok(stories.into_iter().unique_by(|story| story.source.clone()).collect())
    }

    /// The points of the index's links that were posted at or after `since`, ordered by link and then by source. Each link
    /// has one entry for each source, which is the story with the most points. Stories without points are left out.
    pub fn points_since(&self, since: i64) -> Result<Arc<Vec<StoryPoints>>, Error> {
        let (cube, policy) = (self.index.cube(), self.folder.settings.policy());
        let points = |story: StoredStory| {
            Some(StoryPoints {
                link: cube.link(&story.link, &story.source)?,
                source: story.source.into(),
                points: story.points?,
                posted_at: story.posted_at?,
                read_at: story.read_at,
            })
        };
        let read = |snapshot: &Snapshot| {
            let key = format!("{} {since}", snapshot.stories_revision(policy)?);
            self.caches.story_points.get_or_make(key, || {
                let mut all =
                    Vec::from_iter(snapshot.stories_since(since, policy)?.into_iter().filter_map(points));
                all.sort_by(|a, b| (a.link, &a.source, b.points).cmp(&(b.link, &b.source, a.points)));
                all.dedup_by(|a, b| (a.link, &a.source) == (b.link, &b.source));
                Ok(all)
            })
        };
        Ok(self.folder.read(read)?.unwrap_or_default())
    }
}
