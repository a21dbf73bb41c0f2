//! Signing in and out.

use axum::response::{AppendHeaders, IntoResponse, Redirect};
use tagcube_query::new_secret;

use crate::cookies::{self, SessionPath};
use crate::problem::Problem;
use crate::visit::{Reply, Visit};

/// Starts a session and redirects at once, which keeps the key out of the address bar, bookmarks and `Referer`.
pub fn sign_in(Visit { view, params, admitted, keys, .. }: &Visit) -> Reply {
    let browser = admitted.browser.clone().map_or_else(new_secret, Ok).map_err(Problem::internal)?;
    let secret = keys.start_session(params.required("key")?, &browser, view.now)?;
    let SessionPath(path) = SessionPath::of(&secret);
    let cookies = [
        cookies::set(&admitted.root, cookies::SESSION, &path, Some(&secret)),
        cookies::set(&admitted.root, cookies::BROWSER, "/sign-in", Some(&browser)),
    ];
    Ok((AppendHeaders(cookies), Redirect::to(&format!("{}{path}/today", admitted.root.folder())))
        .into_response())
}

pub fn sign_out(Visit { view, admitted, keys, .. }: &Visit) -> Reply {
    let mut cookies = Vec::new();
    if let Some(secret) = &admitted.session {
        keys.end_session(secret, view.now)?;
        cookies.push(cookies::set(&admitted.root, cookies::SESSION, &SessionPath::of(secret).0, None));
    }
    Ok((AppendHeaders(cookies), Redirect::to(&format!("{}/", admitted.root.folder()))).into_response())
}
