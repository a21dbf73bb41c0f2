//! Checks a request's headers: the host name, the site that sent it, and the key or session that it carries.

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use tagcube_query::{Access, Keys, Viewer};
use url::{Host, Url};

use crate::cookies::{self, SessionPath};
use crate::problem::Problem;
use crate::public_url::PublicUrl;

/// The sender of a request that passed the host and origin checks. Only a key or a session identifies a person.
#[derive(Clone, Debug)]
pub struct Client {
    /// The server's address as this client sees it.
    pub root: PublicUrl,
    bearer: Option<String>,
    /// The secret of the session whose path is in the request's address. The session may have ended.
    pub session: Option<String>,
    /// The id that the browser was given at an earlier sign-in.
    pub browser: Option<String>,
    /// The id that the browser was given when it first left something in a [`Stash`](crate::stash::Stash).
    pub stash_owner: Option<String>,
}

impl Client {
    pub fn new(request: &Parts, public: Option<&PublicUrl>, is_loopback: bool) -> Result<Self, Problem> {
        let refused = |why| Err(Problem::new(StatusCode::FORBIDDEN, why));
        let headers = &request.headers;
        let mut hosts = values(headers, HOST).filter(|host| !host.contains('/'));
        let Some(asked) = hosts.find_map(|host| format!("http://{host}").parse::<PublicUrl>().ok()) else {
            return Err(Problem::invalid("the request needs a Host header that names a host"));
        };
        // Guards against DNS rebinding: a site that points its own name at 127.0.0.1 could otherwise read the
        // responses.
        if is_loopback && !is_local(&asked.0) && public.is_none_or(|public| public.0.host() != asked.0.host())
        {
            return refused(
                "this server does not answer to that host name. Open it as localhost or, behind a reverse proxy, \
                 start it with --public-url",
            );
        }
        let root = public.unwrap_or(&asked).clone();
        if !request.method.is_safe() && is_cross_site(headers, [&root.origin(), &asked.origin()]) {
            return refused("this request came from a page on another site, so it was refused");
        }
        // Other authorization schemes are ignored, because they may be meant for a reverse proxy.
        let bearer = values(headers, AUTHORIZATION).find_map(|value| {
            let (scheme, key) = value.split_once(' ').unwrap_or((value, ""));
            scheme.eq_ignore_ascii_case("bearer").then(|| key.trim().to_owned())
        });
        let path = request.extensions.get::<SessionPath>();
        let session = cookies::received(headers, cookies::SESSION)
            .find(|secret| Some(&SessionPath::of(secret)) == path);
        let is_id = |id: &&str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let id = |cookie| cookies::received(headers, cookie).find(is_id).map(String::from);
        let (browser, stash_owner) = (id(cookies::BROWSER), id(cookies::STASH));
        Ok(Self { root, bearer, session: session.map(String::from), browser, stash_owner })
    }

    /// Finds the viewer from a key in the address, a bearer key or a session, in that order. `now` is in Unix seconds.
    pub fn identify(
        &self,
        keys: &Keys,
        in_address: Option<(&str, Access)>,
        now: i64,
    ) -> Result<Viewer, Problem> {
        let Some((key, access)) = in_address.or(self.bearer.as_deref().map(|key| (key, Access::Full))) else {
            let holder = self.session.as_ref().map_or(Ok(None), |secret| keys.session_holder(secret, now))?;
            return Ok(holder.unwrap_or(Viewer::Visitor));
        };
        // A wrong key is an error. A program or feed reader would not notice if it were silently treated as a visitor.
        let wrong =
            "the key is wrong, revoked or not valid for this address; make a new one with `tagcube key`";
        keys.holder(key, access)?.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, wrong))
    }
}

fn values(headers: &HeaderMap, name: impl axum::http::header::AsHeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// Detects a cross-site request. `SameSite` cookies are not enough, because all ports of localhost count as one site.
/// Browsers send `Sec-Fetch-Site` over https and to localhost, and `Origin` with every POST. A request with neither
/// header comes from a program.
fn is_cross_site(headers: &HeaderMap, own: [&str; 2]) -> bool {
    match values(headers, "sec-fetch-site").next() {
        Some(site) => !matches!(site, "same-origin" | "none"),
        None => values(headers, ORIGIN).any(|origin| !own.contains(&origin)),
    }
}

#[cfg(test)]
mod tests {
    use axum::http::Request;

    use super::*;

    /// The origin that the server uses for such a request, or `None` if it refuses the request.
    fn origin(host: &str, public: Option<&str>, is_loopback: bool) -> Option<String> {
        let request = Request::get("/").header(HOST, host).body(()).unwrap().into_parts().0;
        let public = public.map(|url| url.parse().unwrap());
        Client::new(&request, public.as_ref(), is_loopback).ok().map(|client| client.root.origin())
    }

    #[test]
    fn loopback_answers_only_to_its_own_names() {
        for host in ["localhost:8417", "LOCALHOST", "127.0.0.1:9000", "[::1]:8417"] {
            assert_eq!(origin(host, None, true), Some(format!("http://{}", host.to_lowercase())));
        }
        for host in [
            "other.example",
            "localhost.other.example",
            "127.0.0.1.other.example",
            "other.example@localhost",
            "",
        ] {
            assert_eq!(origin(host, None, true), None, "{host}");
        }
        assert_eq!(origin("other.example", None, false).unwrap(), "http://other.example");
    }

    #[test]
    fn behind_a_proxy_the_server_is_known_by_its_public_url() {
        let public = Some("https://links.example");
        for host in ["links.example", "127.0.0.1:8417"] {
            assert_eq!(origin(host, public, true).as_deref(), public);
        }
        assert_eq!(origin("other.example", public, true), None);
    }
}
