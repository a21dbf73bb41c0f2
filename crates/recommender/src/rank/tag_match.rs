//! Links whose tags are yours: `uth` (Bertini, section 5.3), and `expand`, which first adds the tags that
//! yours mean to you (section 7.4).

use crate::config::{RankerConfig, config, flag, number};
use crate::cube::{Kind, TagId};
use crate::index::Index;
use crate::list::{LinkScorer, PreparedScorer, Product, Shortlist, Why, reason};
use crate::meaning::Meanings;
use crate::profile::Profile;
use crate::sparse::{Accumulator, Vector, ratio, square, summed};

config! {
    /// `uth`.
    Uth {
        /// The cosine, not the plain product.
        norm: bool = false, flag();
        /// Weighs the links' tags by TF-IDF.
        tfidf: bool = false, flag();
    }
}

impl RankerConfig<PreparedScorer> for Uth {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        Expand { k: 0, norm: self.norm, tfidf: self.tfidf }.prepare(index)
    }
}

config! {
    /// `expand`.
    Expand {
        /// How many related tags are added for each of the profile's tags.
        k: usize = 5, number(0..=1000);
        /// As for [`Uth`].
        norm: bool = false, flag();
        /// As for [`Uth`].
        tfidf: bool = false, flag();
    }
}

impl RankerConfig<PreparedScorer> for Expand {
    fn prepare(&self, index: &Index) -> PreparedScorer {
        let cube = index.cube();
        let table = if self.tfidf { cube.link_tags.tfidf() } else { cube.link_tags.clone() };
        let scale = self.norm.then(|| table.rows.rows().map(|row| ratio(1.0, row.square().sqrt())).collect());
        let meanings = (self.k > 0).then(|| Meanings::new(cube));
        Ok(Box::new(TagMatch { config: *self, links: Product::new(table, scale), meanings }))
    }

    fn is_interactive(&self) -> bool {
        self.k == 0
    }
}

struct TagMatch {
    config: Expand,
    links: Product<TagId>,
    meanings: Option<Meanings>,
}

impl TagMatch {
    fn query(&self, profile: &Profile) -> Vector<TagId> {
        let mut query = profile.tags.clone();
        if let Some(meanings) = &self.meanings {
            let related = meanings.related_for(profile, self.config.k, 0);
            for &(tag, uses) in &profile.tags {
                query.extend(related(tag).into_iter().map(|(other, closeness)| (other, uses * closeness)));
            }
            query = summed(query);
        }
        if self.config.norm {
            let length = square(&query).sqrt();
            query.iter_mut().for_each(|(_, weight)| *weight /= length);
        }
        query
    }
}

impl LinkScorer for TagMatch {
    fn rank<'a>(&'a self, list: &mut Shortlist<'a>) -> Why<'a> {
        let Shortlist { cube, profile, .. } = *list;
        let query = self.query(profile);
        self.links.offer(&query, list);
        // A popular link has hundreds of tags, too many to search the vectors for.
        let [asked, used] =
            [&query, &profile.tags].map(|tags| Accumulator::holding(cube.len(Kind::Tag), tags));
        Box::new(move |link| {
            let tags = self.links.table().rows.row(link).iter().filter(|&(tag, _)| asked.get(tag) > 0.0);
            let terms = tags.map(|(tag, weight)| (tag, weight * asked.get(tag)));
            let (own, related) = terms.partition(|&(tag, _)| used.get(tag) > 0.0);
            let own = reason::leading_tags(cube, own, 3).map(|tags| format!("{tags}, which you use"));
            let related =
                reason::leading_tags(cube, related, 3).map(|tags| format!("{tags}, close to tags of yours"));
            format!("tagged {}", own.into_iter().chain(related).collect::<Vec<_>>().join("; also "))
        })
    }
}
