//! The page and the API endpoint for the signed-in person's interests.

use askama::Template;
use tagcube_query::InterestRow;

use crate::context::{Context, Reply, json};
use crate::problem::Problem;
use crate::wording::{counted, link_label, short};

#[derive(Template)]
#[template(path = "pages/interests.html")]
struct InterestsPage {
    interests: Vec<InterestRow>,
    dropped: Vec<String>,
    /// The typed interests that no link is about.
    unmatched: Vec<String>,
    has_added: bool,
}

pub fn page(context @ Context { view, params, .. }: &Context) -> Reply {
    let (interests, dropped) = match context.own_person()? {
        Some(person) => (view.interests_of(&person)?, view.dropped_interests(&person)?),
        None => Default::default(),
    };
    let typed = interests.iter().filter(|row| row.is_typed).map(|row| row.interest.clone());
    let unmatched = typed.filter(|name| !view.has_links_about(name)).collect();
    let has_added = params.get("added").is_some();
    context.page("Interests", &InterestsPage { interests, dropped, unmatched, has_added })
}

/// Applies the form's `add`, `drop` or `restore`, each of which names interests.
pub fn change(context @ Context { view, params, shared, .. }: &Context) -> Reply {
    if let Some(typed) = params.get("drop") {
        view.drop_interests(&view.own_person(None)?, typed)?;
        return context.back_to_page(&[], "current");
    }
    if let Some(typed) = params.get("restore") {
        view.restore_interests(&view.own_person(None)?, typed)?;
        return context.back_to_page(&[], "current");
    }
    let names = view.typed_interests(params.text("add")).map_err(Problem::in_field("add"))?;
    let person = context.own_person()?.map_or_else(|| shared.service.person_or_new_me(None), Ok)?;
    view.add_interests(&person, &names).map_err(Problem::in_field("add"))?;
    context.back_to_page(&[("added", "yes")], "done")
}

pub fn api(context @ Context { view, params, .. }: &Context) -> Reply {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct NoParameters {}
    let NoParameters {} = params.parse()?;
    json(&context.own_person()?.map(|person| view.interests_of(&person)).transpose()?.unwrap_or_default())
}

/// An interest's share of the list, as in "25%".
fn percent(share: &f32) -> String {
    format!("{:.0}%", share * 100.0)
}
