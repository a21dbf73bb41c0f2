//! The two steps of the set-up that make no request: where the reader's taste comes from, and their consent.

use askama::Template;
use tagcube_service::{Changes, Settings};

use super::detour::{CONSENT, PROGRESS, TASTE, due_page};
use super::fields::{account_changes, import_upload, mistake, own_app, with_options};
use crate::context::{Context, Reply};
use crate::problem::Problem;
use crate::wording::counted;

/// What is known of the reader without any account.
struct Known {
    bookmarks: usize,
    interests: Vec<String>,
}

impl Known {
    fn of(Context { view, .. }: &Context) -> Result<Self, Problem> {
        let person = view.own_person(None)?;
        Ok(Self { bookmarks: view.private_post_count(&person)?, interests: view.added_interests(&person)? })
    }

    fn is_nothing(&self) -> bool {
        self.bookmarks == 0 && self.interests.is_empty()
    }
}

#[derive(Template)]
#[template(path = "pages/setup/taste.html")]
struct TastePage {
    settings: Settings,
    known: Known,
}

#[derive(Template)]
#[template(path = "pages/setup/consent.html")]
struct ConsentPage {
    settings: Settings,
    known: Known,
    follows: usize,
}

pub fn taste(context: &Context) -> Reply {
    let app = own_app(context)?;
    if app.has_consent() {
        return context.redirect(due_page(app));
    }
    context
        .page("Set-up", &TastePage { settings: app.settings().map_err(mistake)?, known: Known::of(context)? })
}

pub fn choose(context @ Context { view, params, .. }: &Context) -> Reply {
    let (app, changes) = (own_app(context)?, account_changes(params));
    let typed = params.get("add").map(|typed| view.typed_interests(typed));
    if let Some(names) = typed.transpose().map_err(Problem::in_field("add"))? {
        view.add_interests(&view.own_person(None)?, &names).map_err(Problem::in_field("add"))?;
    }
    let has_account = changes.manager.is_some()
        || !changes.added_browsers.is_empty()
        || app.config.accounts.iter().any(|account| !changes.removed_accounts.contains(&&*account.name));
    if !has_account && Known::of(context)?.is_nothing() {
        let problem = Problem::invalid("type a few interests, or choose where your bookmarks are");
        return Err(Problem::in_field("add")(problem));
    }
    app.change_settings(&changes).map_err(mistake)?;
    context.redirect(CONSENT)
}

pub fn upload(context: &Context) -> Reply {
    import_upload(context)?;
    context.redirect(CONSENT)
}

pub fn consent(context @ Context { view, .. }: &Context) -> Reply {
    let app = own_app(context)?;
    if app.has_consent() {
        return context.redirect(due_page(app));
    }
    let (settings, known) = (app.settings().map_err(mistake)?, Known::of(context)?);
    if settings.accounts.is_empty() && known.is_nothing() {
        return context.redirect(TASTE);
    }
    let follows = view.folder().follows(&view.own_person(None)?)?.len();
    context.page("What will be contacted", &ConsentPage { settings, known, follows })
}

pub fn agree(context: &Context) -> Reply {
    own_app(context)?.change_settings(&with_options(Changes::default(), &context.params)).map_err(mistake)?;
    context.redirect(PROGRESS)
}
