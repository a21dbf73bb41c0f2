//! The settings page, which changes what the set-up asked.

use askama::Template;
use tagcube_service::Settings;

use super::fields::{account_changes, import_upload, mistake, own_app, with_options};
use crate::context::{Context, Reply};
use crate::wording::counted;

#[derive(Template)]
#[template(path = "pages/setup/settings.html")]
struct SettingsPage<'a> {
    settings: Settings,
    /// What has just been done: `saved`, `imported` or nothing.
    done: &'a str,
    bookmarks: usize,
}

pub fn page(context @ Context { view, params, .. }: &Context) -> Reply {
    let settings = own_app(context)?.settings().map_err(mistake)?;
    let bookmarks = view.private_post_count(&view.own_person(None)?)?;
    context.page("Settings", &SettingsPage { settings, done: params.text("done"), bookmarks })
}

pub fn change(context @ Context { params, .. }: &Context) -> Reply {
    own_app(context)?.change_settings(&with_options(account_changes(params), params)).map_err(mistake)?;
    context.back_to_page(&[("done", "saved")], "done")
}

pub fn upload(context: &Context) -> Reply {
    import_upload(context)?;
    context.back_to_page(&[("done", "imported")], "imported")
}
