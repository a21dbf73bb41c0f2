//! Where results go: stdout, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use tempfile::NamedTempFile;

pub struct Sink(BufWriter<Target>);

enum Target {
    Stdout(Stdout),
    /// A pipe or a device, which must be written to and not replaced.
    Special(File),
    Replace(NamedTempFile, PathBuf),
}

impl Sink {
    /// Stdout for `None` and `-`.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let target = match path.filter(|path| *path != Path::new("-")) {
            None => Target::Stdout(io::stdout()),
            Some(path) => Target::file(path).with_context(|| {
                format!("cannot write {}; name a file in a folder that exists and is yours", path.display())
            })?,
        };
        Ok(Self(BufWriter::with_capacity(1 << 16, target)))
    }

    /// The width to fit, when a person is reading.
    pub fn terminal_width(&self) -> Option<usize> {
        match self.0.get_ref() {
            Target::Stdout(out) if out.is_terminal() => Some(console::Term::stdout().size().1.into()),
            _ => None,
        }
    }

    /// Puts the file in its place. Without this, an earlier file of that name stays as it was.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.0.flush()?;
        if let (Target::Replace(file, path), _) = self.0.into_parts() {
            file.as_file().sync_all()?;
            file.persist(&path)
                .map_err(|failed| failed.error)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

impl Target {
    fn file(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::options().write(true).open(path).map(Self::Special);
        }
        // Following a symbolic link replaces the file it names, and keeps the link.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Opened as any new file is, since a temporary file's own mode would hide a feed from its server.
        let create = |name: &Path| File::options().write(true).create_new(true).open(name);
        let file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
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
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
