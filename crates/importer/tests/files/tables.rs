//! Tables as people save them.

use tagcube_importer::{DateOrder, ReadOptions, Separator};

use crate::support::{assert_refused, brief, posts, records, try_read};

const CLEAN: &str = "user,link,title,tags,time\n\
    ada,http://a.example/,\"Café, \"\"open\"\"\nall night\",\"x,two words\",2006-04-25 08:43:00\n\
    bob,http://b.example/,B,y,2006-05-03 00:00:00\n";

fn with_columns(columns: &str) -> ReadOptions {
    ReadOptions { columns: columns.parse().unwrap(), ..ReadOptions::default() }
}

#[test]
fn the_clean_table() {
    let read = records(CLEAN);
    assert_eq!(
        brief(&read),
        ["- ada http://a.example/ x+two words 1145954580", "- bob http://b.example/ y 1146614400"]
    );
    assert_eq!((read[0].post.title.as_str(), read[0].post.private), ("Café, \"open\"\nall night", false));
}

#[test]
fn comments_are_a_count_only_beside_points() {
    let read = |table: &str, columns: &str| {
        let options = if columns.is_empty() { ReadOptions::default() } else { with_columns(columns) };
        let post = try_read(table, &options).unwrap().remove(0).post;
        let story = post.story.unwrap_or_default();
        format!("{:?} {:?} {:?} {}", story.points, story.comments, story.discussion(), post.note)
    };
    for (header, row, columns, expected) in [
        (
            "points,comments,discussion",
            "12.0,3,http://t.example/1",
            "",
            "Some(12) Some(3) Some(\"http://t.example/1\") ",
        ),
        ("points,comments", "\"1,204\",1.204", "", "Some(1204) Some(1204) None "),
        ("points,comments", "1.23E+02,1 204", "", "Some(123) Some(1204) None "),
        ("points,comments", "1.2k,ok", "", "Some(1200) None None ok"),
        ("points,comments", "１２０４,ok", "", "Some(1204) None None ok"),
        ("points,comments", "1\u{202f}204,ok", "", "Some(1204) None None ok"),
        ("points,comments", "1.5,2", "", "None Some(2) None "),
        ("comments,description", "3,Other", "", "None None None 3"),
        ("points,comments,description", "-1,Worth a look,Other", "", "Some(-1) None None Worth a look"),
        ("points,comments,discussion", ",,javascript:alert(1)", "", "None None None "),
        ("points,comments", "7,3", "points=", "None None None 3"),
        ("score,replies,note", "7,3,Mine", "points=score,comments=replies", "Some(7) Some(3) None Mine"),
        ("replies,note", "3,Mine", "comments=replies", "None None None 3"),
    ] {
        assert_eq!(read(&format!("link,{header}\nhttp://a.example/,{row}\n"), columns), expected, "{header}");
    }
    let json = r#"[{"url": "http://a.example/", "points": 5, "num_comments": 0}]"#;
    assert_eq!(read(json, ""), "Some(5) Some(0) None ");
    let warned = crate::support::warnings("link,points\nhttp://a.example/,many\nhttp://b.example/,\n");
    assert!(warned.ends_with("kept without points (1)"), "{warned}");
}

#[test]
fn saved_in_other_ways_it_reads_the_same() {
    let delimited = |mark: &str| {
        CLEAN
            .replace(", ", "\u{1}")
            .replace("x,", "\u{2}")
            .replace(',', mark)
            .replace('\u{1}', ", ")
            .replace('\u{2}', "x,")
    };
    let dated =
        |first, second| CLEAN.replace("2006-04-25 08:43:00", first).replace("2006-05-03 00:00:00", second);
    for file in [
        delimited(";"),
        delimited("\t"),
        format!("sep=;\n{}", delimited(";")),
        CLEAN.replace("user,link,title,tags,time", "User Name, URL ,TITLE,Tags,Date (UTC)"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        format!("Links,,,,\nExported by us; see http://c.example/\n,,,,\n\n{CLEAN}\n,,,,\n"),
        format!("{CLEAN}Total,,,,2\n"),
        CLEAN.replace("bob", "user,link,title,tags,time\n bob\u{a0}"),
        CLEAN.trim_end().into(),
        CLEAN
            .replace("/,\"", "/, \"")
            .replace("\",\"x", "\",  \"x")
            .replace("bob,http://b.example/", "bob, \"http://b.example/\""),
        CLEAN.replace("bob,", &format!("bob,{}", " ".repeat(100_000))),
        CLEAN.replace("tags", "Tag(s)"),
        CLEAN.replace("x,two", "x|two"),
        CLEAN.replace("x,two words", "['x', 'two words']"),
        CLEAN.replace("time", "date,time").replace("25 ", "25,").replace("03 ", "03,"),
        dated("25/04/2006 08:43", "03/05/2006"),
        dated("4/25/06 8:43 AM", "5/3/06"),
        dated("25.04.2006 08:43", "3 May 2006"),
        dated("38832.3631944444", "38840"),
    ] {
        assert_eq!(try_read(&file, &ReadOptions::default()), Ok(records(CLEAN)), "{file}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{}", delimited("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(records(utf16), records(CLEAN));
}

#[test]
fn another_encoding_is_refused_until_it_is_named() {
    let file = b"url,title\nhttp://a.example/,A\nhttp://b.example/,caf\xe9\n";
    assert_refused(file, "line 3: the text is not valid UTF-8");
    let options =
        ReadOptions { encoding: tagcube_posts::encoding_named("windows-1252"), ..ReadOptions::default() };
    assert_eq!(try_read(file, &options).unwrap()[1].post.title, "café");
}

#[test]
fn day_and_month_come_from_the_whole_column_or_from_the_user() {
    let file = "url,date\nhttp://a.example/,03/04/2006\n";
    let (april_3, march_4) = (Some(1_144_022_400), Some(1_141_430_400));
    assert_refused(file, "line 2: in `03/04/2006` either the day or the month");
    assert_eq!(posts(format!("{file}http://b.example/,25/04/2006\n"))[0].time, april_3);
    assert_eq!(posts(format!("{file}http://b.example/,04/25/2006\n"))[0].time, march_4);
    let options = ReadOptions { date_order: Some(DateOrder::DayFirst), ..ReadOptions::default() };
    assert_eq!(try_read(file, &options).unwrap()[0].post.time, april_3);
    assert_refused(
        format!("{file}http://b.example/,25/04/2006\nhttp://c.example/,04/25/2006\n"),
        "line 4: `04/25/2006`",
    );
}

#[test]
fn a_column_of_unknown_times_is_refused_unless_it_is_left_out() {
    let file = "url,time\nhttp://a.example/,25 avril 2006\n";
    assert_refused(file, "line 2: `25 avril 2006` is not a time");
    assert_eq!(try_read(file, &with_columns("time=")).unwrap()[0].post.time, None);
}

#[test]
fn lists_without_commas_are_split_at_spaces_unless_the_user_says() {
    let file = "url,tags\nhttp://a.example/,machine learning\n";
    assert_eq!(posts(file)[0].tags, ["machine", "learning"]);
    let options = ReadOptions { tag_separator: Some(Separator::Comma), ..ReadOptions::default() };
    assert_eq!(try_read(file, &options).unwrap()[0].post.tags, ["machine learning"]);
    assert_eq!(posts("url,Tag 1,Tag 2,Tag 3\nhttp://a.example/,a b,,c\n")[0].tags, ["a b", "c"]);
}

#[test]
fn columns_are_mapped_by_name_or_by_position() {
    for (file, columns) in [
        ("who,page,word\nada,http://a.example/,x\n", "user=who,link=Page,tag=word"),
        ("who,page,word\nada,http://a.example/,x\n", "user=1,link=2,tag=3"),
        ("x\t9\tada\thttp://a.example/\n", "tag,-,user,link"),
        ("A title\nada;http://a.example/;x\n", "user,link,tag"),
        ("ada http://a.example/ x\n", "user,link,tag"),
    ] {
        let read = try_read(file, &with_columns(columns)).unwrap();
        assert_eq!(brief(&read), ["- ada http://a.example/ x -"], "{file}");
    }
    let links = try_read("http://a.example/\nhttp://b.example/a,b\n", &with_columns("link=1")).unwrap();
    assert_eq!(links[1].post.link, "http://b.example/a,b");
    assert!(try_read(CLEAN, &with_columns("link=page")).unwrap_err().contains("no column `page`"));
}

#[test]
fn a_broken_table_is_refused_with_its_line() {
    let start = "user,link,title\n\nada,http://a.example/,\"two\nlines\"\n";
    for (end, expected) in [
        ("bob,http://b.example/,\"never closed\nmore\n", "line 5: a quote opens"),
        ("bob,http://b.exa", "line 5: the file stops after 2 of 3 cells"),
        ("bob,http://b.example/,one, two\n", "line 5: the row has 4 cells"),
        ("bob,http://b.example/,\"see\nhttp://c.example/ and\n", "line 5: a quote opens"),
    ] {
        let file = format!("{start}{end}");
        assert_refused(&file, expected);
        assert_refused(file.replace('\n', "\r\n"), expected);
    }
}

#[test]
fn a_row_without_a_user_is_nobodys() {
    assert_eq!(
        brief(&records("user,url\nada,http://a.example/\n,http://b.example/\n")),
        ["- ada http://a.example/ - -"]
    );
}

#[test]
fn a_password_export_is_not_taken_for_bookmarks() {
    assert_refused(
        "Title,URL,Username,Password,Notes\nBank,https://bank.example/,ada,hunter2,PIN\n",
        "password column",
    );
}

#[test]
fn a_column_of_years_is_not_seconds_of_1970() {
    let times = |cells: [&str; 2]| -> Vec<_> {
        let file = format!("url,date\nhttp://a.example/,{}\nhttp://b.example/,{}\n", cells[0], cells[1]);
        posts(file).iter().map(|post| post.time).collect()
    };
    assert_eq!(times(["2006", ""]), [Some(1_136_073_600), None]);
    assert_eq!(times(["2006", "7"]), [Some(2006), Some(7)]);
}

#[test]
fn a_blank_under_shared_is_private_in_json_as_in_a_table() {
    let table = "user,url,shared\nada,http://a.example/,\n";
    let json = r#"{"user": "ada", "url": "http://a.example/", "shared": null}"#;
    assert!(posts(table)[0].private && posts(json)[0].private);
}
