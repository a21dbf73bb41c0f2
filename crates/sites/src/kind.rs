//! What a kind of site has to say about itself.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tagcube_gate::Gate;
use url::Url;

use crate::document::{Document, LayoutError, PageError};
use crate::markup::html::Css;
use crate::pages::{Listing, Person, PostPage};

/// The software that a site runs.
pub trait SiteKind: Sync {
    /// All that needs no code.
    fn spec(&self) -> Spec;

    /// Reads any of the pages that name people.
    fn read_listing(&self, page: &Document, settings: &Settings) -> Result<Listing, LayoutError>;

    /// Reads a page of one user's posts. A page that is not understood must be an error and never an empty
    /// one, which would withdraw them all; a record that is not understood is left out alone.
    fn read_posts(&self, page: &Document, settings: &Settings) -> Result<PostPage, LayoutError>;

    /// Where a crawl starts. The error says what the config lacks.
    fn start(&self, settings: &Settings) -> Result<Start, String> {
        let Spec { name, home, .. } = self.spec();
        let url = settings.url.clone().or_else(|| home?.parse().ok());
        let base = url.ok_or_else(|| format!("kind `{name}` needs `url`, the site's address"))?;
        let people = settings.users.iter().map(|name| Person::named(name)).collect();
        Ok(Start { covers: vec![base.clone()], base, people, directories: Vec::new() })
    }

    /// With [`Spec::has_own_servers`], the user whose page is at this address.
    fn person_at(&self, _address: &str) -> Option<Person> {
        None
    }

    /// Where a user's posts are, if that takes asking. `is_named` says that the config has them.
    fn locate<'a>(
        &'a self,
        _gate: &'a Gate,
        _name: &'a str,
        _is_named: bool,
        _settings: &'a Settings,
    ) -> Option<BoxFuture<'a, Result<Located, PageError>>> {
        None
    }

    /// Whether a name with this character may be asked for. Servers decode `%2F` before they route, so a name
    /// with a slash would be some other page.
    fn allows_in_name(&self, c: char) -> bool {
        !c.is_control() && !matches!(c, '/' | '\\' | '\u{fffe}' | '\u{ffff}')
    }
}

/// What came of looking for a user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Located {
    /// Their posts are in these lists, which may be none.
    At {
        /// The first page of each.
        lists: Vec<Url>,
        /// What they are called now, if not by the name that was asked for.
        shown_as: Option<String>,
    },
    /// The name stands for this one, which does not change.
    Alias(String),
    /// They have asked not to be read or used so, in these words.
    OptedOut(&'static str),
    /// There is no such user, or no longer.
    Gone,
}

/// The facts about a kind of site. Each page is a path under the site's address, or a whole address.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spec {
    /// In a config and in a profile.
    pub name: &'static str,
    /// Where it is, if there is only one such site.
    pub home: Option<&'static str>,
    /// The pages of an ordinary harvest.
    pub listings: &'static [&'static str],
    /// Whether those start with the oldest entries, so that a harvest must go on where the last one stopped.
    pub lists_oldest_first: bool,
    /// The page of those who used `{tag}`.
    pub tag_listing: Option<&'static str>,
    /// The page of those who saved `{link}`, or the link whose hash is `{md5}`.
    pub link_listing: Option<&'static str>,
    /// The first page of `{user}`. It is empty where that is their own address, or has to be located.
    pub profile: &'static str,
    /// Where else that may be on a user's own server. They are gone only if these are missing too.
    pub other_profiles: &'static [&'static str],
    /// A listing of all users, for a site that cannot be asked whether it has one of them.
    pub member_list: Option<&'static str>,
    /// How much of a history it shows.
    pub coverage: Coverage,
    /// Whether each user has a server of their own, and is named by its address.
    pub has_own_servers: bool,
    /// Whether the path or query of a user's address may be a secret. [`SiteKind::person_at`] then names only the host,
    /// and the harvester adds a code that tells apart the users on one host.
    pub has_secret_addresses: bool,
    /// Whether users may be, or move to, any public server.
    pub is_federated: bool,
    /// Whether its pages go on from a cursor, so that no change can move a post from one to another. Several
    /// records may then be of one link, and are merged.
    pub has_cursors: bool,
    /// Whether a reader can use it with no account, no address and no terms against it.
    pub is_open: bool,
    /// When to look for a user's new posts, if not after the usual time.
    pub refresh_after: Option<Duration>,
    /// Whether `ADA` is known to be `ada`. Elsewhere only their posts can show it.
    pub ignores_case: bool,
    /// If it needs a login, the usual environment variables of the name and the key.
    pub login: Option<[&'static str; 2]>,
    /// The time between requests, if not the usual one.
    pub delay: Option<Duration>,
    /// The time limit of one, if not the usual one.
    pub timeout: Option<Duration>,
    /// Whether it takes the key `directory`.
    pub has_directory: bool,
    /// Whether it takes the key `plc_url`.
    pub has_plc: bool,
    /// Whether it takes a table of CSS selectors.
    pub has_selectors: bool,
    /// The `[[source]]` that `init` writes, with the site's terms and what it needs.
    pub template: &'static str,
}

/// How much of a user's history a site shows, and at what cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    /// All of it, on so many pages that a refresh stops at the first known post.
    #[default]
    Paged,
    /// All of it, so cheaply that every refresh reads it whole.
    Whole,
    /// Only the newest posts, up to a fixed number.
    Window,
    /// Only the newest, and nobody knows by what rule: it may well be those of the last few days.
    Recent,
}

impl Coverage {
    /// Whether older posts scroll out of it.
    pub fn is_window(self) -> bool {
        matches!(self, Self::Window | Self::Recent)
    }
}

/// The keys of a `[[source]]` whose meaning depends on its kind.
pub struct Settings {
    pub url: Option<Url>,
    pub users: Vec<String>,
    pub directory: Option<String>,
    pub plc_url: Option<Url>,
    pub hosts: Vec<Url>,
    pub selectors: Selectors,
    /// What paths are relative to.
    pub folder: PathBuf,
}

/// Where on a web page things are, if not where the kind expects them. docs/config.md explains each.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selectors {
    pub user: Option<Css>,
    pub list: Option<Css>,
    pub post: Option<Css>,
    pub link: Option<Css>,
    pub title: Option<Css>,
    pub note: Option<Css>,
    pub tag: Option<Css>,
    pub time: Option<Css>,
    pub next: Option<Css>,
}

/// Where a crawl starts.
pub struct Start {
    pub base: Url,
    /// Those whom the config names.
    pub people: Vec<Person>,
    /// Further listings.
    pub directories: Vec<String>,
    /// The servers that the operator has thereby named.
    pub covers: Vec<Url>,
}
