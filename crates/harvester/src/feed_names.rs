//! The public names of feeds, whose path or query may be a secret.
//!
//! A name is the feed's host and a keyed hash of its address, as in `blog.example~3f9a1c07be42`. Without the key, which
//! stays in the data folder, nobody can use the name to check a guess at the address.

use tagcube_datadir::{CrawlDb, Select, StateError};
use tagcube_sites::{Person, Source};
use url::{Position, Url};

use crate::roster::Roster;

/// The length of the hash in a name, in hexadecimal digits. Among 10,000 feeds on one host, the chance of any
/// collision is 2 in 10 million.
const CODE_LENGTH: usize = 12;

/// To find a feed's former name, every subset of its first this many query parameters is tried.
const PARAMETERS_TRIED: usize = 8;

/// Names the feeds of one data folder.
pub struct FeedNames([u8; 32]);

impl FeedNames {
    /// Loads the folder's key, if it has one yet.
    pub fn existing(db: &CrawlDb) -> Result<Option<Self>, StateError> {
        Ok(db.read(|db| db.optional_value("SELECT key FROM feed_name_key", []))?.map(Self))
    }

    /// Loads the folder's key. If it has none, stores `new_key`, or else a random key.
    pub fn open(db: &CrawlDb, new_key: Option<[u8; 32]>) -> Result<Self, StateError> {
        if let Some(names) = Self::existing(db)? {
            return Ok(names);
        }
        db.execute(
            "INSERT INTO feed_name_key SELECT coalesce(?, randomblob(32)) WHERE NOT EXISTS (SELECT 1 FROM feed_name_key)",
            [new_key],
        )?;
        Self::open(db, new_key)
    }

    /// The name of the feed at `address`. The scheme and a trailing slash are ignored. An address with no path
    /// and no query is named by its host alone.
    pub fn name(&self, address: &Url) -> String {
        let host = &address[Position::BeforeHost..Position::AfterPort];
        let whole = format!("{}{}", page(address), &address[Position::AfterPath..Position::AfterQuery]);
        if whole == host {
            return whole;
        }
        format!("{host}~{}", &blake3::keyed_hash(&self.0, whole.as_bytes()).to_hex()[..CODE_LENGTH])
    }
}

/// Returns `people` with the names that the roster uses for them. Only feeds are renamed: see
/// [`FeedNames::name`].
pub fn with_public_names(
    db: &CrawlDb,
    source: &Source,
    people: &[Person],
) -> Result<Vec<Person>, StateError> {
    let mut people = people.to_vec();
    if !source.spec.has_secret_addresses {
        return Ok(people);
    }
    let (names, roster, source) = (FeedNames::open(db, None)?, Roster::new(db), source.name());
    for Person { name, address } in &mut people {
        let Some(address) = address else { continue };
        *name = names.name(address);
        if roster.main_name(source, name)?.is_some() {
            continue;
        }
        for former in possible_former_names(address) {
            if roster.is_forgotten(source, &former)? {
                roster.block(source, name)?;
            }
        }
    }
    Ok(people)
}

fn page(address: &Url) -> &str {
    address[Position::BeforeHost..Position::AfterPath].trim_end_matches('/')
}

/// The names that version 3 of crawl.db may have given a feed: its address with some parameters left out. For a
/// feed that was forgotten in that version, only a hash of the name remains, so we must try each.
fn possible_former_names(address: &Url) -> impl Iterator<Item = String> {
    let pairs: Vec<&str> = address.query().map_or(Vec::new(), |query| query.split('&').collect());
    (0..1_usize << pairs.len().min(PARAMETERS_TRIED)).map(move |left_out| {
        let is_kept = |at: usize| at >= PARAMETERS_TRIED || left_out & (1 << at) == 0;
        let kept: Vec<&str> = (0..pairs.len()).filter(|&at| is_kept(at)).map(|at| pairs[at]).collect();
        if kept.is_empty() { page(address).into() } else { format!("{}?{}", page(address), kept.join("&")) }
    })
}
