//! Recognises what servers send in place of a page: their front page, a parked domain, or a wall that asks for a login,
//! for consent or for proof of being human.

use tagcube_pages::Content;
use tagcube_posts::link_key;
use tagcube_text::{is_platform, registrable_domain};
use url::Url;

use super::risky::{is_among, segment_names, squeezed};

/// Path segments that do not make an address deep. Neither does a language code.
const FRONT_NAMES: &str = "index default home homepage main mainpage welcome start blog wiki";
/// Parameters that select one page of a site, as do those whose value is a number.
const PAGE_PARAMETERS: &str = "p page pagename title id article post story topic q";
/// The first segments of paths that need a login. Without one, sites often redirect them to their front page.
const ACCOUNT_NAMES: &str = "account accounts admin app console dashboard inbox mail me my profile settings";
/// Parameters in which a login form keeps the page to go back to.
const RETURN_PARAMETERS: &str = "next continue returnto returnurl redirectto";

/// Path segments of services that redirect on purpose, and so may well lead to a front page.
const REDIRECT_NAMES: &str = "r l go out url link links redirect redir click track away";

/// Host labels and path segments of the pages that stand between a visitor and a site.
const WALL_NAMES: &str = "login signin logon wplogin servicelogin auth authwall authorize oauth oauth2 sso saml idp \
    consent collectconsent cookieconsent cookiewall cookieabsent gdpr captcha challenge checkpoint sorry paywall hotspot \
    captive captiveportal";

const DOMAIN_MARKETS: &str = "afternic.com atom.com bodis.com brandbucket.com buydomains.com dan.com domainmarket.com \
    hugedomains.com parkingcrew.net parklogic.com perfectdomain.com sav.com sedo.com sedoparking.com undeveloped.com";

/// A page with more text than this is an article, whatever phrases it has.
const MAX_NOTICE_BYTES: usize = 1000;
/// The limit for walls is lower, because a short post may well end in "Please log in to comment".
const MAX_WALL_BYTES: usize = 400;

const PARKED_PHRASES: &str = "this domain is for sale|this domain may be for sale|this domain name is for sale|\
    this domain name may be for sale|this website is for sale|buy this domain|this domain is parked|this web page is parked|\
    this domain has expired|this domain name has expired|diese domain steht zum verkauf|\
    diese domain kaufen|ce domaine est à vendre|este dominio está en venta|домен продается";

/// Parking services draw their pages with scripts, which these are parts of.
const PARKED_MARKUP: &str =
    "sedoparking.com|parkingcrew.net|window.park =|location.href=\"/lander\"|/adsense/domains/caf.js";

const WALL_PHRASES: &str = "sign in to continue|log in to continue|login to continue|please sign in|please log in|\
    you must be logged in|you must log in|login required|verify you are human|verify that you are human|not a robot|\
    unusual traffic|checking your browser|enable javascript and cookies|accept cookies to continue|before you continue|\
    we value your privacy|captive portal|to access the internet|to connect to the internet|wi-fi login|wifi login|\
    guest wi-fi|guest wifi|hotel wi-fi|hotel wifi";

/// Parts of the pages that bot checks send, some of them with the status 404.
const BOT_CHECK_MARKUP: &str = "<title>just a moment|_cf_chl_opt|captcha-delivery.com|px-captcha|incapsula incident|\
    verify you are human|checking your browser";

/// Whether the addresses are the same page, apart from `https`, `www.`, a final slash, tracking parameters and the fragment.
pub fn is_same_page(a: &Url, b: &Url) -> bool {
    let key = |url: &Url| link_key(&url[..url::Position::AfterQuery], "");
    key(a) == key(b)
}

/// What tells one owner's hosts from another's. Each port of an IP address counts as a site of its own.
pub fn site_of(url: &Url) -> String {
    url.domain().map_or_else(|| tagcube_gate::host_key(url), |name| registrable_domain(name).into())
}

fn has_front_path(url: &Url) -> bool {
    let is_language = |name: &str| {
        let code = name.split(['-', '_']).next().unwrap_or_default();
        matches!(name.len(), 2 | 5) && code.len() == 2 && tagcube_text::language_code(code).is_some()
    };
    segment_names(url).iter().all(|name| is_among(&squeezed(name), FRONT_NAMES) || is_language(name))
}

/// Both this and [`is_deep`] are false for an address that may be either, because a wrong `dead` costs more than a missed one.
fn is_front_page(url: &Url) -> bool {
    let has_route = url.fragment().is_some_and(|fragment| fragment.trim_matches(['/', '!']).contains('/'));
    has_front_path(url) && !has_route && !link_key(&url[..url::Position::AfterQuery], "").contains('?')
}

fn is_deep(url: &Url) -> bool {
    let selects_page = |name: &str, value: &str| {
        is_among(&squeezed(name), PAGE_PARAMETERS)
            || (!name.starts_with("utm_") && value.parse::<u64>().is_ok())
    };
    !has_front_path(url) || url.query_pairs().any(|(name, value)| selects_page(&name, &value))
}

/// Whether the address looks like that of a page which only a signed-in user can see.
pub fn needs_login(url: &Url) -> bool {
    segment_names(url).first().is_some_and(|name| is_among(name, ACCOUNT_NAMES))
}

/// Whether a deep link has been sent to a front page because its own page is gone. On another site, a front page can also be
/// where a short link was meant to lead, or the new home of a project, so only a link that looks like an article counts.
pub fn is_lost_to_front_page(link: &Url, end: &Url) -> bool {
    if !is_deep(link) || !is_front_page(end) {
        return false;
    }
    let (names, new_host) = (segment_names(link), end.host_str().unwrap_or_default());
    let last = names.last().map(|name| squeezed(name)).unwrap_or_default();
    let is_named_by_link = link.host() != end.host()
        && ((last.len() > 2 && squeezed(new_host).contains(&last))
            || link.query().is_some_and(|query| query.contains(registrable_domain(new_host))));
    let is_redirector = names.iter().any(|name| is_among(name, REDIRECT_NAMES));
    let looks_like_article =
        names.len() > 1 || link.path().contains(['.', '-', '_']) || link.query().is_some();
    !is_named_by_link && !is_redirector && (site_of(link) == site_of(end) || looks_like_article)
}

pub fn is_wall_address(url: &Url) -> bool {
    let label = url.domain().and_then(|name| name.split('.').next()).unwrap_or_default();
    let names = segment_names(url);
    // The name must come first or last, so that an article in a site's section on `oauth` is not taken for a wall.
    let ends = [names.last(), names.first().filter(|_| url.query().is_some())];
    is_among(label, WALL_NAMES)
        || ends.into_iter().flatten().any(|name| is_among(&squeezed(name), WALL_NAMES))
        || url.query_pairs().any(|(name, _)| is_among(&squeezed(&name), RETURN_PARAMETERS))
}

pub fn is_domain_market(url: &Url) -> bool {
    is_among(&site_of(url), DOMAIN_MARKETS) || url.host_str() == Some("forsale.godaddy.com")
}

/// Whether the page that came for `link` offers its domain for sale. On a platform, that would be a post about such offers.
pub fn is_parked(link: &Url, content: &Content, html: &[u8]) -> bool {
    let domain = site_of(link);
    let phrases = format!("{PARKED_PHRASES}|{domain} is for sale|{domain} may be for sale");
    content.text.len() <= MAX_NOTICE_BYTES
        && !is_platform(&domain)
        && !is_domain_market(link)
        && (says(content, &phrases)
            || has_markup(html, PARKED_MARKUP)
            || (content.text.is_empty() && has_markup(html, &phrases)))
}

pub fn is_wall(content: &Content) -> bool {
    content.is_stand_in || (content.text.len() <= MAX_WALL_BYTES && says(content, WALL_PHRASES))
}

pub fn is_bot_check(html: &[u8]) -> bool {
    has_markup(html, BOT_CHECK_MARKUP)
}

/// Whether a page is little more than a form that asks for a password.
pub fn asks_for_password(content: &Content, html: &[u8]) -> bool {
    content.text.len() <= MAX_NOTICE_BYTES
        && has_markup(html, "type=\"password\"|type='password'|type=password")
}

fn says(content: &Content, phrases: &str) -> bool {
    let words = format!("{}\n{}", content.title, content.text).to_lowercase();
    phrases.split('|').any(|phrase| words.contains(phrase))
}

fn has_markup(html: &[u8], parts: &str) -> bool {
    let start = String::from_utf8_lossy(&html[..html.len().min(64 << 10)]).to_ascii_lowercase();
    parts.split('|').any(|part| start.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        format!("https://{text}").parse().unwrap()
    }

    #[test]
    fn only_a_deep_link_that_has_lost_its_page_is_lost_to_a_front_page() {
        for (link, end, is_lost) in [
            ("a.example/2009/kilns.html", "a.example/", true),
            ("a.example/about", "www.a.example/en-us/?utm_source=old", true),
            ("a.example/?p=123", "a.example/index.php", true),
            ("old.a.example/kilns", "a.example/", true),
            ("a.example/2009/kilns.html", "buyer.example/", true),
            ("a.example/2009/kilns.html", "a.example/kilns", false),
            ("a.example/2009/kilns.html", "a.example/?p=123", false),
            ("a.example/index.html", "a.example/", false),
            ("a.example/", "b.example/", false),
            ("a.example/?ref=launch", "a.example/", false),
            ("a.example/index.php?lang=en", "a.example/", false),
            ("a.example/wiki/Main_Page", "a.example/", false),
            ("a.example/docs/guide", "a.example/#/docs/guide", false),
            ("a.example/docs/guide", "a.example/#/", true),
            ("a.example/index.php?title=Kilns", "a.example/", true),
            ("a.example/?utm_source=x", "a.example/home", false),
            ("a.example/docs", "docs.a.example/", false),
            ("short.example/x7Yq", "product.example/", false),
            ("host.example/projects/glaze-calc/", "glazecalc.example/", false),
            ("search.example/find?q=https://product.example/", "product.example/", false),
            ("news.example/go/1234", "product.example/", false),
        ] {
            assert_eq!(is_lost_to_front_page(&url(link), &url(end)), is_lost, "{link} to {end}");
        }
    }

    #[test]
    fn walls_are_known_by_their_addresses() {
        let walls = "a.example/login a.example/users/sign_in a.example/wp-login.php?redirect_to=x consent.a.example/m \
            a.example/sorry/index?continue=x a.example/authwall?trk=1 a.example/?next=/settings";
        assert!(walls.split(' ').all(|address| is_wall_address(&url(address))));
        let pages =
            "a.example/ a.example/oauth/introduction a.example/login-forms-done-right blog.a.example/x";
        assert!(!pages.split(' ').any(|address| is_wall_address(&url(address))));
    }

    #[test]
    fn an_article_may_quote_the_words_of_a_notice() {
        let page = |text: String| Content { title: "kilns.example".into(), text, ..Content::default() };
        let link = url("www.kilns.example/wood");
        let padding = "Kilns are fired for days. ".repeat(50);
        assert!(is_parked(&link, &page("This domain is for sale!".into()), b""));
        assert!(is_parked(&link, &page(String::new()), b"<script>window.location.href=\"/lander\"</script>"));
        assert!(!is_parked(&link, &page(format!("This domain is for sale! {padding}")), b""));
        assert!(is_parked(&link, &page("Kilns.example is for sale".into()), b""));
        assert!(!is_parked(&link, &page("Pots.example is for sale".into()), b""));
        assert!(!is_parked(&url("youtube.com/watch?v=1"), &page("Should you buy this domain?".into()), b""));
        assert!(is_wall(&page("Please sign in to continue.".into())));
        assert!(!is_wall(&page(format!("Please sign in to continue. {padding}"))));
    }
}
