//! How posts are divided into a training part and a test part.

use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use tagcube_recommender::sparse::IdVec;
use tagcube_recommender::{Cube, DAY, Error, PostId, Saved};

/// How one corpus becomes a training part and a test part.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
pub enum Split {
    /// Posts from this day's midnight UTC on are tested. Earlier and undated posts are for training.
    Date(Date),
    /// This percentage of each user's latest posts is tested, rounded down.
    #[display("last:{_0}%")]
    LastPercent(f64),
    /// This many of each user's latest posts are tested.
    #[display("last:{_0}")]
    LastPosts(usize),
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let split = match text.strip_prefix("last:").map(|last| (last, last.strip_suffix('%'))) {
            None => text.parse().ok().map(Self::Date),
            Some((_, Some(percent))) => {
                percent.parse().ok().filter(|p| 0.0 < *p && *p < 100.0).map(Self::LastPercent)
            }
            Some((posts, None)) => posts.parse().ok().filter(|&posts| posts > 0).map(Self::LastPosts),
        };
        split.ok_or_else(|| {
            Error::Invalid(format!(
                "`{text}` is not a split; write a date such as 2005-06-01, last:20% or last:1"
            ))
        })
    }
}

impl Split {
    /// A split at the day that has 80% of these times before it. `None` if there are no times.
    pub(crate) fn at_four_fifths(mut times: Vec<i64>) -> Option<Self> {
        let at = (!times.is_empty()).then(|| times.len() * 4 / 5)?;
        let moment = jiff::Timestamp::from_second(*times.select_nth_unstable(at).1).ok()?;
        Some(Self::Date(TimeZone::UTC.to_datetime(moment).date()))
    }

    /// The dividing moment of a date split, in Unix seconds.
    pub(crate) fn midnight(self) -> Option<i64> {
        let Self::Date(date) = self else { return None };
        Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs() / DAY * DAY)
    }

    /// Whether each post of the cube is in the test part. Only `selected` posts are divided.
    pub(crate) fn tests(
        self,
        cube: &Cube,
        selected: impl Fn(&Saved) -> bool,
        seed: u64,
    ) -> IdVec<PostId, bool> {
        let mut tests = IdVec::from(vec![false; cube.post_count()]);
        for user in cube.users() {
            let mut posts: Vec<Saved> = cube.posts_of(user).filter(&selected).collect();
            // Names are hashed in place of ids, so that adding or removing other posts does not change the order.
            let hash = |seed, name: &str| twox_hash::XxHash3_64::oneshot_with_seed(seed, name.as_bytes());
            let seed = hash(seed, cube.name(user));
            posts.sort_by_cached_key(|post| (post.time, hash(seed, cube.name(post.link))));
            let held = match self {
                Self::Date(_) => posts.iter().filter(|post| post.time >= self.midnight()).count(),
                Self::LastPercent(percent) => (posts.len() as f64 * percent / 100.0) as usize,
                Self::LastPosts(count) => count,
            };
            posts.iter().rev().take(held).for_each(|post| tests[post.id] = true);
        }
        tests
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_read_back_as_written() {
        for text in ["2005-06-01", "last:20%", "last:12.5%", "last:1"] {
            assert_eq!(text.parse::<Split>().unwrap().to_string(), text);
        }
        for text in ["", "june", "last:0", "last:100%", "last:-1", "last:NaN%", "2005-13-01"] {
            assert!(text.parse::<Split>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_default_date_is_a_midnight() {
        let split = Split::at_four_fifths((0..10).map(|day| day * DAY + 5000).collect()).unwrap();
        assert_eq!((split.to_string().as_str(), split.midnight()), ("1970-01-09", Some(8 * DAY)));
    }
}
