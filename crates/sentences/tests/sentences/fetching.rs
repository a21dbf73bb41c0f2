//! Fetching, from a hub on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tagcube_sentences::{Error, Hub, Sentences};
use tempfile::TempDir;

use crate::model::{file, planted};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Cut,
    Stall,
    Trickle,
    Altered,
    Huge,
    Busy,
    Loop,
    LoginPage,
    NoNetwork,
    Private,
}

struct Server {
    hub: Hub,
    fault: Arc<Mutex<Fault>>,
    requests: Arc<Mutex<Vec<String>>>,
    cache: TempDir,
}

impl Server {
    /// Serves the made-up model under any name, with its network at `network`.
    fn start(network: &'static str, fault: Fault) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cache = tempfile::tempdir().unwrap();
        let hub = Hub {
            endpoint: format!("http://{}/", listener.local_addr().unwrap()),
            cache: Some(cache.path().to_owned()),
            offline: false,
            timeout: Duration::from_secs(if matches!(fault, Fault::Stall | Fault::Trickle) { 2 } else { 60 }),
        };
        let server = Self { hub, fault: Arc::new(Mutex::new(fault)), requests: Arc::default(), cache };
        let (fault, requests) = (Arc::clone(&server.fault), Arc::clone(&server.requests));
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                requests.lock().unwrap().push(request.clone());
                let fault = *fault.lock().unwrap();
                let (head, body) = answer(request.split(' ').nth(1).unwrap(), network, fault);
                let _ = write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n");
                let is_network = request.starts_with("GET /storage");
                if is_network && fault == Fault::Trickle {
                    while stream.write_all(b"x").is_ok() {
                        std::thread::sleep(Duration::from_millis(100));
                    }
                } else if is_network && fault == Fault::Stall {
                    stalled.push(stream);
                } else if request.starts_with("GET") {
                    let _ = stream.write_all(&body);
                }
            }
        });
        server
    }

    fn open(&self, model: &str, may_fetch: bool) -> Result<Sentences, Error> {
        Sentences::open_from(&self.hub, model, may_fetch, |_| {})
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// As on the real hub, a large file is a redirect that carries its checksum.
fn answer(path: &str, network: &str, fault: Fault) -> (String, Vec<u8>) {
    let ok = |length: usize| format!("200 OK\r\ncontent-length: {length}");
    let weights = file("model.onnx");
    match (path.splitn(6, '/').nth(5).unwrap_or(path), fault) {
        (_, Fault::Private) => ("401 Unauthorized".into(), vec![]),
        (_, Fault::LoginPage) => (ok(6), b"<html>".into()),
        ("/storage", Fault::Busy) => ("503 Service Unavailable".into(), vec![]),
        ("/storage", Fault::Loop) => ("302 Found\r\nlocation: /storage".into(), vec![]),
        ("/storage", Fault::Huge) => (ok(3 << 30), vec![]),
        ("/storage", Fault::Cut) => (ok(weights.len()), weights[..1000].into()),
        ("/storage", Fault::Altered) => (ok(weights.len()), vec![0; weights.len()]),
        ("/storage", _) => (format!("{}\r\netag: \"{}\"", ok(weights.len()), "f".repeat(64)), weights),
        (name @ ("config.json" | "tokenizer.json"), _) => {
            (format!("{}\r\nx-repo-commit: {COMMIT}", ok(file(name).len())), file(name))
        }
        (name, _) if name == network && fault != Fault::NoNetwork => {
            let sum: String = Sha256::digest(weights).iter().map(|byte| format!("{byte:02x}")).collect();
            (
                format!(
                    "302 Found\r\nlocation: /storage\r\nx-repo-commit: {COMMIT}\r\nx-linked-etag: \"{sum}\""
                ),
                vec![],
            )
        }
        _ => ("404 Not Found".into(), vec![]),
    }
}

#[test]
fn a_model_is_fetched_once_into_the_standard_cache() {
    for (model, network, repository) in [
        ("minilm", "onnx/model_quantized.onnx", "models--Xenova--all-MiniLM-L6-v2"),
        ("minilm", "onnx/model.onnx", "models--Xenova--all-MiniLM-L6-v2"),
        ("ann/tiny", "model.onnx", "models--ann--tiny"),
    ] {
        let server = Server::start(network, Fault::None);
        let mut reports = Vec::new();
        let fetched = Sentences::open_from(&server.hub, model, true, |download| {
            reports.extend((download.file == network).then_some((download.done, download.total)));
        });
        assert_eq!(fetched.unwrap().encode(&["kiln"]).unwrap(), planted().encode(&["kiln"]).unwrap());
        let size = file("model.onnx").len() as u64;
        assert_eq!((reports[0], reports[reports.len() - 1]), ((0, Some(size)), (size, Some(size))));

        let repository = server.cache.path().join(repository);
        assert_eq!(fs::read_to_string(repository.join("refs/main")).unwrap(), COMMIT);
        assert_eq!(
            fs::read(repository.join("snapshots").join(COMMIT).join(network)).unwrap(),
            file("model.onnx")
        );
        for header in server.take_requests().iter().flat_map(|request| request.lines().skip(1)) {
            assert!(
                ["host:", "accept", "user-agent: tagcube/"].iter().any(|name| header.starts_with(name)),
                "{header}"
            );
        }

        for may_fetch in [false, true] {
            assert_eq!(server.open(model, may_fetch).unwrap().id(), planted().id());
        }
        assert!(server.take_requests().is_empty());
    }
}

#[test]
fn nothing_is_sent_without_leave_or_for_what_is_no_name() {
    let mut server = Server::start("model.onnx", Fault::None);
    assert!(matches!(server.open("minilm", false), Err(Error::NotFetched { .. })));
    for model in ["", "MiniLM", "/home/ann/gone", "./gone", "../gone", "~/gone", "a/b/c", "a/b?c"] {
        assert!(matches!(server.open(model, true), Err(Error::UnknownModel { .. })), "{model}");
    }
    server.hub.offline = true;
    assert!(matches!(server.open("minilm", true), Err(Error::Offline { .. })));
    assert!(server.take_requests().is_empty());
}

#[test]
fn a_failed_fetch_says_why_and_leaves_no_part_of_a_file() {
    for (fault, expected) in [
        (Fault::Cut, "after 1000 bytes"),
        (Fault::Stall, "no data received for 2s"),
        (Fault::Trickle, "slower than"),
        (Fault::Altered, "checksum"),
        (Fault::Huge, "larger than"),
        (Fault::Busy, "503"),
        (Fault::Loop, "redirects"),
        (Fault::LoginPage, "not from a model hub"),
        (Fault::NoNetwork, "no public model ann/tiny with onnx/model.onnx"),
        (Fault::Private, "no public model ann/tiny"),
    ] {
        let server = Server::start("model.onnx", fault);
        let error = server.open("ann/tiny", true).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert!(matches!(server.open("ann/tiny", false), Err(Error::NotFetched { .. })));
        assert!(!server.cache.path().join("models--ann--tiny/tagcube.incomplete").exists());

        *server.fault.lock().unwrap() = Fault::None;
        assert_eq!(server.open("ann/tiny", true).unwrap().id(), planted().id());
    }
}

#[test]
fn a_hub_that_never_answers_is_given_up_without_showing_its_password() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut server = Server::start("model.onnx", Fault::None);
    server.hub.endpoint = format!("http://ann:secret@{}", silent.local_addr().unwrap());
    server.hub.timeout = Duration::from_millis(200);
    let error = server.open("minilm", true).unwrap_err().to_string();
    assert!(error.contains("no data received for 200ms") && !error.contains("secret"), "{error}");
}

#[test]
fn a_model_that_another_program_fetched_in_part_is_completed() {
    let server = Server::start("model.onnx", Fault::None);
    server.open("ann/tiny", true).unwrap();
    // Now it is unknown whether the model has a pooling of its own.
    fs::remove_dir_all(server.cache.path().join("models--ann--tiny/.no_exist")).unwrap();
    assert!(matches!(server.open("ann/tiny", false), Err(Error::NotFetched { .. })));
    server.take_requests();
    server.open("ann/tiny", true).unwrap();
    assert!(!server.take_requests().iter().any(|request| request.contains("/storage")));
}

#[test]
fn fetches_at_the_same_time_download_once() {
    let server = Server::start("onnx/model.onnx", Fault::None);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(server.open("minilm", true).unwrap().id(), planted().id()));
        }
    });
    assert_eq!(server.take_requests().iter().filter(|request| request.contains("/storage")).count(), 1);
}
