//! The request as a handler sees it, and the handler's result.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Redirect, Response};
use tagcube_query::{Health, Keys, View, Viewer};

use crate::access::Admitted;
use crate::cookies::SessionPath;
use crate::params::Params;
use crate::problem::Problem;
use crate::upload::Upload;

/// What the server needs from the program that runs it.
pub trait Environment: Send + Sync {
    /// How each source and account is doing, and then the index, given whether the server has failed to renew that.
    ///
    /// # Errors
    /// A message, which goes to [`Self::warn`] and not to the visitor.
    fn health(&self, has_index_failed: bool) -> Result<Vec<Health>, String>;

    /// Whether an import or a `forget` is under way, in which case the server puts off a new index.
    fn is_store_changing(&self) -> bool;

    /// Keeps a restore off the data folder, which may have come into being after the server started.
    fn hold_folder(&self);

    /// Whether the saves of `me` are to wait for a bookmark manager.
    fn has_manager_for_saves(&self) -> bool;

    /// Hears of a failure after which the server goes on.
    fn warn(&self, message: &str);
}

/// The server's own health counters.
#[derive(Default)]
pub struct Counters {
    /// The number of responses in each status class, from 1xx to 5xx.
    pub responses: [AtomicU64; 5],
    pub has_index_failed: AtomicBool,
}

pub type Handler = fn(&Visit) -> Reply;

pub type Reply = Result<Response, Problem>;

pub struct Visit {
    pub view: View,
    pub params: Params,
    /// The body of a POST. Form fields are moved from it to `params`.
    pub upload: Option<Upload>,
    pub admitted: Admitted,
    pub keys: Arc<Keys>,
    pub environment: Arc<dyn Environment>,
    pub counters: Arc<Counters>,
}

impl Visit {
    /// The prefix of every address in the response: the server's folder, then the session's path if the request has a
    /// valid session. It does not end in a slash.
    pub fn base_address(&self) -> String {
        let secret = self.admitted.session.as_ref().filter(|_| *self.view.viewer() != Viewer::Visitor);
        let session = secret.map(|secret| SessionPath::of(secret).0).unwrap_or_default();
        format!("{}{session}", self.admitted.root.folder())
    }

    pub fn redirect(&self, path: &str) -> Reply {
        Ok(Redirect::to(&(self.base_address() + path)).into_response())
    }

    /// The health of each part. Only `me` may see their bookmark managers. Anyone else gets one anonymous failing part
    /// if a manager fails, so that a monitor still notices.
    pub fn health(&self) -> Result<Vec<Health>, Problem> {
        let has_index_failed = self.counters.has_index_failed.load(Ordering::Relaxed);
        let mut parts = self.environment.health(has_index_failed).map_err(Problem::internal)?;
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
