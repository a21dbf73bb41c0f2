//! The types for HTTP requests and responses. They hold no crawling policy.

use std::io::Read;
use std::time::Duration;

use flate2::bufread::MultiGzDecoder;
use futures_util::future::BoxFuture;
pub use reqwest::Method;
use url::Url;

/// The largest body that is read, once decompressed.
pub(crate) const BODY_LIMIT: usize = 64 << 20;

/// Sends single requests. It must not follow redirects or retry, because the gate does both.
pub trait Transport: Send + Sync {
    /// Sends a request and reads the whole response.
    fn send<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, Failure>>;
}

/// Credentials. They have no `Debug`, so that they cannot reach a log.
#[derive(Clone)]
pub struct Login {
    /// The only origin that the credentials are sent to.
    pub origin: url::Origin,
    /// The credentials.
    pub secret: Secret,
}

/// Credentials, and how they are sent. They are added just before sending, so they cannot appear in an error or a
/// recording.
#[derive(Clone)]
pub enum Secret {
    /// A name and a password, for HTTP Basic authentication.
    Basic(String, String),
    /// The whole value of the Authorization header.
    Header(String),
    /// The name and value of a query parameter.
    Parameter(&'static str, String),
}

/// A request.
pub struct Request {
    /// The address.
    pub url: Url,
    /// The headers that may be recorded.
    pub headers: Vec<(&'static str, String)>,
    /// JSON to send. Without it the request is a GET.
    pub body: Option<(Method, String)>,
    /// The credentials, which must never be recorded.
    pub login: Option<Login>,
    /// Whether the host's name must resolve to public addresses only.
    pub public_only: bool,
    /// The time limit, body included.
    pub timeout: Duration,
    /// See [`crate::Site::html_limit`].
    pub html_limit: Option<usize>,
    /// Whether a body that is not HTML is read too, up to that limit.
    pub is_any_type_read: bool,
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
            html_limit: None,
            is_any_type_read: true,
        }
    }
}

/// A complete response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// The body, after decompression.
    pub body: Vec<u8>,
    /// Whether the body had no stated length and ended when the connection closed, so that it may be truncated.
    pub is_open_ended: bool,
    /// Whether only the start of the body was read. See [`crate::Site::html_limit`].
    pub is_partial: bool,
}

impl Response {
    /// A response with no headers.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), is_open_ended: false, is_partial: false }
    }

    /// Adds a header.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Decompresses a gzipped body, and enforces the size limit. After a failure the body has what could be decompressed.
    pub(crate) fn decompress(&mut self, limit: usize) -> Result<(), Failure> {
        if self.has_header("content-encoding", "gzip") {
            self.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-encoding"));
            let packed = std::mem::take(&mut self.body);
            let mut unpacked = MultiGzDecoder::new(packed.as_slice()).take(limit as u64 + 1);
            unpacked.read_to_end(&mut self.body).map_err(|error| Failure::CutOff(error.to_string()))?;
            // A gzip stream marks its own end.
            self.is_open_ended = false;
        }
        if self.body.len() > limit { Err(Failure::TooLarge) } else { Ok(()) }
    }

    /// Whether its content type is HTML, or is not given.
    pub(crate) fn may_be_html(&self) -> bool {
        self.header("content-type").is_none_or(|name| name.to_ascii_lowercase().contains("html"))
    }

    pub(crate) fn has_header(&self, name: &str, value: &str) -> bool {
        self.header(name).is_some_and(|actual| actual.eq_ignore_ascii_case(value))
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

/// The headers that make a conditional request possible, to which a site can respond with 304 Not Modified.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Validators {
    /// The ETag header.
    pub etag: Option<String>,
    /// The Last-Modified header.
    pub last_modified: Option<String>,
}

/// A successful response.
#[derive(Debug)]
pub struct Page {
    /// Its address, after redirects.
    pub url: Url,
    /// The response.
    pub response: Response,
}

impl Page {
    /// Whether the site responded with 304 Not Modified, and so sent no body.
    pub fn is_unchanged(&self) -> bool {
        self.response.status == 304
    }

    /// The validators to send with the next request for this page.
    pub fn validators(&self) -> Validators {
        let header = |name| self.response.header(name).filter(|value| value.is_ascii()).map(str::to_owned);
        Validators { etag: header("etag"), last_modified: header("last-modified") }
    }

    /// The validators to send next, given those that were `sent`. A 304 response updates the ones that it
    /// includes, and the others stay (RFC 9111, section 4.3.4).
    pub fn validators_after(&self, sent: &Validators) -> Validators {
        let (new, old) =
            (self.validators(), Some(sent.clone()).filter(|_| self.is_unchanged()).unwrap_or_default());
        Validators { etag: new.etag.or(old.etag), last_modified: new.last_modified.or(old.last_modified) }
    }

    /// The encoding that the Content-Type header names.
    pub fn charset(&self) -> Option<String> {
        let content_type = self.response.header("content-type")?.to_ascii_lowercase();
        let charset = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="))?;
        Some(charset.trim_matches('"').to_owned())
    }
}

/// Why no complete response arrived.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The host's name does not resolve, or its address refuses the connection or has no route.
    #[error("no answer ({0})")]
    NoHost(String),
    /// The host's name resolves to a private address, so no connection was made.
    #[error("no answer (its name resolves to a private address that the config does not name)")]
    PrivateName,
    /// The connection failed in another way, or the server sent no response.
    #[error("no answer ({0})")]
    NoResponse(String),
    /// The body ended early.
    #[error("the response was cut off ({0})")]
    CutOff(String),
    /// The body did not end within the time limit.
    #[error("the response did not end within the time limit of {0:?}")]
    Endless(Duration),
    /// The body exceeded the size limit.
    #[error("the response is larger than the limit of {} MiB", BODY_LIMIT >> 20)]
    TooLarge,
    /// The system has no CA certificates to verify a server with, so the request was not sent.
    #[error("this machine has no CA certificates, which https needs")]
    NoCertificates,
    /// The recording that is being replayed has no response for the address.
    #[error("the recording does not hold this page")]
    NotRecorded,
}

impl Failure {
    /// Whether a retry would fail in the same way, and only put more load on the host.
    pub(crate) fn is_permanent(&self) -> bool {
        matches!(self, Self::Endless(_) | Self::TooLarge)
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::NoHost(_) | Self::PrivateName | Self::NoResponse(_) => "no answer",
            Self::CutOff(_) => "cut off",
            Self::Endless(_) => "endless",
            Self::TooLarge => "too large",
            Self::NoCertificates => "no certificates",
            Self::NotRecorded => "not recorded",
        }
    }
}
