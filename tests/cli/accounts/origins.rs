//! A manager beside the other origins of a person's posts: each changes only its own version.

use serde_json::json;

use super::*;

impl Reader {
    /// The links that anyone may see.
    fn public_links(&self) -> Vec<String> {
        let lines = self.sandbox.ok("export --to jsonl").out;
        let link =
            |line: &str| serde_json::from_str::<Value>(line).unwrap()["link"].as_str().unwrap().to_owned();
        lines.lines().map(link).collect()
    }
}

#[test]
fn editing_or_deleting_a_bookmark_in_the_manager_keeps_what_an_export_said() {
    for_every_manager(2, |reader| {
        let Reader { manager, sandbox } = &reader;
        sandbox
            .write("old.csv", format!("url,title,note,tags,folder\n{},Old,My note,clay,Crafts\n", link(0)));
        sandbox.ok("import old.csv");
        let post = || {
            let post = reader.posts().remove(0);
            json!([post["link"], post["title"], post["note"], post["tags"], post["folder"]])
        };
        reader.exits(0, "sync");
        assert_eq!(post(), json!([link(0), "Link 0", "My note", ["tea", "clay"], ["Crafts"]]));

        let mut state = manager.state();
        (state.bookmarks[0].title, state.bookmarks[0].tags) = ("Edited".into(), vec!["cake".into()]);
        drop(state);
        reader.exits(0, "sync");
        assert_eq!(post(), json!([link(0), "Edited", "My note", ["cake", "clay"], ["Crafts"]]));

        manager.state().bookmarks.remove(0);
        reader.exits(0, "sync");
        assert_eq!(post(), json!([link(0), "Old", "My note", ["clay"], ["Crafts"]]));
    });
}

#[test]
fn a_private_flag_in_the_manager_hides_the_link_in_every_account_and_spelling_until_it_is_lifted() {
    for_every_manager(1, |reader| {
        let Reader { manager, sandbox } = &reader;
        sandbox.write("pipeline.toml", format!("me = ['me', 'ann@club']\n{}", sandbox.read("pipeline.toml")));
        let spelling = link(0).replace("https://", "http://www.") + "/?utm_source=feed";
        let profile = |user| {
            format!("<posts user='{user}' complete='yes'><post href='{spelling}' tag='open'/></posts>")
        };
        sandbox.write("tagcube-data/profiles/club/ann.xml", profile("ann"));
        sandbox.ok("import");
        let public_after_sync = |is_public| {
            manager.state().bookmarks[0].is_public = is_public;
            reader.exits(0, "sync");
            reader.public_links()
        };
        assert_eq!(public_after_sync(true), [spelling.as_str()]);
        // Without such a flag, a bookmark is only private by default, and hides nothing that a site shows.
        assert_eq!(public_after_sync(false).is_empty(), manager.has_private_flag());
        assert_eq!(public_after_sync(true), [spelling.as_str()]);

        public_after_sync(false);
        manager.state().bookmarks[0].link = link(1);
        assert_eq!(
            public_after_sync(false).is_empty(),
            manager.has_private_flag(),
            "a deletion publishes nothing"
        );

        sandbox.write("tagcube-data/profiles/club/bob.xml", profile("bob"));
        sandbox.ok("import");
        assert!(
            sandbox.ok("export --to csv").out.contains("club,bob,"),
            "a stranger's post of the link stays public"
        );
    });
}

#[test]
fn a_renamed_account_takes_over_its_bookmarks() {
    for_every_manager(2, |reader| {
        let Reader { manager, sandbox } = &reader;
        reader.exits(0, "sync");
        sandbox.write("pipeline.toml", sandbox.read("pipeline.toml").replace("'home'", "'nas'"));
        reader.exits(0, "sync");
        manager.state().bookmarks.pop();
        reader.exits(0, "sync");
        assert_eq!(reader.links(), [link(0)]);
    });
}

#[test]
fn a_saves_tags_are_kept_when_they_differ_from_the_managers_only_in_punctuation() {
    for_every_manager(1, |reader| {
        reader.exits(0, "sync");
        reader.exits(0, &format!("save {} --tags tea++", link(0)));
        reader.exits(0, "sync");
        assert_eq!(reader.posts()[0]["tags"], json!(["tea", "tea++"]));
    });
}
