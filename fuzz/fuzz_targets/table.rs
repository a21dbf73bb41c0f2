//! Telling the format, and tables: as they are, and with their first line as `--columns`.
#![no_main]

use tagcube_importer::ReadOptions;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    tagcube_fuzz::read("", data, ReadOptions::default());
    let first_line = data.split(|byte| *byte == b'\n').next().unwrap_or_default();
    if let Ok(columns) = String::from_utf8_lossy(first_line).parse() {
        tagcube_fuzz::read("", &data[first_line.len()..], ReadOptions { columns, ..ReadOptions::default() });
    }
});
