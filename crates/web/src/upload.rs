//! Receiving a bookmark export and reading it, in memory and within limits.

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

/// A browser's export carries an icon for each bookmark, so real ones reach tens of megabytes.
pub const MOST_UPLOAD_BYTES: usize = 32 << 20;

/// For all uploads together. Each is charged for the bytes that have arrived, and not for a place in a queue, so
/// one that stalls holds up nobody.
pub const UPLOAD_MEMORY: usize = 8 * MOST_UPLOAD_BYTES;

/// Bookmarks and their tags together. A small file can hold millions, each of which costs memory.
const MOST_ITEMS: usize = 500_000;

const LONGEST_UPLOAD: Duration = Duration::from_secs(120);
const LONGEST_STALL: Duration = Duration::from_secs(15);

/// How the form under an upload's result starts, which sends the bookmarks again.
const PACKED_FIELD: &[u8] = b"bookmarks=";

pub struct Upload {
    /// For messages.
    pub name: String,
    bytes: Bytes,
    _memory: Option<OwnedSemaphorePermit>,
}

impl Upload {
    /// The first file of a form, or else the body as it is. `memory` has a permit for each byte.
    pub async fn receive(request: Request, memory: &Arc<Semaphore>) -> Result<Self, Problem> {
        let (head, body) = request.into_parts();
        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        check_size(header(CONTENT_LENGTH).parse().unwrap_or(0))?;
        let mut upload = timeout(LONGEST_UPLOAD, Self::read(body, memory)).await.map_err(late)??;
        if !header(CONTENT_TYPE).starts_with("multipart/form-data") {
            return Ok(upload);
        }
        let request = Request::from_parts(head, Body::from(std::mem::take(&mut upload.bytes)));
        let mut form = Multipart::from_request(request, &()).await.map_err(broken)?;
        while let Some(field) = form.next_field().await.map_err(broken)? {
            if let Some(name) = field.file_name().filter(|name| !name.is_empty()) {
                let name = clipped(name, 100).into_owned();
                return Ok(Self { name, bytes: field.bytes().await.map_err(broken)?, ..upload });
            }
        }
        Err(broken(()))
    }

    /// The fields of a form. Where an export is taken, only a body that starts with [`packed`] bookmarks is one, and
    /// those stay as the upload: `curl --data-binary` gives any file the content type of a form.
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

    pub fn records(&self) -> Result<Vec<Record>, Problem> {
        let options = ReadOptions { max_bytes: Some(2 * MOST_UPLOAD_BYTES as u64), ..ReadOptions::default() };
        let (mut records, mut items) = (Vec::new(), 0);
        let keep = |record: Record| {
            items += 1 + record.post.tags.len() + record.post.folder.len();
            if items <= MOST_ITEMS {
                records.push(record);
            }
        };
        read_bytes(&self.name, &self.bytes, &options, keep).map_err(unreadable)?;
        match items {
            0 => Err(unreadable(format!("{}: there is no bookmark in it", self.name))),
            1..=MOST_ITEMS => Ok(records),
            _ => Err(Problem::too_large(&format!("{} bookmarks, tags and folders", grouped(MOST_ITEMS)))),
        }
    }

    async fn read(body: Body, memory: &Arc<Semaphore>) -> Result<Self, Problem> {
        let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
        let mut held: Option<OwnedSemaphorePermit> = None;
        while let Some(chunk) = timeout(LONGEST_STALL, chunks.next()).await.map_err(late)? {
            let chunk = chunk.map_err(broken)?;
            check_size(bytes.len() + chunk.len())?;
            // Refused at once, since uploads that waited for each other's memory would all wait in vain.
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

/// What ranking needs of an export, as the value of a form's field. The page carries it from one request to the next,
/// so that the server stores nothing. `None` if it could not be sent again.
pub fn packed(records: &[Record]) -> Option<String> {
    let mut out = GzEncoder::new(Vec::new(), Compression::fast());
    for Record { source, user, post: Post { link, title, tags, folder, time, .. }, .. } in records {
        let time = time.map(|time| format_time(time).to_string());
        let line = serde_json::json!({
            "source": source, "user": user, "link": link, "title": title, "tags": tags, "folder": folder, "time": time,
        });
        out.write_all(format!("{line}\n").as_bytes()).ok()?;
    }
    Some(URL_SAFE_NO_PAD.encode(out.finish().ok()?)).filter(|packed| packed.len() < MOST_UPLOAD_BYTES / 2)
}

fn check_size(bytes: usize) -> Result<(), Problem> {
    match bytes {
        ..=MOST_UPLOAD_BYTES => Ok(()),
        _ => Err(Problem::too_large(&format!("{} MiB", MOST_UPLOAD_BYTES >> 20))),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    let advice = "Choose the file that your browser, Pinboard, Pocket, Raindrop or another manager exports: HTML, XML, \
        JSON or CSV in UTF-8, zipped or not. `tagcube recommend --like FILE` has options for other files";
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, format!("cannot read {cause}. {advice}"))
}

fn late<E>(_: E) -> Problem {
    Problem::new(StatusCode::REQUEST_TIMEOUT, "the file took too long to arrive; zip it and try again")
}

fn broken<E>(_: E) -> Problem {
    Problem::invalid("no whole file arrived; choose a bookmark export and send it again")
}
