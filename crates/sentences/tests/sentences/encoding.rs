//! Texts to vectors, and models that are unusual or broken.

use std::fs;

use rayon::prelude::*;
use tagcube_sentences::{Error, Vector};

use crate::model::{copy_with, file, open, patched, planted};

#[test]
fn cosines_are_those_of_the_planted_vectors() {
    let texts = ["My first KILN", "Pottery", "A yacht for sale", "kiln and sail"];
    let vectors: Vec<Vector> = planted().encode(&texts).unwrap().into_iter().flatten().collect();
    // Topic 1, place 0.3, [CLS] 0.05. "kiln" and "sail" have the same place.
    let (word, pair): (f32, f32) = (1.0 + 0.09 + 0.0025, 2.0 + 0.36 + 0.0025);
    let cosines = [1.0, 1.0025 / word, 0.0025 / word, (1.0 + 0.18 + 0.0025) / (word * pair).sqrt()];
    assert_eq!((vectors.len(), vectors[0].values().len(), planted().dimensions()), (4, 16, 16));
    for (vector, cosine) in vectors.iter().zip(cosines) {
        assert!((vectors[0].cosine(vector) - cosine).abs() < 0.005, "{vector:?} against {cosine}");
    }
}

#[test]
fn a_text_that_the_model_cannot_read_has_no_vector() {
    let texts = ["", " \0 ", "2026", "no known word", "Обжиг керамики и kiln", "陶器の窯 kiln", "kiln"];
    let are_read: Vec<bool> = planted().encode(&texts).unwrap().iter().map(Option::is_some).collect();
    assert_eq!(are_read, [false, false, false, false, false, false, true]);
}

#[test]
fn each_text_gets_its_own_vector_whatever_its_batch() {
    let words = ["kiln", "boat", "flour", "comet", "???"];
    let texts: Vec<String> =
        (0..400).map(|n| format!("{} {}", words[n % 5], "soil ".repeat(n % 3 * 9))).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let model = planted();
    let alone: Vec<_> = texts.iter().flat_map(|text| model.encode(&[text]).unwrap()).collect();
    assert_eq!(model.encode(&texts).unwrap(), alone);
}

#[test]
fn a_long_text_is_cut_to_128_tokens() {
    let start = "kiln ".repeat(126);
    let vectors = planted().encode(&[&start, &format!("{start} {}", "boat é ".repeat(100_000))]).unwrap();
    assert!(vectors[0].is_some());
    assert_eq!(vectors[0], vectors[1]);
}

#[test]
fn rayon_workers_can_all_be_the_first_to_need_the_model() {
    let model = planted();
    let read = (0..200).into_par_iter().filter(|_| model.encode(&["kiln"]).unwrap()[0].is_some()).count();
    assert_eq!(read, 200);
}

#[test]
fn cls_pooling_takes_the_first_token() {
    for config in [
        r#"{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}"#,
        r#"{"pooling_mode": "cls"}"#,
    ] {
        let folder = copy_with(&[("1_Pooling/config.json", config.as_bytes())]);
        let model = open(folder.path()).unwrap();
        let vector = model.encode(&["kiln"]).unwrap().remove(0).unwrap();
        assert_eq!(vector.values(), [[0; 15].as_slice(), &[127]].concat());
        assert_ne!(model.id(), planted().id());
    }
}

#[test]
fn the_identity_follows_the_content_and_not_the_place() {
    let moved = copy_with(&[("onnx/model.onnx", &file("model.onnx"))]);
    fs::remove_file(moved.path().join("model.onnx")).unwrap();
    assert_eq!(open(moved.path()).unwrap().id(), planted().id());

    let weights = patched("model.onnx", &0.3f32.to_le_bytes(), &0.4f32.to_le_bytes());
    let words = patched("tokenizer.json", b"kiln", b"forge");
    for change in [("model.onnx", &weights[..]), ("tokenizer.json", &words), ("model.onnx_data", b"weights")]
    {
        assert_ne!(open(copy_with(&[change]).path()).unwrap().id(), planted().id(), "{}", change.0);
    }
}

#[test]
fn a_wrong_file_is_an_error_that_names_a_file_and_the_cause() {
    let not_a_number = patched("model.onnx", &0.3f32.to_le_bytes(), &f32::NAN.to_le_bytes());
    let cases: [(&str, &[u8], &str); 11] = [
        ("model.onnx", b"", "model.onnx"),
        ("model.onnx", b"version https://git-lfs.github.com/spec/v1\n", "model.onnx"),
        ("model.onnx", &patched("model.onnx", b"Gather", b"Gossip"), "Gossip"),
        ("model.onnx", &patched("model.onnx", b"attention_mask", b"pixel_values_x"), "pixel_values_x"),
        ("model.onnx", &not_a_number, "NaN or infinite"),
        ("tokenizer.json", b"<html>", "tokenizer.json"),
        ("tokenizer.json", &patched("tokenizer.json", b"\"kiln\": 3", b"\"kiln\": 900"), "model.onnx"),
        ("config.json", br#"{"hidden_size": 384}"#, "shape"),
        ("config.json", b"[]", "hidden_size"),
        ("1_Pooling/config.json", br#"{"pooling_mode_max_tokens": true}"#, "max_tokens"),
        ("modules.json", br#"[{"type": "sentence_transformers.models.Dense"}]"#, "Dense"),
    ];
    for (name, bytes, expected) in cases {
        let folder = copy_with(&[(name, bytes)]);
        let error = open(folder.path()).and_then(|model| model.encode(&["kiln"])).unwrap_err();
        assert!(matches!(error, Error::Model { .. }) && error.to_string().contains(expected), "{error}");
    }
    let empty = tempfile::tempdir().unwrap();
    assert!(open(empty.path()).unwrap_err().to_string().contains("no onnx/model.onnx or model.onnx"));
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    for name in ["model.onnx", "tokenizer.json"] {
        let whole = file(name);
        for length in (0..whole.len() - 20).step_by(97) {
            let folder = copy_with(&[(name, &whole[..length])]);
            assert!(open(folder.path()).unwrap().encode(&["kiln"]).is_err(), "{length} bytes of {name}");
        }
    }
}
