//! Encodes a JSON array of texts from standard input, for `checks/sentences.py` and `benches/sentence_speed.py`.
//!
//! usage: encode MODEL [VECTORS_DB]

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use tagcube_sentences::{Sentences, Vector};

fn main() -> Result<(), Box<dyn Error>> {
    let model = std::env::args().nth(1).ok_or("usage: encode MODEL [VECTORS_DB]")?;
    let texts: Vec<String> = serde_json::from_reader(io::stdin().lock())?;
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();

    let start = Instant::now();
    let sentences = Sentences::open(&model, true, |_| {}).map_err(|error| error.to_string())?;
    let opened = Instant::now();
    sentences.encode(&["This loads the network."]).map_err(|error| error.to_string())?;
    let loaded = Instant::now();
    let vectors = match std::env::args().nth(2) {
        Some(file) => {
            sentences.encode_cached(Path::new(&file), &texts, |_, _| std::ops::ControlFlow::Continue(()))?
        }
        None => sentences.encode(&texts)?,
    };
    let seconds = serde_json::json!({
        "open": (opened - start).as_secs_f64(),
        "load": (loaded - opened).as_secs_f64(),
        "encode": loaded.elapsed().as_secs_f64(),
    });

    let values: Vec<_> = vectors.iter().map(|vector| vector.as_ref().map(Vector::values)).collect();
    let values = serde_json::to_string(&values)?;
    Ok(writeln!(io::stdout(), r#"{{"seconds": {seconds}, "vectors": {values}}}"#)?)
}
