//! Showing a job's events as messages and progress bars.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use tagcube_service::{Event, Note, Problem, Task};

use crate::output::printable;
use crate::ui::Ui;
use crate::{advice, import_messages};

/// A listener for a service. Events may quote a crawled site, so each is made safe to print on one line.
pub fn printer(ui: Ui) -> impl Fn(Event) + Send + Sync {
    let bars = Mutex::new(HashMap::<Task, ProgressBar>::new());
    move |event| {
        let bars = || bars.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Progress { task, steps, detail } => {
                let mut bars = bars();
                let bar = bars.entry(task.clone()).or_insert_with(|| match task {
                    Task::Scrape(_)
                    | Task::Follows
                    | Task::Check
                    | Task::Catalogues
                    | Task::Suggestions
                    | Task::FetchModel
                    | Task::Encode => ui.bar(&task.to_string(), 0),
                    _ => ui.spinner(&task.to_string()),
                });
                if let Some((done, total)) = steps {
                    bar.set_length(total);
                    bar.set_position(done);
                }
                bar.set_message(printable(detail).into_owned());
            }
            Event::Finished(task) => drop(bars().remove(task)),
            Event::Note(Note::Encoding(..)) if ui.shows_bars() => {}
            Event::Note(note @ Note::HandedOver) => {
                ui.note(format!("{note} `tagcube status` shows its progress."))
            }
            Event::Note(note) => ui.note(printable(&note.to_string())),
            Event::Warning(problem) => ui.warn(with_advice(&problem)),
            Event::Failure(problem) => ui.error(with_advice(&problem)),
            Event::File(outcome) => import_messages::file(&ui, outcome),
            Event::ProfilesImported { summary, sources } => {
                import_messages::after_crawl(&ui, summary, sources > 1)
            }
        }
    }
}

fn with_advice(problem: &Problem) -> String {
    let advice = advice::for_problem(problem).map(|advice| format!(". {advice}"));
    format!("{}{}", printable(&problem.to_string()), advice.unwrap_or_default())
}
