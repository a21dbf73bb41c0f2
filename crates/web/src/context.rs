//! The request as a handler sees it, and the handler's result.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Redirect, Response};
use tagcube_query::{Error, Health, Keys, Person, View, Viewer};
use tagcube_service::{App, Service};

use crate::access::Client;
use crate::cookies::SessionPath;
use crate::form::Rejection;
use crate::location::Location;
use crate::params::Params;
use crate::problem::Problem;
use crate::stash::Stash;
use crate::upload::{Bookmarks, Upload};

pub type Handler = fn(&Context) -> Reply;

pub type Reply = Result<Response, Problem>;

pub struct Context {
    pub view: View,
    pub params: Params,
    /// The page's address. For a POST it is the address of the page that has the form.
    pub location: Location,
    /// The body of a POST. A form's fields are also in `params`.
    pub upload: Option<Upload>,
    pub client: Client,
    pub shared: Arc<Shared>,
}

/// The parts of the server's state that handlers use.
pub struct Shared {
    pub service: Service,
    /// Set for the server of `tagcube start`, which has a set-up and settings, and answers only to a key.
    pub app: Option<App>,
    pub keys: Keys,
    pub uploads: Stash<Bookmarks>,
    pub rejections: Stash<Rejection>,
    /// The number of responses in each status class, from 1xx to 5xx.
    pub responses: [AtomicU64; 5],
}

impl Context {
    /// The prefix of every address in the response: the server's folder, then the session's path if the request has a
    /// valid session. It does not end in a slash.
    pub fn base_address(&self) -> String {
        let secret = self.client.session.as_ref().filter(|_| *self.view.viewer() != Viewer::Visitor);
        let session = secret.map(|secret| SessionPath::of(secret).0).unwrap_or_default();
        format!("{}{session}", self.client.root.folder())
    }

    pub fn redirect(&self, path: &str) -> Reply {
        Ok(Redirect::to(&(self.base_address() + path)).into_response())
    }

    /// Ends a form's handler by redirecting to the form's page. `notices` are parameters that tell the page what was done,
    /// and `place` is the id of the element that gets the focus.
    pub fn back_to_page(&self, notices: &[(&str, &str)], place: &str) -> Reply {
        let page = notices.iter().fold(self.location.clone(), |page, (key, value)| page.with(key, value));
        self.redirect(&format!("{page}#{place}"))
    }

    /// The signed-in person. `None` for `me` while the store has no account of theirs.
    pub fn own_person(&self) -> Result<Option<Person>, Problem> {
        match self.view.own_person(None) {
            Err(Error::NoMe(_)) => Ok(None),
            person => Ok(Some(person?)),
        }
    }

    /// The failed form from which the browser was redirected to this page.
    pub fn rejection(&self) -> Option<Arc<Rejection>> {
        self.shared.rejections.get(&self.client, self.params.get("rejected")?, self.view.now)
    }

    /// The health of each part. Only `me` may see their bookmark managers. Anyone else gets one anonymous failing part
    /// if a manager fails, so that a monitor still notices.
    pub fn health(&self) -> Result<Vec<Health>, Problem> {
        let mut parts = self.shared.service.health().map_err(Problem::internal)?;
        let hidden = Vec::from_iter(
            parts.extract_if(.., |part| part.part == "account" && !self.view.viewer().is_me()),
        );
        parts.extend(hidden.iter().any(|account| !account.healthy).then(|| Health {
            source: "other".into(),
            part: "other",
            state: "failing",
            summary: "Failing: the details are visible only to the operator.".into(),
            advice: Some("Run `tagcube status` for the details."),
            ..Health::default()
        }));
        Ok(parts)
    }
}

pub fn json(value: &impl serde::Serialize) -> Reply {
    let body = serde_json::to_string(value).map_err(Problem::internal)? + "\n";
    Ok(([(CONTENT_TYPE, "application/json")], body).into_response())
}
