//! Where results go: stdout, or a file that is replaced atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow};
use tempfile::NamedTempFile;

use super::terminal::printable_lines;
use crate::exit::Usage;
use tagcube_datadir::permissions::set_output_permissions;

/// Files and pipes get the text unchanged. For a terminal, control characters are replaced, which requires that each
/// write contain only whole characters.
pub struct Sink {
    out: BufWriter<Box<dyn Write + Send>>,
    /// The temporary file that `out` writes to, and the path that it will replace.
    draft: Option<(NamedTempFile, PathBuf)>,
    is_terminal: bool,
}

impl Sink {
    /// `None` and `-` mean stdout.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self { is_terminal: io::stdout().is_terminal(), ..Self::new(io::stdout()) });
        };
        if is_database(path) {
            Err(Usage(format!(
                "{} is a database, which the output would replace; name another file",
                path.display()
            )))?;
        }
        let advice = "Name a file in a folder that exists and is yours";
        Self::file(path).map_err(|cause| anyhow!("cannot write {}: {cause}. {advice}", path.display()))
    }

    fn new(out: impl Write + Send + 'static) -> Self {
        Self { out: BufWriter::with_capacity(1 << 16, Box::new(out)), draft: None, is_terminal: false }
    }

    fn file(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        // A pipe or a device must be written to, and not replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::options().write(true).open(path).map(Self::new);
        }
        // A symbolic link is resolved, so that its target is replaced and the link is kept.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Created by hand, because tempfile's own errors name the temporary file. The umask keeps it from other accounts.
        let create = |name: &Path| File::options().write(true).create_new(true).open(name);
        let file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        set_output_permissions(file.path(), old.as_ref());
        let out = file.as_file().try_clone()?;
        Ok(Self { draft: Some((file, path)), ..Self::new(out) })
    }

    /// The terminal's width, if the output goes to one.
    pub fn terminal_width(&self) -> Option<usize> {
        self.is_terminal.then(|| console::Term::stdout().size().1.into())
    }

    /// Moves the file into place. Until then, any earlier file of that name is unchanged.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.out.flush()?;
        if let Some((file, path)) = self.draft {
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
    file_start(path, 16) == b"SQLite format 3\0"
}

/// The first bytes of an existing file, for recognising its format before it is replaced. The result is empty if the
/// file is unreadable or not a regular file, because reading a pipe would block.
pub fn file_start(path: &Path, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    }
    bytes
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
