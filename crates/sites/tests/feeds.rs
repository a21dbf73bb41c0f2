//! Feeds as they are really written.
#![allow(clippy::unwrap_used)]

use tagcube_gate::{Page, Response};
use tagcube_posts::{Post, format_time};
use tagcube_sites::{Audience, Feed, feeds_named, read_feed};

const ATOM: &str = "http://www.w3.org/2005/Atom";

fn page(url: &str, body: &str) -> Page {
    Page { url: url.parse().unwrap(), response: Response::new(200, body) }
}

fn feed(body: &str) -> Feed {
    read_feed(&page("https://blog.example/feed.xml", body), Audience::Public).unwrap()
}

fn rss(items: &[&str]) -> String {
    let items: String = items.iter().map(|item| format!("<item>{item}</item>")).collect();
    format!("<rss version='2.0'><channel><link>https://blog.example/</link>{items}</channel></rss>")
}

fn links(body: &str) -> Vec<String> {
    feed(body).posts.into_iter().map(|post| post.link).collect()
}

/// The post of an RSS item with these fields. A second item checks that the first costs no neighbour.
fn item(fields: &str) -> Post {
    let body = rss(&[&format!("{fields}<link>https://blog.example/1</link>"), "<link>/2</link>"]);
    let [post, next] = <[Post; 2]>::try_from(feed(&body).posts).unwrap();
    assert_eq!(next.link, "https://blog.example/2");
    post
}

fn entry(fields: &str) -> Post {
    feed(&format!("<feed xmlns='{ATOM}'><entry>{fields}<link href='/1'/></entry></feed>")).posts.remove(0)
}

#[test]
fn an_rss_title_loses_its_markup_and_keeps_what_only_looks_like_markup() {
    for (written, title) in [
        ("The potter&amp;#39;s &amp;quot;wheel&amp;quot;", "The potter's \"wheel\""),
        ("<![CDATA[Mara&#8217;s glaze &amp; slip]]>", "Mara’s glaze & slip"),
        ("salt & pepper&nbsp;in R&D", "salt & pepper in R&D"),
        ("A &lt;em>small&lt;/em> kiln", "A small kiln"),
        ("A <em>small</em>\n  kiln", "A small kiln"),
        ("Vec&lt;T&gt; and Box<U>", "Vec<T> and Box<U>"),
        ("The &lt;br&gt; tag, and 1 < 2", "The <br> tag, and 1 < 2"),
    ] {
        assert_eq!(item(&format!("<title>{written}</title>")).title, title);
    }
}

#[test]
fn atom_text_is_read_as_its_type_says() {
    let xhtml =
        "<div xmlns='http://www.w3.org/1999/xhtml'><p>A <em>small</em> Vec&lt;T></p><p>kiln</p></div>";
    for (attributes, written, text) in [
        ("", "Vec&lt;T&gt; &amp;amp; &lt;b>more&lt;/b>", "Vec<T> &amp; <b>more</b>"),
        ("type='text'", "&lt;p>is a tag&lt;/p>", "<p>is a tag</p>"),
        ("", "&lt;p>Undeclared&lt;/p>", "Undeclared"),
        ("type='html'", "&lt;b>Vec&amp;lt;T>&lt;/b>&lt;script>x()&lt;/script>", "Vec<T>"),
        ("type='xhtml'", xhtml, "A small Vec<T> kiln"),
    ] {
        let post =
            entry(&format!("<title {attributes}>{written}</title><summary {attributes}>{written}</summary>"));
        assert_eq!((&*post.title, &*post.note), (text, text));
    }
}

#[test]
fn the_note_is_the_first_text_that_an_entry_has() {
    for (fields, note) in [
        ("<description>Use Vec&lt;T&gt; &amp;amp; more</description>", "Use Vec<T> & more"),
        ("<description>One<br>two <b>th</b>ree<br/>four</description>", "One two three four"),
        ("<content:encoded>Long</content:encoded><description>Short</description>", "Short"),
        ("<description>&lt;img src='a'></description><content:encoded>Long</content:encoded>", "Long"),
        ("<media:group><media:description>A video</media:description></media:group>", "A video"),
        (
            "<itunes:summary>An episode</itunes:summary><itunes:duration>99999999999999999999</itunes:duration>",
            "An episode",
        ),
    ] {
        assert_eq!(item(fields).note, note);
    }
    assert_eq!(entry("<content type='image/png'>iVBORw0KGgo=</content>").note, "");
}

#[test]
fn an_entry_with_no_title_is_titled_with_its_first_words() {
    assert_eq!(
        item("<description>&lt;p>Fired it.&lt;/p>&lt;p>It held!&lt;/p></description>").title,
        "Fired it. It held!"
    );
    let long = item(&format!("<description>{}</description>", "stoneware ".repeat(20)));
    assert_eq!(long.title, format!("{}…", ["stoneware"; 10].join(" ")));
    let json = feed(r#"{"items": [{"id": "https://blog.example/1", "content_text": "a<b"}]}"#);
    assert_eq!((&*json.posts[0].link, &*json.posts[0].title), ("https://blog.example/1", "a<b"));
}

#[test]
fn prefixes_do_not_matter() {
    let atom = format!(
        "<a:feed xmlns:a='{ATOM}'><a:title>Blog</a:title><a:entry><a:title>Kiln</a:title><a:link href='/1'/>
         <a:category term='clay'/><a:summary>Hot</a:summary><a:updated>2026-12-01T00:00:00Z</a:updated></a:entry></a:feed>"
    );
    let rdf = "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:s='http://purl.org/rss/1.0/'
        xmlns:d='http://purl.org/dc/elements/1.1/' xmlns:x='https://other.example/'><s:channel><s:title>Blog</s:title>
        </s:channel><s:item><x:title>Wrong</x:title><s:title>Kiln</s:title><s:link>/1</s:link><d:subject>clay</d:subject>
        <d:date>2026-12-01</d:date><encoded xmlns='http://purl.org/rss/1.0/modules/content/'>Hot</encoded></s:item></r:RDF>";
    let post = Post {
        link: "https://blog.example/1".into(),
        title: "Kiln".into(),
        note: "Hot".into(),
        tags: vec!["clay".into()],
        time: Some(1_796_083_200),
        ..Post::default()
    };
    for body in [&atom, rdf] {
        assert_eq!(
            feed(body),
            Feed { title: "Blog".into(), home: None, posts: vec![post.clone()], records: 1 }
        );
    }
}

#[test]
fn dates_are_read_with_their_zones() {
    for (written, time) in [
        ("Tue, 01 Dec 2026 20:00:00 America/Chicago", "2026-12-02T02:00:00Z"),
        ("Wed, 01 Jul 2026 20:00:00 America/Chicago", "2026-07-02T01:00:00Z"),
        ("Wed, 01 Jul 2026 20:00:00 BST", "2026-07-01T19:00:00Z"),
        ("mer, 01 Jul 2026 20:00:00 +0200", "2026-07-01T18:00:00Z"),
        ("Wed, 01 Jul 2026 20:00:00 IST", "2026-07-01T20:00:00Z"),
    ] {
        let post = item(&format!("<pubDate>{written}</pubDate>"));
        assert_eq!(format_time(post.time.unwrap()).to_string(), time, "{written}");
    }
    assert_eq!(item("<pubDate>last week</pubDate>").time, None);
}

#[test]
fn an_entry_with_no_link_of_its_own_is_at_its_permalink_or_else_its_enclosure() {
    let episode = |number| format!("<enclosure url='https://audio.example/{number}.mp3' type='audio/mpeg'/>");
    let body = rss(&[
        &format!("<guid isPermaLink='false'>https://blog.example/?p=1</guid>{}", episode(1)),
        &format!("<guid>https://blog.example/2</guid>{}", episode(2)),
        &format!("<link>https://blog.example</link><guid>3</guid>{}", episode(3)),
        "<link>https://blog.example/news</link><guid>https://blog.example/4</guid>",
        "<link>https://blog.example/news</link><guid>https://blog.example/5</guid>",
        "<guid>6</guid>",
    ]);
    let expected =
        ["audio.example/1.mp3", "blog.example/2", "audio.example/3.mp3", "blog.example/4", "blog.example/5"];
    assert_eq!(links(&body), expected.map(|link| format!("https://{link}")));
    assert_eq!(
        links("<feed><entry><id>https://blog.example/1</id></entry></feed>"),
        ["https://blog.example/1"]
    );
}

#[test]
fn an_article_that_a_link_blog_cites_twice_stays_the_link() {
    let cited =
        |number| format!("<link>https://kilns.example/</link><guid>https://blog.example/{number}</guid>");
    assert_eq!(links(&rss(&[&cited(1), &cited(2)])), ["https://kilns.example/"; 2]);
}

#[test]
fn an_id_or_enclosure_that_repeats_the_feeds_secret_is_no_link() {
    for (address, secret_link) in [
        ("https://pod.example/rss?auth=opensesame", "https://audio.example/1.mp3?key=opensesame"),
        ("https://pod.example/f/0123456789abcdef/all.xml", "https://pod.example/f/0123456789abcdef/1.mp3"),
        ("https://pod.example/f/sesame", "https://pod.example/f/sesame/1"),
    ] {
        let (enclosure, id) =
            (format!("<enclosure url='{secret_link}'/>"), format!("<guid>{secret_link}</guid>"));
        let body = rss(&[&enclosure, &id, "<enclosure url='https://audio.example/2.mp3'/>"]);
        assert_eq!(links_for(Audience::Public, address, &body), ["https://audio.example/2.mp3"]);
        let all = [secret_link, secret_link, "https://audio.example/2.mp3"];
        assert_eq!(links_for(Audience::Follower, address, &body), all);
    }
}

fn links_for(audience: Audience, address: &str, body: &str) -> Vec<String> {
    read_feed(&page(address, body), audience).unwrap().posts.into_iter().map(|post| post.link).collect()
}

#[test]
fn only_a_follower_gets_links_that_are_relative_to_the_feeds_address() {
    let (address, body) =
        ("https://a.example/blog/atom.xml", "<feed><entry><link href='1.html'/></entry></feed>");
    assert_eq!(links_for(Audience::Follower, address, body), ["https://a.example/blog/1.html"]);
    assert_eq!(links_for(Audience::Public, address, body), ["https://a.example/1.html"]);
}

#[test]
fn a_related_file_does_not_replace_the_entrys_page() {
    let related = "<link rel='related' type='application/pdf' href='https://files.example/1.pdf'/>";
    let body = format!("<feed><entry><link href='https://blog.example/1'/>{related}</entry></feed>");
    assert_eq!(links(&body), ["https://blog.example/1"]);
}

#[test]
fn a_servers_warning_in_front_of_the_feed_is_skipped() {
    let warning = "<br />\n<b>Warning</b>: Undefined key in <b>theme.php</b><br />\n";
    let body = format!("{warning}<?xml version='1.0'?>{}", rss(&["<link>/1</link>"]));
    assert_eq!(links(&body), ["https://blog.example/1"]);
}

#[test]
fn a_title_has_no_control_characters() {
    assert_eq!(item("<title>Red&#27;[31m\u{7} kilns</title>").title, "Red [31m kilns");
}

#[test]
fn entities_that_a_feed_declares_are_not_expanded() {
    let body = format!(
        "<!DOCTYPE rss [<!ENTITY a 'xx'><!ENTITY b '&a;&a;'>]>{}",
        rss(&["<title>&b;</title><link>/1</link>"])
    );
    assert_eq!(feed(&body).posts[0].title, "&b;");
}

const ARTICLE: &str = "https://glaze.example/ash?a=1&b=2";
const THREAD: &str = "https://blog.example/thread/1";

/// An aggregator's item, whose description is `html`.
fn submission(link: &str, more_fields: &str, html: &str) -> Post {
    let fields = format!(
        "<title>Ash</title><link>{link}</link>{more_fields}<description><![CDATA[{html}]]></description>"
    );
    feed(&rss(&[&fields])).posts.remove(0)
}

#[test]
fn an_aggregators_entry_gives_the_article_and_what_the_submitter_wrote() {
    let comments = format!("<comments>{THREAD}</comments>");
    let reddit = format!(
        "<p>Worth it</p> submitted by <a href='/u/a'> /u/a </a><br/><a href='{ARTICLE}'>[link]</a> <a href='{THREAD}'>[comments]</a>"
    );
    let lemmy = format!(
        "submitted by <a href='/u/a'>a</a> to <a href='/c/b'>b</a><br>12 points | <a href='{THREAD}'>3 comments</a><br>\
         <a href='{ARTICLE}'>{ARTICLE}</a><p>Worth it</p>"
    );
    let hnrss = format!(
        "<p>Worth it</p><hr><p>Article URL: <a href='{ARTICLE}'>{ARTICLE}</a></p>
         <p>Comments URL: <a href='{THREAD}'>{THREAD}</a></p><p>Points: 12</p><p># Comments: 3</p>"
    );
    let lobsters = format!("<p>Worth it</p><p><a href='{THREAD}'>Comments</a></p>");
    for (post, (points, comments)) in [
        (submission(THREAD, "", &reddit), (None, None)),
        (
            submission(THREAD, &format!("<enclosure url='{ARTICLE}' type='text/html'/>"), &lemmy),
            (Some(12), Some(3)),
        ),
        (submission(ARTICLE, &comments, &lemmy), (Some(12), Some(3))),
        (submission(THREAD, &comments, &hnrss), (Some(12), Some(3))),
        (submission(ARTICLE, &comments, &lobsters), (None, None)),
    ] {
        assert_eq!((&*post.link, &*post.note), (ARTICLE, "Worth it"));
        let story = post.story.unwrap();
        assert_eq!((story.points, story.comments, story.discussion()), (points, comments, Some(THREAD)));
    }
    let blog =
        item("<comments>https://blog.example/1#comments</comments><description>Points: 3</description>");
    assert_eq!((blog.story, &*blog.note), (None, "Points: 3"));
}

#[test]
fn a_page_names_its_main_feed_first_and_no_api() {
    let html = "<base href='/blog/'>
        <link rel=alternate type=application/json href=/wp-json/wp/v2/pages/2>
        <link rel=alternate type=application/json+oembed href=/embed>
        <link rel=alternate type=application/rss+xml title='Blog » Comments Feed' href=replies>
        <link rel=alternate hreflang=de href=/de/>
        <link rel=alternate type=application/rss+xml href='javascript:x'>
        <link rel=alternate type=application/json href=feed.json>
        <link rel=ALTERNATE type='Application/Atom+XML; charset=utf-8' href=atom.xml>";
    let named = feeds_named(&page("https://blog.example/", html));
    let paths: Vec<_> = named.iter().map(|feed| feed.path()).collect();
    assert_eq!(paths, ["/blog/atom.xml", "/blog/feed.json", "/blog/replies"]);
}
