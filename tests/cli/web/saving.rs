//! `/save`, its bookmarklet, and the web manifest.

use serde_json::{Value, json};

use super::client::Served;
use crate::inbox::interests::newcomer;
use crate::inbox::reader;
use crate::sandbox::Sandbox;

fn signed_in(sandbox: &Sandbox) -> Served {
    let server = Served::start(sandbox, "");
    let bearer = server.bearer();
    server.with(&bearer)
}

fn saved(sandbox: &Sandbox, link: &str) -> Option<Value> {
    let lines = sandbox.ok("export --to jsonl --include-private").out;
    let mut posts = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    posts.find(|post| post["link"] == link && post["private"] == true)
}

#[test]
fn a_link_of_the_day_is_saved_with_a_suggested_tag_typed_tags_and_a_note() {
    let sandbox = reader(20);
    let first = sandbox.rows("today").remove(0);
    let link = first["link"].as_str().unwrap();
    sandbox.write("tags.csv", format!("user,link,tag\nann,{link},\"clay, wet\"\nbob,{link},\"clay, wet\"\n"));
    sandbox.ok("import tags.csv");
    let server = signed_in(&sandbox);
    let today = server.ok("/today");
    let form = server.ok(&today.attributes("#inbox [aria-keyshortcuts=t]", "href")[0]);
    assert_eq!(form.attributes("#page-title", "value"), [first["title"].as_str().unwrap()]);
    assert_eq!(form.attributes("[name=tag0]", "value"), ["clay, wet"]);
    assert_eq!(saved(&sandbox, link), None);

    let action = &form.attributes("main form", "action")[0];
    let answer = server.submit(action, "page_title=Mine&tag0=clay,+wet&tags=a+b,+,c&note=One%0D%0Atwo", "");
    assert_eq!(answer.header("location"), format!("/today#{}", today.attributes("#inbox li", "id")[0]));
    server.submit(action, "tags=d&note=Three", "");
    let post = saved(&sandbox, link).unwrap();
    assert_eq!(
        [&post["title"], &post["tags"], &post["note"]],
        [&json!("Mine"), &json!(["clay, wet", "a b", "c", "d"]), &json!("One\ntwo\nThree")]
    );
}

#[test]
fn any_page_is_saved_only_by_a_members_own_post() {
    let (sandbox, link) = (newcomer(), "https://kiln.example/?a=1&b=2");
    let path = "/save?title=%3Cb%3EKilns&text=Look+https://kiln.example/?a%3D1%26b%3D2";
    let visitor = Served::start(&sandbox, "");
    assert_eq!([visitor.get(path).status, visitor.submit(path, "tags=a", "").status], [401; 2]);
    drop(visitor);
    let server = signed_in(&sandbox);
    let form = server.ok(&format!("{path}&tags=a&note=b"));
    assert_eq!(form.attributes(".address a", "href"), [link]);
    assert_eq!(
        [form.attributes("#page-title", "value"), form.attributes("#tags", "value")],
        [["<b>Kilns"], [""]]
    );
    assert_eq!(server.submit(path, "tags=a", "Sec-Fetch-Site: cross-site\r\n").status, 403);
    assert_eq!(saved(&sandbox, link), None);

    let page = server.ok(server.submit(path, "tags=a", "").header("location"));
    assert_eq!(page.texts(".known .tag"), ["a"]);
    server.submit(path, "undo=yes", "");
    assert_eq!(saved(&sandbox, link), None);
    assert_eq!(server.submit("/save?url=javascript:alert(1)", "tags=a", "").status, 400);
    assert!(server.ok("/save?url=javascript:alert(1)").texts("#mistake")[0].contains("Only an http"));
}

#[test]
fn the_bookmarklet_has_no_secret_and_the_manifest_leads_into_the_session() {
    let sandbox = newcomer();
    let server = Served::start(&sandbox, "--public-url https://links.example/a/");
    let sign_in = server.get(&format!("/a{}", server.sign_in()));
    let session = sign_in.header("location").strip_suffix("/today").unwrap();
    let page = server.get_with_cookie_of(&sign_in, &format!("{session}/save"));
    let bookmarklet = page.attributes("#bookmarklet", "href").remove(0);
    assert!(
        bookmarklet.starts_with("javascript:void(open(\"https://links.example/a/save\"+"),
        "{bookmarklet}"
    );
    assert!(page.header("content-security-policy").contains("manifest-src 'self'"));

    // Browsers fetch a manifest without cookies.
    let path = page.attributes("link[rel=manifest]", "href").remove(0);
    let (manifest, base) =
        (server.ok(&path).json(), url::Url::parse(&format!("https://links.example{path}")).unwrap());
    let resolved = |value: &Value| base.join(value.as_str().unwrap()).unwrap().path().to_owned();
    assert_eq!(resolved(&manifest["start_url"]), format!("{session}/today"));
    assert_eq!(resolved(&manifest["share_target"]["action"]), format!("{session}/save"));
    assert_eq!(resolved(&manifest["scope"]), "/a/");
    for icon in manifest["icons"].as_array().unwrap() {
        let head = server.send(&format!("HEAD {} HTTP/1.1\r\nHost: localhost", resolved(&icon["src"])), b"");
        assert_eq!((head.status, head.header("content-type")), (200, "image/png"));
    }
}
