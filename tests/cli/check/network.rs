//! Faults in this machine's own network are never taken for dead links.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::net::TcpSocket;

use super::*;
use crate::crawl::mock::redirect;

/// A port of ours on which nothing listens, and a link to it.
fn refusing_host() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let link = format!("http://{}/kilns", socket.local_addr().unwrap());
    (socket, link)
}

#[test]
fn a_host_that_stays_gone_is_dead_only_if_other_hosts_answered() {
    for stays_online in [true, false] {
        let is_online = Arc::new(AtomicBool::new(true));
        let (answers, (_socket, gone)) = (is_online.clone(), refusing_host());
        let living =
            site(
                move |hit| {
                    if answers.load(Ordering::Relaxed) { article(hit) } else { Reply::Raw(Vec::new()) }
                },
            );
        let sandbox = library(&[vec![gone], links(&living, "/a /b /c")].concat());
        let mut states = Vec::new();
        for _ in 0..4 {
            sandbox.ok("check");
            states.push(reported(&sandbox, "state").remove(0));
            is_online.store(stays_online, Ordering::Relaxed);
            let_days_pass(&sandbox, 2);
        }
        assert_eq!(
            states,
            ["unreachable", "unreachable", "unreachable", if stays_online { "dead" } else { "unreachable" }]
        );
    }
}

#[test]
fn a_captive_portal_kills_nothing_and_gives_no_titles() {
    let portal = site(|_| html("<title>Seaside Inn</title><p>Enjoy your stay."));
    let front_page = format!("{}/", portal.url);
    let interceptions: [Arc<dyn Fn() -> Reply + Send + Sync>; 3] = [
        Arc::new(move || redirect(&front_page)),
        Arc::new(|| html("<title>Seaside Inn</title><p>Enjoy your stay.")),
        Arc::new(|| status(404)),
    ];
    // The portal is there from the start, or only once some pages are known.
    for (intercept, knows_pages) in interceptions.iter().flat_map(|it| [(it, false), (it, true)]) {
        let is_captive = Arc::new(AtomicBool::new(false));
        let hosts = [(); 4].map(|()| {
            let (intercept, is_captive) = (intercept.clone(), is_captive.clone());
            Mock::start(
                move |hit| if is_captive.load(Ordering::Relaxed) { intercept() } else { article(hit) },
            )
        });
        let all = |paths| Vec::from_iter(hosts.iter().flat_map(|host| links(host, paths)));
        let sandbox = library(&all("/2009/known"));
        if knows_pages {
            sandbox.ok("check");
        }
        import(&sandbox, &all("/2009/a /2009/b"), "");
        is_captive.store(true, Ordering::Relaxed);
        assert!(sandbox.exits(75, "check").err.contains("seems to be offline"));
        let (states, titles) = (reported(&sandbox, "state"), reported(&sandbox, "title"));
        assert_eq!(states.iter().filter(|state| *state == "ok").count(), if knows_pages { 4 } else { 0 });
        assert!(!states.contains(&"dead".into()) && !titles.contains(&"Seaside Inn".into()), "{states:?}");

        is_captive.store(false, Ordering::Relaxed);
        sandbox.ok("check");
        assert_eq!(reported(&sandbox, "state"), ["ok"; 12]);
    }
}

#[test]
fn hosts_that_really_answer_alike_are_believed() {
    let hosts = [(); 4].map(|()| {
        site(|hit| if hit.path == "/a" { html("<title>A mirror</title><p>Text.") } else { status(404) })
    });
    let sandbox = library(&Vec::from_iter(hosts.iter().flat_map(|host| links(host, "/a /b"))));
    sandbox.ok("check");
    assert_eq!(reported(&sandbox, "state"), ["ok", "dead"].repeat(4));
}
