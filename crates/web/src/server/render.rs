//! From a handler's reply or problem to an HTTP response.

use axum::http::header::{
    CACHE_CONTROL, CONTENT_TYPE, LOCATION, RETRY_AFTER, SET_COOKIE, VARY, WWW_AUTHENTICATE,
};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use tagcube_query::Viewer;

use crate::problem::Problem;
use crate::public_url::inside_folder;
use crate::visit::{Reply, Visit};
use crate::{api, pages};

/// What the form of a response depends on. It is known even of a request that is turned away.
#[derive(Clone)]
pub struct Renderer {
    /// The path of the public URL, without its last slash.
    pub folder: String,
    pub is_api: bool,
    pub is_post: bool,
}

impl Renderer {
    pub fn failure(&self, problem: &Problem, visit: Option<&Visit>) -> Response {
        let reply = if self.is_api { api::failure(problem) } else { pages::layout::failure(problem, visit) };
        let mut response = (problem.status, self.reply(reply, visit)).into_response();
        let header = match problem.status {
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "5")),
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response.headers_mut().extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }

    pub fn reply(&self, reply: Reply, visit: Option<&Visit>) -> Response {
        let session = visit.map(Visit::session_path).unwrap_or_default();
        let (content_type, body) = match reply {
            Reply::Page { title, body, feed } => {
                // The answer to a form cannot be loaded again from another address.
                let resumes_in = (!self.is_post).then_some(&*self.folder);
                let page = pages::layout::around(&title, &body, feed, visit, resumes_in);
                ("text/html; charset=utf-8", inside_folder(&self.folder, &session, page))
            }
            Reply::Json(json) => ("application/json", json + "\n"),
            Reply::Atom(feed) => ("application/atom+xml; charset=utf-8", feed.to_string()),
            Reply::Text { status, content_type, body } => {
                return (status, [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "no-store")], body)
                    .into_response();
            }
            Reply::Redirect(to) => return self.redirect(&(session + &to), Vec::new()),
            Reply::ChangeSession { to, cookies } => return self.redirect(&to, cookies),
        };
        // No shared cache may keep what depends on who asked, and no browser what would outlast signing out.
        let has_key = visit.is_some_and(|visit| *visit.view.viewer() != Viewer::Visitor);
        let cache = if has_key { "no-store" } else { "private, no-cache" };
        ([(CONTENT_TYPE, content_type), (CACHE_CONTROL, cache), (VARY, "Cookie, Authorization")], body)
            .into_response()
    }

    fn redirect(&self, to: &str, cookies: Vec<String>) -> Response {
        let headers = [(LOCATION, &*format!("{}{to}", self.folder)), (CACHE_CONTROL, "no-store")];
        let cookies = AppendHeaders(cookies.into_iter().map(|cookie| (SET_COOKIE, cookie)));
        (StatusCode::SEE_OTHER, headers, cookies, ()).into_response()
    }
}
