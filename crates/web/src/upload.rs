//! Receives and parses an uploaded bookmark export, in memory and within size and time limits.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::StreamExt;
use tagcube_importer::{ReadOptions, read_bytes};
use tagcube_posts::{Post, Record, clipped, format_time};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::problem::Problem;
use crate::wording::grouped;

/// A browser's export includes an icon for each bookmark, so real exports reach tens of megabytes.
pub const MAX_UPLOAD_BYTES: usize = 32 << 20;

/// The memory budget of all uploads together. Each upload is charged only for the bytes received so far, so a stalled
/// upload does not block others.
pub const UPLOAD_MEMORY: usize = 8 * MAX_UPLOAD_BYTES;

/// Maximum number of bookmarks, tags and folders in an upload. A small compressed file can hold millions of them.
const MAX_ITEMS: usize = 500_000;

const LONGEST_UPLOAD: Duration = Duration::from_secs(120);
const LONGEST_STALL: Duration = Duration::from_secs(15);

/// The start of the body that a results page posts when it sends the [`packed`] bookmarks back.
const PACKED_FIELD: &[u8] = b"bookmarks=";

pub struct Upload {
    /// The file name, for messages.
    pub name: String,
    bytes: Bytes,
    _memory: Option<OwnedSemaphorePermit>,
}

impl Upload {
    /// Reads the first file of a multipart form, or else the whole body. `memory` has one permit for each byte.
    pub async fn receive(request: Request, memory: &Arc<Semaphore>) -> Result<Self, Problem> {
        let (head, body) = request.into_parts();
        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        check_size(header(CONTENT_LENGTH).parse().unwrap_or(0))?;
        let mut upload = timeout(LONGEST_UPLOAD, Self::read(body, memory)).await.map_err(timed_out)??;
        if !header(CONTENT_TYPE).starts_with("multipart/form-data") {
            return Ok(upload);
        }
        let request = Request::from_parts(head, Body::from(std::mem::take(&mut upload.bytes)));
        let mut form = Multipart::from_request(request, &()).await.map_err(incomplete)?;
        while let Some(field) = form.next_field().await.map_err(incomplete)? {
            if let Some(name) = field.file_name().filter(|name| !name.is_empty()) {
                let name = clipped(name, 100).into_owned();
                return Ok(Self { name, bytes: field.bytes().await.map_err(incomplete)?, ..upload });
            }
        }
        Err(incomplete(()))
    }

    /// Takes the form fields out of the body. If the route `takes_export`, the body counts as a form only if it starts
    /// with [`packed`] bookmarks, which then become the upload. The content type cannot decide this, because `curl
    /// --data-binary` labels every file as a form.
    pub fn take_fields(&mut self, takes_export: bool) -> Option<Bytes> {
        if !takes_export {
            return Some(std::mem::take(&mut self.bytes));
        }
        let value = self.bytes.strip_prefix(PACKED_FIELD)?;
        let (value, fields) =
            value.split_at(value.iter().position(|&byte| byte == b'&').unwrap_or(value.len()));
        let (unpacked, fields) = (URL_SAFE_NO_PAD.decode(value).ok()?, Bytes::copy_from_slice(fields));
        self.bytes = unpacked.into();
        Some(fields)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn records(&self) -> Result<Vec<Record>, Problem> {
        let options = ReadOptions { max_bytes: Some(2 * MAX_UPLOAD_BYTES as u64), ..ReadOptions::default() };
        let (mut records, mut items) = (Vec::new(), 0);
        let keep = |record: Record| {
            items += 1 + record.post.tags.len() + record.post.folder.len();
            if items <= MAX_ITEMS {
                records.push(record);
            }
        };
        read_bytes(&self.name, &self.bytes, &options, keep).map_err(unreadable)?;
        match items {
            0 => Err(unreadable(format!("{}: it contains no bookmarks", self.name))),
            1..=MAX_ITEMS => Ok(records),
            _ => Err(Problem::too_large(&format!("{} bookmarks, tags and folders", grouped(MAX_ITEMS)))),
        }
    }

    async fn read(body: Body, memory: &Arc<Semaphore>) -> Result<Self, Problem> {
        let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
        let mut held: Option<OwnedSemaphorePermit> = None;
        while let Some(chunk) = timeout(LONGEST_STALL, chunks.next()).await.map_err(timed_out)? {
            let chunk = chunk.map_err(incomplete)?;
            check_size(bytes.len() + chunk.len())?;
            // Fail instead of waiting, because uploads that waited for each other's memory could deadlock.
            let more = Arc::clone(memory).try_acquire_many_owned(chunk.len() as u32);
            let more = more.map_err(|_| Problem::try_later("the server is busy with other uploads"))?;
            match &mut held {
                Some(held) => held.merge(more),
                None => held = Some(more),
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(Self { name: "the upload".into(), bytes: bytes.into(), _memory: held })
    }
}

/// Compresses the parts of an export that ranking needs into the value of a form field. The page sends it back with
/// each request, so the server stores nothing. Returns `None` if it would be too large to send back.
pub fn packed(records: &[Record]) -> Option<String> {
    let mut out = GzEncoder::new(Vec::new(), Compression::fast());
    for Record { source, user, post: Post { link, title, tags, folder, time, .. }, .. } in records {
        let time = time.map(|time| format_time(time).to_string());
        let line = serde_json::json!({
            "source": source, "user": user, "link": link, "title": title, "tags": tags, "folder": folder, "time": time,
        });
        out.write_all(format!("{line}\n").as_bytes()).ok()?;
    }
    Some(URL_SAFE_NO_PAD.encode(out.finish().ok()?)).filter(|packed| packed.len() < MAX_UPLOAD_BYTES / 2)
}

fn check_size(bytes: usize) -> Result<(), Problem> {
    match bytes {
        ..=MAX_UPLOAD_BYTES => Ok(()),
        _ => Err(Problem::too_large(&format!("{} MiB", MAX_UPLOAD_BYTES >> 20))),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    let advice = "Choose the file that your browser, Pinboard, Pocket, Raindrop or another manager exports: HTML, XML, \
        JSON or CSV in UTF-8, zipped or not. `tagcube recommend --like FILE` has options for other files";
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, format!("cannot read {cause}. {advice}"))
}

fn timed_out<E>(_: E) -> Problem {
    Problem::new(StatusCode::REQUEST_TIMEOUT, "the file took too long to arrive; zip it and try again")
}

fn incomplete<E>(_: E) -> Problem {
    Problem::invalid("the upload was empty or incomplete; choose a file and send it again")
}
