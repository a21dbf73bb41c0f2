//! The trait that each kind of site implements, and the types that describe a kind.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use tagcube_gate::Gate;
use url::Url;

use crate::document::{Document, LayoutError, PageError};
use crate::markup::html::Css;
use crate::pages::{Listing, Person, PostPage};

/// The software that a site runs.
#[async_trait]
pub trait SiteKind: Sync {
    /// The kind's name, default addresses and other properties.
    fn spec(&self) -> Spec;

    /// Parses a listing: any page that lists users, or links that users saved.
    fn read_listing(&self, page: &Document, settings: &Settings) -> Result<Listing, LayoutError>;

    /// Parses a page of one user's posts. An unrecognised page must be an error, never an empty result, because
    /// an empty result would withdraw all the user's posts. A single unrecognised record is skipped.
    fn read_posts(&self, page: &Document, settings: &Settings) -> Result<PostPage, LayoutError>;

    /// Works out the base address and the first users from the config. The error says what the config lacks.
    fn start(&self, settings: &Settings) -> Result<Start, String> {
        let Spec { name, home, .. } = self.spec();
        let url = settings.url.clone().or_else(|| home?.parse().ok());
        let base = url.ok_or_else(|| format!("kind `{name}` needs `url`, the site's address"))?;
        let people = settings.users.iter().map(|name| Person::named(name)).collect();
        Ok(Start { covers: vec![base.clone()], base, people, directories: Vec::new() })
    }

    /// For a kind with [`Spec::has_own_servers`], the user whose page is at this address.
    fn person_at(&self, _address: &str) -> Option<Person> {
        None
    }

    /// Looks up where a user's posts are, for kinds that need requests to find out. Other kinds return `None`.
    /// `is_configured` is true if the user is in the config's `users`.
    async fn locate(
        &self,
        _gate: &Gate,
        _name: &str,
        _is_configured: bool,
        _settings: &Settings,
    ) -> Result<Option<Located>, PageError> {
        Ok(None)
    }
}

/// The result of looking up a user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Located {
    /// The user's posts are in these paged lists. There may be none.
    At {
        /// The first page of each list.
        lists: Vec<Url>,
        /// The user's current display name, if it differs from the name that was looked up.
        shown_as: Option<String>,
    },
    /// The name is an alias for this permanent id.
    Alias(String),
    /// The user has opted out of being crawled. The text says how.
    OptedOut(&'static str),
    /// The user does not exist, or no longer does.
    Gone,
}

/// The properties and defaults of a kind of site. Each page is given as a path under the site's address, or as an
/// absolute address.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spec {
    /// The value of `kind` in a config and in a profile.
    pub name: &'static str,
    /// The site's address, if only one site of this kind exists.
    pub home: Option<&'static str>,
    /// The listing pages that a harvest reads by default.
    pub listings: &'static [&'static str],
    /// Whether the listings start with their oldest entries, so that each harvest must resume where the last one
    /// stopped.
    pub lists_oldest_first: bool,
    /// Whether the listings show each post's points, so that going back over the newest posts refreshes those.
    pub lists_points: bool,
    /// The page that lists the users of `{tag}`.
    pub tag_listing: Option<&'static str>,
    /// The page that lists the users who saved `{link}`, or the link whose hash is `{md5}`.
    pub link_listing: Option<&'static str>,
    /// The first page of `{user}`'s posts. It is empty if that page is the user's own address, or if
    /// [`SiteKind::locate`] finds it.
    pub profile: &'static str,
    /// Fallbacks for `profile` on a user's own server. The user counts as gone only if these are missing too.
    pub other_profiles: &'static [&'static str],
    /// A page that lists all users, for a site that does not report an unknown user as missing.
    pub member_list: Option<&'static str>,
    /// How much of a user's history the site shows.
    pub coverage: Coverage,
    /// Whether each user has their own server, whose address is also the user's name.
    pub has_own_servers: bool,
    /// Whether the path or query of a user's address may be a secret. If so, [`SiteKind::person_at`] puts only
    /// the host in the name, and the harvester adds a hash that distinguishes users on the same host.
    pub has_secret_addresses: bool,
    /// Whether a user's posts may be on any public server, and may move between servers.
    pub is_federated: bool,
    /// Whether paging uses cursors, so that a deletion cannot shift a post from one page to another. For such
    /// kinds, several records of the same link are merged into one post.
    pub has_cursors: bool,
    /// Whether `init --like` sets up this kind. It must work without an account or a server address, its terms must
    /// allow crawling, and its listings must give many titled links in a reader's first minute.
    pub is_default: bool,
    /// The default for `refresh_after`, if it differs from the general default.
    pub refresh_after: Option<Duration>,
    /// Whether user names are known to be case-insensitive. For other kinds, the scraper compares posts to decide
    /// whether `ADA` is `ada`.
    pub ignores_case: bool,
    /// If set, a user name may contain only ASCII letters, digits and these characters.
    pub name_punctuation: Option<&'static str>,
    /// For a kind that needs a login, the default environment variables for the user name and the API key.
    pub login: Option<[&'static str; 2]>,
    /// The default time between requests, if it differs from the general default.
    pub delay: Option<Duration>,
    /// The default time limit of a request, if it differs from the general default.
    pub timeout: Option<Duration>,
    /// Whether the kind accepts the key `plc_url`.
    pub has_plc: bool,
    /// Whether the kind accepts a table of CSS selectors.
    pub has_selectors: bool,
    /// The `[[source]]` table that `init` writes, with comments on the site's terms and on what to fill in.
    pub template: &'static str,
}

/// How much of a user's history a site shows, and at what cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    /// The whole history, over many pages. A refresh stops at the first known post.
    #[default]
    Paged,
    /// The whole history, in so few requests that every refresh reads all of it.
    Whole,
    /// Only the newest posts, up to a fixed number.
    Window,
    /// Only recent posts, chosen by an unknown rule, such as those of the last few days.
    Recent,
}

impl Coverage {
    /// Whether older posts drop out of view.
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
    /// The folder that relative paths start from.
    pub folder: PathBuf,
}

/// CSS selectors that replace the kind's defaults. docs/config.md explains each.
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
    pub points: Option<Css>,
    pub comments: Option<Css>,
    pub discussion: Option<Css>,
    pub next: Option<Css>,
}

/// The starting points of a crawl.
pub struct Start {
    pub base: Url,
    /// The users from the config and from a local directory file.
    pub people: Vec<Person>,
    /// The addresses of directories, which are harvested like listings.
    pub directories: Vec<String>,
    /// The servers that the config names, which the gate may contact.
    pub covers: Vec<Url>,
}
