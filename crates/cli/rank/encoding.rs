//! Fetching the sentence model and encoding the store's titles, with progress and a way to stop.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use tagcube_query::{TextModel, private_sentences};
use tagcube_recommender::Index;
use tagcube_store::Store;

use crate::ui::{Ui, count};

/// Titles are encoded in batches of this size, which bounds the memory for their vectors.
const TITLES_AT_ONCE: usize = 16_384;
/// Without a terminal for a progress bar, a line is printed at this interval, unless only a few titles are missing.
const LINE_EVERY: Duration = Duration::from_secs(10);
const FEW_TITLES: usize = 500;

/// How far the encoding got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoded {
    /// Every title has a vector, or there is no usable model.
    All,
    Stopped,
}

/// Encodes the titles that have no vector yet. `must_stop` is asked every few seconds, after each commit.
pub fn encode_titles(
    ui: &Ui,
    model: &Arc<TextModel>,
    index: &Index,
    store: &Store,
    must_stop: &dyn Fn() -> bool,
) -> anyhow::Result<Encoded> {
    let private = private_sentences(store)?;
    let (total, posts) = (index.sentences().len() + private.len(), index.cube().post_count() + private.len());
    if total == 0 {
        return Ok(Encoded::All);
    }
    if fetch(ui, model, must_stop).is_break() {
        return Ok(Encoded::Stopped);
    }
    let (mut titles, mut done) = (index.sentences().chain(private), 0);
    let bar = ui.bar("encoding titles with the sentence model", total as u64);
    let (mut last_line, mut is_stopped) = (None::<Instant>, false);
    while done < total && !is_stopped {
        let batch: Vec<String> = titles.by_ref().take(TITLES_AT_ONCE).collect();
        done += batch.len();
        let progress = |encoded, missing| {
            let position = (done - missing + encoded) as u64;
            bar.set_position(position);
            if must_stop() && position < total as u64 {
                is_stopped = true;
                return ControlFlow::Break(());
            }
            if bar.is_hidden() && last_line.map_or(missing > FEW_TITLES, |last| last.elapsed() > LINE_EVERY) {
                ui.note(format!(
                    "Encoding titles: {} of {} done.",
                    HumanCount(position),
                    count(total, "title")
                ));
                last_line = Some(Instant::now());
            }
            ControlFlow::Continue(())
        };
        if model.keep(&batch, progress).is_none() {
            break;
        }
    }
    if is_stopped {
        return Ok(Encoded::Stopped);
    }
    model.tidy(posts)?;
    Ok(Encoded::All)
}

/// Opens the model, downloading it if necessary. The hub's client blocks, so it runs on its own thread, which is
/// abandoned on a stop. That is safe because a file enters the cache only when it is complete.
fn fetch(ui: &Ui, model: &Arc<TextModel>, must_stop: &dyn Fn() -> bool) -> ControlFlow<()> {
    const POLL: Duration = Duration::from_millis(500);
    let (model, (send, downloads)) = (Arc::clone(model), mpsc::channel());
    std::thread::spawn(move || {
        model.fetch(|download| drop(send.send((download.file.to_owned(), download.done, download.total))));
    });
    let mut bar = None;
    loop {
        match downloads.recv_timeout(POLL) {
            Err(RecvTimeoutError::Disconnected) => return ControlFlow::Continue(()),
            _ if must_stop() => return ControlFlow::Break(()),
            Err(RecvTimeoutError::Timeout) => {}
            Ok((file, done, total)) => {
                let bar = bar.get_or_insert_with(|| ui.bar("fetching the sentence model, in KB", 0));
                bar.set_message(file);
                bar.set_length(total.unwrap_or(done) / 1000);
                bar.set_position(done / 1000);
            }
        }
    }
}
