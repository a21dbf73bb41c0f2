//! Input past a stated limit is refused.

use tagcube_importer::ReadOptions;

use crate::support::{assert_refused, gzip, netscape, posts, try_read, warnings, zip};

#[test]
fn a_record_is_at_most_8_mib() {
    let endless = "a".repeat(9 << 20);
    for start in [
        "url,note\n\"",
        "<posts><post href='",
        "<DL><DT><A HREF='",
        "<DL><DT><A HREF='x'>A</A><DD>",
        "[{\"url\":\"",
    ] {
        assert_refused(format!("{start}{endless}"), "longer than the limit of 8 MiB");
    }
}

#[test]
fn many_large_records_are_fine() {
    let bookmark = format!("<A HREF='http://a.example/' ICON='{}'>A</A>", "a".repeat(1 << 20));
    assert_eq!(posts(netscape(&bookmark.repeat(10))).len(), 10);
}

#[test]
fn a_field_that_is_not_used_may_be_longer_than_a_record() {
    let (icon, article) = ("a".repeat(9 << 20), format!("<p>{}</p>", "é".repeat(500)).repeat(9 << 10));
    let wallabag = |content: &str| {
        format!(
            "<?xml version='1.0'?><result><entry><is_archived>0</is_archived><content><![CDATA[{content}]]></content><url>ONE</url>\
             <title>Kiln</title></entry><entry><url>TWO</url></entry></result>"
        )
    };
    for pattern in [
        netscape("<DT><A HREF=\"ONE\" ICON=\"data:,LONG\" ICON_URI='LONG'>Kiln</A>\n<DT><A HREF=\"TWO\">B</A>"),
        "<posts><post icon='LONG' href='ONE' description='Kiln'/><post href='TWO'/></posts>".into(),
        "<xbel><bookmark href='ONE'><icon>LONG</icon><title>Kiln</title></bookmark><bookmark href='TWO'/></xbel>".into(),
        wallabag("LONG"),
        wallabag("</content>ARTICLE"),
        r#"[{"url":"ONE","icon":"LONG","title":"Kiln"},{"url":"TWO"}]"#.into(),
        "url,icon,title\nONE,\"LONG\",Kiln\nTWO,,B\n".into(),
    ] {
        let file = pattern.replace("ONE", "http://a.example/").replace("TWO", "http://b.example/");
        let read = posts(file.replace("LONG", &icon).replace("ARTICLE", &article));
        assert_eq!((read.len(), &*read[0].link, &*read[0].title), (2, "http://a.example/", "Kiln"), "{pattern}");
    }
    assert_refused(format!("url,icon,note\nhttp://a.example/,,{icon}\n"), "longer than the limit of 8 MiB");
}

#[test]
fn a_field_past_its_limit_costs_only_itself() {
    let (long, many) = ("é".repeat(1 << 19), "a ".repeat(10_001));
    for pattern in [
        "url\ttitle\tnote\ttags\nLINK\tTITLE\tNOTE\tTAGS\nhttp://b.example/\t\t\tx y\n",
        "<posts><post href='LINK' description='TITLE' extended='NOTE' tag='TAGS'/><post href='http://b.example/'/></posts>",
        r#"[{"href":"LINK","description":"TITLE","extended":"NOTE","tags":"TAGS"},{"href":"http://b.example/"}]"#,
    ] {
        let file = |link: &str, text: &str, tags: &str| {
            pattern
                .replace("LINK", &format!("http://a.example/{link}"))
                .replace("TITLE", text)
                .replace("NOTE", text)
                .replace("TAGS", tags)
        };
        let odd = file("", &long, &format!("a {long} b"));
        let post = &posts(&odd)[0];
        assert_eq!(
            (post.title.len(), post.note.len(), post.tags.join("+")),
            (16 << 10, 1 << 20, "a+b".into())
        );
        assert!(warnings(odd).contains("a size limit (1)"));
        assert_eq!(posts(file("", "", &many))[0].tags.len(), 10_000);
        assert_eq!(posts(file(&long, "", "")).len(), 1);
    }
    let folder = netscape(&format!("<DT><H3>{long}</H3>\n<DL><DT><A HREF='http://a.example/'>A</A></DL>"));
    assert_eq!(posts(folder)[0].folder[0].len(), 1 << 10);
}

#[test]
fn nesting_is_limited() {
    assert_refused(netscape(&"<DT><H3>F</H3><DL>".repeat(50_000)), "folders nest past the limit");
    assert_refused(
        format!("{}{{}}{}", "{\"children\":[".repeat(500), "]}".repeat(500)),
        "folders nest past the limit",
    );
    assert_refused(format!("[{{\"url\":{}", "[".repeat(100_000)), "cut off");
    assert_refused((0..5).fold(b"url\n".to_vec(), |bytes, _| gzip(bytes)), "archives nest deeper");
}

#[test]
fn a_cap_counts_all_that_is_unpacked() {
    let options = ReadOptions { max_bytes: Some(1 << 20), ..ReadOptions::default() };
    let table = format!("url\n{}", "http://a.example/\n".repeat(35_000)).into_bytes();
    assert!(try_read(gzip(&table), &options).is_ok());
    for file in [gzip(table.repeat(2)), zip(&[("a", &table), ("b", &table)])] {
        assert!(try_read(file, &options).unwrap_err().ends_with("unpacks to more than the limit of 1 MiB"));
    }
}
