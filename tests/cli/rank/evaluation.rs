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

#[test]
fn the_ranker_daily_gets_the_figures_of_the_lists_that_today_draws() {
    let sandbox = reference_store();
    sandbox.ok("evaluate --save-split parts --ranker popular -k 10");
    sandbox.ok("import parts/train.csv --data train");
    sandbox.ok("today --all --format csv -o run.csv --data train");
    let rows = sandbox.rows("evaluate --ranker daily --run today=run.csv --ranker blend -k 10");
    let [daily, blend, today] = [&rows[0], &rows[1], &rows[2]];
    for field in ["users", "precision", "ndcg", "mrr", "map", "similarity", "coverage"] {
        assert_eq!(daily[field], today[field], "{field}");
    }
    assert!(daily["ndcg"].as_f64() > Some(0.0) && daily["ndcg"] != blend["ndcg"]);
}

#[test]
fn a_ranker_s_own_lists_as_a_run_get_its_figures() {
    let sandbox = reference_store();
    sandbox.ok("evaluate --save-split parts --ranker popular -k 10");
    sandbox.ok("import parts/train.csv --data train");
    sandbox.ok("recommend --all --ranker uthu -n 10 --format csv -o run.csv --data train");
    let rows = sandbox.rows("evaluate --ranker uthu --run copy=run.csv -k 10 --per-user users.csv");
    for field in ["users", "precision", "ndcg", "mrr", "map", "hit_rate", "similarity", "revcall", "coverage"]
    {
        assert_eq!(rows[0][field], rows[1][field], "{field}");
    }
    assert!(rows[0]["p"].is_null() && rows[1]["p"] == 1.0 && rows[1]["ranker"] == "copy");
    let users = sandbox.read("users.csv");
    assert!(users.starts_with("ranker,k,user,precision,recall,f1,ndcg,mrr,map,hit_rate\nuthu,10,"));
    assert_eq!(users.lines().count() as u64, 1 + 2 * rows[0]["users"].as_u64().unwrap());

    let table = sandbox.ok("evaluate --ranker uthu --run copy=run.csv -k 10 --html report.html").out;
    assert!(table.contains("No ranker leads") && sandbox.read("report.html").contains("No ranker leads"));
}

/// The targets are 3 for `=ann`, and 1 for `cy`.
fn three_users() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", "user,link,title\n=ann,1,One\nbo,2,Two\nbo,3,Three\ncy,2,Two\n");
    sandbox.write("test.csv", "user,link\n=ann,3\ncy,1\n");
    sandbox.ok("import train.csv");
    sandbox
}

#[test]
fn a_run_is_read_as_tools_write_it() {
    let sandbox = three_users();
    for run in [
        "user,link,score\n'=ann,2,0.5\n'=ann,3,-1e-3\n",
        ",item,user_id,prediction\r\n0,3.0,=ann,1\r\n1,2.0,=ann,2\r\n",
        "\u{feff}sep=;\nUser;Link;Score\n=ann;3;0,25\n=ann;2;0,5",
        "=ann\t2\tinf\n=ann\t3\t7\n",
        "=ann Q0 2 1 9.5 mine\n=ann Q0 3 2 8.5 mine\n",
    ] {
        sandbox.write("run.txt", run);
        assert_eq!(
            sandbox.rows("evaluate --test test.csv --ranker popular --run mine=run.txt -k 5")[1]["mrr"],
            0.25,
            "{run}"
        );
    }
}

#[test]
fn what_is_wrong_with_a_run_is_said() {
    let (sandbox, command) = (three_users(), "evaluate --test test.csv --ranker popular --run mine=run.csv");
    sandbox.write("test.csv", "user,link\n=ann,3\ncy,1\ncy,9\n");
    sandbox.write("run.csv", "user,link,score\n=ann,2,1\n=ann,3,1\ncy,1,1\ncy,3,1\n");
    assert!(!sandbox.ok(command).err.contains("warning"));
    sandbox.write(
        "run.csv",
        "user,link,score\nzed,1,1\n=ann,9,1\n=ann,8,1\n=ann,2,NaN\n=ann,1,1\n=ann,3,1\n=ann,3,2\n",
    );
    let said = sandbox.ok(command).err;
    for part in [
        "1 row with an unknown user",
        "2 rows with an unknown link",
        "NaN",
        "already has",
        "duplicate",
        "no link for 1 user",
        "1 row with a link that only the test part has",
        "fewer than 100 links for 1 user",
    ] {
        assert!(said.contains(part), "{part}\n{said}");
    }
    for (run, cause) in [
        ("user,link,rank\ncy,1,1\n", "user, link and score"),
        ("cy,1,2\ncy,3,high\n", "line 2"),
        ("", "empty"),
    ] {
        sandbox.write("run.csv", run);
        assert!(sandbox.exits(1, command).err.contains(cause), "{run}");
    }
    for flags in [
        "--run run.csv",
        "--run blend=run.csv",
        "--run a=run.csv --task tags",
        "--ranker ease:lambda=1/2",
        "--keep-tags",
    ] {
        sandbox.exits(2, &format!("evaluate {flags}"));
    }
}

#[test]
fn a_saved_split_has_titles_targets_and_candidates() {
    let sandbox = three_users();
    sandbox.write("test.csv", "user,link,title\n=ann,3,\ncy,7,Seven\n");
    for (task, targets, candidates) in [("links", "'=ann,3", "1\n2\n3"), ("new-links", "cy,7", "7")] {
        let table = sandbox.ok(&format!("evaluate --task {task} --test test.csv --save-split {task}")).out;
        assert_eq!(table.contains("To choose from: 1 new link,"), task == "new-links", "{table}");
        let read = |name: &str| sandbox.read(&format!("{task}/{name}.csv"));
        assert_eq!(
            [read("targets"), read("candidates")],
            [format!("user,link\n{targets}\n"), format!("link\n{candidates}\n")]
        );
        assert!(read("train").contains("bo,3,,,Three,"));
        assert_eq!(read("train").contains("Seven"), task == "new-links");
    }
}

#[test]
fn a_saved_split_keeps_nothing_of_an_earlier_one() {
    let sandbox = reference_store();
    let rows = sandbox.rows("evaluate --tune --ranker ease -k 10 --save-split parts");
    assert!(rows[0]["grid"].as_str().unwrap().starts_with("ease:lambda=50/"));
    assert!(sandbox.path("parts/validation/targets.csv").exists());
    sandbox.write("parts/notes.txt", "mine");
    sandbox.ok("evaluate --task tags --ranker popular --save-split parts");
    let mut left =
        Vec::from_iter(sandbox.path("parts").read_dir().unwrap().map(|file| file.unwrap().file_name()));
    left.sort();
    assert_eq!(left, [".tagcube-split", "notes.txt", "test.csv", "train.csv"]);
}

#[test]
fn saving_a_split_neither_deletes_nor_overwrites_a_file_that_it_did_not_write() {
    let sandbox = reference_store();
    let save = |code, task| {
        sandbox.exits(code, &format!("evaluate --task {task} --ranker popular --save-split parts"))
    };
    let mine = ["parts/candidates.csv", "parts/validation/train.csv"];
    mine.iter().for_each(|name| drop(sandbox.write(name, "link\nmine\n")));
    for _ in 0..2 {
        assert!(save(0, "tags").err.contains("candidates.csv is not part of this split"));
    }
    assert!(save(2, "links").err.contains("candidates.csv was not written by --save-split"));
    assert_eq!(mine.map(|name| sandbox.read(name)), ["link\nmine\n"; 2]);

    // A split of an earlier release has no manifest.
    let train = sandbox.read("parts/train.csv");
    std::fs::remove_file(sandbox.path("parts/.tagcube-split")).unwrap();
    save(0, "tags");
    let edited = train + "ann,1,mine,,,\n";
    sandbox.write("parts/train.csv", &edited);
    save(2, "tags");
    assert_eq!(sandbox.read("parts/train.csv"), edited);
}

#[test]
fn tuning_picks_the_best_on_validation_whatever_the_test_part_holds() {
    let (sandbox, grid) = (reference_store(), "rp3beta:k=1/200,beta=0/2");
    sandbox.ok("evaluate --split last:20% --tune --ranker popular -k 10 --save-split parts");
    sandbox.ok("import parts/validation/train.csv --data inner");
    let each = ["1,beta=0", "1,beta=2", "200,beta=0", "200,beta=2"]
        .map(|setting| format!("--ranker rp3beta:k={setting}"));
    let inner = sandbox
        .rows(&format!("evaluate --data inner --test parts/validation/test.csv -k 10 {}", each.join(" ")));
    let best = inner
        .iter()
        .max_by(|a, b| a["ndcg"].as_f64().unwrap().total_cmp(&b["ndcg"].as_f64().unwrap()))
        .unwrap();

    let test = sandbox.read("parts/test.csv");
    let rows = Vec::from_iter(test.lines().skip(1).map(|row| row.split_once(',').unwrap()));
    let dealt = rows.iter().zip(rows.iter().rev()).map(|((user, _), (_, rest))| format!("{user},{rest}\n"));
    sandbox.write("shuffled.csv", format!("{}\n{}", test.lines().next().unwrap(), String::from_iter(dealt)));
    sandbox.ok("import parts/train.csv --data outer");
    for part in ["--split last:20%", "--data outer --test parts/test.csv"] {
        let row = &sandbox.rows(&format!("evaluate {part} --tune --ranker {grid} -k 10"))[0];
        assert_eq!((&row["ranker"], row["grid"].as_str()), (&best["ranker"], Some(grid)), "{part}");
        assert!(row["settings"].as_str().unwrap().ends_with("validation=last:20%"));
    }
    let shuffled =
        sandbox.rows(&format!("evaluate --data outer --test shuffled.csv --tune --ranker {grid} -k 10"));
    assert_eq!(shuffled[0]["ranker"], best["ranker"]);
}
