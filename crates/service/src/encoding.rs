//! Fetching the sentence model and encoding the store's titles, with progress and a way to stop.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tagcube_query::{TextModel, private_sentences};
use tagcube_recommender::Index;
use tagcube_store::Store;

use crate::error::Error;
use crate::event::{Note, Task};
use crate::service::Service;

/// The number of titles that are looked up at a time, which bounds the memory for their vectors.
const BATCH_SIZE: usize = 16_384;
/// How often to send a progress note, for a listener that only keeps a log.
const NOTE_EVERY: Duration = Duration::from_secs(10);
/// Up to this many titles are encoded so quickly that no note is sent.
const FEW_TITLES: usize = 500;

/// How far the encoding of titles got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoded {
    /// Every title has a vector, or there is no usable model.
    All,
    /// The encoding was stopped, and the next index job continues it.
    Stopped,
}

/// Encodes the titles that have no vector yet. `must_stop` is called every few seconds, after each commit.
pub fn encode_titles(
    service: &Service,
    model: &Arc<TextModel>,
    index: &Index,
    store: &Store,
    must_stop: &dyn Fn() -> bool,
) -> Result<Encoded, Error> {
    let private = private_sentences(store)?;
    let (total, posts) = (index.sentences().len() + private.len(), index.cube().post_count() + private.len());
    if total == 0 {
        return Ok(Encoded::All);
    }
    if fetch_model(service, model, must_stop).is_break() {
        return Ok(Encoded::Stopped);
    }
    let (mut titles, mut done) = (index.sentences().chain(private), 0);
    let (task, mut last_note, mut is_stopped) = (service.start(Task::Encode), None::<Instant>, false);
    while done < total && !is_stopped {
        let batch: Vec<String> = titles.by_ref().take(BATCH_SIZE).collect();
        done += batch.len();
        let progress = |encoded, missing| {
            let (position, total) = ((done - missing + encoded) as u64, total as u64);
            task.update(Some((position, total)), "");
            if must_stop() && position < total {
                is_stopped = true;
                return ControlFlow::Break(());
            }
            if last_note.map_or(missing > FEW_TITLES, |last| last.elapsed() > NOTE_EVERY) {
                service.note(Note::Encoding(position, total));
                last_note = Some(Instant::now());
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

/// Opens the model, downloading it if needed. The download blocks, so it runs on its own thread, which is abandoned on a
/// stop. That is safe because a file enters the cache only when it is complete.
fn fetch_model(service: &Service, model: &Arc<TextModel>, must_stop: &dyn Fn() -> bool) -> ControlFlow<()> {
    const POLL: Duration = Duration::from_millis(500);
    let (model, (send, downloads)) = (Arc::clone(model), mpsc::channel());
    std::thread::spawn(move || {
        model.fetch(|download| drop(send.send((download.file.to_owned(), download.done, download.total))));
    });
    let mut task = None;
    loop {
        match downloads.recv_timeout(POLL) {
            Err(RecvTimeoutError::Disconnected) => return ControlFlow::Continue(()),
            _ if must_stop() => return ControlFlow::Break(()),
            // A slow hub is shown too, before its first byte.
            Err(RecvTimeoutError::Timeout) => _ = task.get_or_insert_with(|| service.start(Task::FetchModel)),
            Ok((file, done, total)) => {
                let task = task.get_or_insert_with(|| service.start(Task::FetchModel));
                task.update(Some((done / 1000, total.unwrap_or(done) / 1000)), &file);
            }
        }
    }
}
