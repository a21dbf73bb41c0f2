//! Runs a query for every user, in parallel and in bounded memory, and writes the results in order.

use std::ops::Range;

use indicatif::ProgressBar;
use rayon::prelude::*;

/// A batch has this many pieces, so that one slow piece does not leave the other cores idle for long.
const PIECES_PER_BATCH: usize = 128;

/// Runs `work` on consecutive pieces of `0..len`, and hands the results to `write` in order. One batch is
/// written while the next is worked out.
pub fn in_order<T: Send>(
    len: usize,
    piece: usize,
    bar: &ProgressBar,
    work: impl Fn(Range<usize>) -> T + Sync,
    mut write: impl FnMut(T) -> anyhow::Result<()> + Send,
) -> anyhow::Result<()> {
    let starts: Vec<usize> = (0..len).step_by(piece).collect();
    let work_on = |&start: &usize| {
        let range = start..(start + piece).min(len);
        let done = work(range.clone());
        bar.inc(range.len() as u64);
        done
    };
    let mut flush = |ready: Vec<T>| bar.suspend(|| ready.into_iter().try_for_each(&mut write));
    let mut ready = Vec::new();
    for batch in starts.chunks(PIECES_PER_BATCH) {
        let written;
        (written, ready) =
            rayon::join(|| flush(ready), || batch.par_iter().with_max_len(1).map(work_on).collect());
        written?;
    }
    bar.finish_and_clear();
    flush(ready)
}
