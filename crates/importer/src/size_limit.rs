//! Protection against decompression bombs. The limit is a ratio, because a real dump may have any size.

use std::cell::Cell;
use std::io::{self, Read};

/// Any file may decompress to this many bytes, whatever its ratio.
const ALWAYS_ALLOWED: u64 = 64 << 20;

/// Bookmarks compress by a factor of 3 to 30, and a bomb by about 1,000 for each layer.
const RATIO: u64 = 200;

/// Counts the compressed and decompressed bytes of one file on disk, including all archives nested in it.
#[derive(Default)]
pub struct SizeLimit {
    cap: Option<u64>,
    packed: Cell<u64>,
    unpacked: Cell<u64>,
}

impl SizeLimit {
    pub fn new(cap: Option<u64>) -> Self {
        Self { cap, ..Self::default() }
    }

    /// Counts bytes read from the file itself.
    pub fn count_packed(&self, bytes: u64) {
        self.packed.set(self.packed.get().saturating_add(bytes));
    }

    /// Counts decompressed bytes, and checks the limit.
    pub fn count_unpacked(&self, bytes: u64) -> Result<(), String> {
        self.unpacked.set(self.unpacked.get().saturating_add(bytes));
        self.check()
    }

    /// Fails if the decompressed size is over the limit.
    pub fn check(&self) -> Result<(), String> {
        let limit = match (self.cap, self.unpacked.get()) {
            (Some(cap), unpacked) if unpacked > cap => format!("{} MiB", cap >> 20),
            (_, unpacked)
                if unpacked > self.packed.get().saturating_mul(RATIO).saturating_add(ALWAYS_ALLOWED) =>
            {
                format!("{RATIO} times its size plus {} MiB", ALWAYS_ALLOWED >> 20)
            }
            _ => return Ok(()),
        };
        Err(format!("it unpacks to more than the limit of {limit}"))
    }

    pub fn counting_packed<R: Read>(&self, bytes: R) -> impl Read {
        Metered(bytes, |length| {
            self.count_packed(length);
            Ok(())
        })
    }

    pub fn counting_unpacked<R: Read>(&self, bytes: R) -> impl Read {
        Metered(bytes, |length| self.count_unpacked(length))
    }
}

struct Metered<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> Result<(), String>> Read for Metered<R, F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(out)?;
        self.1(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}
