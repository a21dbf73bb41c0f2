//! What one request says about a link, taken at face value. [`super::online`] decides whether to believe it.

use std::hash::{DefaultHasher, Hash, Hasher};

use tagcube_gate::{Error, Failure, Redirect, Visit, is_private};
use tagcube_pages::Content;
use url::Url;

use super::online::Answer;
use super::risky::{is_among, reason_to_skip};
use super::substitutes::{
    asks_for_password, is_bot_check, is_domain_market, is_lost_to_front_page, is_parked, is_same_page,
    is_wall, is_wall_address, needs_login, site_of,
};

/// The reason for a link that is not requested because of its host's address.
pub const PRIVATE_HOST: &str = "its host has a private address";

/// The top-level names that exist only within a home or an office.
const LOCAL_NAMES: &str = "lan local home internal intranet corp private localdomain arpa onion";

/// The result of checking one address. Each string is a reason, which contains no address.
#[derive(Clone)]
pub enum Finding {
    Found {
        /// Where its redirects led, if it had any.
        final_url: Option<String>,
        has_moved: bool,
        /// `None` unless it is an HTML page that could be read.
        contents: Option<Box<Contents>>,
    },
    Dead(String),
    /// The host's name does not resolve, or nothing listens there.
    HostGone,
    /// The request timed out or broke, or the host's certificate is not valid.
    NoAnswer,
    Unreachable(String),
    Forbidden(String),
    Skipped(String),
}

#[derive(Clone)]
pub struct Contents {
    pub content: Content,
    /// Only the start of the page arrived.
    pub is_partial: bool,
}

/// The finding for an address that is not requested at all. `is_listed` says whether `[pages] hosts` has it.
pub fn without_request(url: &Url, is_listed: bool) -> Option<Finding> {
    // Away from its own network, such a name would look like a host that is gone.
    let is_local = |name: &str| name.rsplit_once('.').is_none_or(|(_, top)| is_among(top, LOCAL_NAMES));
    match reason_to_skip(url) {
        Some(reason) => Some(Finding::Skipped(reason.into())),
        None if !is_listed && (is_private(url) || url.domain().is_some_and(is_local)) => {
            Some(Finding::Forbidden(PRIVATE_HOST.into()))
        }
        None => None,
    }
}

/// The finding if a redirect of `link` leads to `target`, where that is clear without a request for it.
pub fn of_redirect(link: &Url, target: &Url) -> Option<Finding> {
    if is_domain_market(target) && !is_domain_market(link) {
        Some(Finding::Dead("its domain is parked or for sale".into()))
    } else if is_wall_address(target) && !is_wall_address(link) {
        Some(Finding::Forbidden("it redirects to a login, a consent form or a bot check".into()))
    } else {
        reason_to_skip(target)
            .map(|_| Finding::Skipped("it redirects to a link that may act when opened".into()))
    }
}

/// The finding for a response. `content` is what was extracted from it, if it is an HTML page.
pub fn of_response(link: &Url, visit: &Visit, content: Option<Content>) -> Finding {
    let (end, response) = (&visit.page.url, &visit.page.response);
    let reason = format!("the server answered HTTP {}", response.status);
    let wall =
        || Finding::Forbidden("the server sent a login, a bot check or an error in place of the page".into());
    match response.status {
        200 | 203 | 204 | 206 => {}
        300..=399 => return of_redirect(link, end).unwrap_or(Finding::Unreachable(reason)),
        404 | 410 if is_bot_check(&response.body) => return wall(),
        404 | 410 => return Finding::Dead(reason),
        401..=403 | 451 | 999 => return Finding::Forbidden(reason),
        _ => return Finding::Unreachable(reason),
    }
    let is_lost = is_lost_to_front_page(link, end);
    match &content {
        Some(content) if is_parked(link, content, &response.body) => {
            return Finding::Dead("its domain is parked or for sale".into());
        }
        // Someone may well have bookmarked a login page.
        Some(content) if is_wall(content) && !is_wall_address(link) => return wall(),
        Some(content) if !is_same_page(link, end) && asks_for_password(content, &response.body) => {
            return wall();
        }
        _ if is_lost && needs_login(link) => return wall(),
        _ if is_lost => return Finding::Dead("it redirects to a front page".into()),
        _ => {}
    }
    let new_address = new_address(link, &visit.redirects);
    Finding::Found {
        final_url: new_address.or(visit.redirects.last().map(|redirect| &redirect.to)).map(Url::to_string),
        has_moved: new_address.is_some(),
        contents: content
            .filter(|content| !content.is_stand_in)
            .map(|content| Box::new(Contents { content, is_partial: response.is_partial })),
    }
}

/// Where a link has moved for good, if that is another page. A temporary redirect to another spelling, such as from `http`
/// to `https`, does not hide a permanent one after it.
fn new_address<'a>(link: &'a Url, redirects: &'a [Redirect]) -> Option<&'a Url> {
    let mut address = link;
    for Redirect { to, is_permanent } in redirects {
        if !is_permanent && !is_same_page(address, to) {
            break;
        }
        address = to;
    }
    Some(address).filter(|address| !is_same_page(link, address))
}

/// The finding for a request that failed. `None` if the link should simply be tried later. The error's own message is not used,
/// because it has the address.
pub fn of_error(error: &Error) -> Option<Finding> {
    Some(match error {
        Error::WaitTooLong { .. } | Error::OutOfBudget | Error::State(_) => return None,
        Error::NoRobots(cause) => return of_error(cause),
        Error::Status { status, .. } => {
            Finding::Unreachable(format!("its robots.txt answered HTTP {status}"))
        }
        Error::Forbidden { .. } => Finding::Forbidden("the site's robots.txt forbids it".into()),
        Error::Private(_) => Finding::Forbidden("it redirects to a private address".into()),
        Error::Failed { failure: Failure::PrivateName, .. } => Finding::Forbidden(PRIVATE_HOST.into()),
        Error::NotCovered(_) | Error::Redirects(_) => {
            Finding::Unreachable("its redirects lead nowhere".into())
        }
        Error::NoCertificates => Finding::Unreachable(error.to_string()),
        Error::Failed { failure: Failure::NoHost(_), .. } => Finding::HostGone,
        Error::Failed { .. } => Finding::NoAnswer,
    })
}

/// What a response says about the network.
pub fn answer_of(link: &Url, visit: &Visit, content: Option<&Content>) -> Answer {
    let (end, response, site) = (&visit.page.url, &visit.page.response, site_of(link));
    let (is_elsewhere, is_complete) = (site_of(end) != site, !(300..400).contains(&response.status));
    // A portal may name the address that was asked for.
    let texts = content.iter().flat_map(|content| [&content.title, &content.text]);
    let (host, mut hasher) = (link.host_str().unwrap_or_default(), DefaultHasher::new());
    let words = texts.flat_map(|text| text.split_whitespace()).filter(|word| !word.contains(host));
    (response.status, Vec::from_iter(words)).hash(&mut hasher);
    if link.scheme() == "https" || (end.scheme() == "https" && !is_elsewhere && is_complete) {
        Answer::Authentic
    } else if is_elsewhere {
        // Many domains do lead to the same parking page, so that is no sign of a portal.
        let is_for_sale =
            is_domain_market(end) || content.is_some_and(|content| is_parked(link, content, &response.body));
        (site_of(end), end.path(), is_for_sale.then_some(&site)).hash(&mut hasher);
        let is_temporary = visit.redirects.iter().any(|redirect| !redirect.is_permanent);
        Answer::Redirect { place: hasher.finish(), is_like_portal: is_temporary && is_complete }
    } else if response.status < 300 && !content.is_some_and(is_wall) {
        Answer::Page(hasher.finish())
    } else {
        Answer::Refusal(hasher.finish())
    }
}

#[cfg(test)]
mod tests {
    use tagcube_gate::{Page, Response};

    use super::*;

    /// The finding for `http://a.example/2009/kilns`, in a word or two, after these redirects.
    fn find(redirects: &[(u16, &str)], status: u16, html: &str) -> String {
        let link: Url = "http://a.example/2009/kilns".parse().unwrap();
        let redirects = Vec::from_iter(
            redirects
                .iter()
                .map(|(status, to)| Redirect { to: link.join(to).unwrap(), is_permanent: *status == 301 }),
        );
        let url = redirects.last().map_or(&link, |last| &last.to).clone();
        let content = (status == 200).then(|| tagcube_pages::extract(html.as_bytes(), None, &url));
        let visit = Visit::new(Page { url, response: Response::new(status, html) }, redirects);
        match of_response(&link, &visit, content) {
            Finding::Found { has_moved: true, final_url, .. } => format!("moved {}", final_url.unwrap()),
            Finding::Found { .. } => "ok".into(),
            Finding::Dead(_) => "dead".into(),
            Finding::Forbidden(_) => "forbidden".into(),
            Finding::Skipped(_) => "skipped".into(),
            Finding::Unreachable(_) | Finding::HostGone | Finding::NoAnswer => "unreachable".into(),
        }
    }

    const ARTICLE: &str = "<title>Wood kilns</title><p>A wood kiln is fired for three days.";

    #[test]
    fn of_all_statuses_only_404_and_410_are_dead() {
        assert_eq!(
            Vec::from_iter((100..1000).filter(|status| find(&[], *status, ARTICLE) == "dead")),
            [404, 410]
        );
        assert_eq!(
            [403, 429, 503].map(|status| find(&[], status, "")),
            ["forbidden", "unreachable", "unreachable"]
        );
        assert_eq!(find(&[], 404, "<title>Just a moment...</title>"), "forbidden");
    }

    #[test]
    fn only_a_permanent_redirect_to_another_page_is_a_move() {
        for (redirects, expected) in [
            (&[(301, "https://www.a.example/2009/kilns/?utm_source=x#top")][..], "ok"),
            (&[(302, "/kilns")], "ok"),
            (&[(302, "/kilns"), (301, "/pottery/kilns")], "ok"),
            (&[(301, "/kilns")], "moved http://a.example/kilns"),
            (
                &[(302, "https://a.example/2009/kilns"), (301, "https://b.example/k")],
                "moved https://b.example/k",
            ),
            (&[(301, "/kilns"), (302, "/kilns?lang=en")], "moved http://a.example/kilns"),
            (&[(302, "/")], "dead"),
        ] {
            assert_eq!(find(redirects, 200, ARTICLE), expected, "{redirects:?}");
        }
    }

    #[test]
    fn a_wall_is_never_dead_even_on_a_front_page() {
        for html in [
            "<title>Just a moment...</title>",
            "<p>Please log in.",
            "<title>Acme</title><input type=password>",
        ] {
            assert_eq!(find(&[(302, "/")], 200, html), "forbidden", "{html}");
        }
        assert_eq!(find(&[(302, "/")], 403, ""), "forbidden");
        assert_eq!(find(&[(302, "/login?next=/2009/kilns")], 302, ""), "forbidden");
        assert_eq!(find(&[(302, "/unsubscribe")], 302, ""), "skipped");
    }

    #[test]
    fn a_parked_domain_is_dead() {
        assert_eq!(
            find(&[(302, "https://www.hugedomains.com/domain_profile.cfm?d=a.example")], 302, ""),
            "dead"
        );
        assert_eq!(find(&[], 200, "<title>a.example</title><h1>This domain is for sale</h1>"), "dead");
    }

    #[test]
    fn local_names_are_not_looked_up_unless_they_are_listed() {
        for host in ["nas", "nas.lan", "printer.local", "192.168.0.1", "localhost:81"] {
            let url = format!("http://{host}/x").parse().unwrap();
            assert!(
                without_request(&url, false).is_some() && without_request(&url, true).is_none(),
                "{host}"
            );
        }
        assert!(without_request(&"http://lan.example/".parse().unwrap(), false).is_none());
    }
}
