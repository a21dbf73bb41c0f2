//! The steps from a request to its response: admit, receive, queue, identify, answer, render.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::RequestPartsExt;
use axum::extract::{RawPathParams, Request};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_TYPE, LOCATION, RETRY_AFTER, SET_COOKIE, VARY, WWW_AUTHENTICATE,
};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use tagcube_query::{Access, Keys, LiveDataset, View, Viewer};
use tokio::sync::Semaphore;

use crate::access::Admitted;
use crate::params::Params;
use crate::problem::Problem;
use crate::public_url::{PublicUrl, inside_folder};
use crate::upload::Upload;
use crate::visit::{Counters, Environment, Handler, Reply, Visit};
use crate::{api, pages};

/// A request that has waited this long for its turn is better off being told so.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// And so is one that has waited this long for an index without some post that was taken away.
const WAIT_FOR_INDEX: Duration = Duration::from_secs(5);

/// In Unix seconds.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// What all requests share.
pub struct ServerState {
    pub address: SocketAddr,
    pub public_url: Option<PublicUrl>,
    pub environment: Arc<dyn Environment>,
    pub dataset: LiveDataset,
    pub keys: Keys,
    /// A permit for each request that may be worked on at once.
    pub workers: Arc<Semaphore>,
    pub upload_memory: Arc<Semaphore>,
    pub counters: Arc<Counters>,
}

impl ServerState {
    pub fn is_loopback(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }

    /// The path of the public URL, without its last slash.
    pub fn folder(&self) -> &str {
        self.public_url.as_ref().map_or("", PublicUrl::folder)
    }

    pub async fn respond(self: Arc<Self>, request: Request, handler: Handler) -> Response {
        let section = request.uri().path().split('/').nth(1).unwrap_or_default();
        let is_monitor = matches!(section, "healthz" | "metrics");
        let is_api = section == "api" || is_monitor;
        // Anywhere else, a key in the address would end up in bookmarks and in links that are passed on.
        let key_in_address = match section {
            "sign-in" => Some(Access::Full),
            "feed" => Some(Access::Feed),
            _ => None,
        };
        let answered = Arc::clone(&self).answer(request, handler, is_api, key_in_address).await;
        let response = answered.unwrap_or_else(|problem| self.failure(&problem, is_api, None));
        if let Some(count) = self.counters.responses.get(usize::from(response.status().as_u16() / 100) - 1) {
            count.fetch_add(u64::from(!is_monitor), Ordering::Relaxed);
        }
        response
    }

    async fn answer(
        self: Arc<Self>,
        request: Request,
        handler: Handler,
        is_api: bool,
        key_in_address: Option<Access>,
    ) -> Result<Response, Problem> {
        let (mut head, body) = request.into_parts();
        let admitted = Admitted::new(&head, self.public_url.as_ref(), self.is_loopback())?;
        let in_path = head.extract::<RawPathParams>().await.ok();
        let name = in_path.as_ref().and_then(|path| path.iter().next()).map(|(_, name)| name);
        let mut params = Params::new(head.uri.query().unwrap_or_default(), name)?;
        // These show no post, and are most wanted when the index is not to be had.
        let is_status = matches!(head.uri.path(), "/status" | "/api/status" | "/healthz" | "/metrics");
        let takes_export = head.uri.path().ends_with("/recommend");
        let mut upload = match head.method {
            Method::POST => {
                Some(Upload::receive(Request::from_parts(head, body), &self.upload_memory).await?)
            }
            _ => None,
        };
        if let Some(fields) =
            upload.as_mut().filter(|_| !is_api).and_then(|upload| upload.take_fields(takes_export))
        {
            params.add(&fields)?;
        }
        // Waiting here, and not in the pool's queue, lets a request vanish when its client hangs up.
        let waited = tokio::time::timeout(LONGEST_WAIT, Arc::clone(&self.workers).acquire_owned()).await;
        let turn = waited.map_err(|_| Problem::try_later("the server is busy"))?;
        let work = move || {
            let _turn = turn;
            let dataset = if is_status {
                Some(self.dataset.last())
            } else {
                self.dataset.current(now(), WAIT_FOR_INDEX)?
            };
            let dataset = dataset.ok_or_else(|| Problem::try_later("the index is being rebuilt"))?;
            let (viewer, key_to_keep) =
                admitted.identify(&self.keys, params.get("key").zip(key_in_address))?;
            let (view, environment) = (View::new(dataset, viewer, now())?, Arc::clone(&self.environment));
            let visit = Visit {
                view,
                params,
                upload,
                admitted,
                key_to_keep,
                environment,
                counters: Arc::clone(&self.counters),
            };
            Ok(match handler(&visit) {
                Ok(reply) => render(reply, Some(&visit), self.folder()),
                Err(problem) => self.failure(&problem, is_api, Some(&visit)),
            })
        };
        tokio::task::spawn_blocking(work).await.map_err(Problem::internal)?
    }

    fn failure(&self, problem: &Problem, is_api: bool, visit: Option<&Visit>) -> Response {
        if let Some(cause) = &problem.cause {
            self.environment.warn(&format!("a request failed: {cause}"));
        }
        let reply = if is_api { api::failure(problem) } else { pages::layout::failure(problem, visit) };
        let mut response = (problem.status, render(reply, visit, self.folder())).into_response();
        let header = match problem.status {
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "5")),
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response.headers_mut().extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

fn render(reply: Reply, visit: Option<&Visit>, folder: &str) -> Response {
    let (content_type, body) = match reply {
        Reply::Page { title, body, feed } => (
            "text/html; charset=utf-8",
            inside_folder(folder, pages::layout::around(&title, &body, feed, visit)),
        ),
        Reply::Json(json) => ("application/json", json + "\n"),
        Reply::Atom(feed) => ("application/atom+xml; charset=utf-8", feed.to_string()),
        Reply::Text { status, content_type, body } => {
            return (status, [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "no-store")], body)
                .into_response();
        }
        Reply::Redirect { to, cookie } => {
            let headers = [(LOCATION, &*format!("{folder}{to}")), (CACHE_CONTROL, "no-store")];
            return (StatusCode::SEE_OTHER, headers, cookie.map(|cookie| [(SET_COOKIE, cookie)]), ())
                .into_response();
        }
    };
    // No shared cache may keep what depends on who asked, and no browser what would outlast signing out.
    let has_key = visit.is_some_and(|visit| *visit.view.viewer() != Viewer::Visitor);
    let cache = if has_key { "no-store" } else { "private, no-cache" };
    ([(CONTENT_TYPE, content_type), (CACHE_CONTROL, cache), (VARY, "Cookie, Authorization")], body)
        .into_response()
}
