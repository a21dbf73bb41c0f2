//! `index`.

use tagcube_query::private_sentences;
use tagcube_recommender::{Index, Kind};
use tagcube_store::Store;

use crate::background;
use crate::context::Context;
use crate::dataset::{filled_store, note_hidden, store, write_index};
use crate::ui::count;

/// Titles that are looked up at a time, which bounds the memory for their vectors.
const TITLES_AT_ONCE: usize = 16_384;

/// Bring the cube and the search index up to date, and train the default rankers if need be. Queries see to this themselves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube index")]
pub struct IndexArgs {
    /// Run for a query that has not waited: it fetches nothing, and gives way to another of its kind
    #[arg(long, hide = true)]
    background: bool,
}

impl IndexArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if !self.background {
            return report(context, &update(context, &store(context)?, false)?);
        }
        let Some(_claim) = background::claim(context) else { return Ok(()) };
        write_index(context, &store(context)?, true).map(drop)
    }
}

fn report(context: &Context, index: &Index) -> anyhow::Result<()> {
    let cube = index.cube();
    let [users, links, tags] =
        [Kind::User, Kind::Link, Kind::Tag].map(|kind| count(cube.len(kind), kind.name()));
    let posts = count(cube.post_count(), "post");
    context.ui.note(format!("The index is current: {users}, {links}, {tags}, {posts}."));
    note_hidden(context, None)
}

/// Brings the index up to date, if there is a store.
pub fn refresh_index(context: &Context) -> anyhow::Result<()> {
    filled_store(context)?.map_or(Ok(()), |store| update(context, &store, true).map(drop))
}

/// The index comes first, so that queries work while the model is fetched and run.
fn update(context: &Context, store: &Store, waits: bool) -> anyhow::Result<Index> {
    let model = context.data_folder().text_model()?;
    let index = write_index(context, store, waits)?;
    let Some(model) = model else { return Ok(index) };
    let private = private_sentences(store)?;
    let (total, posts) = (index.sentences().len() + private.len(), index.cube().post_count() + private.len());
    if total == 0 {
        return Ok(index);
    }
    let mut bar = None;
    // The hub's client blocks, and `run` calls this on a thread of its runtime.
    let fetch = || {
        model.fetch(|download| {
            let bar = bar.get_or_insert_with(|| context.ui.bar("fetching the sentence model, in KB", 0));
            bar.set_message(download.file.to_owned());
            bar.set_length(download.total.unwrap_or(download.done) / 1000);
            bar.set_position(download.done / 1000);
        })
    };
    let is_there = std::thread::scope(|scope| scope.spawn(fetch).join().is_ok_and(|id| id.is_some()));
    drop(bar);
    let (mut titles, mut done) = (index.sentences().chain(private), 0);
    let bar = context.ui.bar("reading titles with the sentence model", total as u64);
    while is_there && done < total {
        let some: Vec<String> = titles.by_ref().take(TITLES_AT_ONCE).collect();
        if model.keep(&some, |encoded| bar.set_position((done + encoded) as u64)).is_none() {
            break;
        }
        done += some.len();
    }
    drop(titles);
    model.tidy(posts)?;
    Ok(index)
}
