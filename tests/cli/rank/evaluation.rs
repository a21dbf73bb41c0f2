//! `evaluate` as a user meets it.

use super::reference_store;
use crate::sandbox::Sandbox;

#[test]
fn the_default_table_is_short_and_says_how_to_repeat_it() {
    let out = reference_store().ok("evaluate").out;
    assert!(out.lines().count() < 45 && out.lines().all(|line| line.len() <= 80), "{out}");
    for word in
        ["tagcube 0.", "corpus ", "split 200", "seed 0", "fold_case=true", "ndcg 95%", "blend", "ease"]
    {
        assert!(out.contains(word), "{word}\n{out}");
    }
}

#[test]
fn programs_get_every_horizon_with_an_interval_around_the_figure() {
    let rows = reference_store().rows("evaluate --ranker uth --split last:20%");
    assert_eq!(rows.len(), 21);
    for row in rows {
        let [low, ndcg, high] = ["ndcg_low", "ndcg", "ndcg_high"].map(|field| row[field].as_f64().unwrap());
        assert!(low < ndcg && ndcg < high && row["split"] == "last:20%", "{row}");
    }
}

#[test]
fn a_saved_split_gives_the_same_figures_as_a_test_file() {
    let first = reference_store();
    let rankers = "--ranker uthu --ranker blend -k 10";
    let by_split = first.rows(&format!("evaluate --split last:20% --core 2 --save-split parts {rankers}"));
    let second = Sandbox::new();
    second.write("train.csv", first.read("parts/train.csv"));
    second.write("test.csv", first.read("parts/test.csv"));
    second.ok("import train.csv");
    let by_file = second.rows(&format!("evaluate --test test.csv {rankers}"));
    for field in ["users", "precision", "ndcg", "similarity", "revcall", "coverage"] {
        assert!(by_split.iter().map(|row| &row[field]).eq(by_file.iter().map(|row| &row[field])), "{field}");
    }
}

#[test]
fn nothing_to_evaluate_fails_and_names_the_step() {
    let sandbox = reference_store();
    for (flags, said) in [
        ("--core 99", "core of 99"),
        ("--active 9y", "--active"),
        ("--split 1999-01-01", "no post to train on"),
    ] {
        assert!(sandbox.exits(1, &format!("evaluate {flags}")).err.contains(said), "{flags}");
    }
    assert!(sandbox.exits(2, "evaluate --split last:1 --active 3mo").err.contains("by date"));
}

#[test]
fn tags_are_judged_on_each_user_s_last_post() {
    let rows = reference_store().rows("evaluate --task tags");
    assert!(rows.iter().all(|row| row["k"] == 5 && row["split"] == "last:1" && row["revcall"].is_null()));
    let f1 = |ranker: &str| rows.iter().find(|row| row["ranker"] == ranker).unwrap()["f1"].as_f64().unwrap();
    assert!(f1("blend") > f1("popular"));
}
