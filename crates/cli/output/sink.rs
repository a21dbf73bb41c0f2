//! Where results go: stdout, or a file that is replaced atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Stdout, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow};
use tempfile::NamedTempFile;

use super::terminal::printable_lines;
use crate::exit::Usage;
use tagcube_datadir::permissions::set_output_permissions;

/// Files and pipes get the text unchanged. For a terminal, control characters are replaced, which requires that each
/// write contain only whole characters.
pub struct Sink {
    out: BufWriter<Target>,
    is_terminal: bool,
}

enum Target {
    Stdout(Stdout),
    /// A pipe or a device, which must be written to and not replaced.
    Special(File),
    Replace(NamedTempFile, PathBuf),
}

impl Sink {
    /// `None` and `-` mean stdout.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let target = match path.filter(|path| *path != Path::new("-")) {
            None => Target::Stdout(io::stdout()),
            Some(path) if is_database(path) => Err(Usage(format!(
                "{} is a database, which the output would replace; name another file",
                path.display()
            )))?,
            Some(path) => Target::file(path).map_err(|cause| {
                anyhow!(
                    "cannot write {}: {cause}. Name a file in a folder that exists and is yours",
                    path.display()
                )
            })?,
        };
        let is_terminal = matches!(&target, Target::Stdout(out) if out.is_terminal());
        Ok(Self { out: BufWriter::with_capacity(1 << 16, target), is_terminal })
    }

    /// The terminal's width, if the output goes to one.
    pub fn terminal_width(&self) -> Option<usize> {
        self.is_terminal.then(|| console::Term::stdout().size().1.into())
    }

    /// Moves the file into place. Until then, any earlier file of that name is unchanged.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.out.flush()?;
        if let (Target::Replace(file, path), _) = self.out.into_parts() {
            file.as_file().sync_all()?;
            file.persist(&path)
                .map_err(|failed| failed.error)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// Writes a whole document, such as a page or a feed. `None` and `-` mean stdout.
pub fn write_document(path: Option<&Path>, document: impl std::fmt::Display) -> anyhow::Result<()> {
    let mut sink = Sink::open(path)?;
    write!(sink, "{document}")?;
    sink.finish()
}

/// No output format is SQLite, so such a file must be one of tagcube's databases, named by mistake.
fn is_database(path: &Path) -> bool {
    let mut header = [0; 16];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header == *b"SQLite format 3\0"
}

impl Target {
    fn file(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::options().write(true).open(path).map(Self::Special);
        }
        // A symbolic link is resolved, so that its target is replaced and the link is kept.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Created by hand, because tempfile's own errors name the temporary file. The umask keeps it from other accounts.
        let create = |name: &Path| File::options().write(true).create_new(true).open(name);
        let file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        set_output_permissions(file.path(), old.as_ref());
        Ok(Self::Replace(file, path))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(out) => out,
            Self::Special(file) => file,
            Self::Replace(file, _) => file,
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.out.write(bytes);
        }
        self.out.write_all(printable_lines(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
