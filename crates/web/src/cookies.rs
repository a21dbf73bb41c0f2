//! How a browser carries its session.
//!
//! A browser sends a cookie to every port of a host, but only for addresses under the cookie's path. So each session
//! has a path that cannot be guessed, such as `/session/5f0c…`, under which all pages are served and to which its
//! cookie is confined. A server on another port does not know the path, and so cannot get the browser to send it the
//! cookie. The path opens nothing without the cookie. `assets/session.js` leads from a plain address such as `/today`
//! to the same page under the session's path.

use axum::http::header::{COOKIE, HeaderMap, HeaderName, SET_COOKIE};
use tagcube_query::{SESSION_SECONDS, secret_hash};

use crate::public_url::PublicUrl;

/// Holds the session's secret.
pub const SESSION: &str = "tagcube_session";
/// Holds a random id that opens nothing. It tells which sessions are one browser's, so that signing out ends them all.
pub const BROWSER: &str = "tagcube_browser";
/// Earlier releases kept the key itself in this one, so it is deleted on sight.
pub const OBSOLETE: &str = "tagcube_key";

const PATH_START: &str = "/session/";
const PATH_BYTES: usize = 12;

/// The part of an address that names a session, without a last slash.
#[derive(Clone, Debug, PartialEq)]
pub struct SessionPath(pub String);

impl SessionPath {
    /// It follows from the secret, so a cookie that another server has planted fits no path in use.
    pub fn of(secret: &str) -> Self {
        let hash = secret_hash(&format!("path of {secret}"));
        Self(hash[..PATH_BYTES].iter().fold(PATH_START.into(), |path, byte| format!("{path}{byte:02x}")))
    }

    /// The one that an address starts with, if any.
    pub fn in_address(path: &str) -> Option<Self> {
        let id = path.strip_prefix(PATH_START)?.get(..2 * PATH_BYTES)?;
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| Self([PATH_START, id].concat()))
    }
}

/// The values of a request's cookies of one name.
pub fn received<'a>(headers: &'a HeaderMap, name: &'a str) -> impl Iterator<Item = &'a str> {
    // Split as bytes, since another program's cookie may hold anything.
    let cookies =
        headers.get_all(COOKIE).into_iter().flat_map(|all| all.as_bytes().split(|&byte| byte == b';'));
    cookies
        .filter_map(move |cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(name)?.strip_prefix('='))
}

/// Builds a `Set-Cookie` header for `path`, which is relative to the server's folder. A value of `None` deletes the
/// cookie. `SameSite` is `Lax` because with `Strict` a link from an email or a feed reader would arrive signed out.
pub fn set(root: &PublicUrl, name: &str, path: &str, value: Option<&str>) -> (HeaderName, String) {
    let (value, seconds) = value.map_or(("", 0), |value| (value, SESSION_SECONDS));
    let secure = if root.0.scheme() == "https" { "; Secure" } else { "" };
    let path = [root.folder(), path].concat();
    let path = if path.is_empty() { "/" } else { &path };
    (SET_COOKIE, format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"))
}
