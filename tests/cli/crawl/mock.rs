//! A web server that can misbehave down to the byte.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

/// A request, as the server saw it.
#[derive(Clone, Debug)]
pub struct Hit {
    pub method: String,
    /// With its query.
    pub path: String,
    /// With the names in lower case.
    headers: Vec<(String, String)>,
    /// The JSON that was sent, and otherwise null.
    pub body: Value,
    pub came: Instant,
    /// Just before the answer's first byte.
    pub answered: Option<Instant>,
    /// How many requests for the same path came before.
    pub attempt: usize,
}

impl Hit {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The path without its query.
    pub fn route(&self) -> &str {
        self.path.split('?').next().unwrap()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let pairs = url::form_urlencoded::parse(self.path.split_once('?')?.1.as_bytes());
        pairs.into_owned().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.parameter(name).map(|value| value.parse().unwrap())
    }
}

pub enum Reply {
    /// These bytes, and then the connection is closed.
    Raw(Vec<u8>),
    /// A body that trickles for as long as anyone listens.
    Endless,
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
    let body = body.as_ref();
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
    Reply::Raw([head.as_bytes(), body].concat())
}

pub fn ok(body: impl AsRef<[u8]>) -> Reply {
    reply(200, &[], body)
}

pub fn json_reply(status: u16, body: Value) -> Reply {
    reply(status, &[("Content-Type", "application/json")], body.to_string())
}

pub fn status(status: u16) -> Reply {
    reply(status, &[], "")
}

pub fn redirect(to: &str) -> Reply {
    reply(302, &[("Location", to)], "")
}

type Log = Arc<Mutex<Vec<Hit>>>;

pub struct Mock {
    pub url: String,
    log: Log,
}

impl Mock {
    /// Serves until the test program ends.
    pub fn start(handler: impl Fn(&Hit) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Log::default() };
        let (log, handler) = (mock.log.clone(), Arc::new(handler));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, handler) = (log.clone(), handler.clone());
                // A client that hangs up is part of many tests.
                std::thread::spawn(move || serve(stream, &log, &*handler));
            }
        });
        mock
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.log.lock().unwrap().clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.hits().into_iter().map(|hit| hit.path).collect()
    }

    /// The paths that were asked for during `action`.
    pub fn during<T>(&self, action: impl FnOnce() -> T) -> Vec<String> {
        let before = self.hits().len();
        action();
        self.paths().split_off(before)
    }

    /// The time from each answer to the next request: zero if they overlap.
    pub fn gaps(&self) -> Vec<Duration> {
        let gap = |pair: &[Hit]| pair[0].answered.map_or(Duration::ZERO, |answered| pair[1].came - answered);
        self.hits().windows(2).map(gap).collect()
    }

    #[track_caller]
    pub fn assert_spaced(&self, least: Duration) {
        assert!(self.gaps().iter().all(|gap| *gap >= least), "{:?}", self.gaps());
    }
}

fn serve(mut stream: TcpStream, log: &Log, handler: &dyn Fn(&Hit) -> Reply) -> io::Result<()> {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(path) = lines.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let headers = lines.iter().filter_map(|line| line.split_once(": "));
    let headers: Vec<_> = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let length =
        headers.iter().find(|(name, _)| name == "content-length").map_or(0, |(_, n)| n.parse().unwrap());
    let body = serde_json::from_reader(reader.take(length)).unwrap_or_default();

    let mut hits = log.lock().unwrap();
    let attempt = hits.iter().filter(|hit| hit.path == path).count();
    let hit = Hit {
        method: lines[0].split(' ').take(1).collect(),
        path: path.to_owned(),
        headers,
        body,
        came: Instant::now(),
        answered: None,
        attempt,
    };
    let number = hits.len();
    hits.push(hit.clone());
    drop(hits);

    let reply = handler(&hit);
    log.lock().unwrap()[number].answered = Some(Instant::now());
    match reply {
        Reply::Raw(bytes) => stream.write_all(&bytes),
        Reply::Endless => {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            loop {
                stream.write_all(b"<p>more</p>")?;
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }
}
