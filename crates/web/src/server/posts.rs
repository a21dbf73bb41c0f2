//! Ends each of a browser's POST requests with a redirect, so that Back and reload never send a form again.

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::header::{ACCEPT, LOCATION};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use tagcube_service::now;

use crate::access::Client;
use crate::context::{Reply, Shared};
use crate::cookies::SessionPath;
use crate::form::Rejection;
use crate::location::Location;
use crate::problem::Problem;

/// The sender of a form, and the page to which it returns.
pub struct PostedForm {
    client: Client,
    page: Location,
    /// The pages' script sends `Prefer: return=minimal` (RFC 7240), because a script cannot read a redirect's address.
    is_from_script: bool,
    /// The fields, once they have arrived.
    pub body: Bytes,
}

impl PostedForm {
    /// `None` for a program, which does not ask for HTML and is better served by an error's own status.
    pub fn new(head: &Parts, client: &Client, page: &Location) -> Option<Self> {
        head.headers.get(ACCEPT)?.to_str().ok()?.contains("text/html").then(|| Self {
            client: client.clone(),
            page: page.clone(),
            is_from_script: head.headers.get("prefer").is_some_and(|value| value == "return=minimal"),
            body: Bytes::new(),
        })
    }

    /// Passes on a handler's redirect. The script gets its address with status 204.
    pub fn accepted(&self, mut response: Response) -> Response {
        if self.is_from_script && response.headers().contains_key(LOCATION) {
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        response
    }

    /// Redirects to the form's page, which then shows the problem. The script gets the address with the problem's status.
    pub fn rejected(&self, problem: &Problem, shared: &Shared) -> Reply {
        let rejection = Rejection::new(problem, &self.body);
        let bytes = rejection.bytes();
        let ticket = shared.rejections.put(&self.client, rejection, bytes, now())?;
        let session =
            self.client.session.as_deref().map(|secret| SessionPath::of(secret).0).unwrap_or_default();
        let to = format!("{}{session}{}", self.client.root.folder(), self.page.with("rejected", &ticket.id));
        let status = if self.is_from_script { problem.status } else { StatusCode::SEE_OTHER };
        Ok((status, ticket.cookie, Redirect::to(&to)).into_response())
    }
}
