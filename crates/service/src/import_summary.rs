//! The totals of an import.

use std::collections::{BTreeMap, BTreeSet};

use tagcube_importer::Imported;
use tagcube_store::Changes;

use crate::error::Outcome;

/// The totals of an import.
#[derive(Default)]
pub struct ImportSummary {
    /// A failure if any file could not be imported.
    pub outcome: Outcome,
    /// What changed in the store.
    pub changes: Changes,
    /// The number of files that were imported.
    pub files: u64,
    /// The number of profiles that were skipped because they had not changed.
    pub unchanged_profiles: u64,
    /// The number of posts that are private only because they came from a personal export.
    pub assumed_private: u64,
    /// For each source, the numbers of new posts and of files that had any.
    pub added_by_source: BTreeMap<String, (u64, u64)>,
    /// The first few owners, which is enough to know whether there was only one.
    owners: BTreeSet<(String, String)>,
}

impl ImportSummary {
    pub(crate) fn add(&mut self, Imported { report, owners, changes, .. }: &Imported) {
        self.files += 1;
        self.changes += *changes;
        self.assumed_private += report.assumed_private;
        if self.owners.len() < 2 {
            self.owners.extend(owners.iter().take(4).cloned());
        }
        if let Some((source, _)) = owners.first().filter(|_| changes.added > 0) {
            let (posts, files) = self.added_by_source.entry(source.clone()).or_default();
            (*posts, *files) = (*posts + changes.added, *files + 1);
        }
    }

    /// The owner's name, if all the files belonged to one user.
    pub fn sole_user(&self) -> Option<&str> {
        self.owners.first().filter(|_| self.owners.len() == 1).map(|(_, name)| name.as_str())
    }
}
