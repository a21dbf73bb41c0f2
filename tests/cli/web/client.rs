//! A running `tagcube serve`, and just enough HTTP to ask it anything.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use scraper::{Html, Selector};
use serde_json::Value;

use crate::sandbox::Sandbox;

pub struct Served {
    child: Child,
    port: u16,
    /// The path of the address that it printed, if any.
    sign_in: String,
    /// Sent with each `get`.
    headers: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Served {
    /// On a port of the system's choosing, and on loopback unless `args` has `--listen`.
    pub fn start(sandbox: &Sandbox, args: &str) -> Self {
        Self::start_with_env(sandbox, args, &[])
    }

    pub fn start_with_env(sandbox: &Sandbox, args: &str, env: &[(&str, &str)]) -> Self {
        let listen = if args.contains("--listen") { "" } else { "--listen 127.0.0.1:0" };
        let mut command = sandbox.command(&format!("serve {listen} {args}"));
        let mut child = command.envs(env.iter().copied()).stderr(Stdio::piped()).spawn().unwrap();
        let mut reader = BufReader::new(child.stderr.take().unwrap());
        let mut served = Self { child, port: 0, sign_in: String::new(), headers: "Host: localhost".into() };
        let line = (&mut reader)
            .lines()
            .map(Result::unwrap)
            .find(|line| line.starts_with("Listening on"))
            .expect("it did not start");
        served.port = line.rsplit(':').next().unwrap().split('/').next().unwrap().parse().unwrap();
        if !args.contains("0.0.0.0") {
            let line = reader.lines().next().unwrap().unwrap();
            served.sign_in = line[line.find("/sign-in").unwrap()..].into();
        }
        served
    }

    /// Runs a command line of `tagcube start`, and takes the sign-in address from the page that it names.
    pub fn start_app(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let mut served = Self { child, port: 0, sign_in: String::new(), headers: "Host: localhost".into() };
        let page = lines.find_map(|line| line.strip_prefix("To sign in, open ").map(std::fs::read_to_string));
        let page =
            Answer { status: 200, head: String::new(), body: page.expect("it did not start").unwrap() };
        let address: url::Url = page.attributes("a", "href")[0].parse().unwrap();
        (served.port, served.sign_in) =
            (address.port().unwrap(), address[url::Position::BeforePath..].into());
        served
    }

    /// From now on `get` sends this header too.
    pub fn with(mut self, header: &str) -> Self {
        self.headers = format!("Host: localhost\r\n{header}");
        self
    }

    pub fn sign_in(&self) -> &str {
        &self.sign_in
    }

    /// The key that it printed, as a header.
    pub fn bearer(&self) -> String {
        format!("Authorization: Bearer {}", self.sign_in.split_once('=').unwrap().1)
    }

    /// Sends SIGTERM, and gives the exit status.
    pub fn terminate(mut self) -> Option<i32> {
        assert!(Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success());
        self.child.wait().unwrap().code()
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn get(&self, path: &str) -> Answer {
        self.get_with(path, &self.headers)
    }

    pub fn get_with(&self, path: &str, headers: &str) -> Answer {
        let path = path.split('#').next().unwrap();
        self.send(&format!("GET {path} HTTP/1.1\r\n{headers}"), b"")
    }

    pub fn post(&self, path: &str, content_type: &str, body: &[u8]) -> Answer {
        let headers =
            format!("Host: localhost\r\nContent-Type: {content_type}\r\nContent-Length: {}", body.len());
        self.send(&format!("POST {path} HTTP/1.1\r\n{headers}"), body)
    }

    /// A form, with the headers of `get` and perhaps one more.
    pub fn submit(&self, path: &str, fields: &str, header: &str) -> Answer {
        let head =
            format!("POST {path} HTTP/1.1\r\n{}\r\n{header}Content-Length: {}", self.headers, fields.len());
        self.send(&head, fields.as_bytes())
    }

    /// The page that a redirect leads to, asked for with the cookie that the redirect set.
    #[track_caller]
    pub fn follow(&self, redirect: &Answer) -> Answer {
        assert_eq!(redirect.status, 303, "{}", redirect.body);
        self.get_with_cookie_of(redirect, redirect.header("location"))
    }

    pub fn get_with_cookie_of(&self, answer: &Answer, path: &str) -> Answer {
        let cookie = answer.header("set-cookie").split(';').next().unwrap();
        self.get_with(path, &format!("{}\r\nCookie: {cookie}", self.headers))
    }

    pub fn send(&self, head: &str, body: &[u8]) -> Answer {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(&[head.as_bytes(), b"\r\nConnection: close\r\n\r\n", body].concat()).unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    #[track_caller]
    pub fn ok(&self, path: &str) -> Answer {
        let answer = self.get(path);
        assert_eq!(answer.status, 200, "{path}: {}", answer.body);
        answer
    }

    /// Asks until the answer has this status. The limit only keeps a failure from hanging.
    #[track_caller]
    pub fn wait_for(&self, path: &str, status: u16) {
        let start = Instant::now();
        while self.get(path).status != status {
            assert!(start.elapsed() < Duration::from_secs(120), "{path} never answered {status}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Every page and feed that can be reached from `starts` by following links, with its address.
    pub fn everything(&self, starts: &[&str]) -> Vec<(String, Answer)> {
        let mut known: Vec<String> = starts.iter().map(|&start| start.into()).collect();
        let mut pages = Vec::new();
        while let Some(path) = known.get(pages.len()).cloned() {
            let answer = self.ok(&path);
            for href in answer.attributes("a", "href") {
                let href = href.split('#').next().unwrap().to_owned();
                if href.starts_with('/') && !known.contains(&href) {
                    known.push(href);
                }
            }
            pages.push((path, answer));
        }
        pages
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Answer {
    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).expect(name)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        texts(&self.body, selector)
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        let page = Html::parse_document(&self.body);
        page.select(&Selector::parse(selector).unwrap())
            .filter_map(|found| found.attr(name).map(String::from))
            .collect()
    }
}

/// The text of each element that the selector finds, as a browser would parse the page.
pub fn texts(html: &str, selector: &str) -> Vec<String> {
    let page = Html::parse_document(html);
    page.select(&Selector::parse(selector).unwrap())
        .map(|found| found.text().collect::<String>().trim().into())
        .collect()
}
