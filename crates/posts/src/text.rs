//! Small helpers for text: truncating it, escaping it for spreadsheets, and reading it as yes or no.

use std::borrow::Cow;

/// The text, or its first `most` characters and an ellipsis.
pub fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// Escapes text as a CSV cell that no spreadsheet runs as a formula. Text that starts like a formula gets a leading
/// `'`. So does text that has apostrophes before such a start, so that [`from_spreadsheet_cell`] restores the original
/// exactly. Cells with semicolons or tabs are quoted too, because many spreadsheets split on those, and a formula could
/// then start in the middle of a cell.
pub fn to_csv_cell(text: &str) -> Cow<'_, str> {
    let cell = if starts_formula(text) { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) };
    let is_special = |byte| matches!(byte, b',' | b';' | b'"' | b'\t' | b'\n' | b'\r');
    if cell.starts_with(' ') || cell.bytes().any(is_special) {
        Cow::Owned(format!("\"{}\"", cell.replace('"', "\"\"")))
    } else {
        cell
    }
}

/// Removes the `'` that [`to_csv_cell`] put before a formula.
pub fn from_spreadsheet_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| starts_formula(text)).unwrap_or(cell)
}

fn starts_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
}

/// Parses a boolean as exports write it, or as spreadsheets translate it into the major languages.
pub fn parse_flag(text: &str) -> Option<bool> {
    #[rustfmt::skip]
    const YES: [&str; 15] = [
        "1", "yes", "true", "y", "t", "on", "x", "1.0", "ja", "wahr", "oui", "vrai", "sí", "vero", "verdadero",
    ];
    const NO: [&str; 12] =
        ["0", "no", "false", "n", "f", "off", "0.0", "nein", "falsch", "non", "faux", "falso"];
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if is_among(&YES) { Some(true) } else { is_among(&NO).then_some(false) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters() {
        assert_eq!([clipped("日本語", 2), clipped("日本語", 3)], ["日本…", "日本語"]);
    }

    #[test]
    fn formulas_are_quoted_and_come_back() {
        for (text, cell) in [("=1+1", "'=1+1"), (" @a", "' @a"), ("'-x", "''-x"), ("'tis", "'tis"), ("", "")]
        {
            assert_eq!(to_csv_cell(text), cell);
            assert_eq!(from_spreadsheet_cell(cell), text);
        }
    }
}
