//! Error responses, and the cache headers of every response that a handler makes.

use axum::http::header::{CACHE_CONTROL, RETRY_AFTER, VARY, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use tagcube_query::Viewer;

use crate::context::Context;
use crate::problem::Problem;
use crate::{api, pages};

/// Decides the format of an error response. It is built before any check, so it also serves rejected requests.
#[derive(Clone)]
pub struct Renderer {
    /// The path of the public URL, without a trailing slash.
    pub folder: String,
    pub is_api: bool,
    pub is_post: bool,
}

impl Renderer {
    pub fn failure(&self, problem: &Problem, context: Option<&Context>) -> Response {
        let body = match self.is_api {
            true => api::failure(problem),
            false => pages::layout::failure(problem, context, &self.folder, self.is_post),
        };
        let header = match problem.status {
            StatusCode::SERVICE_UNAVAILABLE => Some([(RETRY_AFTER, "5")]),
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, "Bearer")]),
            _ => None,
        };
        with_cache_headers((problem.status, header, body.unwrap_or_default()).into_response(), context)
    }
}

/// Shared caches must not store responses that depend on the viewer, and a browser must not keep private pages after
/// sign-out. A handler may set a stricter `Cache-Control` of its own.
pub fn with_cache_headers(mut response: Response, context: Option<&Context>) -> Response {
    let has_key = context.is_some_and(|context| *context.view.viewer() != Viewer::Visitor);
    let cache = if has_key { "no-store" } else { "private, no-cache" };
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static(cache));
    ([(VARY, "Cookie, Authorization")], response).into_response()
}
