//! Why a request got no answer, in words for whoever sent it.

use std::fmt::Display;

use axum::http::StatusCode;
use tagcube_query::{Error, Unknown};

use crate::wording::clipped;

/// In bytes. Nobody meant to type a longer name, and one that was cut short leads nowhere.
const LONGEST_SUGGESTION: usize = 500;

/// For whoever has opened the address that `serve` printed.
pub const NO_ACCOUNT: &str = "no bookmarks here are known to be yours. Bring them in with `tagcube import FILE`. If \
    your export named you, they are under that name: write `me = [\"NAME\"]` in pipeline.toml, and start the server \
    again. To see the day of someone else here, open the address from `tagcube key NAME`";

#[derive(Debug)]
pub struct Problem {
    pub status: StatusCode,
    pub message: String,
    pub unknown: Option<Unknown>,
    /// For the operator alone, since it may name files.
    pub cause: Option<String>,
    /// Whether it only came of another writer holding the store.
    pub is_store_busy: bool,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        let message = clipped(&message.to_string(), 600).into_owned();
        Self { status, message, unknown: None, cause: None, is_store_busy: false }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn too_large(limit: &str) -> Self {
        let message = format!(
            "the file is past the limit of {limit}; `tagcube recommend --like FILE` takes larger ones"
        );
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }

    pub fn try_later(why: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("{why}; try again in a moment"))
    }

    pub fn internal(cause: impl Display) -> Self {
        let message = "the server could not answer; its log says why";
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
                Self { unknown: Some(unknown), ..Self::new(StatusCode::NOT_FOUND, message) }
            }
            Error::OnlyForMe => Self::new(
                StatusCode::UNAUTHORIZED,
                "this server was started with --include-private, so it answers only to the key of `me`. Open the \
                 address that it printed",
            ),
            Error::KeyNeeded => Self::new(
                StatusCode::UNAUTHORIZED,
                "that is for one person alone. Open the sign-in address that `tagcube serve` printed, or one from \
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
