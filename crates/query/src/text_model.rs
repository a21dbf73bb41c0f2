//! The configured sentence model and its cache file of vectors. If either fails, ranking falls back to words.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tagcube_recommender::{SentenceModel, sentence_of};
use tagcube_sentences::{Download, Error as ModelError, Sentences, Vector};
use tagcube_store::Store;

use crate::error::Error;

/// The `[text]` section of the config.
#[derive(Clone)]
pub struct TextSettings {
    /// `minilm`, the name of a model on Hugging Face, or a folder.
    pub model: String,
    /// The cache file of vectors.
    pub vectors: PathBuf,
    /// Called once with the error if the model cannot be used.
    pub on_failure: Arc<dyn Fn(&ModelError) + Send + Sync>,
}

/// A model that is opened when a question first needs it.
pub struct TextModel {
    settings: TextSettings,
    store: PathBuf,
    /// The store's count of forgotten people before the posts were read. A change means that `forget` ran meanwhile.
    forgotten: u64,
    sentences: OnceLock<Option<Sentences>>,
    has_failed: AtomicBool,
}

impl TextModel {
    /// Call this before reading the posts to encode, so that a `forget` that runs in between is detected.
    pub fn new(settings: &TextSettings, store: &Path) -> Result<Self, Error> {
        let (settings, store, forgotten) = (settings.clone(), store.to_owned(), forgotten(store)?);
        Ok(Self { settings, store, forgotten, sentences: OnceLock::new(), has_failed: false.into() })
    }

    /// Opens the model, downloading it if necessary, and returns its id. Returns `None` if that fails.
    pub fn fetch(&self, progress: impl FnMut(Download)) -> Option<&str> {
        self.open(true, progress).map(Sentences::id)
    }

    /// An id of the model's content, or `None` if the model is not available on this machine.
    pub fn id(&self) -> Option<&str> {
        self.open(false, |_| ()).map(Sentences::id)
    }

    /// Returns the vector of each text, computing the missing ones in order and adding them to the cache file.
    /// `progress` gets the numbers done and missing, and may stop the work. Returns `None` if the model has failed.
    pub fn keep(
        &self,
        texts: &[String],
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Option<Vec<Option<Vector>>> {
        let mut has_written = false;
        let on_progress = |done, missing| {
            has_written = true;
            progress(done, missing)
        };
        let vectors =
            self.open(false, |_| ())?.encode_cached(&self.settings.vectors, &as_strs(texts), on_progress);
        // If `forget` ran meanwhile, the new vectors may include the forgotten person's titles, so prune the file
        // again. If pruning fails, delete the file, which is only a cache.
        if has_written
            && forgotten(&self.store).is_ok_and(|now| now != self.forgotten)
            && prune_vectors(&self.store, &self.settings.vectors, None).is_err()
        {
            let _ = std::fs::remove_file(&self.settings.vectors);
        }
        self.checked(vectors)
    }

    /// Deletes unused vectors if the cache file holds over 25% more vectors than there are `posts`.
    pub fn tidy(&self, posts: usize) -> Result<(), Error> {
        let Some(id) = self.id() else { return Ok(()) };
        match tagcube_sentences::count(&self.settings.vectors)? > posts + posts / 4 {
            true => prune_vectors(&self.store, &self.settings.vectors, Some(id)),
            false => Ok(()),
        }
    }

    /// The cached vectors of the texts. Only the first few missing ones are computed, because a user is waiting.
    pub(crate) fn cached_vectors(&self, texts: &[String]) -> Option<Vec<Option<Vector>>> {
        const ENCODED_AT_ONCE: usize = 200;
        let kept = self.open(false, |_| ())?.cached(&self.settings.vectors, &as_strs(texts));
        let (mut vectors, mut missing) = self.checked(kept)?;
        missing.truncate(ENCODED_AT_ONCE);
        let encoded =
            self.keep(&Vec::from_iter(missing.iter().map(|&place| texts[place].clone())), never_stop)?;
        missing.into_iter().zip(encoded).for_each(|(place, vector)| vectors[place] = vector);
        Some(vectors)
    }

    /// Computes vectors without caching them.
    pub(crate) fn encode(&self, texts: &[String]) -> Option<Vec<Option<Vector>>> {
        self.checked(self.open(false, |_| ())?.encode(&as_strs(texts)))
    }

    fn open(&self, may_fetch: bool, progress: impl FnMut(Download)) -> Option<&Sentences> {
        let open = || self.checked(Sentences::open(&self.settings.model, may_fetch, progress));
        self.sentences.get_or_init(open).as_ref().filter(|_| !self.has_failed.load(Ordering::Relaxed))
    }

    fn checked<T>(&self, result: Result<T, ModelError>) -> Option<T> {
        let report = |error: &ModelError| {
            if !self.has_failed.swap(true, Ordering::Relaxed) {
                (self.settings.on_failure)(error);
            }
        };
        result.inspect_err(report).ok()
    }
}

impl SentenceModel for TextModel {
    fn vectors(&self, texts: &[String], keep: bool) -> Vec<Option<Vec<f32>>> {
        let vectors = if keep { self.keep(texts, never_stop) } else { self.encode(texts) };
        let widened = |vector: Vector| vector.values().iter().copied().map(f32::from).collect();
        let vectors = vectors.unwrap_or_else(|| vec![None; texts.len()]);
        vectors.into_iter().map(|vector| vector.map(widened)).collect()
    }
}

fn never_stop(_done: usize, _missing: usize) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn as_strs(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

fn forgotten(store: &Path) -> Result<u64, Error> {
    Ok(Store::open_existing(store)?.map(|store| store.forgotten_count()).transpose()?.unwrap_or(0))
}

/// The model's input for the posts of every account with private data, so that search by meaning can find them.
pub fn private_sentences(store: &Store) -> Result<Vec<String>, Error> {
    sentences(store, true)
}

/// The model's input for each post in the store. With `only_private`, accounts without private data are skipped. The
/// public posts of the other accounts are included, because their owner may have given them private titles.
fn sentences(store: &Store, only_private: bool) -> Result<Vec<String>, Error> {
    let (snapshot, mut texts) = (store.snapshot()?, Vec::new());
    for account in snapshot.accounts()? {
        if !only_private || snapshot.has_private_data(account.id)? {
            let posts = snapshot.own_posts(account.id)?;
            texts.extend(posts.iter().map(|post| sentence_of(&post.link, &post.title)));
        }
    }
    Ok(texts)
}

/// Deletes the vectors of titles that no post in the store has. Given the id of a `model`, it also deletes the vectors
/// of all other models.
pub fn prune_vectors(store: &Path, vectors: &Path, model: Option<&str>) -> Result<(), Error> {
    let store = Store::open_existing(store)?.filter(|_| vectors.exists());
    let texts = store.map(|store| sentences(&store, false)).transpose()?.unwrap_or_default();
    Ok(tagcube_sentences::retain(vectors, model, texts)?)
}
