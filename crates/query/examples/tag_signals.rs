//! Prints the signals of every tag that is considered for every untagged post, for `benches/untagged.py fit`.
//!
//! `tag_signals STORE`: a line of JSON with the signals' names, and then one of user, link, tag and values for each.

use std::error::Error;
use std::io::Write;

use serde_json::json;
use tagcube_recommender::untagged::{SIGNALS, TagScorer};
use tagcube_recommender::{Index, Profile, Settings, Suggester};
use tagcube_store::Store;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: tag_signals STORE")?;
    let store = Store::open_existing(path.as_ref())?.ok_or("there is no store")?;
    let index = Index::of_store(&store, &Settings::default(), jiff::Timestamp::now().as_second())?;
    let (others, snapshot) = (Suggester::new(&index, &"blend".parse()?), store.snapshot()?);
    let mut out = std::io::BufWriter::new(std::io::stdout());
    writeln!(out, "{}", json!(SIGNALS.map(|(name, _)| name)))?;
    for account in snapshot.accounts()? {
        let posts = snapshot.own_posts(account.id)?;
        let tagger = TagScorer::new(&Vec::from_iter(&posts), &Profile::default(), &others);
        for post in posts.iter().filter(|post| post.tags.is_empty()) {
            for (tag, signals) in tagger.signals(&account.source, post) {
                writeln!(out, "{}", json!([account.name, post.link, tag, signals]))?;
            }
        }
    }
    Ok(out.flush()?)
}
