//! Finds a model by name in the cache folder that all Hugging Face clients share, and downloads it if it is missing.
//!
//! A model's files are in `models--OWNER--NAME/snapshots/COMMIT`. `refs/main` holds the commit, and `.no_exist/COMMIT`
//! has an empty marker for each file that the hub does not have. The `hf-hub` crate is not used, because it always
//! links the large Xet transfer client, and tagcube makes only five plain requests.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::download::{Client, Download, is_commit};
use crate::error::Error;
use crate::folder::{CONFIG, Folder, MODULES, NETWORKS, POOLING, TOKENIZER};

/// The ONNX export of sentence-transformers/all-MiniLM-L6-v2.
const MINILM: &str = "Xenova/all-MiniLM-L6-v2";
/// `minilm` is that model with 8-bit weights, which is twice as fast and a quarter of the size. Someone who has only the full
/// network keeps using it, so that their vectors stay valid.
const MINILM_NETWORKS: &[&str] = &["onnx/model_quantized.onnx", NETWORKS[0]];

/// Where models are downloaded from, and where they are cached.
#[derive(Clone, Debug)]
pub struct Hub {
    /// The hub's address.
    pub endpoint: String,
    /// The folder of fetched models.
    pub cache: Option<PathBuf>,
    /// Whether fetching is forbidden.
    pub offline: bool,
    /// The timeout for a response, and for each read of its body.
    pub timeout: Duration,
}

impl Hub {
    /// Reads `HF_ENDPOINT`, `HF_HUB_CACHE`, `HF_HOME`, `XDG_CACHE_HOME`, `HF_HUB_OFFLINE` and
    /// `HF_HUB_DOWNLOAD_TIMEOUT`, as the hub's own clients do.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok(), std::env::home_dir())
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>, home: Option<PathBuf>) -> Self {
        let text = |name| variable(name).filter(|value| !value.is_empty());
        let path = |name| match (text(name)?, &home) {
            (value, Some(home)) if value.starts_with("~/") => Some(home.join(&value[2..])),
            (value, _) => Some(PathBuf::from(value)),
        };
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|value| value.parse::<u32>().ok());
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            cache: path("HF_HUB_CACHE")
                .or_else(|| Some(path("HF_HOME")?.join("hub")))
                .or_else(|| Some(path("XDG_CACHE_HOME")?.join("huggingface/hub")))
                .or_else(|| Some(home.as_ref()?.join(".cache/huggingface/hub"))),
            offline: text("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str())),
            timeout: Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(15).into()),
        }
    }

    /// Finds `model` and reads its settings. A cached model is never checked for updates.
    pub(crate) fn locate(
        &self,
        model: &str,
        may_fetch: bool,
        progress: &mut dyn FnMut(Download),
    ) -> Result<Folder, Error> {
        let (name, networks) = match model {
            "minilm" => (MINILM, MINILM_NETWORKS),
            _ if Path::new(model).is_dir() => return Folder::read(Path::new(model), NETWORKS),
            _ if is_name(model) => (model, NETWORKS),
            _ => return Err(Error::UnknownModel { model: model.to_owned() }),
        };
        let cache = self.cache.as_ref().ok_or(Error::NoCacheFolder)?;
        let repository =
            Repository { name, networks, path: cache.join(format!("models--{}", name.replace('/', "--"))) };
        let path = match repository.complete_snapshot() {
            Some(folder) => Ok(folder),
            None if !may_fetch => Err(Error::NotFetched { name: name.to_owned() }),
            None if self.offline => Err(Error::Offline { name: name.to_owned() }),
            None => repository.fetch(&Client::new(&self.endpoint, self.timeout)?, progress),
        };
        Folder::read(&path?, networks)
    }
}

/// Whether this is a name such as `owner/model`. The test is strict, so that the path of a deleted folder is rarely
/// mistaken for a name and sent to the hub.
fn is_name(model: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    model.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

/// One model's folder in the cache.
struct Repository<'a> {
    name: &'a str,
    networks: &'a [&'a str],
    path: PathBuf,
}

impl Repository<'_> {
    fn snapshot(&self, commit: &str) -> PathBuf {
        self.path.join("snapshots").join(commit)
    }

    fn absence_marker(&self, commit: &str, file: &str) -> PathBuf {
        self.path.join(".no_exist").join(commit).join(file)
    }

    /// Files that change the vectors if the model has them. MiniLM is known to have none.
    fn optional_files(&self) -> &'static [&'static str] {
        if self.name == MINILM { &[] } else { &[POOLING, MODULES] }
    }

    /// The cached snapshot, if it is complete. Another program may have downloaded only some of the files, so each file
    /// must be present or marked as absent from the hub.
    fn complete_snapshot(&self) -> Option<PathBuf> {
        let commit = fs::read_to_string(self.path.join("refs/main")).ok()?;
        let commit = Some(commit.trim()).filter(|commit| is_commit(commit))?;
        let has = |file: &&str| self.snapshot(commit).join(file).is_file();
        let is_settled = |file: &&str| has(file) || self.absence_marker(commit, file).exists();
        let is_whole = [CONFIG, TOKENIZER].iter().all(has)
            && self.networks.iter().any(has)
            && self.optional_files().iter().all(is_settled);
        is_whole.then(|| self.snapshot(commit))
    }

    fn fetch(&self, client: &Client, progress: &mut dyn FnMut(Download)) -> Result<PathBuf, Error> {
        let lacks = |file: &str| Error::NotOnHub { name: self.name.to_owned(), file: file.to_owned() };
        // All files come from one commit, even if the model changes meanwhile.
        let commit = client.commit(self.name, CONFIG)?.ok_or_else(|| lacks(CONFIG))?;
        let snapshot = self.snapshot(&commit);

        // A second process waits here, and then finds the files in place.
        let lock_path = self.path.join("tagcube.lock");
        let _lock = tagcube_datadir::Lock::wait(&lock_path).map_err(Error::write(&lock_path))?;

        let mut get = |file: &str| -> Result<bool, Error> {
            let path = snapshot.join(file);
            if path.is_file() {
                return Ok(true);
            }
            let Some(answer) = client.get(self.name, &commit, file)? else { return Ok(false) };
            self.write_atomically(&path, |out, partial| answer.save(file, out, partial, progress))?;
            Ok(true)
        };
        for file in self.optional_files() {
            if !get(file)? {
                create(&self.absence_marker(&commit, file))?;
            }
        }
        if !self.networks.iter().try_fold(false, |has_one, file| Ok::<_, Error>(has_one || get(file)?))? {
            return Err(lacks(&self.networks.join(" or ")));
        }
        for file in [CONFIG, TOKENIZER] {
            if !get(file)? {
                return Err(lacks(file));
            }
        }
        self.write_atomically(&self.path.join("refs/main"), |_, partial| {
            fs::write(partial, &commit).map_err(Error::write(partial))
        })?;
        Ok(snapshot)
    }

    /// Writes a file atomically. The temporary file has a fixed name, so the next attempt overwrites one that a killed
    /// process left behind.
    fn write_atomically(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut File, &Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let partial = self.path.join("tagcube.incomplete");
        let mut out = create(&partial)?;
        let written = fill(&mut out, &partial).and_then(|()| {
            create_parent(path)?;
            out.sync_all().and_then(|()| fs::rename(&partial, path)).map_err(Error::write(path))
        });
        if written.is_err() {
            // The first failure is the one to report.
            let _ = fs::remove_file(&partial);
        }
        written
    }
}

fn create_parent(path: &Path) -> Result<(), Error> {
    path.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).map_err(Error::write(parent)))
}

fn create(path: &Path) -> Result<File, Error> {
    create_parent(path)?;
    File::create(path).map_err(Error::write(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hub(variables: &[(&str, &str)]) -> Hub {
        let variable =
            |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        Hub::from_variables(variable, Some("/home/ann".into()))
    }

    #[test]
    fn the_most_specific_variable_names_the_cache() {
        let variables =
            [("HF_HUB_CACHE", "/a"), ("HF_HOME", "~/b"), ("XDG_CACHE_HOME", "/c"), ("HF_HOME", "")];
        let folders = ["/a", "/home/ann/b/hub", "/c/huggingface/hub", "/home/ann/.cache/huggingface/hub"];
        for (skipped, folder) in folders.into_iter().enumerate() {
            assert_eq!(hub(&variables[skipped..]).cache, Some(folder.into()));
        }
    }

    #[test]
    fn the_other_variables_are_read() {
        let set =
            hub(&[("HF_ENDPOINT", "http://x"), ("HF_HUB_OFFLINE", "True"), ("HF_HUB_DOWNLOAD_TIMEOUT", "7")]);
        assert_eq!((set.endpoint.as_str(), set.offline, set.timeout.as_secs()), ("http://x", true, 7));
        assert!(!hub(&[("HF_HUB_OFFLINE", "0")]).offline);
    }
}
