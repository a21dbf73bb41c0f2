//! Arrays, lines and trees of JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for start in ["", "[{\"url\":\"http://a.example/\",", "{\"roots\":{\"bar\":{\"children\":"] {
        tagcube_fuzz::read(start, data, Default::default());
    }
});
