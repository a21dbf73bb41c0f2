//! Finding people, tags and links by parts of their names.

use tagcube_recommender::{Cube, Id, Kind};

use super::leaders::greatest;

/// More words would only make the scan slower.
const MOST_WORDS: usize = 8;

/// How well a text holds the words of a query.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// As "crust" holds "rust".
    Inside,
    AtStarts,
    Exact,
}

impl Fit {
    fn of(text: &str, words: &[&str]) -> Self {
        let fit_at =
            |(at, _)| if text[..at].ends_with(char::is_alphanumeric) { Self::Inside } else { Self::AtStarts };
        let best = |word: &&str| text.match_indices(word).map(fit_at).max().unwrap_or(Self::None);
        words.iter().map(best).min().unwrap_or(Self::AtStarts)
    }
}

/// Each list has the best fits first, and among those the most popular.
pub struct Found {
    pub users: Vec<Id>,
    pub tags: Vec<Id>,
    pub links: Vec<Id>,
}

/// A signature for everything that can be found. A text holds a word only if its signature has all the word's
/// bits, so a search reads few texts, at 16 bytes a thing where an inverted index would outgrow the cube.
pub struct Catalogue {
    cube: Cube,
    users: Vec<u128>,
    tags: Vec<u128>,
    links: Vec<u128>,
}

impl Catalogue {
    pub fn new(cube: &Cube) -> Self {
        let signatures = |kind| cube.ids(kind).map(|id| signature(&text(cube, kind, id))).collect();
        Self {
            cube: cube.clone(),
            users: signatures(Kind::User),
            tags: signatures(Kind::Tag),
            links: signatures(Kind::Link),
        }
    }

    /// Up to `n` of each kind that hold every word of the query, in any case.
    pub fn search(&self, query: &str, n: usize) -> Found {
        let cube = &self.cube;
        let lowered = query.to_lowercase();
        let words: Vec<&str> = lowered.split_whitespace().take(MOST_WORDS).collect();
        let wanted = words.iter().fold(0, |bits, word| bits | signature(word));
        let fit = |kind: Kind, id: Id| {
            let may_hold = self.signatures(kind)[id as usize] & wanted == wanted;
            if may_hold { Fit::of(&text(cube, kind, id), &words) } else { Fit::None }
        };
        let named = |kind: Kind, exact: Option<Id>, size: &dyn Fn(Id) -> usize| {
            let fits =
                cube.ids(kind).map(|id| (if Some(id) == exact { Fit::Exact } else { fit(kind, id) }, id));
            greatest(fits.filter(|&(fit, _)| fit != Fit::None).map(|(fit, id)| ((fit, size(id)), id)), n)
        };
        let exact = cube.link(query, "");
        let links_that = |wanted: Fit| {
            let links = cube.by_popularity().iter().copied();
            links.filter(move |&link| Some(link) != exact && fit(Kind::Link, link) == wanted)
        };
        let links = links_that(Fit::AtStarts).chain(links_that(Fit::Inside));
        Found {
            users: named(Kind::User, cube.user(query), &|user| cube.links_of(user).len()),
            tags: named(Kind::Tag, cube.tag(query), &|tag| cube.popularity(Kind::Tag, tag)),
            links: exact.into_iter().chain(links).take(n).collect(),
        }
    }

    fn signatures(&self, kind: Kind) -> &[u128] {
        match kind {
            Kind::User => &self.users,
            Kind::Tag => &self.tags,
            Kind::Link => &self.links,
        }
    }
}

/// In lower case. For a link, the title and the address both count.
fn text(cube: &Cube, kind: Kind, id: Id) -> String {
    match kind {
        Kind::Link => [cube.title(id), cube.name(kind, id)].join(" ").to_lowercase(),
        Kind::User | Kind::Tag => cube.name(kind, id).to_lowercase(),
    }
}

/// One of 128 bits for each run of three bytes, chosen by Knuth's multiplicative hash.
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
    fn any_part_of_a_title_finds_it_and_every_word_must_be_there() {
        let title = "Un Été à 東京, with FERNS";
        let mut posts = Posts::default();
        posts.add(
            "ann",
            "local",
            Post { link: "http://a.example/".into(), title: title.into(), ..Post::default() },
        );
        let catalogue = Catalogue::new(&Cube::build(&posts, &Settings::default(), 0).unwrap());
        let finds = |query: &str| catalogue.search(query, 1).links == [0];

        let letters: Vec<char> = title.to_uppercase().chars().collect();
        for part in (1..=letters.len()).flat_map(|length| letters.windows(length)) {
            assert!(finds(&String::from_iter(part)), "{part:?}");
        }
        assert!(finds("ferns a.example été"));
        assert!(!finds("ferns moss") && !finds("withferns"));
    }

    #[test]
    fn a_word_s_start_comes_before_a_more_popular_middle() {
        let mut posts = Posts::default();
        for (user, link) in [
            ("ann", "http://crust.example/"),
            ("bob", "http://crust.example/"),
            ("cy", "http://rusty.example/"),
        ] {
            posts.add(user, "local", Post { link: link.into(), ..Post::default() });
        }
        let catalogue = Catalogue::new(&Cube::build(&posts, &Settings::default(), 0).unwrap());
        assert_eq!(catalogue.search("rust", 5).links, [1, 0]);
    }
}
