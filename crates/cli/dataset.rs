//! Opening the index for a query command, with advice if there is nothing in it.

use std::sync::Arc;

use anyhow::bail;
use tagcube_query::{Error, Freshness, Kind, View, Viewer};
use tagcube_service::now;

use crate::advice::HOW_TO_FILL;
use crate::background;
use crate::context::Context;
use crate::ui::count;

/// A single query may use an index that lags. A batch `waits` for a current index, which adds little to its time.
pub fn freshness(waits: bool) -> Freshness {
    if waits { Freshness::Current } else { Freshness::MayLag }
}

/// Like [`with_any_view`], but an empty index is an error.
pub fn with_view(
    context: &Context,
    freshness: Freshness,
    answer: impl Fn(&View) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    with_any_view(context, freshness, |view| answer(&filled(context, view)?))
}

/// Answers a query from the index. If the index lacks the latest posts, they are added in the background. But if the
/// query names an unknown tag or link, which those posts may contain, it is repeated on a current index.
pub fn with_any_view(
    context: &Context,
    freshness: Freshness,
    answer: impl Fn(View) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let dataset = context.dataset(freshness)?;
    let lag = if freshness == Freshness::Current { 0 } else { dataset.lag(now())?.unwrap_or(0) };
    let view = View::new(Arc::new(dataset), Viewer::Operator, now())?;
    let (is_stand_in, answered) = (view.counts().posts == 0, answer(view));
    if lag == 0 {
        return answered;
    }
    if let Some(Error::Unknown(unknown, _)) = answered.as_ref().err().and_then(anyhow::Error::downcast_ref)
        && unknown.kind != Kind::User
    {
        return with_any_view(context, Freshness::Current, answer);
    }
    background::start_index(context);
    let state = match is_stand_in {
        true => "Each link is shown with one post's title and tags, because the index is out of date".into(),
        false => format!("Not yet in the index: {}", count(lag, "new post")),
    };
    context
        .ui
        .note(format!("{state}. It is being updated in the background; `tagcube index` waits for that."));
    answered
}

/// Returns the view, or an error with advice if it has no posts.
pub fn filled(context: &Context, view: View) -> anyhow::Result<View> {
    if view.counts().posts > 0 {
        return Ok(view);
    }
    match context.store()?.snapshot()?.private_posts()? {
        0 => bail!("the store in {} has no posts. {HOW_TO_FILL}", context.data.display()),
        private => bail!(
            "the store has {} and no public one to draw on. Add other people's bookmarks with `tagcube run` \
             or `tagcube import FILE`, or treat these as public with --include-private",
            count(private, "private post")
        ),
    }
}

/// Notes how many private posts were left out of the answer. The posts of `asked_about` were used, and do not count.
pub fn note_hidden(context: &Context, asked_about: Option<&str>) -> anyhow::Result<()> {
    let hidden = if context.ui.quiet { 0 } else { context.data_folder().hidden_posts(asked_about)? };
    if hidden > 0 {
        let posts = count(hidden, "private post");
        context.ui.note(format!("Left out: {posts}. --include-private treats them as public."));
    }
    Ok(())
}
