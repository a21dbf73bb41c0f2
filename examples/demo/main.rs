//! Writes the demo: a recording of a bookmarking site on which every person, link and word is made up.
//!
//! `cargo run --example demo` replaces fixtures/demo.warc.gz.

mod catalogue;
mod people;
mod site;

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use tagcube_gate::{Moment, Recorder, Request};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/demo.warc.gz");

fn main() -> Result<(), Box<dyn Error>> {
    // A recorder appends.
    std::fs::write(FILE, "")?;
    record(Path::new(FILE))?;
    println!("wrote {FILE}");
    Ok(())
}

fn record(path: &Path) -> Result<(), Box<dyn Error>> {
    let topics = catalogue::topics();
    let people = people::everyone(&topics);
    let recorder = Recorder::to_file(path);
    let mut now = Moment::default() + Duration::from_secs(people::TODAY.unsigned_abs());
    for (page, response) in site::exchanges(&people) {
        recorder.record(&Request::get(format!("{}{page}", site::HOME).parse()?), &response, now)?;
        now = now + Duration::from_secs(25);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// Unpacked, since another version of the compressor may choose other bytes.
    fn unpacked(path: &Path) -> Vec<u8> {
        let mut bytes = Vec::new();
        flate2::read::MultiGzDecoder::new(std::fs::File::open(path).unwrap())
            .read_to_end(&mut bytes)
            .unwrap();
        bytes
    }

    #[test]
    fn the_committed_recording_is_what_this_program_writes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        record(file.path()).unwrap();
        assert!(unpacked(file.path()) == unpacked(Path::new(FILE)), "run `cargo run --example demo`");
    }
}
