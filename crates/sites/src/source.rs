//! One site to crawl: its config with defaults filled in, the addresses of its pages, and their parsers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tagcube_gate::{Gate, Page, Site, encode, is_loopback};
use tagcube_posts::{Post, is_web_link, link_hash};
use url::Url;

use crate::config::{SourceConfig, Span};
use crate::document::{Document, LayoutError, PageError};
use crate::kind::{Located, Settings, SiteKind, Spec, Start};
use crate::pages::{Listing, Person, PostPage, address, is_importable, tags, time};

const MAX_NAME_LENGTH: usize = 255;

/// A run does not wait longer than this for an optional source, because the other sources have results to show.
const OPTIONAL_BACKOFF: Duration = Duration::from_secs(30);

const DAY: Duration = Duration::from_secs(24 * 3600);

/// An invalid `[[source]]` or `[[account]]` table. The message says what to change.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub(crate) String);

/// How often a source is crawled, and the limits of its queue.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// How often the listings are read.
    pub harvest_every: Duration,
    /// How often a user is checked for new posts.
    pub refresh_after: Duration,
    /// How often a whole profile is read again, to pick up edits and deletions.
    pub reread_after: Duration,
    /// The most pages that one visit reads, so that a long profile does not hold up the queue.
    pub max_pages: u32,
    /// The most users who may wait for a first visit while they are known only from posts on listings.
    pub max_queue: u32,
    /// How long a post from a listing is kept after it was last listed, unless its owner is visited.
    pub keep_listed: Duration,
}

/// One site of some kind, validated and ready to crawl.
pub struct Source {
    /// The software that it runs.
    pub kind: &'static dyn SiteKind,
    /// The properties of that kind.
    pub spec: Spec,
    /// The hosts and rate limit for its gate. The caller adds the login.
    pub site: Site,
    /// Its address.
    pub base: Url,
    /// How often it is crawled.
    pub schedule: Schedule,
    /// The users from the config.
    pub people: Vec<Person>,
    /// The listing pages that a harvest reads.
    pub listings: Vec<Url>,
    /// Tags whose users every harvest looks for.
    pub tags: Vec<String>,
    /// Whether the listings come from the config, as opposed to the kind's defaults. If so, the operator expects
    /// them to work.
    pub has_own_listings: bool,
    /// Whether a crawl may succeed although this site is down or refuses it.
    pub is_optional: bool,
    /// A recording to replay in place of the network.
    pub replay: Option<PathBuf>,
    /// The date of the recording in Unix seconds, if its posts should be shifted to look as recent as they were
    /// then.
    recorded_on: Option<i64>,
    /// The seconds that are added to the time of each post. See [`Self::at_time`].
    time_shift: i64,
    /// The environment variables for the user name and the API key, if the source needs a login.
    pub login_variables: Option<[String; 2]>,
    tag_listing: Option<String>,
    link_listing: Option<String>,
    profile: String,
    settings: Settings,
}

impl Source {
    /// A site of this kind at `url`, with every default.
    pub fn at(name: &str, kind: &str, url: Url) -> Result<Self, ConfigError> {
        let config =
            serde_json::from_value(serde_json::json!({"name": name, "kind": kind, "url": url.as_str()}));
        Self::new(&config.map_err(|error| ConfigError(error.to_string()))?, Path::new(""))
    }

    /// Validates a table of the config, and fills in defaults. Relative paths start from `folder`.
    pub fn new(config: &SourceConfig, folder: &Path) -> Result<Self, ConfigError> {
        config.check().map_err(ConfigError)?;
        let (kind, spec) = (config.kind, config.kind.spec());
        let settings = Settings {
            url: config.url.as_ref().map(|url| url.0.clone()),
            users: config.users.clone(),
            directory: config.directory.clone(),
            plc_url: config.plc_url.as_ref().map(|url| url.0.clone()),
            hosts: config.hosts.iter().map(|host| host.0.clone()).collect(),
            selectors: config.html.clone().unwrap_or_default(),
            folder: folder.to_owned(),
        };
        let Start { base, people, directories, mut covers } = kind.start(&settings).map_err(ConfigError)?;

        let or_default =
            |page: &Option<String>, default: Option<&str>| page.clone().or(default.map(str::to_owned));
        let tag_listing = or_default(&config.tag_listing, spec.tag_listing).filter(|page| !page.is_empty());
        let link_listing =
            or_default(&config.link_listing, spec.link_listing).filter(|page| !page.is_empty());
        let profile = config.profile.clone().unwrap_or(spec.profile.into());
        let listings =
            config.listings.clone().unwrap_or(spec.listings.iter().map(|page| page.to_string()).collect());
        // If a page is configured as an absolute address, the gate may contact that server too.
        let mut cover = |page: &String| {
            let url = address(&base, page)
                .map_err(|error| ConfigError(format!("`{page}` is not an address: {error}")))?;
            covers.extend(is_web_link(page).then(|| url.clone()));
            Ok(url)
        };
        let listings =
            listings.iter().chain(&directories).map(&mut cover).collect::<Result<_, ConfigError>>()?;
        for page in tag_listing.iter().chain(&link_listing).chain([&profile]) {
            cover(page)?;
        }
        covers.extend(settings.hosts.iter().cloned());

        let or = |span: Option<Span>, default| span.map_or(default, |span| span.0);
        let default = Site::new(&config.name, base.clone());
        let site = Site {
            covers,
            is_federated: spec.is_federated,
            delay: or(config.delay, spec.delay.unwrap_or(default.delay)),
            max_backoff: or(
                config.max_backoff,
                if config.optional { OPTIONAL_BACKOFF } else { default.max_backoff },
            ),
            timeout: or(config.timeout, spec.timeout.unwrap_or(default.timeout)),
            own_site: config.own_site,
            record: config.record && config.replay.is_none(),
            keep_recordings: config.keep_recordings.map(|span| span.0),
            ..default
        };
        check_site(&site, config).map_err(|problem| ConfigError(problem.into()))?;
        let user_env = or_default(&config.user_env, spec.login.map(|[user, _]| user));
        let key_env = or_default(&config.key_env, spec.login.map(|[_, key]| key));
        Ok(Self {
            recorded_on: config.recorded_on.as_deref().and_then(time),
            time_shift: 0,
            kind,
            spec,
            site,
            base,
            schedule: Schedule {
                harvest_every: or(config.harvest_every, Duration::from_secs(30 * 60)),
                refresh_after: or(config.refresh_after, spec.refresh_after.unwrap_or(7 * DAY)),
                reread_after: or(config.reread_after, 30 * DAY),
                max_pages: config.max_pages.map_or(50, Into::into),
                max_queue: config.max_queue.map_or(5000, Into::into),
                keep_listed: or(config.keep_listed, 30 * DAY),
            },
            people,
            listings,
            tags: tags(config.tags.iter().map(|tag| tag.trim())),
            is_optional: config.optional,
            has_own_listings: config.listings.is_some() || !directories.is_empty(),
            replay: config.replay.as_ref().map(|path| folder.join(path)),
            login_variables: user_env.zip(key_env).map(Into::into),
            tag_listing,
            link_listing,
            profile,
            settings,
        })
    }

    /// Its name in the config.
    pub fn name(&self) -> &str {
        &self.site.name
    }

    /// The page that lists the users of a tag, if the site has one.
    pub fn tag_url(&self, tag: &str) -> Option<Url> {
        let page = self.tag_listing.as_ref().filter(|_| !is_dots(tag))?;
        address(&self.base, &page.replace("{tag}", &encode(tag))).ok()
    }

    /// The page that lists the users who saved a link, if the site has one.
    pub fn link_url(&self, link: &str) -> Option<Url> {
        let page =
            self.link_listing.as_ref()?.replace("{md5}", &link_hash(link)).replace("{link}", &encode(link));
        address(&self.base, &page).ok()
    }

    /// See [`Spec::member_list`].
    pub fn member_list_url(&self) -> Option<Url> {
        address(&self.base, self.spec.member_list?).ok()
    }

    /// Whether this is a valid user name on this kind of site.
    pub fn allows_name(&self, name: &str) -> bool {
        let is_allowed = |c: char| match self.spec.name_punctuation {
            Some(punctuation) => c.is_ascii_alphanumeric() || punctuation.contains(c),
            // Servers decode `%2F` before routing, so a name with a slash would lead to some other page.
            None => !c.is_control() && !matches!(c, '/' | '\\' | '\u{fffe}' | '\u{ffff}'),
        };
        name.len() <= MAX_NAME_LENGTH && name.chars().all(is_allowed) && !is_dots(name)
    }

    /// The first page of a user's posts, or `None` if the name is not valid on this kind of site.
    pub fn profile_url(&self, Person { name, address: own }: &Person) -> Option<Url> {
        let base =
            own.as_ref().or((self.allows_name(name) && !self.spec.has_own_servers).then_some(&self.base))?;
        match &*self.profile {
            "" => Some(base.clone()),
            page => address(base, &page.replace("{user}", &encode(name))).ok(),
        }
    }

    /// Finds where a user's posts are. Returns `None` if the name is not valid on this kind of site.
    pub async fn locate(
        &self,
        gate: &Gate,
        person: &Person,
        is_configured: bool,
    ) -> Result<Option<Located>, PageError> {
        let Some(first) = self.profile_url(person) else { return Ok(None) };
        let located = self.kind.locate(gate, &person.name, is_configured, &self.settings).await?;
        Ok(located.or(Some(Located::At { lists: vec![first], shown_as: None })))
    }

    /// See [`Spec::other_profiles`].
    pub fn other_profile_urls(&self, person: &Person) -> Vec<Url> {
        let Some(own) = &person.address else { return Vec::new() };
        self.spec.other_profiles.iter().filter_map(|page| address(own, page).ok()).collect()
    }

    /// If `recorded_on` is set, shifts the times of posts by whole days, as if the recording had been made on the
    /// day of `now`.
    pub fn at_time(self, now: i64) -> Self {
        let day = |time: i64| time - time.rem_euclid(DAY.as_secs() as i64);
        Self { time_shift: self.recorded_on.map_or(0, |then| day(now) - day(then)), ..self }
    }

    fn shift(&self, post: &mut Post) {
        post.time = post.time.map(|time| time.saturating_add(self.time_shift));
    }

    /// Parses a listing page.
    pub fn read_listing(&self, page: &Page) -> Result<Listing, LayoutError> {
        let mut read = self.kind.read_listing(&Document::of(page)?, &self.settings)?;
        read.posts.retain(|(name, post)| self.allows_name(name) && is_importable(post));
        read.posts.iter_mut().for_each(|(_, post)| self.shift(post));
        Ok(read)
    }

    /// Parses one page of a user's posts.
    pub fn read_posts(&self, page: &Page) -> Result<PostPage, LayoutError> {
        let mut read = self.kind.read_posts(&Document::of(page)?, &self.settings)?;
        read.posts.retain(is_importable);
        read.posts.iter_mut().for_each(|post| self.shift(post));
        Ok(read)
    }
}

/// A path segment of `..` leads to the parent folder however it is encoded, so such names and tags are refused.
fn is_dots(text: &str) -> bool {
    text.chars().all(|c| c == '.')
}

fn check_site(site: &Site, config: &SourceConfig) -> Result<(), &'static str> {
    if site.covers.iter().any(|url| !url.username().is_empty() || url.password().is_some()) {
        return Err(
            "an address contains a login; put the user name and key in two environment variables, and name those in `user_env` and `key_env`",
        );
    }
    let may_go_faster = site.own_site || config.replay.is_some() || site.covers.iter().all(is_loopback);
    if site.delay < Site::LEAST_DELAY && !may_go_faster {
        return Err(
            "a `delay` below 1s is only for loopback, or with `own_site = true` for a server that you run",
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_and_links_are_encoded_or_hashed() {
        let source = |kind| Source::at("s", kind, "http://a.example/marks/".parse().unwrap()).unwrap();
        assert_eq!(source("html").tag_url("c++/x?y").unwrap().path(), "/marks/tag/c%2B%2B%2Fx%3Fy");
        // The hash is RFC 1321's own example.
        assert_eq!(
            source("html").link_url("abc").unwrap().path(),
            "/marks/url/900150983cd24fb0d6963f7d28e17f72"
        );
        let savers = source("hatena").link_url("http://b/?c&d#e").unwrap();
        assert_eq!(savers.query(), Some("url=http%3A%2F%2Fb%2F%3Fc%26d%23e"));
    }
}
