//! A sentence model, ready to turn texts into vectors.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::cache::{Cache, key};
use crate::download::Download;
use crate::encoder::Encoder;
use crate::error::Error;
use crate::folder::Folder;
use crate::hub::Hub;
use crate::vector::Vector;

/// How many texts each core encodes between commits. MiniLM needs about half a second for them.
const TEXTS_PER_CORE: usize = 512;

/// A sentence model. It may be shared between threads, and called from inside rayon.
#[derive(derive_more::Debug)]
pub struct Sentences {
    folder: Folder,
    /// Loaded on first use. Most queries find all their vectors in the cache and never need it.
    #[debug(skip)]
    encoder: Mutex<Option<Arc<Encoder>>>,
}

impl Sentences {
    /// Opens `model`, which is `minilm`, a folder, or a name on the hub. A missing model is downloaded if `may_fetch`
    /// is set. Downloading blocks, so do not set that on an async runtime's thread.
    ///
    /// # Errors
    /// If the model is not here and cannot be fetched, or its settings are not supported. A damaged
    /// network or tokenizer shows only when a text is encoded.
    pub fn open(model: &str, may_fetch: bool, progress: impl FnMut(Download)) -> Result<Self, Error> {
        Self::open_from(&Hub::from_env(), model, may_fetch, progress)
    }

    /// Like [`open`](Self::open), but uses the given hub instead of the environment's.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_from(
        hub: &Hub,
        model: &str,
        may_fetch: bool,
        mut progress: impl FnMut(Download),
    ) -> Result<Self, Error> {
        let folder = hub.locate(model, may_fetch, &mut progress)?;
        Ok(Self { folder, encoder: Mutex::new(None) })
    }

    /// The model's id: 16 hex digits that depend on its content, not on its name or path.
    pub fn id(&self) -> &str {
        &self.folder.id
    }

    /// The length of every vector.
    pub fn dimensions(&self) -> usize {
        self.folder.dimensions
    }

    /// A vector for each text, or `None` where the model cannot read it. Stores nothing.
    ///
    /// # Errors
    /// [`Error::Model`] if the model cannot be loaded or run.
    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Option<Vector>>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        self.encoder()?.encode(&self.folder, texts)
    }

    /// Like [`encode`](Self::encode), but uses `file` as a cache. Missing texts are encoded in the order given, and
    /// committed every few seconds. If `file` is read-only, nothing is added to it.
    ///
    /// `progress` receives the number of missing texts encoded so far, starting with 0, and their total. It is not
    /// called if no text is missing. If it returns `Break`, the texts that are still missing get `None`.
    ///
    /// # Errors
    /// As [`encode`](Self::encode), and [`Error::Cache`] if the disk fails or is full.
    pub fn encode_cached(
        &self,
        file: &Path,
        texts: &[&str],
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Result<Vec<Option<Vector>>, Error> {
        let (cache, CacheLookup { mut vectors, first_positions, missing }) =
            (self.cache(file), self.look_up(file, texts)?);
        let mut done = 0;
        for chunk in missing.chunks(TEXTS_PER_CORE * rayon::current_num_threads()) {
            if done == 0 && progress(0, missing.len()).is_break() {
                break;
            }
            let chunk_texts: Vec<&str> = chunk.iter().map(|&place| texts[place]).collect();
            let encoded = self.encode(&chunk_texts)?;
            cache.put(&chunk_texts, &encoded)?;
            chunk.iter().zip(encoded).for_each(|(&place, vector)| vectors[place] = vector);
            done += chunk.len();
            if progress(done, missing.len()).is_break() {
                break;
            }
        }

        Ok(with_repeats(vectors, &first_positions))
    }

    /// Looks texts up in the cache `file` without encoding any. Returns the vectors, and the positions of the missing
    /// texts.
    ///
    /// # Errors
    /// [`Error::Cache`] if the disk fails.
    pub fn cached(&self, file: &Path, texts: &[&str]) -> Result<(Vec<Option<Vector>>, Vec<usize>), Error> {
        let CacheLookup { vectors, first_positions, missing } = self.look_up(file, texts)?;
        Ok((with_repeats(vectors, &first_positions), missing))
    }

    fn cache<'a>(&'a self, path: &'a Path) -> Cache<'a> {
        Cache { path, model: self.id(), dimensions: self.dimensions() }
    }

    fn look_up(&self, file: &Path, texts: &[&str]) -> Result<CacheLookup, Error> {
        let mut places = HashMap::with_capacity(texts.len());
        let first_positions: Vec<usize> =
            texts.iter().enumerate().map(|(place, text)| *places.entry(key(text)).or_insert(place)).collect();
        let (mut vectors, mut is_cached) = (vec![None; texts.len()], vec![false; texts.len()]);
        for (place, vector) in self.cache(file).get(&places)? {
            (vectors[place], is_cached[place]) = (vector, true);
        }
        let missing =
            (0..texts.len()).filter(|&place| first_positions[place] == place && !is_cached[place]).collect();
        Ok(CacheLookup { vectors, first_positions, missing })
    }

    fn encoder(&self) -> Result<Arc<Encoder>, Error> {
        let mut slot = self.encoder.lock().unwrap_or_else(PoisonError::into_inner);
        let encoder = match slot.take() {
            Some(encoder) => encoder,
            None => Arc::new(Encoder::load(&self.folder)?),
        };
        Ok(Arc::clone(slot.insert(encoder)))
    }
}

/// The result of looking texts up in the cache. A repeated text is looked up and encoded only at its first position.
struct CacheLookup {
    vectors: Vec<Option<Vector>>,
    /// For each text, the position of its first occurrence.
    first_positions: Vec<usize>,
    missing: Vec<usize>,
}

fn with_repeats(mut vectors: Vec<Option<Vector>>, first_positions: &[usize]) -> Vec<Option<Vector>> {
    for (place, &first) in first_positions.iter().enumerate().filter(|&(place, &first)| first != place) {
        vectors[place] = vectors[first].clone();
    }
    vectors
}
