//! Netscape bookmark files and Pocket's HTML.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for start in ["<!DOCTYPE NETSCAPE-Bookmark-file-1>", "<title>Pocket Export</title>"] {
        tagcube_fuzz::read(start, data, Default::default());
    }
});
