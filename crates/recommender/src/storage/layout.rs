//! The layout of the index file. Arrays follow one another, each preceded by its offset and length, and aligned so
//! that it can be used directly from the mapped file.

use std::collections::HashMap;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Write};
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::Mmap;
use twox_hash::XxHash3_64;

use super::array::Array;

const ALIGNMENT: usize = 8;

/// Something that the index file can hold.
pub(crate) trait Stored: Sized {
    fn write(&self, out: &mut Writer) -> io::Result<()>;

    /// `None` if the file ends early or holds something else.
    fn read(from: &mut Reader) -> Option<Self>;
}

/// Implements [`Stored`] for a struct, field by field, or for a small value, as JSON. A field named after
/// `without` is not stored, and is read as its default.
macro_rules! stored {
    ($name:ident $(<$($id:ident $(: $bound:path)?),+>)? { $($field:ident),+ $(,)? } $(without $unstored:ident)?) => {
        impl$(<$($id $(: $bound)?),+>)? $crate::storage::Stored for $name$(<$($id),+>)? {
            fn write(&self, out: &mut $crate::storage::Writer) -> std::io::Result<()> {
                $($crate::storage::Stored::write(&self.$field, out)?;)+
                Ok(())
            }

            fn read(from: &mut $crate::storage::Reader) -> Option<Self> {
                Some(Self { $($field: $crate::storage::Stored::read(from)?,)+ $($unstored: Default::default())? })
            }
        }
    };
    ($name:ident as json) => {
        impl $crate::storage::Stored for $name {
            fn write(&self, out: &mut $crate::storage::Writer) -> std::io::Result<()> {
                out.bytes(&serde_json::to_vec(self)?)
            }

            fn read(from: &mut $crate::storage::Reader) -> Option<Self> {
                serde_json::from_slice(&<$crate::storage::Array<u8> as $crate::storage::Stored>::read(from)?).ok()
            }
        }
    };
}
pub(crate) use stored;

stored!(usize as json);

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut Writer) -> io::Result<()> {
        usize::from(self.is_some()).write(out)?;
        self.iter().try_for_each(|value| value.write(out))
    }

    fn read(from: &mut Reader) -> Option<Self> {
        if usize::read(from)? == 0 { Some(None) } else { T::read(from).map(Some) }
    }
}

/// A short list that is copied out of the file, and so does not keep it mapped.
impl<T: Pod> Stored for Vec<T> {
    fn write(&self, out: &mut Writer) -> io::Result<()> {
        out.bytes(bytemuck::cast_slice(self))
    }

    fn read(from: &mut Reader) -> Option<Self> {
        Some(Array::read(from)?.to_vec())
    }
}

pub(crate) struct Writer<'a> {
    out: &'a mut dyn Write,
    position: usize,
    /// Where the array at each address and length went, so that shared arrays stay shared.
    written: HashMap<(usize, usize), usize>,
    hasher: XxHash3_64,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, position: 0, written: HashMap::new(), hasher: XxHash3_64::new() }
    }

    /// The hash of every byte written so far.
    pub fn checksum(&self) -> u64 {
        self.hasher.finish()
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.place(self.position + size_of::<[u64; 2]>(), bytes.len())?;
        self.put(bytes)?;
        self.put(&[0; ALIGNMENT][..self.position.next_multiple_of(ALIGNMENT) - self.position])
    }

    fn place(&mut self, start: usize, len: usize) -> io::Result<()> {
        self.put(bytemuck::bytes_of(&[start as u64, len as u64]))
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.position += bytes.len();
        self.hasher.write(bytes);
        self.out.write_all(bytes)
    }
}

pub(crate) struct Reader {
    file: Arc<Mmap>,
    position: usize,
}

impl Reader {
    /// Maps a file that tagcube has finished writing.
    pub fn map(file: &File) -> io::Result<Self> {
        // SAFETY: such a file is never written again. A new index is renamed over the old one, which leaves
        // what is mapped as it is.
        #[allow(unsafe_code)]
        let file = unsafe { Mmap::map(file) }?;
        // A query reads a little from all over the file. With ordinary pages, which is how the system reads a file back after a
        // restart, most of its time goes to page faults. A system that lacks huge pages refuses the advice.
        #[cfg(target_os = "linux")]
        let _ = file.advise(memmap2::Advice::HugePage);
        Ok(Self { file: Arc::new(file), position: 0 })
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.file
    }
}

impl<T: Pod> Stored for Array<T> {
    fn write(&self, out: &mut Writer) -> io::Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(self);
        let identity = (bytes.as_ptr().addr(), bytes.len());
        if let Some(&start) = out.written.get(&identity) {
            return out.place(start, bytes.len());
        }
        out.written.insert(identity, out.position + size_of::<[u64; 2]>());
        out.bytes(bytes)
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let after = from.position + size_of::<[u64; 2]>();
        let [start, len]: [u64; 2] = bytemuck::pod_read_unaligned(from.file.get(from.position..after)?);
        let bytes = usize::try_from(start).ok()?..usize::try_from(start.checked_add(len)?).ok()?;
        let array = Self::mapped(&from.file, bytes.clone())?;
        from.position = if bytes.start == after { bytes.end.next_multiple_of(ALIGNMENT) } else { after };
        Some(array)
    }
}
