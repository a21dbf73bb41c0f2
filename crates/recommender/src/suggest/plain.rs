//! The tag rankers that have no setting. Each reads a row or two of a matrix or kernel.

use crate::config::{RankerConfig, config};
use crate::cube::{Cube, TagId};
use crate::index::Index;
use crate::kernel::Cosines;
use crate::meaning::peer_tags;
use crate::profile::Profile;
use crate::sparse::{Vector, sum, summed};
use crate::subject::{Subject, TagScorer};

macro_rules! plain {
    ($($(#[$doc:meta])* $name:ident => $prepare:expr;)+) => {$(
        config! { $(#[$doc])* $name {} }

        impl RankerConfig<TagScorer> for $name {
            fn prepare(&self, index: &Index) -> TagScorer {
                let prepare: fn(&Cube) -> TagScorer = $prepare;
                prepare(index.cube())
            }
        }
    )+};
}

plain! {
    /// `popular`: how many people use the tag (Bertini, section 5.1).
    PopularTags => |cube| for_everyone(users_per_tag(cube));
    /// `diffusion`: how often it was given (section 5.1).
    Diffusion => |cube| for_everyone(cube.tags().map(|tag| (tag, cube.users_of(tag).sum())).collect());
    /// `user`: how often this person gave it.
    UserTags => |_| Box::new(|_, profile, _| profile.tags.clone());
    /// `link`: how many gave it to this link.
    LinkTags => |_| Box::new(|cube, _, subject| on_link(cube, subject));
    /// `hut`: the cosine between link and tag, in users (section 4.3).
    Hut => hut;
    /// `peers`: its use among the people who share this person's links (section 5.4).
    Peers => peers;
    /// `bll`: base-level learning (Kowald et al.). People reuse the tags they used often and lately.
    Bll => |_| Box::new(bll);
}

pub(super) fn users_per_tag(cube: &Cube) -> Vector<TagId> {
    cube.tags().map(|tag| (tag, cube.popularity(tag) as f64)).collect()
}

fn for_everyone(scores: Vector<TagId>) -> TagScorer {
    Box::new(move |_, _, _| scores.clone())
}

fn hut(cube: &Cube) -> TagScorer {
    let tags = Cosines::new(&cube.user_tags.flipped());
    Box::new(move |cube, _, subject| {
        let savers = subject.link.map(|link| cube.user_links.columns.row(link).to_vector());
        tags.with(&savers.unwrap_or_default(), None)
    })
}

fn peers(cube: &Cube) -> TagScorer {
    let users = Cosines::new(&cube.user_links);
    Box::new(move |cube, profile, _| peer_tags(cube, &users, profile))
}

fn on_link(cube: &Cube, subject: &Subject) -> Vector<TagId> {
    subject.link.map_or(Vec::new(), |link| cube.tags_on(link).to_vector())
}

/// The person's activations, mixed half and half with the link's own tags.
fn bll(cube: &Cube, profile: &Profile, subject: &Subject) -> Vector<TagId> {
    let on_link = on_link(cube, subject);
    let most = on_link.iter().map(|&(_, users)| users).fold(0.0, f64::max);
    let on_link = on_link.into_iter().map(|(tag, users)| (tag, (users - most).exp())).collect();
    // The soft-max of log activations equals the activations divided by their sum.
    summed([subject.activations(cube, profile), on_link].into_iter().flat_map(|vector| {
        let total = sum(&vector);
        vector.into_iter().map(move |(tag, value)| (tag, 0.5 * value / total))
    }))
}
