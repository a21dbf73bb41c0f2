//! The layout that surrounds every page, and the error page.

use std::any::Any;

use askama::Template;
use axum::response::{Html, IntoResponse};
use tagcube_query::Viewer;

use super::items::Anchor;
use crate::address;
use crate::context::{Context, Reply};
use crate::form::{FILE_FIELD, Rejection};
use crate::location::Location;
use crate::problem::Problem;
use crate::wording::{clipped, sentence};

#[derive(Template)]
#[template(path = "pages/layout.html")]
struct Layout<'a, T: Template> {
    title: &'a str,
    body: &'a T,
    /// The address of the page's feed, for feed readers to discover.
    feed: Option<&'a str>,
    /// `None` if the request was rejected before its viewer was identified.
    context: Option<&'a Context>,
    folder: &'a str,
    /// The response to a POST cannot be reloaded under a session's path, so it does not load `session.js`.
    is_post: bool,
    rejection: Rejection,
}

impl<T: Template> Layout<'_, T> {
    /// Every template gets the runtime values `base`, `location` and `rejection`, which the macros of parts.html read.
    fn respond(&self) -> Reply {
        let base = self.context.map_or_else(|| self.folder.into(), Context::base_address);
        let location: Location = self.context.map(|context| context.location.clone()).unwrap_or_default();
        let values: [(&str, &dyn Any); 3] =
            [("base", &base), ("location", &location), ("rejection", &self.rejection)];
        let html = self.render_with_values(&values).map_err(Problem::internal)?;
        Ok(Html(html).into_response())
    }

    /// Whether every link of the header would only lead back to the set-up.
    fn is_before_consent(&self) -> bool {
        self.context.and_then(|context| context.shared.app.as_ref()).is_some_and(|app| !app.has_consent())
    }

    fn has_settings(&self) -> bool {
        self.context.is_some_and(|context| context.shared.app.is_some() && context.view.viewer().is_me())
    }

    /// The viewer, if they are signed in.
    fn member(&self) -> Option<&Viewer> {
        Some(self.context?.view.viewer()).filter(|viewer| **viewer != Viewer::Visitor)
    }
}

impl Context {
    pub fn page(&self, title: &str, body: &impl Template) -> Reply {
        self.page_with_feed(title, body, None)
    }

    pub fn page_with_feed(&self, title: &str, body: &impl Template, feed: Option<&str>) -> Reply {
        let (folder, is_post) = (self.client.root.folder(), self.upload.is_some());
        let rejection = self.rejection().as_deref().cloned().unwrap_or_default();
        Layout { title: &clipped(title, 100), body, feed, context: Some(self), folder, is_post, rejection }
            .respond()
    }
}

#[derive(Template)]
#[template(path = "pages/failure.html")]
struct Failure<'a> {
    heading: &'a str,
    message: String,
    nearest: Vec<Anchor>,
    search: Option<String>,
    /// The typed tags, if they are the mistake.
    tags: Option<&'a str>,
    is_temporary: bool,
    offers_upload: bool,
    offers_interests: bool,
}

pub fn failure(problem: &Problem, context: Option<&Context>, folder: &str, is_post: bool) -> Reply {
    let heading = match problem.status.as_u16() {
        401 => "Sign-in required",
        403 => "Request refused",
        404 => "Not found",
        409 => "You have no bookmarks here",
        410 => "This result has expired",
        503 => "Temporarily unavailable",
        500.. => "Server error",
        _ => "That did not work",
    };
    let unknown = problem.unknown.as_ref();
    let typed_tags = context.and_then(|context| Some((&context.location, context.params.get("tags")?)));
    let typed_tags = typed_tags.filter(|(location, _)| location.path == "/recommend");
    let nearest = unknown.into_iter().flat_map(|unknown| {
        unknown.nearest.iter().map(move |name| match typed_tags {
            Some((location, typed)) => Anchor::corrected_tag(location, typed, &unknown.name, name),
            None => Anchor::new(name, address::named(unknown.kind.name(), name)),
        })
    });
    let search = unknown
        .map(|unknown| address::with("/search", "q", clipped(&unknown.name, 200).trim_end_matches('…')));
    let offers_upload =
        problem.field == Some(FILE_FIELD) || matches!(problem.status.as_u16(), 408 | 413 | 422);
    let tags = typed_tags.filter(|_| problem.field == Some("tags")).map(|(_, typed)| typed);
    let is_temporary = problem.status.is_server_error() && !is_post;
    let offers_interests = problem.status.as_u16() == 409;
    let (message, nearest) = (sentence(&problem.message), nearest.collect());
    let body =
        &Failure { heading, message, nearest, search, tags, is_temporary, offers_upload, offers_interests };
    Layout { title: heading, body, feed: None, context, folder, is_post, rejection: Rejection::default() }
        .respond()
}
