//! A data folder that another account may read and not write.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::sandbox::{Ran, Sandbox, binary, fixture};

const NOBODY: u32 = 65534;

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Root may write anywhere, so it shares the folder with another account, as the manual says. Anyone else takes
/// away their own right to write.
fn share(sandbox: &Sandbox) {
    let script = match is_root() {
        true => format!(
            "chmod -R a+rX *.* .; chmod -R o= tagcube-data; chgrp -R {NOBODY} tagcube-data; chmod -R g+rX tagcube-data"
        ),
        false => "chmod -R a-w tagcube-data".into(),
    };
    shell(sandbox, &format!("mkdir -m 777 out; {script}"));
    // The other account may have no way into the build folder.
    fs::hard_link(binary(), sandbox.path("tagcube"))
        .or_else(|_| fs::copy(binary(), sandbox.path("tagcube")).map(drop))
        .unwrap();
}

fn shell(sandbox: &Sandbox, script: &str) {
    assert!(
        Command::new("sh").args(["-ec", script]).current_dir(sandbox.path("")).status().unwrap().success()
    );
}

fn as_reader(sandbox: &Sandbox, args: &str) -> Command {
    let mut command = Command::new(sandbox.path("tagcube"));
    command.args(args.split_whitespace()).current_dir(sandbox.path("")).env("TMPDIR", sandbox.path("out"));
    command.envs(sandbox.home());
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

#[track_caller]
fn reads(sandbox: &Sandbox, args: &str) -> String {
    let ran = Ran::from(as_reader(sandbox, args).output().unwrap());
    assert_eq!(ran.code, Some(0), "{args}: {ran:?}");
    ran.out
}

fn health(sandbox: &Sandbox) -> String {
    let mut server = as_reader(sandbox, "serve --listen 0").stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address =
        lines.find_map(|line| Some(line.strip_prefix("Listening on http://")?.split('/').next()?.to_owned()));
    let (address, mut answer) = (address.unwrap(), String::new());
    let mut stream = TcpStream::connect(&address).unwrap();
    write!(stream, "GET /healthz HTTP/1.0\r\nHost: {address}\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    answer
}

#[test]
fn status_backup_and_the_health_check_work_in_a_folder_that_is_shared_read_only() {
    let sandbox = Sandbox::new();
    sandbox.ok("init --demo");
    sandbox.ok("run --quiet");
    let counts = |status: &str| {
        status.lines().filter(|line| line.contains("names ") || line.starts_with("Store")).collect::<String>()
    };
    let expected = counts(&sandbox.ok("status").out);
    share(&sandbox);
    assert_eq!(counts(&reads(&sandbox, "status")), expected);
    reads(&sandbox, "backup out/backup.zip");
    assert!(health(&sandbox).contains(" 200 OK"));
    if is_root() {
        // The owner's next index is the group's too.
        sandbox.write("more.csv", "user,link\nann,http://a.example/\nbob,http://a.example/\n");
        sandbox.ok("import more.csv");
        sandbox.ok("index");
        reads(&sandbox, "status --check");
    }
    shell(&sandbox, "chmod -R u+w tagcube-data");
    sandbox.ok("restore out/backup.zip --data restored");
    assert_eq!(counts(&sandbox.ok("status --data restored").out), expected);
}

#[test]
fn a_crawl_state_of_an_older_version_is_read_without_being_upgraded() {
    let sandbox = Sandbox::new();
    sandbox.ok("init --demo");
    let old = sandbox.write("tagcube-data/crawl.db", "");
    let schema = fs::read_to_string(fixture("../crates/datadir/src/schema/1.sql")).unwrap();
    let db = rusqlite::Connection::open(&old).unwrap();
    db.execute_batch(&format!("PRAGMA journal_mode = wal; {schema}; PRAGMA user_version = 1")).unwrap();
    drop(db);
    let before = fs::read(&old).unwrap();
    share(&sandbox);
    reads(&sandbox, "status");
    reads(&sandbox, "backup out/backup.zip");
    assert!(fs::read(&old).unwrap() == before);
    shell(&sandbox, "chmod -R u+w tagcube-data");
}

#[test]
fn feeds_that_cannot_be_renamed_can_be_read_and_backed_up_but_not_published() {
    let sandbox = Sandbox::new();
    let backup = fs::File::open(fixture("sites/v3/feeds.zip")).unwrap();
    zip::ZipArchive::new(backup).unwrap().extract(sandbox.path("tagcube-data")).unwrap();
    sandbox.write("pipeline.toml", "");
    share(&sandbox);
    assert!(reads(&sandbox, "status").contains("7 public posts"));
    reads(&sandbox, "backup out/backup.zip");
    let export = Ran::from(as_reader(&sandbox, "export --to jsonl").output().unwrap());
    assert!(export.out.is_empty() && export.err.contains("as the folder's owner"), "{export:?}");
    shell(&sandbox, "chmod -R u+w tagcube-data");
}
