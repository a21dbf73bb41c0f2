//! Splits a JSON stream into values for `serde_json`. A backup is one object of any size, so it cannot be parsed in one
//! piece.
//!
//! Values stay text until they are needed, since a tree of `serde_json::Value` can take 70 times its size.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use tagcube_posts::mend_json;

use crate::error::Problem;
use crate::input::Text;
use crate::limits::MAX_TAGS;

/// An unused value, such as the copy of an article, is dropped once it is this long.
const UNWANTED_LIMIT: usize = 1 << 20;

/// Skips white space, and returns the next byte without consuming it.
pub fn peek(text: &mut Text) -> Result<Option<u8>, Problem> {
    loop {
        match text.fill_buf().map(|bytes| bytes.first().copied()) {
            Ok(Some(byte)) if byte.is_ascii_whitespace() => text.consume(1),
            Ok(byte) => return Ok(byte),
            Err(error) => return Err(text.failure(error).into()),
        }
    }
}

/// Calls `each` at every item of the array, or every member of the object, that comes next.
pub fn for_each(
    text: &mut Text,
    mut each: impl FnMut(&mut Text) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let close = if peek(text)? == Some(b'[') { b']' } else { b'}' };
    text.consume(1);
    while peek(text)? != Some(close) {
        each(text)?;
        match peek(text)? {
            Some(b',') => text.consume(1),
            Some(byte) if byte == close => {}
            _ => return Err(malformed(text, &format!("expected `,` or `{}`", char::from(close)))),
        }
    }
    text.consume(1);
    Ok(())
}

/// Reads an object member's key and the colon after it.
pub fn key(text: &mut Text) -> Result<String, Problem> {
    let (raw, _) = value(text, || true)?;
    if !raw.starts_with('"') || peek(text)? != Some(b':') {
        return Err(malformed(text, "expected a key and `:`"));
    }
    text.consume(1);
    Ok(scalar(&raw))
}

/// Reads the next value. Returns it as valid JSON, and whether it had to be repaired. A long value becomes `null`
/// unless `is_wanted` returns true.
pub fn value(text: &mut Text, is_wanted: impl Fn() -> bool) -> Result<(String, bool), Problem> {
    peek(text)?;
    let (mut raw, mut scanner, mut is_dropped) = (Vec::new(), Scanner::default(), false);
    loop {
        let bytes = match text.fill_buf() {
            Ok([]) => return Err(malformed(text, "the file ends in a value")),
            Ok(bytes) => bytes,
            Err(error) => return Err(text.failure(error).into()),
        };
        let end = scanner.end(bytes);
        let length = end.unwrap_or(bytes.len());
        is_dropped = is_dropped || (raw.len() + length > UNWANTED_LIMIT && !is_wanted());
        if is_dropped {
            text.allow(tagcube_posts::RECORD_LIMIT);
        } else {
            raw.extend_from_slice(&bytes[..length]);
        }
        text.consume(length);
        if end.is_some() {
            break;
        }
    }
    let raw = String::from_utf8(raw).unwrap_or_default();
    // Python writes these for a number that is missing or out of range.
    if is_dropped || ["NaN", "Infinity", "-Infinity"].contains(&raw.as_str()) {
        return Ok(("null".into(), false));
    }
    let check = |raw: &str| serde_json::from_str::<IgnoredAny>(raw);
    if check(&raw).is_ok() && !raw.contains("\\ud") && !raw.contains("\\uD") {
        return Ok((raw, false));
    }
    let (repaired, was_changed) = mend_json(&raw);
    // Drop serde's line number, which counts from the start of the value and not of the file.
    let reason = |error: serde_json::Error| error.to_string().split(" at line ").take(1).collect::<String>();
    check(&repaired).map_err(|error| malformed(text, &reason(error)))?;
    Ok((repaired, was_changed))
}

#[derive(Default)]
struct Scanner {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Scanner {
    /// The position after the value, if it ends within these bytes.
    fn end(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, byte) in bytes.iter().enumerate() {
            match (self.is_in_string, byte) {
                _ if self.is_escaped => self.is_escaped = false,
                (true, b'\\') => self.is_escaped = true,
                (_, b'"') => self.is_in_string = !self.is_in_string,
                (true, _) => continue,
                (false, b'[' | b'{') => self.depth += 1,
                (false, b']' | b'}' | b',' | b':' | ..=b' ') if self.depth == 0 => return Some(at),
                (false, b']' | b'}') => self.depth -= 1,
                (false, _) => continue,
            }
            if self.depth == 0 && !self.is_in_string {
                return Some(at + 1);
            }
        }
        None
    }
}

/// A string, number or boolean as text. For an object, such as a tag with an id, it returns the object's name.
pub fn scalar(raw: &str) -> String {
    match raw.as_bytes().first() {
        Some(b'"') => serde_json::from_str(raw).unwrap_or_default(),
        Some(b'{') => {
            let members = members(raw);
            let name = ["name", "label", "tag", "text"].iter().find_map(|key| members.get(*key));
            name.and_then(|name| serde_json::from_str(name.get()).ok()).unwrap_or_default()
        }
        Some(b'n' | b'[') => String::new(),
        _ => raw.to_owned(),
    }
}

/// The items of an array as text, if it is one.
pub fn items(raw: &str) -> Option<Vec<String>> {
    let items: Vec<&RawValue> = serde_json::from_str(Some(raw).filter(|raw| raw.starts_with('['))?).ok()?;
    Some(items.into_iter().take(MAX_TAGS + 1).map(|item| scalar(item.get())).collect())
}

/// The members of an object. Any other value has none.
pub fn members(raw: &str) -> BTreeMap<String, &RawValue> {
    serde_json::from_str(raw).unwrap_or_default()
}

pub fn malformed(text: &Text, reason: &str) -> Problem {
    Problem::at(text.line(), format!("the JSON is cut off or malformed ({reason:.200})"))
}
