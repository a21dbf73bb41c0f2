//! `index`.

use tagcube_recommender::{Index, Kind};
use tagcube_store::Store;

use super::encoding::{Encoded, encode_titles};
use crate::background;
use crate::context::Context;
use crate::dataset::{filled_store, note_hidden, store, write_index};
use crate::ui::count;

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
            return report(context, &update(context, &store(context)?, false, &|| false)?.0);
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

/// Brings the index up to date, if there is a store. Titles are encoded until `must_stop` says so.
pub fn refresh_index(context: &Context, must_stop: &dyn Fn() -> bool) -> anyhow::Result<Encoded> {
    let Some(store) = filled_store(context)? else { return Ok(Encoded::All) };
    Ok(update(context, &store, true, must_stop)?.1)
}

/// The index comes first, so that queries work while the model is fetched and run.
fn update(
    context: &Context,
    store: &Store,
    waits: bool,
    must_stop: &dyn Fn() -> bool,
) -> anyhow::Result<(Index, Encoded)> {
    let model = context.data_folder().text_model()?;
    let index = write_index(context, store, waits)?;
    let Some(model) = model else { return Ok((index, Encoded::All)) };
    let encoded = encode_titles(&context.ui, &model, &index, store, must_stop)?;
    Ok((index, encoded))
}
