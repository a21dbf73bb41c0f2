//! Mocks of the managers, which keep their limits and what they do to a link that they already have.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::link;
use crate::crawl::mock::{Hit, Mock, Reply, json_reply, status};

pub const TOKEN: &str = "pat:s3cret";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub link: String,
    pub title: String,
    pub tags: Vec<String>,
    pub is_public: bool,
}

/// Replaces the answer to a request, which has been carried out.
type Fault = Box<dyn Fn(&Hit, Reply) -> Reply + Send + Sync>;

#[derive(Default)]
pub struct State {
    pub bookmarks: Vec<Bookmark>,
    pub refuses_token: bool,
    /// Requests that could have changed a bookmark.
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
            is_public: false,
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
                state.answer(kind, hit)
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

fn written(kind: &str, id: usize, Bookmark { link, title, tags, is_public }: &Bookmark) -> Value {
    const TIME: &str = "2024-01-01T00:00:00Z";
    match kind {
        "linkding" => {
            json!({"id": id, "url": link, "title": title, "tag_names": tags, "shared": is_public, "date_added": TIME})
        }
        "shaarli" => {
            json!({"id": id, "url": link, "title": title, "tags": tags, "private": !is_public, "created": TIME})
        }
        "pinboard" => {
            json!({"href": link, "description": title, "tags": tags.join(" "), "shared": if *is_public { "yes" } else { "no" }, "time": TIME})
        }
        "raindrop" => json!({"_id": id, "link": link, "title": title, "tags": tags, "created": TIME}),
        _ => {
            let own = tags.iter().map(|tag| json!({"name": tag, "attachedBy": "human"}));
            let tags: Vec<Value> = own.chain([json!({"name": "guessed", "attachedBy": "ai"})]).collect();
            json!({"id": id.to_string(), "content": {"type": "link", "url": link, "title": title}, "tags": tags, "createdAt": TIME})
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn texts(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| text(item.get("tagName").unwrap_or(item))).collect()
}

impl State {
    fn find(&self, link: &str) -> Option<usize> {
        self.bookmarks.iter().position(|bookmark| bookmark.link == link)
    }

    fn put(&mut self, place: Option<usize>, bookmark: Bookmark) {
        self.writes += 1;
        match place {
            Some(place) => self.bookmarks[place] = bookmark,
            None => self.bookmarks.push(bookmark),
        }
    }

    fn answer(&mut self, kind: &str, hit: &Hit) -> Reply {
        let (body, total) = (&hit.body, self.bookmarks.len());
        let all = self
            .bookmarks
            .iter()
            .enumerate()
            .map(|(id, bookmark)| written(kind, id, bookmark))
            .collect::<Vec<_>>();
        let page = |from: usize, size: usize| &all[from.min(total)..(from + size).min(total)];
        let (number, parameter) =
            (|name| hit.number(name).unwrap_or(0), |name| hit.parameter(name).unwrap_or_default());
        let posted = |link: &str, tags: &str, is_public| Bookmark {
            link: text(&body[link]),
            title: text(&body["title"]),
            tags: texts(&body[tags]),
            is_public,
        };
        let known =
            self.find(&hit.parameter("url").unwrap_or(text(body.get("url").unwrap_or(&body["urls"][0]))));
        let (status, answer) = match (kind, hit.route(), body.is_null()) {
            ("linkding", "/api/bookmarks/", true) => {
                let (from, size) = (number("offset"), number("limit").min(100));
                (
                    200,
                    json!({"count": total, "next": (from + size < total).then_some("http://proxied.invalid/"), "results": page(from, size)}),
                )
            }
            ("linkding", "/api/bookmarks/archived/", true) => {
                (200, json!({"count": 0, "next": null, "results": []}))
            }
            ("linkding", "/api/bookmarks/check/", true) => {
                (200, json!({"bookmark": known.map(|id| &all[id])}))
            }
            ("linkding", "/api/bookmarks/", false) => {
                self.put(known, posted("url", "tag_names", body["shared"] != false));
                (201, json!({}))
            }
            ("shaarli", "/api/v1/links", true) => {
                (200, json!(page(0, if parameter("limit") == "all" { total } else { 20 })))
            }
            ("shaarli", "/api/v1/info", true) => (200, json!({"global_counter": total})),
            ("shaarli", "/api/v1/links", false) if known.is_some() => (409, json!({})),
            ("shaarli", "/api/v1/links", false) => {
                self.put(None, posted("url", "tags", body["private"] != true));
                (201, json!({}))
            }
            ("pinboard", "/v1/posts/update", true) => {
                (200, json!({"update_time": tagcube_gate::digest(json!(all).to_string())}))
            }
            ("pinboard", "/v1/posts/all", true) => (200, json!(all)),
            ("pinboard", "/v1/posts/add", true) if known.is_some() && parameter("replace") == "no" => {
                (200, json!({"result_code": "item already exists"}))
            }
            ("pinboard", "/v1/posts/add", true) => {
                let tags = parameter("tags").split_whitespace().map(Into::into).collect();
                self.put(
                    known,
                    Bookmark {
                        link: parameter("url"),
                        title: parameter("description"),
                        tags,
                        is_public: parameter("shared") != "no",
                    },
                );
                (200, json!({"result_code": "done"}))
            }
            ("raindrop", "/rest/v1/raindrops/0", true) => {
                let size = number("perpage").min(50);
                (200, json!({"result": true, "count": total, "items": page(number("page") * size, size)}))
            }
            ("raindrop", "/rest/v1/import/url/exists", false) => {
                (200, json!({"result": known.is_some(), "ids": Vec::from_iter(known)}))
            }
            ("raindrop", "/rest/v1/raindrop", false) => {
                self.put(None, posted("link", "tags", false));
                (200, json!({"result": true}))
            }
            ("karakeep", "/api/v1/bookmarks", true) => {
                let (from, size) = (number("cursor"), number("limit").min(100));
                (
                    200,
                    json!({"bookmarks": page(from, size), "nextCursor": (from + size < total).then(|| (from + size).to_string())}),
                )
            }
            ("karakeep", "/api/v1/bookmarks", false) if known.is_some() => {
                (200, json!({"id": known.unwrap().to_string()}))
            }
            ("karakeep", "/api/v1/bookmarks", false) => {
                self.put(None, posted("url", "", false));
                (201, json!({"id": total.to_string()}))
            }
            ("karakeep", route, false) if route.ends_with("/tags") => {
                self.bookmarks[route.split('/').nth(4).unwrap().parse::<usize>().unwrap()]
                    .tags
                    .extend(texts(&body["tags"]));
                (200, json!({}))
            }
            _ => (404, json!({})),
        };
        json_reply(status, answer)
    }
}
