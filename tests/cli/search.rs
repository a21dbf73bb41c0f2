//! `search`, on the command line and the server.

use serde_json::{Value, json};

use crate::data::files_holding;
use crate::sandbox::Sandbox;
use crate::web::client::Served;

const POSTS: &str = r#"user,link,title,note,tags,time,private
ann,https://www.clay.example/kilns,Building a wood kiln,,"pottery,wood fire",2006-01-01,no
bob,http://clay.example/kilns/,Building a wood kiln,Mind the flue,diy,2006-01-02,no
bob,http://blog.clay.example/glaze,Glazes,Tested in my kiln,pottery,2006-03-01,no
cy,http://food.example/cr%C3%AApes,Crème brûlée,,★,2006-01-03,no
cy,http://jp.example/1,京都の陶芸教室に行った,,,2006-01-04,no
cy,http://zh.example/1,如何在家里烧制陶器,,,2006-01-05,no
dee,http://code.example/a,Move semantics in C++,,c++,2006-01-06,no
dee,http://code.example/b,"Pointers in C, 5"" thick",,c,2006-01-07,no
me,http://clay.example/kilns,My kiln plan,zebranote,zebratag,2006-02-01,yes
me,http://zebra.example/,A zebra kiln,,pottery,2006-02-02,yes
hermit,http://hermit.example/,A hermit's kiln,,,2006-02-03,yes
"#;

fn filled() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", POSTS);
    sandbox.ok("import posts.csv");
    sandbox
}

#[track_caller]
fn titles(sandbox: &Sandbox, flags: &str, typed: &str) -> Vec<String> {
    let output = sandbox.command(&format!("search --format json {flags} --")).arg(typed).output().unwrap();
    assert!(output.status.success(), "{typed}: {}", String::from_utf8_lossy(&output.stderr));
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    rows.iter().map(|row| row["title"].as_str().unwrap().into()).collect()
}

const KILN: &str = "Building a wood kiln";

#[test]
fn it_finds_what_people_type() {
    let sandbox = filled();
    for (typed, expected) in [
        ("KILN", &[KILN, "Glazes"][..]),
        ("flue", &[KILN]),
        ("diy build", &[KILN]),
        ("kiln zebra", &[]),
        ("creme BRULEE", &["Crème brûlée"]),
        ("crêpes", &["Crème brûlée"]),
        ("★", &["Crème brûlée"]),
        ("陶芸", &["京都の陶芸教室に行った"]),
        ("陶器", &["如何在家里烧制陶器"]),
        ("芸陶", &[]),
        ("c++", &["Move semantics in C++"]),
        ("c", &["Pointers in C, 5\" thick"]),
        ("5\" thick", &["Pointers in C, 5\" thick"]),
        ("\"wood kiln", &[KILN]),
        ("\"wood kiln\"", &[KILN]),
        ("\"kiln wood\"", &[]),
        ("kiln OR NOT (* title:x", &[]),
        ("HTTP://Clay.example:80/./kilns?utm_source=x#top", &[KILN]),
        ("food.example/crêpes/", &["Crème brûlée"]),
        ("tag:Pottery", &["Glazes", KILN]),
        ("tag:\"wood fire\"", &[KILN]),
        ("tag:wood", &[]),
        ("kiln site:blog.clay.example", &["Glazes"]),
        ("site:www.clay.example", &[KILN, "Glazes"]),
        ("site:lay.example", &[]),
        ("kiln user:ann", &[KILN]),
        ("tag:diy user:ann", &[]),
        ("user:nobody", &[]),
        ("user:ANN", &[KILN]),
        ("tag:wood fire", &[KILN]),
        ("tag:diy flue", &[KILN]),
    ] {
        assert_eq!(titles(&sandbox, "", typed), expected, "{typed}");
    }
    assert_eq!(titles(&sandbox, "-n 1 --page 2", "kiln"), ["Glazes"]);
    assert!(sandbox.exits(2, &format!("search {}", "a ".repeat(201))).err.contains("200 words"));
}

#[test]
fn search_and_ranking_agree_on_which_words_are_the_same() {
    let sandbox = Sandbox::new();
    let cases = [
        ("cafe", "Café"),
        ("crêpes", "Crepe"),
        ("strasse", "Straße"),
        ("cities", "City"),
        ("box", "Boxes"),
        ("rust", "Ｒｕｓｔ"),
        ("notepad++", "Notepad++"),
        ("陶芸", "京都の陶芸教室"),
        // Here a mark makes a different letter, and so a different word.
        ("カラス", "カラス"),
        ("ガラス", "ガラス"),
        ("край", "Край"),
        ("краи", "Краи"),
    ];
    let rows =
        cases.iter().zip(1000..).map(|((_, title), at)| format!("u{at},http://{at}.example/,{title}\n"));
    sandbox.write("posts.csv", format!("user,link,title\n{}", String::from_iter(rows)));
    sandbox.ok("import posts.csv --public");
    for (typed, title) in cases {
        assert_eq!(titles(&sandbox, "", typed), [title], "search {typed}");
        assert_eq!(
            sandbox.rows(&format!("recommend --tags {typed}"))[0]["title"],
            title,
            "recommend {typed}"
        );
    }
}

#[test]
fn a_row_is_a_link_with_all_its_savers_in_every_format() {
    let sandbox = filled();
    let row = json!({
        "rank": 1, "link": "http://blog.clay.example/glaze", "title": "Glazes", "tags": ["pottery"], "users": 1,
        "time": "2006-03-01T00:00:00Z",
    });
    assert_eq!(sandbox.rows("search glaze"), [row]);
    let table = sandbox.ok("search flue --format csv").out;
    assert!(table.starts_with("rank,link,title,tags,users,time\n1,"), "{table}");
    assert!(table.ends_with(",\"pottery,diy,wood fire\",2,2006-01-02T00:00:00Z\n"), "{table}");
    assert!(sandbox.ok("search flue").out.contains("\n   Mind the flue\n"));

    let server = Served::start(&sandbox, "");
    let found = server.ok("/api/search?q=kiln").json();
    assert_eq!((&found["links"], &found["total"]), (&json!(sandbox.rows("search kiln")), &json!(2)));
    assert_eq!(found["matches"][1]["note"], json!(["Tested in my ", "kiln", ""]));
    assert_eq!(server.ok("/search?q=creme+brul").texts("mark"), ["Crème", "brûlée"]);
    let first = server.ok("/search?q=kiln&n=1");
    assert_eq!(first.texts(".title[autofocus]"), [KILN]);
    assert_eq!(server.ok(&first.attributes("[rel=next]", "href")[0]).texts(".title"), ["Glazes"]);
}

#[test]
fn private_posts_are_found_by_their_owner_and_change_nothing_for_anyone_else() {
    let (secret, plain) = (filled(), Sandbox::new());
    plain.write("posts.csv", Vec::from_iter(POSTS.lines().filter(|line| !line.ends_with(",yes"))).join("\n"));
    plain.ok("import posts.csv");
    assert_eq!(titles(&secret, "--mine", "kiln"), ["My kiln plan", "A zebra kiln", "Glazes"]);
    assert_eq!(titles(&secret, "--mine", "zebranote"), ["My kiln plan"]);
    assert_eq!(titles(&secret, "--mine", "user:me tag:pottery"), ["A zebra kiln"]);
    assert!(secret.ok("search zebra").err.contains("--mine"));
    assert!(files_holding(&secret.path("tagcube-data/index"), "zebra").is_empty());

    let [with, without] = [&secret, &plain].map(|sandbox| Served::start(sandbox, ""));
    for typed in [
        "kiln",
        "zebra",
        "user:me",
        "user:hermit",
        "user:Hermit",
        "tag:zebratag",
        "site:zebra.example",
        "hermit.example",
    ] {
        for page in ["/search", "/api/search"] {
            let path = format!("{page}?q={typed}");
            assert_eq!(with.ok(&path).body, without.ok(&path).body, "{path}");
        }
    }
    let key = secret.rows("key hermit")[0]["key"].as_str().unwrap().to_owned();
    let hermit = with.with(&format!("Authorization: Bearer {key}"));
    assert_eq!(hermit.ok("/search?q=kiln").texts(".title"), ["A hermit's kiln", KILN, "Glazes"]);
    assert_eq!(hermit.ok("/search?q=user:me").texts(".title"), ["A hermit's kiln"]);
}

#[test]
fn a_store_of_private_posts_alone_can_be_searched() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.csv", "link,title\nhttp://a.example/,Kilns\n");
    sandbox.ok("import mine.csv");
    assert_eq!(
        (titles(&sandbox, "--mine", "kiln"), titles(&sandbox, "", "kiln").len()),
        (vec!["Kilns".into()], 0)
    );
}

#[test]
fn the_index_follows_the_store_and_keeps_nothing_that_has_gone() {
    let (sandbox, import) = (filled(), |sandbox: &Sandbox, row: &str| {
        sandbox.write("new.csv", format!("user,link,title,note\n{row}\n"));
        sandbox.ok("import new.csv --public --replace");
    });
    let holds = |word| !files_holding(&sandbox.path("tagcube-data/index"), word).is_empty();
    sandbox.ok("index");
    import(&sandbox, "eve,http://eve.example/,Raku,xylophone");
    assert_eq!(
        (titles(&sandbox, "", "xylophone"), titles(&sandbox, "", "kiln").len()),
        (vec!["Raku".into()], 2)
    );

    import(&sandbox, "eve,http://eve.example/,Raku,quokka");
    assert_eq!((titles(&sandbox, "", "xylophone").len(), titles(&sandbox, "", "quokka").len()), (0, 1));

    for file in sandbox.path("tagcube-data/index/public.search").read_dir().unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "idx") {
            let mut bytes = std::fs::read(&path).unwrap();
            bytes[..20].fill(0xff);
            std::fs::write(path, bytes).unwrap();
        }
    }
    assert_eq!(titles(&sandbox, "", "building"), [KILN], "a damaged index is made anew");

    let meta = sandbox.path("tagcube-data/index/public.search/meta.json");
    let current = std::fs::read_to_string(&meta).unwrap();
    std::fs::write(&meta, current.replace("layout 1.", "layout 0.")).unwrap();
    assert_eq!(titles(&sandbox, "", "building"), [KILN]);
    assert!(std::fs::read_to_string(&meta).unwrap().contains("layout 1."), "other rules cause a rebuild");

    assert!(holds("eve.example"));
    sandbox.ok("forget eve");
    assert!(titles(&sandbox, "", "raku").is_empty() && !holds("eve.example"));
}
