//! The transport that uses the real network.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use percent_encoding::{CONTROLS, percent_encode};
use reqwest::Client;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::http::{BODY_LIMIT, Failure, Request, Response, Secret, Transport};
use crate::lock::locked;
use crate::server::{is_loopback, is_public};

#[derive(Default)]
pub struct Network {
    /// One client for each combination of (is loopback, is https, is for public addresses only). One person may be
    /// allowed to reach a host that another is not.
    clients: Mutex<HashMap<(bool, bool, bool), Client>>,
    resolver: Resolver,
}

/// A DNS resolver that refuses private addresses for some hosts. It checks the same addresses that are then
/// connected to, which prevents DNS rebinding.
#[derive(Clone, Default)]
struct Resolver {
    public_only: Arc<Mutex<HashSet<String>>>,
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let public_only = locked(&self.public_only).contains(name.as_str());
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await;
            let addresses = Vec::from_iter(found.map_err(|error| Failure::NoHost(error.to_string()))?);
            check_public(&addresses, public_only)?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

fn check_public(addresses: &[SocketAddr], public_only: bool) -> Result<(), Failure> {
    if public_only && !addresses.iter().all(|address| is_public(address.ip())) {
        return Err(Failure::PrivateName);
    }
    Ok(())
}

impl Network {
    fn client(&self, Request { url, public_only, .. }: &Request) -> Result<Client, Failure> {
        let route @ (is_local, is_secure, _) = (is_loopback(url), url.scheme() == "https", *public_only);
        if let Some(client) = locked(&self.clients).get(&route) {
            return Ok(client.clone());
        }
        let builder = || {
            let builder = Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                // An idle connection would hold one of the server's slots all through the delay.
                .pool_max_idle_per_host(0)
                .dns_resolver(if *public_only { self.resolver.clone() } else { Resolver::default() });
            // Through a proxy, a loopback address would reach the proxy's machine and not ours.
            if is_local { builder.no_proxy() } else { builder }
        };
        // Loading the system's certificates is the only step that can fail, and plain http does not need them.
        let client = match builder().build() {
            Err(_) if !is_secure => builder().tls_certs_only([]).build(),
            built => built,
        };
        let client = client.map_err(|_| Failure::NoCertificates)?;
        locked(&self.clients).insert(route, client.clone());
        Ok(client)
    }

    async fn exchange(&self, request: &Request) -> Result<Response, Failure> {
        if request.public_only {
            locked(&self.resolver.public_only).extend(request.url.host_str().map(str::to_owned));
        }
        let (client, mut url) = (self.client(request)?, request.url.clone());
        let secret = request.login.as_ref().map(|login| &login.secret);
        if let Some(Secret::Parameter(name, value)) = secret {
            url.query_pairs_mut().append_pair(name, value);
        }
        let mut builder = match &request.body {
            None => client.get(url),
            Some((method, json)) => client
                .request(method.clone(), url)
                .header("Content-Type", "application/json")
                .body(json.clone()),
        };
        builder = match secret {
            Some(Secret::Basic(user, key)) => builder.basic_auth(user, Some(key)),
            Some(Secret::Header(value)) => builder.header("Authorization", value),
            Some(Secret::Parameter(..)) | None => builder,
        };
        // We decompress the body ourselves, because reqwest would hide whether it had a stated length.
        builder = builder.timeout(request.timeout).header("Accept-Encoding", "gzip");
        for (name, value) in &request.headers {
            builder = builder.header(*name, value);
        }
        let mut incoming = builder.send().await.map_err(why_no_response)?;

        let mut response = Response::new(incoming.status().as_u16(), Vec::new());
        for (name, value) in incoming.headers() {
            // An address is a sequence of bytes in any encoding, and browsers request it as it was sent.
            let value: Cow<str> = match name.as_str() {
                "location" => percent_encode(value.as_bytes(), CONTROLS).into(),
                _ => String::from_utf8_lossy(value.as_bytes()),
            };
            response = response.with(name.as_str(), &value);
        }
        response.is_open_ended =
            incoming.content_length().is_none() && !response.has_header("transfer-encoding", "chunked");
        if !request.is_any_type_read && request.html_limit.is_some() && !response.may_be_html() {
            return Ok(response);
        }
        let limit = request.html_limit.unwrap_or(BODY_LIMIT);
        let read = read_body(&mut incoming, request, limit, &mut response.body).await;
        match read.and(response.decompress(limit)) {
            Ok(()) => {}
            Err(_) if request.html_limit.is_some() => response.is_partial = true,
            Err(failure) if response.status < 300 => return Err(failure),
            // The status and Retry-After of an error response still count if its body is broken.
            Err(_) => response.body.clear(),
        }
        Ok(response)
    }
}

impl Transport for Network {
    fn send<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, Failure>> {
        Box::pin(self.exchange(request))
    }
}

/// After a failure, `body` has what had arrived.
async fn read_body(
    incoming: &mut reqwest::Response,
    request: &Request,
    limit: usize,
    body: &mut Vec<u8>,
) -> Result<(), Failure> {
    let failure = |error: reqwest::Error| {
        if error.is_timeout() {
            Failure::Endless(request.timeout)
        } else {
            Failure::CutOff(root_cause(error))
        }
    };
    if request.html_limit.is_none() && incoming.content_length().is_some_and(|length| length > limit as u64) {
        return Err(Failure::TooLarge);
    }
    while let Some(chunk) = incoming.chunk().await.map_err(failure)? {
        let room = limit - body.len();
        body.extend_from_slice(&chunk[..chunk.len().min(room)]);
        if chunk.len() > room {
            return Err(Failure::TooLarge);
        }
    }
    Ok(())
}

fn why_no_response(error: reqwest::Error) -> Failure {
    let causes = || std::iter::successors(error.source(), |&cause| cause.source());
    if let Some(from_resolver) = causes().find_map(|cause| cause.downcast_ref::<Failure>()) {
        return from_resolver.clone();
    }
    let mut kinds = causes().filter_map(|cause| cause.downcast_ref().map(io::Error::kind));
    match kinds.any(|kind| matches!(kind, ErrorKind::ConnectionRefused | ErrorKind::HostUnreachable)) {
        true => Failure::NoHost(root_cause(error)),
        false => Failure::NoResponse(root_cause(error)),
    }
}

/// The innermost error's message. The outer errors only say "error sending request" and give the address, which
/// may contain a token.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut error: &dyn Error = &error;
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_strangers_name_that_resolves_to_a_private_address_is_not_connected_to() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://localhost:{}/robots.txt", listener.local_addr().unwrap().port());
        let request = Request { public_only: true, ..Request::get(url.parse().unwrap()) };
        let network = Network::default();
        let failure = network.send(&request).await.unwrap_err();
        assert_eq!(failure, Failure::PrivateName);
        assert!(listener.accept().is_err());

        // The refusal does not carry over to someone who may reach that host, nor their permission to a stranger.
        let timeout = std::time::Duration::from_millis(500);
        let trusted = Request { timeout, ..Request::get(request.url.clone()) };
        assert!(!network.send(&trusted).await.unwrap_err().to_string().contains("private address"));
        assert!(network.send(&request).await.unwrap_err().to_string().contains("private address"));
    }

    #[test]
    fn one_private_address_among_a_listed_names_addresses_refuses_it() {
        let addresses = ["203.0.113.7:0", "192.168.0.1:0"].map(|address| address.parse().unwrap());
        assert!(check_public(&addresses, true).is_err());
        assert!(check_public(&addresses[..1], true).is_ok());
        assert!(check_public(&addresses, false).is_ok());
    }
}
