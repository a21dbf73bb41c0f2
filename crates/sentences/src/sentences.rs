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

/// Texts for each core between commits: about two seconds of MiniLM's work.
const TEXTS_PER_CORE: usize = 512;

/// A sentence model. It may be shared between threads, and called from inside rayon.
pub struct Sentences {
    folder: Folder,
    /// Loaded for the first text that needs it, which most queries never have.
    encoder: Mutex<Option<Arc<Encoder>>>,
}

impl Sentences {
    /// Finds `model`, which is `minilm`, a folder, or a name on the hub, and fetches it if that is
    /// needed and allowed. Fetching blocks, so it must not be allowed on an async runtime's thread.
    ///
    /// # Errors
    /// If the model is not here and cannot be fetched, or its settings are not supported. A damaged
    /// network or tokenizer shows only when a text is encoded.
    pub fn open(model: &str, may_fetch: bool, progress: impl FnMut(Download)) -> Result<Self, Error> {
        Self::open_from(&Hub::from_env(), model, may_fetch, progress)
    }

    /// As [`open`](Self::open), with the hub given and not taken from the environment.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_from(
        hub: &Hub,
        model: &str,
        may_fetch: bool,
        mut progress: impl FnMut(Download),
    ) -> Result<Self, Error> {
        let folder = Folder::read(&hub.locate(model, may_fetch, &mut progress)?)?;
        Ok(Self { folder, encoder: Mutex::new(None) })
    }

    /// Sixteen hex digits that depend on the model's content, and not on its name or place.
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

    /// As [`encode`](Self::encode), but takes what it can from `file`, and adds the rest to it in the
    /// order given, committing every few seconds. If `file` cannot be written, nothing is added.
    ///
    /// `progress` gets how many of the missing texts are done, starting with 0, and how many there are.
    /// It is not called if none is missing. If it breaks, the texts that are still missing get `None`.
    ///
    /// # Errors
    /// As [`encode`](Self::encode), and [`Error::Cache`] if the disk fails or is full.
    pub fn encode_kept(
        &self,
        file: &Path,
        texts: &[&str],
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Result<Vec<Option<Vector>>, Error> {
        let (cache, Kept { mut vectors, firsts, missing }) = (self.cache(file), self.look_up(file, texts)?);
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

        Ok(with_repeats(vectors, &firsts))
    }

    /// The vectors that `file` has. It encodes nothing, and gives the places of the texts that are missing.
    ///
    /// # Errors
    /// [`Error::Cache`] if the disk fails.
    pub fn kept(&self, file: &Path, texts: &[&str]) -> Result<(Vec<Option<Vector>>, Vec<usize>), Error> {
        let Kept { vectors, firsts, missing } = self.look_up(file, texts)?;
        Ok((with_repeats(vectors, &firsts), missing))
    }

    fn cache<'a>(&'a self, path: &'a Path) -> Cache<'a> {
        Cache { path, model: self.id(), dimensions: self.dimensions() }
    }

    fn look_up(&self, file: &Path, texts: &[&str]) -> Result<Kept, Error> {
        let mut places = HashMap::with_capacity(texts.len());
        let firsts: Vec<usize> =
            texts.iter().enumerate().map(|(place, text)| *places.entry(key(text)).or_insert(place)).collect();
        let (mut vectors, mut is_kept) = (vec![None; texts.len()], vec![false; texts.len()]);
        for (place, vector) in self.cache(file).get(&places)? {
            (vectors[place], is_kept[place]) = (vector, true);
        }
        let missing = (0..texts.len()).filter(|&place| firsts[place] == place && !is_kept[place]).collect();
        Ok(Kept { vectors, firsts, missing })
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

/// What the file has of some texts. A repeated text is looked up and encoded only at its first place.
struct Kept {
    vectors: Vec<Option<Vector>>,
    /// For each text, that place.
    firsts: Vec<usize>,
    missing: Vec<usize>,
}

fn with_repeats(mut vectors: Vec<Option<Vector>>, firsts: &[usize]) -> Vec<Option<Vector>> {
    for (place, &first) in firsts.iter().enumerate().filter(|&(place, &first)| first != place) {
        vectors[place] = vectors[first].clone();
    }
    vectors
}

impl std::fmt::Debug for Sentences {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Sentences").field("folder", &self.folder).finish_non_exhaustive()
    }
}
