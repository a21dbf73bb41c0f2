//! The error of a request: an HTTP status and a message for the sender.

use std::fmt::Display;

use axum::http::StatusCode;
use tagcube_query::{Error, Unknown};

use crate::wording::clipped;

/// Maximum length in bytes of a suggested name. Longer names are dropped, because a truncated one would not resolve.
const LONGEST_SUGGESTION: usize = 500;

/// Shown to someone who signed in as `me` when the store has no account for `me`.
pub const NO_ACCOUNT: &str = "none of the bookmarks here are known to be yours. Import them with `tagcube import FILE`. \
    If your export included a user name, write `me = [\"NAME\"]` in pipeline.toml and restart the server. To see \
    another person's daily links, open the address that `tagcube key NAME` prints";

#[derive(Debug)]
pub struct Problem {
    pub status: StatusCode,
    pub message: String,
    pub unknown: Option<Box<Unknown>>,
    /// The input of a form that caused the problem.
    pub field: Option<&'static str>,
    /// The underlying error. It is only logged, because it may contain file names.
    pub cause: Option<String>,
    /// Whether the request failed only because another writer had locked the store.
    pub is_store_busy: bool,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        let message = clipped(&message.to_string(), 600).into_owned();
        Self { status, message, unknown: None, field: None, cause: None, is_store_busy: false }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// For `map_err`: blames one input of a form for an error, unless the error is the server's own.
    pub fn in_field<E: Into<Self>>(field: &'static str) -> impl Fn(E) -> Self {
        move |error| {
            let problem = error.into();
            Self { field: problem.status.is_client_error().then_some(field), ..problem }
        }
    }

    pub fn too_large(limit: &str) -> Self {
        let message = format!(
            "the file is over the limit of {limit}; use `tagcube import FILE` or `tagcube recommend --like FILE` for larger files"
        );
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }

    pub fn try_later(why: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("{why}; try again in a moment"))
    }

    pub fn internal(cause: impl Display) -> Self {
        let message = "the server had an internal error; see its log for the cause";
        Self { cause: Some(cause.to_string()), ..Self::new(StatusCode::INTERNAL_SERVER_ERROR, message) }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(_) => Self::invalid(error),
            Error::Unknown(mut unknown, _) => {
                unknown.nearest.retain(|name| name.len() <= LONGEST_SUGGESTION);
                let message =
                    format!("there is no {} `{}` here", unknown.kind.name(), clipped(&unknown.name, 200));
                Self { unknown: Some(unknown.into()), ..Self::new(StatusCode::NOT_FOUND, message) }
            }
            Error::OnlyForMe => Self::new(
                StatusCode::UNAUTHORIZED,
                "this server was started with --include-private, so it answers only to the key of `me`. Open the \
                 address that it printed",
            ),
            Error::KeyNeeded => Self::new(
                StatusCode::UNAUTHORIZED,
                "this page is private, so you must sign in. Open the sign-in address that `tagcube serve` printed, or one from \
                 `tagcube key`. In a browser without JavaScript, bookmark the page that it leads to",
            ),
            Error::NoMe(_) => Self::new(StatusCode::CONFLICT, NO_ACCOUNT),
            Error::Unwritable(ref cause) => Self {
                is_store_busy: error.is_store_busy(),
                cause: Some(cause.to_string()),
                ..Self::try_later("the server cannot write to its store, which may be busy with an import")
            },
            Error::Ambiguous(_) | Error::Failed(_) | Error::Search(_) | Error::Vectors(_) => {
                Self::internal(error)
            }
        }
    }
}

impl From<tagcube_service::Error> for Problem {
    fn from(error: tagcube_service::Error) -> Self {
        match error {
            tagcube_service::Error::Invalid(_) => Self::invalid(error),
            tagcube_service::Error::Query(error) => error.into(),
            tagcube_service::Error::Store(cause) => Error::Unwritable(cause).into(),
            _ => Self::internal(error),
        }
    }
}
