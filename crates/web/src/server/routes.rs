//! The routes, and the security headers of every response.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Router, middleware};

use super::state::{Route, ServerState};
use crate::context::Handler;
use crate::cookies::SessionPath;
use crate::pages::setup::detour::{CONSENT, PROGRESS, REVIEW, TASTE};
use crate::pages::setup::{first_list, first_steps, settings};
use crate::problem::Problem;
use crate::public_url::strip_folder;
use crate::reports::{BASE_STYLE, PLOT_STYLE};
use crate::upload::MAX_UPLOAD_BYTES;
use crate::{api, monitor, pages};

const SECURITY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    // Without this, the browser would make a DNS query for the host of every link on the page.
    ("x-dns-prefetch-control", "off"),
];

const CSS: &str = "text/css; charset=utf-8";
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

const ASSETS: &[(&str, &str, &str)] = &[
    ("/assets/base.css", CSS, BASE_STYLE),
    ("/assets/plots.css", CSS, PLOT_STYLE),
    ("/assets/site.css", CSS, include_str!("../../assets/site.css")),
    ("/assets/inbox.css", CSS, include_str!("../../assets/inbox.css")),
    ("/assets/setup.css", CSS, include_str!("../../assets/setup.css")),
    ("/assets/session.js", JAVASCRIPT, include_str!("../../assets/session.js")),
    ("/assets/site.js", JAVASCRIPT, include_str!("../../assets/site.js")),
    ("/assets/forms.js", JAVASCRIPT, include_str!("../../assets/forms.js")),
    ("/assets/cube.svg", "image/svg+xml", include_str!("../../assets/cube.svg")),
    // Pages link to it under their session's path, and its addresses are relative to that.
    ("/assets/app.webmanifest", "application/manifest+json", include_str!("../../assets/app.webmanifest")),
    // The pages show people's profiles, and those people did not choose to publish them here.
    ("/robots.txt", "text/plain", "User-agent: *\nDisallow: /\n"),
];

/// The cube of `cube.svg`, with a margin that a phone may crop.
const ICONS: [(&str, &str, &[u8]); 2] = [
    ("/assets/icon-192.png", "image/png", include_bytes!("../../assets/icon-192.png")),
    ("/assets/icon-512.png", "image/png", include_bytes!("../../assets/icon-512.png")),
];

/// Pages that are served both as `/PAGE/NAME` and as `/PAGE?name=NAME`.
const NAMED_PAGES: [(&str, Handler); 5] = [
    ("/user", pages::person::overview),
    ("/posts", pages::person::posts),
    ("/tag", pages::tag::page),
    ("/link", pages::link::page),
    ("/feed", pages::feed::atom),
];

const GET_ROUTES: &[(&str, Handler)] = &[
    ("/recommend", pages::visitor::page),
    ("/", pages::home::page),
    ("/sign-in", pages::session::sign_in),
    ("/today", pages::today::page),
    ("/save", pages::save::page),
    ("/mutes", pages::feedback::mutes),
    ("/your-feed", pages::feed::explanation),
    ("/follows", pages::follows::page),
    ("/follows.opml", pages::follows::export),
    ("/interests", pages::interests::page),
    ("/library", pages::library::page),
    ("/popular", pages::home::popular),
    ("/recent", pages::home::recent),
    ("/search", pages::search::page),
    ("/stats", pages::status::stats),
    ("/status", pages::status::page),
    ("/healthz", monitor::health),
    ("/metrics", monitor::metrics),
];

/// The pages that only `tagcube start` has.
const START_ROUTES: &[(&str, Handler)] = &[
    (TASTE, first_steps::taste),
    (CONSENT, first_steps::consent),
    (REVIEW, first_list::review),
    (PROGRESS, first_list::progress),
    ("/settings", settings::page),
];

const POST_ROUTES: &[(&str, Route)] = &[
    ("/recommend", Route::query(pages::visitor::upload).with_file()),
    ("/today", Route::action(pages::feedback::act)),
    ("/today/more", Route::action(pages::today::more)),
    ("/save", Route::action(pages::save::submit)),
    ("/mutes", Route::action(pages::feedback::change_mutes)),
    ("/follows", Route::action(pages::follows::change)),
    ("/follows/import", Route::action(pages::follows::import).with_file()),
    ("/api/follows", Route::action(pages::follows::api_follow).with_file()),
    ("/api/unfollow", Route::action(pages::follows::api_unfollow).with_file()),
    ("/interests", Route::action(pages::interests::change)),
    ("/library", Route::action(pages::library::set_resurfacing)),
    (TASTE, Route::action(first_steps::choose)),
    ("/setup/export", Route::action(first_steps::upload).with_file()),
    (CONSENT, Route::action(first_steps::agree)),
    (REVIEW, Route::action(first_list::correct)),
    (PROGRESS, Route::action(first_list::stop_waiting)),
    ("/settings", Route::action(settings::change)),
    ("/settings/export", Route::action(settings::upload).with_file()),
    ("/sign-out", Route::query(pages::session::sign_out)),
    ("/api/recommend", Route::query(api::recommend_for_upload).with_file()),
];

/// Builds the router, which strips the server's folder and the session's path from a request before routing it.
pub fn router(state: Arc<ServerState>) -> Router {
    let folder = state.folder().to_owned();
    let at_root = move |mut request: Request| {
        strip_prefix(&mut request, &folder);
        if let Some(session) = SessionPath::in_address(request.uri().path()) {
            strip_prefix(&mut request, &session.0);
            request.extensions_mut().insert(session);
        }
        std::future::ready(request)
    };
    Router::new().fallback_service(routes(state)).layer(middleware::map_request(at_root))
}

fn strip_prefix(request: &mut Request, folder: &str) {
    let path =
        request.uri().path_and_query().and_then(|path| strip_folder(folder, path.as_str())?.parse().ok());
    path.into_iter().for_each(|path| *request.uri_mut() = path);
}

fn routes(state: Arc<ServerState>) -> Router {
    let respond = |route: Route| {
        move |State(state): State<Arc<ServerState>>, request: Request| state.respond(request, route)
    };
    let serve = |handler: Handler| respond(Route::query(handler));
    let mut router = Router::new();
    let texts = ASSETS.iter().map(|&(path, content_type, text)| (path, content_type, text.as_bytes()));
    for (path, content_type, content) in texts.chain(ICONS) {
        let headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "max-age=600")];
        router = router.route(path, get((headers, content)));
    }
    for &(path, handler) in GET_ROUTES.iter().chain(START_ROUTES).chain(&NAMED_PAGES).chain(api::ENDPOINTS) {
        router = router.route(path, get(serve(handler)));
    }
    for (path, handler) in NAMED_PAGES {
        router = router.route(&format!("{path}/{{*name}}"), get(serve(handler)));
    }
    for &(path, route) in POST_ROUTES {
        router = router.route(path, post(respond(route)));
    }
    router
        .method_not_allowed_fallback(serve(|_| {
            Err(Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this address does not accept that HTTP method"))
        }))
        .fallback(serve(|_| Err(Problem::new(StatusCode::NOT_FOUND, "there is nothing at this address"))))
        .layer(DefaultBodyLimit::max(MAX_UPLOAD_BYTES))
        .layer(middleware::map_response(async |response: Response| (SECURITY_HEADERS, response)))
        .with_state(state)
}
