//! Identifies the server of an address, and tells public addresses from private ones.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

/// Whether two addresses have the same host and port. http and https on their default ports count as the same.
pub(crate) fn is_same_server(a: &Url, b: &Url) -> bool {
    matches!(b.scheme(), "http" | "https") && a.host() == b.host() && a.port() == b.port()
}

/// Whether `url` is on `server`. A server without a port stands for every port of its host.
pub fn stands_for(server: &Url, url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && server.host() == url.host()
        && server.port().is_none_or(|port| Some(port) == url.port_or_known_default())
}

/// The key of a host's rate limit. All ports of a host share one, since they share a machine. On loopback each
/// port has its own, because each is a different program of the operator's.
pub fn host_key(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    match url.port() {
        Some(port) if is_loopback(url) => format!("{host}:{port}"),
        _ => host.to_owned(),
    }
}

/// Whether the host is `localhost` or a loopback IP address. Names are not resolved.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// Whether the host is `localhost` or an IP address outside the public internet. Other names are checked later,
/// when they are resolved.
pub fn is_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => !is_public(address.into()),
        Some(Host::Ipv6(address)) => !is_public(address.into()),
        _ => is_loopback(url),
    }
}

pub(crate) fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // The ranges for "this network", carrier-grade NAT, protocol assignments and benchmarks, then multicast and
    // everything above it.
    let is_reserved = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
    );
    !(is_reserved || address.is_private() || address.is_loopback() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4((u32::from(high) << 16 | u32::from(low)).into())
        }
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
