//! Imports, saves and the crawl each keep their own version of a post, and a restore publishes nothing private.

use serde_json::json;

use super::{brief, exported};
use crate::sandbox::Sandbox;

fn write_profile(sandbox: &Sandbox, posts: &str) {
    let path = sandbox.write(
        "tagcube-data/profiles/club/.new",
        format!("<posts user='ann' complete='yes'>{posts}</posts>"),
    );
    std::fs::rename(&path, path.with_file_name("ann.xml")).unwrap();
}

#[test]
fn one_persons_export_is_private_whatever_its_flags_say() {
    let sandbox = Sandbox::new();
    let links = "<DT><A HREF='http://a.example/' PRIVATE='1'>A</A><DT><A HREF='http://b.example/' PRIVATE='0'>B</A>\
                 <DT><A HREF='http://c.example/'>C</A>";
    sandbox.write("mine.html", format!("<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{links}</DL>"));
    assert!(sandbox.ok("import mine.html").err.contains("0 posts became public"));
    assert_eq!((brief(&sandbox, "").len(), brief(&sandbox, "--include-private").len()), (0, 3));

    assert!(sandbox.ok("import mine.html --public").err.contains("2 posts became public"));
    assert_eq!(brief(&sandbox, ""), ["me@local http://b.example/ ", "me@local http://c.example/ "]);
    assert!(sandbox.ok("import mine.html").err.contains("an earlier import published 2 of these"));
    sandbox.ok("import mine.html --replace");
    assert_eq!((brief(&sandbox, "").len(), brief(&sandbox, "--include-private").len()), (0, 3));
}

#[test]
fn init_keeps_even_a_delicious_export_private() {
    for header in ["user='pat'", "user='pat' complete='yes'"] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "posts.xml",
            format!("<posts {header}><post href='https://kilns.example/' tag='pottery'/></posts>"),
        );
        assert!(sandbox.ok("init --like posts.xml").err.contains("0 posts became public"));
        assert_eq!((brief(&sandbox, "").len(), brief(&sandbox, "--include-private").len()), (0, 1));

        // So does a later import of a newer export, unless it asks for more.
        sandbox.write("new.xml", "<posts user='pat'><post href='https://glaze.example/'/></posts>");
        for command in ["import new.xml", "import new.xml --complete"] {
            assert!(sandbox.ok(command).err.contains("Kept 1 bookmark private"));
            assert!(brief(&sandbox, "").is_empty());
        }
        assert!(sandbox.ok("import new.xml --public").err.contains("1 post became public"));
    }
}

#[test]
fn only_publishing_a_link_again_undoes_its_private_mark() {
    let sandbox = Sandbox::new();
    sandbox.write("pipeline.toml", "me = ['me', 'ann@club']");
    sandbox.write("hide.txt", "https://a.example/");
    sandbox.write("other.txt", "https://b.example/");
    sandbox.ok("import other.txt");
    sandbox.ok("backup before.zip");
    let crawl = |tag: &str| {
        write_profile(
            &sandbox,
            &format!("<post href='http://a.example'/><post href='http://{tag}.example/'/>"),
        );
        sandbox.ok("import");
        brief(&sandbox, "").iter().any(|post| post.contains("//a.example"))
    };
    assert!(crawl("one"));
    for (at, command) in [
        "import hide.txt --private",
        "restore before.zip",
        "import hide.txt --replace",
        "import other.txt --complete",
    ]
    .iter()
    .enumerate()
    {
        sandbox.ok(command);
        assert!(!crawl(&format!("new{at}")), "{command}");
    }
    sandbox.ok("import hide.txt --public --replace");
    assert!(brief(&sandbox, "--user ann").iter().any(|post| post.contains("//a.example")));
    for command in ["import hide.txt --private", "forget me@local"] {
        sandbox.ok(command);
    }
    assert!(!crawl("last"));
}

#[test]
fn a_post_stays_private_through_a_backup_that_lacks_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "https://a.example/");
    sandbox.write("b.txt", "https://b.example/");
    for command in [
        "import a.txt",
        "backup monday.zip",
        "import b.txt --public",
        "backup tuesday.zip",
        "import b.txt --replace",
        "restore monday.zip",
        "restore tuesday.zip",
    ] {
        sandbox.ok(command);
    }
    assert_eq!((brief(&sandbox, "").len(), brief(&sandbox, "--include-private").len()), (0, 2));
}

#[test]
fn others_see_only_the_public_version_and_the_owner_finds_the_private_note() {
    let sandbox = Sandbox::new();
    sandbox.write("pipeline.toml", "me = ['ann@club']");
    write_profile(&sandbox, "<post href='http://a.example/' description='Kilns' tag='open'/>");
    sandbox.write("mine.csv", "url,title,note,tags\nhttp://a.example/,Zebra kilns,zebra,zebra\n");
    for command in ["import", "import mine.csv", "save http://a.example/ --tags okapi"] {
        sandbox.ok(command);
    }
    let texts = |flags| {
        let post = exported(&sandbox, flags).remove(0);
        json!([post["title"], post["note"], post["tags"], post["private"]])
    };
    assert_eq!(texts(""), json!(["Kilns", "", ["open"], false]));
    // A record with private text in it is flagged, so that importing the file elsewhere does not publish it.
    assert_eq!(texts("--include-private"), json!(["Zebra kilns", "zebra", ["zebra", "open", "okapi"], true]));
    assert_eq!((sandbox.rows("search zebra").len(), sandbox.rows("search zebra --mine").len()), (0, 1));
}

#[test]
fn a_link_that_is_marked_private_is_hidden_in_an_account_that_joins_me_later() {
    let sandbox = Sandbox::new();
    write_profile(&sandbox, "<post href='http://www.a.example/page/'/><post href='http://b.example/'/>");
    sandbox.write("mine.txt", "https://a.example/page#part");
    for command in ["import", "import mine.txt --private"] {
        sandbox.ok(command);
    }
    assert_eq!(brief(&sandbox, "").len(), 2);
    for config in ["me = ['me', 'ann@club']", "# A command without the setting must not publish it again."] {
        sandbox.write("pipeline.toml", config);
        assert_eq!(brief(&sandbox, ""), ["ann@club http://b.example/ "]);
    }
    sandbox.write("pipeline.toml", "me = ['me']");
    assert_eq!(brief(&sandbox, "").len(), 2);
}

#[test]
fn a_complete_import_keeps_saves_and_a_deleted_note_stays_deleted() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "url,note,tags\nhttp://a.example/,Regretted,old\nhttp://b.example/,,old\n");
    sandbox.write("new.csv", "url\nhttp://c.example/\n");
    sandbox.write("again.csv", "url,tags\nhttp://a.example/,new\n");
    for command in [
        "import old.csv",
        "save http://b.example/ --tags later",
        "save http://d.example/",
        "import new.csv --complete",
        "import again.csv",
    ] {
        sandbox.ok(command);
    }
    let expected = ["a.example/ new", "b.example/ later", "c.example/ ", "d.example/ "];
    assert_eq!(brief(&sandbox, "--include-private"), expected.map(|post| format!("me@local http://{post}")));
    assert!(exported(&sandbox, "--include-private").iter().all(|post| post["note"] == ""));
}

#[test]
fn a_restore_publishes_nothing_that_was_hidden_since_even_if_the_store_is_damaged_or_lost() {
    for fate in ["whole", "damaged", "lost"] {
        let sandbox = Sandbox::new();
        sandbox.write("pipeline.toml", "me = ['me', 'ann@club']");
        let post = |name| format!("<post href='http://{name}.example/'/>");
        write_profile(&sandbox, &["kept", "marked", "off-site"].map(post).concat());
        sandbox.write("all.txt", "http://deleted.example/\nhttp://replaced.example/\nhttp://undone.example/");
        sandbox.write("marked.txt", "https://www.marked.example");
        sandbox.write("replaced.txt", "http://replaced.example/\nhttp://undone.example/");
        sandbox.write("undone.txt", "http://undone.example/");
        for command in
            ["import", "import all.txt --public", "backup old.zip", "import replaced.txt --complete"]
        {
            sandbox.ok(command);
        }
        write_profile(&sandbox, &["kept", "marked"].map(post).concat());
        for command in ["import", "import marked.txt --private", "import undone.txt --public"] {
            sandbox.ok(command);
        }
        match fate {
            "damaged" => drop(sandbox.write("tagcube-data/store.db", "no longer a database")),
            "lost" => std::fs::remove_file(sandbox.path("tagcube-data/store.db")).unwrap(),
            _ => {}
        }
        assert!(sandbox.ok("restore old.zip").err.contains("Not published again: 3 posts"), "{fate}");
        // The backup's profile still lists the withdrawn post, and a crawl would add to that file.
        assert!(!sandbox.read("tagcube-data/profiles/club/ann.xml").contains("off-site"), "{fate}");
        sandbox.ok("import");
        let public = [
            "ann@club http://kept.example/ ",
            "me@local http://deleted.example/ ",
            "me@local http://undone.example/ ",
        ];
        assert_eq!(brief(&sandbox, ""), public, "{fate}");
        let own = brief(&sandbox, "--include-private").join("");
        assert!(
            own.contains("replaced.example") && own.contains("ann@club http://marked.example"),
            "{fate}: {own}"
        );
    }
}

#[test]
fn hiding_and_showing_links_with_a_plain_list_keeps_their_text() {
    let sandbox = Sandbox::new();
    sandbox.write("open.csv", "url,title,tags\nhttps://a.example/,Kilns,open\n");
    sandbox.write("mine.csv", "url,note,tags\nhttps://a.example/,Mine,secret\n");
    sandbox.write("list.txt", "https://a.example/");
    for command in ["import open.csv --public", "import mine.csv"] {
        sandbox.ok(command);
    }
    let before = ["", "--include-private"].map(|flags| exported(&sandbox, flags));
    assert!(
        !sandbox.ok("import list.txt --private").err.contains("--public"),
        "that advice would not undo a mark"
    );
    assert!(brief(&sandbox, "").is_empty());
    sandbox.ok("import list.txt --public --replace");
    assert_eq!(["", "--include-private"].map(|flags| exported(&sandbox, flags)), before);
    sandbox.ok("import list.txt --replace");
    assert_eq!(
        (exported(&sandbox, "").len(), exported(&sandbox, "--include-private")),
        (0, before[1].clone())
    );
}
