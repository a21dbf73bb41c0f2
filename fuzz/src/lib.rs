//! What the fuzz targets share.

use tagcube_importer::{ReadOptions, read_bytes};

/// Reads `start` followed by `data`. It may be refused, but must not panic, hang or give a post no link.
pub fn read(start: &str, data: &[u8], options: ReadOptions) {
    let file = [start.as_bytes(), data].concat();
    // Parquet's parser is not ours, and the fuzzer would abort on the panics that the importer catches.
    if file.starts_with(b"PAR1") {
        return;
    }
    let options = ReadOptions { max_bytes: Some(1 << 20), ..options };
    let _ = read_bytes("fuzz", &file, &options, |record| assert!(!record.post.link.is_empty()));
}
