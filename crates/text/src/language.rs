//! Detecting the language of a title.

use whatlang::{Detector, Lang};

/// A title is too short to choose among all languages, so the detector chooses among these and the ones asked about.
const COMMON: [Lang; 15] = [
    Lang::Eng,
    Lang::Deu,
    Lang::Fra,
    Lang::Spa,
    Lang::Ita,
    Lang::Por,
    Lang::Nld,
    Lang::Pol,
    Lang::Rus,
    Lang::Ukr,
    Lang::Ara,
    Lang::Heb,
    Lang::Hin,
    Lang::Cmn,
    Lang::Jpn,
];

/// The confidence that the detector needs in a choice between another language and English.
const MIN_CONFIDENCE: f64 = 0.7;
/// Function words of English, and of the other common languages that use Latin letters.
const ENGLISH_WORDS: &str = "the and of for with to how your what why you from that are";
const OTHER_WORDS: &str = "der die das und mit von ein eine ist nicht wie im zum auf den \
    le la les un une des du de et pour dans avec sur est pas el los las y para por que una del con \
    il di che della gli com em uma da dos het een van voor niet og och att na jak nie dla";

/// The ISO 639-1 code of a language that is given by its code or name, if the detector knows that language.
pub fn language_code(typed: &str) -> Option<&'static str> {
    named(typed).map(code)
}

fn named(typed: &str) -> Option<Lang> {
    let typed = typed.split(['-', '_']).next()?.to_lowercase();
    let is_named = |lang: &Lang| {
        [code(*lang), lang.code(), lang.eng_name(), lang.name()]
            .iter()
            .any(|name| name.to_lowercase() == typed)
    };
    Lang::all().iter().copied().find(is_named).or((typed == "chinese").then_some(Lang::Cmn))
}

fn code(lang: Lang) -> &'static str {
    match lang {
        // Mandarin and Iranian Persian have no two-letter codes, so they take those of Chinese and Persian.
        Lang::Cmn => "zh",
        Lang::Pes => "fa",
        _ => isolang::Language::from_639_3(lang.code())
            .and_then(|known| known.to_639_1())
            .unwrap_or(lang.code()),
    }
}

/// A set of languages, such as those that someone has muted.
#[derive(Clone, Debug, Default)]
pub struct Languages(Vec<Lang>);

impl Languages {
    /// Adds a language by its code or name. An unknown one is ignored.
    pub fn add(&mut self, code: &str) {
        self.0.extend(named(code));
    }

    /// Whether a title is in one of these languages.
    pub fn has_title(&self, title: &str) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let has_accent = title.chars().any(|c| c.is_alphabetic() && !c.is_ascii());
        let detector = Detector::with_allowlist([&COMMON[..], &self.0].concat());
        detect(title, &detector, has_accent).is_some_and(|lang| self.0.contains(&lang))
    }
}

/// Whether a title is in a language other than English. It is meant for titles that the caller already has a reason to doubt,
/// because the detector alone makes too many mistakes on short texts.
pub fn is_not_english(title: &str) -> bool {
    detect(title, &Detector::new(), true).is_some_and(|lang| lang != Lang::Eng)
}

/// The ISO 639-1 code of a title's language, or `None` if the evidence is too weak.
pub fn title_language(title: &str) -> Option<&'static str> {
    let has_accent = title.chars().any(|c| c.is_alphabetic() && !c.is_ascii());
    detect(title, &Detector::new(), has_accent).map(code)
}

/// The language of a title, or `None` if the evidence is too weak.
///
/// By trigrams alone, one English title in a hundred passes for French. So a title in Latin letters counts as another
/// language only if it has no English function word, and either has a function word of another language, or
/// `looks_foreign` and is detected with confidence.
fn detect(title: &str, detector: &Detector, looks_foreign: bool) -> Option<Lang> {
    // Titles in any script borrow Latin names, which often outnumber the title's own letters.
    let non_latin: String =
        title.chars().filter(|&c| c.is_whitespace() || (c.is_alphabetic() && !is_latin(c))).collect();
    if non_latin.chars().filter(|c| !c.is_whitespace()).count() >= 3 {
        return detector.detect_lang(&non_latin);
    }
    let lang = detector.detect_lang(title)?;
    let has_word_of = |title: &str, list: &str| {
        title.split_whitespace().any(|word| list.split(' ').any(|known| known == word))
    };
    // The first detection is never confident when two languages are alike, such as Spanish and Portuguese.
    let is_confident = || {
        let choice = Detector::with_allowlist(vec![lang, Lang::Eng]).detect(title);
        choice.is_some_and(|choice| choice.lang() == lang && choice.confidence() >= MIN_CONFIDENCE)
    };
    // The other languages' words count only in lower case: "MIT" is a name, and "mit" is German.
    let is_foreign = || {
        !has_word_of(&title.to_lowercase(), ENGLISH_WORDS)
            && (has_word_of(title, OTHER_WORDS) || (looks_foreign && is_confident()))
    };
    (lang == Lang::Eng || is_foreign()).then_some(lang)
}

fn is_latin(c: char) -> bool {
    matches!(c, '\0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_typed_by_code_or_name() {
        let typed = ["ja", "JPN", "Japanese", "pt-BR", "Deutsch", "chinese", "klingon"];
        assert_eq!(
            typed.map(|typed| language_code(typed).unwrap_or("?")),
            ["ja", "ja", "ja", "pt", "de", "zh", "?"]
        );
    }

    #[test]
    fn only_titles_in_a_muted_language_are_caught() {
        let mut muted = Languages::default();
        ["ja", "de"].into_iter().for_each(|code| muted.add(code));
        for title in ["RustでWebAssemblyを書く", "Wie man einen Brennofen für die eigene Werkstatt baut"]
        {
            assert!(muted.has_title(title), "{title}");
        }
        for title in [
            "Founder Mode",
            "StarLogo TNG – MIT Teacher Education",
            "Kiln firing schedules",
            "Comment construire un four pour son atelier",
            "Обжиг керамики",
            "",
        ] {
            assert!(!muted.has_title(title), "{title}");
        }
    }
}
