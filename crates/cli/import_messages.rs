//! What an import prints on stderr: about each file, and about all of them at the end.

use std::io::ErrorKind;

use tagcube_importer::{Error, FileReport, Imported, Outcome, Problem, Warning};
use tagcube_posts::TextError;
use tagcube_service::ImportSummary;
use tagcube_service::words::grouped;
use tagcube_store::Changes;

use crate::ui::{Ui, count};

pub fn file(ui: &Ui, outcome: &Outcome) {
    let Imported { file, report, changes, .. } = match outcome {
        Outcome::Imported(imported) => &**imported,
        Outcome::Ignored(error) => return ui.note(format!("passed over {error}")),
        Outcome::Failed(error) => {
            return ui.error(format!("{}. Nothing of it was imported.", explain(error)));
        }
    };
    warn_about(ui, file, report);
    if changes.forgotten > 0 {
        ui.note(format!("{file}: skipped {} of someone who was forgotten", count(changes.forgotten, "post")));
    }
    if changes.outdated > 0 {
        ui.warn(format!(
            "{file}: skipped {}, as the store has a later profile",
            count(changes.outdated, "post")
        ));
    }
}

/// The totals of the import that follows a crawl.
pub fn after_crawl(ui: &Ui, summary: &ImportSummary, has_several_sources: bool) {
    let Changes { added, updated, withdrawn, .. } = summary.changes;
    made_public(ui, summary);
    ui.note(format!("Imported {}; {updated} updated, {withdrawn} withdrawn.", count(added, "new post")));
    for (source, (posts, users)) in summary.added_by_source.iter().filter(|_| has_several_sources) {
        ui.note(format!("  {source}: {} of {}", count(*posts, "post"), count(*users, "user")));
    }
}

/// Printed even for zero posts, to reassure someone who imports their own bookmarks.
fn made_public(ui: &Ui, summary: &ImportSummary) {
    if summary.files > 0 {
        ui.note(format!("{} became public.", count(summary.changes.made_public, "post")));
    }
}

/// The totals of an import that the user asked for.
pub fn totals(ui: &Ui, summary: &ImportSummary) {
    let Changes { added, updated, unchanged, withdrawn, .. } = summary.changes;
    if summary.files > 1 || withdrawn > 0 {
        let [added, updated, unchanged, withdrawn] = [added, updated, unchanged, withdrawn].map(grouped);
        let files = count(summary.files, "file");
        ui.note(format!(
            "{files}: {added} added, {updated} updated, {unchanged} unchanged, {withdrawn} withdrawn."
        ));
    }
    if summary.changes.stories > 0 {
        ui.note(format!("Stored new points or comments for {}.", count(summary.changes.stories, "post")));
    }
    made_public(ui, summary);
    let Changes { kept_private, kept_public, .. } = summary.changes;
    if kept_private > 0 {
        ui.note(format!(
                "Kept {} private, because an earlier import or a manager marks the link as private, or its site no longer \
                 shows it. --public --replace overrules earlier imports of the same address.",
                count(kept_private, "post")
            ));
    }
    if kept_public > 0 {
        ui.warn(format!(
                "an earlier import published {} of these, which others can still see. To make them private, import again \
                 with --replace",
                grouped(kept_public)
            ));
    } else if summary.assumed_private > 0 {
        ui.note(format!(
                "Kept {} private, because a person's own export is private here and shapes only their recommendations. \
                 To publish those that it does not mark as private, import it again with --public.",
                count(summary.assumed_private, "bookmark")
            ));
    }
}

/// Prints the warnings about a file that was read, with the flag that addresses each.
pub fn warn_about(ui: &Ui, file: &str, report: &FileReport) {
    for (warning, message) in report.warnings() {
        let advice = match warning {
            Warning::TagsSplitAtSpaces => {
                "; if each is one tag, give --tag-separator comma (to import again, with --replace)"
            }
            Warning::UnusedColumns(_) => {
                "; to use one, name its field, as in --columns user=NAME,private=NAME"
            }
            Warning::StrayBytes => {
                "; if the file is in another encoding, name it with --encoding (to import again, with --replace)"
            }
            Warning::NoScheme => "; write them in full",
            Warning::BrokenRows { .. } => "; put quotes around any cell that holds the delimiter",
            _ => "",
        };
        ui.warn(format!("{file}: {message}{advice}"));
    }
    if report.records == 0 && report.format != "profile" {
        ui.warn(format!("{file}: it holds no bookmark"));
    } else if report.records > 0 && report.skipped == report.records {
        ui.warn(format!("{file}: none of its records has a usable link"));
    }
}

/// The error, followed by what to do about it.
pub fn explain(error: &Error) -> String {
    let advice = match &error.problem {
        Problem::Io(cause) if cause.kind() == ErrorKind::NotFound => "Check the path",
        Problem::Io(cause) if cause.kind() == ErrorKind::PermissionDenied => "Check its permissions",
        Problem::Encoding(_) => {
            "Name its encoding, as in --encoding windows-1252 (Excel's usual; `file -i` guesses it)"
        }
        Problem::Text(TextError::TooLong { .. }) => "Look there for a quote or a bracket that is not closed",
        Problem::Io(_) | Problem::Text(TextError::Io { .. }) | Problem::Empty | Problem::Container(..) => {
            "Download or export it again"
        }
        Problem::Malformed { .. } => "Fix it there, or export it again",
        Problem::UnknownFormat | Problem::NothingInside => {
            "Give bookmarks exported as HTML, XML or JSON, a list of links, or a table whose header has link, url, href or item. \
             For other tables, say which column is which, as in --columns user=1,link=2,tag=3"
        }
        Problem::Binary(_) => {
            "Export the bookmarks as HTML, save a workbook as CSV, unpack an archive that is not zip or gzip, or \
             give --encoding utf-16le"
        }
        Problem::FeedList => "Follow them with `tagcube follow FILE`",
        Problem::BrowserData => "Import the bookmarks that were exported with it",
        Problem::Newer(_) => "Upgrade tagcube",
        Problem::Passwords => "If they are bookmarks, delete that column",
        Problem::NoSuchColumn(_) => "Compare --columns, written FIELD=COLUMN, with the file's first row",
        Problem::AmbiguousDate { .. } => "Say which with --date-order dmy or --date-order mdy",
        Problem::MixedDates { .. } => "Check --date-order if you gave it, or write the dates as 2006-04-25",
        Problem::UnknownTimes { .. } => {
            "Write the times as 2006-04-25 08:43, check --date-order, or leave them out with --columns time="
        }
        Problem::TooLarge(_) => "If you trust it, unpack it and import what is inside",
        Problem::Changing => "Try again, or close the program that writes it",
        Problem::Scratch(_) => return error.to_string(),
    };
    format!("{error}. {advice}")
}
