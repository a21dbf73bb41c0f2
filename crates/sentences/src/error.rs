//! The errors of downloading a model, running it and caching its vectors.

use std::path::{Path, PathBuf};

/// Any failure of this crate. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the fields")]
pub enum Error {
    /// The `model` setting is neither a known model, a folder nor a valid name on the hub.
    #[error("{model:?} is not \"minilm\", a folder that exists, or a name on the hub such as owner/model")]
    UnknownModel { model: String },
    /// The model is not on this machine, and the caller did not allow a download.
    #[error("the model {name} has not been fetched")]
    NotFetched { name: String },
    /// The model is not on this machine, and `HF_HUB_OFFLINE` forbids a download.
    #[error("the model {name} has not been fetched, and HF_HUB_OFFLINE is set")]
    Offline { name: String },
    /// No environment variable says where to cache models.
    #[error("there is no folder to keep models in: neither HF_HOME nor a home folder is set")]
    NoCacheFolder,
    /// The model does not exist on the hub, is private, or has no ONNX export.
    #[error("the hub has no public model {name} with {file}")]
    NotOnHub { name: String, file: String },
    /// The network or the hub failed, so a later try may work.
    #[error("cannot fetch {url}: {reason}")]
    Fetch { url: String, reason: String },
    /// A file of the model is missing, damaged, or of a kind that is not supported.
    #[error("cannot use {} for a sentence model: {reason}", path.display())]
    Model { path: PathBuf, reason: String },
    /// The hub's cache folder cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    /// The vector cache failed in a way that recreating it would not fix.
    #[error("cannot keep vectors in {}: {cause}", path.display())]
    Cache { path: PathBuf, cause: rusqlite::Error },
}

impl Error {
    pub(crate) fn model(path: &Path, reason: impl ToString) -> Self {
        Self::Model { path: path.to_owned(), reason: reason.to_string() }
    }

    pub(crate) fn write(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}
