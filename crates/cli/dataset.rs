//! Opening the store and its index for a command, with advice where there is nothing to ask.

use std::sync::Arc;

use anyhow::bail;
use tagcube_query::{Dataset, Error, Freshness, Kind, View, Viewer};
use tagcube_recommender::{Index, Step};
use tagcube_store::Store;

use crate::background;
use crate::context::Context;
use crate::exit::TryLater;
use crate::ui::{Ui, count};

const HOW_TO_FILL: &str = "Fill it with `tagcube import FILE`, or crawl a site with `tagcube init --kind KIND` \
    and `tagcube run`. To look around first: `tagcube init --demo && tagcube run`";

/// In Unix seconds.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// The store, if it has an account in it.
pub fn filled_store(context: &Context) -> anyhow::Result<Option<Store>> {
    let Some(store) = Store::open_existing(&context.store_file())? else { return Ok(None) };
    let is_filled = store.snapshot()?.has_accounts()?;
    Ok(is_filled.then_some(store))
}

pub fn store(context: &Context) -> anyhow::Result<Store> {
    let Some(store) = filled_store(context)? else {
        bail!("the store in {} is empty. {HOW_TO_FILL}", context.data.display())
    };
    Ok(store)
}

/// The operator's view of a current index, which may be empty.
pub fn any_view(context: &Context) -> anyhow::Result<View> {
    Ok(View::new(Arc::new(open(context, Freshness::Current)?), Viewer::Operator, now())?)
}

/// One question is answered at once. Work for everyone `waits` for every post, which adds little to its time.
pub fn freshness(waits: bool) -> Freshness {
    if waits { Freshness::Current } else { Freshness::MayLag }
}

/// As [`with_any_view`], from an index with something in it.
pub fn with_view(
    context: &Context,
    freshness: Freshness,
    answer: impl Fn(&View) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    with_any_view(context, freshness, |view| answer(&filled(context, view)?))
}

/// Answers from the index. If that lacks the latest posts, they are added in the background, unless the question
/// names a tag or a link that only they may have.
pub fn with_any_view(
    context: &Context,
    freshness: Freshness,
    answer: impl Fn(View) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let dataset = open(context, freshness)?;
    let lag = if freshness == Freshness::MayLag { dataset.lag(now())?.unwrap_or(0) } else { 0 };
    let answered = answer(View::new(Arc::new(dataset), Viewer::Operator, now())?);
    if lag == 0 {
        return answered;
    }
    if let Some(Error::Unknown(unknown, _)) = answered.as_ref().err().and_then(anyhow::Error::downcast_ref)
        && unknown.kind != Kind::User
    {
        return with_any_view(context, Freshness::Current, answer);
    }
    background::start_index(context);
    let posts = count(lag, "new post");
    context
        .ui
        .note(format!("Not yet in the index: {posts}. That is being seen to; `tagcube index` waits for it."));
    answered
}

/// The title that others gave a link, which is empty if nobody did.
pub fn title_of(context: &Context, link: &str) -> anyhow::Result<String> {
    Ok(lagging_view(context)?.title_of(link).to_owned())
}

/// As [`any_view`], but it does not wait for the latest posts.
pub fn lagging_view(context: &Context) -> anyhow::Result<View> {
    Ok(View::new(Arc::new(open(context, Freshness::MayLag)?), Viewer::Operator, now())?)
}

fn open(context: &Context, freshness: Freshness) -> anyhow::Result<Dataset> {
    let mut dataset = Dataset::open(&context.data_folder(), now(), freshness, progress(&context.ui))?;
    if let Some(error) = dataset.unsaved.take() {
        context.ui.warn(format!("{:#}; it was built in memory, which is slower", anyhow::Error::from(error)));
    }
    Ok(dataset)
}

/// The same view, or advice if there is nothing in it.
pub fn filled(context: &Context, view: View) -> anyhow::Result<View> {
    if view.counts().posts > 0 {
        return Ok(view);
    }
    match store(context)?.snapshot()?.private_posts()? {
        0 => bail!("the store in {} has no posts. {HOW_TO_FILL}", context.data.display()),
        private => bail!(
            "the store has {} and no public one to draw on. Add other people's bookmarks with `tagcube run` \
             or `tagcube import FILE`, or treat these as public with --include-private",
            count(private, "private post")
        ),
    }
}

/// Brings the index on disk up to date. Unless it `waits`, another command that builds it is an error.
pub fn write_index(context: &Context, store: &Store, waits: bool) -> anyhow::Result<Index> {
    let (folder, mut progress) = (context.data_folder(), progress(&context.ui));
    let index =
        Index::open(&folder.index, store, &folder.settings, now(), Freshness::Current, |step| match step {
            Step::Waiting if !waits && !background::is_indexing(context) => {
                bail!(TryLater("the index is already being built; try again when that ends".into()))
            }
            step => {
                progress(step);
                Ok(())
            }
        })?;
    drop(progress);
    let _spinner = context.ui.spinner("indexing for search");
    folder.update_search_index(store)?;
    Ok(index)
}

/// Shows nothing for an index that is current.
pub fn progress(ui: &Ui) -> impl FnMut(Step) {
    let mut spinner = None;
    move |step| {
        spinner.get_or_insert_with(|| ui.spinner("indexing")).set_message(match step {
            Step::Waiting => "waiting for another tagcube to finish",
            Step::Reading => "reading the store",
            Step::Indexing => "indexing titles and addresses",
            Step::Learning => "training the default rankers",
            Step::Writing => "writing",
        })
    }
}

/// Says how many private posts had no part in the answer. Those of `asked_about` did.
pub fn note_hidden(context: &Context, asked_about: Option<&str>) -> anyhow::Result<()> {
    let hidden = if context.ui.quiet { 0 } else { context.data_folder().hidden_posts(asked_about)? };
    if hidden > 0 {
        let posts = count(hidden, "private post");
        context.ui.note(format!("Left out: {posts}. --include-private treats them as public."));
    }
    Ok(())
}
