//! `sync` and `save`, for every manager. `checks/shaarli.py` has a real one.
//!
//! A new manager joins with its answers in [`routes`].

mod browsers;
mod kills;
mod managers;
mod origins;
mod routes;
mod saving;
mod syncing;

use serde_json::Value;
use tagcube_sites::MANAGERS;

use self::managers::{Manager, TOKEN};
use crate::crawl::assert_says;
use crate::sandbox::{Ran, Sandbox};

/// A reader with one account, called `home`.
struct Reader {
    manager: Manager,
    sandbox: Sandbox,
}

impl Reader {
    /// Lets the minutes pass that a manager asks for between readings, and the wait after a failure.
    fn let_time_pass(&self) {
        for (file, sql) in
            [("store.db", "UPDATE managers SET read_at = 0"), ("crawl.db", "DELETE FROM hosts")]
        {
            let path = self.sandbox.path(&format!("tagcube-data/{file}"));
            if path.exists() {
                rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap();
            }
        }
    }

    fn command(&self, args: &str) -> std::process::Command {
        self.let_time_pass();
        let mut command = self.sandbox.command(args);
        command.env("HOME_TOKEN", TOKEN);
        command
    }

    /// Whatever happens, the token is not printed.
    #[track_caller]
    fn exits(&self, code: i32, args: &str) -> Ran {
        let ran: Ran = self.command(args).output().unwrap().into();
        assert_eq!(ran.code, Some(code), "tagcube {args}\n{}", ran.err);
        assert!(!format!("{ran:?}").contains("s3cret"), "{ran:?}");
        ran
    }

    /// All of the reader's posts, in the order of their links.
    fn posts(&self) -> Vec<Value> {
        let lines = self.sandbox.ok("export --to jsonl --include-private").out;
        let mut posts: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        posts.sort_by_key(|post| post["link"].to_string());
        posts
    }

    fn links(&self) -> Vec<String> {
        self.posts().iter().map(|post| post["link"].as_str().unwrap().into()).collect()
    }
}

fn link(number: usize) -> String {
    format!("https://links.example/{number}")
}

/// Runs `check` for all managers side by side, since most of its time is their delays. Each has so many bookmarks.
fn for_every_manager(bookmarks: usize, check: impl Fn(Reader) + Sync) {
    std::thread::scope(|threads| {
        for kind in MANAGERS.iter().map(|manager| manager.spec().name) {
            let (manager, sandbox) = (Manager::start(kind, bookmarks), Sandbox::new());
            let keys = format!(
                "kind = '{kind}'\nurl = '{}'\ntoken_env = 'HOME_TOKEN'\nsave_here = true",
                manager.mock.url
            );
            sandbox.write("pipeline.toml", format!("[[account]]\nname = 'home'\n{keys}"));
            let thread = std::thread::Builder::new().name(kind.into());
            thread.spawn_scoped(threads, || check(Reader { manager, sandbox })).unwrap();
        }
    });
}

#[test]
fn a_wrong_account_is_named_without_quoting_what_may_be_a_token() {
    let account =
        |keys: &str| format!("[[account]]\nname = 'home'\nkind = 'linkding'\nsave_here = true\n{keys}\n");
    let sound = account("url = 'http://127.0.0.1:1'\ntoken_env = 'HOME_TOKEN'");
    for (config, cause) in [
        (String::new(), "no account"),
        (sound.clone(), "Set HOME_TOKEN"),
        (sound.replace("HOME_TOKEN", "pat:s3cret"), "never the token itself"),
        (sound.replace("HOME_TOKEN", "s3cret"), "no token"),
        (sound.replace("token_env = 'HOME_TOKEN'", "token = 's3cret'"), "token_env"),
        (sound.replace(":1", ":1/?auth_token=s3cret"), "address alone"),
        (sound.replace("linkding", "linkdong"), "`karakeep`"),
        (account("token_env = 'HOME_TOKEN'"), "needs `url`"),
        (sound.clone() + &sound.replace("home", "work"), "only one account"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("pipeline.toml", config);
        let said = sandbox.exits(2, "sync").err;
        assert_says(&said, &[cause]);
        assert!(!said.contains("s3cret"), "{said}");
    }
}
