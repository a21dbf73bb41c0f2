//! Made-up pages, and what should be read from them.
#![allow(clippy::unwrap_used)]

use tagcube_pages::{Content, MAX_TEXT_BYTES, extract};

const ADDRESS: &str = "https://clay.example/2021/firing-a-wood-kiln/";
const FIRST: &str =
    "A wood kiln is fired for three days, and somebody has to stoke it, day and night, every few minutes.";
const SECOND: &str =
    "The ash that falls on the pots melts, runs down their sides, and becomes the only glaze that they have.";

fn read(html: &str) -> Content {
    extract(html.as_bytes(), None, &ADDRESS.parse().unwrap())
}

fn article() -> String {
    format!("<p>{FIRST}<p>{SECOND}").repeat(3)
}

#[test]
fn the_article_is_read_without_what_surrounds_it() {
    let content = read(&format!(
        "<html lang=en-GB><title>Firing a wood kiln</title><link rel=canonical href=/kiln>
         <style>p {{ color: red }}</style><nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>
         <article><script>track('<p>visit')</script><figure><img src=a.jpg><figcaption>Photo: Ann</figure>{}
         <dl><dt>Cone<dd>A measure of h<b>eat</b>, as it builds up over&shy;night</dl></article>
         <div class=comments><p>Lovely pots, and thank you very much for writing all of this down, Ann.</div>
         <footer>All rights reserved</footer>",
        article()
    ));
    let text =
        format!("{FIRST}\n{SECOND}\n").repeat(3) + "Cone\nA measure of heat, as it builds up overnight";
    let expected = Content {
        title: "Firing a wood kiln".into(),
        excerpt: FIRST.into(),
        text,
        language: Some("en"),
        canonical: "https://clay.example/kiln".parse().ok(),
        ..Content::default()
    };
    assert_eq!(content, expected);
}

#[test]
fn captions_and_pointers_to_other_pages_are_dropped_unless_they_are_the_page() {
    let clutter = [
        "<p class=wp-caption-text>The kiln on its second night, seen from the yard</p>",
        "<p>See <a href=/raku>what happened when we tried raku in the rain last winter</a></p>",
    ];
    for line in clutter {
        assert_eq!(read(&format!("<article>{}{line}", article())).text, read(&article()).text);
        assert_eq!(
            read(&format!("<article><p>{FIRST}{}", line.repeat(9))).text.lines().count(),
            10,
            "{line}"
        );
    }
}

#[test]
fn the_title_is_what_a_person_would_call_the_page() {
    let og = |name: &str, text: &str| format!("<meta property='og:{name}' content='{text}'>");
    for (html, title) in [
        ("<title>\n Wood\t kilns \u{1b}[2J\u{202e}</title>".into(), "Wood kilns [2J"),
        ("<title>Ash &amp;amp; clay</title>".into(), "Ash & clay"),
        ("<title>Show HN: A kiln controller</title>".into(), "Show HN: A kiln controller"),
        (
            format!("<title>Firing a wood kiln | Clay</title>{}", og("title", "Firing a wood kiln")),
            "Firing a wood kiln",
        ),
        (format!("<title>Clay – Kilns</title>{}<h1><i>K</i>ilns</h1>", og("site_name", "Clay")), "Kilns"),
        (
            format!("<title>Firing a wood kiln | Clay</title>{}", og("title", "Clay")),
            "Firing a wood kiln | Clay",
        ),
        (
            "<title>The Clay Journal | Kilns</title><h1>The Clay Journal</h1>".into(),
            "The Clay Journal | Kilns",
        ),
        (
            format!("<title>Clay</title>{}{}", og("site_name", "Clay"), og("title", "Wood kilns")),
            "Wood kilns",
        ),
        ("<title>Untitled Document</title><h1>Wood kilns</h1>".into(), "Wood kilns"),
        ("<title>{{ page.title }}</title>".into(), ""),
        ("<body><svg><title>Search icon</title></svg>".into(), ""),
    ] {
        let content = read(&format!("{html}<p>{FIRST}"));
        assert_eq!((&*content.title, content.is_stand_in), (title, false), "{html}");
        assert!(content.text.ends_with(FIRST), "{html}");
    }
    assert_eq!(read(&format!("<title>{}</title>", "窯".repeat(999))).title, "窯".repeat(300) + "…");
}

#[test]
fn a_bot_check_or_an_error_page_says_nothing_about_the_link() {
    for title in
        ["Just a moment…", "Attention Required! | Cloudflare", "404 Not Found", "Clay - Log in", "404"]
    {
        let content = read(&format!("<title>{title}</title><p>Enable JavaScript and cookies to continue"));
        assert_eq!(content, Content { is_stand_in: true, ..Content::default() }, "{title}");
    }
    assert_eq!(read(&format!("<title>Access Denied</title>{}", article().repeat(5))).title, "Access Denied");
    for title in ["Just a moment with a potter", "Error: kiln too hot", "std::error - Rust", "🔥", "Clay | "]
    {
        assert_eq!(read(&format!("<title>{title}</title><p>A short note")).title, title.trim());
    }
}

#[test]
fn a_page_that_a_script_draws_has_its_description() {
    let content = read(
        "<html lang=de><title>Öfen</title><meta name=Description content=' Alles über\nÖfen'><div id=app>",
    );
    assert_eq!((&*content.excerpt, &*content.text, content.language), ("Alles über Öfen", "", Some("de")));
}

#[test]
fn the_text_outvotes_the_declared_language() {
    let german = "Der Ofen wird drei Tage lang mit Holz befeuert, und die Asche schmilzt auf den Gefäßen zu einer Glasur.";
    assert_eq!(read(&format!("<html lang=en><p>{german}<p>{FIRST}<p>{german}")).language, Some("de"));
}

#[test]
fn the_encoding_is_the_declared_one_and_a_title_is_never_garbled() {
    let title = |body: &[u8], charset| extract(body, charset, &ADDRESS.parse().unwrap()).title;
    assert_eq!(title(b"<title>\xcf\xe5\xf7\xfc</title>", Some("windows-1251")), "Печь");
    assert_eq!(title(b"<meta charset=shift_jis><title>\x93\xfa\x96\x7b</title>", None), "日本");
    assert_eq!(title(b"<title>Le caf\xe9 pr\xe8s de l'\xe9glise</title>", None), "");
}

#[test]
fn only_feeds_of_the_whole_site_are_kept() {
    let link =
        |href, title| format!("<link rel=alternate type=application/rss+xml href='{href}' title='{title}'>");
    let links = [
        link("/comments/feed/", "Clay"),
        link("/replies.xml", "Clay » Kommentar-Feed"),
        link("feed/", "Firing a wood kiln"),
        link("/feed/", "Clay"),
        link("/feed/", "Clay again"),
        link("https://feeds.example/clay", "Clay"),
    ];
    let feeds = Vec::from_iter(read(&links.concat()).feeds.into_iter().map(String::from));
    assert_eq!(feeds, ["https://clay.example/feed/", "https://feeds.example/clay"]);
    let question = "https://ask.example/questions/4711/why-ash".parse().unwrap();
    assert!(extract(link("/feeds/question/4711", "").as_bytes(), None, &question).feeds.is_empty());
}

#[test]
fn a_canonical_address_must_be_plausible() {
    for href in ["/", "https://other.example", "javascript:x", ""] {
        assert_eq!(read(&format!("<link rel=canonical href='{href}'>")).canonical, None, "{href}");
    }
}

#[test]
fn a_long_script_ends_where_a_browser_would_end_it() {
    for length in (960..1030).chain([9000]) {
        let code = "x".repeat(length);
        let old_style =
            format!("<!-- {code} write('<script></script>'); leak(); {code} --> '<script>' {code}");
        for script in [&code, &old_style] {
            assert_eq!(
                read(&format!("<p>{FIRST}<script>{script}</script><p>{SECOND}")).text,
                format!("{FIRST}\n{SECOND}")
            );
        }
    }
}

#[test]
fn text_inside_thousands_of_unclosed_elements_is_kept() {
    for open in ["<div>", "<font size=2>", "<table><tr><td>", "<form><div></form>", "<b><div></b>"] {
        let content =
            read(&format!("<title>Kilns</title>{}<script>track()</script><p>{FIRST}", open.repeat(2000)));
        assert_eq!((&*content.title, &*content.text), ("Kilns", FIRST), "{open}");
    }
}

/// Without the limits, each of these would take quadratic time, fill the memory or overflow the stack.
#[test]
fn a_page_past_the_limits_still_gives_its_title() {
    let numbered = |count, each: fn(usize) -> String| (0..count).map(each).collect::<String>();
    for body in [
        "<svg>".to_owned() + &"<style>".repeat(30_000),
        "<span>".repeat(30_000),
        "& ".repeat(500_000),
        numbered(90, |n| format!("<p><b class={n}>")) + &"<p>x".repeat(500_000),
        format!("<p {}>", numbered(500_000, |n| format!("a{n} "))),
        numbered(20_000, |n| format!("<html a{n}>")),
    ] {
        assert_eq!(read(&format!("<title>Kilns</title>{body}")).title, "Kilns", "{}", &body[..20]);
    }
}

#[test]
fn a_long_text_is_cut_between_characters() {
    let text = read(&format!("<p>{}", "窯".repeat(MAX_TEXT_BYTES))).text;
    assert_eq!(text, "窯".repeat(MAX_TEXT_BYTES / 3));
}
