//! Compressed files and archives.

use crate::support::{assert_refused, brief, gzip, records, zip};

const A: &[u8] = b"url\nhttp://a.example/\n";
const B: &[u8] = b"<posts><post href='http://b.example/'/></posts>";

#[test]
fn layers_are_known_by_content() {
    let in_two_members = [gzip(&A[..9]), gzip(&A[9..])].concat();
    for file in
        [gzip(A), in_two_members, zip(&[("a", A)]), gzip(zip(&[("in.zip", &zip(&[("a", &gzip(A))]))]))]
    {
        assert_eq!(records(file), records(A));
    }
}

#[test]
fn litter_and_other_files_are_passed_over() {
    let archive = zip(&[
        ("export/b.xml", B),
        ("export/a.csv", A),
        ("export/README", b"Links\nare in a.csv, and more\n"),
        ("export/History.json", br#"{"history": []}"#),
        ("export/Passwords.csv", b"URL,Username,Password\nhttp://bank.example/,ada,x\n"),
        ("export/.DS_Store", A),
        ("__MACOSX/export/a.csv", A),
    ]);
    assert_eq!(brief(&records(archive)), ["- - http://a.example/ - -", "- - http://b.example/ - -"]);
}

#[test]
fn an_archive_with_nothing_to_import_is_no_success() {
    assert_refused(zip(&[("notes.txt", b"Hello")]), "no bookmark export or data set in it");
    assert_refused(zip(&[("[Content_Types].xml", b"<Types/>")]), "a workbook");
}

#[test]
fn damage_is_refused_and_named() {
    let (packed, archive) = (gzip(A), zip(&[("a.csv", A)]));
    assert_refused(&packed[..packed.len() - 4], "file: line 3: ");
    assert_refused(&archive[..archive.len() - 9], "the zip file is cut off");
    assert_refused(zip(&[("b.xml", &B[..20])]), "file/b.xml: line 1: ");
    assert_refused(b"PAR1 and no more", "the Parquet file is cut off");
}
