//! Receiving a file, into memory and within limits.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderName, StatusCode};

use super::Problem;
use crate::wording::clipped;

/// A browser's export carries an icon for each bookmark, so real ones reach tens of megabytes.
pub const MOST_UPLOAD_BYTES: usize = 32 << 20;

const PATIENCE: Duration = Duration::from_secs(120);

const UNNAMED: &str = "the upload";

pub struct Upload {
    /// For messages.
    pub name: String,
    pub bytes: Bytes,
}

impl Upload {
    /// The first file of a form, or else the body as it is.
    pub(super) async fn receive(request: Request) -> Result<Self, Problem> {
        if header(&request, CONTENT_LENGTH).parse().is_ok_and(|length: usize| length > MOST_UPLOAD_BYTES) {
            return Err(refused(StatusCode::PAYLOAD_TOO_LARGE));
        }
        let is_form = header(&request, CONTENT_TYPE).starts_with("multipart/form-data");
        let receiving = async {
            match is_form {
                true => Self::from_form(request).await,
                false => Self::from_body(request).await,
            }
        };
        let late = |_| {
            Problem::new(
                StatusCode::REQUEST_TIMEOUT,
                "the file took too long to arrive; zip it and try again",
            )
        };
        tokio::time::timeout(PATIENCE, receiving).await.map_err(late)?.map_err(refused)
    }

    async fn from_form(request: Request) -> Result<Self, StatusCode> {
        let mut form = Multipart::from_request(request, &()).await.map_err(|error| error.status())?;
        while let Some(field) = form.next_field().await.map_err(|error| error.status())? {
            if let Some(name) = field.file_name().filter(|name| !name.is_empty()) {
                let name = clipped(name, 100).into_owned();
                return Ok(Self { name, bytes: field.bytes().await.map_err(|error| error.status())? });
            }
        }
        Err(StatusCode::BAD_REQUEST)
    }

    async fn from_body(request: Request) -> Result<Self, StatusCode> {
        let bytes = Bytes::from_request(request, &()).await.map_err(|error| error.status())?;
        Ok(Self { name: UNNAMED.into(), bytes })
    }
}

fn header(request: &Request, name: HeaderName) -> &str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn refused(status: StatusCode) -> Problem {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => Problem::too_large(&format!("{} MiB", MOST_UPLOAD_BYTES >> 20)),
        _ => Problem::invalid("no whole file arrived; choose a bookmark export and send it again"),
    }
}
