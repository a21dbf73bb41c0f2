//! Who may ask, and who sees private posts. There is no login, so all that is known is how a request arrived.

use std::str::FromStr;

use axum::http::header::HOST;
use axum::http::request::Parts;
use axum::http::{StatusCode, Version};
use url::{Host, Url};

use super::{Options, Problem};

/// Headers that reverse proxies and tunnels add, besides those that start with `x-forwarded-`.
const PROXY_HEADERS: [&str; 5] = ["forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip"];

/// The root of a site, such as `https://links.example.org`.
#[derive(Clone, Debug)]
pub struct PublicUrl(Url);

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_root = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
        let url =
            Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_root(url));
        url.map(Self).ok_or("write a scheme and a host with no path, such as https://links.example.org")
    }
}

/// What a request was let in as.
#[derive(Debug, PartialEq)]
pub struct Access {
    /// Whether it is taken to come from `me`.
    pub is_owner: bool,
    /// The scheme and host that it knows the server by.
    pub origin: String,
}

pub fn admit(options: &Options, request: &Parts) -> Result<Access, Problem> {
    let refused = |why| Err(Problem::new(StatusCode::FORBIDDEN, why));
    let host = request.headers.get(HOST).and_then(|host| host.to_str().ok());
    let Some(PublicUrl(asked)) = host.and_then(|host| format!("http://{host}").parse().ok()) else {
        return Err(Problem::invalid("the request needs a Host header that names a host"));
    };
    let public = options.public_url.as_ref().map(|PublicUrl(url)| url);
    // Any site can point its own name at 127.0.0.1, and would then be allowed to read the answers.
    if options.is_loopback() && !is_local(&asked) && public.is_none_or(|public| public.host() != asked.host())
    {
        return refused(
            "this server does not answer to that host name. Open it as localhost or, behind a reverse proxy, \
             start it with --public-url",
        );
    }
    let is_owner = options.is_personal() && !is_proxied(request);
    if options.settings.include_private && !is_owner {
        return refused(
            "this server was started with --include-private, so it does not answer through a proxy",
        );
    }
    Ok(Access { is_owner, origin: public.unwrap_or(&asked).origin().ascii_serialization() })
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// A bare `proxy_pass` in nginx rewrites Host and adds no header. But most releases of it speak HTTP/1.0, which
/// no browser does.
fn is_proxied(request: &Parts) -> bool {
    let mut names = request.headers.keys().map(|name| name.as_str());
    request.version < Version::HTTP_11
        || names.any(|name| name.starts_with("x-forwarded-") || PROXY_HEADERS.contains(&name))
}

#[cfg(test)]
mod tests {
    use axum::http::Request;
    use tagcube_recommender::Settings;

    use super::*;

    fn options(listen: &str, public_url: Option<&str>) -> Options {
        Options {
            listen: listen.parse().unwrap(),
            public_url: public_url.map(|url| url.parse().unwrap()),
            store: "store.db".into(),
            index: "index".into(),
            settings: Settings::default(),
        }
    }

    fn request(host: &str) -> Parts {
        Request::get("/").header(HOST, host).body(()).unwrap().into_parts().0
    }

    /// `None` if it is refused.
    fn is_owner(options: &Options, request: &Parts) -> Option<bool> {
        admit(options, request).ok().map(|access| access.is_owner)
    }

    #[test]
    fn loopback_answers_only_to_its_own_names() {
        let options = options("127.0.0.1:8417", None);
        for host in ["localhost:8417", "LOCALHOST", "127.0.0.1:9000", "[::1]:8417"] {
            assert_eq!(is_owner(&options, &request(host)), Some(true), "{host}");
        }
        for host in [
            "other.example",
            "localhost.other.example",
            "127.0.0.1.other.example",
            "other.example@localhost",
            "",
        ] {
            assert_eq!(is_owner(&options, &request(host)), None, "{host}");
        }
    }

    #[test]
    fn nobody_is_the_owner_beyond_loopback_or_behind_a_proxy() {
        assert_eq!(is_owner(&options("0.0.0.0:8417", None), &request("localhost")), Some(false));

        let published = options("127.0.0.1:8417", Some("https://links.example"));
        for host in ["links.example", "127.0.0.1:8417"] {
            let expected = Access { is_owner: false, origin: "https://links.example".into() };
            assert_eq!(admit(&published, &request(host)).ok(), Some(expected));
        }
        assert_eq!(is_owner(&published, &request("other.example")), None);

        let mut old = request("127.0.0.1:8417");
        old.version = Version::HTTP_10;
        assert_eq!(is_owner(&options("127.0.0.1:8417", None), &old), Some(false));
    }

    #[test]
    fn a_public_url_is_the_root_of_a_web_site() {
        for text in [
            "links.example",
            "https://links.example/tags",
            "ftp://links.example",
            "https://a:b@links.example",
        ] {
            assert!(text.parse::<PublicUrl>().is_err(), "{text}");
        }
    }
}
