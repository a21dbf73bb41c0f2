//! Signing in and out.

use axum::response::{AppendHeaders, IntoResponse, Redirect};
use tagcube_query::new_secret;

use crate::context::{Context, Reply};
use crate::cookies::{self, SessionPath};
use crate::problem::Problem;

/// Starts a session and redirects at once, which keeps the key out of the address bar, bookmarks and `Referer`.
pub fn sign_in(Context { view, params, client, shared, .. }: &Context) -> Reply {
    let browser = client.browser.clone().map_or_else(new_secret, Ok).map_err(Problem::internal)?;
    let secret = shared.keys.start_session(params.required("key")?, &browser, view.now)?;
    let SessionPath(path) = SessionPath::of(&secret);
    let cookies = [
        cookies::set(&client.root, cookies::SESSION, &path, Some(&secret)),
        cookies::set(&client.root, cookies::BROWSER, "/sign-in", Some(&browser)),
    ];
    Ok((AppendHeaders(cookies), Redirect::to(&format!("{}{path}/today", client.root.folder())))
        .into_response())
}

pub fn sign_out(Context { view, client, shared, .. }: &Context) -> Reply {
    // Whoever uses this browser next must not see an upload's result or a rejected form by going back.
    let mut cookies = Vec::from_iter(
        client.stash_owner.as_ref().map(|_| cookies::set(&client.root, cookies::STASH, "", None)),
    );
    if let Some(secret) = &client.session {
        shared.keys.end_session(secret, view.now)?;
        cookies.push(cookies::set(&client.root, cookies::SESSION, &SessionPath::of(secret).0, None));
    }
    Ok((AppendHeaders(cookies), Redirect::to(&format!("{}/", client.root.folder()))).into_response())
}
