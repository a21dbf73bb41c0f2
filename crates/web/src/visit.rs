//! One request as a handler sees it, and what a handler gives back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use axum::http::StatusCode;
use tagcube_query::{Health, Keys, View, Viewer};

use crate::access::Admitted;
use crate::cookies::SessionPath;
use crate::feed::Feed;
use crate::params::Params;
use crate::problem::Problem;
use crate::upload::Upload;

/// The program that runs the server, which knows the crawler and has somewhere to report.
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

/// What the server knows of how it is doing itself.
#[derive(Default)]
pub struct Counters {
    /// By the first digit of their status, from 1.
    pub responses: [AtomicU64; 5],
    pub has_index_failed: AtomicBool,
}

pub type Handler = fn(&Visit) -> Result<Reply, Problem>;

pub struct Visit {
    pub view: View,
    pub params: Params,
    /// The body of a POST. The fields of a form are among the parameters.
    pub upload: Option<Upload>,
    pub admitted: Admitted,
    pub keys: Arc<Keys>,
    pub environment: Arc<dyn Environment>,
    pub counters: Arc<Counters>,
}

impl Visit {
    /// What the addresses in its answer start with, after the server's folder. Empty unless it has a live session.
    pub fn session_path(&self) -> String {
        let secret = self.admitted.session.as_ref().filter(|_| *self.view.viewer() != Viewer::Visitor);
        secret.map(|secret| SessionPath::of(secret).0).unwrap_or_default()
    }

    /// Which managers `me` has, and how they are doing, is for `me` alone. But a monitor must learn that one fails.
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
            summary: "Failing: something that only the operator may see.".into(),
            advice: Some("`tagcube status` says what."),
            ..Health::default()
        }));
        Ok(parts)
    }
}

pub enum Reply {
    /// The part of a page that is its own: `body` is HTML, and `feed` is for readers to discover.
    Page {
        title: String,
        body: String,
        feed: Option<String>,
    },
    Json(String),
    /// For a monitor.
    Text {
        status: StatusCode,
        content_type: &'static str,
        body: String,
    },
    Atom(Feed),
    Redirect(String),
    /// A redirect that leaves the request's session behind, with `Set-Cookie` headers.
    ChangeSession {
        to: String,
        cookies: Vec<String>,
    },
}

impl Reply {
    pub fn page(title: &str, body: &impl askama::Template) -> Self {
        Self::Page { title: title.into(), body: body.to_string(), feed: None }
    }

    pub fn json(value: &impl serde::Serialize) -> Result<Self, Problem> {
        serde_json::to_string(value).map(Self::Json).map_err(Problem::internal)
    }
}
