//! Handles saving, dismissing and muting, and the page that lists mutes and dismissals so that they can be undone.

use askama::Template;
use tagcube_posts::{Post, host_of, link_hash};
use tagcube_query::{InboxEntry, Mute, MuteKind, MuteRow, Paged, Unsaved};

use super::items::{PAGE_LENGTH, Pager, page_number};
use super::today::{InboxPosition, entry_id, hidden_by, open_inbox};
use crate::address;
use crate::context::{Context, Reply};
use crate::problem::Problem;
use crate::wording::{link_label, short};

/// Applies an action to one link of the inbox, and redirects back to that link.
pub fn act(context @ Context { view, params, shared, .. }: &Context) -> Reply {
    let inbox = open_inbox(context)?;
    let (position, id, action) =
        (InboxPosition::of(context, &inbox)?, params.required("at")?, params.required("do")?);
    let entry = inbox.entries(position.day)?.into_iter().find(|entry| entry_id(&entry.row.link) == id);
    let InboxEntry { row, is_saved, named, .. } =
        entry.ok_or_else(|| Problem::invalid("that link is not in your list any more"))?;
    let (folder, person) = (view.folder(), &inbox.person);
    match action {
        "save" => {
            let (link, title) = (row.link.into(), row.title.into());
            let post = Post { link, title, time: Some(view.now), ..Post::default() };
            folder.save(person, post, view.viewer().is_me() && shared.service.has_manager_for_saves())?;
        }
        "unsave" => match folder.write(|store| store.unsave(person, &row.link))? {
            Unsaved::Done => {}
            // The save was already undone, for example by a double click.
            Unsaved::NotSavedHere if !is_saved => {}
            Unsaved::NotSavedHere | Unsaved::InManager => {
                return Err(Problem::invalid(
                    "that link is now one of your own bookmarks; delete it in your bookmark manager",
                ));
            }
        },
        "dismiss" | "undismiss" => {
            let time = (action == "dismiss").then_some(view.now);
            folder.write(|store| store.set_dismissed(person, &[named], time))?;
        }
        "mute" | "unmute" => {
            view.set_muted(
                person,
                MuteKind::Site,
                &host_of(&row.link).unwrap_or_default(),
                action == "mute",
            )?;
        }
        _ => return Err(Problem::invalid("in `do`: write save, unsave, dismiss, undismiss, mute or unmute")),
    }
    let mut to = position.address(&inbox);
    if matches!(action, "dismiss" | "mute") {
        to = address::with(address::with(to, "at", id), "done", action);
    }
    context.redirect(&format!("{to}#{id}"))
}

#[derive(Template)]
#[template(path = "pages/mutes.html")]
struct MutesPage {
    mutes: Vec<MuteRow>,
    /// The mutes that were just added, each with the number of links that it hides.
    added: Vec<(MuteRow, String)>,
    /// One page of the dismissed links, the latest first, each as its hash and its label.
    dismissed: Vec<(String, String)>,
    pager: Pager,
}

pub fn mutes(context @ Context { view, params, .. }: &Context) -> Reply {
    let (folder, person) = (view.folder(), view.own_person(None)?);
    let dismissed = Paged::new(folder.dismissed(&person)?.into_iter(), PAGE_LENGTH, page_number(context)?);
    let title_of = view.titles_for(&person)?;
    let labelled = |link: String| (link_hash(&link), link_label(&link, &title_of(&link)).into_owned());
    let (stored, kind) =
        (folder.stored_mutes(&person)?, params.get("kind").and_then(|kind| kind.parse().ok()));
    let typed = kind.zip(params.get("added")).and_then(|(kind, typed)| view.typed_mutes(kind, typed).ok());
    let just_added = typed.iter().flatten().filter(|mute| stored.contains(mute));
    let with_count = |mute: &Mute| Ok((folder.mute_row(mute)?, hidden_by(view, mute)?));
    let added = just_added.map(with_count).collect::<Result<_, Problem>>()?;
    let pager = Pager::new(&dismissed, &context.location);
    let dismissed = dismissed.map(|named| labelled(named.link)).rows;
    context.page("Mutes", &MutesPage { added, mutes: folder.mutes(&person)?, dismissed, pager })
}

pub fn change_mutes(context @ Context { view, params, .. }: &Context) -> Reply {
    let (folder, person) = (view.folder(), view.own_person(None)?);
    if let Some(hash) = params.get("undismiss") {
        let mut links = folder.dismissed(&person)?;
        links.retain(|one| link_hash(&one.link) == hash);
        folder.write(|store| store.set_dismissed(&person, &links, None))?;
        return context.back_to_page(&[], "dismissed");
    }
    let kind: MuteKind = params.required("kind")?.parse().map_err(Problem::invalid)?;
    if params.get("undo").is_some() {
        view.set_muted(&person, kind, params.required("name")?.trim(), false)?;
        return context.back_to_page(&[], "muted");
    }
    let typed = params
        .get("name")
        .ok_or_else(|| Problem::invalid("type what to mute"))
        .map_err(Problem::in_field("name"))?
        .trim();
    view.set_muted(&person, kind, typed, true).map_err(Problem::in_field("name"))?;
    context.back_to_page(&[("kind", kind.name()), ("added", typed)], "done")
}
