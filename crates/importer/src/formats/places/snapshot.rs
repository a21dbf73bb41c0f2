//! Copies an SQLite database and its write-ahead log (WAL) into memory, while another program may be writing them.
//!
//! SQLite cannot do this itself. Firefox holds an exclusive lock, and the modes that ignore locks also ignore the WAL,
//! where the newest bookmarks are. Reading the files as plain bytes takes no lock and creates no file.
//! <https://www.sqlite.org/fileformat2.html#walformat> describes the WAL.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use rusqlite::{Connection, MAIN_DB};

use crate::error::Problem;

/// Firefox expires history to keep its database near 75 MiB.
const SIZE_LIMIT: u64 = 1 << 30;

const ATTEMPTS: usize = 3;
const WAL_HEADER: usize = 32;
const FRAME_HEADER: usize = 24;

/// A read-only database in memory.
pub struct Snapshot {
    pub db: Connection,
    pub bytes: usize,
}

impl Snapshot {
    pub fn of_file(path: &Path) -> Result<Self, Problem> {
        // SQLite keeps the WAL beside the file that a symbolic link leads to.
        let path = &path.canonicalize()?;
        for _ in 0..ATTEMPTS {
            let before = (read_wal(path)?, fs::metadata(path)?.modified().ok());
            let file = File::open(path)?;
            let snapshot = Self::new(&file, file.metadata()?.len(), &before.0);
            // A checkpoint copies pages from the WAL into the database. If the WAL is unchanged, any page that was
            // overwritten during the read is one that the snapshot took from the WAL.
            if before == (read_wal(path)?, fs::metadata(path)?.modified().ok()) {
                return snapshot;
            }
        }
        Err(Problem::Changing)
    }

    pub fn new(file: impl Read, length: u64, wal: &[u8]) -> Result<Self, Problem> {
        let available = length + wal.len() as u64;
        if available > SIZE_LIMIT {
            return Err(Problem::TooLarge(format!("it is over the limit of {} MiB", SIZE_LIMIT >> 20)));
        }
        let wal = Wal::committed(wal);
        let bytes = wal.database_bytes.unwrap_or(length);
        // SQLite would read the missing end of a page as zeros. Every page size is a multiple of 512.
        if bytes > available || !length.is_multiple_of(512) {
            return Err(Problem::Container("SQLite", "some of its pages are missing".into()));
        }
        let (mut db, bytes) = (Connection::open_in_memory()?, bytes as usize);
        let pages = Pages { file: file.chain(io::repeat(0)), wal, position: 0 };
        db.deserialize_read_exact(MAIN_DB, pages, bytes, true)?;
        Ok(Self { db, bytes })
    }
}

fn read_wal(database: &Path) -> io::Result<Vec<u8>> {
    let (mut name, mut wal) = (database.as_os_str().to_owned(), Vec::new());
    name.push("-wal");
    // Opening a named pipe would block.
    if Path::new(&name).is_file() {
        File::open(name)?.take(SIZE_LIMIT).read_to_end(&mut wal)?;
    }
    Ok(wal)
}

/// The committed transactions of a WAL.
struct Wal<'a> {
    page_size: usize,
    /// The latest content of each page, by its number from 1.
    pages: HashMap<usize, &'a [u8]>,
    /// The size of the database after the last commit.
    database_bytes: Option<u64>,
}

impl<'a> Wal<'a> {
    /// As in SQLite's recovery, the WAL ends at the first frame that is torn or left over from before a checkpoint.
    fn committed(bytes: &'a [u8]) -> Self {
        let mut wal = Self { page_size: 1 << 16, pages: HashMap::new(), database_bytes: None };
        let Some((header, frames)) = bytes.split_at_checked(WAL_HEADER) else { return wal };
        let (magic, page_size) = (word(header, 0), word(header, 8) as usize);
        let is_big_endian = magic & 1 == 1;
        let mut sum = checksum((0, 0), &header[..24], is_big_endian);
        let is_page_size = page_size.is_power_of_two() && (512..=1 << 16).contains(&page_size);
        if magic & !1 != 0x377f_0682 || !is_page_size || sum != (word(header, 24), word(header, 28)) {
            return wal;
        }
        wal.page_size = page_size;
        let mut uncommitted = Vec::new();
        for frame in frames.chunks_exact(FRAME_HEADER + page_size) {
            let page = &frame[FRAME_HEADER..];
            sum = checksum(checksum(sum, &frame[..8], is_big_endian), page, is_big_endian);
            let has_same_salt = frame[8..16] == header[16..24];
            if !has_same_salt || sum != (word(frame, 16), word(frame, 20)) {
                break;
            }
            uncommitted.push((word(frame, 0) as usize, page));
            if let page_count @ 1.. = word(frame, 4) {
                wal.pages.extend(uncommitted.drain(..));
                wal.database_bytes = Some(u64::from(page_count) * page_size as u64);
            }
        }
        wal
    }
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn checksum(start: (u32, u32), bytes: &[u8], is_big_endian: bool) -> (u32, u32) {
    let in_order = |word: u32| if is_big_endian { word } else { word.swap_bytes() };
    bytes.as_chunks::<8>().0.iter().fold(start, |(first, second), pair| {
        let first = first.wrapping_add(in_order(word(pair, 0))).wrapping_add(second);
        (first, second.wrapping_add(in_order(word(pair, 4))).wrapping_add(first))
    })
}

/// The bytes of a database, with the WAL's pages in place of the file's.
struct Pages<'a, R> {
    file: R,
    wal: Wal<'a>,
    position: usize,
}

impl<R: Read> Read for Pages<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        /// The header's file format versions. A database in memory cannot be in WAL mode, which is version 2.
        const VERSIONS: std::ops::Range<usize> = 18..20;
        let (index, offset) = (self.position / self.wal.page_size, self.position % self.wal.page_size);
        let length = out.len().min(self.wal.page_size - offset);
        let out = &mut out[..length];
        self.file.read_exact(out)?;
        if let Some(page) = self.wal.pages.get(&(index + 1)) {
            out.copy_from_slice(&page[offset..offset + length]);
        }
        for at in VERSIONS.filter_map(|at| at.checked_sub(self.position)).filter(|&at| at < length) {
            out[at] = 1;
        }
        self.position += length;
        Ok(length)
    }
}
