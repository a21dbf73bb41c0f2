//! End-to-end tests of import, export and forget.

mod cases;
mod crashes;
mod export;
mod forget;
mod import;
mod origins;
mod permissions;
mod privacy;
mod profiles;
mod read_only;
mod versions;
mod visibility;

use serde_json::Value;

use crate::sandbox::{Sandbox, fixture};

/// A sandbox with these files of fixtures/exports in it.
fn sandbox_with(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.write(name, std::fs::read(fixture("exports").join(name)).unwrap());
    }
    sandbox
}

fn exported(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let lines = sandbox.ok(&format!("export --to jsonl {flags}")).out;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each exported post as `user@source link tag+tag`, sorted.
fn brief(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let line = |post: &Value| {
        let text = |key| post[key].as_str().unwrap();
        let tags: Vec<&str> = post["tags"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        format!("{}@{} {} {}", text("user"), text("source"), text("link"), tags.join("+"))
    };
    let mut lines: Vec<String> = exported(sandbox, flags).iter().map(line).collect();
    lines.sort();
    lines
}

/// The files under a folder whose bytes have this text in them.
pub fn files_holding(folder: &std::path::Path, text: &str) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let holds =
        |path: &std::path::PathBuf| String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text);
    let found = |path: std::path::PathBuf| match path.is_dir() {
        true => files_holding(&path, text),
        false => Some(path).filter(holds).into_iter().collect(),
    };
    paths.flat_map(found).collect()
}
