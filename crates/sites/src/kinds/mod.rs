//! The kinds of site, one in each file.

use crate::kind::SiteKind;

mod atproto;
mod bibsonomy;
mod feed;
mod hackernews;
mod hatena;
mod html;
mod hypothesis;
mod linkding;
mod pinboard;
mod shaarli;

/// Every kind. The first is the default of `init`.
pub const KINDS: &[&dyn SiteKind] = &[
    &html::Html,
    &feed::Feed,
    &hackernews::HackerNews,
    &hypothesis::Hypothesis,
    &atproto::Atproto,
    &hatena::Hatena,
    &bibsonomy::Bibsonomy,
    &pinboard::Pinboard,
    &shaarli::Shaarli,
    &linkding::Linkding,
];

/// Looks up a kind by its name in the config. The error lists the valid names.
pub fn kind_named(name: &str) -> Result<&'static dyn SiteKind, String> {
    KINDS.iter().copied().find(|kind| kind.spec().name == name).ok_or_else(|| {
        let names: Vec<String> = KINDS.iter().map(|kind| format!("`{}`", kind.spec().name)).collect();
        format!("unknown kind `{name}`, expected one of {}", names.join(", "))
    })
}
