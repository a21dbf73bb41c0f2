//! Repairs the invalid JSON strings that real programs write.

/// Escapes raw line breaks and stray backslashes, and replaces lone surrogates, which JavaScript leaves when it
/// truncates a title inside an emoji. Returns the repaired JSON, and whether anything was changed.
pub fn mend_json(mut rest: &str) -> (String, bool) {
    let (mut repaired, mut is_in_string, mut was_changed) = (String::new(), false, false);
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    while let Some(c) = rest.chars().next() {
        let (length, replacement) = match (c, unit(rest)) {
            (_, Some(0xd800..0xdc00)) if matches!(unit(&rest[6..]), Some(0xdc00..0xe000)) => (12, None),
            (_, Some(0xd800..0xe000)) => (6, Some("\u{fffd}".into())),
            (_, Some(_)) => (6, None),
            ('\\', _) if rest[1..].starts_with(['"', '\\', '/', 'b', 'f', 'n', 'r', 't']) => (2, None),
            ('\\' | ..' ', _) if is_in_string => (1, Some(format!("\\u{:04x}", u32::from(c)))),
            _ => (c.len_utf8(), None),
        };
        is_in_string ^= c == '"';
        was_changed |= replacement.is_some();
        repaired.push_str(replacement.as_deref().unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    (repaired, was_changed)
}
