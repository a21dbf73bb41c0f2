//! `tagcube index`.

use tagcube_recommender::Kind;

use crate::context::Context;
use crate::dataset::note_hidden;
use crate::ui::count;

/// Update the index now, instead of at the next query
///
/// This updates the cube and the search index, and trains the default rankers if needed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube index")]
pub struct IndexArgs {
    /// Run at low priority for a query that did not wait, and fetch nothing
    #[arg(long, hide = true)]
    background: bool,
}

impl IndexArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if self.background {
            #[cfg(unix)]
            let _ = rustix::process::nice(10);
            return Ok(context.index_in_background()?);
        }
        let index = context.index()?;
        let cube = index.cube();
        let [users, links, tags] =
            [Kind::User, Kind::Link, Kind::Tag].map(|kind| count(cube.len(kind), kind.name()));
        let posts = count(cube.post_count(), "post");
        context.ui.note(format!("The index is current: {users}, {links}, {tags}, {posts}."));
        note_hidden(context, None)
    }
}
