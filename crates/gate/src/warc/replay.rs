//! A transport that answers from recordings.

use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use futures_util::future::BoxFuture;
use tagcube_datadir::StateError;
use url::Url;

use crate::http::{Failure, Request, Response, Transport};
use crate::lock::locked;
use crate::warc::read::{parse_response, responses};
use crate::warc::write::response_bytes;

/// Serves the recorded responses for each address in order, and then repeats the last one.
pub struct Replay(Mutex<Responses>);

struct Responses {
    /// The responses, decompressed into a temporary file, because a month's recording is larger than memory.
    spool: File,
    /// The offset and length in `spool` of each address's responses.
    ranges: HashMap<Url, VecDeque<(u64, usize)>>,
}

impl Replay {
    /// Reads a WARC file, plain or gzipped. For a folder, reads all its WARC files in order of name.
    pub fn open(path: &Path) -> Result<Self, StateError> {
        let failed = StateError::at(path);
        let mut recorded =
            Responses { spool: tempfile::tempfile().map_err(&failed)?, ranges: HashMap::new() };
        for file in Self::files(path).map_err(&failed)? {
            responses(&file, |url, response| recorded.add(url, &response))?;
        }
        if recorded.ranges.is_empty() {
            return Err(failed(io::Error::other("it holds no HTTP response")));
        }
        Ok(Self(Mutex::new(recorded)))
    }

    /// The WARC files in `path` if it is a folder, or else `path` itself.
    pub fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
        if !path.is_dir() {
            return Ok(vec![path.to_owned()]);
        }
        let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| file.to_string_lossy().trim_end_matches(".gz").ends_with(".warc"));
        files.sort();
        Ok(files)
    }
}

impl Responses {
    fn add(&mut self, url: Url, response: &Response) -> io::Result<()> {
        // A 304 is skipped, because a replay starts with no cached copy. The previous response is served again.
        if response.status != 304 {
            let bytes = response_bytes(response);
            self.ranges.entry(url).or_default().push_back((self.spool.stream_position()?, bytes.len()));
            self.spool.write_all(&bytes)?;
        }
        Ok(())
    }

    fn next(&mut self, url: &Url) -> Option<Response> {
        let ranges = self.ranges.get_mut(url)?;
        let (offset, length) = if ranges.len() > 1 { ranges.pop_front()? } else { *ranges.front()? };
        let mut bytes = vec![0; length];
        self.spool.seek(SeekFrom::Start(offset)).and_then(|_| self.spool.read_exact(&mut bytes)).ok()?;
        parse_response(&bytes)
    }
}

impl Transport for Replay {
    fn send<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, Failure>> {
        // Only robots.txt gets an invented 404. For another page, a 404 would mean that the user is gone, and
        // withdraw their posts.
        let no_robots = || (request.url.path() == "/robots.txt").then(|| Response::new(404, ""));
        let result = locked(&self.0).next(&request.url).or_else(no_robots).ok_or(Failure::NotRecorded);
        Box::pin(std::future::ready(result))
    }
}
