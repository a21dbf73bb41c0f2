//! The numbers of a daily list as it was last printed, so that a command can name a link by its number.
//!
//! A list's ranks close up after a dismissal, so they cannot be computed again. The numbers are kept in a file and not
//! in the store, because printing a list must not wait for an import.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tagcube_datadir::swap;
use tagcube_gate::digest;
use tagcube_store::{NamedLink, Person};

use crate::error::Invalid;
use crate::service::{Service, now};

/// In seconds. Yesterday's numbers stay valid for this long after they were printed, for someone who reads at midnight.
const GRACE: i64 = 2 * 3600;

#[derive(Default, Deserialize, Serialize)]
struct Numbering {
    /// The local date.
    day: String,
    printed_at: i64,
    /// The link and the source at each number.
    links: BTreeMap<usize, (String, String)>,
}

impl Service {
    /// Records the numbers that a person was just shown. Unless the rows are the whole list, the day's other numbers
    /// keep their meaning.
    pub fn remember_numbers(
        &self,
        person: &Person,
        day: &str,
        rows: Vec<(usize, NamedLink)>,
        is_whole: bool,
    ) {
        let earlier = self.numbering(person).filter(|earlier| earlier.day == day && !is_whole);
        let mut links = earlier.unwrap_or_default().links;
        links.extend(rows.into_iter().map(|(number, NamedLink { link, source })| (number, (link, source))));
        let (numbering, file) =
            (Numbering { day: day.into(), printed_at: now(), links }, self.file_of(person));
        let write = || {
            let draft = file.with_extension(std::process::id().to_string());
            fs::create_dir_all(self.data.numbering())?;
            fs::write(&draft, serde_json::to_vec(&numbering)?)?;
            swap::rename(&draft, &file)
        };
        // A read-only folder or a full disk must not hide the list. Outdated numbers would name the wrong links.
        if write().is_err() {
            drop(fs::remove_file(&file));
        }
    }

    /// The link that a person saw at this number. `today` is the local date.
    pub fn link_numbered(&self, person: &Person, today: &str, number: usize) -> Result<NamedLink, Invalid> {
        let is_current = |shown: &Numbering| shown.day == today || now() - shown.printed_at < GRACE;
        let mut shown = self.numbering(person).filter(is_current).ok_or(Invalid::NoListShown)?;
        let (link, source) = shown.links.remove(&number).ok_or(Invalid::NoSuchNumber(number))?;
        Ok(NamedLink { link, source })
    }

    fn numbering(&self, person: &Person) -> Option<Numbering> {
        serde_json::from_slice(&fs::read(self.file_of(person)).ok()?).ok()
    }

    fn file_of(&self, person: &Person) -> PathBuf {
        let account = person.accounts.first().map(|account| account.full_name()).unwrap_or_default();
        self.data.numbering().join(&digest(account)[..16])
    }
}
