//! The form that saves any page with tags and a note. The daily list, the bookmarklet and a phone's share menu lead to it.

use askama::Template;
use itertools::Itertools;
use tagcube_posts::{Post, is_web_link};
use tagcube_query::{Length, Person, SuggestTags, Unsaved, View};

use crate::address;
use crate::context::{Context, Reply};
use crate::params::Params;
use crate::problem::Problem;
use crate::wording::{clipped, link_label, short};

const SUGGESTIONS: usize = 5;

#[derive(Template)]
#[template(path = "pages/save.html")]
struct SavePage<'a> {
    link: &'a str,
    title: String,
    /// The viewer's own post of the link, if they have one.
    known: Option<Post>,
    suggestions: Vec<String>,
    has_saved: bool,
    has_undone: bool,
    /// The path of the daily list, at the link if the viewer came from there.
    back: String,
}

/// Shown if the address names no link.
#[derive(Template)]
#[template(path = "pages/save_start.html")]
struct StartPage<'a> {
    /// What was given in place of a link.
    refused: &'a str,
    bookmarklet: String,
}

pub fn page(context @ Context { view, params, client, .. }: &Context) -> Reply {
    let person = context.own_person()?;
    let Some(link) = shared_link(params) else {
        let refused = params.get("url").unwrap_or(params.text("text"));
        let bookmarklet = bookmarklet(&client.root.address("/save"))?;
        return context.page("Save a link", &StartPage { refused, bookmarklet });
    };
    let title = match (params.get("title"), &person) {
        (Some(title), _) => title.trim().into(),
        (None, Some(person)) => view.titles_for(person)?(link),
        (None, None) => view.title_of(link).into(),
    };
    let known = person.as_ref().map(|person| view.folder().own_post(person, link)).transpose()?.flatten();
    let mut suggestions =
        person.map(|person| suggested_tags(view, &person, link, &title)).unwrap_or_default();
    suggestions
        .retain(|tag| !known.iter().flat_map(|post| &post.tags).any(|own| own.eq_ignore_ascii_case(tag)));
    let (has_saved, has_undone) = (params.get("added").is_some(), params.get("removed").is_some());
    let back = place_in_list(params).unwrap_or("/today".into());
    context.page("Save a link", &SavePage { link, title, known, suggestions, has_saved, has_undone, back })
}

/// Saves the link, or undoes that.
pub fn submit(context @ Context { view, params, shared, .. }: &Context) -> Reply {
    let link =
        shared_link(params).ok_or_else(|| Problem::invalid("only an http or https address can be saved"))?;
    let person = context.own_person()?.map_or_else(|| shared.service.person_or_new_me(None), Ok)?;
    if params.get("undo").is_some() {
        if view.folder().write(|store| store.unsave(&person, link))? == Unsaved::InManager {
            return Err(Problem::invalid("your bookmark manager has that link by now; delete it there"));
        }
        return context.back_to_page(&[("removed", "yes")], "done");
    }
    // A ticked suggestion is one tag, even if it contains a comma.
    let ticked = (0..SUGGESTIONS).filter_map(|number| params.get(&format!("tag{number}")));
    let tags = ticked.chain(params.text("tags").split(',')).map(str::trim).filter(|tag| !tag.is_empty());
    let post = Post {
        link: link.into(),
        title: params.text("page_title").trim().into(),
        note: params.text("note").trim().replace("\r\n", "\n"),
        tags: tags.unique().map(String::from).collect(),
        time: Some(view.now),
        ..Post::default()
    };
    view.folder().save(&person, post, view.viewer().is_me() && shared.service.has_manager_for_saves())?;
    match place_in_list(params) {
        Some(place) => context.redirect(&place),
        None => context.back_to_page(&[("added", "yes")], "done"),
    }
}

/// Android's share menu has no field for an address, and puts it at the end of `text`.
fn shared_link(params: &Params) -> Option<&str> {
    let in_text = || params.text("text").split_whitespace().rfind(|word| is_web_link(word));
    let link = params.get("url").map(str::trim).or_else(in_text)?;
    (is_web_link(link) && !link.contains(char::is_control)).then_some(link)
}

/// The path of the entry in the daily list that led to the form.
fn place_in_list(params: &Params) -> Option<String> {
    let id = params.get("entry").filter(|id| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))?;
    Some(format!("{}#{id}", params.append_to("/today".into(), &["day", "topic"])))
}

/// The form is still useful without suggestions, so a failure only leaves them out.
fn suggested_tags(view: &View, person: &Person, link: &str, title: &str) -> Vec<String> {
    let (link, title) = (Some(link.into()), Some(title.into()));
    let question = SuggestTags { link, title, n: Length(SUGGESTIONS), ..SuggestTags::default() };
    let rows = view.user(&person.name).and_then(|user| question.answer_for(view, &user));
    rows.unwrap_or_default().into_iter().map(|row| row.tag.into_owned()).collect()
}

/// A bookmarklet runs inside other people's pages, which can read what it does. So it has only the form's plain
/// address, from which `session.js` leads into the session.
fn bookmarklet(form: &str) -> Result<String, Problem> {
    // A browser percent-decodes a `javascript:` address once before running it.
    let form = serde_json::to_string(form).map_err(Problem::internal)?.replace('%', "%25");
    let query = "new URLSearchParams({url:location.href,title:document.title.slice(0,300)})";
    Ok(format!("javascript:void(open({form}+'?'+{query},'_blank','noopener'))"))
}
