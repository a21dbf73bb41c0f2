//! Actions on `/today` while another process holds the store.

use std::io::Write;
use std::net::TcpStream;

use super::client::Served;
use super::keys::Key;
use super::sessions::Browser;
use crate::inbox::{links, reader};

#[test]
fn actions_wait_for_an_import_in_order_even_if_the_browser_hangs_up_and_hold_up_no_reader() {
    let sandbox = reader(20);
    let key = Key::new(&sandbox, "me");
    let server = Served::start(&sandbox, "").with(&key.bearer);
    let (ids, list) = (server.ok("/today").attributes("#inbox li", "id"), links(&sandbox, "today"));
    let import = rusqlite::Connection::open(sandbox.path("tagcube-data/store.db")).unwrap();
    import.execute_batch("BEGIN IMMEDIATE").unwrap();

    // More than the server has workers. The last takes the first back.
    for (id, action) in ids[..9].iter().map(|id| (id, "save")).chain([(&ids[0], "unsave")]) {
        let (mut click, fields) =
            (TcpStream::connect(("127.0.0.1", server.port())).unwrap(), format!("at={id}&do={action}"));
        let head = format!(
            "POST /today HTTP/1.1\r\nHost: localhost\r\n{}\r\nContent-Length: {}",
            key.bearer,
            fields.len()
        );
        click.write_all(format!("{head}\r\n\r\n{fields}").as_bytes()).unwrap();
        assert!(server.ok("/today").texts(":not([hidden]) > .saved").is_empty());
    }
    assert_eq!(Browser::signed_in(&server, &key.address).post(&server, "/sign-out").status, 303);

    drop(import);
    assert_eq!(server.submit("/today", &format!("at={}&do=dismiss", ids[9]), "").status, 303);
    let saved = sandbox.ok("export --to csv --include-private --user me").out;
    let is_saved = |link: &&String| saved.contains(&format!("{link},"));
    assert_eq!(Vec::from_iter(list.iter().filter(is_saved).cloned()), list[1..9]);
}
