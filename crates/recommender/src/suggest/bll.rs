//! Base-level learning (Kowald et al.): people reuse the tags they used often and lately. Mixed half and half
//! with the link's own tags.

use super::{Method, Subject, plain};
use crate::sparse::{Accumulator, Vector, summed};
use crate::spec::Options;
use crate::{Cube, Error, Kind, Profile};

/// Any one age would do where nothing is dated. Beside dated posts, an undated one is taken to be old.
const AGE_OF_UNDATED: f64 = 365.0 * 86_400.0;

pub(super) fn bll(_: &mut Options) -> Result<Method, Error> {
    plain::method(
        |_| (),
        |cube, (), profile, subject| {
            let on_link = subject.link.map(|link| cube.u.rows.row(link).to_vector()).unwrap_or_default();
            let most = on_link.iter().map(|&(_, users)| users).fold(0.0, f64::max);
            let on_link = on_link.into_iter().map(|(tag, users)| (tag, (users - most).exp())).collect();
            // The soft-max of a logarithm is the share of what was logged.
            summed([halved_shares(activations(cube, profile, subject)), halved_shares(on_link)].concat())
        },
    )
}

/// For each of the profile's tags, the sum over its uses of (seconds since + 1)^−0.5.
pub(crate) fn activations(cube: &Cube, profile: &Profile, subject: &Subject) -> Vector {
    let now = subject.time.or(cube.newest());
    let mut sums = Accumulator::new(cube.len(Kind::Tag));
    for post in &profile.posts {
        let age =
            now.zip(post.time).map_or(AGE_OF_UNDATED, |(now, time)| now.saturating_sub(time).max(0) as f64);
        sums.add_to(&post.tags, (age + 1.0).sqrt().recip());
    }
    sums.take()
}

fn halved_shares(vector: Vector) -> Vector {
    let sum: f64 = vector.iter().map(|(_, value)| value).sum();
    vector.into_iter().map(|(tag, value)| (tag, 0.5 * value / sum)).collect()
}
