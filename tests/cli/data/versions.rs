//! Stores and profiles of other releases.

use serde_json::{Value, json};

use super::{brief, exported, sandbox_with};
use crate::sandbox::{Sandbox, fixture};
use crate::web::client::Served;

/// What the kept profile holds. The kept store has it too.
fn profile_posts() -> [Value; 2] {
    [
        json!({"source": "shelf", "user": "ada", "link": "https://a.example/?x=1&y=2", "title": "<\"日本\">",
               "note": "Two\nlines", "tags": ["two words", ".hidden"], "time": "2006-04-25T08:43:22Z",
               "private": false, "site": "shaarli"}),
        json!({"source": "shelf", "user": "ada", "link": "https://undated.example/", "title": "", "note": "",
               "tags": [], "time": null, "private": false, "site": "shaarli"}),
    ]
}

#[test]
fn a_profile_of_version_1_opens_whole() {
    let sandbox = sandbox_with(&["v1/profile.xml"]);
    assert_eq!(sandbox.rows("import v1/profile.xml")[0]["format"], "profile");
    assert_eq!(exported(&sandbox, "--include-private"), profile_posts());
}

#[test]
fn a_store_of_version_1_opens_whole() {
    let sandbox = sandbox_with(&["v1/store.db"]);
    let private = json!({"source": "local", "user": "me", "link": "https://mine.example/", "title": "Mine", "note": "",
                         "tags": ["diary"], "time": "1970-01-02T00:00:00Z", "private": true, "folder": ["A", "B"]});
    let [first, second] = profile_posts();
    assert_eq!(exported(&sandbox, "--data v1 --include-private"), [private, first, second]);

    // It knows whom it has forgotten, what was withdrawn, and how new its profile is.
    sandbox.write(
        "a.csv",
        "source,user,link\nlocal,gone,https://b.example/\nshelf,ada,https://withdrawn.example/\n",
    );
    sandbox.write("b.xml", "<posts user='ada' source='shelf' update='2001-01-01' complete='yes'><post href='http://c/'/></posts>");
    let rows = sandbox.rows("import a.csv b.xml --data v1");
    assert_eq!([&rows[0]["skipped"], &rows[1]["skipped"]], [2, 1]);
}

#[test]
fn an_upgraded_store_keeps_its_notes_and_knows_which_were_imported() {
    let sandbox = Sandbox::new();
    sandbox.write("tagcube-data/store.db", std::fs::read(fixture("stores/version-1.db")).unwrap());
    let notes = || exported(&sandbox, "").iter().map(|post| post["note"].clone()).collect::<Vec<_>>();
    assert_eq!(notes(), ["Second note", "First note", "From the site"]);
    assert_eq!(brief(&sandbox, "")[1], "ann@club https://www.kiln.example/firing/ kilns");
    assert!(brief(&sandbox, "--include-private")[1].ends_with("kilns+sys:hidden:gift+sent:bob"));
    let db = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    let tags = "SELECT group_concat(DISTINCT tag ORDER BY tag) FROM public_assignments";
    assert_eq!(db.query_row(tags, [], |row| row.get::<_, String>(0)).unwrap(), "glaze,kilns");

    // The site now shows each of them without a note.
    for (user, link) in [("ann", "kiln.example/firing"), ("bob", "glaze.example/"), ("gone", "gone.example/")]
    {
        let header = format!("user='{user}' source='club' update='2021-01-01T00:00:00Z' complete='no'");
        let profile = format!("<posts {header}><post href='https://{link}'/></posts>");
        sandbox.write(&format!("tagcube-data/profiles/club/{user}.xml"), profile);
    }
    sandbox.ok("import");
    assert_eq!(notes(), ["Second note", "First note", ""]);
}

/// Checks all that `fixtures/stores/README.md` lists for version 3.
fn assert_version_3_is_whole(sandbox: &Sandbox) {
    // Synced posts have become private, and so has the crawled spelling of the link that the manager marks as private.
    let public = brief(sandbox, "").join(", ");
    let expected = "ann@club https://ann.example/ open, bob@club https://bob.example/kept old, \
        cy@club https://c.example/ash kilns, cy@club https://c.example/salt kilns, \
        di@club https://d.example/raku kilns, di@club https://d.example/soda kilns";
    assert_eq!(public, expected);
    let texts =
        |post: &Value| json!([post["link"], post["title"], post["note"], post["tags"], post["folder"]]);
    let own = exported(sandbox, "--include-private --user me@local");
    assert_eq!(
        Value::from_iter(own.iter().map(texts)),
        json!([
            ["https://c.example/ash", "Ash glaze for a wood kiln", "", ["later"], null],
            ["https://links.example/0", "Link 0", "", ["tea"], null],
            ["https://links.example/1", "Link 1", "", ["tea"], null],
            ["https://links.example/2", "Exported", "My note", ["clay", "tea"], ["Crafts"]],
            ["https://diary.example/", "Wood kiln firing", "Mine", ["kilns"], null],
        ])
    );
    assert_eq!(brief(sandbox, "--include-private").len(), 12);
    assert_eq!(sandbox.rows("mute")[0]["name"], "spam.example");
    let server = Served::start(sandbox, "")
        .with("Authorization: Bearer 34d2d18e90a36ba88801360f13f8f6ab237b0a5cede71936");
    assert!(server.ok("/mutes").body.contains("Raku kiln plans"));
    let day = server.ok("/today?day=2027-01-02").body;
    assert!(day.contains("Soda kiln firing") && day.contains("Salt firing a kiln"), "{day}");
    server.ok("/feed?key=d05065d2cd3c8dfaf2ef67f8f130897760d72eba1bc5ee41");
}

fn sandbox_for_version_3() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pipeline.toml", "me = ['me', 'ann@club']");
    sandbox
}

#[test]
fn a_backup_of_version_3_is_restored_whole() {
    let sandbox = sandbox_for_version_3();
    sandbox.ok(&format!("restore {}", fixture("stores/version-3.zip").display()));
    assert_version_3_is_whole(&sandbox);
}

#[test]
fn a_store_of_version_3_opens_whole_and_each_post_has_its_origins() {
    let sandbox = sandbox_for_version_3();
    let file = sandbox.write("tagcube-data/store.db", std::fs::read(fixture("stores/version-3.db")).unwrap());
    assert_version_3_is_whole(&sandbox);

    // The manager now holds nothing, the site shows nothing of bob, and an old export has the post that he deleted.
    let mut store = tagcube_store::Store::open(&file).unwrap();
    let db = rusqlite::Connection::open(&file).unwrap();
    let manager: String = db.query_row("SELECT manager FROM managers", [], |row| row.get(0)).unwrap();
    let waiting = store.waiting_saves(&manager).unwrap();
    assert!(waiting.iter().map(|(_, post)| &post.link).eq(["https://c.example/ash"]));
    let (owner, posts) = (("local", "me"), Vec::new());
    store
        .sync(tagcube_store::Reading { manager: &manager, owner, site: None, posts, is_complete: true })
        .unwrap();
    sandbox.write("tagcube-data/profiles/club/bob.xml", "<posts user='bob' complete='yes'/>");
    sandbox.write(
        "old.xml",
        "<posts user='bob' source='club'><post href='https://bob.example/deleted'/></posts>",
    );
    for command in ["import", "import old.xml"] {
        sandbox.ok(command);
    }
    let left =
        brief(&sandbox, "--include-private --user me@local").join(", ").replace("me@local https://", "");
    assert_eq!(left, "c.example/ash later, diary.example/ kilns, links.example/2 clay+tea");
    assert!(!brief(&sandbox, "--include-private").concat().contains("bob"));
    assert_eq!(brief(&sandbox, "--user ann").len(), 1, "deleting a private bookmark publishes nothing");
}

/// Version 3 took each of these spellings for a link of its own.
#[test]
fn dismissals_shown_links_and_marks_of_version_3_apply_to_spellings_that_it_kept_apart() {
    let sandbox = sandbox_for_version_3();
    let file = sandbox.write("tagcube-data/store.db", std::fs::read(fixture("stores/version-3.db")).unwrap());
    let respell = "UPDATE dismissals SET link = link || '?'; UPDATE shown SET link = link || '#';
        UPDATE posts SET link = link || '?&'
        WHERE account = (SELECT id FROM accounts WHERE name = 'ann') AND link <> 'https://ann.example/';
        INSERT INTO shown SELECT account, replace(link, '#', '?'), source, day, time, score, why, named, topic,
            for_owner, for_all FROM shown";
    rusqlite::Connection::open(&file).unwrap().execute_batch(respell).unwrap();
    assert_version_3_is_whole(&sandbox);
    assert!(!sandbox.ok("recommend").out.contains("Raku"));
    let server = Served::start(&sandbox, "");
    let bearer = server.bearer();
    let titles = server.with(&bearer).ok("/today?day=2027-01-02").texts(".title");
    assert_eq!(titles.iter().filter(|title| *title == "Soda kiln firing").count(), 1);

    sandbox.write("new.csv", "user,link,points\neve,https://d.example/soda?,40\n");
    sandbox.ok("import new.csv --public");
    let link = Served::start(&sandbox, "").ok("/api/link?name=https://d.example/soda").json();
    assert_eq!([&link["users"], &link["points"]], [2, 40]);
    assert!(sandbox.ok("dismiss --undo https://d.example/raku").err.contains("1 dismissal"));
}

#[test]
fn a_newer_store_is_refused_and_left_alone() {
    let sandbox = sandbox_with(&["v1/store.db", "club.csv"]);
    let path = sandbox.path("v1/store.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    let before = std::fs::read(&path).unwrap();
    for command in ["import club.csv", "export --to csv", "recommend ada", "forget ada"] {
        let error = sandbox.exits(1, &format!("{command} --data v1")).err;
        assert!(error.contains("written by a newer tagcube") && error.contains("upgrade"), "{error}");
    }
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn a_newer_profile_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", "<posts user='ada' complete='yes' version='999'/>");
    assert!(sandbox.exits(1, "import a.xml").err.contains("a newer tagcube"));
}
