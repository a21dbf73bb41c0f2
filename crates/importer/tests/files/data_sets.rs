//! Research data in its published layout, with made-up rows.

use tagcube_importer::{ReadOptions, read_path};

use crate::support::{assert_refused, brief, records, zip};

/// The files in a folder `set`, after checking that they read the same from a zip.
fn read_folder(files: &[(&str, &[u8])]) -> Vec<String> {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("set");
    std::fs::create_dir(&folder).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes).unwrap());
    let archive = root.path().join("set.zip");
    std::fs::write(&archive, zip(files)).unwrap();
    let [plain, zipped] = [folder, archive].map(|path| {
        let mut records = Vec::new();
        read_path(&path, &ReadOptions::default(), |record| records.push(record)).unwrap();
        records
    });
    assert_eq!(plain, zipped);
    let titled =
        brief(&plain).into_iter().zip(&plain).map(|(line, record)| format!("{line} [{}]", record.post.title));
    titled.collect()
}

#[test]
fn hetrec_lastfm_joins_names_in_two_encodings() {
    let read = read_folder(&[
        ("artists.dat", "id\tname\turl\tpictureURL\n5\t\"Odd\" Zoë\thttp://music.example/zoe\t\n".as_bytes()),
        ("tags.dat", b"tagID\ttagValue\r\n1\tchanson fran\xe7aise\r\n"),
        (
            "user_taggedartists.dat",
            b"userID\tartistID\ttagID\tday\tmonth\tyear\n2\t5\t1\t1\t4\t2009\n2\t6\t9\t2\t4\t2009\n",
        ),
        ("user_artists.dat", b"userID\tartistID\tweight\n3\t5\t100\n"),
        ("readme.txt", b"About"),
    ]);
    assert_eq!(
        read,
        [
            "set 2 http://music.example/zoe chanson française 1238544000 [\"Odd\" Zoë]",
            "set 2 6 9 1238630400 []"
        ]
    );
}

#[test]
fn hetrec_delicious_is_read_once_from_its_file_of_milliseconds() {
    let read = read_folder(&[
        ("bookmarks.dat", b"id\tmd5\ttitle\turl\tmd5Principal\turlPrincipal\n7\t0\tLooms\thttp://a.example/x\t0\ta.example\n"),
        ("tags.dat", b"id\tvalue\n1\thistory\n"),
        ("bookmark_tags.dat", b"bookmarkID\ttagID\ttagWeight\n7\t1\t3\n"),
        ("user_taggedbookmarks.dat", b"userID\tbookmarkID\ttagID\tday\tmonth\tyear\n8\t7\t1\t8\t11\t2010\n"),
        ("user_taggedbookmarks-timestamps.dat", b"userID\tbookmarkID\ttagID\ttimestamp\n8\t7\t1\t1289255362000\n"),
    ]);
    assert_eq!(read, ["set 8 http://a.example/x history 1289255362 [Looms]"]);
}

#[test]
fn hetrec_movielens_has_its_time_in_six_columns() {
    let header =
        "userID\tmovieID\ttagID\tdate_day\tdate_month\tdate_year\tdate_hour\tdate_minute\tdate_second";
    let read = read_folder(&[
        ("movies.dat", b"id\ttitle\timdbID\n3\tL'\xe9t\xe9\t0\n"),
        ("user_taggedmovies.dat", format!("{header}\n4\t3\t1\t25\t4\t2006\t8\t43\t2\n").as_bytes()),
    ]);
    assert_eq!(read, ["set 4 3 1 1145954582 [L'été]"]);
}

#[test]
fn movielens_takes_titles_and_leaves_ratings() {
    let read = read_folder(&[
        ("movies.csv", b"movieId,title,genres\n3,\"Heist, The (1999)\",Crime\n"),
        ("ratings.csv", b"userId,movieId,rating,timestamp\n9,3,4.0,1\n"),
        ("tags.csv", b"userId,movieId,tag,timestamp\n4,3,\"slow, then fast\",1138537770\n"),
    ]);
    assert_eq!(read, ["set 4 3 slow, then fast 1138537770 [Heist, The (1999)]"]);
}

#[test]
fn citeulike_has_a_line_for_each_user_and_counts_its_titles_from_one() {
    let read = read_folder(&[
        ("users.dat", b"2 0 1\n0\n1 1\n"),
        ("raw-data.csv", b"\"doc.id\",\"title\",\"citeulike.id\",\"raw.title\"\n1,\"looms\",42,\"Looms\"\n2,\"t\",43,\"Th\xe9\"\n"),
        ("citations.dat", b"1 1\n1 0\n"),
        ("tags.dat", b"link\nitem\n"),
    ]);
    assert_eq!(read, ["set 0 0 - - [Looms]", "set 0 1 - - [Thé]", "set 2 1 - - [Thé]"]);
    assert_refused(
        zip(&[("users.dat", b"1 5\r3 1 2")]),
        "line 2: the line is not a count followed by that many items",
    );
}

#[test]
fn tagrec_rows_have_no_header() {
    let read = read_folder(&[("train.txt", b"\"0\";\"12\";\"828441691\";\"link,web 2.0\";\"\"\n")]);
    assert_eq!(read, ["set 0 12 link+web 2.0 828441691 []"]);
}

#[test]
fn plain_ids_belong_to_their_folder_and_addresses_to_nobody() {
    assert_eq!(read_folder(&[("a.csv", b"user,item\n1.0,2.0\n")]), ["set 1 2 - - []"]);
    let mixed = records("user,item\n1,n/a\n1,www.a.example\n2,http://b.example/\n");
    assert_eq!(brief(&mixed), ["- 1 www.a.example - -", "- 2 http://b.example/ - -"]);
}
