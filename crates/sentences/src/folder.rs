//! Reads a model's settings from a folder in the layout of sentence-transformers, without loading the network.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::Error;

pub const TOKENIZER: &str = "tokenizer.json";
pub const CONFIG: &str = "config.json";
pub const POOLING: &str = "1_Pooling/config.json";
pub const MODULES: &str = "modules.json";
/// In order of preference.
pub const NETWORKS: &[&str] = &["onnx/model.onnx", "model.onnx"];

/// Part of every model's id. Raise it when a code change gives a text a different vector from the same model.
const ENCODING_VERSION: u8 = 1;
/// More dimensions than any real model has, and few enough that a dot product of bytes fits in 32 bits.
const MAX_DIMENSIONS: u64 = 1 << 16;
/// The number of blocks hashed. In a 90 MB network that is one block every 350 KB, which touches every weight matrix.
const SAMPLES: u64 = 256;
const SAMPLE_BYTES: u64 = 4096;

/// How the vectors of a text's tokens are combined into one.
#[derive(Clone, Copy, Debug)]
pub enum Pooling {
    Mean,
    Cls,
}

#[derive(Debug)]
pub struct Folder {
    pub network: PathBuf,
    pub tokenizer: PathBuf,
    pub pooling: Pooling,
    pub dimensions: usize,
    pub id: String,
}

impl Folder {
    /// `networks` are the possible names of the network's file, in order of preference.
    pub fn read(path: &Path, networks: &[&str]) -> Result<Self, Error> {
        let network = (networks.iter().map(|name| path.join(name)).find(|file| file.is_file()))
            .ok_or_else(|| Error::model(path, format!("it has no {}", networks.join(" or "))))?;
        let tokenizer = path.join(TOKENIZER);
        let pooling = pooling(&path.join(POOLING))?;
        let dimensions = dimensions(&path.join(CONFIG))?;
        refuse_later_layers(&path.join(MODULES))?;

        let mut hasher = blake3::Hasher::new();
        hasher.update(&[ENCODING_VERSION, pooling as u8]);
        // The text rules decide which texts get no vector because of their language.
        hasher.update(&tagcube_text::RULES_VERSION.to_le_bytes());
        File::open(&tokenizer)
            .and_then(|file| hasher.update_reader(file).map(drop))
            .map_err(|cause| Error::model(&tokenizer, cause))?;
        // Exporters put a large network's weights beside it, under one of these names.
        let weights = ["onnx_data", "onnx.data"].map(|ending| network.with_extension(ending));
        for file in weights.iter().filter(|file| file.is_file()).chain([&network]) {
            hash_samples(file, &mut hasher).map_err(|cause| Error::model(file, cause))?;
        }
        let id = hasher.finalize().to_hex()[..16].to_owned();
        Ok(Self { network, tokenizer, pooling, dimensions, id })
    }
}

/// Hashes the file's length and evenly spaced blocks of it. Every query needs the model's id, and hashing the whole
/// file would be too slow. Samples are enough, because training changes weights throughout the file. Files of up to 1
/// MiB are hashed in full.
fn hash_samples(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    hasher.update(&length.to_le_bytes());
    let step = (length / SAMPLES).max(SAMPLE_BYTES);
    for sample in 0..length.div_ceil(step) {
        file.seek(SeekFrom::Start(sample * step))?;
        io::copy(&mut (&file).take(SAMPLE_BYTES), hasher)?;
    }
    Ok(())
}

fn read_json(path: &Path) -> Result<Value, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::model(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::model(path, cause))
}

fn dimensions(path: &Path) -> Result<usize, Error> {
    let config = read_json(path)?;
    // The key differs between BERT, DistilBERT and T5.
    (["hidden_size", "dim", "d_model"].iter().find_map(|key| config[key].as_u64()))
        .filter(|size| (1..=MAX_DIMENSIONS).contains(size))
        .map(|size| size as usize)
        .ok_or_else(|| Error::model(path, format!("it gives no hidden_size from 1 to {MAX_DIMENSIONS}")))
}

fn pooling(path: &Path) -> Result<Pooling, Error> {
    if !path.exists() {
        // This is the default in sentence-transformers.
        return Ok(Pooling::Mean);
    }
    let config = read_json(path)?;
    let flags = config.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let modes: Vec<&str> = match config["pooling_mode"].as_str() {
        Some(mode) => vec![mode],
        None => flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect(),
    };
    match modes[..] {
        ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::Cls),
        _ => {
            Err(Error::model(path, format!("its pooling is {modes:?}, and only mean and CLS are supported")))
        }
    }
}

/// Refuses a model that has layers after pooling. The ONNX file leaves those layers out, so the vectors would be wrong.
fn refuse_later_layers(path: &Path) -> Result<(), Error> {
    if !path.exists() {
        return Ok(());
    }
    let modules = read_json(path)?;
    let mut kinds = modules.as_array().into_iter().flatten().filter_map(|module| module["type"].as_str());
    match kinds.find(|kind| !["Transformer", "Pooling", "Normalize"].iter().any(|end| kind.ends_with(end))) {
        Some(kind) => Err(Error::model(path, format!("its module {kind:?} is not supported"))),
        None => Ok(()),
    }
}
