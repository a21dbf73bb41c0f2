//! What tags are suggested for.

use tagcube_posts::Post;

use crate::cube::{Cube, DAY, HostId, Kind, LinkId, Saved, TagId};
use crate::profile::Profile;
use crate::sparse::{Accumulator, Vector};

/// The age assumed for an undated post. It makes the post old next to dated ones, and has no effect if none is
/// dated.
const AGE_OF_UNDATED: f64 = 365.0 * DAY as f64;

/// A prepared ranker for tags. It returns each tag once with its score, in any order.
pub(crate) type TagScorer = Box<dyn Fn(&Cube, &Profile, &Subject) -> Vec<(TagId, f64)> + Send + Sync>;

/// The link to be tagged, which the cube need not know.
#[derive(Clone, Debug)]
pub struct Subject {
    pub(crate) link: Option<LinkId>,
    pub(crate) host: Option<HostId>,
    pub(crate) address: String,
    pub(crate) title: String,
    /// The post's folders, one per line.
    pub(crate) folders: String,
    pub(crate) time: Option<i64>,
}

impl Subject {
    /// Takes the post's link, title, folder and time, and never its tags. `source` matters only to a plain id.
    pub fn new(cube: &Cube, source: &str, post: &Post) -> Self {
        let link = cube
            .link(&post.link, source)
            .or_else(|| cube.typed_link(&post.link).ok()?.filter(|_| source.is_empty()));
        let title =
            link.filter(|_| post.title.is_empty()).map_or(post.title.as_str(), |link| cube.title(link));
        Self {
            link,
            host: cube.host(&post.link),
            address: post.link.clone(),
            title: title.to_owned(),
            folders: post.folder.join("\n"),
            time: post.time,
        }
    }

    /// A post of `whole`, for a cube with the same ids that may lack it.
    pub(crate) fn of_saved(whole: &Cube, post: &Saved) -> Self {
        let (address, title) = (whole.name(post.link).to_owned(), whole.title(post.link).to_owned());
        Self {
            link: Some(post.link),
            host: whole.host_of(post.link),
            address,
            title,
            folders: String::new(),
            time: post.time,
        }
    }

    /// A post of `other`, for a `cube` that has different ids and may lack the link.
    pub fn of_other_cube(cube: &Cube, other: &Cube, post: &Saved) -> Self {
        let (link, host) = (cube.same_link(other, post.link), cube.host(other.name(post.link)));
        Self { link, host, ..Self::of_saved(other, post) }
    }

    /// Base-level activation (Kowald et al.): for each of the profile's tags, the sum over its uses of
    /// (seconds since + 1)^−0.5.
    pub(crate) fn activations(&self, cube: &Cube, profile: &Profile) -> Vector<TagId> {
        let now = self.time.or(cube.newest());
        let mut sums = Accumulator::new(cube.len(Kind::Tag));
        for post in &profile.posts {
            let age = now
                .zip(post.time)
                .map_or(AGE_OF_UNDATED, |(now, time)| now.saturating_sub(time).max(0) as f64);
            sums.add_to(&post.tags, (age + 1.0).sqrt().recip());
        }
        sums.take()
    }
}
