//! Recognises addresses that may do something when they are opened, such as unsubscribing or using up a one-time token.
//!
//! Skipping a harmless page costs its title, while opening a harmful one cannot be undone, so doubtful addresses are
//! skipped. But an article that is only about such an action, such as `/how-to-unsubscribe-from-everything`, is not.

use url::Url;

/// A path segment, a host's first label or a parameter that has one of these as its first or last words is an action.
const ACTIONS: &str = "unsubscribe unsub optout logout signout logoff signoff resetpassword passwordreset magiclink \
    verifyemail emailverify confirmemail emailconfirm confirmsubscription deleteaccount oneclick addtocart userlogout \
    abmelden abmeldung abbestellen austragen afmelden uitschrijven desabonner desabonnement desinscription deconnexion \
    darsedebaja disiscriviti";

/// These also name many ordinary pages, so they count only as a whole segment, and only in the ways that
/// [`has_acting_path`] describes.
const VERBS: &str = "confirm confirmation verify verification activate activation validate reset recover unlock delete \
    remove cancel approve reject accept decline invite invitation invitations rsvp subscribe vote upvote redeem claim \
    magic callback auth login signin token add";

/// Of the [`VERBS`], these are skipped even when nothing says what to act on, unless they are deep in a site's pages.
const BARE_VERBS: &str = "confirm verify activate reset delete cancel respond";

/// Parameters whose names end with one of these hold a secret.
const SECRET_ENDINGS: &str = "token apikey accesskey authkey secretkey resetkey secret password passwd nonce signature \
    sessionid sessid authcode confirmationcode verificationcode activationcode activationkey";
const SECRET_NAMES: &str = "auth otp jwt pwd pass sig ticket tok";
/// These hold a secret only if the value looks like one.
const MAYBE_SECRET_NAMES: &str = "key code";

/// Parameters whose values name what to do.
const ACTION_NAMES: &str = "action act do op cmd mode task";

/// Sites whose pages are destroyed by being read.
const ONE_TIME_SITES: &str =
    "onetimesecret.com privnote.com pwpush.com 1ty.me file.io yopass.se burnernote.com";

/// The paths of the links in mailings. Opening one reports a click, and it may be the link that unsubscribes.
const MAIL_TRACKERS: [&str; 4] = ["/track/click", "/ls/click", "/wf/click", "/cl0/"];

/// Why an address must not be opened, if it must not.
pub fn reason_to_skip(url: &Url) -> Option<&'static str> {
    let (host, path) = (url.host_str().unwrap_or_default(), url.path().to_ascii_lowercase());
    if !url.username().is_empty() || url.password().is_some() {
        Some("its address has a user name or a password")
    } else if has_secret_parameter(url) || path.contains(";jsessionid=") {
        Some("its address has a token or a key")
    } else if path != "/" && is_among(tagcube_text::registrable_domain(host), ONE_TIME_SITES) {
        Some("it can be opened only once")
    } else if MAIL_TRACKERS.iter().any(|start| path.starts_with(start)) {
        Some("it is a tracked link from a mailing")
    } else if host.split('.').take(1).any(names_action) || has_acting_path(url) || has_acting_parameter(url) {
        Some("opening it may unsubscribe, log out, confirm or delete something")
    } else {
        None
    }
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The segments of a path in lower case, each without its file extension.
pub fn segment_names(url: &Url) -> Vec<String> {
    let segments = url.path().split('/').filter(|segment| !segment.is_empty());
    segments
        .map(|segment| segment.split(['.', ';']).next().unwrap_or_default().to_ascii_lowercase())
        .collect()
}

/// The text in lower case, without its punctuation, so that `Log-Out` equals `logout`.
pub fn squeezed(text: &str) -> String {
    text.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

/// A name of more than three words is the title of an article.
fn names_action(name: &str) -> bool {
    let words =
        Vec::from_iter(name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()));
    let is_action = |words: &[&str]| is_among(&words.concat().to_ascii_lowercase(), ACTIONS);
    words.len() <= 3
        && ((1..=words.len()).any(|at| is_action(&words[..at]) || is_action(&words[at - 1..]))
            || (words.len() == 1 && name.to_ascii_lowercase().contains("unsubscribe")))
}

fn has_acting_path(url: &Url) -> bool {
    let (names, raw) =
        (segment_names(url), Vec::from_iter(url.path().split('/').filter(|it| !it.is_empty())));
    let has_argument = url.query_pairs().any(|(name, _)| !name.starts_with("utm_"));
    let is_number = |name: &String| name.bytes().all(|byte| byte.is_ascii_digit());
    names.iter().enumerate().any(|(at, name)| {
        let is_last = at + 1 == names.len();
        // As in `/confirm/8f3a…`, `/posts/12/delete` and `/confirm?id=12`.
        let has_object = raw[at + 1..].iter().any(|later| looks_random(later))
            || names[at + 1..].last().is_some_and(is_number)
            || (is_last
                && (has_argument || at.checked_sub(1).is_some_and(|before| is_number(&names[before]))));
        let is_bare = is_last && at < 2 && is_among(name, BARE_VERBS);
        names_action(name) || is_bare || (has_object && is_among(&squeezed(name), VERBS))
    })
}

fn has_acting_parameter(url: &Url) -> bool {
    url.query_pairs().any(|(name, value)| {
        let is_action = |word: &str| names_action(word) || is_among(&squeezed(word), BARE_VERBS);
        is_action(&name)
            || (is_among(&squeezed(&name), ACTION_NAMES) && is_action(&value))
            || value.strip_prefix("Special:").is_some_and(names_action)
    })
}

fn has_secret_parameter(url: &Url) -> bool {
    url.query_pairs().filter(|(_, value)| !value.is_empty()).any(|(name, value)| {
        let name = squeezed(&name);
        SECRET_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
            || is_among(&name, SECRET_NAMES)
            || (is_among(&name, MAYBE_SECRET_NAMES) && looks_random(&value))
    })
}

/// Whether text has a long run of letters and digits mixed, as a token has and a title has not.
fn looks_random(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= 20 || (run.len() >= 6 && (2..run.len()).contains(&digits))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_skipped(address: &str) -> bool {
        let address =
            if address.starts_with('/') { format!("https://a.example{address}") } else { address.into() };
        reason_to_skip(&address.parse().unwrap()).is_some()
    }

    #[test]
    fn links_that_would_act_are_skipped() {
        let links = "/unsubscribe /u/UnSubscribe.aspx?id=4 /email/opt-out/ /list_unsubscribe/77 /MailUnsubscribe \
            /?unsubscribe=1 https://unsubscribe.a.example/x /logout /users/sign_out /wp-login.php?action=logout \
            /account/confirm /confirm/8f3a9c01 /subscribe/confirm?u=1&id=2 /verify-email/x /users/activate/1234 \
            /reset-password/abc /password/reset/Zm9vYmFyYmF6cXV4cXV1eA /posts/12/delete /index.php?do=delete&id=3 \
            /invite/aB3dE9fG /vote?id=1&how=up /auth/callback?code=x /login?t=4f9a8b7c /magic-link/x /?add-to-cart=12 \
            /doc?token=x /doc?access_token=x /f?X-Amz-Signature=ab /p?api_key=1 /p?key=9f8e7d6c5b /p?otp=123456 \
            /page;jsessionid=AB12 /event?action=RESPOND&rst=1 /cart/add?id=3 /index.php?title=Special:UserLogout \
            /newsletter/abmelden?id=7 https://ann:secret@a.example/ https://ann@a.example/ \
            https://eu.onetimesecret.com/secret/abc https://us1.list-manage.com/track/click?u=1";
        for link in links.split(' ') {
            assert!(is_skipped(link), "{link}");
        }
    }

    #[test]
    fn pages_that_are_only_about_such_actions_are_read() {
        let links = "/ /blog/how-to-unsubscribe-from-everything /2019/why-logout-is-hard.html /blog-outline /catalog-outlet \
            /docs/Web/API/Window/confirm /docs/git-reset /questions/927358/how-to-delete-a-branch /auth/overview \
            /docs/auth/oauth2 /login /subscribe?utm_source=x /search?q=unsubscribe /watch?v=dQw4w9WgXcQ /p?key=colour \
            /p?code=US /p?token= /wiki/Access_token /w/index.php?title=Kiln&action=history /magic/card-tricks \
            /p/a-title-3f9a8b7c6d5e /docs/Web/API/Set/add https://privnote.com/";
        for link in links.split(' ') {
            assert!(!is_skipped(link), "{link}");
        }
    }
}
