//! The task of finding new links: the test links that are not in the training part, as if strangers had just saved
//! them.

use tagcube_posts::Post;
use tagcube_recommender::{Cube, LinkId, Posts};

/// Roughly how many of one user's posts a site's listing shows.
const LINKS_PER_STRANGER: usize = 10;

/// One post for each new page. All are dated `time` and shuffled among made-up users, so a ranker cannot tell who
/// saved a link, when, or how often.
pub(crate) fn pool(train: &Cube, test: &Cube, time: i64, keep_tags: bool, seed: u64) -> Posts {
    let mut links = Vec::from_iter(
        test.links().filter(|&link| test.page_of(link) == link && same_page(train, test, link).is_none()),
    );
    links.sort_by_cached_key(|&link| {
        twox_hash::XxHash3_64::oneshot_with_seed(seed, test.name(link).as_bytes())
    });
    let mut prefix = String::from("stranger-");
    while [train, test].iter().any(|cube| cube.users().any(|user| cube.name(user).starts_with(&prefix))) {
        prefix.push('-');
    }
    let mut posts = Posts::default();
    for (at, link) in links.into_iter().enumerate() {
        let tags = test.posts_on(link).take(keep_tags.into()).flat_map(|post| post.tags);
        let post = Post {
            link: test.name(link).into(),
            title: test.title(link).into(),
            tags: tags.map(|&tag| test.name(tag).into()).collect(),
            time: Some(time),
            ..Post::default()
        };
        posts.add(
            &format!("{prefix}{}", at / LINKS_PER_STRANGER),
            test.source_of(link).unwrap_or_default(),
            post,
        );
    }
    posts
}

/// The link in `train` that is the same page as a link in `test`.
pub(crate) fn same_page(train: &Cube, test: &Cube, link: LinkId) -> Option<LinkId> {
    train
        .same_link(test, link)
        .or_else(|| train.page(test.name(link), test.source_of(link).unwrap_or_default()))
}
