//! Corpora that filter or join other corpora. Each part's cube is built from its own posts alone, so not even a
//! title or a spelling can leak from the test part into the training part.

use std::cell::Cell;

use tagcube_recommender::{Corpus, Cube, EachPost, Saved};

use crate::selection::Selection;

/// Two corpora as one. Users of one name are one user.
pub(crate) fn both(first: &dyn Corpus, second: &dyn Corpus) -> impl Corpus {
    |each: &mut EachPost| first.posts(each).and_then(|()| second.posts(each))
}

/// The corpus without any post whose user and page are also in `test`, in any spelling. `overlaps` is set if a post
/// is left out.
pub(crate) fn untested(corpus: &dyn Corpus, test: &Cube, overlaps: &Cell<bool>) -> impl Corpus {
    let tested: foldhash::HashSet<_> =
        test.posts().map(|post| (post.user, test.page_of(post.link))).collect();
    move |each: &mut EachPost| {
        corpus.posts(&mut |name, source, post| {
            let page = test.user(name).and_then(|user| Some((user, test.page(&post.link, source)?)));
            match page.is_some_and(|page| tested.contains(&page)) {
                true => overlaps.set(true),
                false => each(name, source, post),
            }
        })
    }
}

/// The selected posts of a corpus that are on one side of a split, with their selected tags. `whole` holds
/// all of the corpus.
pub(crate) fn selected(
    corpus: &dyn Corpus,
    whole: &Cube,
    selection: &Selection,
    is_on_side: impl Fn(&Saved) -> bool,
) -> impl Corpus {
    move |each: &mut EachPost| {
        corpus.posts(&mut |name, source, post| {
            let ids = whole.user(name).zip(whole.link(&post.link, source));
            let saved = ids.and_then(|(user, link)| whole.post(user, link));
            let Some(saved) = saved.filter(|saved| selection.has_post(saved) && is_on_side(saved)) else {
                return;
            };
            if saved.tags.iter().all(|&tag| selection.has(tag)) {
                return each(name, source, post);
            }
            let mut post = post.clone();
            post.tags.retain(|tag| whole.tag(tag).is_some_and(|tag| selection.has(tag)));
            each(name, source, &post);
        })
    }
}
