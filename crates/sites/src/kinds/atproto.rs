//! The AT Protocol. A relay lists the accounts that have bookmarks, and the records are read from each account's
//! own server.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tagcube_gate::{Error, Fetch, Gate};
use tagcube_posts::{Post, Story};
use url::Url;

use crate::document::{Document, LayoutError, PageError};
use crate::kind::{Coverage, Located, Settings, SiteKind, Spec, Start};
use crate::pages::{
    Listing, Person, PostPage, endpoint, items, tags, tags_in, text, time, web_post, with_parameter,
};

const RELAY: &str = "https://relay1.us-east.bsky.network";
const PLC: &str = "https://plc.directory";
/// A relay cannot resolve handles. This server resolves any account's handle.
const RESOLVER: &str = "https://bsky.social";

const BOOKMARK: &str = "community.lexicon.bookmarks.bookmark";
const CARD: &str = "network.cosmik.card";
const NOTE: &str = "at.margin.note";
const OLD_NOTE: &str = "at.margin.bookmark";
const POST: &str = "app.bsky.feed.post";
const AI_PREFERENCE: &str = "community.lexicon.preference.ai";

pub struct Atproto;

#[async_trait]
impl SiteKind for Atproto {
    fn spec(&self) -> Spec {
        Spec {
            name: "atproto",
            home: Some(RELAY),
            listings: &[
                "/xrpc/com.atproto.sync.listReposByCollection?limit=1000&collection=network.cosmik.card",
                "/xrpc/com.atproto.sync.listReposByCollection?limit=1000&collection=at.margin.note",
                "/xrpc/com.atproto.sync.listReposByCollection?limit=1000&collection=community.lexicon.bookmarks.bookmark",
            ],
            lists_oldest_first: true,
            // Records are sorted by key, not necessarily by time, so a refresh cannot stop at the first known
            // post.
            coverage: Coverage::Whole,
            is_federated: true,
            has_cursors: true,
            has_plc: true,
            refresh_after: Some(Duration::from_secs(24 * 3600)),
            name_punctuation: Some(".-_:%"),
            template: r#"# The AT Protocol: bookmarks, Semble cards and Margin notes, from each person's own server. No key is needed.
#
# Terms: the records are public, and the reference server allows crawlers. Anyone who hides from logged-out
# readers, or refuses AI use, is skipped, and their earlier posts are withdrawn.
[[source]]
name = "atproto"
kind = "atproto"
url = "https://relay1.us-east.bsky.network"
plc_url = "https://plc.directory"
delay = "5s"
users = []                          # handles or DIDs; for these users, links in Bluesky posts are read too
"#,
            ..Spec::default()
        }
    }

    fn read_listing(&self, page: &Document, _: &Settings) -> Result<Listing, LayoutError> {
        let json: Value = page.json()?;
        let repos = page.records(&json, "repos", "did")?;
        let dids = repos.iter().map(|repo| text(&repo["did"])).filter(|did| did.starts_with("did:"));
        Ok(Listing { next: after_cursor(&page.url, &json, repos), ..Listing::of(dids) })
    }

    fn read_posts(&self, page: &Document, _: &Settings) -> Result<PostPage, LayoutError> {
        let json: Value = page.json()?;
        let records = page.records(&json, "records", "value")?;
        let next = after_cursor(&page.url, &json, records);
        let read =
            |record: &Value| Some(Post { story: thread(text(&record["uri"])), ..post(&record["value"])? });
        Ok(PostPage { next, ..PostPage::of(records.iter().map(read)) })
    }

    fn start(&self, settings: &Settings) -> Result<Start, String> {
        let or = |url: &Option<Url>, default| url.clone().map_or_else(|| Url::parse(default), Ok);
        let base = or(&settings.url, RELAY).map_err(|error| error.to_string())?;
        let plc = or(&settings.plc_url, PLC).map_err(|error| error.to_string())?;
        let name = |typed: &String| match typed.trim_start_matches('@') {
            did if did.starts_with("did:") => Person::named(did),
            handle => Person::named(&handle.to_lowercase()),
        };
        let people = settings.users.iter().map(name).collect();
        Ok(Start { covers: vec![base.clone(), plc], base, people, directories: Vec::new() })
    }

    async fn locate(
        &self,
        gate: &Gate,
        name: &str,
        is_configured: bool,
        settings: &Settings,
    ) -> Result<Option<Located>, PageError> {
        if !name.starts_with("did:") {
            return resolve_handle(gate, name, settings).await.map(Some);
        }
        let Some(identity) = identity_of(gate, name, settings).await? else { return Ok(Some(Located::Gone)) };
        read_account(gate, &identity, name, is_configured).await.map(Some)
    }
}

/// The address of the next page. The last page with records still has a cursor, so only an empty page ends the
/// list.
fn after_cursor(url: &Url, json: &Value, records: &[Value]) -> Option<Url> {
    json["cursor"]
        .as_str()
        .filter(|_| !records.is_empty())
        .map(|cursor| with_parameter(url, "cursor", cursor))
}

/// Servers do not validate records against their type, so any field may hold anything.
fn post(record: &Value) -> Option<Post> {
    let with_note =
        |post, note: &Value| Post { note: text(note).trim().into(), tags: tags_in(&record["tags"]), ..post };
    let post = match text(&record["$type"]) {
        BOOKMARK => with_note(web_post(&record["subject"], &record["title"])?, &Value::Null),
        CARD if record["type"] == "URL" => {
            web_post(&record["content"]["url"], &record["content"]["metadata"]["title"])?
        }
        NOTE => with_note(
            web_post(&record["target"]["source"], &record["target"]["title"])?,
            &record["body"]["value"],
        ),
        OLD_NOTE => with_note(web_post(&record["source"], &record["title"])?, &record["description"]),
        POST => {
            let features = || items(&record["facets"]).iter().flat_map(|facet| items(&facet["features"]));
            // In a post that also quotes another post, the link card is nested one level deeper.
            let cards = [&record["embed"]["external"], &record["embed"]["media"]["external"]];
            let post = cards
                .into_iter()
                .chain(features())
                .find_map(|card| web_post(&card["uri"], &card["title"]))?;
            let hashtags = features().map(|feature| text(&feature["tag"]));
            Post { note: text(&record["text"]).trim().into(), tags: tags(hashtags), ..post }
        }
        _ => return None,
    };
    Some(Post { time: time(text(&record["createdAt"])), ..post })
}

/// The discussion of a Bluesky post, given its `at://` address. Likes and replies are records in other people's accounts, so
/// the author's server cannot count them.
fn thread(uri: &str) -> Option<Box<Story>> {
    let (did, key) = uri.strip_prefix("at://")?.split_once(&format!("/{POST}/"))?;
    Story::new(None, None, Some(&format!("https://bsky.app/profile/{did}/post/{key}")))
}

fn method(server: &Url, name: &str, parameters: &[(&str, &str)]) -> Url {
    endpoint(server, &format!("xrpc/com.atproto.{name}"), parameters)
}

/// Returns `None` if the resource does not exist, which servers report with 400 as often as with 404.
async fn get_json(gate: &Gate, url: Url) -> Result<Option<(Value, Document)>, PageError> {
    match gate.fetch(&Fetch::new(url)).await {
        Err(Error::Status { status: 400 | 404 | 410, .. }) => Ok(None),
        fetched => {
            let page = Document::of(&fetched?)?;
            Ok(Some((page.json()?, page)))
        }
    }
}

async fn resolve_handle(gate: &Gate, handle: &str, settings: &Settings) -> Result<Located, PageError> {
    let own = settings.url.clone().filter(|url| url.as_str().trim_end_matches('/') != RELAY);
    for server in own.or(RESOLVER.parse().ok()).iter().chain(&settings.hosts) {
        if let Some((json, page)) =
            get_json(gate, method(server, "identity.resolveHandle", &[("handle", handle)])).await?
        {
            let did = Some(text(&json["did"])).filter(|did| did.starts_with("did:"));
            return Ok(Located::Alias(did.ok_or_else(|| page.error("names no DID"))?.into()));
        }
    }
    Ok(Located::Gone)
}

/// What an account's DID document says.
struct Identity {
    /// The account's server. The gate refuses a private address here, unless the config names it.
    server: Url,
    handle: Option<String>,
}

async fn identity_of(gate: &Gate, did: &str, settings: &Settings) -> Result<Option<Identity>, PageError> {
    let document = match did.strip_prefix("did:web:") {
        Some(host) => format!("https://{}/.well-known/did.json", host.replace("%3A", ":")).parse().ok(),
        None => settings.plc_url.clone().or(PLC.parse().ok()).map(|plc| endpoint(&plc, did, &[])),
    };
    let Some(document) = document else { return Ok(None) };
    let Some((document, page)) = get_json(gate, document).await? else { return Ok(None) };
    let service =
        items(&document["service"]).iter().find(|service| text(&service["id"]).ends_with("#atproto_pds"));
    let server = service.and_then(|service| text(&service["serviceEndpoint"]).parse().ok());
    let server = server.ok_or_else(|| page.error("names no server for the account"))?;
    let handle = items(&document["alsoKnownAs"]).iter().find_map(|name| text(name).strip_prefix("at://"));
    Ok(Some(Identity { server, handle: handle.map(String::from) }))
}

async fn read_account(
    gate: &Gate,
    identity: &Identity,
    did: &str,
    is_configured: bool,
) -> Result<Located, PageError> {
    let server = &identity.server;
    let describe = method(server, "repo.describeRepo", &[("repo", did)]);
    let Some((account, page)) = get_json(gate, describe.clone()).await? else {
        // A deactivated account gets the same response as a bad request, so we ask which of the two it was.
        return match get_json(gate, method(server, "sync.getRepoStatus", &[("did", did)])).await? {
            Some((status, _)) if status["active"] != false => {
                Err(Error::Status { url: describe.into(), status: 400 }.into())
            }
            _ => Ok(Located::Gone),
        };
    };
    let collections =
        account["collections"].as_array().ok_or_else(|| page.error("has no list of collections"))?;
    let has = |collection: &str| collections.iter().any(|name| name == collection);
    let list = |collection| {
        method(server, "repo.listRecords", &[("repo", did), ("collection", collection), ("limit", "100")])
    };
    let wanted = [CARD, NOTE, BOOKMARK, OLD_NOTE].into_iter().chain(is_configured.then_some(POST));
    let lists = wanted.filter(|name| has(name)).map(list).collect();

    // The server returns records regardless of their owner's preferences, so checking those is up to us.
    let profile_key = [("repo", did), ("collection", "app.bsky.actor.profile"), ("rkey", "self")];
    let response = get_json(gate, method(server, "repo.getRecord", &profile_key)).await?;
    let profile = response.map(|(profile, _)| profile).unwrap_or_default();
    if items(&profile["value"]["labels"]["values"]).iter().any(|label| label["val"] == "!no-unauthenticated")
    {
        return Ok(Located::OptedOut("hides from readers who are not logged in"));
    }
    if has(AI_PREFERENCE) {
        let page = Document::of(&gate.fetch(&Fetch::new(list(AI_PREFERENCE))).await?)?;
        if page
            .records(&page.json()?, "records", "value")?
            .iter()
            .any(|record| refuses_ai_use(&record["value"]))
        {
            return Ok(Located::OptedOut("refuses AI use"));
        }
    }
    // The server checks the handle against its cached copy of the DID document, which is stale for a while after
    // the handle changes. So we also accept a handle that the current document claims.
    let is_claimed =
        |handle| account["handleIsCorrect"] != false || identity.handle.as_deref() == Some(handle);
    let handle = Some(text(&account["handle"])).filter(|&handle| is_claimed(handle) && is_handle(handle));
    Ok(Located::At { lists, shown_as: handle.map(str::to_lowercase) })
}

/// tagcube trains on posts, ranks with them and may embed their titles. Refusing any of these uses, in any scope,
/// opts the user out.
fn refuses_ai_use(preference: &Value) -> bool {
    ["training", "inference", "embedding"]
        .iter()
        .any(|used| preference["preferences"][used]["allow"] == false)
}

/// A handle must be a domain name, so that it cannot be mistaken for a DID or for a name with a source prefix.
fn is_handle(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-'));
    is_plain && name.contains('.') && name.len() <= 253 && name != "handle.invalid"
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_bluesky_post_has_a_thread() {
        let thread = super::thread("at://did:plc:abc/app.bsky.feed.post/3k2").unwrap();
        assert_eq!(thread.discussion(), Some("https://bsky.app/profile/did:plc:abc/post/3k2"));
        assert_eq!(super::thread("at://did:plc:abc/network.cosmik.card/3k2"), None);
    }
}
