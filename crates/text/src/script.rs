//! Writing systems.

pub use whatlang::Script;

/// Whether a character is of a script that puts no spaces between words: Thai, Lao, Burmese, Khmer, kana or Han.
/// Hangul counts too, because Korean joins particles to its words.
#[inline]
pub fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '々'
            | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}'
            | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9d}' | '\u{20000}'..='\u{323af}')
}

/// The script of a letter, or `None` if the language detector does not know it.
pub fn script_of(letter: char) -> Option<Script> {
    if letter.is_ascii() {
        Some(Script::Latin)
    } else {
        whatlang::detect_script(letter.encode_utf8(&mut [0; 4]))
    }
}

/// A number that identifies the script of a title, or `None` if it has no letters. Latin with accents has its own number.
///
/// The rarest script in the title decides, because titles in any language borrow Latin names, and Japanese borrows Han.
pub fn title_script(title: &str) -> Option<u8> {
    let rank = |c: char| match c {
        '\u{3041}'..='\u{30ff}' => 200,
        '\u{ac00}'..='\u{d7a3}' => 199,
        '\u{3400}'..='\u{9fff}' => 198,
        // From Cyrillic to Khmer, scripts start on multiples of 128. Greek is left out because maths uses it.
        '\u{400}'..='\u{17ff}' => (u32::from(c) >> 7) as u8,
        '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => 1,
        _ => 0,
    };
    match title.is_ascii() {
        true => title.bytes().any(|byte| byte.is_ascii_alphabetic()).then_some(0),
        false => title.chars().filter(|c| c.is_alphabetic()).map(rank).max(),
    }
}
