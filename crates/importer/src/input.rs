//! Where bytes come from: files, folders, standard input, memory, and the gzip, zip and LZ4 layers around them.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use tagcube_posts::{Decoder, Encoding, RECORD_LIMIT, TextReader, preview};
use zip::ZipArchive;

use crate::error::Problem;
use crate::size_limit::SizeLimit;

/// How many bytes at the start of a file are used to detect its format.
const HEAD: u64 = 64 << 10;

/// The most layers of gzip and zip around one file. Data export services use two.
const LAYER_LIMIT: usize = 4;

/// A zip or Parquet file is read from its end, so one that arrives as a stream must fit in memory.
const IN_MEMORY_LIMIT: u64 = 256 << 20;

/// The signature of Firefox's `.jsonlz4` files. The unpacked size and one LZ4 block follow it.
const MOZLZ4: &[u8] = b"mozLz40\0";

/// The decoded text that every format's reader receives.
pub type Text<'a> = TextReader<Box<dyn Read + 'a>>;

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

type Archive = Rc<RefCell<ZipArchive<Box<dyn ReadSeek>>>>;

/// A file or folder that has not been opened yet.
pub struct Input {
    /// The name to use in messages.
    pub name: String,
    /// The name of the folder or archive around it.
    pub folder: String,
    pub place: Place,
    size_limit: Rc<SizeLimit>,
    layers: usize,
}

pub enum Place {
    Disk(PathBuf),
    Stdin,
    Memory(Bytes),
    Member(Archive, usize),
    /// Several JSON files that are read as one, so that they are imported together and count as one person's export.
    Joined(Vec<Input>),
}

/// An open file, already decompressed if it was gzipped.
pub struct Stream<'a> {
    pub head: Bytes,
    /// The whole content, including `head`.
    pub bytes: Box<dyn Read + 'a>,
    pub size_limit: &'a SizeLimit,
    /// The path of the file, if the bytes come straight from disk without decompression.
    pub path: Option<&'a Path>,
    layers: usize,
}

/// A whole file, for formats that seek.
pub enum Seekable {
    File(File),
    Memory(Bytes),
}

impl Input {
    pub fn at(path: &Path, cap: Option<u64>) -> Self {
        if path == Path::new("-") {
            return Self::new("-", "stdin", Place::Stdin, cap);
        }
        // Canonicalise the path, so that `.` and `..` give the folder's real name.
        let parent = path.parent().and_then(|parent| Path::new(".").join(parent).canonicalize().ok());
        let folder =
            parent.as_deref().and_then(Path::file_name).map_or("root".into(), |name| name.to_string_lossy());
        Self::new(&path.to_string_lossy(), &folder, Place::Disk(path.into()), cap)
    }

    /// `cap` limits the decompressed size.
    pub fn new(name: &str, folder: &str, place: Place, cap: Option<u64>) -> Self {
        Self {
            name: name.into(),
            folder: folder.into(),
            place,
            size_limit: Rc::new(SizeLimit::new(cap)),
            layers: 0,
        }
    }

    pub fn file_name(&self) -> String {
        plain_file_name(&self.name)
    }

    /// The file of this name in the same folder on disk, gzipped or not.
    pub fn neighbour(&self, name: &str, cap: Option<u64>) -> Option<Self> {
        let Place::Disk(path) = &self.place else { return None };
        let paths = [name, &format!("{name}.gz")].map(|name| path.with_file_name(name));
        paths.into_iter().find(|path| path.is_file()).map(|path| Self::at(&path, cap))
    }

    /// Opens the file and passes its content to `read`. A pipe can be opened only once.
    pub fn open<T>(&self, read: impl FnOnce(Stream) -> Result<T, Problem>) -> Result<T, Problem> {
        let size_limit = &*self.size_limit;
        let unwrap = |bytes, path| read(Stream::new(bytes, size_limit, path, self.layers)?);
        let mut archive;
        let result = match &self.place {
            Place::Disk(path) => {
                let file = File::open(path)?;
                let seekable = file.metadata()?.is_file().then_some(path.as_path());
                unwrap(Box::new(size_limit.counting_packed(file)) as Box<dyn Read>, seekable)
            }
            Place::Stdin => unwrap(Box::new(size_limit.counting_packed(io::stdin().lock())), None),
            Place::Memory(bytes) => unwrap(Box::new(size_limit.counting_packed(&bytes[..])), None),
            Place::Joined(files) => unwrap(Box::new(Joined(files.iter(), Cursor::default())), None),
            Place::Member(shared, index) => {
                archive = shared.borrow_mut();
                let member = archive.by_index(*index).map_err(broken_zip)?;
                unwrap(Box::new(size_limit.counting_unpacked(member)), None)
            }
        };
        // Parsers see an exceeded size limit as an I/O error and describe it in their own ways, so report the limit
        // instead.
        result.map_err(|problem| size_limit.check().err().map_or(problem, Problem::TooLarge))
    }

    /// Lists the files in this zip archive, each with its path inside the archive.
    pub fn members(&self, stream: Stream) -> Result<Vec<(String, Self)>, Problem> {
        let layers = one_deeper(stream.layers)?;
        let bytes: Box<dyn ReadSeek> = match stream.seekable()? {
            Seekable::File(file) => Box::new(BufReader::new(file)),
            Seekable::Memory(bytes) => Box::new(Cursor::new(bytes)),
        };
        let archive = ZipArchive::new(bytes).map_err(broken_zip)?;
        let paths = archive.file_names().map(|path| path.map(|path| path.replace('\\', "/")));
        let paths = paths.collect::<Result<Vec<_>, _>>().map_err(broken_zip)?;
        let archive = Rc::new(RefCell::new(archive));
        let stem = Path::new(&self.name).file_stem().unwrap_or_default().to_string_lossy();
        let member = |(index, path): (usize, String)| {
            let input = Self {
                name: format!("{}/{path}", self.name),
                folder: path.rsplit('/').nth(1).unwrap_or(&stem).to_owned(),
                place: Place::Member(archive.clone(), index),
                size_limit: self.size_limit.clone(),
                layers,
            };
            (path, input)
        };
        Ok(paths.into_iter().enumerate().filter(|(_, path)| !path.ends_with('/')).map(member).collect())
    }
}

impl<'a> Stream<'a> {
    fn new(
        mut bytes: Box<dyn Read + 'a>,
        size_limit: &'a SizeLimit,
        path: Option<&'a Path>,
        layers: usize,
    ) -> Result<Self, Problem> {
        let mut head = Vec::with_capacity(HEAD as usize);
        // Defer a read error until the parser reaches it, so that it is reported with a line number.
        let rest: Box<dyn Read> = match bytes.by_ref().take(HEAD).read_to_end(&mut head) {
            Ok(_) => bytes,
            Err(error) if head.is_empty() => return Err(error.into()),
            Err(error) => Box::new(Failing(Some(error))),
        };
        let head = Bytes::from(head);
        let bytes = Box::new(Cursor::new(head.clone()).chain(rest));
        if head.starts_with(b"\x1f\x8b") {
            let unpacked = Box::new(size_limit.counting_unpacked(MultiGzDecoder::new(bytes)));
            return Self::new(unpacked, size_limit, None, one_deeper(layers)?);
        }
        if head.starts_with(MOZLZ4) {
            let unpacked = Box::new(Cursor::new(unpack_mozlz4(bytes, size_limit)?));
            return Self::new(unpacked, size_limit, None, one_deeper(layers)?);
        }
        Ok(Self { head, bytes, size_limit, path, layers })
    }

    /// Decodes the stream, and passes `read` the text and a preview of its start. Returns the result of `read` and the
    /// number of invalid bytes that were replaced, or an error if the text is in another encoding.
    pub fn read_text<T>(
        self,
        encoding: Option<&'static Encoding>,
        read: impl FnOnce(Text, &str) -> Result<T, Problem>,
    ) -> Result<(T, u64), Problem> {
        let mut decoder = Decoder::new(self.bytes, encoding);
        let result = read(TextReader::new(Box::new(&mut decoder)), &preview(&self.head, encoding))?;
        Ok((result, decoder.replaced()?))
    }

    pub fn seekable(self) -> Result<Seekable, Problem> {
        if let Some(path) = self.path {
            let file = File::open(path)?;
            self.size_limit.count_packed(file.metadata()?.len());
            return Ok(Seekable::File(file));
        }
        let mut bytes = Vec::new();
        if self.bytes.take(IN_MEMORY_LIMIT).read_to_end(&mut bytes)? as u64 == IN_MEMORY_LIMIT {
            let limit = IN_MEMORY_LIMIT >> 20;
            return Err(Problem::TooLarge(format!(
                "a piped or nested archive is over the limit of {limit} MiB"
            )));
        }
        Ok(Seekable::Memory(bytes.into()))
    }
}

fn unpack_mozlz4(file: impl Read, size_limit: &SizeLimit) -> Result<Vec<u8>, Problem> {
    let broken = |reason: String| Problem::Container("jsonlz4", reason);
    let mut packed = Vec::new();
    file.take(IN_MEMORY_LIMIT).read_to_end(&mut packed)?;
    let (size, block) = lz4_flex::block::uncompressed_size(&packed[MOZLZ4.len()..])
        .map_err(|error| broken(error.to_string()))?;
    if size as u64 > IN_MEMORY_LIMIT {
        return Err(Problem::TooLarge(format!(
            "it unpacks to more than the limit of {} MiB",
            IN_MEMORY_LIMIT >> 20
        )));
    }
    size_limit.count_unpacked(size as u64).map_err(Problem::TooLarge)?;
    let unpacked = lz4_flex::block::decompress(block, size).map_err(|error| broken(error.to_string()))?;
    if unpacked.len() == size { Ok(unpacked) } else { Err(broken("it is shorter than it says".into())) }
}

/// Concatenates files. It holds the files not yet opened, and the unread rest of the current file.
struct Joined<'a>(std::slice::Iter<'a, Input>, Cursor<Vec<u8>>);

impl Read for Joined<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.1.read(out)?;
        let Some(file) = (length == 0).then(|| self.0.next()).flatten() else { return Ok(length) };
        let mut bytes = vec![b'\n'];
        // Each file contains the text of its page, which can be as long as a book.
        let read =
            file.open(|stream| Ok(stream.bytes.take(8 * RECORD_LIMIT as u64).read_to_end(&mut bytes)?));
        read.map_err(|problem| io::Error::other(format!("{}: {problem}", file.name)))?;
        self.1 = Cursor::new(bytes);
        self.1.read(out)
    }
}

/// A stream that has already failed.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(self.0.take().unwrap_or_else(|| io::ErrorKind::UnexpectedEof.into()))
    }
}

/// The last part of a path, in lower case and without `.gz`.
pub fn plain_file_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).to_owned()
}

fn one_deeper(layers: usize) -> Result<usize, Problem> {
    if layers == LAYER_LIMIT {
        return Err(Problem::TooLarge(format!("archives nest deeper than the limit of {LAYER_LIMIT}")));
    }
    Ok(layers + 1)
}

fn broken_zip(error: zip::result::ZipError) -> Problem {
    Problem::Container("zip", error.to_string())
}
