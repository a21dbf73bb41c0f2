//! What a request's head says: which name it knows the server by, which site sent it, and what key or session it carries.

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use tagcube_query::{Access, Keys, Viewer};
use url::{Host, Url};

use crate::cookies::{self, SessionPath};
use crate::problem::Problem;
use crate::public_url::PublicUrl;

/// A request that was let in. Nothing but its key or its session says whose it is.
#[derive(Debug)]
pub struct Admitted {
    /// What it knows the server by.
    pub root: PublicUrl,
    bearer: Option<String>,
    /// The secret of the session that its address names, which may have ended.
    pub session: Option<String>,
    /// The id that an earlier sign-in gave its browser.
    pub browser: Option<String>,
}

impl Admitted {
    pub fn new(request: &Parts, public: Option<&PublicUrl>, is_loopback: bool) -> Result<Self, Problem> {
        let refused = |why| Err(Problem::new(StatusCode::FORBIDDEN, why));
        let headers = &request.headers;
        let mut hosts = values(headers, HOST).filter(|host| !host.contains('/'));
        let Some(asked) = hosts.find_map(|host| format!("http://{host}").parse::<PublicUrl>().ok()) else {
            return Err(Problem::invalid("the request needs a Host header that names a host"));
        };
        // Any site can point its own name at 127.0.0.1, and would then be allowed to read the answers.
        if is_loopback && !is_local(&asked.0) && public.is_none_or(|public| public.0.host() != asked.0.host())
        {
            return refused(
                "this server does not answer to that host name. Open it as localhost or, behind a reverse proxy, \
                 start it with --public-url",
            );
        }
        let root = public.unwrap_or(&asked).clone();
        if !request.method.is_safe() && is_from_elsewhere(headers, [&root.origin(), &asked.origin()]) {
            return refused("another site's page cannot send this request");
        }
        // Other schemes may be meant for a proxy in front.
        let bearer = values(headers, AUTHORIZATION).find_map(|value| {
            let (scheme, key) = value.split_once(' ').unwrap_or((value, ""));
            scheme.eq_ignore_ascii_case("bearer").then(|| key.trim().to_owned())
        });
        let path = request.extensions.get::<SessionPath>();
        let session = cookies::received(headers, cookies::SESSION)
            .find(|secret| Some(&SessionPath::of(secret)) == path);
        let is_id = |id: &&str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let browser = cookies::received(headers, cookies::BROWSER).find(is_id);
        Ok(Self { root, bearer, session: session.map(String::from), browser: browser.map(String::from) })
    }

    /// Whose request it is. `now` is in Unix seconds.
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
        // A program or a feed reader would not notice that it now gets a stranger's answers.
        let wrong = "that key is wrong, revoked, or not for this address; `tagcube key` makes a new one";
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

/// `SameSite` is not enough, since every port of localhost is one site. Browsers send `Sec-Fetch-Site` over https
/// and to localhost, and `Origin` with every POST. A request with neither comes from a program.
fn is_from_elsewhere(headers: &HeaderMap, own: [&str; 2]) -> bool {
    match values(headers, "sec-fetch-site").next() {
        Some(site) => !matches!(site, "same-origin" | "none"),
        None => values(headers, ORIGIN).any(|origin| !own.contains(&origin)),
    }
}

#[cfg(test)]
mod tests {
    use axum::http::Request;

    use super::*;

    /// `None` if it is refused.
    fn origin(host: &str, public: Option<&str>, is_loopback: bool) -> Option<String> {
        let request = Request::get("/").header(HOST, host).body(()).unwrap().into_parts().0;
        let public = public.map(|url| url.parse().unwrap());
        Admitted::new(&request, public.as_ref(), is_loopback).ok().map(|admitted| admitted.root.origin())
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
