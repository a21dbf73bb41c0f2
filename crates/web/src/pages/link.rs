//! A link's page: its tags, who saved it, and similar links.

use askama::Template;
use tagcube_query::{AboutLink, Kind, Note, NotedPost, Question};

use super::items::{Anchor, LinkItem, PAGE_LENGTH, Pager, StoryItem, cloud, page_number};
use crate::context::{Context, Reply};
use crate::wording::{clipped, counted, day};

const CLOUD_TAGS: usize = 30;
const SIMILAR_SHOWN: usize = 7;
/// Maximum length of a note in characters. It is high because no other page shows notes in full.
const LONGEST_NOTE: usize = 4000;

#[derive(Template)]
#[template(path = "pages/link.html")]
struct LinkPage<'a> {
    link: LinkItem,
    address: &'a str,
    first_saved: Option<String>,
    /// Each source that reports points or comments, by name.
    stories: Vec<(String, StoryItem)>,
    cloud: Vec<Anchor>,
    /// The viewer's private posts of the link, and then the public posts.
    posts: Vec<SaverItem>,
    pager: Pager,
    by_tags: Vec<LinkItem>,
    by_people: Vec<LinkItem>,
}

struct SaverItem {
    post: LinkItem,
    /// Each note has its date if that is not the post's, because the person saved the link again in another spelling.
    notes: Vec<(String, Option<String>)>,
}

impl SaverItem {
    fn new(post: LinkItem, notes: &[Note]) -> Self {
        let dated = |Note { note, time }: &Note| {
            let day = time.map(|time| day(time.0)).filter(|day| Some(day) != post.day.as_ref());
            (clipped(note.trim(), LONGEST_NOTE).into_owned(), day)
        };
        Self { notes: notes.iter().map(dated).filter(|(note, _)| !note.is_empty()).collect(), post }
    }
}

pub fn page(context @ Context { view, params, .. }: &Context) -> Reply {
    let question =
        AboutLink { name: params.required("name")?.into(), n: PAGE_LENGTH, page: page_number(context)? };
    let about = question.answer(view)?;
    let id = about.link.id;
    let private = view.private_posts(id)?.into_iter().map(|post| {
        let item = LinkItem { by: Some(Anchor::user(&post.user)), ..LinkItem::of_stored_post(view, &post) };
        SaverItem::new(item, &[Note { note: post.note, time: post.time }])
    });
    let public = |NotedPost { post, notes, .. }: &_| SaverItem::new(LinkItem::of_post(view, post), notes);
    let tags = about.tags.iter().take(CLOUD_TAGS).map(|row| (Anchor::tag(row.tag), row.users));
    let page = LinkPage {
        link: LinkItem::of(view, id),
        address: about.link.link,
        first_saved: view.link_times(id).min().map(day),
        stories: view.facts_by_source(id).into_iter().map(|(source, facts)| (source, facts.into())).collect(),
        cloud: cloud(tags, "person"),
        posts: private.chain(about.posts.rows.iter().map(public)).collect(),
        pager: Pager::new(&about.posts, &context.location),
        by_tags: LinkItem::of_rows(view, &view.similar_links(id, Kind::Tag, SIMILAR_SHOWN)?),
        by_people: LinkItem::of_rows(view, &view.similar_links(id, Kind::User, SIMILAR_SHOWN)?),
    };
    context.page(&page.link.label, &page)
}
