//! Handles feeds that show only the newest posts. Decides which missing posts have merely dropped off the end,
//! and which were hidden or deleted.

use std::collections::HashSet;

use tagcube_posts::{Post, Profile, Window};
use tagcube_sites::Coverage;

/// If a profile does not record how long its feed was, we assume at most this length. It is the shortest that a
/// full feed has been seen to be.
const ASSUMED_FEED_LENGTH: usize = 50;

/// Returns the old posts to keep in addition to those `shown` now, and the new window for the profile's header.
pub fn update_window(shown: &[Post], old: Option<&Profile>, coverage: Coverage) -> (Vec<Post>, Window) {
    let old_posts = old.map_or(&[][..], |old| &old.posts);
    let assumed = || Window { shown: old_posts.len().min(ASSUMED_FEED_LENGTH), ..Window::default() };
    let before = old.and_then(|old| old.header.window.clone()).unwrap_or_else(assumed);

    let is_fixed = coverage == Coverage::Window;
    // Use the last post and not the oldest, because a site may pin an old post to the top.
    let since = if is_fixed {
        shown.iter().rev().find_map(|post| post.time)
    } else {
        reliable_since(shown, before.since)
    };
    // Strictly later, because posts from the same second may be on either side of the feed's end.
    let is_inside = |post: &Post| since.is_some() && post.time > since;
    let links: HashSet<&str> = shown.iter().map(|post| post.link.as_str()).collect();
    let missing = || old_posts.iter().filter(|post| !links.contains(post.link.as_str()));

    // Posts drop off only a feed that is full, but sites do not state its capacity. A feed is not full if it has
    // shrunk by more than the posts missing from its middle, or has grown while its last post stayed the same.
    let has_shrunk = shown.len() + missing().filter(|post| is_inside(post)).count() < before.shown;
    let has_grown = shown.len() > before.shown && since.is_some() && since == before.since;
    let (hidden, kept): (Vec<&Post>, Vec<&Post>) = missing()
        .partition(|post| is_inside(post) || (is_fixed && post.time.is_some() && (has_shrunk || has_grown)));

    // The times of hidden posts are kept in the header, because the window may move past them before the next
    // import.
    let mut withdrawn = before.withdrawn;
    withdrawn.extend(hidden.iter().filter_map(|post| post.time));
    (kept.into_iter().cloned().collect(), Window { since, shown: shown.len(), withdrawn })
}

/// The time since which a feed with unknown rules certainly shows every post. `None` if the feed is not in
/// chronological order. The result is never earlier than `before`, so that an old entry which reappears after an
/// edit does not widen the window.
fn reliable_since(shown: &[Post], before: Option<i64>) -> Option<i64> {
    let times: Vec<i64> = shown.iter().filter_map(|post| post.time).collect();
    let unpinned = times.get(1..).filter(|rest| rest.len() > 1).unwrap_or(&times);
    let in_order = Some(unpinned).filter(|times| times.is_sorted_by(|a, b| a >= b));
    let in_order = in_order.or(times.is_sorted().then_some(&times[..]))?;
    in_order.iter().copied().filter(|&time| Some(time) >= before).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The posts that remain after reading these feeds in turn. Posts are numbered, and those with the same tens
    /// digit have the same time.
    fn after(feeds: &[&[i64]]) -> Vec<i64> {
        under(Coverage::Window, feeds)
    }

    fn under(coverage: Coverage, feeds: &[&[i64]]) -> Vec<i64> {
        let post = |n: &i64| Post { link: n.to_string(), time: Some(n / 10), ..Post::default() };
        let mut profile = Profile::default();
        for feed in feeds {
            let shown: Vec<Post> = feed.iter().map(post).collect();
            let (kept, window) = update_window(&shown, Some(&profile), coverage);
            (profile.posts, profile.header.window) = ([shown, kept].concat(), Some(window));
        }
        profile.posts.iter().map(|post| post.link.parse().unwrap()).collect()
    }

    #[test]
    fn what_scrolls_out_stays_and_what_is_missing_inside_goes() {
        assert_eq!(after(&[&[40, 30, 20, 10], &[60, 50, 40, 20]]), [60, 50, 40, 20, 10]);
        assert_eq!(after(&[&[20, 10], &[90, 80]]), [90, 80, 20, 10]);
        assert_eq!(after(&[&[30, 20, 10], &[20, 10]]), [20, 10]);
    }

    #[test]
    fn a_tie_at_the_edge_or_a_pinned_post_withdraws_nothing() {
        assert_eq!(after(&[&[13, 12, 11], &[20, 13, 12], &[20, 12, 11]]), [20, 12, 11, 13]);
        assert_eq!(after(&[&[10, 40, 30], &[10, 50, 40]]), [10, 50, 40, 30]);
    }

    #[test]
    fn a_feed_of_unknown_habits_withdraws_only_what_is_surely_inside() {
        let after = |feeds| under(Coverage::Recent, feeds);
        assert_eq!(after(&[&[40, 30, 20, 10], &[50, 40, 20]]), [50, 40, 20, 10]);
        assert_eq!(after(&[&[10, 20, 30, 40], &[20, 40, 50]]), [20, 40, 50, 10], "oldest first");
        assert_eq!(after(&[&[30, 20, 10], &[30], &[]]), [30, 20, 10], "the last few days");
        assert_eq!(
            after(&[&[30, 20, 10], &[50, 40, 30], &[70, 60, 10]]),
            [70, 60, 10, 50, 40, 30, 20],
            "an edit"
        );
        assert_eq!(after(&[&[40, 30, 20], &[50, 10, 60, 20]]), [50, 10, 60, 20, 40, 30], "by popularity");
    }

    #[test]
    fn a_feed_that_is_not_full_has_pushed_nothing_out() {
        assert_eq!(after(&[&[30, 20, 10], &[30, 20]]), [30, 20]);
        assert_eq!(after(&[&[30, 20, 10], &[40]]), [40]);
        assert_eq!(after(&[&[30, 20, 10], &[]]), [0; 0]);
        assert_eq!(after(&[&[20, 10], &[30, 20], &[40, 30, 20]]), [40, 30, 20]);
    }
}
