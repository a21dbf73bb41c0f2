//! Treating the singular and the plural of a regular English noun as one word.
//!
//! A full stemmer such as Snowball's would also join `university` with `universe` and `animal` with `animation`, and
//! needs to know the language, which a title is too short to tell. Other forms of a word are found anyway, by prefix
//! in search and by character n-grams in ranking. See Harman, "How effective is suffixing?" (1991).

use std::borrow::Cow;

/// In bytes. This keeps `ios` and `aws` apart from `io` and `aw`.
const MIN_STEM_LENGTH: usize = 3;

/// A key that the singular and the plural of a [folded](crate::fold) word share. It is not always a word itself:
/// spelling does not tell `cookies` from `cities`, or `caches` from `beaches`, so the keys are `cooky` and `cach`.
pub fn stem(word: &str) -> Cow<'_, str> {
    let without = |word, ending| str::strip_suffix(word, ending).filter(|rest| rest.len() >= MIN_STEM_LENGTH);
    let singular = without(word, 's').filter(|rest| !rest.ends_with('s') && *rest != "new").unwrap_or(word);
    match without(singular, 'e').map(|rest| (rest, rest.as_bytes())) {
        Some((rest, [.., b'i'])) => format!("{}y", &rest[..rest.len() - 1]).into(),
        Some((rest, [.., b'x'] | [.., b's', b's'] | [.., b'c' | b's', b'h'])) => rest.into(),
        _ => singular.into(),
    }
}

/// Every other spelling that has the same [`stem`] as this word, for looking it up in an index of whole words.
pub fn other_forms(word: &str) -> Vec<String> {
    let key = stem(word);
    let with_e = key.strip_suffix('y').map_or_else(|| format!("{key}e"), |rest| format!("{rest}ie"));
    let forms = [key.to_string(), format!("{key}s"), format!("{with_e}s"), with_e];
    forms.into_iter().filter(|form| form != word && stem(form) == key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn singular_and_plural_share_a_stem_and_find_each_other() {
        let nouns = "kiln kilns cat cats api apis city cities cookie cookies key keys pie pies class classes \
            box boxes cache caches beach beaches dish dishes";
        for pair in nouns.split(' ').collect::<Vec<_>>().chunks(2) {
            let (singular, plural) = (pair[0], pair[1]);
            assert_eq!(stem(singular), stem(plural));
            assert!(other_forms(singular).contains(&plural.into()), "{singular}");
            assert!(other_forms(plural).contains(&singular.into()), "{plural}");
        }
    }

    #[test]
    fn different_words_stay_apart() {
        for (a, b) in
            [("news", "new"), ("brass", "bras"), ("ios", "io"), ("cookie", "cook"), ("planes", "plan")]
        {
            assert_ne!(stem(a), stem(b));
            assert!(!other_forms(a).contains(&b.into()), "{a}");
        }
    }
}
