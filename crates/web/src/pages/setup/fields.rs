//! What the forms of the set-up and of the settings share.

use axum::http::StatusCode;
use tagcube_service::{App, Changes, Error, Invalid, NewManager};

use crate::context::Context;
use crate::params::Params;
use crate::problem::Problem;

/// The app, if this server has one and the viewer is `me`.
pub fn own_app(Context { view, shared, .. }: &Context) -> Result<&App, Problem> {
    let missing = "only `tagcube start` has a set-up and settings; edit this server's config file instead";
    match &shared.app {
        None => Err(Problem::new(StatusCode::NOT_FOUND, missing)),
        Some(app) if view.viewer().is_me() => Ok(app),
        Some(_) => {
            Err(Problem::new(StatusCode::FORBIDDEN, "only the owner of this tagcube can change its settings"))
        }
    }
}

/// Shows a mistake beside its field. Only `me` gets here, so a message may name their files.
pub fn mistake(error: Error) -> Problem {
    match error {
        Error::Invalid(Invalid::Setting(field, problem)) => {
            Problem::in_field(field)(Problem::invalid(problem))
        }
        Error::Invalid(Invalid::Config(..) | Invalid::UnreadableConfig(..)) => Problem::invalid(format!(
            "the config file must be corrected by hand first, and is unchanged. {error}"
        )),
        Error::Write(..) | Error::Delete(..) | Error::NoBookmarks(_) => Problem::invalid(error),
        error if error.is_temporary() => {
            Problem { is_store_busy: true, ..Problem::try_later("an import is running") }
        }
        error => error.into(),
    }
}

/// The changes in the fields of the template macro `accounts`.
pub fn account_changes(params: &Params) -> Changes<'_> {
    let has_manager = ["manager", "url", "token"].iter().any(|field| params.get(field).is_some());
    let manager =
        NewManager { kind: params.text("manager"), url: params.get("url"), token: params.text("token") };
    let receiver = params.text("saves");
    Changes {
        receiver_of_saves: (receiver != params.text("was-saves")).then_some(receiver),
        removed_accounts: unticked(params, "account").collect(),
        added_browsers: params.numbered("browser").map(|(_, path)| path).collect(),
        manager: has_manager.then_some(manager),
        ..Changes::default()
    }
}

/// Adds the changes in the fields of the template macro `options`.
///
/// The hidden field `was-NAME` has the value that the config had when the page was made. A field that still has that value
/// is no change, so a page that has been open for long does not undo an edit of the file.
pub fn with_options<'a>(changes: Changes<'a>, params: &'a Params) -> Changes<'a> {
    let changed_box = |name: &str| {
        let is_ticked = params.get(name).is_some();
        (params.text(&format!("was-{name}")) != is_ticked.to_string()).then_some(is_ticked)
    };
    let contact = params.text("contact");
    Changes {
        contact: (params.get("was-contact") != Some(contact)).then_some(contact),
        has_model: changed_box("model"),
        checks_pages: changed_box("check"),
        ..changes
    }
}

/// The values of the hidden fields `NAME-N` whose box `keep-NAME-N` is not ticked. A browser sends only ticked boxes.
pub fn unticked<'a>(params: &'a Params, name: &'a str) -> impl Iterator<Item = &'a str> {
    params
        .numbered(name)
        .filter(|(field, _)| params.get(&format!("keep-{field}")).is_none())
        .map(|(_, value)| value)
}

/// Imports the uploaded export.
pub fn import_upload(context: &Context) -> Result<(), Problem> {
    let app = own_app(context)?;
    let upload = context.upload.as_ref().ok_or_else(|| Problem::invalid("choose a file"))?;
    // Reading it first keeps a file that is not an export, or is too large, out of the store.
    upload.records()?;
    app.import_export(&upload.name, upload.bytes()).map_err(mistake)
}
