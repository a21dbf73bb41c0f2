//! A mock of a manager, with its bookmarks and its token. [`super::routes`] has what each kind answers.

use std::sync::{Arc, Mutex, MutexGuard};

use super::link;
use super::routes::answer;
use crate::crawl::mock::{Hit, Mock, Reply, status};

pub const TOKEN: &str = "pat:s3cret";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub link: String,
    pub title: String,
    pub tags: Vec<String>,
    pub note: String,
    /// Whether a write has reset its date.
    pub is_redated: bool,
    /// In Raindrop and Karakeep, by its collection or list.
    pub is_public: bool,
}

/// Replaces the answer to a request, which has been carried out.
type Fault = Box<dyn Fn(&Hit, Reply) -> Reply + Send + Sync>;

#[derive(Default)]
pub struct State {
    pub bookmarks: Vec<Bookmark>,
    pub refuses_token: bool,
    /// Requests that made or overwrote a bookmark.
    pub writes: usize,
    pub fault: Option<Arc<Fault>>,
}

pub struct Manager {
    pub kind: &'static str,
    pub mock: Mock,
    state: Arc<Mutex<State>>,
}

impl Manager {
    pub fn start(kind: &'static str, bookmarks: usize) -> Self {
        let bookmark = |n| Bookmark {
            link: link(n),
            title: format!("Link {n}"),
            tags: vec!["tea".into()],
            ..Bookmark::default()
        };
        let state = Arc::new(Mutex::new(State {
            bookmarks: (0..bookmarks).map(bookmark).collect(),
            ..State::default()
        }));
        let served = state.clone();
        let mock = Mock::start(move |hit| {
            let mut state = served.lock().unwrap();
            let reply = if state.refuses_token || !has_token(kind, hit) {
                status(401)
            } else {
                answer(kind, &mut state, hit)
            };
            let fault = state.fault.clone();
            drop(state);
            match fault {
                Some(fault) => fault(hit, reply),
                None => reply,
            }
        });
        Self { kind, mock, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn fail(&self, fault: impl Fn(&Hit, Reply) -> Reply + Send + Sync + 'static) {
        self.state().fault = Some(Arc::new(Box::new(fault)));
    }

    /// Whether a single bookmark is flagged as public or private there.
    pub fn has_private_flag(&self) -> bool {
        !matches!(self.kind, "raindrop" | "karakeep")
    }
}

fn has_token(kind: &str, hit: &Hit) -> bool {
    let header = hit.header("authorization").unwrap_or_default();
    match kind {
        "linkding" => header == format!("Token {TOKEN}"),
        "pinboard" => hit.parameter("auth_token").as_deref() == Some(TOKEN),
        // The real one checks the signature.
        "shaarli" => header.starts_with("Bearer ") && header.split('.').count() == 3,
        _ => header == format!("Bearer {TOKEN}"),
    }
}
