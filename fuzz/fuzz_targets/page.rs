//! Any bytes are read as a web page without a panic, and give text of a limited length without control characters.
#![no_main]

use tagcube_pages::{MAX_TEXT_BYTES, extract};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let content = extract(body, None, &"https://pages.example/a/b".parse().unwrap());
    assert!(content.text.len() <= MAX_TEXT_BYTES);
    let lines = content.text.split('\n').chain([&*content.title, &*content.excerpt]);
    assert!(!lines.flat_map(str::chars).any(char::is_control));
});
