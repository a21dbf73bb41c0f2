//! Writes WARC 1.1. Each record is a separate gzip member, as archive tools expect.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use tagcube_datadir::{Moment, StateError};
use url::Position;

use crate::http::{Request, Response};
use crate::lock::locked;
use crate::names::digest;

/// The size at which a new file is started, as the standard recommends.
const FILE_LIMIT: u64 = 1_000_000_000;

const DAY: Duration = Duration::from_secs(86_400);

/// Cookies may hold the operator's session. The other two headers would be wrong for the body as it is stored.
const OMITTED_HEADERS: [&str; 3] = ["set-cookie", "transfer-encoding", "content-length"];

/// Writes requests and responses to WARC files. Credentials and cookies are left out, and bodies are
/// decompressed.
pub struct Recorder {
    name_file: Box<dyn Fn(Moment) -> PathBuf + Send + Sync>,
    open: Mutex<Option<WarcFile>>,
    /// How long a source's files are kept. `None` keeps them forever.
    keep_for: Option<Duration>,
}

struct WarcFile {
    path: PathBuf,
    file: File,
    length: u64,
    records: u64,
    begun: Moment,
}

impl Recorder {
    /// Appends to one file.
    pub fn to_file(path: &Path) -> Self {
        let path = path.to_owned();
        Self { name_file: Box::new(move |_| path.clone()), open: Mutex::default(), keep_for: None }
    }

    /// Writes files named `SOURCE.TIME.PROCESS.warc.gz`, so that several processes can record at once.
    pub(crate) fn in_folder(folder: &Path, source: &str, keep_for: Option<Duration>) -> Self {
        let (folder, source) = (folder.to_owned(), source.to_owned());
        let name_file = move |now: Moment| {
            let time = now.to_string().replace(['-', ':'], "");
            folder.join(format!("{source}.{time}.{}.warc.gz", std::process::id()))
        };
        Self { name_file: Box::new(name_file), open: Mutex::default(), keep_for }
    }

    /// Adds a request and its response.
    pub fn record(&self, request: &Request, response: &Response, now: Moment) -> Result<(), StateError> {
        let mut open = locked(&self.open);
        // Only whole files are deleted, so if recordings expire, a new file is started every day.
        let is_recent = |warc: &WarcFile| self.keep_for.is_none() || now.since(warc.begun) < DAY;
        let warc = match open.take().filter(|warc| warc.length < FILE_LIMIT && is_recent(warc)) {
            Some(warc) => warc,
            None => {
                let path = (self.name_file)(now);
                self.keep_for.into_iter().for_each(|span| delete_older(&path, span));
                WarcFile::open(&path, now).map_err(StateError::at(&path))?
            }
        };
        let warc = open.insert(warc);
        warc.append(request, response, now).map_err(StateError::at(&warc.path))
    }
}

/// Deletes the recordings of the same source as `new` that were last written more than `span` ago. A file that
/// cannot be deleted is tried again when the next recording starts.
fn delete_older(new: &Path, span: Duration) {
    let source = |path: &Path| {
        let (rest, process) = path.file_name()?.to_str()?.strip_suffix(".warc.gz")?.rsplit_once('.')?;
        let (source, time) = rest.rsplit_once('.')?;
        (process.parse::<u32>().is_ok() && time.ends_with('Z')).then(|| source.to_owned())
    };
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    let Some(entries) = new.parent().and_then(|folder| folder.read_dir().ok()) else { return };
    for path in entries.flatten().map(|entry| entry.path()) {
        if source(&path).is_some_and(|of| Some(of) == source(new)) && age(&path) > Some(span) {
            let _ = fs::remove_file(path);
        }
    }
}

impl WarcFile {
    fn open(path: &Path, begun: Moment) -> io::Result<Self> {
        path.parent().map(fs::create_dir_all).transpose()?;
        let file = File::options().append(true).create(true).open(path)?;
        Ok(Self { path: path.to_owned(), length: file.metadata()?.len(), file, records: 0, begun })
    }

    fn append(&mut self, request: &Request, response: &Response, now: Moment) -> io::Result<()> {
        let mut members = Vec::new();
        if self.length == 0 {
            let fields = [("WARC-Type", "warcinfo"), ("Content-Type", "application/warc-fields")];
            self.add(&mut members, &fields, b"software: tagcube\r\nformat: WARC File Format 1.1\r\n", now)?;
        }
        let target = ("WARC-Target-URI", request.url.as_str());
        let payload = format!("sha256:{}", digest(&response.body));
        let fields = [
            ("WARC-Type", "response"),
            target,
            ("Content-Type", "application/http;msgtype=response"),
            ("WARC-Payload-Digest", &payload),
        ];
        let id = self.add(&mut members, &fields, &response_bytes(response), now)?;
        let fields = [
            ("WARC-Type", "request"),
            target,
            ("Content-Type", "application/http;msgtype=request"),
            ("WARC-Concurrent-To", &id),
        ];
        self.add(&mut members, &fields, request_text(request).as_bytes(), now)?;

        // If the disk fills up during the write, it is rolled back, so that the file always ends with a complete
        // record.
        self.file.write_all(&members).inspect_err(|_| drop(self.file.set_len(self.length)))?;
        self.length += members.len() as u64;
        Ok(())
    }

    /// Appends one record to `members`, and returns its id.
    fn add(
        &mut self,
        members: &mut Vec<u8>,
        fields: &[(&str, &str)],
        block: &[u8],
        now: Moment,
    ) -> io::Result<String> {
        self.records += 1;
        let block_digest = digest(block);
        // A version 8 UUID made from a hash, so that the same requests at the same times produce an identical
        // file.
        let hex = digest(format!("{now:?} {} {fields:?} {block_digest}", self.records));
        let id = format!(
            "<urn:uuid:{}-{}-8{}-a{}-{}>",
            &hex[..8],
            &hex[8..12],
            &hex[12..15],
            &hex[15..18],
            &hex[18..30]
        );

        let mut head = format!("WARC/1.1\r\nWARC-Record-ID: {id}\r\nWARC-Date: {now}\r\n");
        head.extend(fields.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        head +=
            &format!("WARC-Block-Digest: sha256:{block_digest}\r\nContent-Length: {}\r\n\r\n", block.len());
        let mut member = GzEncoder::new(members, Compression::default());
        [head.as_bytes(), block, b"\r\n\r\n"].iter().try_for_each(|part| member.write_all(part))?;
        member.finish()?;
        Ok(id)
    }
}

fn request_text(request: &Request) -> String {
    let url = &request.url;
    let (target, host) = (&url[Position::BeforePath..], &url[Position::BeforeHost..Position::AfterPort]);
    let headers: String =
        request.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    format!("GET {target} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n")
}

pub fn response_bytes(response: &Response) -> Vec<u8> {
    let status = reqwest::StatusCode::from_u16(response.status).ok();
    let reason = status.and_then(|status| status.canonical_reason()).unwrap_or_default();
    let mut head = format!("HTTP/1.1 {} {reason}\r\n", response.status);
    for (name, value) in &response.headers {
        if !OMITTED_HEADERS.iter().any(|omitted| name.eq_ignore_ascii_case(omitted)) {
            head += &format!("{name}: {value}\r\n");
        }
    }
    head += &format!("Content-Length: {}\r\n\r\n", response.body.len());
    [head.as_bytes(), &response.body].concat()
}
