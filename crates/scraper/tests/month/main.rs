//! Harvester and scraper, left running side by side for days on a simulated clock.
#![allow(clippy::unwrap_used)]

mod clock;
mod site;

use std::sync::Arc;
use std::time::Duration;

use tagcube_gate::{Budget, Crawl, Gate};
use tagcube_harvester::Harvester;
use tagcube_scraper::{Backlog, Scraper};
use tagcube_sites::Source;

use crate::clock::Simulated;
use crate::site::{DELAY, MAX_BACKOFF, NAMES, Site};

const HOUR: Duration = Duration::from_secs(3600);

/// The process's resident memory in kilobytes, where the system tells it.
fn memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

/// Runs a crawl, and checks the rules that must hold for any duration. Returns the totals, and the memory used at
/// each hour. `clock_error` gives how far ahead the system clock is from each hour on.
fn crawl_for(span: Duration, clock_error: fn(usize) -> Duration) -> (Backlog, Vec<Option<u64>>) {
    let (folder, clock) = (tempfile::tempdir().unwrap(), Arc::new(Simulated::default()));
    let mut crawl = Crawl::open(folder.path(), "mailto:ops@example.org").unwrap();
    (crawl.clock, crawl.budget) = (clock.clone(), Budget::new(Some(span), None));
    let url: url::Url = "http://bookmarks.example".parse().unwrap();
    let site = Site { clock: clock.clone(), books: Arc::default() };
    let mut source = Source::at("s", "html", url).unwrap();
    (source.site.delay, source.site.max_backoff) = (DELAY, MAX_BACKOFF);
    let gate = Gate::with_transport(&crawl, source.site.clone(), Box::new(site.clone()));

    let mut sizes = Vec::new();
    let harvest = async {
        while !crawl.is_over() {
            assert_eq!(Harvester::new(&gate, &source, &|_| {}).pass().await.unwrap().failed, 0);
            crawl.sleep(HOUR / 2).await;
        }
    };
    let mut scraper = Scraper::new(&gate, &source, &|_| {});
    scraper.watch = true;
    let scrape = async { scraper.run().await.unwrap() };
    let measure = async {
        while !crawl.is_over() {
            crawl.sleep(HOUR).await;
            sizes.push(memory());
            *clock.error.lock().unwrap() = clock_error(sizes.len());
        }
    };
    let (_, scrape, _) = clock.run(async { tokio::join!(harvest, scrape, measure) });

    let books = site.books.lock().unwrap();
    let used = books.calm_requests as f64 * DELAY.as_secs_f64() / books.calm_time.as_secs_f64();
    println!(
        "{} requests, {} refused, {} early; {:.1}% used outside backoff",
        books.requests,
        books.refused,
        books.early,
        100.0 * used
    );
    assert!(books.refused > 0 && scrape.failed == 0);
    assert_eq!(books.early, 0);
    assert!(used >= 0.95);
    assert!(books.oldest_robots <= 24 * HOUR);
    (Backlog::of(&crawl.db, &source, crawl.now()).unwrap(), sizes)
}

#[test]
fn two_days_with_a_short_and_a_long_spell_of_503() {
    assert!(crawl_for(48 * HOUR, |_| Duration::ZERO).0.read > 150);
}

#[test]
fn a_clock_that_jumps_a_year_ahead_and_back_neither_hurries_nor_stalls_a_crawl() {
    let error = |hour| if (3..6).contains(&hour) { 365 * 24 * HOUR } else { Duration::ZERO };
    // An hour is enough for five profiles.
    assert!(crawl_for(16 * HOUR, error).0.read > 50);
}

#[test]
#[ignore = "100,000 requests take minutes in a debug build"]
fn a_month_of_6000_names_in_flat_memory() {
    let (backlog, sizes) = crawl_for(30 * 24 * HOUR, |_| Duration::ZERO);
    let peak =
        |days: std::ops::Range<usize>| sizes[days.start * 24..days.end * 24].iter().flatten().max().copied();
    let (early, late) = (peak(0..10), peak(20..30));
    println!(
        "{} names, {} profiles; {early:?} kB in the first ten days, {late:?} in the last",
        backlog.names, backlog.read
    );
    assert_eq!(backlog.names, NAMES);
    assert!(backlog.read >= 3300);
    // Memory may grow with the 3,000 extra names and with SQLite's cache, but not with the number of requests.
    assert!(early.zip(late).is_none_or(|(early, late)| late < early + 4096));
}
