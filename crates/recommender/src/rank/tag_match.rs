//! Links whose tags are yours: `uth` (Bertini, section 5.3), and `expand`, which first adds the tags that
//! yours mean to you (section 7.4).

use std::sync::Arc;

use super::product::Product;
use super::{Method, Ranker, Shortlist, Why, reason};
use crate::sparse::{Vector, entry, ratio, square, summed};
use crate::spec::Options;
use crate::{Cube, Error, Index, Meanings, Profile};

pub(super) fn uth(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    Ok(Arc::new(TagMatch::read(options, 0)?))
}

pub(super) fn expand(options: &mut Options) -> Result<Arc<dyn Method>, Error> {
    let related = options.number("k", 0..=1000)?.unwrap_or(5);
    Ok(Arc::new(TagMatch::read(options, related)?))
}

#[derive(Clone, Copy)]
struct TagMatch {
    norm: bool,
    tfidf: bool,
    /// How many related tags each of the profile's brings along.
    related: usize,
}

impl TagMatch {
    fn read(options: &mut Options, related: usize) -> Result<Self, Error> {
        Ok(Self { norm: options.flag("norm")?, tfidf: options.flag("tfidf")?, related })
    }
}

impl Method for TagMatch {
    fn prepare(&self, index: &Index) -> Result<Box<dyn Ranker>, Error> {
        let cube = index.cube().clone();
        let table = if self.tfidf { cube.u.tfidf() } else { cube.u.clone() };
        let scale = self.norm.then(|| table.rows.rows().map(|row| ratio(1.0, row.square().sqrt())).collect());
        let meanings = (self.related > 0).then(|| Meanings::new(&cube));
        Ok(Box::new(Prepared { method: *self, links: Product::new(table, scale), meanings, cube }))
    }

    fn is_interactive(&self) -> bool {
        self.related == 0
    }
}

struct Prepared {
    method: TagMatch,
    cube: Cube,
    links: Product,
    meanings: Option<Meanings>,
}

impl Prepared {
    fn query(&self, profile: &Profile) -> Vector {
        let mut query = profile.tags.clone();
        if let Some(meanings) = &self.meanings {
            let view = meanings.view_of(profile, self.method.related, |_| true);
            for &(tag, uses) in &profile.tags {
                query.extend(
                    view.related(tag).into_iter().map(|(related, closeness)| (related, uses * closeness)),
                );
            }
            query = summed(query);
        }
        if self.method.norm {
            let length = square(&query).sqrt();
            query.iter_mut().for_each(|(_, weight)| *weight /= length);
        }
        query
    }
}

impl Ranker for Prepared {
    fn rank<'a>(&'a self, profile: &'a Profile, list: &mut Shortlist) -> Why<'a> {
        let query = self.query(profile);
        self.links.offer(&query, list);
        Box::new(move |link| {
            let terms = self.links.table().rows.row(link).terms(&query);
            let (own, related) = terms.into_iter().partition(|&(tag, _)| entry(&profile.tags, tag) > 0.0);
            let own = reason::leading_tags(&self.cube, own, 3).map(|tags| format!("{tags}, which you use"));
            let related = reason::leading_tags(&self.cube, related, 3)
                .map(|tags| format!("{tags}, close to tags of yours"));
            format!("tagged {}", own.into_iter().chain(related).collect::<Vec<_>>().join("; also "))
        })
    }
}
