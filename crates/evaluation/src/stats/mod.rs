//! The shape of a folksonomy (Bertini, sections 3.3 and 3.4).
//!
//! Every figure is a plain count. With a half-life the cube's matrices hold weights, so only the positions of their
//! entries are used, and the values are counted again from the posts.

mod distribution;
mod leaders;
mod months;

use serde::Serialize;
use tagcube_recommender::sparse::ratio;
use tagcube_recommender::{Cube, Kind, LinkId, UserId};

use self::distribution::Histogram;
pub use self::distribution::{Bin, Distribution};
use self::leaders::count_tags;
pub use self::leaders::{PopularLink, PopularPair, PopularTag, WideTag};
pub use self::months::Month;

/// A cube's statistics. The fields have the names and the order of the JSON output.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stats {
    /// How many users have a post.
    pub users: usize,
    /// How many different links there are.
    pub links: usize,
    /// How many different tags there are.
    pub tags: usize,
    /// How many times a user saved a link.
    pub posts: usize,
    /// How many times a user gave a link a tag.
    pub assignments: usize,
    /// The number of assignments divided by users × links × tags.
    pub density: f64,
    /// The share of links that two or more users saved.
    pub shared_links: f64,
    /// The mean share of a user's links that someone else saved.
    pub shared_per_user: f64,
    /// The six distributions of the thesis's table 3.1, then those of the entries of U and H, and the tags per post.
    pub distributions: Vec<Distribution>,
    /// The links that most users saved.
    pub popular_links: Vec<PopularLink>,
    /// The tags that most users have.
    pub popular_tags: Vec<PopularTag>,
    /// The pairs of a link and a tag that the most users assigned.
    pub popular_pairs: Vec<PopularPair>,
    /// The tags on the most links.
    pub widest_tags: Vec<WideTag>,
    /// Each month in which a user, link or tag first appeared, oldest first. Undated posts are not counted.
    pub months: Vec<Month>,
}

impl Stats {
    /// Counts a cube, in a few passes over its posts.
    pub fn of(cube: &Cube) -> Self {
        let [users, links, tags] = Kind::ALL.map(|kind| cube.len(kind));
        let is_shared = |link: LinkId| cube.savers(link).len() > 1;
        let shared_part = |user: UserId| {
            let saved = cube.links_of(user);
            ratio(saved.iter().filter(|&&link| is_shared(link)).count() as f64, saved.len() as f64)
        };
        let shared_links = cube.links().filter(|&link| is_shared(link)).count();
        Self {
            users,
            links,
            tags,
            posts: cube.post_count(),
            assignments: cube.assignment_count(),
            density: ratio(cube.assignment_count() as f64, users as f64 * links as f64 * tags as f64),
            shared_links: ratio(shared_links as f64, links as f64),
            shared_per_user: ratio(cube.users().map(shared_part).sum(), users as f64),
            distributions: distributions(cube),
            popular_links: leaders::links(cube),
            popular_tags: leaders::tags(cube),
            popular_pairs: leaders::pairs(cube),
            widest_tags: leaders::widest_tags(cube),
            months: months::arrivals(cube),
        }
    }
}

fn distributions(cube: &Cube) -> Vec<Distribution> {
    let per = |name, each: Kind, counted: Kind| {
        let matrix = cube.matrix(each, counted);
        Histogram::of(matrix.iter().flat_map(|matrix| matrix.outer_iterator()).map(|row| row.nnz()))
            .binned(name)
    };
    let mut u = Histogram::default();
    for link in cube.links() {
        count_tags(cube, cube.posts_on(link), |_, users| u.add(users));
    }
    let mut h = Histogram::default();
    for user in cube.users() {
        count_tags(cube, cube.posts_of(user), |_, links| h.add(links));
    }
    let t = Histogram::of(cube.posts().map(|post| post.tags.len()));
    vec![
        per("links_per_user", Kind::User, Kind::Link),
        per("tags_per_user", Kind::User, Kind::Tag),
        per("users_per_link", Kind::Link, Kind::User),
        per("tags_per_link", Kind::Link, Kind::Tag),
        per("links_per_tag", Kind::Tag, Kind::Link),
        per("users_per_tag", Kind::Tag, Kind::User),
        u.binned("users_per_link_and_tag"),
        h.binned("links_per_user_and_tag"),
        t.exact("tags_per_post"),
    ]
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tagcube_posts::Post;

    use super::*;
    use tagcube_recommender::{Posts, Settings};

    const JANUARY: i64 = 1_136_073_600;
    const MARCH: i64 = 1_141_171_200;

    fn stats(half_life: Option<Duration>) -> Stats {
        let mut posts = Posts::default();
        for (user, link, tags, time) in [
            ("ann", "a", "fern moss", Some(JANUARY)),
            ("ann", "b", "fern", Some(MARCH - 1)),
            ("bob", "a", "fern", Some(MARCH)),
            ("cy", "c", "", None),
        ] {
            let tags = tags.split_whitespace().map(String::from).collect();
            posts.add(user, "local", Post { link: link.into(), tags, time, ..Post::default() });
        }
        Stats::of(&Cube::build(&posts, &Settings { half_life, ..Settings::default() }, MARCH).unwrap())
    }

    #[test]
    fn a_small_cube_has_the_figures_worked_out_by_hand() {
        let stats = stats(None);
        assert_eq!([stats.users, stats.links, stats.tags, stats.posts, stats.assignments], [3, 3, 2, 4, 4]);
        assert_eq!([stats.density, stats.shared_links, stats.shared_per_user], [4.0 / 18.0, 1.0 / 3.0, 0.5]);
        let bins = |of: &Distribution| of.bins.iter().map(|bin| (bin.value, bin.count)).collect::<Vec<_>>();
        let expected: [&[(usize, usize)]; 9] = [
            &[(1, 2), (2, 1)],
            &[(0, 1), (1, 1), (2, 1)],
            &[(1, 2), (2, 1)],
            &[(0, 1), (1, 1), (2, 1)],
            &[(1, 1), (2, 1)],
            &[(1, 1), (2, 1)],
            &[(1, 2), (2, 1)],
            &[(1, 2), (2, 1)],
            &[(0, 1), (1, 2), (2, 1)],
        ];
        assert_eq!(stats.distributions.iter().map(bins).collect::<Vec<_>>(), expected);
        let pairs: Vec<_> =
            stats.popular_pairs.iter().map(|pair| (&*pair.link, &*pair.tag, pair.users)).collect();
        assert_eq!(pairs, [("a", "fern", 2), ("a", "moss", 1), ("b", "fern", 1)]);
        let months: Vec<_> =
            stats.months.iter().map(|new| (new.month.as_str(), new.users, new.links, new.tags)).collect();
        assert_eq!(months, [("2006-01", 1, 1, 2), ("2006-02", 0, 1, 0), ("2006-03", 1, 0, 0)]);
    }

    #[test]
    fn a_half_life_changes_nothing() {
        assert_eq!(stats(Some(Duration::from_secs(3600))), stats(None));
    }

    #[test]
    fn an_empty_cube_has_zeros() {
        let stats = Stats::of(&Cube::build(&Posts::default(), &Settings::default(), 0).unwrap());
        assert_eq!([stats.density, stats.shared_per_user, stats.distributions[0].deviation], [0.0; 3]);
    }
}
