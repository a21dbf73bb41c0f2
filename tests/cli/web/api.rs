//! The JSON API: the command line's answers, and limits on what may be asked.

use std::io::{ErrorKind, Write};
use std::net::TcpStream;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::client::Served;
use super::club;

#[test]
fn tags_and_links_come_with_their_counts() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    let ferns =
        |users| json!({"link": "http://ferns.example/", "title": "Ferns of the north", "users": users});
    let found = server.ok("/api/search?q=fern").json();
    assert_eq!((&found["users"], &found["tags"], &found["total"]), (&json!([]), &json!([]), &json!(1)));
    ["link", "title", "users"].iter().for_each(|field| assert_eq!(found["links"][0][field], ferns(2)[field]));
    assert_eq!(
        server.ok("/api/tag?name=botany&n=1").json(),
        json!({"tag": "botany", "users": 1, "links": 2, "best_links": [ferns(1)], "best_users": [{"user": "bob", "links": 2}]})
    );
    let older = &server.ok("/api/link?name=http://ferns.example/&n=1&page=2").json()["posts"][0];
    assert_eq!([&older["user"], &older["time"]], ["ann", "2006-01-10T00:00:00Z"]);
}

#[test]
fn what_is_wrong_or_too_much_is_refused_with_its_cause() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    for (path, status, cause) in [
        ("recommend", 400, "`user`"),
        ("recommend?user=ann&tags=wind", 400, "one of"),
        ("recommend?user=ann&n=201", 400, "1 to 200"),
        ("recommend?user=ann&n=-1", 400, "1 to 200"),
        ("recommend?user=ann&rankr=uth", 400, "`rankr`"),
        ("recommend?user=ann&ranker=utx", 400, "unknown ranker"),
        ("recommend?user=ann&ranker=ease", 400, "too long"),
        ("recommend?user=ann&ranker=hyper:evolve=cut", 400, "too long"),
        ("recommend?user=ann&since=soon", 400, "7d"),
        ("recommend?tags=wind,zebra", 404, "`zebra`"),
        ("recommend?user=%FF", 404, "no user"),
        ("similar?kind=tag&name=wind&space=tag", 400, "link or user"),
        ("similar?kind=user&name=ann&for=bob", 400, "kind=tag"),
        ("suggest-tags?link=a&ranker=FolkRank", 400, "too long"),
        ("nothing", 404, "nothing at this address"),
    ] {
        let answer = server.get(&format!("/api/{path}"));
        assert!(
            answer.status == status && answer.json()["error"].as_str().unwrap().contains(cause),
            "{path}: {answer:?}"
        );
    }
    assert_eq!(server.get("/api/recommend?user=anne").json()["nearest"][0], "ann");
    assert_eq!(server.send("DELETE /api/posts?user=ann HTTP/1.1\r\nHost: localhost", b"").status, 405);
}

#[test]
fn uploads_are_capped_before_and_after_unpacking() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    let post = |body: &[u8]| server.post("/api/recommend", "application/octet-stream", body);
    let announced =
        server.send("POST /api/recommend HTTP/1.1\r\nHost: localhost\r\nContent-Length: 40000000", b"");
    assert!(announced.status == 413 && announced.body.contains("32 MiB"), "{announced:?}");

    let tags: Vec<String> = (0..5000).map(|tag| format!("t{tag}")).collect();
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    write!(packed, "url,tags\n{}", format!("http://a.example/,\"{}\"\n", tags.join(",")).repeat(101))
        .unwrap();
    let crowded = post(&packed.finish().unwrap());
    assert!(crowded.status == 413 && crowded.body.contains("500,000"), "{crowded:?}");

    for (body, cause) in
        [(&b""[..], "empty"), (b"Dear diary", "a known kind"), (b"url,tags\n", "no bookmark")]
    {
        let answer = post(body);
        assert!(answer.status == 422 && answer.body.contains(cause), "{answer:?}");
    }
}

#[test]
fn stalled_uploads_hold_up_no_other() {
    let sandbox = club();
    let server = Served::start(&sandbox, "");
    let stall = |_| {
        let mut stream = TcpStream::connect(("127.0.0.1", server.port())).unwrap();
        let head = "POST /api/recommend HTTP/1.1\r\nHost: localhost\r\nContent-Length: 30000000";
        write!(stream, "{head}\r\n\r\nurl,tags\n").unwrap();
        stream
    };
    let stalled: Vec<TcpStream> = (0..20).map(stall).collect();
    assert_eq!(
        server.post("/api/recommend", "text/csv", b"url,tags\nhttp://moss.example/,botany\n").status,
        200
    );
    // It did not have to wait for them to be cut off: they are still waiting for their answers.
    for stream in stalled {
        stream.set_nonblocking(true).unwrap();
        assert_eq!(stream.peek(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}
