//! Finds people and tags by parts of their names.

use tagcube_recommender::{AnyId, Cube, Kind};
use tagcube_text::fold;

use crate::leaders::greatest;

/// How well a name matches the words of a query, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameMatch {
    /// Inside a word, as "rust" is in "crust".
    Inside,
    AtStarts,
    Exact,
}

impl NameMatch {
    fn of(name: &str, words: &[&str]) -> Option<Self> {
        let fit_at =
            |(at, _)| if name[..at].ends_with(char::is_alphanumeric) { Self::Inside } else { Self::AtStarts };
        let worst = words.iter().map(|word| name.match_indices(word).map(fit_at).max()).min()?;
        if name.split([' ', '_']).eq(words.iter().copied()) { Some(Self::Exact) } else { worst }
    }
}

/// A trigram signature for each name. A name can contain a word only if its signature has all of that word's bits, so a
/// search needs to read few names.
pub struct NameIndex {
    users: Vec<u128>,
    tags: Vec<u128>,
}

impl NameIndex {
    pub fn new(cube: &Cube) -> Self {
        let signatures = |kind| cube.ids(kind).map(|id| signature(&fold(cube.name(id)))).collect();
        Self { users: signatures(Kind::User), tags: signatures(Kind::Tag) }
    }

    /// Up to `n` users or tags whose names contain every word, ordered by the quality of the match and then by
    /// popularity.
    pub fn search(&self, cube: &Cube, kind: Kind, typed: &str, n: usize) -> Vec<AnyId> {
        let typed = fold(typed);
        let words: Vec<&str> = typed.split_whitespace().collect();
        let wanted = words.iter().fold(0, |bits, word| bits | signature(word));
        let signatures = if kind == Kind::User { &self.users } else { &self.tags };
        let size = |id: AnyId| id.user().map_or(cube.popularity(id), |user| cube.links_of(user).len());
        let likely = cube.ids(kind).zip(signatures).filter(|&(_, bits)| bits & wanted == wanted);
        let with_key = |id| Some(((NameMatch::of(&fold(cube.name(id)), &words)?, size(id)), id));
        greatest(likely.filter_map(|(id, _)| with_key(id)), n)
    }
}

/// Sets one of 128 bits for each sequence of three bytes, chosen by Knuth's multiplicative hash.
fn signature(text: &str) -> u128 {
    let bit = |run: &[u8]| u32::from_le_bytes([run[0], run[1], run[2], 0]).wrapping_mul(2_654_435_761) >> 25;
    text.as_bytes().windows(3).fold(0, |bits, run| bits | 1 << bit(run))
}

#[cfg(test)]
mod tests {
    use tagcube_posts::Post;
    use tagcube_recommender::{Posts, Settings};

    use super::*;

    #[test]
    fn the_very_name_comes_first_and_a_word_s_start_before_a_more_popular_middle() {
        let mut posts = Posts::default();
        for (user, tags) in
            [("ann", ["crust", "rusty"]), ("bob", ["crust", "Rüst"]), ("cy", ["crust", "rusty"])]
        {
            posts.add(
                user,
                "local",
                Post { link: "a".into(), tags: tags.map(String::from).into(), ..Post::default() },
            );
        }
        let cube = Cube::build(&posts, &Settings::default(), 0).unwrap();
        let found = |typed| {
            Vec::from_iter(
                NameIndex::new(&cube).search(&cube, Kind::Tag, typed, 5).into_iter().map(|id| cube.name(id)),
            )
        };
        assert_eq!(found("RUST"), ["Rüst", "rusty", "crust"]);
        assert_eq!((found("us ty"), found("rust x").len(), found(" ").len()), (vec!["rusty"], 0, 0));
    }
}
