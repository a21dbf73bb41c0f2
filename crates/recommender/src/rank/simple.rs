//! The two rankers that know nothing of taste (Bertini, section 5.1).

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::config::{RankerConfig, config, number};
use crate::index::Index;
use crate::list::{LinkScorer, PreparedScorer, Shortlist, Why, reason};
use crate::sparse::Id;

config! {
    /// `popular`: the links that most people saved.
    Popular {}
}

impl RankerConfig<PreparedScorer> for Popular {
    fn prepare(&self, _: &Index) -> PreparedScorer {
        Ok(Box::new(*self))
    }
}

impl LinkScorer for Popular {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let cube = list.cube;
        for link in list.popular().take(list.n) {
            list.offer(link, cube.popularity(link) as f64);
        }
        Box::new(|link| format!("popular: saved by {}", reason::people(cube.popularity(link))))
    }
}

config! {
    /// `random`: a uniform draw, which differs from person to person.
    Random {
        /// The same seed gives the same lists.
        seed: u64 = 0, number(0..=u64::MAX);
    }
}

impl RankerConfig<PreparedScorer> for Random {
    fn prepare(&self, _: &Index) -> PreparedScorer {
        Ok(Box::new(*self))
    }
}

impl LinkScorer for Random {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let person = list.profile.owner.map_or(0, |owner| owner.index() as u64 + 1);
        let mut random = Pcg64Mcg::seed_from_u64(self.seed ^ person.rotate_left(32));
        for link in list.cube.links() {
            list.offer(link, 1.0 - random.random::<f64>());
        }
        Box::new(|_| "drawn at random".into())
    }
}
