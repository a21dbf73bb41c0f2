//! The steps of the set-up.

use super::*;

fn upload(served: &Served, path: &str, content: &str) -> Answer {
    served.submit(path, content, "Content-Type: text/html\r\n")
}

#[test]
fn nothing_is_requested_before_consent_and_nothing_private_after_it() {
    let (site, blog) = (open_site(), Mock::start(|_| ok("<rss><channel><title>Mud</title></channel></rss>")));
    let listed = format!(
        r#"<opml><body><outline text="Pottery"><outline text="Mud" xmlUrl="{}/feed"/></outline></body></opml>"#,
        blog.url
    );
    let catalogue = Mock::start(move |hit| if hit.path == "/robots.txt" { status(404) } else { ok(&listed) });
    let more = format!(
        "[pages]\ndelay = '1ms'\nhosts = ['{}']\n[follow]\ncatalogues = ['{}/all.opml']",
        blog.url, catalogue.url
    );
    let sandbox = newcomer(&[&site.url], &more);
    let served = start(&sandbox);
    assert_eq!(served.get("/setup-consent").header("location"), "/setup");
    assert_says(&served.submit("/setup", "add=", "").body, &["ype a few interests"]);
    assert_eq!(upload(&served, "/setup/export", "<html>Not an export</html>").status, 422);
    assert_eq!(send(&served, "/setup", "add=pottery,+opera"), "/setup-consent");
    for path in ["/", "/today", "/follows", "/settings", "/setup-progress", "/setup-interests"] {
        assert_eq!(served.get(path).header("location"), "/setup", "{path}");
    }
    assert_eq!(send(&served, "/follows", &format!("catalogues=yes&address={}", blog.url)), "/setup");
    assert_eq!(served.submit("/api/follows", &blog.url, "").status, 503);
    for contact in ["", "me", "a%0Ab@example.org", "me@@example.org", "me@example,org", "@example.org"] {
        assert_eq!(served.submit("/setup-consent", &format!("contact={contact}"), "").status, 400);
    }

    // An interrupted set-up keeps what was chosen.
    drop(served);
    let served = start(&sandbox);
    let consent = served.ok("/setup-consent");
    assert_eq!(consent.texts("#contacted b"), ["127.0.0.1", "127.0.0.1", "The feeds that you follow"]);
    assert_says(&consent.body, &["pottery, opera"]);
    assert!([&site, &catalogue, &blog].iter().all(|mock| mock.hits().is_empty()));

    send(&served, "/setup-consent", "contact=me@example.org");
    wait_to_reach(&served, "/setup-interests");
    drop(served);
    let served = start(&sandbox);
    let review = wait_to_reach(&served, "/setup-interests");
    assert_eq!(served.get("/today").header("location"), "/setup-interests");
    assert_eq!(review.attributes("#feeds input", "value"), [format!("{}/feed", blog.url)]);
    assert!(blog.hits().is_empty());
    let fields = format!("interest-1=pottery&keep-interest-1=yes&interest-2=opera&feed-1={}/feed", blog.url);
    send(&served, "/setup-interests", &fields);
    let titles = titles(&wait_to_reach(&served, "/today"));
    assert!(titles.len() == 10 && titles.iter().all(|title| title.starts_with("Pottery")), "{titles:?}");
    wait_until("the ticked feed", || blog.paths().contains(&"/feed".into()));
    let sent = format!("{:?}", [site.hits(), catalogue.hits(), blog.hits()]).to_lowercase();
    assert!(
        sent.contains("(+mailto:me@example.org)") && !sent.contains("pottery") && !sent.contains("opera")
    );
}

#[test]
fn an_export_is_private_and_its_owner_becomes_me() {
    let sandbox = newcomer(&[], "");
    let served = start(&sandbox);
    let export = "<posts user='pat' tag=''><post href='https://kilns.example/' tag='pottery'/></posts>";
    assert_eq!(upload(&served, "/setup/export", export).header("location"), "/setup-consent");
    assert_says(&served.ok("/setup-consent").body, &["1 imported bookmark,"]);
    assert_eq!(sandbox.ok("export --to jsonl").out, "");
    assert_says(&sandbox.read(CONFIG), &[r#"me = ["me", "pat@local"]"#]);
}
