//! Detects a redirect that leaves a user's own pages. Sites redirect a closed account to the front page, and a
//! merged account to another user.

use tagcube_gate::decode;
use tagcube_sites::Person;
use url::{Position, Url};

/// Whether a request for `person`'s page, which was redirected from `requested` to `reached`, may have ended on
/// someone else's page. For kinds where each user has an address, `name_at` gives the user name of an address.
/// `is_user` says whether a name belongs to another known user.
pub fn is_someone_elses<E>(
    name_at: impl Fn(&Url) -> Result<Option<String>, E>,
    person: &Person,
    requested: &Url,
    reached: &Url,
    is_user: impl Fn(&str) -> Result<bool, E>,
) -> Result<bool, E> {
    let is_theirs = |name: &String| name.eq_ignore_ascii_case(&person.name);
    if requested[Position::BeforeHost..Position::AfterQuery]
        == reached[Position::BeforeHost..Position::AfterQuery]
    {
        return Ok(false);
    }
    // A user's own server may move to any address, except that of another user.
    if person.address.is_some() {
        return name_at(reached)?.filter(|name| !is_theirs(name)).map_or(Ok(false), |name| is_user(&name));
    }
    // A name in the query does not count if it was requested in the path: `/bob?from=alice` is Bob's page.
    let in_path = words(requested.path()).iter().any(is_theirs);
    let mut words = words(if in_path { reached.path() } else { &reached[Position::BeforePath..] });
    let is_numbered = words.last().is_some_and(|last| in_path && last.parse::<u64>().is_ok());
    let subdomain = reached
        .domain()
        .and_then(|host| host.split('.').next())
        .filter(|_| requested.host() != reached.host());
    words.extend(subdomain.map(str::to_owned));
    if words.iter().any(is_theirs) {
        return Ok(false);
    }
    for word in &words {
        if is_user(word)? {
            return Ok(true);
        }
    }
    // An address that ends in an account number, or is on another server, may still be the user's, so it is
    // accepted. A front page is never accepted.
    let is_same_server = (requested.host(), requested.port()) == (reached.host(), reached.port());
    Ok(!is_numbered && (is_same_server || &reached[Position::BeforePath..Position::AfterQuery] == "/"))
}

/// The parts of an address that could be a name.
fn words(address: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in address.split(['/', '?', '&', '=', ':', '@']).filter(|word| !word.is_empty()).map(decode) {
        let bare =
            [".html", ".php", ".rss", ".atom", ".xml", ".json"].iter().find_map(|end| word.strip_suffix(end));
        words.extend(bare.or(word.strip_prefix('~')).map(str::to_owned));
        words.push(word);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shaarli() -> &'static dyn tagcube_sites::SiteKind {
        tagcube_sites::kind_named("shaarli").unwrap()
    }

    fn leaves(person: &Person, requested: &str, reached: &str) -> bool {
        let requested: Url = format!("http://a.example{requested}").parse().unwrap();
        let is_user = |name: &str| Ok::<_, ()>(["bob", "a.example/bob"].contains(&name));
        let name_at = |url: &Url| Ok(shaarli().person_at(url.as_str()).map(|person| person.name));
        is_someone_elses(name_at, person, &requested, &requested.join(reached).unwrap(), is_user).unwrap()
    }

    #[test]
    fn a_page_stays_theirs_while_its_address_names_them() {
        let ada = Person::named("ada");
        for own in
            ["/Ada/", "/people/ada.html", "/~ada", "https://ada.a.example/", "/users/17", "//b.example/p"]
        {
            assert!(!leaves(&ada, "/ada?n=9", own), "{own}");
        }
        for other in ["/bob", "/eve?n=9", "/", "/eve?from=ada", "/ada-2", "/ada.smith", "//b.example/u/bob"] {
            assert!(leaves(&ada, "/ada?n=9", other), "{other}");
        }
        assert!(leaves(&ada, "/ada?n=9", "//www.a.example/"));
        assert!(!leaves(&ada, "/api?user=ada", "/api/?user=ada"));
        assert!(leaves(&ada, "/api?user=ada", "/api?user=eve&page=2"));
    }

    #[test]
    fn an_instance_may_move_but_not_onto_another() {
        let ada = shaarli().person_at("http://a.example/ada").unwrap();
        assert!(!leaves(&ada, "/ada/feed/atom", "/links/feed/atom"));
        assert!(leaves(&ada, "/ada/feed/atom", "/bob/feed/atom"));
    }
}
