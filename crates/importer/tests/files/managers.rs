//! Current managers' exports, made up in the layouts that their sources write.

use parquet::basic::Compression;
use parquet::data_type::ByteArrayType;
use parquet::file::{properties::WriterProperties, writer::SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use tagcube_importer::{ReadOptions, read_path};

use crate::support::{assert_refused, netscape, posts, try_read, zip};

/// Each post as `title|note|tags|folder|time`, with a `!` before it if it is public.
fn described(file: impl AsRef<[u8]>) -> Vec<String> {
    let describe = |post: tagcube_posts::Post| {
        let time = post.time.map(|time| time.to_string()).unwrap_or_default();
        let fields = [post.title, post.note, post.tags.join("+"), post.folder.join("/"), time];
        format!("{}{}", if post.private { "" } else { "!" }, fields.join("|"))
    };
    posts(file).into_iter().map(describe).collect()
}

const KARAKEEP: &str = r#"{"bookmarks":[
    {"createdAt":1600000000,"title":"Tides","tags":["long read"],"lists":["b"],"content":{"type":"link","url":"https://sea.example/"},"note":"Mine","archived":true},
    {"createdAt":1600000000,"title":null,"tags":[],"lists":[],"content":{"type":"text","text":"Buy rope"},"note":null,"archived":false},
    {"createdAt":1600000000,"title":"Scan","tags":[],"lists":[],"content":null,"note":null,"archived":false}],
  "lists":[{"id":"b","name":"Deep","type":"manual","parentId":"a"},{"id":"a","name":"Sea","type":"manual","parentId":null}]}"#;

const LINKWARDEN: &str = r#"{"name":"Kim","username":"kim","collections":[
    {"id":2,"name":"Deep","parentId":1,"isPublic":false,"rssSubscriptions":[{"url":"https://feed.example/","name":"F"}],"links":[
      {"id":1,"name":"Tides","type":"url","description":"Mine","url":"https://sea.example/","textContent":"PAGE",
       "importDate":"2020-09-13T12:26:40.000Z","createdAt":"2025-01-01T00:00:00.000Z","tags":[{"id":1,"name":"long read","ownerId":1}]},
      {"id":2,"name":"Scan","type":"pdf","url":null,"tags":[]}]},
    {"id":1,"name":"Sea","parentId":null,"isPublic":true,"links":[{"name":"Open","url":"https://open.example/","importDate":null}]}],
  "pinnedLinks":[{"id":1,"name":"Tides","url":"https://sea.example/"}]}"#;

const XBEL: &str = r#"<?xml version="1.0"?><!DOCTYPE xbel PUBLIC "+//IDN python.org//DTD XML Bookmark Exchange Language 1.0//EN//XML" "xbel.dtd">
<xbel version="1.0"><!--- highestId :4: --><title>All</title><folder><title>Sea</title><separator/><folder><title>Deep</title>
  <bookmark href="https://sea.example/" added="2020-09-13T12:26:40Z" tags="long read"><title>Tides</title>
    <info><metadata owner="x"><title>No</title></metadata></info><desc><![CDATA[Mine]]></desc></bookmark>
  </folder><alias ref="x"/></folder><bookmark href="https://b.example/"/></xbel>"#;

const WALLABAG_XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?><result><entry><is_archived>0</is_archived>
  <user_name><![CDATA[wallabag]]></user_name><tags><entry><![CDATA[long read]]></entry></tags><is_public>true</is_public>
  <title><![CDATA[Tides]]></title><url><![CDATA[https://sea.example/]]></url><content><![CDATA[<title>No</title></content>]]></content>
  <created_at><![CDATA[2020-09-13T14:26:40+02:00]]></created_at><headers><entry><![CDATA[nginx]]></entry></headers>
  <annotations><entry><text><![CDATA[Mine]]></text><created_at>2024-01-01</created_at></entry></annotations></entry></result>"#;

#[test]
fn backups_keep_their_notes_folders_and_first_times() {
    let tides = "Tides|Mine|long read|Sea/Deep|1600000000";
    assert_eq!(described(KARAKEEP), [tides]);
    assert_eq!(described(LINKWARDEN), [tides, "Open|||Sea|"]);
    assert_eq!(described(XBEL), [tides, "||||"]);
}

#[test]
fn each_format_of_a_manager_is_known() {
    let (noted, bare) = ("Tides|Mine|long read||1600000000", "Tides||long read||1600000000");
    for (file, expected) in [
        (WALLABAG_XML, noted),
        (
            r#"{"page":1,"_embedded":{"items":[{"is_archived":0,"is_starred":0,"user_name":"wallabag","user_id":1,"tags":[{"label":"long read"}],
                "is_public":true,"title":"Tides","url":"https://sea.example/","created_at":"2020-09-13T14:26:40+0200","annotations":[{"text":"Mine"}]}]}}"#,
            noted,
        ),
        (
            "Title;URL;Content;Tags;\"MIME Type\";Language;\"Creation date\"\nT;https://a.example/;;;;;\"03/04/2006 00:00:00\"\n",
            "T||||1144022400",
        ),
        (
            "url,title,created,labels,is_archived,is_marked,type\r\nhttps://a.example/,T,,null,false,false,article\r\n",
            "T||||",
        ),
        (&netscape(r#"<DT><A HREF="https://a.example/" TAGS="a&#44; b,c">T</A>"#), "T||a, b+c||"),
        (
            &netscape(
                r#"<DT><A HREF="https://a.example/" PRIVATE="1" TAGS="a,linkding:archived">T</A><DD>[linkding-notes]N[/linkding-notes]"#,
            ),
            "T|N|a||",
        ),
        (
            r#"{"results":[{"url":"https://a.example/","description":"D","notes":"N","shared":false,"tag_names":["a"]}]}"#,
            "|D\nN|a||",
        ),
        (
            "id,title,note,excerpt,url,tags,created,cover,highlights,favorite\n1,T,N,E,https://a.example/,,,,Highlight:H,false\n",
            "T|N\nHighlight:H|||",
        ),
        (
            &netscape(
                "<DT><A HREF=\"https://a.example/\">T</A>\n<DD>N\n<DD><blockquote COLOR=\"red\">H</blockquote>",
            ),
            "T|N\nH|||",
        ),
        ("https://a.example/?a,b\r\nhttps://a.example/", "||||"),
        (
            "user_id,url,visibility,check_disabled,tags,lists\n1,https://a.example/,2,,a b,\"L,M\"\n",
            "||a b|L|",
        ),
        (
            r#"{"data":[{"user_id":1,"url":"https://a.example/","visibility":1,"check_disabled":false,"tags":[{"name":"a"}]}]}"#,
            "||a||",
        ),
        (
            "Title,Author,URL,Tags,In Queue,Last Interaction Date\nTides,A,https://sea.example/,long read,True,2020-09-13 12:26:40\n",
            bare,
        ),
        (
            r#"[{"title":"Tides","description":"Mine","url":"https://sea.example/","labels":["long read"],"savedAt":"2020-09-13T12:26:40.000Z"}]"#,
            noted,
        ),
        (
            r#"[{"links":[{"url":"https://in.example/","title":"No"}],"title":"T","url":"https://a.example/"}]"#,
            "T||||",
        ),
        (r#"[{"links":[{"url":"https://a.example/","title":"T"}],"name":"F"}]"#, "T|||F|"),
        ("url,visibility,check_disabled\nhttps://a.example/,1.0,\n", "||||"),
        (
            r#"{"collections":[{"links":[{"url":"https://a.example/"}],"name":"C","isPublic":false,"id":1}]}"#,
            "|||C|",
        ),
    ] {
        assert_eq!(described(file)[0], expected, "{file}");
    }
}

#[test]
fn wherever_a_backup_is_cut_it_is_refused() {
    for file in [KARAKEEP, LINKWARDEN, XBEL, WALLABAG_XML] {
        for end in 0..file.len() {
            assert!(try_read(&file[..end], &ReadOptions::default()).is_err(), "{}", &file[..end]);
        }
    }
}

#[test]
fn a_backup_and_its_copies_of_pages_may_be_of_any_size() {
    assert_eq!(described(LINKWARDEN.replace("PAGE", &"word ".repeat(2 << 20))).len(), 2);
    let bookmark =
        format!(r#"{{"content":{{"url":"https://a.example/"}},"note":"{}"}}"#, "n".repeat(1 << 20));
    assert_eq!(posts(format!(r#"{{"bookmarks":[{}]}}"#, vec![bookmark; 10].join(","))).len(), 10);
}

#[test]
fn safaris_history_is_passed_over_however_long() {
    let visits = r#"{"url":"https://seen.example/","time_usec":1600000000000000},"#.repeat(200_000);
    let history = format!(
        r#"{{"metadata":{{"browser_name":"Safari","data_type":"history"}},"history":[{visits}{{}}]}}"#
    );
    let bookmarks = netscape("<DT><A HREF=\"https://a.example/\">T</A>");
    let files = [
        ("Bookmarks.html", bookmarks.as_bytes()),
        ("Verlauf.json", history.as_bytes()),
        ("Passwords.csv", b"Title,URL,Username,Password\nB,https://bank.example/,ada,x\n"),
    ];
    assert_eq!(described(zip(&files)), ["T||||"]);
    assert_eq!(links_in_folder(&files), ["https://a.example/"]);
    assert_refused(history, "a browser's history");
}

#[test]
fn readecks_copies_of_pages_are_no_bookmarks() {
    let files: [(&str, &[u8]); 3] = [
        ("bookmarks/u/info.json", br#"{"UID":"u","UserID":1,"URL":"https://a.example/","InitialURL":"","Links":[{"url":"https://in.example/"}]}"#),
        ("bookmarks/u/container/index.html", b"<dl><dt><a href='https://in.example/'>In</a></dl>"),
        ("data.json", br#"{"Bookmarks":[{"UID":"u","UserID":1}]}"#),
    ];
    assert_eq!(posts(zip(&files)).len(), 1);
    assert_eq!(links_in_folder(&files), ["https://a.example/"]);
}

fn links_in_folder(files: &[(&str, &[u8])]) -> Vec<String> {
    let (folder, mut links) = (tempfile::tempdir().unwrap(), Vec::new());
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    read_path(folder.path(), &ReadOptions::default(), |record| links.push(record.post.link)).unwrap();
    links
}

#[test]
fn parquet_is_read_in_every_common_codec() {
    for codec in ["snappy", "gzip(6)", "zstd(3)", "brotli(1)", "lz4", "lz4_raw"] {
        let schema = parse_message_type("message m { required binary url (UTF8); }").unwrap();
        let properties =
            WriterProperties::builder().set_compression(codec.parse::<Compression>().unwrap()).build();
        let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into()).unwrap();
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<ByteArrayType>()
            .write_batch(&[b"http://a.example/\xff".to_vec().into()], None, None)
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
        assert_eq!(posts(writer.into_inner().unwrap())[0].link, "http://a.example/\u{fffd}", "{codec}");
    }
}
