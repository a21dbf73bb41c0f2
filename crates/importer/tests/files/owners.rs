//! Whose a file's posts are, and which of them are public.

use tagcube_importer::{ReadOptions, Visibility};

use crate::support::{netscape, try_read};

/// Each record's user or `-`, with a `!` if it is public.
fn owners(file: &str, visibility: Visibility) -> String {
    let records = try_read(
        file.replace("URL", "http://a.example/"),
        &ReadOptions { visibility, ..ReadOptions::default() },
    );
    let owners = records.unwrap().into_iter().map(|record| {
        format!("{}{}", record.user.unwrap_or("-".into()), if record.post.private { "" } else { "!" })
    });
    owners.collect::<Vec<_>>().join(" ")
}

#[test]
fn only_a_collection_is_public_whatever_the_flags_say() {
    for (file, expected) in [
        ("url,note\nURL,mine\n", "-"),
        ("user,url\nann,URL\nAnn,URL\nTotal,2\n", "ann Ann Total"),
        ("user,url\nann,URL\nbob,URL\n", "ann! bob!"),
        ("user,url\n1,URL\n2,URL\n", "1! 2!"),
        ("user_id,url\n1,URL\n1,URL\n", "- -"),
        ("url,private\nURL,\nURL,no\nURL,yes\n", "- - -"),
        ("user,url,private\nann,URL,\nbob,URL,x\nbob,URL,friends\n", "ann! bob bob"),
        (r#"[{"url":"URL","user_id":7}]"#, "-"),
        (r#"[{"url":"URL","user_id":7.0,"score":Infinity}]"#, "-"),
        (r#"[{"url":"URL","userId":"3f2b8c1e-9a4d-4c7b-8e21-5d6f7a8b9c0d"}]"#, "-"),
        (r#"[{"url":"URL","uid":"a"},{"url":"URL","uid":"b"}]"#, "- -"),
        (r#"[{"url":"URL","username":"kim"},{"url":"URL","username":"kim","private":false}]"#, "kim kim"),
        (r#"[{"url":"URL","user":"ann"},{"url":"URL","user":"bob"}]"#, "ann! bob!"),
        (r#"{"source":"club","user":"7","link":"URL","private":false}"#, "7"),
        ("<posts user='kim'><post href='URL'/></posts>", "kim!"),
        (&netscape("<DT><A HREF='URL' PRIVATE='0'>A</A><DT><A HREF='URL'>B</A>"), "- -"),
        (&netscape("<DT><A HREF='URL' PRIVATE='1'>A</A><DT><A HREF='URL'>B</A>"), "- -"),
        (&netscape("<DT><A HREF='URL' PRIVATE='0'>A</A>").replace(">Bookmarks<", ">LinkAce<"), "-"),
    ] {
        assert_eq!(owners(file, Visibility::ByKindOfFile), expected, "{file}");
        assert!(!owners(file, Visibility::Own).contains('!'), "{file}");
        assert!(!owners(file, Visibility::Private).contains('!'), "{file}");
    }
}

#[test]
fn public_lifts_no_flag() {
    assert_eq!(owners("url,private\nURL,\nURL,yes\n", Visibility::Public), "-! -");
}

#[test]
fn stray_quotes_never_cost_a_post_its_flag() {
    for title in
        [r#"a "b" > c"#, r#"5" disk"#, r#"<a href="http://x.example/?a=b" class="c">d</a>"#, r#"x="y" "#]
    {
        let xml = format!(
            r#"<posts><post href="URL" description="{title}" shared="no"/><post href="URL"/></posts>"#
        );
        assert_eq!(owners(&xml, Visibility::Public), "- -!", "{xml}");
        let html = netscape(&format!(
            "<DT><A HREF=\"URL\" TAGS=\"{title}\" PRIVATE=\"1\">A</A>\n<DT><A HREF=\"URL\">B</A>"
        ));
        assert_eq!(owners(&html, Visibility::Public), "- -!", "{html}");
    }
}
