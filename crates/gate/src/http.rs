//! One request and its answer, with no policy.

use std::io::Read;
use std::time::Duration;

use flate2::bufread::MultiGzDecoder;
use futures_util::future::BoxFuture;
pub use reqwest::Method;
use url::Url;

/// The largest body that is read, once decompressed.
pub(crate) const BODY_LIMIT: usize = 64 << 20;

/// Carries single requests. It must not follow redirects or try again: the gate does both.
pub trait Transport: Send + Sync {
    /// Sends a request and reads the whole answer.
    fn send<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, Failure>>;
}

/// Credentials. They have no `Debug`, so that they cannot reach a log.
#[derive(Clone)]
pub struct Login {
    /// The only origin that is sent them.
    pub origin: url::Origin,
    /// What is sent.
    pub secret: Secret,
}

/// How credentials travel. Each is added as the request leaves, so no error or recording can have it.
#[derive(Clone)]
pub enum Secret {
    /// A name and a password, for HTTP Basic authentication.
    Basic(String, String),
    /// The whole value of the Authorization header.
    Header(String),
    /// The name and value of a parameter of the address.
    Parameter(&'static str, String),
}

/// A request.
pub struct Request {
    /// What is asked for.
    pub url: Url,
    /// The headers that may be recorded.
    pub headers: Vec<(&'static str, String)>,
    /// JSON to send. Without it the request is a GET.
    pub body: Option<(Method, String)>,
    /// This may not be recorded.
    pub login: Option<Login>,
    /// Whether the host's name must resolve to public addresses only.
    pub public_only: bool,
    /// The time limit, body included.
    pub timeout: Duration,
}

impl Request {
    /// A GET with no headers.
    pub fn get(url: Url) -> Self {
        Self {
            url,
            headers: Vec::new(),
            body: None,
            login: None,
            public_only: false,
            timeout: Duration::from_secs(30),
        }
    }
}

/// A whole answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// Decompressed.
    pub body: Vec<u8>,
    /// Whether only the closing of the connection ended the body, so that HTTP cannot tell if it is whole.
    pub is_open_ended: bool,
}

impl Response {
    /// An answer with no headers.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), is_open_ended: false }
    }

    /// Adds a header.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Turns a body as it came over the wire into what it stands for.
    pub(crate) fn decompress(&mut self) -> Result<(), Failure> {
        if self.says("content-encoding", "gzip") {
            self.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-encoding"));
            let packed = std::mem::take(&mut self.body);
            let mut unpacked = MultiGzDecoder::new(packed.as_slice()).take(BODY_LIMIT as u64 + 1);
            unpacked.read_to_end(&mut self.body).map_err(|error| Failure::CutOff(error.to_string()))?;
            // A gzip stream marks its own end.
            self.is_open_ended = false;
        }
        if self.body.len() > BODY_LIMIT { Err(Failure::TooLarge) } else { Ok(()) }
    }

    pub(crate) fn says(&self, name: &str, value: &str) -> bool {
        self.header(name).is_some_and(|said| said.eq_ignore_ascii_case(value))
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

/// What lets a site answer "not modified".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Validators {
    /// The ETag header.
    pub etag: Option<String>,
    /// The Last-Modified header.
    pub last_modified: Option<String>,
}

/// A successful answer.
#[derive(Debug)]
pub struct Page {
    /// Its address, after redirects.
    pub url: Url,
    /// What came from there.
    pub response: Response,
}

impl Page {
    /// Whether the site said that the copy at hand is still good, and sent no other.
    pub fn is_unchanged(&self) -> bool {
        self.response.status == 304
    }

    /// What to send when asking for this page again.
    pub fn validators(&self) -> Validators {
        let header = |name| self.response.header(name).filter(|value| value.is_ascii()).map(str::to_owned);
        Validators { etag: header("etag"), last_modified: header("last-modified") }
    }

    /// The encoding that the Content-Type header names.
    pub fn charset(&self) -> Option<String> {
        let content_type = self.response.header("content-type")?.to_ascii_lowercase();
        let charset = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="))?;
        Some(charset.trim_matches('"').to_owned())
    }
}

/// Why no whole answer came.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// No connection, or no answer on it.
    #[error("no answer ({0})")]
    Unanswered(String),
    /// The body ended early.
    #[error("the answer was cut off ({0})")]
    CutOff(String),
    /// The body was still coming when the time was up.
    #[error("the answer did not end within the time limit of {0:?}")]
    Endless(Duration),
    /// The body passed the size limit.
    #[error("the answer is larger than the limit of {} MiB", BODY_LIMIT >> 20)]
    TooLarge,
    /// No server could be told from an impostor, so none was asked.
    #[error("this machine has no CA certificates, which https needs")]
    NoCertificates,
    /// The recording that is being replayed has no answer for the address.
    #[error("the recording does not hold this page")]
    NotRecorded,
}

impl Failure {
    /// Whether asking again would only cost the host the same again.
    pub(crate) fn is_lasting(&self) -> bool {
        matches!(self, Self::Endless(_) | Self::TooLarge)
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Unanswered(_) => "no answer",
            Self::CutOff(_) => "cut off",
            Self::Endless(_) => "endless",
            Self::TooLarge => "too large",
            Self::NoCertificates => "no certificates",
            Self::NotRecorded => "not recorded",
        }
    }
}
