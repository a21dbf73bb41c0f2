//! One site to crawl: its config with the kind's defaults filled in, its addresses, and how its pages are read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tagcube_gate::{Gate, Page, Site, encode, is_loopback};
use tagcube_posts::{Post, is_web_link, link_hash, parse_time};
use url::Url;

use crate::config::{SourceConfig, Span};
use crate::document::{Document, LayoutError, PageError};
use crate::kind::{Located, Settings, SiteKind, Spec, Start};
use crate::pages::{Listing, Person, PostPage, address, is_importable};

const LONGEST_NAME: usize = 255;

const DAY: Duration = Duration::from_secs(24 * 3600);

/// What to change in a `[[source]]`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub(crate) String);

/// How often, and for how long, a source is visited.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// When to read the listings again.
    pub harvest_every: Duration,
    /// When to look for a user's new posts.
    pub refresh_after: Duration,
    /// When to read the whole profile again, to see edits and deletions.
    pub reread_after: Duration,
    /// How many pages one visit reads, so that nobody holds up the queue.
    pub max_pages: u32,
    /// How many people who are known only by their posts on listings may wait for a visit.
    pub max_queue: u32,
    /// How long such a post is kept after a listing last showed it, unless its owner is visited.
    pub keep_listed: Duration,
}

/// One site of some kind, checked and ready to crawl.
pub struct Source {
    /// The software that it runs.
    pub kind: &'static dyn SiteKind,
    /// The facts about that kind.
    pub spec: Spec,
    /// What its gate may reach, and how slowly. It has no login yet.
    pub site: Site,
    /// Its address.
    pub base: Url,
    /// When it is visited.
    pub schedule: Schedule,
    /// Those whom the config names.
    pub people: Vec<Person>,
    /// The pages of an ordinary harvest.
    pub listings: Vec<Url>,
    /// The tags that guide every harvest.
    pub tags: Vec<String>,
    /// Whether the config names the listings, so that they are surely meant to work.
    pub has_own_listings: bool,
    /// The recording that answers in its place.
    pub replay: Option<PathBuf>,
    /// The day of that recording, in Unix seconds, if its posts are to be as fresh as they were then.
    recorded_on: Option<i64>,
    /// What that adds to their times.
    time_shift: i64,
    /// The environment variables of the user's name and key, if it takes a login.
    pub login_variables: Option<[String; 2]>,
    tag_listing: Option<String>,
    link_listing: Option<String>,
    profile: String,
    settings: Settings,
}

impl Source {
    /// A site of this kind at `url`, with every default.
    pub fn at(name: &str, kind: &str, url: Url) -> Result<Self, ConfigError> {
        let written =
            serde_json::from_value(serde_json::json!({"name": name, "kind": kind, "url": url.as_str()}));
        Self::new(&written.map_err(|error| ConfigError(error.to_string()))?, Path::new(""))
    }

    /// The source that a config in `folder` describes.
    pub fn new(written: &SourceConfig, folder: &Path) -> Result<Self, ConfigError> {
        written.check().map_err(ConfigError)?;
        let (kind, spec) = (written.kind, written.kind.spec());
        let settings = Settings {
            url: written.url.as_ref().map(|url| url.0.clone()),
            users: written.users.clone(),
            directory: written.directory.clone(),
            plc_url: written.plc_url.as_ref().map(|url| url.0.clone()),
            hosts: written.hosts.iter().map(|host| host.0.clone()).collect(),
            selectors: written.html.clone().unwrap_or_default(),
            folder: folder.to_owned(),
        };
        let Start { base, people, directories, mut covers } = kind.start(&settings).map_err(ConfigError)?;

        let or_usual = |page: &Option<String>, usual: Option<&str>| page.clone().or(usual.map(str::to_owned));
        let tag_listing = or_usual(&written.tag_listing, spec.tag_listing).filter(|page| !page.is_empty());
        let link_listing = or_usual(&written.link_listing, spec.link_listing).filter(|page| !page.is_empty());
        let profile = written.profile.clone().unwrap_or(spec.profile.into());
        let listings =
            written.listings.clone().unwrap_or(spec.listings.iter().map(|page| page.to_string()).collect());
        // A page that is written as a whole address names its server.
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

        let or = |written: Option<Span>, usual| written.map_or(usual, |span| span.0);
        let usual = Site::new(&written.name, base.clone());
        let site = Site {
            covers,
            is_federated: spec.is_federated,
            delay: or(written.delay, spec.delay.unwrap_or(usual.delay)),
            max_backoff: or(written.max_backoff, usual.max_backoff),
            timeout: or(written.timeout, spec.timeout.unwrap_or(usual.timeout)),
            own_site: written.own_site,
            record: written.record && written.replay.is_none(),
            keep_recordings: written.keep_recordings.map(|span| span.0),
            ..usual
        };
        check_site(&site, written).map_err(|problem| ConfigError(problem.into()))?;
        let user_env = or_usual(&written.user_env, spec.login.map(|[user, _]| user));
        let key_env = or_usual(&written.key_env, spec.login.map(|[_, key]| key));
        let recorded_on = written.recorded_on.as_ref().map(|day| {
            let day = parse_time(day, None).ok().flatten().filter(|_| written.replay.is_some());
            day.ok_or_else(|| {
                ConfigError("`recorded_on` is a date such as \"2026-12-01\", and needs `replay`".into())
            })
        });
        Ok(Self {
            recorded_on: recorded_on.transpose()?,
            time_shift: 0,
            kind,
            spec,
            site,
            base,
            schedule: Schedule {
                harvest_every: or(written.harvest_every, Duration::from_secs(30 * 60)),
                refresh_after: or(written.refresh_after, spec.refresh_after.unwrap_or(7 * DAY)),
                reread_after: or(written.reread_after, 30 * DAY),
                max_pages: written.max_pages.map_or(50, Into::into),
                max_queue: written.max_queue.map_or(5000, Into::into),
                keep_listed: or(written.keep_listed, 30 * DAY),
            },
            people,
            listings,
            tags: written
                .tags
                .iter()
                .map(|tag| tag.trim().to_owned())
                .filter(|tag| !tag.is_empty())
                .collect(),
            has_own_listings: written.listings.is_some() || !directories.is_empty(),
            replay: written.replay.as_ref().map(|path| folder.join(path)),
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

    /// The page of those who used a tag, if the site has one.
    pub fn tag_url(&self, tag: &str) -> Option<Url> {
        let page = self.tag_listing.as_ref().filter(|_| !is_dots(tag))?;
        address(&self.base, &page.replace("{tag}", &encode(tag))).ok()
    }

    /// The page of those who saved a link, if the site has one.
    pub fn link_url(&self, link: &str) -> Option<Url> {
        let page =
            self.link_listing.as_ref()?.replace("{md5}", &link_hash(link)).replace("{link}", &encode(link));
        address(&self.base, &page).ok()
    }

    /// See [`Spec::member_list`].
    pub fn member_list_url(&self) -> Option<Url> {
        address(&self.base, self.spec.member_list?).ok()
    }

    /// Whether anyone on such a site can have this name.
    pub fn allows_name(&self, name: &str) -> bool {
        name.len() <= LONGEST_NAME && name.chars().all(|c| self.kind.allows_in_name(c)) && !is_dots(name)
    }

    /// A user's first page, or `None` if nobody on such a site can have that name.
    pub fn profile_url(&self, Person { name, address: own }: &Person) -> Option<Url> {
        let base =
            own.as_ref().or((self.allows_name(name) && !self.spec.has_own_servers).then_some(&self.base))?;
        match &*self.profile {
            "" => Some(base.clone()),
            page => address(base, &page.replace("{user}", &encode(name))).ok(),
        }
    }

    /// Where a user's posts are. `None` if nobody on such a site can have their name.
    pub async fn locate(
        &self,
        gate: &Gate,
        person: &Person,
        is_named: bool,
    ) -> Result<Option<Located>, PageError> {
        let Some(first) = self.profile_url(person) else { return Ok(None) };
        Ok(Some(match self.kind.locate(gate, &person.name, is_named, &self.settings) {
            Some(asking) => asking.await?,
            None => Located::At { lists: vec![first], shown_as: None },
        }))
    }

    /// See [`Spec::other_profiles`].
    pub fn other_profile_urls(&self, person: &Person) -> Vec<Url> {
        let Some(own) = &person.address else { return Vec::new() };
        self.spec.other_profiles.iter().filter_map(|page| address(own, page).ok()).collect()
    }

    /// Moves the posts of a recording with `recorded_on` by whole days, as if it had been made on the day of `now`.
    pub fn at_time(self, now: i64) -> Self {
        let day = |time: i64| time - time.rem_euclid(DAY.as_secs() as i64);
        Self { time_shift: self.recorded_on.map_or(0, |then| day(now) - day(then)), ..self }
    }

    fn shift(&self, post: &mut Post) {
        post.time = post.time.map(|time| time.saturating_add(self.time_shift));
    }

    /// Reads any of the pages that name people.
    pub fn read_listing(&self, page: &Page) -> Result<Listing, LayoutError> {
        let mut read = self.kind.read_listing(&Document::of(page)?, &self.settings)?;
        read.posts.retain(|(name, post)| self.allows_name(name) && is_importable(post));
        read.posts.iter_mut().for_each(|(_, post)| self.shift(post));
        Ok(read)
    }

    /// Reads one page of a user's posts.
    pub fn read_posts(&self, page: &Page) -> Result<PostPage, LayoutError> {
        let mut read = self.kind.read_posts(&Document::of(page)?, &self.settings)?;
        read.posts.retain(is_importable);
        read.posts.iter_mut().for_each(|post| self.shift(post));
        Ok(read)
    }
}

/// As a segment of a path, `..` would climb out of it however it is encoded.
fn is_dots(text: &str) -> bool {
    text.chars().all(|c| c == '.')
}

fn check_site(site: &Site, written: &SourceConfig) -> Result<(), &'static str> {
    if site.covers.iter().any(|url| !url.username().is_empty() || url.password().is_some()) {
        return Err(
            "an address holds a login; put it in two environment variables, and name them in `user_env` and `key_env`",
        );
    }
    let may_hurry = site.own_site || written.replay.is_some() || site.covers.iter().all(is_loopback);
    if site.delay < Site::LEAST_DELAY && !may_hurry {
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
