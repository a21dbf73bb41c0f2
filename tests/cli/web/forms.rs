//! Controls keep the page's other parameters, and a browser's POST ends in a redirect even when it fails.

use super::client::Served;
use super::keys::Key;
use crate::inbox::reader;
use crate::sandbox::Sandbox;

const BROWSER: &str = "Accept: text/html\r\n";

#[test]
fn a_control_keeps_every_parameter_that_it_is_not_about() {
    let sandbox = Sandbox::new();
    let posts = (0..20).map(|at| format!("stranger{},http://a.example/{at},kiln\n", at % 2));
    super::add(&sandbox, &format!("user,link,tags\n{}", String::from_iter(posts)));
    let server = Served::start(&sandbox, "");
    let kept = |path: &str, form: &str| {
        let (page, hidden) = (server.ok(path), format!("{form} [type=hidden]"));
        let fields = page.attributes(&hidden, "name").into_iter().zip(page.attributes(&hidden, "value"));
        Vec::from_iter(fields.map(|(name, value)| format!("{name}={value}"))).join("&")
    };
    assert_eq!(kept("/user/stranger1?n=2&since=7d&page=2&key=x", "#settings"), "n=2");
    assert_eq!(kept("/recommend?tags=kiln&n=2&since=7d&page=2", "form:has(#tags)"), "n=2&since=7d");
    assert_eq!(kept("/tag?name=kiln&n=2&page=2&for=stranger1", "#related"), "name=kiln&n=2&page=2");
    assert_eq!(kept("/search?q=kiln&n=2&page=2", "header"), "n=2");
    assert_eq!(kept("/tag/kiln?n=2", "header"), "");

    let page = server.ok("/tag/kiln?for=stranger1&n=2&page=2");
    let turned = ["/tag/kiln?for=stranger1&n=2#list", "/tag/kiln?for=stranger1&n=2&page=3#list"];
    assert_eq!(page.attributes(".pager a", "href"), turned);
    let page = server.ok("/user/stranger1?n=2&since=7d&page=2");
    assert_eq!(page.attributes("link[rel=alternate]", "href"), ["/feed/stranger1?since=7d&n=2"]);
}

#[test]
fn a_mistake_comes_back_beside_what_was_typed_and_stays_out_of_the_address() {
    let sandbox = reader(20);
    let server = Served::start(&sandbox, "").with(&Key::new(&sandbox, "me").bearer);
    for (path, fields, typed) in [
        ("/mutes", "kind=site&name=%22%3Ereddit", "\">reddit"),
        ("/follows", "address=ftp://a.example/reddit", "ftp://a.example/reddit"),
        ("/interests", "add=,", ","),
    ] {
        let sent = server.submit(&format!("{path}?n=3"), fields, BROWSER);
        let (page, address) = (server.follow(&sent), sent.header("location"));
        assert!(address.starts_with(&format!("{path}?n=3&rejected=")) && !address.contains("reddit"));
        assert_eq!(page.attributes("[aria-invalid]", "value"), [typed]);
        assert_eq!(page.texts("form:has([aria-invalid]) #mistake").len(), 1, "{path}");
        assert!(!page.body.contains("rejected="), "the page's forms must not carry the mistake on");
        assert!(server.ok(address).texts("#mistake").is_empty(), "another browser must not see it");
        assert_eq!(server.submit(path, fields, "").status, 400, "a program gets the status");
    }
    let page = server.follow(&server.submit("/mutes", "kind=language&name=no+such+one", BROWSER));
    assert_eq!(page.texts("option[selected]"), ["language"]);

    let page = server.follow(&server.submit("/today", "at=link-0&do=save", BROWSER));
    assert_eq!(page.texts("main > .failed"), ["That link is not in your list any more."]);
    assert_eq!(page.texts("#inbox li").len(), 10);

    let page = server.follow(&server.submit("/follows/import", "<html>", BROWSER));
    assert_eq!(page.texts("form:has([type=file]) #mistake").len(), 1);
    let page = server.follow(&server.submit("/recommend", "\u{1}\u{2}", BROWSER));
    assert!(page.status == 422 && page.body.contains("Raindrop"));
}

#[test]
fn the_pages_script_is_told_where_a_redirect_leads() {
    let sandbox = reader(20);
    let server = Served::start(&sandbox, "").with(&Key::new(&sandbox, "me").bearer);
    let submit = |fields| server.submit("/mutes", fields, &format!("{BROWSER}Prefer: return=minimal\r\n"));
    let (done, wrong) = (submit("kind=tag&name=kiln"), submit("kind=site&name=reddit"));
    assert_eq!((done.status, done.header("location")), (204, "/mutes?kind=tag&added=kiln#done"));
    assert!(wrong.status == 400 && wrong.header("location").starts_with("/mutes?rejected="));
}
