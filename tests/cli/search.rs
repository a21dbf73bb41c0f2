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
        // ann gave the first word or tag, and bob the second.
        ("tag:pottery tag:diy", &[KILN]),
        ("fire flue", &[KILN]),
        ("tag:pottery tag:diy user:bob", &[]),
        ("tag:pottery tag:diy user:ann user:bob", &[KILN]),
        ("kiln -glaze", &[KILN]),
        ("kiln -flue", &["Glazes"]),
        ("kiln -flu", &[KILN, "Glazes"]),
        ("kiln -\"wood kiln\"", &["Glazes"]),
        ("kiln -tag:diy", &["Glazes"]),
        ("kiln -user:ann", &["Glazes"]),
        ("kiln -site:blog.clay.example", &[KILN]),
        ("-user:bob -user:cy -pointers", &["Move semantics in C++"]),
        ("wood - kiln --flue", &[KILN]),
        ("(https://clay.example/kilns?).", &[KILN]),
        ("<http://clay.example/kilns#>", &[KILN]),
        ("[Kilns](http://clay.example/kilns)", &[KILN]),
        ("https://blog.clay.example/", &["Glazes"]),
        ("https://www.clay.example", &[KILN, "Glazes"]),
        ("https://clay.example/ flue", &[KILN]),
    ] {
        assert_eq!(titles(&sandbox, "", typed), expected, "{typed}");
    }
    assert_eq!(titles(&sandbox, "-n 1 --page 2", "kiln"), ["Glazes"]);
    assert!(sandbox.exits(2, &format!("search {}", "a ".repeat(201))).err.contains("200 words"));
}

#[test]
fn an_exclusion_needs_no_quotes_in_a_shell_and_also_reads_private_posts() {
    let sandbox = filled();
    assert_eq!(sandbox.rows("search -nothing kiln -flue -n1 -q")[0]["title"], "Glazes");
    assert_eq!(titles(&sandbox, "--mine", "kiln -zebranote"), ["A zebra kiln", "Glazes"]);
}

#[test]
fn a_pasted_address_finds_its_link_in_a_search_and_by_name() {
    let sandbox = Sandbox::new();
    let posts = "user,link,title\na,http://w.example/Kiln_(oven),Oven\na,http://w.example/a%20b.pdf,Paper\n\
                 a,http://w.example/Inc.,Firm\na,http://w.example/Inc,Other\na,http://w.example/,Front\n";
    sandbox.write("posts.csv", posts);
    sandbox.ok("import posts.csv --public");
    let server = Served::start(&sandbox, "");
    for (pasted, title) in [
        ("https://w.example/Kiln_%28oven%29", "Oven"),
        ("(https://w.example/Kiln_(oven)).", "Oven"),
        ("w.example/Kiln_(oven) ", "Oven"),
        ("https://w.example/a b.pdf", "Paper"),
        ("<https://w.example/a b.pdf#page=2>,", "Paper"),
        ("https://w.example/Inc.", "Firm"),
        ("https://w.example/Inc!", "Other"),
        ("https://w.example.", "Front"),
    ] {
        assert_eq!(titles(&sandbox, "", pasted)[0], title, "{pasted}");
        let name = String::from_iter(pasted.bytes().map(|byte| format!("%{byte:02x}")));
        assert_eq!(server.ok(&format!("/api/link?name={name}")).json()["title"], title, "{pasted}");
    }
    assert_eq!(titles(&sandbox, "", "https://w.example/").len(), 5);
}

#[test]
fn a_filter_with_an_unknown_name_says_so() {
    let sandbox = filled();
    let server = Served::start(&sandbox, "");
    for (typed, said) in [
        ("user:anne", "There is no user `anne` here. Did you mean `ann`"),
        ("user:bob user:hermit", "There is no user `hermit` here."),
        ("kiln tag:potery", "There is no tag `potery` here. Did you mean `pottery`"),
        ("kiln -site:none.example", "There is no site `none.example` here."),
    ] {
        assert!(sandbox.ok(&format!("search {typed}")).err.contains(said), "{typed}");
        let page = server.ok(&format!("/search?q={}", typed.replace(' ', "+")));
        assert!(page.texts(".results [role=status]")[0].starts_with(&said.replace('`', "")), "{typed}");
    }
    let unknown = |typed| server.ok(&format!("/api/search?q={typed}")).json()["unknown"].clone();
    assert_eq!(
        unknown("site:none.example"),
        json!([{"filter": "site", "name": "none.example", "nearest": []}])
    );
    assert_eq!(unknown("user:ann+tag:diy"), json!([]));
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
        "time": "2006-03-01T00:00:00Z", "passage": null,
    });
    assert_eq!(sandbox.rows("search glaze"), [row]);
    let table = sandbox.ok("search flue --format csv").out;
    assert!(table.starts_with("rank,link,title,tags,users,time,passage\n1,"), "{table}");
    assert!(table.ends_with(",\"pottery,diy,wood fire\",2,2006-01-02T00:00:00Z,\n"), "{table}");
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
    std::fs::write(&meta, current.replace("layout 2.", "layout 0.")).unwrap();
    assert_eq!(titles(&sandbox, "", "building"), [KILN]);
    assert!(std::fs::read_to_string(&meta).unwrap().contains("layout 2."), "other rules cause a rebuild");

    assert!(holds("eve.example"));
    sandbox.ok("forget eve");
    assert!(titles(&sandbox, "", "raku").is_empty() && !holds("eve.example"));
}

#[test]
fn a_withdrawn_post_is_gone_at_once_and_its_words_leave_the_disk_with_the_next_index() {
    let sandbox = filled();
    // The index shares common prefixes, so these addresses begin like no other.
    sandbox.write("more.csv", "user,link\nbob,http://quokka.test/\ncy,http://wombat.invalid/\n");
    sandbox.ok("import more.csv --public");
    sandbox.ok("index");
    let holds = |word| !files_holding(&sandbox.path("tagcube-data/index/public.search"), word).is_empty();
    assert!(holds("quokka"));

    sandbox.write("bob.csv", "user,link,title,note\nbob,http://clay.example/kilns/,Building a wood kiln,\n");
    sandbox.ok("import bob.csv --public --complete");
    assert_eq!(titles(&sandbox, "", "kiln"), [KILN]);
    assert_eq!(sandbox.rows("search kiln")[0]["users"], 2, "the account's other post is indexed once");

    sandbox.ok("index");
    assert!(!holds("quokka") && holds("wombat"));
}

#[test]
fn a_search_of_a_large_store_neither_waits_for_the_cube_nor_shows_a_withdrawn_post() {
    let sandbox = filled();
    // A smaller cube is simply rebuilt.
    let filler: String = (0..100_000).map(|at| format!("u{},{at}\n", at % 20)).collect();
    sandbox.write("filler.csv", format!("user,link\n{filler}"));
    sandbox.ok("import filler.csv --public");
    sandbox.ok("index");
    let server = Served::start(&sandbox, "");
    // While this lock is held, nobody can rebuild the cube.
    let lock = std::fs::File::open(sandbox.path("tagcube-data/index/public.lock")).unwrap();
    lock.lock().unwrap();
    sandbox.write("bob.csv", "user,link\nbob,http://blog.clay.example/glaze\n");
    sandbox.ok("import bob.csv --private");

    let from_server = server.ok("/api/search?q=kiln").body;
    assert!(from_server.contains(KILN) && !from_server.contains("Glazes"), "{from_server}");
    let rows = sandbox.rows("search kiln");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| (&row["title"], &row["users"]))),
        [(&json!(KILN), &json!(2))]
    );

    drop(lock);
    sandbox.ok("index");
}
