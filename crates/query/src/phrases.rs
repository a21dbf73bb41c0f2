//! Splits what someone typed into interests. A phrase such as "board games" is one interest.

use itertools::Itertools;
use tagcube_recommender::Scope;
use tagcube_text::lowercase;

use crate::tag_list::split_tags;
use crate::view::View;

/// Besides the comma and the word "and", these separate interests.
const SEPARATORS: [char; 5] = ['\n', ';', '、', '，', '；'];

/// The most words of a tag such as `rock and roll` that is recognised within a list.
const LONGEST_TAG: usize = 8;

/// How many of the links that have a phrase's words are searched for the phrase itself.
const TITLES_SEARCHED: usize = 2000;

/// Splits a text at commas, semicolons, line breaks and the word "and", except inside a known tag or double quotes.
pub(crate) fn split_phrases(text: &str, is_tag: impl Fn(&str) -> bool) -> Vec<String> {
    let pieces = match split_tags(text, &is_tag) {
        // The whole text is one tag that contains a comma, probably copied from a page without quotes.
        pieces if is_tag(text) && !pieces.iter().all(|piece| is_tag(piece)) => return vec![text.to_owned()],
        pieces => pieces,
    };
    let mut phrases = Vec::new();
    for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
        if is_tag(piece) {
            phrases.push(piece.clone());
        } else {
            piece.split(SEPARATORS).for_each(|part| split_at_and(part, &is_tag, &mut phrases));
        }
    }
    phrases
}

fn split_at_and(text: &str, is_tag: impl Fn(&str) -> bool, phrases: &mut Vec<String>) {
    let is_and = |word: &str| word.eq_ignore_ascii_case("and");
    let words = Vec::from_iter(text.split_whitespace());
    let mut rest = &words[..];
    while let Some(first) = rest.first() {
        // The lengths at which the next phrase could end.
        let ends = || (0..=rest.len()).filter(|&end| rest.get(end).is_none_or(|word| is_and(word)));
        let is_whole = |&end: &usize| {
            let is_quoted =
                first.starts_with('"') && rest[..end].last().is_some_and(|last| last.ends_with('"'));
            is_quoted || [" ", "-"].iter().any(|gap| is_tag(&rest[..end].join(gap)))
        };
        let whole = ends().take_while(|&end| end <= LONGEST_TAG).filter(is_whole).last();
        let end = whole.or_else(|| ends().next()).unwrap_or(rest.len());
        let phrase = rest[..end].join(" ");
        let unquoted =
            phrase.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| !is_tag(&phrase));
        phrases
            .extend(Some(unquoted.unwrap_or(&phrase).trim().to_owned()).filter(|phrase| !phrase.is_empty()));
        rest = rest.get(end + 1..).unwrap_or_default();
    }
}

impl View {
    /// The interests in a typed text.
    pub(crate) fn phrases(&self, typed: &str) -> Vec<String> {
        split_phrases(typed, |phrase| self.cube().tag(phrase).is_some())
    }

    /// The part of a scope that is about any of the interests in a typed text.
    pub(crate) fn about(&self, scope: Scope, typed: &str) -> Scope {
        self.dataset.index.about(scope, &self.phrases(typed).join(","))
    }

    /// Whether several words are a list of tags, as in `rust wasm` or `#rust #wasm`, and not a phrase. Words that some
    /// title has in this order are always a phrase.
    pub(crate) fn is_list_of_tags(&self, phrase: &str) -> bool {
        let is_tag = |word: &str| self.cube().tag(word).is_some();
        let words = Vec::from_iter(phrase.split_whitespace());
        match words.iter().filter(|word| is_tag(word)).count() {
            _ if words.len() < 2 || is_tag(phrase) => false,
            _ if words.iter().any(|word| word.starts_with('#')) => true,
            0 => false,
            tags if tags == words.len() => !self.is_in_a_title(phrase),
            // One of the words is unknown, so it is probably a misspelt tag.
            _ => self.dataset.index.interest(phrase).is_none(),
        }
    }

    fn is_in_a_title(&self, phrase: &str) -> bool {
        let plain = |text: &str| lowercase(text).split([' ', '-']).join(" ");
        let (cube, scope, wanted) =
            (self.cube(), self.dataset.index.about(Scope::default(), phrase), plain(phrase));
        let mut links = cube.links().filter(|&link| scope.includes(link)).take(TITLES_SEARCHED);
        // "board games" is also found in "A new board game".
        links.any(|link| plain(cube.title(link)).contains(wanted.trim_end_matches('s')))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_separators_split_and_a_tag_or_a_quoted_phrase_stays_whole() {
        let tags = ["rock and roll", "drum-and-bass", "rock", "a;b", "x,y"];
        for (typed, expected) in [
            ("board  games", "board games"),
            ("board games, climate change;chess", "board games|climate change|chess"),
            ("陶芸、将棋，登山", "陶芸|将棋|登山"),
            ("cats AND dogs, and sand dunes", "cats|dogs|sand dunes"),
            ("jazz and rock and roll and drum and bass", "jazz|rock and roll|drum and bass"),
            ("\"pride and prejudice\" and tea", "pride and prejudice|tea"),
            ("a;b, \"x,y\"", "a;b|x,y"),
            ("board games\r\nchess", "board games|chess"),
            ("x,y", "x,y"),
            (" , and ; \"\"", ""),
        ] {
            assert_eq!(split_phrases(typed, |tag| tags.contains(&tag)).join("|"), expected, "{typed}");
        }
    }
}
