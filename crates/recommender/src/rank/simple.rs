//! The two rankers that know nothing of taste (Bertini, section 5.1).

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Method, Ranker, Shortlist, Why, reason};
use crate::spec::Options;
use crate::{Cube, Error, Index, Kind, Profile};

pub(super) fn random(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(Simple::Random { seed: options.number("seed", 0..=u64::MAX)?.unwrap_or(0) }))
}

pub(super) fn popular(_: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(Simple::Popular))
}

#[derive(Clone, Copy)]
enum Simple {
    Random { seed: u64 },
    Popular,
}

impl Method for Simple {
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error> {
        Ok(Box::new(Prepared { method: *self, cube: index.cube().clone() }))
    }
}

struct Prepared {
    method: Simple,
    cube: Cube,
}

impl Ranker for Prepared {
    fn rank<'a>(&'a self, profile: &'a Profile, list: &mut Shortlist) -> Why<'a> {
        let savers = |link| self.cube.popularity(Kind::Link, link);
        match self.method {
            Simple::Popular => {
                for link in list.popular().take(list.len()) {
                    list.offer(link, savers(link) as f64);
                }
                Box::new(move |link| format!("popular: saved by {}", reason::people(savers(link))))
            }
            Simple::Random { seed } => {
                let person = profile.owner.map_or(0, |owner| u64::from(owner) + 1);
                let mut random = Pcg64Mcg::seed_from_u64(seed ^ person.rotate_left(32));
                for link in self.cube.ids(Kind::Link) {
                    list.offer(link, 1.0 - random.random::<f64>());
                }
                Box::new(|_| "drawn at random".into())
            }
        }
    }
}
