//! Keeps the points and comments of young stories up to date, by reading the newest pages of a listing again.

use tagcube_posts::Post;

const HOUR: i64 = 3600;

/// A story gets nearly all of its points within this time.
const YOUNG: i64 = 36 * HOUR;

/// The first harvest in each period of this length goes back over the young stories.
const REFRESH_PERIOD: i64 = 3 * HOUR;

/// If a refresh is due, the time of the oldest story that was still young when the listing was last read. All times are
/// Unix seconds.
pub fn refresh_back_to(last_read: i64, now: i64) -> Option<i64> {
    (last_read.div_euclid(REFRESH_PERIOD) != now.div_euclid(REFRESH_PERIOD)).then(|| last_read - YOUNG)
}

/// Copies the stories that a listing shows to a profile's posts of the same links. Returns how many were copied.
pub fn update_stories(known: &mut [Post], listed: &[&Post]) -> u64 {
    let mut updated = 0;
    for listed in listed.iter().filter(|post| post.story.is_some()) {
        if let Some(post) = known.iter_mut().find(|post| post.link == listed.link && is_update(post, listed))
        {
            post.story.clone_from(&listed.story);
            updated += 1;
        }
    }
    updated
}

fn is_update(known: &Post, listed: &Post) -> bool {
    let (Some(old), Some(new)) = (&known.story, &listed.story) else { return true };
    // Someone who has submitted a link twice has one post of it, which keeps the story with more points.
    if old.discussion() != new.discussion() {
        return new.points > old.points;
    }
    // Points are judged by the age at which they were read, so it is news that they have stayed the same. Recording that
    // only when the age has grown by half saves rewriting most profiles in every harvest.
    let age = |read_at: Option<i64>| Some(read_at?.saturating_sub(listed.time?));
    let has_aged = age(old.read_at).zip(age(new.read_at)).is_some_and(|(old, new)| new / 3 > old / 2);
    has_aged || (old.points, old.comments) != (new.points, new.comments)
}

#[cfg(test)]
mod tests {
    use tagcube_posts::Story;

    use super::*;

    fn post(id: u32, points: i64, read_at: i64) -> Post {
        let story = Story::new(Some(points), None, Some(&format!("http://talk.example/{id}")));
        let mut post = Post { link: "http://a.example/".into(), time: Some(0), story, ..Post::default() };
        post.set_read_time(read_at);
        post
    }

    #[test]
    fn a_reading_is_recorded_if_its_figures_differ_or_the_story_has_aged() {
        let is_recorded = |listed| update_stories(&mut [post(1, 5, 2 * HOUR)], &[&listed]) == 1;
        let listed = [(1, 4, 2), (1, 5, 2), (1, 5, 4), (2, 4, 9), (2, 6, 9)];
        let recorded = listed.map(|(id, points, hours)| is_recorded(post(id, points, hours * HOUR + 60)));
        assert_eq!(recorded, [true, false, true, false, true]);
    }

    #[test]
    fn of_a_day_of_half_hourly_harvests_eight_go_back() {
        let times = (1..=48).map(|n| 1000 * HOUR + n * HOUR / 2);
        assert_eq!(times.filter_map(|now| refresh_back_to(now - HOUR / 2, now)).count(), 8);
    }
}
