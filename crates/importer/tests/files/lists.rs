//! Lists of links as people keep them: Markdown, plain text and Firefox's compressed backups.

use tagcube_importer::ReadOptions;

use crate::support::{assert_refused, posts, try_read, zip};

/// `link | title | note | tags | folder` of each post, all of which must be private.
fn read(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let posts = posts(bytes);
    assert!(posts.iter().all(|post| post.private));
    let line = |post: tagcube_posts::Post| {
        let fields = [post.link, post.title, post.note, post.tags.join(","), post.folder.join("/")];
        fields.join(" | ").trim_end_matches([' ', '|']).to_owned()
    };
    posts.into_iter().map(line).collect()
}

#[test]
fn markdown_gives_titles_notes_tags_and_folders() {
    let file = "\
# Links

[![Badge](https://img.example/b.svg)](https://ci.example/) [Contents](#kilns)

- [Wood kilns](https://kiln.example/wood) <!-- TAGS: pottery,wood firing -->
- [Raku (ware)](https://wiki.example/Raku_(ware))

## Kilns
### Gas
1. [ ] **[`Vec<T>` &amp; Box<U>](https://code.example/?a=1&b=2 \"Tooltip\")** - Part #2 #rust #diy
   - Salt: https://kiln.example/salt_and_soda
   - <https://kiln.example/bare>

## Glazes
See [ash][1] and [tin](<https://glaze.example/tin>).

```
curl https://code.example/not-a-bookmark
```

| Link | Why |
|---|---|
| [Slip](https://glaze.example/slip) | Cheap |

[1]: https://glaze.example/ash
";
    let expected = [
        "https://kiln.example/wood | Wood kilns |  | pottery,wood firing",
        "https://wiki.example/Raku_(ware) | Raku (ware)",
        "https://code.example/?a=1&b=2 | Vec<T> & Box<U> | Part #2 | rust,diy | Kilns/Gas",
        "https://kiln.example/salt_and_soda | Salt |  |  | Kilns/Gas",
        "https://kiln.example/bare |  |  |  | Kilns/Gas",
        "https://glaze.example/ash | ash |  |  | Glazes",
        "https://glaze.example/tin | tin |  |  | Glazes",
        "https://glaze.example/slip | Slip | Cheap |  | Glazes",
    ];
    let expected = expected.map(|line| line.trim_end_matches([' ', '|']));
    assert_eq!(read(file), expected);
    assert_eq!(read(file.replace('\n', "\r\n")), expected);
}

#[test]
fn a_line_may_have_its_title_before_or_after_its_address() {
    for line in [
        "https://a.example/1,2 | Wood kilns | Blog",
        "https://a.example/1,2 - Wood kilns | Blog",
        "https://a.example/1,2   Wood kilns | Blog",
        "https://a.example/1,2 |Wood kilns | Blog",
        "✓ https://a.example/1,2 | Wood kilns | Blog",
        "Wood kilns | Blog | https://a.example/1,2",
        "* Wood kilns | Blog: https://a.example/1,2",
        "12. Wood kilns | Blog (https://a.example/1,2)",
    ] {
        let file = format!(
            "Pottery\n\n{line}\n\nchrome://newtab/ | New Tab\nhttps://b.example/\nhttps://c.example/ | 窯"
        );
        let expected =
            ["https://a.example/1,2 | Wood kilns | Blog", "https://b.example/", "https://c.example/ | 窯"];
        assert_eq!(read(file), expected, "{line}");
    }
    assert_eq!(read("https://a.example/ | One tab"), ["https://a.example/ | One tab"]);
}

#[test]
fn markdown_loses_and_alters_no_address() {
    let file = "\
See https://a.example/1. Or (better: https://a.example/2), and https://a.example/Raku_(ware).
- [Three](https://a.example/3) via https://a.example/4
- <https://a.example/5> <https://a.example/Kilns_Inc.>
- <a href=\"https://a.example/6?a&amp;b\">Six</a>
- https://a.example/__init__.py?x*y*z
- **https://a.example/7** *Seven*
";
    let expected = [
        "1 | See",
        "2",
        "Raku_(ware)",
        "3 | Three | via https://a.example/4",
        "4",
        "5",
        "Kilns_Inc.",
        "6?a&b | Six",
        "__init__.py?x*y*z",
        "7 | Seven",
    ];
    assert_eq!(read(file), expected.map(|rest| format!("https://a.example/{rest}")));
}

#[test]
fn a_line_may_have_several_addresses_or_be_a_sentence() {
    let file = "\
https://a.example/1 https://a.example/2
Read this: https://a.example/3.
Kilns | https://a.example/Kilns_Inc.
https://a.example/4 | A copy of https://b.example/
";
    let expected = ["1", "2", "3 | Read this", "Kilns_Inc. | Kilns", "4 | A copy of https://b.example/"];
    assert_eq!(read(file), expected.map(|rest| format!("https://a.example/{rest}")));
}

#[test]
fn a_table_is_not_taken_for_a_list() {
    assert_eq!(
        read("url,note\nhttps://a.example/,\"See\n- [this](https://b.example/)\"\n"),
        ["https://a.example/ |  | See\n- [this](https://b.example/)"]
    );
    for headless in ["https://a.example/,Wood kilns,ann\n", "https://a.example/\tWood kilns\tann\n"] {
        assert_refused(headless, "neither a known kind");
    }
}

#[test]
fn the_readme_of_an_archive_is_not_a_list_of_bookmarks() {
    let list = b"- [Wood kilns](https://kiln.example/wood)\n";
    let prose = b"This export was made by\n[a program](https://app.example/).\nIt has one file.\n";
    let archive = zip(&[("README.md", list), ("about.md", prose), ("pottery.md", list)]);
    assert_eq!(read(archive), ["https://kiln.example/wood | Wood kilns"]);
    assert_eq!(read(prose), ["https://app.example/ | a program"]);
}

fn mozlz4(json: &str) -> Vec<u8> {
    [b"mozLz40\0".as_slice(), &lz4_flex::block::compress_prepend_size(json.as_bytes())].concat()
}

#[test]
fn firefoxs_compressed_backup_is_read_unless_it_is_damaged_or_too_large() {
    let backup = include_bytes!("../../../../fixtures/exports/firefox.jsonlz4");
    let post = posts(backup).remove(0);
    assert_eq!((&*post.link, &*post.title), ("https://kiln.example/wood", "Wood kilns"));
    assert_eq!(
        (post.tags, post.time, post.private),
        (vec!["pottery".into(), "diy".into()], Some(1_700_000_000), true)
    );

    for length in [9, 20, backup.len() - 1] {
        assert_refused(&backup[..length], "cut off");
    }
    assert_refused(b"mozLz40\0\xff\xff\xff\xff\0", "limit");
    let small = ReadOptions { max_bytes: Some(100), ..ReadOptions::default() };
    assert!(try_read(backup, &small).unwrap_err().contains("limit"));
    assert_refused(
        mozlz4(r#"{"windows": [{"tabs": [{"entries": [{"url": "https://a.example/"}]}]}]}"#),
        "neither",
    );
}
