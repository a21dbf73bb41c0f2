//! An empty folder to run the binary in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

/// What a finished command left.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

/// The one that cargo built for the tests, unless `TAGCUBE` names another, such as the release build.
pub fn binary() -> PathBuf {
    std::env::var_os("TAGCUBE").map_or(env!("CARGO_BIN_EXE_tagcube").into(), PathBuf::from)
}

/// A file under fixtures/.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary with these arguments, split at white space. Add others with `arg`.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(args.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("NO_PROXY", "*").envs(self.home());
        command
    }

    /// The variables that give a command a home folder in the sandbox, so that it finds nothing of the real user's.
    pub fn home(&self) -> [(&'static str, PathBuf); 4] {
        let folders = [
            ("HOME", ""),
            ("XDG_CONFIG_HOME", ".config"),
            ("XDG_DATA_HOME", ".local/share"),
            ("XDG_CACHE_HOME", ".cache"),
        ];
        folders.map(|(name, folder)| (name, self.path("home").join(folder)))
    }

    pub fn run(&self, args: &str) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Runs a command that must exit with `code`.
    #[track_caller]
    pub fn exits(&self, code: i32, args: &str) -> Ran {
        let ran = self.run(args);
        assert_eq!(ran.code, Some(code), "tagcube {args}\n{}{}", ran.out, ran.err);
        ran
    }

    #[track_caller]
    pub fn ok(&self, args: &str) -> Ran {
        self.exits(0, args)
    }

    /// The rows that a command prints as JSON.
    #[track_caller]
    pub fn rows(&self, args: &str) -> Vec<Value> {
        serde_json::from_str(&self.ok(&format!("{args} --format json")).out).unwrap()
    }
}
