//! Session cookies.
//!
//! A browser sends a cookie to every port of a host, but only for addresses under the cookie's path. Each session
//! therefore has an unguessable path, such as `/session/5f0c…`. All pages are served under that path, and the cookie is
//! restricted to it. A server on another port does not know the path, so it cannot obtain the cookie. The path alone
//! grants no access. `assets/session.js` redirects a plain address such as `/today` to the same page under the
//! session's path.

use axum::http::header::{COOKIE, HeaderMap, HeaderName, SET_COOKIE};
use tagcube_query::{SESSION_SECONDS, secret_hash};

use crate::public_url::PublicUrl;

/// The cookie that holds the session's secret.
pub const SESSION: &str = "tagcube_session";
/// The cookie that holds a random browser id. It grants no access, and only lets sign-out end all of a browser's
/// sessions.
pub const BROWSER: &str = "tagcube_browser";
/// The cookie that ties an upload or a rejected form to the browser that sent it. It grants no access by itself.
pub const STASH: &str = "tagcube_stash";
/// The cookie in which earlier releases stored the key itself. The server deletes it whenever a browser sends it.
pub const OBSOLETE: &str = "tagcube_key";

const PATH_START: &str = "/session/";
const PATH_BYTES: usize = 12;

/// The part of an address that identifies a session, without a trailing slash.
#[derive(Clone, Debug, PartialEq)]
pub struct SessionPath(pub String);

impl SessionPath {
    /// The path is derived from the secret, so a cookie planted by another server matches no path that is in use.
    pub fn of(secret: &str) -> Self {
        let hash = secret_hash(&format!("path of {secret}"));
        Self(hash[..PATH_BYTES].iter().fold(PATH_START.into(), |path, byte| format!("{path}{byte:02x}")))
    }

    /// The session path at the start of `path`, if there is one.
    pub fn in_address(path: &str) -> Option<Self> {
        let id = path.strip_prefix(PATH_START)?.get(..2 * PATH_BYTES)?;
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| Self([PATH_START, id].concat()))
    }
}

/// The values of all cookies in a request that have this name.
pub fn received<'a>(headers: &'a HeaderMap, name: &'a str) -> impl Iterator<Item = &'a str> {
    // The header is split as bytes, because another program's cookie need not be valid UTF-8.
    let cookies =
        headers.get_all(COOKIE).into_iter().flat_map(|all| all.as_bytes().split(|&byte| byte == b';'));
    cookies
        .filter_map(move |cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(name)?.strip_prefix('='))
}

/// Builds a `Set-Cookie` header for `path`, which is relative to the server's folder. A value of `None` deletes the
/// cookie. `SameSite` is `Lax` because with `Strict` a link from an email or a feed reader would arrive signed out.
pub fn set(root: &PublicUrl, name: &str, path: &str, value: Option<&str>) -> (HeaderName, String) {
    let (value, seconds) = value.map_or(("", 0), |value| (value, SESSION_SECONDS));
    // A visitor who only uploads a file is not marked beyond the closing of their browser.
    let max_age = if name == STASH && seconds > 0 { String::new() } else { format!("; Max-Age={seconds}") };
    let secure = if root.0.scheme() == "https" { "; Secure" } else { "" };
    let path = [root.folder(), path].concat();
    let path = if path.is_empty() { "/" } else { &path };
    (SET_COOKIE, format!("{name}={value}; Path={path}{max_age}; HttpOnly; SameSite=Lax{secure}"))
}
