//! A cached list of a site's users, for sites that do not report an unknown user as missing.

use std::collections::HashSet;
use std::time::Duration;

use tagcube_gate::{Fetch, Gate};
use tagcube_sites::Source;

use crate::outcome::Failure;

/// How long the list is cached.
const LIFETIME: Duration = Duration::from_secs(60);

/// On such a site, a user is read only if this list has them.
#[derive(Default)]
pub struct Members {
    names: HashSet<String>,
    good_until: Duration,
}

impl Members {
    pub async fn has(&mut self, gate: &Gate, source: &Source, name: &str) -> Result<bool, Failure> {
        let Some(url) = source.member_list_url() else { return Ok(true) };
        if gate.crawl.clock.elapsed() >= self.good_until {
            let listing = source.read_listing(&gate.fetch(&Fetch::new(url)).await?)?;
            self.names = listing.people.into_iter().map(|person| person.name).collect();
            self.good_until = gate.crawl.clock.elapsed() + LIFETIME;
        }
        Ok(self.names.contains(name))
    }
}
