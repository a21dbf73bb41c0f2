//! Requests to the hub. They carry the model's name and tagcube's version, and no token.

use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use reqwest::blocking::Response;
use reqwest::header::HeaderMap;
use reqwest::{Method, Url};
use sha2::{Digest, Sha256};

use crate::error::Error;

const MAX_REDIRECTS: usize = 10;
/// The limit of the ONNX format.
const MAX_BYTES: u64 = 2 << 30;
/// Aborts a download that is very slow but never pauses long enough to time out. At this rate MiniLM would take five
/// hours.
const MIN_BYTES_PER_SECOND: u64 = 5_000;

/// The progress of one file's download.
#[derive(Clone, Copy, Debug)]
pub struct Download<'a> {
    /// The file's path within the model.
    pub file: &'a str,
    /// The bytes received so far. The first report for each file has 0.
    pub done: u64,
    /// The file's size, if the hub sent it.
    pub total: Option<u64>,
}

pub struct Client {
    http: reqwest::blocking::Client,
    endpoint: String,
    timeout: Duration,
}

/// A successful response whose body has not been read yet.
pub struct FileResponse {
    url: String,
    response: Response,
    commit: Option<String>,
    sha256: Option<String>,
    timeout: Duration,
}

impl Client {
    pub fn new(endpoint: &str, timeout: Duration) -> Result<Self, Error> {
        let url = Url::parse(endpoint).map_err(|cause| failed(endpoint, format!("HF_ENDPOINT: {cause}")))?;
        let mut builder = reqwest::blocking::Client::builder()
            .user_agent(concat!("tagcube/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .https_only(url.scheme() == "https")
            // In the blocking client this bounds the wait for the headers, and then each read.
            .timeout(timeout);
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        let http = builder.build().map_err(|cause| failed(endpoint, explain(&cause, timeout)))?;
        Ok(Self { http, endpoint: endpoint.trim_end_matches('/').to_owned(), timeout })
    }

    /// The model's newest commit, or `None` if the hub shows no such model with `file`.
    pub fn commit(&self, name: &str, file: &str) -> Result<Option<String>, Error> {
        let Some(answer) = self.request(Method::HEAD, name, "main", file)? else { return Ok(None) };
        match answer.commit {
            Some(commit) if is_commit(&commit) => Ok(Some(commit)),
            _ => Err(failed(&answer.url, "the response names no commit, so it is not from a model hub")),
        }
    }

    /// `None` if the hub shows no such file.
    pub fn get(&self, name: &str, commit: &str, file: &str) -> Result<Option<FileResponse>, Error> {
        self.request(Method::GET, name, commit, file)
    }

    /// Follows redirects by hand, because the commit and the checksum are in the headers of the redirect response.
    fn request(
        &self,
        method: Method,
        name: &str,
        revision: &str,
        file: &str,
    ) -> Result<Option<FileResponse>, Error> {
        let url = format!("{}/{name}/resolve/{revision}/{file}", self.endpoint);
        let (mut next, mut commit, mut sha256) = (url.clone(), None, None);
        for _ in 0..=MAX_REDIRECTS {
            let response = (self.http.request(method.clone(), &next).send())
                .map_err(|cause| failed(&url, explain(&cause, self.timeout)))?;
            let headers = response.headers();
            if let Some(found) = header(headers, "x-repo-commit") {
                commit = Some(found);
                // The hub's ETag for a large file is its SHA-256. The storage server's ETag is something else.
                let tag = header(headers, "x-linked-etag").or_else(|| header(headers, "etag"));
                sha256 = sha256.or(tag.filter(|tag| is_hex(tag, 64)));
            }
            let target = header(headers, "location").and_then(|target| response.url().join(&target).ok());
            match (response.status().as_u16(), target) {
                (200, _) => {
                    return Ok(Some(FileResponse { url, response, commit, sha256, timeout: self.timeout }));
                }
                (301..=308, Some(target)) => next = target.into(),
                // The hub answers 401 for a model that is private or does not exist.
                (401 | 404, _) => return Ok(None),
                _ => return Err(failed(&url, format!("the server responded with {}", response.status()))),
            }
        }
        Err(failed(&url, "too many redirects"))
    }
}

impl FileResponse {
    /// Copies the body of `file` to `out`, and fails if it is incomplete or has the wrong checksum. `path` is for error
    /// messages.
    pub fn save(
        mut self,
        file: &str,
        out: &mut impl Write,
        path: &Path,
        progress: &mut dyn FnMut(Download),
    ) -> Result<(), Error> {
        let (total, started) = (self.response.content_length(), Instant::now());
        let (mut done, mut hasher, mut buffer) = (0, Sha256::new(), vec![0; 1 << 16]);
        loop {
            if total.unwrap_or(done) > MAX_BYTES {
                return Err(failed(&self.url, "it is larger than 2 GiB"));
            }
            if started.elapsed() > 2 * self.timeout + Duration::from_secs(done / MIN_BYTES_PER_SECOND) {
                return Err(failed(
                    &self.url,
                    format!("the download is slower than {MIN_BYTES_PER_SECOND} bytes a second"),
                ));
            }
            progress(Download { file, done, total });
            let count = self.response.read(&mut buffer).map_err(|cause| {
                failed(&self.url, format!("after {done} bytes, {}", explain(&cause, self.timeout)))
            })?;
            if count == 0 {
                break;
            }
            out.write_all(&buffer[..count]).map_err(Error::write(path))?;
            hasher.update(&buffer[..count]);
            done += count as u64;
        }
        let found: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        match self.sha256 {
            Some(stated) if !stated.eq_ignore_ascii_case(&found) => {
                Err(failed(&self.url, "the download does not match the hub's checksum"))
            }
            _ => Ok(()),
        }
    }
}

/// Whether this is a commit hash. The hash becomes a folder's name, so it must be validated.
pub fn is_commit(text: &str) -> bool {
    is_hex(text, 40)
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    Some(headers.get(name)?.to_str().ok()?.trim_matches('"').to_owned())
}

/// A mirror's address may hold a password, which is left out.
fn failed(url: &str, reason: impl ToString) -> Error {
    let public = Url::parse(url).ok().and_then(|mut url| url.set_password(None).ok().map(|()| url.into()));
    Error::Fetch { url: public.unwrap_or_else(|| url.to_owned()), reason: reason.to_string() }
}

/// Describes the innermost cause. The outer errors say only that a request failed.
fn explain(error: &(dyn std::error::Error + 'static), timeout: Duration) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    match causes.last().unwrap_or(error).to_string() {
        cause if cause.contains("timed out") => format!("no data received for {timeout:?}"),
        cause => cause,
    }
}
