//! The hosts that one source may contact, and its rate limit.

use std::time::Duration;

use url::Url;

use crate::error::Error;
use crate::http::Login;
use crate::server::{host_key, is_loopback, is_private, is_same_server};

/// One source, as its operator configured it.
#[derive(Clone)]
pub struct Site {
    /// The source's name.
    pub name: String,
    /// The addresses in the config. Their hosts and ports are *covered*: no page can lead the crawler to any
    /// others.
    pub covers: Vec<Url>,
    /// Whether any public server may be contacted as well, which feeds and AT Protocol accounts need.
    pub is_federated: bool,
    /// The minimum time between two requests to one host.
    pub delay: Duration,
    /// The longest wait that the gate sleeps through. A longer one gives [`Error::WaitTooLong`].
    pub max_backoff: Duration,
    /// The time limit of one request, body included.
    pub timeout: Duration,
    /// If set, the body of a page is read only if it may be HTML, and only up to this many bytes after decompression. A body
    /// that is longer, too slow or broken is then [`crate::Response::is_partial`] and not a failure.
    pub html_limit: Option<usize>,
    /// The most requests at a time. Set it if more fetches run concurrently than the process can have files open.
    pub max_in_flight: Option<usize>,
    /// The operator runs the covered servers, so robots.txt and [`Self::LEAST_DELAY`] do not apply to them.
    pub own_site: bool,
    /// The credentials, if the site needs any.
    pub login: Option<Login>,
    /// Whether a failed request is tried again. Turn it off if the caller schedules another try itself.
    pub retries: bool,
    /// Whether responses are counted by host, for `status`. Turn it off if the hosts are someone's private data.
    pub keeps_statistics: bool,
    /// Whether every request and response is recorded as WARC, under `recordings/` in the data folder.
    pub record: bool,
    /// How long recordings are kept. `None` keeps them forever.
    pub keep_recordings: Option<Duration>,
}

impl Site {
    /// The minimum delay for other people's servers, whatever the config says.
    pub const LEAST_DELAY: Duration = Duration::from_secs(1);

    /// A site at `url`, with the default settings.
    pub fn new(name: &str, url: Url) -> Self {
        Self { covers: vec![url], is_federated: false, ..Self::anywhere(name) }
    }

    /// A site that consists of all public servers, with the default settings.
    pub fn anywhere(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            covers: Vec::new(),
            is_federated: true,
            delay: Duration::from_secs(5),
            max_backoff: Duration::from_secs(3600),
            timeout: Duration::from_secs(30),
            html_limit: None,
            max_in_flight: None,
            own_site: false,
            login: None,
            retries: true,
            keeps_statistics: true,
            record: false,
            keep_recordings: None,
        }
    }

    /// Whether the config names this host and port.
    pub fn is_covered(&self, url: &Url) -> bool {
        self.covers.iter().any(|covered| is_same_server(covered, url))
    }

    /// Checks that `url` may be requested. `listed` is an extra server that a directory or a redirect of
    /// robots.txt has named. Returns true if the config does not name the host, which must then resolve to public
    /// addresses only.
    pub(crate) fn check(&self, url: &Url, listed: Option<&Url>) -> Result<bool, Error> {
        let listed = if self.is_federated { Some(url) } else { listed };
        if self.is_covered(url) {
            Ok(false)
        } else if !listed.is_some_and(|listed| is_same_server(listed, url)) {
            Err(Error::NotCovered(url.to_string()))
        } else if self.covers.iter().any(|covered| covered.host() == url.host()) {
            Ok(false)
        } else if is_private(url) {
            Err(Error::Private(url.to_string()))
        } else {
            Ok(true)
        }
    }

    /// Whether an error came from a host that the config does not name.
    pub fn is_from_uncovered_host(&self, error: &Error) -> bool {
        error.host().is_some_and(|host| self.covers.iter().all(|covered| host_key(covered) != host))
    }

    pub(crate) fn is_own(&self, url: &Url) -> bool {
        self.own_site && self.is_covered(url)
    }

    pub(crate) fn delay_for(&self, url: &Url) -> Duration {
        if is_loopback(url) || self.is_own(url) { self.delay } else { self.delay.max(Self::LEAST_DELAY) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn a_directory_cannot_list_a_private_address_however_it_is_spelled() {
        let site = Site::new("s", url("https://directory.example/list.opml"));
        let private = "127.0.0.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 \
            100.64.0.1 255.255.255.255 localhost a.localhost. [::1] [::] [fd00::1] [fe80::1] \
            [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:7f00:1::]";
        for host in private.split(' ') {
            let listed = url(&format!("http://{host}/"));
            assert!(matches!(site.check(&listed, Some(&listed)), Err(Error::Private(_))), "{host}");
        }
        for host in ["links.example", "172.32.0.1", "100.128.0.1", "[2606:4700::1]", "[64:ff9b::808:808]"] {
            let listed = url(&format!("http://{host}/"));
            assert!(site.check(&listed, Some(&listed)).unwrap(), "{host}");
        }
    }

    #[test]
    fn a_private_address_is_reached_only_if_the_operator_wrote_it() {
        let site = Site::new("s", url("http://10.0.0.5:8000/"));
        let (port, neighbour) = (url("http://10.0.0.5:8001/"), url("http://10.0.0.6:8000/"));
        assert!(!site.check(&url("http://10.0.0.5:8000/a"), None).unwrap());
        assert!(!site.check(&port, Some(&port)).unwrap());
        assert!(site.check(&port, None).is_err());
        assert!(site.check(&neighbour, Some(&neighbour)).is_err());
    }

    #[test]
    fn a_page_may_lead_to_https_but_to_no_other_host_port_or_scheme() {
        let site = Site::new("s", url("http://a.example/"));
        assert!(site.check(&url("https://A.example:443/x"), None).is_ok());
        for other in
            ["http://a.example:81/", "http://www.a.example/", "ftp://a.example/", "file:///etc/passwd"]
        {
            assert!(matches!(site.check(&url(other), None), Err(Error::NotCovered(_))), "{other}");
        }
    }

    #[test]
    fn only_loopback_and_the_operators_own_servers_go_below_a_second() {
        let delay = Duration::from_millis(10);
        let mut site = Site { delay, ..Site::new("s", url("http://a.example/")) };
        assert_eq!(site.delay_for(&url("http://127.0.0.1:9/")), delay);
        assert_eq!(site.delay_for(&url("http://a.example/")), Duration::from_secs(1));
        site.own_site = true;
        assert_eq!(site.delay_for(&url("http://a.example/")), delay);
        assert_eq!(site.delay_for(&url("http://listed.example/")), Duration::from_secs(1));
    }

    #[test]
    fn schemes_and_ports_of_a_host_share_its_gate() {
        assert_eq!(host_key(&url("https://A.example.:8443/")), host_key(&url("http://a.example/")));
    }
}
