//! robots.txt by RFC 9309, and its cache.

use std::time::Duration;

use robotxt::Robots;
use rusqlite::{OptionalExtension, params};
use tagcube_datadir::{Moment, StateError};
use url::{Position, Url};

use crate::error::Error;
use crate::hosts::GateTables;
use crate::pace::ROBOTS_LIFETIME;

/// The product token by which robots.txt refers to this crawler.
pub(crate) const TOKEN: &str = "tagcube";

/// The rules that one origin's robots.txt sets for this crawler.
pub(crate) struct Rules {
    robots: Robots,
    fetched_at: Moment,
}

impl Rules {
    pub fn is_fresh(&self, now: Moment) -> bool {
        (self.fetched_at..self.fetched_at + ROBOTS_LIFETIME).contains(&now)
    }

    pub fn crawl_delay(&self) -> Duration {
        self.robots.crawl_delay().unwrap_or_default()
    }

    pub fn check(&self, url: &Url) -> Result<(), Error> {
        match self.robots.matching_rule(&url[Position::BeforePath..Position::AfterQuery]) {
            Some(rule) if !rule.is_allow() => Err(Error::Forbidden {
                url: url.to_string(),
                rule: rule.pattern().to_owned(),
                everything: self.robots.always() == Some(false),
            }),
            _ => Ok(()),
        }
    }
}

/// Removes the version from `User-agent: tagcube/0.1.0`. Site owners copy that form from their logs, and the
/// parser would not match it.
fn without_versions(body: &[u8]) -> Vec<u8> {
    let mut body = body.to_vec();
    for line in body.split_mut(|byte| matches!(byte, b'\r' | b'\n')) {
        let Some(slash) = line.iter().position(|byte| *byte == b'/') else { continue };
        let start = String::from_utf8_lossy(&line[..slash]).to_ascii_lowercase();
        if start.contains("user-agent") && start.ends_with(TOKEN) {
            line[slash..].fill(b' ');
        }
    }
    body
}

impl GateTables<'_> {
    /// The cached robots.txt for the origin of `url`, even if it has expired.
    pub(crate) fn rules(&self, url: &Url) -> Result<Option<Rules>, StateError> {
        self.0.read(|db| {
            let mut query = db.prepare_cached("SELECT body, fetched_at FROM robots WHERE origin = ?")?;
            let rules = query.query_row([url.origin().ascii_serialization()], |row| {
                Ok(Rules {
                    robots: Robots::parse(&without_versions(&row.get::<_, Vec<u8>>(0)?), TOKEN),
                    fetched_at: row.get(1)?,
                })
            });
            rules.optional()
        })
    }

    /// Whether the cached robots.txt forbids `url`. It is false if there is none, or if it cannot be read.
    pub fn is_known_forbidden(&self, url: &Url) -> bool {
        self.rules(url).is_ok_and(|rules| rules.is_some_and(|rules| rules.check(url).is_err()))
    }

    pub(crate) fn set_rules(&self, url: &Url, body: &[u8], now: Moment) -> Result<(), StateError> {
        // We keep one byte more than the parser reads, so that it can tell that the last line was truncated.
        let body = &body[..body.len().min(robotxt::BYTE_LIMIT + 1)];
        let origin = url.origin().ascii_serialization();
        self.0.execute("REPLACE INTO robots VALUES (?, ?, ?)", params![origin, now, body])
    }
}
