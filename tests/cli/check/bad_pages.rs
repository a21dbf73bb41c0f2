//! A page that is too large, broken or not HTML costs only itself.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn only_the_start_of_a_huge_or_broken_page_is_read_and_nothing_of_a_file() {
    // Five gigabytes once it is unpacked.
    let bomb = [gzip(b"<title>A bomb</title>"), gzip(&vec![b' '; 1 << 20]).repeat(5000)].concat();
    let head =
        |kind: &str| format!("HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: 9000000000\r\n\r\n");
    let mock = site(move |hit| match hit.route() {
        "/bomb" => reply(200, &[("Content-Encoding", "gzip")], &bomb),
        "/huge" => Reply::Raw((head("text/html") + "<title>Huge</title>" + &" ".repeat(5 << 20)).into()),
        "/cut" => Reply::Raw((head("text/html") + "<title>Cut off</title><p>The start").into()),
        "/nested" => html(format!("<title>Nested</title>{}deep", "<div>".repeat(20_000))),
        "/paper" => Reply::Raw((head("application/pdf") + "<title>Not read</title>").into()),
        "/unlabelled" => reply(200, &[], b"\x89PNG\0\0<title>Not read</title>"),
        _ => article(hit),
    });
    let sandbox = library(&links(&mock, "/bomb /huge /cut /nested /paper /unlabelled /last"));
    sandbox.ok("check");
    assert_eq!(reported(&sandbox, "state"), ["ok"; 7]);
    assert_eq!(reported(&sandbox, "title"), ["A bomb", "Huge", "Cut off", "Nested", "", "", "Kiln /last"]);
}

#[test]
fn a_robots_txt_that_is_cut_off_allows_nothing() {
    let mock =
        Mock::start(|_| Reply::Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-agent: *\n".into()));
    let sandbox = library(&links(&mock, "/a /b"));
    sandbox.ok("check");
    assert_eq!(reported(&sandbox, "state"), ["unreachable"; 2]);
    assert_eq!(mock.paths(), ["/robots.txt"]);
}
