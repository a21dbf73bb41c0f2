//! The steps from a request to its response: check the headers, read the body, wait for a worker, identify the viewer,
//! and run the handler.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::RequestPartsExt;
use axum::extract::{RawPathParams, Request};
use axum::http::header::CONNECTION;
use axum::http::{Method, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use itertools::Itertools;
use tagcube_query::{Access, Dataset, LiveDataset, View, Viewer};
use tagcube_service::{Event, now};
use tokio::sync::Semaphore;

use super::actions::ActionQueue;
use super::posts::PostedForm;
use super::render::{Renderer, with_cache_headers};
use crate::access::Client;
use crate::context::{Context, Handler, Shared};
use crate::cookies;
use crate::form::FILE_FIELD;
use crate::location::Location;
use crate::pages::setup::detour::detour;
use crate::params::Params;
use crate::problem::Problem;
use crate::public_url::PublicUrl;
use crate::upload::Upload;

/// How long a request may wait for a free worker before it gets status 503.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// How long a request may wait for the index to be rebuilt after a public post was removed.
const WAIT_FOR_INDEX: Duration = Duration::from_secs(5);

/// The pause between an action's attempts to write to a locked store. Each attempt also waits for the lock.
const PAUSE_FOR_STORE: Duration = Duration::from_millis(100);

const HANDOVER: Duration = Duration::from_millis(50);

/// Paths that show no posts, and so must work while the index is out of date.
const WITHOUT_POSTS: [&str; 6] = ["/status", "/api/status", "/healthz", "/metrics", "/sign-in", "/sign-out"];
/// Paths that need only the search index, and so do not wait while a large cube is rebuilt.
const SEARCHES: [&str; 2] = ["/search", "/api/search"];

/// A handler, and how the server must run it.
#[derive(Clone, Copy)]
pub struct Route {
    handler: Handler,
    is_action: bool,
    takes_file: bool,
}

impl Route {
    /// A request that does not write to the store.
    pub const fn query(handler: Handler) -> Self {
        Self { handler, is_action: false, takes_file: false }
    }

    /// A request that writes to the store. It needs a key, and waits in the [`ActionQueue`].
    pub const fn action(handler: Handler) -> Self {
        Self { is_action: true, ..Self::query(handler) }
    }

    /// The body is a file, and not a form's fields. The content type cannot decide this, because `curl --data-binary`
    /// labels every file as a form.
    pub const fn with_file(self) -> Self {
        Self { takes_file: true, ..self }
    }
}

/// What all requests share.
pub struct ServerState {
    pub address: SocketAddr,
    pub public_url: Option<PublicUrl>,
    pub shared: Arc<Shared>,
    pub dataset: LiveDataset,
    pub actions: ActionQueue,
    /// One permit for each query that may run at the same time.
    pub workers: Arc<Semaphore>,
    pub upload_memory: Arc<Semaphore>,
}

impl ServerState {
    pub fn is_loopback(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }

    /// The path of the public URL, without a trailing slash.
    pub fn folder(&self) -> &str {
        self.public_url.as_ref().map_or("", PublicUrl::folder)
    }

    pub async fn respond(self: Arc<Self>, request: Request, route: Route) -> Response {
        let section = request.uri().path().split('/').nth(1).unwrap_or_default();
        let is_monitor = matches!(section, "healthz" | "metrics");
        let renderer = Renderer {
            folder: self.folder().into(),
            is_api: section == "api" || is_monitor,
            is_post: request.method() == Method::POST,
        };
        let has_obsolete_cookie = cookies::received(request.headers(), cookies::OBSOLETE).next().is_some();
        // Only these two paths accept a key in the address. On other pages it would leak into bookmarks and shared
        // links.
        let key_in_address = match section {
            "sign-in" => Some(Access::Full),
            "feed" => Some(Access::Feed),
            _ => None,
        };
        let mut form = None;
        let answered =
            Arc::clone(&self).answer(request, route, renderer.clone(), key_in_address, &mut form).await;
        let mut response = match (answered, form) {
            (Ok(response), Some(form)) => form.accepted(response),
            (Ok(response), None) => response,
            (Err(problem), Some(form)) => {
                self.report(&problem);
                let problem = if route.takes_file { Problem::in_field(FILE_FIELD)(problem) } else { problem };
                form.rejected(&problem, &self.shared).unwrap_or_else(|_| renderer.failure(&problem, None))
            }
            (Err(problem), None) => self.failure(&problem, &renderer, None),
        };
        if self.shared.app.as_ref().is_some_and(|app| app.lifetime.is_stopped()) {
            // The settings have changed. The pause lets this thread stop accepting connections first, so that the client's
            // next request reaches the next server.
            tokio::time::sleep(HANDOVER).await;
            response = ([(CONNECTION, "close")], response).into_response();
        }
        if has_obsolete_cookie {
            let root = self.public_url.clone().or_else(|| PublicUrl::USUAL.parse().ok());
            let deletion = root.map(|root| cookies::set(&root, cookies::OBSOLETE, "", None));
            response = (AppendHeaders(deletion), response).into_response();
        }
        if let Some(count) = self.shared.responses.get(usize::from(response.status().as_u16() / 100) - 1) {
            count.fetch_add(u64::from(!is_monitor), Ordering::Relaxed);
        }
        response
    }

    /// Sets `form` if the request is a browser's form. Any failure is then returned as an error, and not as a page.
    async fn answer(
        self: Arc<Self>,
        request: Request,
        route @ Route { is_action, takes_file, .. }: Route,
        renderer: Renderer,
        key_in_address: Option<Access>,
        form: &mut Option<PostedForm>,
    ) -> Result<Response, Problem> {
        let (mut head, body) = request.into_parts();
        let client = Client::new(&head, self.public_url.as_ref(), self.is_loopback())?;
        let in_path = head.extract::<RawPathParams>().await.ok();
        let name = in_path.as_ref().and_then(|path| path.iter().next()).map(|(_, name)| name);
        let mut params = Params::new(head.uri.query().unwrap_or_default(), name)?;
        let key = params.get("key").zip(key_in_address);
        if self.shared.app.is_some() && client.identify(&self.shared.keys, key, now())? == Viewer::Visitor {
            let message = "this tagcube is private. Run `tagcube start`, which opens it with you signed in";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, message));
        }
        let shows_posts = !WITHOUT_POSTS.contains(&head.uri.path());
        let is_search = SEARCHES.contains(&head.uri.path());
        let mut location = Location::new(head.uri.path(), head.uri.query().unwrap_or_default());
        if (is_action || takes_file) && !renderer.is_api {
            // A form posts to its page's path, or to a path below it.
            location.path = location.path.split('/').take(2).join("/");
            *form = PostedForm::new(&head, &client, &location);
        }
        // With this header (RFC 7240), the client does not wait for the action to be stored.
        let prefers_async = head.headers.get("prefer").is_some_and(|value| value == "respond-async");
        let upload = match head.method {
            Method::POST => {
                Some(Upload::receive(Request::from_parts(head, body), &self.upload_memory).await?)
            }
            _ => None,
        };
        if let Some(fields) = upload.as_ref().filter(|_| !takes_file && !renderer.is_api).map(Upload::bytes) {
            params.add(fields)?;
            form.iter_mut().for_each(|form| form.body = fields.clone());
        }
        // An action's viewer is identified on arrival, so that signing out does not cancel a queued action. Identifying
        // only reads the store, so it never waits for a writer.
        let actor = is_action.then(|| client.identify(&self.shared.keys, None, now())).transpose()?;
        if actor == Some(Viewer::Visitor) {
            return Err(tagcube_query::Error::KeyNeeded.into());
        }
        let (state, is_form) = (Arc::clone(&self), form.is_some());
        let work = move || {
            let dataset = match shows_posts {
                true if is_action => state.dataset_for_action()?,
                true if is_search => {
                    state.dataset.stand_in(now())?.map_or_else(|| state.current_dataset(), Ok)?
                }
                true => state.current_dataset()?,
                false => state.dataset.last(),
            };
            let identify =
                || client.identify(&state.shared.keys, params.get("key").zip(key_in_address), now());
            let view = View::new(dataset, actor.map_or_else(identify, Ok)?, now())?;
            let context =
                Context { view, params, location, upload, client, shared: Arc::clone(&state.shared) };
            match handle(route, &context) {
                Ok(response) => Ok(with_cache_headers(response, Some(&context))),
                Err(problem) if is_form => Err(problem),
                Err(problem) => Ok(state.failure(&problem, &renderer, Some(&context))),
            }
        };
        if is_action {
            let stored = self.actions.push(work)?;
            return if prefers_async { Ok(StatusCode::ACCEPTED.into_response()) } else { stored.await? };
        }
        // Waiting on the semaphore instead of in the thread pool's queue cancels the query if its client disconnects.
        let waited = tokio::time::timeout(LONGEST_WAIT, Arc::clone(&self.workers).acquire_owned()).await;
        let turn = waited.map_err(|_| Problem::try_later("the server is busy"))?;
        let query = move || {
            let _turn = turn;
            work()
        };
        tokio::task::spawn_blocking(query).await.map_err(Problem::internal)?
    }

    fn current_dataset(&self) -> Result<Arc<Dataset>, Problem> {
        self.dataset
            .current(now(), WAIT_FOR_INDEX)?
            .ok_or_else(|| Problem::try_later("the index is being rebuilt"))
    }

    /// Waits until the index is current or its build fails. There is no timeout, because the user may have left the
    /// page and would not see the action fail.
    fn dataset_for_action(&self) -> Result<Arc<Dataset>, Problem> {
        while !self.shared.service.has_index_failed() {
            if let Some(dataset) = self.dataset.current(now(), WAIT_FOR_INDEX)? {
                return Ok(dataset);
            }
        }
        self.current_dataset()
    }

    fn failure(&self, problem: &Problem, renderer: &Renderer, context: Option<&Context>) -> Response {
        self.report(problem);
        renderer.failure(problem, context)
    }

    fn report(&self, problem: &Problem) {
        if let Some(cause) = &problem.cause {
            self.shared.service.report(Event::Failure(tagcube_service::Problem::WebRequest(cause)));
        }
    }
}

/// Runs the handler. An action is retried for as long as another writer has the store locked.
fn handle(route: Route, context: &Context) -> Result<Response, Problem> {
    if let Some(reply) = detour(context) {
        return reply;
    }
    loop {
        match (route.handler)(context) {
            Err(problem) if route.is_action && problem.is_store_busy => std::thread::sleep(PAUSE_FOR_STORE),
            reply => return reply,
        }
    }
}
