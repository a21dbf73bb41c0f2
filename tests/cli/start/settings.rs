//! The settings page.

use super::*;

const BY_HAND: &str = "contact = 'mailto:old@example.org'  # my old address
stale_after = '9d'

# Only what I have read lately
[cube]
half_life = '1y'

[text]
# The big one was slow
model = 'models/mine'  # my own

[pages]
delay = '1ms'
";

#[test]
fn a_change_keeps_what_was_written_by_hand_and_takes_effect_at_once() {
    let site = open_site();
    let sandbox = newcomer(&[&site.url], BY_HAND);
    let (served, before) = (start(&sandbox), sandbox.read(CONFIG));
    send(&served, "/settings", "contact=mailto:old@example.org&model=yes");
    assert_eq!(sandbox.read(CONFIG), before);

    let page = Mock::start(|_| ok("<title>A page</title>"));
    sandbox.ok(&format!("save {}/page", page.url));
    sandbox.write(CONFIG, before.replace("[pages]", &format!("[pages]\nhosts = ['{}']", page.url)));
    send(&served, "/settings", "contact=https://a.example/%22%5C%27%23+x%3D1&check=yes");
    let contact = r#"https://a.example/"\'# x=1"#;
    assert_eq!(served.ok("/settings").attributes("#contact", "value"), [contact]);
    let after = sandbox.read(CONFIG);
    for line in before.lines().filter(|line| !line.starts_with("contact") && !line.starts_with("model")) {
        assert!(after.lines().any(|kept| kept == line), "{line} is not in {after}");
    }
    assert!(
        after.contains("  # my old address") && after.contains("# my own") && !after.contains("models/mine")
    );
    for mock in [&site, &page] {
        let has_new_contact =
            || mock.hits().iter().any(|hit| hit.header("user-agent").unwrap().contains(contact));
        wait_until("a request with the new contact", has_new_contact);
    }
}

#[test]
fn a_page_that_was_opened_before_an_edit_by_hand_changes_only_what_was_changed_on_it() {
    let sandbox = newcomer(&[], "contact = 'mailto:old@example.org'");
    let served = start(&sandbox);
    let page = served.ok("/settings");
    let hidden =
        page.attributes("[name^=was-]", "name").into_iter().zip(page.attributes("[name^=was-]", "value"));
    let hidden: String = hidden.map(|(name, value)| format!("&{name}={value}")).collect();
    sandbox.write(CONFIG, sandbox.read(CONFIG).replace("old@", "new@") + "\n[pages]\ncheck = true\n");
    send(&served, "/settings", &format!("contact=mailto:old@example.org&model=yes{hidden}"));
    assert_says(&sandbox.read(CONFIG), &["mailto:new@example.org", "check = true", r#"model = "minilm""#]);
}

#[test]
fn a_contact_may_have_any_letters() {
    let site = open_site();
    let sandbox = newcomer(&[&site.url], "contact = 'mailto:jörg@example.org'");
    let _served = start(&sandbox);
    wait_until("a request", || !site.hits().is_empty());
    assert_says(site.hits()[0].header("user-agent").unwrap(), &["(+mailto:j%C3%B6rg@example.org)"]);
}

#[test]
fn saves_go_to_the_first_manager_until_another_or_none_is_chosen() {
    let managers = [(); 2].map(|()| Mock::start(|_| json_reply(200, json!({"count": 0, "results": []}))));
    let sandbox = newcomer(&[], "contact = 'mailto:me@example.org'");
    let served = start(&sandbox);
    let receiver_after = |fields: &str| {
        send(&served, "/settings", &format!("contact=me@example.org&{fields}"));
        served.ok("/settings").attributes("#saves [selected]", "value").concat()
    };
    for manager in &managers {
        assert_eq!(receiver_after(&format!("manager=linkding&url={}&token=s3cret", manager.url)), "linkding");
    }
    assert_eq!(receiver_after("was-saves=linkding&saves=linkding-2"), "linkding-2");
    assert_eq!(receiver_after("account-1=linkding&was-saves=linkding-2&saves=linkding-2"), "linkding-2");
    assert_eq!(receiver_after("was-saves=linkding-2&saves="), "");

    // With one manager left, a new token needs no address.
    assert_eq!(receiver_after("manager=linkding&token=newer"), "");
    let has_new_token =
        || managers[1].hits().iter().any(|hit| hit.header("authorization") == Some("Token newer"));
    wait_until("a request with the new token", has_new_token);
}

#[test]
fn a_config_with_a_mistake_is_neither_used_nor_overwritten() {
    let sandbox = newcomer(&[], "contact = 'mailto:me@example.org'");
    let (served, sound) = (start(&sandbox), sandbox.read(CONFIG));
    let broken = format!("{sound}\n[[source]\n");
    sandbox.write(CONFIG, &broken);
    let refused = served.submit("/settings", "contact=new@example.org", "");
    assert!(refused.status == 400 && refused.body.contains("corrected by hand"), "{refused:?}");
    assert_eq!(sandbox.read(CONFIG), broken);
    served.ok("/interests");

    let site = open_site();
    sandbox.write(
        CONFIG,
        format!("{sound}\n[[source]]\nname = 'new'\nkind = 'hackernews'\nurl = '{}'", site.url),
    );
    wait_until("the source that was added by hand", || !site.hits().is_empty());
}

#[test]
fn a_token_is_private_and_a_wrong_one_can_be_replaced() {
    let manager = Mock::start(|hit| match hit.header("authorization") {
        Some("Token right-s3cret") if hit.path.contains("archived") => {
            json_reply(200, json!({"count": 0, "results": []}))
        }
        Some("Token right-s3cret") => json_reply(
            200,
            json!({"count": 1, "results": [{"id": 1, "url": "https://kilns.example/", "title": "Kilns"}]}),
        ),
        _ => status(401),
    });
    let sandbox = newcomer(&[], "");
    let served = start(&sandbox);
    let connect = |token| format!("manager=linkding&url={}&token={token}", manager.url);
    for (fields, mistake) in
        [(connect(""), "nter "), ("manager=linkding&token=s3cret".into(), "address of your server")]
    {
        let page = served.follow(&served.submit("/setup", &fields, "Accept: text/html\r\n"));
        assert!(page.texts("details[open] #mistake")[0].contains(mistake) && !page.body.contains("s3cret"));
    }
    send(&served, "/setup", &connect("wrong-s3cret"));
    assert_says(
        &served.ok("/setup-consent").texts("#contacted").concat(),
        &[&manager.url, "with your token"],
    );
    assert!(manager.hits().is_empty());
    send(&served, "/setup-consent", "contact=me@example.org");
    assert_says(&wait_to_reach(&served, "/setup-interests").body, &["refused the token", "settings page"]);

    let kept = "contact=me@example.org&account-1=linkding&keep-account-1=yes";
    send(&served, "/settings", &format!("{kept}&{}", connect("right-s3cret")));
    wait_until("the sync", || {
        sandbox.run("export --to jsonl --include-private").out.contains("kilns.example")
    });
    assert_eq!(sandbox.read(CONFIG).matches("[[account]]").count(), 1);
    assert!(!(sandbox.read(CONFIG) + &served.ok("/settings").body).contains("s3cret"));
    sandbox.ok("backup backup.zip");
    let mut backup = zip::ZipArchive::new(std::fs::File::open(sandbox.path("backup.zip")).unwrap()).unwrap();
    for number in 0..backup.len() {
        let mut bytes = Vec::new();
        std::io::copy(&mut backup.by_index(number).unwrap(), &mut bytes).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("s3cret"));
    }

    let tokens = || {
        let files =
            sandbox.path(&format!("{DATA}/secrets")).read_dir().unwrap().map(|entry| entry.unwrap().path());
        Vec::from_iter(files.filter(|file| std::fs::read_to_string(file).unwrap().contains("s3cret")))
    };
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&tokens()[0].metadata().unwrap()) & 0o777, 0o600);
    send(&served, "/settings", "contact=me@example.org&account-1=linkding");
    assert!(tokens().is_empty() && !sandbox.read(CONFIG).contains("linkding"));
}
