//! `import` of scraped profiles.

use super::brief;
use crate::sandbox::Sandbox;

fn write_profile(sandbox: &Sandbox, user: &str, day: u32, state: &str, links: &str) {
    let posts: String =
        links.chars().map(|link| format!("<post href='http://{link}/' tag='day{day}'/>")).collect();
    let xml = format!(
        "<posts user='{user}' source='site' update='2020-01-0{day}T00:00:00Z' {state}>{posts}</posts>"
    );
    // As the scraper replaces it.
    let path = sandbox.write("tagcube-data/profiles/site/.writing", xml);
    std::fs::rename(&path, path.with_file_name(format!("{user}.xml"))).unwrap();
}

#[test]
fn a_profile_is_the_truth_about_its_user_unless_a_later_one_is_in() {
    let sandbox = Sandbox::new();
    let after = |day, state, links| {
        write_profile(&sandbox, "ada", day, state, links);
        sandbox.ok("import");
        brief(&sandbox, "--include-private").join(", ").replace("ada@site http://", "")
    };
    assert_eq!(after(1, "complete='yes'", "ab"), "a/ day1, b/ day1");
    assert_eq!(after(2, "complete='no'", "a"), "a/ day2, b/ day1");
    assert_eq!(after(4, "complete='yes'", "a"), "a/ day4");
    assert_eq!(after(3, "complete='yes'", "abc"), "a/ day4");
    assert_eq!(after(5, "complete='yes' gone='yes'", "a"), "");
    assert_eq!(after(6, "complete='yes'", "ab"), "a/ day6, b/ day6");
    assert_eq!(after(7, "complete='yes'", ""), "");

    let store = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    assert_eq!(store.query_row("SELECT count(*) FROM posts WHERE withdrawn", [], |row| row.get(0)), Ok(2));
}

#[test]
fn only_changed_profiles_are_read() {
    let sandbox = Sandbox::new();
    for user in ["ada", "bob", "cat"] {
        write_profile(&sandbox, user, 1, "complete='yes'", "a");
    }
    assert_eq!(sandbox.rows("import").len(), 3);
    write_profile(&sandbox, "bob", 2, "complete='yes'", "ab");
    let rows = sandbox.rows("import");
    assert_eq!((rows.len(), rows[0]["user"].as_str(), rows[0]["added"].as_u64()), (1, Some("bob"), Some(1)));
    assert_eq!(sandbox.rows("import").len(), 0);
}
