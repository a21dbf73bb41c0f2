//! Receives and parses an uploaded bookmark export, in memory and within size and time limits.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use futures_util::StreamExt;
use tagcube_importer::{ReadOptions, read_bytes};
use tagcube_posts::{Post, Record, clipped};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::problem::Problem;
use crate::wording::grouped;

/// A browser's export includes an icon for each bookmark, so real exports reach tens of megabytes.
pub const MAX_UPLOAD_BYTES: usize = 32 << 20;

/// The memory budget of all uploads together. Each upload is charged only for the bytes received so far, so a stalled
/// upload does not block others.
pub const UPLOAD_MEMORY: usize = 8 * MAX_UPLOAD_BYTES;

/// The memory budget of the [`Bookmarks`] that are kept from all uploads.
pub const BOOKMARK_MEMORY: usize = 256 << 20;

/// Maximum number of bookmarks, tags and folders in an upload. A small compressed file can hold millions of them.
const MAX_ITEMS: usize = 500_000;

const LONGEST_UPLOAD: Duration = Duration::from_secs(120);
const LONGEST_STALL: Duration = Duration::from_secs(15);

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

    pub fn bytes(&self) -> &Bytes {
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

/// The parts of an export that ranking needs. They are kept in memory for the pages of the upload's result.
pub struct Bookmarks {
    pub file_name: String,
    pub records: Vec<Record>,
}

impl Bookmarks {
    pub fn of(upload: &Upload) -> Result<Self, Problem> {
        let mut records = upload.records()?;
        for Record { post, .. } in &mut records {
            *post = Post { note: String::new(), story: None, ..std::mem::take(post) };
        }
        records.shrink_to_fit();
        Ok(Self { file_name: upload.name.clone(), records })
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        let of_record = |Record { source, user, post, .. }: &Record| {
            let texts = [&post.link, &post.title].into_iter().chain(source).chain(user);
            let text: usize = texts.chain(&post.tags).chain(&post.folder).map(String::capacity).sum();
            size_of::<Record>() + (post.tags.capacity() + post.folder.capacity()) * size_of::<String>() + text
        };
        self.records.iter().map(of_record).sum()
    }
}

fn check_size(bytes: usize) -> Result<(), Problem> {
    match bytes {
        ..=MAX_UPLOAD_BYTES => Ok(()),
        _ => Err(Problem::too_large(&format!("{} MiB", MAX_UPLOAD_BYTES >> 20))),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    let advice = "Choose the file that your browser, Pinboard, Pocket, Raindrop or another manager exports: HTML, XML, \
        JSON or CSV in UTF-8, zipped or not. `tagcube import` and `tagcube recommend --like` have options for other files";
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, format!("cannot read {cause}. {advice}"))
}

fn timed_out<E>(_: E) -> Problem {
    Problem::new(StatusCode::REQUEST_TIMEOUT, "the file took too long to arrive; zip it and try again")
}

fn incomplete<E>(_: E) -> Problem {
    Problem::invalid("the upload was empty or incomplete; choose a file and send it again")
}
