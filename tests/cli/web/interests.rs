//! `/interests`, its forms, and `/api/interests`.

use super::client::{Answer, Served};
use crate::inbox::interests::{names, newcomer};

fn submit(server: &Served, fields: &str) -> Answer {
    let answer = server.submit("/interests", fields, "");
    assert_eq!(answer.status, 303, "{}", answer.body);
    server.ok(answer.header("location"))
}

#[test]
fn someone_without_bookmarks_adds_drops_and_brings_back_an_interest() {
    let sandbox = newcomer();
    let server = Served::start(&sandbox, "");
    assert_eq!([server.get("/interests").status, server.get("/api/interests").status], [401; 2]);
    assert_eq!(server.submit("/interests", "add=tea", "").status, 401);
    let bearer = server.bearer();
    let server = server.with(&bearer);
    assert_eq!(server.get("/today").attributes(".notice a", "href")[0], "/interests");

    let listed = |page: &Answer| {
        let mut names = page.texts("#current .title");
        names.sort();
        names
    };
    let both = ["<b>tea</b>", "board games"];
    let page = submit(&server, "add=Board+games%3B+%3Cb%3Etea%3C/b%3E");
    assert_eq!(listed(&page), both);
    assert_eq!(page.body.matches("no link here is about it yet").count(), 1);
    assert_eq!(names(server.ok("/api/interests").json().as_array().unwrap()), both);
    assert_eq!(server.ok("/api/interests").json().as_array().unwrap(), &sandbox.rows("interests"));
    assert!(server.ok("/today").attributes("#inbox a", "href").contains(&"/interests".into()));

    // The second is a double click.
    let [_, page] = [(); 2].map(|()| submit(&server, "drop=board+games"));
    assert_eq!(
        (listed(&page), page.attributes("#dropped button", "value")),
        (vec![both[0].into()], vec![both[1].into()])
    );
    assert_eq!(listed(&submit(&server, "restore=board+games")), both);
    assert_eq!(server.submit("/interests", "add=+", "").status, 400);
}
