//! Many strings in two arrays.

use crate::sparse::{Id, ids};
use crate::storage::{Array, stored};

#[derive(Clone)]
pub(super) struct Texts {
    ends: Array<u64>,
    bytes: Array<u8>,
}

stored!(Texts { ends, bytes });

#[inline]
fn span(ends: &[u64], id: impl Id) -> std::ops::Range<usize> {
    let start = id.index().checked_sub(1).map_or(0, |before| ends[before]);
    start as usize..ends[id.index()] as usize
}

impl Texts {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, id: impl Id) -> &str {
        // SAFETY: the bytes are whole strings, cut where they were joined, and mapped ones have passed the index's
        // checksum. Checking them again took a twentieth of the time of `index` and of `blend`.
        #[allow(unsafe_code)]
        unsafe {
            str::from_utf8_unchecked(&self.bytes[span(&self.ends, id)])
        }
    }

    pub fn warm(&self, ids: &[impl Id]) {
        let spans: Vec<_> = ids.iter().map(|&id| span(&self.ends, id)).collect();
        let ends = spans.into_iter().flat_map(|span| [span.start, span.end]);
        std::hint::black_box(ends.fold(0, |sum, at| sum ^ self.bytes.get(at).unwrap_or(&0)));
    }

    /// Copies texts into one allocation of the exact size.
    pub fn gathered(texts: &[&str]) -> Self {
        let text = String::with_capacity(texts.iter().map(|text| text.len()).sum());
        let mut builder = TextsBuilder { ends: Vec::with_capacity(texts.len()), text };
        texts.iter().for_each(|text| builder.push(text));
        builder.finish()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        ids::<u32>(0..self.len()).map(|id| self.get(id))
    }

    /// The position of the first text that does not sort before `text`. The texts must be sorted.
    pub fn lower_bound(&self, text: &str) -> usize {
        let is_before = |at: usize| self.get(u32::new(at)) < text;
        self.ends.partition_point(|end| self.ends.element_offset(end).is_some_and(is_before))
    }
}

#[derive(Default)]
pub(super) struct TextsBuilder {
    ends: Vec<u64>,
    text: String,
}

impl TextsBuilder {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len() as u64);
    }

    #[inline]
    pub fn get(&self, id: impl Id) -> &str {
        &self.text[span(&self.ends, id)]
    }

    pub fn finish(self) -> Texts {
        Texts { ends: self.ends.into(), bytes: self.text.into_bytes().into() }
    }
}

impl<'a> FromIterator<&'a str> for Texts {
    fn from_iter<I: IntoIterator<Item = &'a str>>(texts: I) -> Self {
        let mut builder = TextsBuilder::default();
        texts.into_iter().for_each(|text| builder.push(text));
        builder.finish()
    }
}

impl Default for Texts {
    fn default() -> Self {
        TextsBuilder::default().finish()
    }
}
