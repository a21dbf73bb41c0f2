//! What each manager answers, with its limits and what it does to a link that it already has.

use serde_json::{Value, json};

use super::managers::{Bookmark, State};
use crate::crawl::mock::{Hit, Reply, json_reply};

const TIME: &str = "2024-01-01T00:00:00Z";

pub fn answer(kind: &str, state: &mut State, hit: &Hit) -> Reply {
    // The one number in a path is an id.
    let id = hit.route().split('/').find_map(|part| part.parse().ok()).unwrap_or(0);
    let route = format!("{} {}", hit.method, hit.route().replace(&format!("/{id}"), "/ID"));
    let mut call = Call { state, hit, id };
    let (status, body) = match kind {
        _ if hit.path.len() > 8000 => (414, json!({})),
        "linkding" => call.linkding(&route),
        "shaarli" => call.shaarli(&route),
        "pinboard" => call.pinboard(&route),
        "raindrop" => call.raindrop(&route),
        _ => call.karakeep(&route),
    };
    json_reply(status, body)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn texts(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| text(item.get("tagName").unwrap_or(item))).collect()
}

fn without_fragment(link: &str) -> String {
    link.split('#').take(1).collect()
}

fn with_sorted_query(link: &str) -> String {
    let mut parts = Vec::from_iter(link.split(['?', '&']));
    parts[1..].sort_unstable();
    parts.join("&")
}

struct Call<'a> {
    state: &'a mut State,
    hit: &'a Hit,
    id: usize,
}

impl Call<'_> {
    fn parameter(&self, name: &str) -> String {
        self.hit.parameter(name).unwrap_or_default()
    }

    fn number(&self, name: &str) -> usize {
        self.hit.number(name).unwrap_or(0)
    }

    /// The first bookmark whose link is like the request's, once both are normalised.
    fn known(&self, normalise: fn(&str) -> String) -> Option<usize> {
        let body = &self.hit.body;
        let link = self.hit.parameter("url").unwrap_or(text(body.get("url").unwrap_or(&body["urls"][0])));
        self.state.bookmarks.iter().position(|bookmark| normalise(&bookmark.link) == normalise(&link))
    }

    fn posted(&self, [link, tags, note]: [&str; 3], is_public: bool) -> Bookmark {
        let body = &self.hit.body;
        let (link, title, tags, note) =
            (text(&body[link]), text(&body["title"]), texts(&body[tags]), text(&body[note]));
        Bookmark { link, title, tags, note, is_public, is_redated: false }
    }

    fn has_title_over(&self, longest: usize) -> bool {
        text(&self.hit.body["title"]).encode_utf16().count() > longest
    }

    fn put(&mut self, place: Option<usize>, bookmark: Bookmark) -> usize {
        self.state.writes += 1;
        match place {
            Some(place) => self.state.bookmarks[place] = bookmark,
            None => self.state.bookmarks.push(bookmark),
        }
        place.unwrap_or(self.state.bookmarks.len() - 1)
    }

    fn set_tags(&mut self, tags: Vec<String>) -> (u16, Value) {
        self.put(Some(self.id), Bookmark { tags, ..self.state.bookmarks[self.id].clone() });
        (200, json!({"result": true}))
    }

    fn all(&self, write: impl Fn(usize, &Bookmark) -> Value) -> Vec<Value> {
        self.state.bookmarks.iter().enumerate().map(|(id, bookmark)| write(id, bookmark)).collect()
    }

    fn linkding(&mut self, route: &str) -> (u16, Value) {
        let all = self.all(|id, Bookmark { link, title, tags, note, is_public, .. }| {
            json!({"id": id, "url": link, "title": title, "tag_names": tags, "notes": note, "shared": is_public, "date_added": TIME})
        });
        let (known, body) = (self.known(with_sorted_query), &self.hit.body);
        match route {
            "GET /api/bookmarks/" => {
                let (from, size) = (self.number("offset"), self.number("limit").min(100));
                let next = (from + size < all.len()).then_some("http://proxied.invalid/");
                (200, json!({"count": all.len(), "next": next, "results": page(&all, from, size)}))
            }
            "GET /api/bookmarks/archived/" => (200, json!({"count": 0, "next": null, "results": []})),
            "GET /api/bookmarks/check/" => (200, json!({"bookmark": known.map(|id| &all[id])})),
            "POST /api/bookmarks/" if self.has_title_over(512) || text(&body["url"]).len() > 2048 => {
                (400, json!({}))
            }
            "POST /api/bookmarks/" => {
                self.put(known, self.posted(["url", "tag_names", "notes"], body["shared"] != false));
                (201, json!({}))
            }
            "PATCH /api/bookmarks/ID/" => self.set_tags(texts(&body["tag_names"])),
            _ => (404, json!({})),
        }
    }

    fn shaarli(&mut self, route: &str) -> (u16, Value) {
        let all = self.all(|id, Bookmark { link, title, tags, note, is_public, .. }| {
            json!({"id": id, "url": link, "title": title, "tags": tags, "description": note, "private": !is_public, "created": TIME})
        });
        let posted = self.posted(["url", "tags", "description"], self.hit.body["private"] != true);
        match (route, self.known(str::to_owned)) {
            ("GET /api/v1/links", _) => {
                (200, json!(page(&all, 0, if self.parameter("limit") == "all" { all.len() } else { 20 })))
            }
            ("GET /api/v1/info", _) => (200, json!({"global_counter": all.len()})),
            ("POST /api/v1/links", Some(id)) => (409, all[id].clone()),
            ("POST /api/v1/links", None) => (201, json!({"id": self.put(None, posted)})),
            ("PUT /api/v1/links/ID", _) => (200, json!({"id": self.put(Some(self.id), posted)})),
            _ => (404, json!({})),
        }
    }

    fn pinboard(&mut self, route: &str) -> (u16, Value) {
        let all = self.all(|_, Bookmark { link, title, tags, note, is_public, .. }| {
            let shared = if *is_public { "yes" } else { "no" };
            json!({"href": link, "description": title, "extended": note, "tags": tags.join(" "), "shared": shared, "toread": "no", "time": TIME})
        });
        let (known, result) = (self.known(str::to_owned), |code| json!({"result_code": code}));
        let body = match route {
            "GET /v1/posts/update" => json!({"update_time": tagcube_gate::digest(json!(all).to_string())}),
            "GET /v1/posts/all" => json!(all),
            "GET /v1/posts/dates" => json!({"dates": {"2024-01-01": all.len().to_string()}}),
            "GET /v1/posts/get" => json!({"posts": Vec::from_iter(known.map(|id| &all[id]))}),
            "GET /v1/posts/add" if self.parameter("description").chars().count() > 255 => {
                result("something went wrong")
            }
            "GET /v1/posts/add" if known.is_some() && self.parameter("replace") == "no" => {
                result("item already exists")
            }
            "GET /v1/posts/add" => {
                let bookmark = Bookmark {
                    link: self.parameter("url"),
                    title: self.parameter("description"),
                    tags: self.parameter("tags").split_whitespace().map(Into::into).collect(),
                    note: self.parameter("extended"),
                    is_redated: known.is_some() && self.parameter("dt") != TIME,
                    is_public: self.parameter("shared") != "no",
                };
                self.put(known, bookmark);
                result("done")
            }
            _ => return (404, json!({})),
        };
        (200, body)
    }

    /// Collection 1 is private, and 2 is public.
    fn raindrop(&mut self, route: &str) -> (u16, Value) {
        let all = self.all(|id, Bookmark { link, title, tags, note, is_public, .. }| {
            let collection = json!({"$id": 1 + u8::from(*is_public)});
            json!({"_id": id, "link": link, "title": title, "tags": tags, "note": note, "collection": collection, "created": TIME})
        });
        match route {
            "GET /rest/v1/raindrops/ID" => {
                let size = self.number("perpage").min(50);
                (
                    200,
                    json!({"result": true, "count": all.len(), "items": page(&all, self.number("page") * size, size)}),
                )
            }
            "POST /rest/v1/import/url/exists" => {
                (200, json!({"ids": Vec::from_iter(self.known(without_fragment))}))
            }
            "GET /rest/v1/raindrop/ID" => (200, json!({"item": all[self.id]})),
            "GET /rest/v1/collection/ID" => (200, json!({"item": {"public": self.id == 2}})),
            "POST /rest/v1/raindrop" if self.has_title_over(1000) => (400, json!({"result": false})),
            "POST /rest/v1/raindrop" => {
                self.put(None, self.posted(["link", "tags", "note"], false));
                (200, json!({"result": true}))
            }
            "PUT /rest/v1/raindrop/ID" => self.set_tags(texts(&self.hit.body["tags"])),
            _ => (404, json!({})),
        }
    }

    fn karakeep(&mut self, route: &str) -> (u16, Value) {
        let write = |id: usize, Bookmark { link, title, tags, note, .. }: &Bookmark| {
            let own = tags.iter().map(|tag| json!({"name": tag, "attachedBy": "human"}));
            let tags = Vec::from_iter(own.chain([json!({"name": "guessed", "attachedBy": "ai"})]));
            let content = json!({"type": "link", "url": link, "title": title});
            json!({"id": id.to_string(), "content": content, "tags": tags, "note": note, "createdAt": TIME})
        };
        let (all, body, posted) = (self.all(write), &self.hit.body, self.posted(["url", "", "note"], false));
        match (route, self.known(str::to_owned)) {
            ("GET /api/v1/bookmarks", _) => {
                let (from, size) = (self.number("cursor"), self.number("limit").min(100));
                let next = (from + size < all.len()).then(|| (from + size).to_string());
                (200, json!({"bookmarks": page(&all, from, size), "nextCursor": next}))
            }
            ("GET /api/v1/users/me/stats", _) => (200, json!({"numBookmarks": all.len()})),
            // It misses links that its own normalisation changes, such as those with letters outside ASCII.
            ("GET /api/v1/bookmarks/check-url", _) => {
                let known = self.known(without_fragment).filter(|_| self.parameter("url").is_ascii());
                (200, json!({"bookmarkId": known.map(|id| id.to_string())}))
            }
            ("GET /api/v1/bookmarks/ID", _) => (200, all[self.id].clone()),
            ("GET /api/v1/bookmarks/ID/lists", _) => {
                (200, json!({"lists": [{"public": self.state.bookmarks[self.id].is_public}]}))
            }
            ("POST /api/v1/bookmarks", _) if self.has_title_over(1000) => (400, json!({})),
            ("POST /api/v1/bookmarks", Some(id)) => {
                if body["source"] != "import" {
                    self.put(
                        Some(id),
                        Bookmark {
                            title: posted.title,
                            is_redated: true,
                            ..self.state.bookmarks[id].clone()
                        },
                    );
                }
                (200, all[id].clone())
            }
            ("POST /api/v1/bookmarks", None) => (201, write(self.put(None, posted.clone()), &posted)),
            ("POST /api/v1/bookmarks/ID/tags", _) => {
                self.state.bookmarks[self.id].tags.extend(texts(&body["tags"]));
                (200, json!({}))
            }
            _ => (404, json!({})),
        }
    }
}

fn page(all: &[Value], from: usize, size: usize) -> &[Value] {
    &all[from.min(all.len())..(from + size).min(all.len())]
}
