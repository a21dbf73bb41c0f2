//! A tag as one person means it (Bertini, section 5.4): what the tag goes with in general, averaged with
//! what the people who share that person's links talk about.

use crate::cube::{Cube, Kind, LinkId, TagId, UserId};
use crate::kernel::Cosines;
use crate::profile::Profile;
use crate::sparse::{Accumulator, Vector, best, ratio, square};

/// Relates tags from one person's point of view.
pub struct Meanings {
    cube: Cube,
    tags: Cosines<TagId, LinkId>,
    users: Cosines<UserId, LinkId>,
}

impl Meanings {
    /// Prepares for many questions.
    pub fn new(cube: &Cube) -> Self {
        Self {
            cube: cube.clone(),
            tags: Cosines::new(&cube.link_tags.flipped()),
            users: Cosines::new(&cube.user_links),
        }
    }

    /// The `n` tags nearest to `tag` for this person, among those that `min_users` have, with their scores.
    pub fn related(&self, profile: &Profile, tag: TagId, n: usize, min_users: usize) -> Vec<(TagId, f32)> {
        let related = self.related_for(profile, n, min_users)(tag);
        related.into_iter().map(|(tag, score)| (tag, score as f32)).collect()
    }

    /// Returns a function that does [`Self::related`] for any tag. The part that depends only on the person is
    /// computed once.
    pub(crate) fn related_for(
        &self,
        profile: &Profile,
        n: usize,
        min_users: usize,
    ) -> impl Fn(TagId) -> Vec<(TagId, f64)> {
        let cube = &self.cube;
        let is_wanted = move |tag: TagId| min_users == 0 || cube.popularity(tag) >= min_users;
        let mut vocabulary = half_unit(peer_tags(cube, &self.users, profile));
        vocabulary.retain(|&(tag, _)| is_wanted(tag));
        let personal = Accumulator::holding(cube.len(Kind::Tag), &vocabulary);
        // The only tags that can be among the best without sharing a link with the tag asked about.
        let leading = best(vocabulary, n.saturating_add(1));
        move |tag| {
            let general = half_unit(self.tags.with(&cube.links_tagged(tag).to_vector(), None));
            let in_general = Accumulator::holding(cube.len(Kind::Tag), &general);
            let only_personal = leading.iter().copied().filter(|&(other, _)| in_general.get(other) == 0.0);
            let both = general.iter().map(|&(other, score)| (other, score + personal.get(other)));
            best(both.chain(only_personal).filter(|&(other, _)| other != tag && is_wanted(other)), n)
        }
    }
}

/// Scaled to length one half, ready to be averaged with another.
fn half_unit(mut vector: Vec<(TagId, f64)>) -> Vec<(TagId, f64)> {
    let factor = ratio(0.5, square(&vector).sqrt());
    vector.iter_mut().for_each(|(_, value)| *value *= factor);
    vector
}

/// For each tag, the sum of the kernel in links over everyone who uses it, the person included.
pub(crate) fn peer_tags(cube: &Cube, users: &Cosines<UserId, LinkId>, profile: &Profile) -> Vector<TagId> {
    let mut sums = Accumulator::new(cube.len(Kind::Tag));
    for (user, kernel) in users.with(&profile.links, profile.owner) {
        sums.add_to(cube.tags_by(user).ids, kernel);
    }
    if !profile.links.is_empty() {
        sums.add_each(profile.tags.iter().map(|&(tag, _)| (tag, 1.0)));
    }
    sums.take()
}
