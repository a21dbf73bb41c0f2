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

/// Gives each address its recorded answers in their order, and then the last one again and again.
pub struct Replay(Mutex<Answers>);

struct Answers {
    /// The answers themselves, unpacked into a nameless file: a month's recording is larger than memory.
    spool: File,
    /// Their offsets and lengths.
    places: HashMap<Url, VecDeque<(u64, usize)>>,
}

impl Replay {
    /// Reads a WARC file, plain or gzipped, or all those in a folder in the order of their names.
    pub fn open(path: &Path) -> Result<Self, StateError> {
        let failed = StateError::at(path);
        let mut answers = Answers { spool: tempfile::tempfile().map_err(&failed)?, places: HashMap::new() };
        for file in Self::files(path).map_err(&failed)? {
            responses(&file, |url, response| answers.add(url, &response))?;
        }
        if answers.places.is_empty() {
            return Err(failed(io::Error::other("it holds no HTTP response")));
        }
        Ok(Self(Mutex::new(answers)))
    }

    /// The recordings that `path` stands for: itself, or those in it if it is a folder.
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

impl Answers {
    fn add(&mut self, url: Url, response: &Response) -> io::Result<()> {
        // "Not modified" is of no use to a replay that starts with nothing: the page before it stands.
        if response.status != 304 {
            let bytes = response_bytes(response);
            self.places.entry(url).or_default().push_back((self.spool.stream_position()?, bytes.len()));
            self.spool.write_all(&bytes)?;
        }
        Ok(())
    }

    fn next(&mut self, url: &Url) -> Option<Response> {
        let places = self.places.get_mut(url)?;
        let (offset, length) = if places.len() > 1 { places.pop_front()? } else { *places.front()? };
        let mut bytes = vec![0; length];
        self.spool.seek(SeekFrom::Start(offset)).and_then(|_| self.spool.read_exact(&mut bytes)).ok()?;
        parse_response(&bytes)
    }
}

impl Transport for Replay {
    fn send<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, Failure>> {
        // For any other page a made-up 404 would mean "this user is gone", and withdraw their posts.
        let no_robots = || (request.url.path() == "/robots.txt").then(|| Response::new(404, ""));
        let answer = locked(&self.0).next(&request.url).or_else(no_robots).ok_or(Failure::NotRecorded);
        Box::pin(std::future::ready(answer))
    }
}
