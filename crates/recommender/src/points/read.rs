//! Reads the points of a cube's links from the store.
//!
//! Points change without any post changing, so an index can outlive them. It keeps those that were current when it was
//! built, which spares most queries the reading of tens of thousands of stories.

use std::sync::Arc;

use itertools::Itertools;
use tagcube_store::{Policy, Snapshot, StoredStory};

use super::compare::{Popularities, Popularity, StoryPoints};
use crate::cube::{Cube, DAY, LinkId};
use crate::error::Error;
use crate::storage::{Array, stored};

/// Points count in ranking for stories that were posted within this time of the cube's newest post.
const RANKED_PERIOD: i64 = 30 * DAY;
/// Only about this many of the newest stories count, because they are all read again whenever points change. It is more
/// than Hacker News has in a month.
const STORIES_READ: usize = 40_000;

/// The points of the newest stories that were posted at `since` or later, and of the undated ones. If a link was posted
/// several times to one source, the story with the most points stands for it.
///
/// # Errors
/// [`Error::Store`].
pub fn story_points(
    cube: &Cube,
    snapshot: &Snapshot,
    policy: Policy,
    since: i64,
) -> Result<Vec<StoryPoints>, Error> {
    let points = |story: StoredStory| {
        Some(StoryPoints {
            link: cube.link(&story.link, &story.source)?,
            source: story.source.into(),
            points: story.points?,
            comments: story.comments,
            // An undated story counts as old enough to have all its points.
            age: story.posted_at.map_or(i64::MAX, |posted_at| story.read_at.saturating_sub(posted_at)),
        })
    };
    let since = since.max(snapshot.time_of_nth_newest_story(STORIES_READ)?.unwrap_or(since));
    let mut all = Vec::from_iter(snapshot.stories_since(since, policy)?.into_iter().filter_map(points));
    all.sort_by(|a, b| (a.link, &a.source, b.points).cmp(&(b.link, &b.source, a.points)));
    all.dedup_by(|a, b| (a.link, &a.source) == (b.link, &b.source));
    Ok(all)
}

/// The [`Popularities`] of one revision of the stories, as the index stores them.
pub(crate) struct IndexedPoints {
    header: Header,
    rows: Array<Row>,
}

stored!(IndexedPoints { header, rows });

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Header {
    /// The revision of the stories. `None` if the cube was not read from a store.
    revision: Option<String>,
    /// The names of the sources, sorted.
    sources: Vec<String>,
    /// The bits of an `f32`, which JSON would round.
    typical_save: u32,
}

stored!(Header as json);

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Row {
    link: LinkId,
    score: f32,
    /// A position in [`Header::sources`].
    source: u32,
    is_top_tenth: u32,
}

impl Default for IndexedPoints {
    fn default() -> Self {
        Self { header: Header::default(), rows: Vec::new().into() }
    }
}

impl IndexedPoints {
    pub fn new(cube: &Cube, snapshot: &Snapshot, policy: Policy) -> Result<Self, Error> {
        let Popularities { by_link, typical_save } = read(cube, snapshot, policy)?;
        let sources = by_link.values().map(|popularity| &*popularity.source).unique().sorted().collect_vec();
        let row = |(&link, Popularity { score, is_top_tenth, source }): (&LinkId, &Popularity)| Row {
            link,
            score: *score,
            source: sources.partition_point(|&other| other < &**source) as u32,
            is_top_tenth: u32::from(*is_top_tenth),
        };
        let rows = by_link.iter().map(row).sorted_unstable_by_key(|row| row.link).collect();
        let header = Header {
            revision: Some(snapshot.stories_revision(policy)?),
            sources: sources.into_iter().map(String::from).collect(),
            typical_save: typical_save.to_bits(),
        };
        Ok(Self { header, rows })
    }

    /// The popularities in `snapshot`. They are read from it only if they differ from the stored ones.
    pub fn current(&self, cube: &Cube, snapshot: &Snapshot, policy: Policy) -> Result<Popularities, Error> {
        if self.header.revision != Some(snapshot.stories_revision(policy)?) {
            return read(cube, snapshot, policy);
        }
        let sources: Vec<Arc<str>> =
            self.header.sources.iter().map(|source| source.as_str().into()).collect();
        let popularity = |&Row { link, score, source, is_top_tenth }: &Row| {
            (
                link,
                Popularity {
                    score,
                    is_top_tenth: is_top_tenth > 0,
                    source: sources[source as usize].clone(),
                },
            )
        };
        let typical_save = f32::from_bits(self.header.typical_save);
        Ok(Popularities { by_link: self.rows.iter().map(popularity).collect(), typical_save })
    }
}

fn read(cube: &Cube, snapshot: &Snapshot, policy: Policy) -> Result<Popularities, Error> {
    let since = cube.newest().unwrap_or(0).saturating_sub(RANKED_PERIOD);
    Ok(Popularities::new(&story_points(cube, snapshot, policy, since)?))
}
