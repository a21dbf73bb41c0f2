//! Faults that other importers have shipped.

use tagcube_posts::tag_key;
use tagcube_store::Store;

use crate::support::{assert_refused, brief, import_as, import_bytes, netscape, posts, stored, warnings};

#[test]
fn times_in_milliseconds_microseconds_or_decimals_are_the_same_moment() {
    for time in ["1616337559", "1616337559123", "1616337559123456", "1616337559.123"] {
        for file in [
            netscape(&format!(r#"<DT><A HREF="http://a.example/" ADD_DATE="{time}">A</A>"#)),
            format!("url,time\nhttp://a.example/,{time}\n"),
            format!(r#"[{{"url": "http://a.example/", "created": {time}}}]"#),
            format!(r#"<posts><post href="http://a.example/" time="{time}"/></posts>"#),
        ] {
            assert_eq!(posts(&file)[0].time, Some(1_616_337_559), "{file}");
        }
    }
}

#[test]
fn a_missing_date_does_not_become_now() {
    let file = netscape(
        r#"<DT><A HREF="http://a.example/">A</A><DT><A HREF="http://b.example/" ADD_DATE="0">B</A>
           <DT><A HREF="http://c.example/" ADD_DATE="soon">C</A>"#,
    );
    assert_eq!(posts(&file).iter().map(|post| post.time).collect::<Vec<_>>(), [None; 3]);
    assert_eq!(warnings(file), "records whose time cannot be read were kept without one (1)");
}

#[test]
fn each_format_has_its_own_tag_separator() {
    let link = "http://a.example/";
    for (file, tags) in [
        (format!(r#"<posts><post href="{link}" tag="a,b c"/></posts>"#), &["a,b", "c"][..]),
        (format!(r#"[{{"href": "{link}", "extended": "", "tags": "a,b c"}}]"#), &["a,b", "c"]),
        (netscape(&format!(r#"<DT><A HREF="{link}" TAGS="a, b c">A</A>"#)), &["a", "b c"]),
        (netscape(&format!(r#"<DT><A HREF="{link}" TAGS="one long tag">A</A>"#)), &["one long tag"]),
        (format!("title,url,time_added,tags,status\nA,{link},1,\"a,b|c d\",unread\n"), &["a,b", "c d"]),
        (format!("url,folder,tags,created\n{link},F,one tag,\n"), &["one tag"]),
        (format!("url,tag\n{link},\"a, b c\"\n"), &["a, b c"]),
    ] {
        assert_eq!(posts(&file)[0].tags, tags, "{file}");
    }
}

#[test]
fn entities_are_decoded_exactly_once() {
    let escaped = "&lt;b&gt; &amp;amp; &#233;&quot;";
    let html = netscape(&format!(
        r#"<DT><A HREF="http://a.example/?a&amp;amp;b" TAGS="R&amp;D">{escaped}</A><DD>{escaped}"#
    ));
    let xml = format!(
        r#"<posts><post href="http://a.example/?a&amp;amp;b" tag="R&amp;D" description="{escaped}" extended="{escaped}"/></posts>"#
    );
    for file in [html, xml] {
        let post = &posts(file)[0];
        assert_eq!([&post.link, &post.tags[0]], ["http://a.example/?a&amp;b", "R&D"]);
        assert_eq!([&post.title, &post.note], ["<b> &amp; é\""; 2]);
    }
    assert_eq!(posts("url,title\nhttp://a.example/,A &amp; B\n")[0].title, "A &amp; B");
}

#[test]
fn a_links_parameters_are_not_entities_and_its_case_is_kept() {
    let link = "HTTP://A.Example/Path?x=1&region=eu&copy=2&notes=3";
    assert_eq!(posts(netscape(&format!(r#"<DT><A HREF="{link}">A</A>"#)))[0].link, link);
    let mut store = Store::in_memory().unwrap();
    import_bytes(&mut store, "url\nhttp://a.example/X\nhttp://a.example/x\n");
    assert_eq!(stored(&store, true).len(), 2);
}

#[test]
fn a_control_character_costs_only_itself() {
    let file = "<posts user='u'><post href='http://a.example/' description='a\u{b}b'/><post href='http://b.example/'/></posts>";
    let imported = import_bytes(&mut Store::in_memory().unwrap(), file);
    assert_eq!(
        (imported.changes.added, warnings(file)),
        (2, "control characters, which XML forbids, were dropped (1)".into())
    );
    assert_eq!(posts(file)[0].title, "ab");
}

#[test]
fn every_formats_private_flag_hides_the_post_and_its_tags() {
    let (open, shut) = ("http://open.example/", "http://shut.example/");
    for file in [
        format!(r#"<posts><post href="{open}" tag="a"/><post href="{shut}" tag="b" shared="no"/></posts>"#),
        format!(
            r#"<posts><post href="{open}" tag="a" private="no"/><post href="{shut}" tag="b" private="yes"/></posts>"#
        ),
        netscape(&format!(
            r#"<DT><A HREF="{open}" TAGS="a">A</A><DT><A HREF="{shut}" TAGS="b" private=1>B</A>"#
        )),
        format!(
            r#"[{{"href":"{open}","extended":"","tags":"a","shared":"yes"}},{{"href":"{shut}","extended":"","shared":"no"}}]"#
        ),
        format!(
            r#"{{"results":[{{"url":"{open}","tag_names":["a"],"shared":true}},{{"url":"{shut}","shared":false}}]}}"#
        ),
        format!("url,tag,Private?\n{open},a,no\n{shut},b,TRUE\n{shut},c,no\n"),
        format!("url,tag,shared\n{open},a,x\n{shut},b,\n"),
        format!("url,tag,visibility\n{open},a,public\n{shut},b,private\n"),
    ] {
        let mut store = Store::in_memory().unwrap();
        import_as(&mut store, &file, tagcube_importer::Visibility::Public);
        assert_eq!(brief(&stored(&store, false)), [format!("local me {open} a -")], "{file}");
        assert_eq!(stored(&store, true).len(), 2, "{file}");
    }
}

#[test]
fn a_link_in_two_folders_is_one_post_and_a_second_import_adds_nothing() {
    let file = netscape(
        r#"<DT><H3>One</H3><DL><DT><A HREF="http://a.example/" ADD_DATE="20" TAGS="x">A</A></DL>
           <DT><A HREF="http://b.example/">B</A>
           <DT><H3>Two</H3><DL><DT><A HREF="http://a.example/" ADD_DATE="10" TAGS="y">A</A></DL>"#,
    );
    let mut store = Store::in_memory().unwrap();
    let [first, second] = [(); 2].map(|()| import_bytes(&mut store, &file));
    assert_eq!((first.report.records, first.changes.added), (3, 2));
    assert_eq!((second.changes.added, second.changes.updated, second.changes.unchanged), (0, 0, 2));
    assert_eq!(
        brief(&stored(&store, true)),
        ["local me http://a.example/ x+y 10", "local me http://b.example/ - -"]
    );
}

#[test]
fn thousands_of_unclosed_terms_overflow_nothing() {
    let file = netscape(&"<DT><A HREF=\"http://a.example/\">A</A>\n<DD>Note\n".repeat(20_000));
    assert_eq!(posts(file).len(), 20_000);
}

#[test]
fn a_note_is_kept_and_links_in_it_are_no_bookmarks() {
    let file = netscape(
        "<DT><A HREF=\"http://a.example/\">A</A>\n<DD>See <a href=\"http://in.example/\">this</a><br>if a < b\n  or <c>\n\
         <DT><A HREF=\"http://b.example/\">B</A>\n<DD>Cut short <a href=\"http://in.exa\n\
         <DT><H3>Folder</H3>\n<DD>About the folder\n<DL><DT><A HREF=\"http://c.example/\">C</A></DL>",
    );
    let notes: Vec<String> = posts(file).into_iter().map(|post| post.note).collect();
    assert_eq!(notes, ["See this\nif a < b\n  or <c>", "Cut short <a href=\"http://in.exa", ""]);
}

#[test]
fn a_bookmarklet_is_skipped_and_counted() {
    let file = netscape(
        r#"<DT><A HREF="javascript:if(a<b&&c>d)go()">One</A>
           <DT><A HREF="JavaScript:x("<i>",y="1);">Unescaped</A>
           <DT><A>No link</A>
           <DT><A HREF="http://a.example/">A</A>"#,
    );
    let imported = import_bytes(&mut Store::in_memory().unwrap(), file);
    assert_eq!((imported.report.records, imported.report.skipped, imported.changes.added), (4, 3, 1));
}

#[test]
fn an_unknown_format_is_no_success() {
    for file in [
        "Dear diary,\nnothing today.\n",
        "name,age\nalice,30\n",
        "<html><body><a href='http://a.example/'>Log in</a></body></html>",
        "<?xml version='1.0'?><result code='access denied'/>",
        r#"{"error": "rate limit"}"#,
        "[1, 2]",
        "// mine\n{\"a\": 1, \"name\": \"T\", \"url\": \"http://a.example/\"}",
        "1\t2\ta,b\n1\t3\tsome,link,title\n1\t4\tc\n",
    ] {
        assert_refused(file, "neither a known kind of bookmark export");
    }
    assert_refused(" \n", "empty");
    assert_refused("SQLite format 3\0", "an SQLite database");
}

#[test]
fn a_wrong_total_or_hash_is_not_trusted() {
    let file = r#"<posts total="1"><post href="http://a.example/" hash="00"/><post href="http://b.example/" hash="00"/></posts>"#;
    for file in [file, &file.replace("total=\"1\"", "total=\"99999999999999\"")] {
        assert_eq!(import_bytes(&mut Store::in_memory().unwrap(), file).changes.added, 2);
    }
}

#[test]
fn case_is_kept_as_written_and_folded_beyond_ascii() {
    let post = &posts("url,tags\nhttp://a.example/,\"ÉTÉ,Привет\"\n")[0];
    assert_eq!(post.tags, ["ÉTÉ", "Привет"]);
    assert_eq!(post.tags.iter().map(|tag| tag_key(tag, true)).collect::<Vec<_>>(), ["été", "привет"]);
}
