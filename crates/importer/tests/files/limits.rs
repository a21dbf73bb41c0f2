//! Input past a stated limit is refused.

use tagcube_importer::ReadOptions;

use crate::support::{assert_refused, gzip, netscape, posts, try_read, zip};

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
fn a_record_has_at_most_10000_tags() {
    let tags = "a ".repeat(10_001);
    assert_refused(format!("url,tags\nhttp://a.example/,{tags}\n"), "line 2: a record has more tags");
    assert_refused(format!("<posts><post href='http://a.example/' tag='{tags}'/></posts>"), "more tags");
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
