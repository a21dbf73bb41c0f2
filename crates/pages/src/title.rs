//! Chooses a page's title, and recognises titles that say nothing about the page.

use dom_query::Document;
use tagcube_posts::markup::unescape;

use crate::plain::{one_line, text_of};

/// What stands between a headline and the name of its site.
const SEPARATORS: [char; 9] = ['|', '｜', '-', '–', '—', '·', '•', '»', '«'];

/// What editors and frameworks put in a page whose author gave no title.
#[rustfmt::skip]
const PLACEHOLDERS: [&str; 15] = [
    "untitled", "untitled document", "untitled page", "no title", "title", "document", "new page", "new page 1", "index",
    "home", "home page", "react app", "loading", "undefined", "null",
];

/// The titles of bot checks, consent and login forms, and error pages, which servers also send with the status 200.
#[rustfmt::skip]
const STAND_INS: [&str; 44] = [
    "just a moment", "one moment please", "please wait", "attention required", "checking your browser",
    "checking your browser before accessing", "ddos guard", "making sure you re not a bot", "are you a robot",
    "are you a human", "robot check", "robot or human", "bot verification", "human verification", "captcha",
    "verifying you are human", "verify you are human", "security check", "vercel security checkpoint",
    "client challenge", "pardon our interruption", "request rejected", "access denied",
    "access to this page has been denied", "blocked", "forbidden", "too many requests", "javascript is not available",
    "javascript is required", "before you continue", "before you continue to youtube", "redirecting", "sign in",
    "log in", "login", "error", "not found", "page not found", "file not found", "site not found",
    "service unavailable", "account suspended", "welcome to nginx", "it works",
];

/// A page with more text than this is an article, even if it is called "Access Denied".
const MAX_STAND_IN_BYTES: usize = 1500;

/// The `<title>`, without the site's name if the page also gives its headline alone.
pub fn of(document: &Document) -> String {
    // Many publishing systems escape a title twice.
    let clean = |text: &str| Some(one_line(&unescape(text).0)).filter(|title| says_something(title));
    let element = |selector| clean(&text_of(document.select_single(selector).nodes().first()?));
    let meta = |selector| clean(&document.select_single(selector).attr("content")?);
    let heading = element("h1");
    let declared = [
        meta("meta[property='og:title'], meta[name='og:title']"),
        meta("meta[name='twitter:title'], meta[property='twitter:title']"),
    ];
    let mut headlines = declared.iter().flatten().chain(&heading).cloned();
    let Some(title) = element("title:not(svg *)") else { return headlines.next().unwrap_or_default() };
    let site = meta("meta[property='og:site_name']");
    if site.as_ref() == Some(&title) {
        return headlines.find(|headline| *headline != title).unwrap_or(title);
    }
    // Some sites give their own name as every page's headline. So a part of the title is used only if the rest is known
    // to be the site's name, or if it is a declared headline that comes first and is the longer part.
    let is_main_part = |headline: &String| {
        let (is_first, rest) = match title.strip_prefix(headline) {
            Some(rest) => (true, rest.trim_start().strip_prefix(SEPARATORS)),
            None => (
                false,
                title.strip_suffix(headline).and_then(|rest| rest.trim_end().strip_suffix(SEPARATORS)),
            ),
        };
        rest.is_some_and(|rest| match &site {
            Some(site) if site == headline => false,
            Some(site) if site == rest.trim() => true,
            _ => {
                is_first && headline.len() > rest.len() && declared.iter().flatten().any(|it| it == headline)
            }
        })
    };
    headlines.find(is_main_part).unwrap_or(title)
}

/// Whether a page with this title and text was sent in place of the one that was asked for.
pub fn is_of_stand_in(title: &str, text: &str) -> bool {
    let is_stand_in = |part: &str| {
        let words = lower_case_words(part);
        let is_status =
            |word: &&str| matches!(*word, "401" | "403" | "404" | "410" | "429" | "500" | "502" | "503");
        let rest = Vec::from_iter(words.split(' ').filter(|word| !is_status(word)));
        rest.is_empty() || STAND_INS.contains(&rest.join(" ").as_str())
    };
    // The site's name may come before or after.
    let mut parts = title.split(['|', '–', '—', '·']).flat_map(|part| part.split(" - "));
    text.len() <= MAX_STAND_IN_BYTES && parts.any(is_stand_in)
}

fn says_something(title: &str) -> bool {
    let is_template = title.starts_with("{{") && title.ends_with("}}");
    !title.is_empty() && !is_template && !PLACEHOLDERS.contains(&lower_case_words(title).as_str())
}

fn lower_case_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}
