//! The file of vectors.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tagcube_sentences::{Sentences, retain};
use tempfile::TempDir;

use crate::model::{copy_with, open, patched, planted};

const TEXTS: [&str; 4] = ["A kiln of my own", "Обжиг", "Boat shows", "A kiln of my own"];

fn new_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("vectors.db");
    (folder, file)
}

/// Checks the answers, and returns how many had to be computed.
fn computed(model: &Sentences, file: &Path, texts: &[&str]) -> usize {
    let mut computed = 0;
    let vectors = model
        .encode_cached(file, texts, |done, _| {
            computed = done;
            ControlFlow::Continue(())
        })
        .unwrap();
    assert_eq!(vectors, model.encode(texts).unwrap());
    computed
}

fn many(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("{} {n}", ["kiln", "boat", "bread"][n % 3])).collect()
}

fn holds(file: &Path, bytes: &[u8]) -> bool {
    fs::read(file).unwrap().windows(bytes.len()).any(|window| window == bytes)
}

#[test]
fn a_text_is_computed_once_even_if_unreadable_or_repeated_and_is_not_stored() {
    let (_folder, file) = new_file();
    assert_eq!(computed(&planted(), &file, &TEXTS), 3);
    assert_eq!(computed(&planted(), &file, &TEXTS), 0);
    assert_eq!(computed(&planted(), &file, &["Rye bread", TEXTS[2]]), 1);
    assert!(!holds(&file, b"kiln"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn kept_vectors_need_no_network_and_belong_to_one_model() {
    let (_folder, file) = new_file();
    computed(&planted(), &file, &TEXTS);

    let moved = copy_with(&[]);
    let model = open(moved.path()).unwrap();
    drop(moved);
    assert_eq!(
        model.encode_cached(&file, &TEXTS, |_, _| ControlFlow::Continue(())).unwrap(),
        planted().encode(&TEXTS).unwrap()
    );

    let changed =
        copy_with(&[("model.onnx", &patched("model.onnx", &0.3f32.to_le_bytes(), &0.9f32.to_le_bytes()))]);
    assert_eq!(computed(&open(changed.path()).unwrap(), &file, &TEXTS), 3);
    assert_eq!(computed(&planted(), &file, &TEXTS), 0);
}

#[test]
fn an_interruption_keeps_the_first_texts() {
    let (_folder, file) = new_file();
    let texts = many(1200);
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let mut done = 0;
    let stop = |so_far, _| {
        done = so_far;
        if done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    // Commits are spaced by the number of cores.
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    one_core.install(|| planted().encode_cached(&file, &texts, stop)).unwrap();
    assert!(done < texts.len());
    assert_eq!(computed(&planted(), &file, &texts[done - 5..done + 2]), 2);
    assert_eq!(computed(&planted(), &file, &texts), texts.len() - done - 2);
}

#[test]
fn a_damaged_file_or_another_version_is_started_again() {
    let sql =
        |sql: &'static str| move |file: &Path| Connection::open(file).unwrap().execute_batch(sql).unwrap();
    let damages: [&dyn Fn(&Path); 6] = [
        &|file| fs::write(file, "not a database ".repeat(500)).unwrap(),
        &|file| fs::write(file, &fs::read(file).unwrap()[..5000]).unwrap(),
        &|file| fs::write(file, [&fs::read(file).unwrap()[..4096], &[0xAB; 8192]].concat()).unwrap(),
        &sql("PRAGMA user_version = 99"),
        &sql("DROP TABLE vectors"),
        &sql("UPDATE vectors SET vector = x'0102'"),
    ];
    for damage in damages {
        let (_folder, file) = new_file();
        computed(&planted(), &file, &TEXTS);
        damage(&file);
        assert_eq!(computed(&planted(), &file, &TEXTS), 3);
        assert_eq!(computed(&planted(), &file, &TEXTS), 0);
        damage(&file);
        retain(&file, None, [""]).unwrap();
        assert_eq!(computed(&planted(), &file, &TEXTS), 3);
    }
}

#[test]
fn a_file_that_cannot_be_written_is_still_read() {
    let (folder, file) = new_file();
    assert_eq!(computed(&planted(), &folder.path().join("gone/vectors.db"), &TEXTS), 3);

    computed(&planted(), &file, &TEXTS);
    // SQLite only reads a file with this "write version", even for root, whom permissions do not stop.
    let mut bytes = fs::read(&file).unwrap();
    bytes[18] = 3;
    fs::write(&file, &bytes).unwrap();
    assert_eq!(computed(&planted(), &file, &["Rye bread", TEXTS[0]]), 1);
    assert!(retain(&file, None, [""]).is_err());
    assert_eq!(fs::read(&file).unwrap(), bytes);
}

#[test]
fn several_connections_fill_a_new_file_at_once() {
    let (_folder, file) = new_file();
    let texts = many(500);
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    std::thread::scope(|scope| {
        for part in texts.windows(200).step_by(60) {
            scope.spawn(|| computed(&planted(), &file, part));
        }
    });
    assert_eq!(computed(&planted(), &file, &texts), 0);
}

#[test]
fn retain_leaves_no_byte_of_the_other_texts() {
    let (folder, file) = new_file();
    retain(&file, None, TEXTS).unwrap();
    assert!(!file.exists());

    let texts = many(600);
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let vector =
        planted().encode_cached(&file, &texts, |_, _| ControlFlow::Continue(())).unwrap().remove(0).unwrap();
    let (gone, kept): (Vec<&str>, Vec<&str>) = texts.iter().partition(|text| text.starts_with("kiln"));
    let mut traces: Vec<Vec<u8>> =
        gone.iter().map(|text| blake3::hash(text.as_bytes()).as_bytes()[..16].into()).collect();
    traces.push(vector.values().iter().map(|value| value.cast_unsigned()).collect());
    assert!(traces.iter().all(|trace| holds(&file, trace)));

    retain(&file, None, &kept).unwrap();
    assert!(!traces.iter().any(|trace| holds(&file, trace)));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(computed(&planted(), &file, &kept), 0);
}
