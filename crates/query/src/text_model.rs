//! The configured sentence model and its file of vectors. Whatever goes wrong with them, ranking goes on by words.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tagcube_recommender::{SentenceModel, sentence_of};
use tagcube_sentences::{Download, Error as ModelError, Sentences, Vector};
use tagcube_store::Store;

use crate::error::Error;

/// `[text]` of the config.
#[derive(Clone)]
pub struct TextSettings {
    /// `minilm`, a name on the hub, or a folder.
    pub model: String,
    /// The file of vectors.
    pub vectors: PathBuf,
    /// Hears, once, why the model is not used.
    pub on_failure: Arc<dyn Fn(&ModelError) + Send + Sync>,
}

/// A model that is opened when a question first needs it.
pub struct TextModel {
    settings: TextSettings,
    store: PathBuf,
    /// How many people had been forgotten when the texts to be encoded were read.
    forgotten: u64,
    sentences: OnceLock<Option<Sentences>>,
    has_failed: AtomicBool,
}

impl TextModel {
    /// Call it before reading the posts whose titles it will get.
    pub fn new(settings: &TextSettings, store: &Path) -> Result<Self, Error> {
        let (settings, store, forgotten) = (settings.clone(), store.to_owned(), forgotten(store)?);
        Ok(Self { settings, store, forgotten, sentences: OnceLock::new(), has_failed: false.into() })
    }

    /// Opens the model now, fetching it if it is not on this machine. `None` if it cannot be had.
    pub fn fetch(&self, progress: impl FnMut(Download)) -> Option<&str> {
        self.open(true, progress).map(Sentences::id)
    }

    /// The name of the model's content, if it is on this machine.
    pub fn id(&self) -> Option<&str> {
        self.open(false, |_| ()).map(Sentences::id)
    }

    /// Computes the vectors that the file lacks, in the order given, and adds them to it. `progress` hears how
    /// many of those are done, and of how many, and may stop it. `None` if the model has failed.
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
            self.open(false, |_| ())?.encode_kept(&self.settings.vectors, &as_strs(texts), on_progress);
        // `forget` may have cleared the file before these were in it. If that cannot be put right, the file
        // goes, as it can be made again.
        if has_written
            && forgotten(&self.store).is_ok_and(|now| now != self.forgotten)
            && prune_vectors(&self.store, &self.settings.vectors, None).is_err()
        {
            let _ = std::fs::remove_file(&self.settings.vectors);
        }
        self.checked(vectors)
    }

    /// Deletes the vectors that are of no use any more, once the file has a quarter more than so many `posts` can need.
    pub fn tidy(&self, posts: usize) -> Result<(), Error> {
        let Some(id) = self.id() else { return Ok(()) };
        match tagcube_sentences::count(&self.settings.vectors)? > posts + posts / 4 {
            true => prune_vectors(&self.store, &self.settings.vectors, Some(id)),
            false => Ok(()),
        }
    }

    /// The vectors that the file has, and those of the first few texts that it lacks, which someone can wait for.
    pub(crate) fn at_hand(&self, texts: &[String]) -> Option<Vec<Option<Vector>>> {
        const ENCODED_AT_ONCE: usize = 200;
        let kept = self.open(false, |_| ())?.kept(&self.settings.vectors, &as_strs(texts));
        let (mut vectors, mut missing) = self.checked(kept)?;
        missing.truncate(ENCODED_AT_ONCE);
        let encoded =
            self.keep(&Vec::from_iter(missing.iter().map(|&place| texts[place].clone())), to_the_end)?;
        missing.into_iter().zip(encoded).for_each(|(place, vector)| vectors[place] = vector);
        Some(vectors)
    }

    /// Stores nothing.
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
        let vectors = if keep { self.keep(texts, to_the_end) } else { self.encode(texts) };
        let widened = |vector: Vector| vector.values().iter().copied().map(f32::from).collect();
        let vectors = vectors.unwrap_or_else(|| vec![None; texts.len()]);
        vectors.into_iter().map(|vector| vector.map(widened)).collect()
    }
}

fn to_the_end(_done: usize, _missing: usize) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn as_strs(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

fn forgotten(store: &Path) -> Result<u64, Error> {
    Ok(Store::open_existing(store)?.map(|store| store.forgotten_count()).transpose()?.unwrap_or(0))
}

/// What the model reads for each private post, so that a search by meaning finds it.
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
