//! Runs a model: texts to tokens, tokens through the network, and its output pooled into vectors.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use rten::{ModelOptions, NodeId, RunOptions, ThreadPool, Value};
use tokenizers::{DecodeOptions, EncodeOptions, Tokenizer, TruncationParams, pipeline};

use crate::error::Error;
use crate::folder::{Folder, Pooling};
use crate::language::Coverage;
use crate::vector::Vector;

/// Nearly every title is shorter than this, and sentence models are not trained on longer texts.
const MAX_TOKENS: usize = 128;
/// Cuts a text before it is tokenised, so that a huge one costs no more than a long one.
const MAX_BYTES: usize = 16 * MAX_TOKENS;
/// Enough rows for fast matrix products, and few enough to stay in the processor's cache.
const BATCH_TOKENS: usize = 512;

/// Zero threads means rayon's default: one for each core, or `RAYON_NUM_THREADS`.
static POOL: LazyLock<Arc<ThreadPool>> = LazyLock::new(|| Arc::new(ThreadPool::with_num_threads(0)));

/// Why the tokenizer or the network failed. [`on_pool`] adds the name of the file.
type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy)]
enum Input {
    Tokens,
    Mask,
    Segments,
}

pub struct Encoder {
    tokenizer: Tokenizer,
    unknown: Option<u32>,
    coverage: Coverage,
    network: rten::Model,
    inputs: Vec<(NodeId, Input)>,
    output: NodeId,
}

impl Encoder {
    pub fn load(folder: &Folder) -> Result<Self, Error> {
        let (tokenizer, coverage) = on_pool(&folder.tokenizer, || {
            let tokenizer = tokenizers::from_file(&folder.tokenizer)?;
            // Decoded, because a byte-level vocabulary spells every script in Latin letters.
            let pieces = (tokenizer.get_vocab(false))
                .filter_map(|(_, id)| tokenizer.decode(&[id], &DecodeOptions::default()).ok());
            let coverage = Coverage::of(pieces);
            Ok((tokenizer, coverage))
        })?;
        let unknown = match tokenizer.get_model() {
            pipeline::Model::WordPiece(model) => {
                model.unk_token().and_then(|token| tokenizer.token_to_id(token))
            }
            pipeline::Model::Unigram(model) => model.unk_id(),
            _ => None,
        };
        on_pool(&folder.network, || {
            let network = ModelOptions::with_all_ops().prepack_weights(true).load_file(&folder.network)?;
            let inputs =
                network.input_ids().iter().map(|&id| input(&network, id)).collect::<Result<_, _>>()?;
            let output = (["last_hidden_state", "token_embeddings"].iter())
                .find_map(|name| network.find_node(name))
                .ok_or("it has no output named last_hidden_state or token_embeddings")?;
            Ok(Self { tokenizer, unknown, coverage, network, inputs, output })
        })
    }

    pub fn encode(&self, folder: &Folder, texts: &[&str]) -> Result<Vec<Option<Vector>>, Error> {
        let tokens: Vec<Vec<i32>> =
            on_pool(&folder.tokenizer, || texts.par_iter().map(|text| self.tokenise(text)).collect())?;
        let mut order: Vec<usize> = (0..texts.len()).filter(|&text| !tokens[text].is_empty()).collect();
        order.sort_by_key(|&text| tokens[text].len());
        // Batch texts of equal length together, so that no padding is needed. Padding wastes time and can change a
        // vector.
        let batches: Vec<&[usize]> = (order
            .chunk_by(|&left, &right| tokens[left].len() == tokens[right].len()))
        .flat_map(|run| run.chunks(BATCH_TOKENS.div_ceil(tokens[run[0]].len())))
        .collect();
        let encoded: Vec<Vec<Option<Vector>>> = on_pool(&folder.network, || {
            let rows = |batch: &[usize]| batch.iter().flat_map(|&text| &tokens[text]).copied().collect();
            batches.par_iter().map(|batch| self.run(folder, batch.len(), rows(batch))).collect()
        })?;
        let mut vectors = vec![None; texts.len()];
        for (&text, vector) in order.iter().zip(encoded.into_iter().flatten()) {
            vectors[text] = vector;
        }
        Ok(vectors)
    }

    /// Returns no tokens for a text that the model cannot read.
    fn tokenise(&self, text: &str) -> Result<Vec<i32>, Cause> {
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        let ids = |text: &str, add_special_tokens| -> Result<Vec<u32>, Cause> {
            let mut truncation = TruncationParams::default();
            truncation.max_length = MAX_TOKENS;
            let options = (EncodeOptions::default().without_padding())
                .with_add_special_tokens(add_special_tokens)
                // A title that says "[SEP]" means those five characters.
                .with_encode_special_tokens(true)
                .with_truncation(truncation);
            let encodings = self.tokenizer.encode(text, &options).wait()?;
            Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
        };
        let tokens = ids(text, true)?;
        let pieces =
            |word: &str| ids(word, false).iter().flatten().filter(|&&id| Some(id) != self.unknown).count();
        let is_read = self.coverage.reads(text, pieces);
        Ok(if is_read { tokens.into_iter().map(u32::cast_signed).collect() } else { Vec::new() })
    }

    /// Runs one batch. `tokens` is the concatenation of `rows` texts of equal length.
    fn run(&self, folder: &Folder, rows: usize, tokens: Vec<i32>) -> Result<Vec<Option<Vector>>, Cause> {
        let (length, dimensions) = (tokens.len() / rows, folder.dimensions);
        let mut inputs = Vec::new();
        for &(id, input) in &self.inputs {
            let values = match input {
                Input::Tokens => tokens.clone(),
                Input::Mask => vec![1; tokens.len()],
                Input::Segments => vec![0; tokens.len()],
            };
            inputs.push((id, Value::from_shape([rows, length], values)?.into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&POOL)));
        let [output] = self.network.run_n(inputs, [self.output], Some(options))?;
        let (shape, states) = output.into_shape_vec::<f32, 3>()?;
        if shape != [rows, length, dimensions] {
            return Err(
                format!("its output has the shape {shape:?}, not {:?}", [rows, length, dimensions]).into()
            );
        }
        if !states.iter().all(|value| value.is_finite()) {
            return Err("its output has NaN or infinite values".into());
        }
        let pooled = match folder.pooling {
            Pooling::Mean => length,
            Pooling::Cls => 1,
        };
        let pool = |text: &[f32]| {
            // The sum has the same direction as the mean, and the vector is normalised afterwards.
            let mut sum = vec![0.0; dimensions];
            for token in text.chunks(dimensions).take(pooled) {
                sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
            }
            Vector::quantise(&sum)
        };
        Ok(states.chunks(length * dimensions).map(pool).collect())
    }
}

fn input(network: &rten::Model, id: NodeId) -> Result<(NodeId, Input), Cause> {
    match network.node_info(id).and_then(|node| node.name()).unwrap_or_default() {
        "input_ids" => Ok((id, Input::Tokens)),
        "attention_mask" => Ok((id, Input::Mask)),
        "token_type_ids" => Ok((id, Input::Segments)),
        name => Err(format!("it needs the input {name:?}, which a text encoder does not").into()),
    }
}

/// Runs `work` on this crate's thread pool. A failure, or a panic in a library, is reported as an error in `file`.
///
/// The extra thread makes the caller block. A rayon worker that waited on the pool directly would steal other jobs
/// meanwhile, and deadlock if one of them needed the model that is being loaded.
fn on_pool<T: Send>(file: &Path, work: impl FnOnce() -> Result<T, Cause> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| scope.spawn(|| POOL.run(work)).join())
        .unwrap_or_else(|_| Err("it is damaged".into()))
        .map_err(|reason| Error::model(file, reason))
}
