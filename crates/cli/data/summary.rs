//! What an import says on stderr: about each file as it ends, and about all of them at the end.

use std::collections::BTreeSet;

use tagcube_importer::{Imported, Outcome};
use tagcube_store::Changes;

use super::read::{explain, warn_about};
use crate::exit::Exit;
use crate::ui::{Ui, count};

pub struct Summary<'a> {
    ui: &'a Ui,
    pub exit: Exit,
    pub changes: Changes,
    files: u64,
    assumed_private: u64,
    /// The first two users met, which is enough to know whether there was only one.
    owners: BTreeSet<(String, String)>,
}

impl<'a> Summary<'a> {
    pub fn new(ui: &'a Ui) -> Self {
        Self {
            ui,
            exit: Exit::Done,
            changes: Changes::default(),
            files: 0,
            assumed_private: 0,
            owners: BTreeSet::new(),
        }
    }

    /// Reports and counts a file, and gives it back if it went in.
    pub fn take(&mut self, outcome: Outcome) -> Option<Box<Imported>> {
        match outcome {
            Outcome::Imported(imported) => {
                self.add(&imported);
                return Some(imported);
            }
            Outcome::Ignored(error) => self.ui.note(format!("passed over {error}")),
            Outcome::Failed(error) => {
                self.ui.error(format!("{}. Nothing of it was imported.", explain(&error)));
                self.exit = Exit::Failed;
            }
        }
        None
    }

    fn add(&mut self, Imported { file, report, owners, changes }: &Imported) {
        warn_about(self.ui, file, report);
        if changes.forgotten > 0 {
            self.ui.note(format!(
                "{file}: skipped {} of someone who was forgotten",
                count(changes.forgotten, "post")
            ));
        }
        if changes.outdated > 0 {
            self.ui.warn(format!(
                "{file}: skipped {}, as the store has a later profile",
                count(changes.outdated, "post")
            ));
        }
        self.files += 1;
        self.changes += *changes;
        self.assumed_private += report.assumed_private;
        let room = 2usize.saturating_sub(self.owners.len());
        self.owners.extend(owners.iter().take(2 * room).cloned());
    }

    /// The name of the user, if all the files were one person's.
    pub fn sole_user(&self) -> Option<&str> {
        self.owners.first().filter(|_| self.owners.len() == 1).map(|(_, name)| name.as_str())
    }

    /// Even if there is none, since that is what someone who imports their own bookmarks wants to hear.
    pub fn print_made_public(&self) {
        if self.files > 0 {
            self.ui.note(format!("{} became public.", count(self.changes.made_public, "post")));
        }
    }

    pub fn print_totals(&self) {
        let Changes { added, updated, unchanged, withdrawn, .. } = self.changes;
        if self.files > 1 || withdrawn > 0 {
            let [added, updated, unchanged, withdrawn] =
                [added, updated, unchanged, withdrawn].map(indicatif::HumanCount);
            let files = count(self.files, "file");
            self.ui.note(format!(
                "{files}: {added} added, {updated} updated, {unchanged} unchanged, {withdrawn} withdrawn."
            ));
        }
        self.print_made_public();
        let Changes { kept_private, kept_public, .. } = self.changes;
        if kept_private > 0 {
            self.ui.note(format!(
                "Kept {} private, because an earlier import or a manager marks the link as private, or its site no longer \
                 shows it. --public --replace overrules earlier imports of the same address.",
                count(kept_private, "post")
            ));
        }
        if kept_public > 0 {
            self.ui.warn(format!(
                "an earlier import published {} of these, which others can still see. To make them private, import again \
                 with --replace",
                indicatif::HumanCount(kept_public)
            ));
        } else if self.assumed_private > 0 {
            self.ui.note(format!(
                "Kept {} private, because a person's own export is private here and shapes only their recommendations. \
                 To publish those that it does not mark as private, import it again with --public.",
                count(self.assumed_private, "bookmark")
            ));
        }
    }
}
