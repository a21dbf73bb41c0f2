//! Tags for someone's own posts.

use std::fmt::Write as _;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Of private posts on two subjects, with tags that nobody else uses.
fn reader() -> Sandbox {
    let (sandbox, mut table) = (Sandbox::new(), "link,title,tags,time\n".to_owned());
    for at in 0..12 {
        writeln!(table, "http://clay.example/{at},Kiln firing {at},Töpfern,2006-01-{:02}", at + 1).unwrap();
        writeln!(table, "http://sea.example/{at},Rigging a sloop {at},boats,2006-01-{:02}", at + 1).unwrap();
        writeln!(table, "http://odd{at}.example/,Whatever,misc{at},2006-01-{:02}", at + 1).unwrap();
    }
    table += "http://clay.example/new,Raku kiln firing,,2006-02-02\nhttp://tax.example/,Filing a return,,2006-02-01\n";
    sandbox.write("mine.csv", table);
    sandbox.ok("import mine.csv");
    sandbox
}

#[test]
fn it_gives_my_own_tag_where_it_is_sure_and_nothing_elsewhere() {
    let sandbox = reader();
    let rows = sandbox.rows("suggest-tags --untagged");
    assert_eq!(
        (rows.len(), &rows[0]["link"], &rows[0]["tag"]),
        (1, &"http://clay.example/new".into(), &"Töpfern".into())
    );
    assert!((0.5..=1.0).contains(&rows[0]["score"].as_f64().unwrap()));
    assert!(sandbox.ok("suggest-tags --untagged --user me").err.contains("1 of 2 untagged posts"));
    assert_eq!(sandbox.rows("suggest-tags --untagged --min-score 0 -n 1").len(), 2);

    sandbox.ok("suggest-tags --untagged --format csv -o tags.csv");
    sandbox.ok("import tags.csv");
    assert_eq!(sandbox.rows("search --mine tag:töpfern raku")[0]["title"], "Raku kiln firing");
}

#[test]
fn importing_the_suggestions_adds_their_tags_and_changes_nothing_else() {
    let (sandbox, mut table) = (Sandbox::new(), "source,user,link,title,tag,time,private\n".to_owned());
    for at in 0..14 {
        let (tag, private) = (if at < 12 { "\"@kiln, hot\"" } else { "" }, at % 2 == 0);
        writeln!(
            table,
            "club,ann,http://clay.example/{at},-- Kiln firing {at},{tag},2006-01-{:02},{private}",
            at + 1
        )
        .unwrap();
    }
    sandbox.write("posts.csv", table + "other,ann,http://b.example/,B,b,2006-01-01,false\n");
    sandbox.ok("import posts.csv");
    let stored = || {
        let lines = sandbox.ok("export --to jsonl --include-private").out;
        Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()))
    };
    let mut expected = stored();
    let untagged = expected.iter_mut().filter(|post| post["tags"] == json!([]));
    assert_eq!(untagged.map(|post| post["tags"] = json!(["@kiln, hot"])).count(), 2);

    sandbox.ok("suggest-tags --untagged --user ann@club -n 1 --format csv -o tags.csv");
    let said = sandbox.ok("import tags.csv").err;
    assert!(!said.contains("warning") && !said.contains("--replace"), "{said}");
    assert_eq!(stored(), expected);
}

#[test]
fn a_browser_s_folders_are_only_guesses_since_no_tagged_post_confirms_them() {
    let sandbox = Sandbox::new();
    let folder = |name: &str, site: &str, title: &str| {
        let links: String = (0..8)
            .map(|at| format!("<DT><A HREF=\"http://{site}.example/{at}\">{title} {at}</A>\n"))
            .collect();
        format!("<DT><H3>{name}</H3>\n<DL><p>\n{links}</DL><p>\n")
    };
    let folders = [
        ("Recipes", "food", "Lentil soup"),
        ("Sailing", "sea", "Knots"),
        ("Bookmarks bar", "bank", "Log in"),
    ];
    let loose = "<DT><A HREF=\"http://food.example/loose\">Pea soup recipe</A>";
    let body = folders.map(|(name, site, title)| folder(name, site, title)).concat();
    sandbox.write("b.html", format!("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{body}{loose}</DL>"));
    sandbox.ok("import b.html");
    let said = sandbox.ok("suggest-tags --untagged");
    assert!(said.out.is_empty() && said.err.contains("no evidence"), "{said:?}");
    let rows = sandbox.rows("suggest-tags --untagged --min-score 0 -n 1");
    assert!(rows.iter().all(|row| row["score"] == 0.0));
    let tagged = |site: &str, tag: &str| {
        rows.iter().filter(|row| row["link"].as_str().unwrap().contains(site) && row["tag"] == tag).count()
    };
    assert_eq!((tagged("food", "recipes"), tagged("sea", "sailing")), (9, 8));
}

#[test]
fn the_score_is_how_often_such_a_suggestion_fits_the_person_s_tagged_posts() {
    // Everything speaks for `pottery`, which the person gives to so many of ten such posts.
    for (of_ten, flag) in [(3, "--private"), (8, "--private"), (3, "--public")] {
        let (sandbox, mut table) = (Sandbox::new(), "link,title,tags,folder,time\n".to_owned());
        for at in 0..=200 {
            let tag = match at {
                200 => String::new(),
                _ if at * 7 % 10 < of_ten => "pottery".into(),
                _ => format!("once{at}"),
            };
            writeln!(table, "http://clay.example/{at},Pottery kiln,{tag},Pottery,{}", 1_200_000_000 + at)
                .unwrap();
        }
        sandbox.write("mine.csv", table);
        sandbox.ok(&format!("import mine.csv {flag}"));
        let row = &sandbox.rows("suggest-tags --untagged --min-score 0 -n 1")[0];
        let error = row["score"].as_f64().unwrap() - f64::from(of_ten) / 10.0;
        assert!(row["tag"] == "pottery" && error.abs() < 0.1, "{of_ten} {flag}: {row}");
        assert_eq!(sandbox.rows("suggest-tags --untagged").len(), usize::from(of_ten > 5));
    }
}

#[test]
fn a_batch_goes_by_its_user_s_private_posts_as_a_single_question_does() {
    let sandbox = reader();
    sandbox.write(
        "open.csv",
        "user,link,tags\nann,http://a.example/,\"web,boats\"\nbob,http://a.example/,web\n",
    );
    sandbox.ok("import open.csv");
    sandbox.write("batch.csv", "user,link\nme,http://sea.example/new\n");
    let rows = sandbox.rows("suggest-tags --batch batch.csv");
    assert_eq!(
        (&rows, &rows[0]["tag"]),
        (&sandbox.rows("suggest-tags me http://sea.example/new"), &"boats".into())
    );
}
