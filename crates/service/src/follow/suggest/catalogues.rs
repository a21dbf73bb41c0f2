//! Fetches the catalogues and keeps copies of them. All are fetched whole and in a fixed order, so the requests say
//! nothing about anyone.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use itertools::Itertools;
use tagcube_gate::{Budget, Crawl, Error as GateError, Fetch, Gate, Site, host_key, is_private};
use tagcube_posts::{decode, is_web_link, link_hash};
use tagcube_sites::{Topic, read_catalogue};
use url::Url;

use super::keywords::likely_topic;
use crate::error::Error;
use crate::event::{Problem, Task};
use crate::follow::wanted::MAX_LIST_BYTES;
use crate::runtime::block_on;
use crate::service::Service;

const KAGI: &str = "https://raw.githubusercontent.com/kagisearch/kite-public/main/kite_feeds.json";
const PLENARY: &str =
    "https://raw.githubusercontent.com/plenaryapp/awesome-rss-feeds/master/recommended/with_category";
#[rustfmt::skip]
const PLENARY_TOPICS: [&str; 34] = [
    "Android Development", "Android", "Apple", "Architecture", "Beauty", "Books", "Business & Economy", "Cars", "Cricket",
    "DIY", "Fashion", "Food", "Football", "Funny", "Gaming", "History", "Interior design", "Movies", "Music", "News",
    "Personal finance", "Photography", "Programming", "Science", "Space", "Sports", "Startups", "Tech", "Television",
    "Tennis", "Travel", "UI - UX", "Web Development", "iOS Development",
];

/// A copy is fetched again after this long.
const LIFETIME: Duration = Duration::from_hours(30 * 24);

/// A server does not start fetching more often than this, however often the page is opened.
const BACKGROUND_PAUSE: Duration = Duration::from_mins(2);

/// Which of the missing or old copies to fetch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fetching {
    /// Someone has asked for suggestions from the catalogues.
    All,
    /// Only catalogues that the config names or that were fetched before, because nobody has asked for the defaults.
    InUse,
}

struct Catalogue {
    /// As the config has it.
    name: String,
    /// `None` for a local file.
    address: Option<Url>,
    /// The file itself, or the copy.
    file: PathBuf,
}

/// A catalogue that is on a server.
type Remote = (Url, PathBuf);

impl Service {
    fn catalogues(&self) -> Vec<Catalogue> {
        let defaults = || {
            PLENARY_TOPICS.iter().map(|name| format!("{PLENARY}/{name}.opml")).chain([KAGI.into()]).collect()
        };
        let catalogue = |name: String| {
            let address: Option<Url> = name.parse().ok().filter(|_| is_web_link(&name.replace(' ', "%20")));
            let copy = |address: &Url| self.data.catalogues().join(link_hash(address.as_str()));
            let file = address.as_ref().map_or_else(|| self.config.resolve(name.as_ref()), copy);
            Catalogue { name, address, file }
        };
        self.config.follow.catalogues.clone().unwrap_or_else(defaults).into_iter().map(catalogue).collect()
    }

    /// The hosts that catalogues are fetched from.
    pub(crate) fn catalogue_hosts(&self) -> Vec<String> {
        let host = |catalogue: Catalogue| Some(catalogue.address?.host_str()?.to_owned());
        self.catalogues().into_iter().filter_map(host).unique().collect()
    }

    /// Whether there are catalogues on servers, and none has been fetched yet.
    pub fn lacks_catalogues(&self) -> bool {
        let remote =
            Vec::from_iter(self.catalogues().into_iter().filter(|catalogue| catalogue.address.is_some()));
        !remote.is_empty() && !remote.iter().any(|catalogue| catalogue.file.exists())
    }

    fn due_catalogues(&self, which: Fetching) -> Vec<Remote> {
        let is_wanted =
            which == Fetching::All || self.config.follow.catalogues.is_some() || !self.lacks_catalogues();
        let is_fresh = |file: &PathBuf| {
            let changed = fs::metadata(file).and_then(|metadata| metadata.modified());
            changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < LIFETIME))
        };
        let remote =
            self.catalogues().into_iter().filter_map(|catalogue| Some((catalogue.address?, catalogue.file)));
        let due = remote.filter(|(_, file)| is_wanted && !is_fresh(file));
        // Kagi's has many topics in one file, so it serves best whoever does not wait for the rest.
        due.sorted_by_key(|(address, _)| address.as_str() != KAGI).collect()
    }

    /// Fetches the catalogues whose copies are missing or old. One that cannot be fetched gives a warning, and its old
    /// copy stays.
    pub fn fetch_catalogues(&self, which: Fetching, budget: Budget) -> Result<(), Error> {
        let due = self.due_catalogues(which);
        if due.is_empty() {
            return Ok(());
        }
        self.hold_folder(true)?;
        let crawl = self.open_crawl(budget)?;
        block_on(&[], self.download(&crawl, &due))?
    }

    /// Like [`Self::fetch_catalogues`], on a thread of its own.
    pub fn fetch_catalogues_in_background(&self, which: Fetching) {
        let mut last = self.process.catalogue_fetch.lock().unwrap_or_else(PoisonError::into_inner);
        let is_rested = last.as_ref().is_none_or(|(started, _)| started.elapsed() > BACKGROUND_PAUSE);
        if is_rested && !self.due_catalogues(which).is_empty() {
            let service = self.clone();
            let thread = std::thread::spawn(move || {
                if let Err(error) = service.fetch_catalogues(which, Budget::new(Some(BACKGROUND_PAUSE), None))
                {
                    service.warn(Problem::Job(&error));
                }
            });
            *last = Some((Instant::now(), thread));
        }
    }

    /// Whether this process is fetching catalogues in the background.
    pub fn is_fetching_catalogues(&self) -> bool {
        let last = self.process.catalogue_fetch.lock().unwrap_or_else(PoisonError::into_inner);
        last.as_ref().is_some_and(|(_, thread)| !thread.is_finished())
    }

    async fn download(&self, crawl: &Crawl, due: &[Remote]) -> Result<(), Error> {
        // The default catalogues are 35 files on one content delivery network, and someone may be waiting for them.
        let delay = self.config.pages.delay.0.min(Site::LEAST_DELAY);
        let gate = Gate::live(crawl, Site { delay, ..self.anywhere() });
        let (task, mut blocked_hosts) = (self.start(Task::Catalogues), Vec::new());
        for ((address, file), done) in due.iter().zip(0..) {
            if blocked_hosts.contains(&host_key(address)) {
                continue;
            }
            task.update(Some((done, due.len() as u64)), "");
            let fetch = Fetch { trusted: vec![address.clone()], ..Fetch::new(address.clone()) };
            let problem = match gate.fetch(&fetch).await {
                Ok(page) => match parse(&page.response.body) {
                    Ok(_) => {
                        let saved = save(file, &page.response.body);
                        saved.map_err(|error| Error::Write(file.clone(), error))?;
                        continue;
                    }
                    Err(problem) => format!("{address}: {problem}"),
                },
                Err(GateError::OutOfBudget) => break,
                Err(GateError::State(error)) => return Err(error.into()),
                Err(error) => {
                    blocked_hosts.extend(error.blocks_host().then(|| host_key(address)));
                    error.to_string()
                }
            };
            self.warn(Problem::Catalogue(&problem));
        }
        Ok(())
    }

    /// The topics of the local catalogues and of the copies. Topics of the same name are merged.
    pub(super) fn catalogue_topics(&self) -> Vec<Topic> {
        let mut topics = BTreeMap::<String, Topic>::new();
        let mut add = |Topic { name, translations, feeds }| {
            let topic =
                topics.entry(name.to_lowercase()).or_insert_with(|| Topic { name, ..Topic::default() });
            topic.translations.extend(translations);
            topic.feeds.extend(feeds);
        };
        for Catalogue { name, address, file } in self.catalogues() {
            let found = match read(&file) {
                Ok(found) => found,
                Err(_) if address.is_some() => continue,
                Err(problem) => {
                    self.warn(Problem::Catalogue(&format!("{name}: {problem}")));
                    continue;
                }
            };
            for mut topic in found {
                // A stranger's catalogue must not get anyone to follow an address in their own network.
                if address.as_ref().is_some_and(|address| !is_private(address)) {
                    topic.feeds.retain(|feed| feed.address.parse().is_ok_and(|feed| !is_private(&feed)));
                }
                if !topic.name.is_empty() {
                    add(topic);
                    continue;
                }
                for feed in topic.feeds {
                    add(Topic {
                        name: likely_topic(&feed).unwrap_or_default().into(),
                        feeds: vec![feed],
                        ..Topic::default()
                    });
                }
            }
        }
        topics.into_values().collect()
    }
}

fn read(file: &Path) -> Result<Vec<Topic>, String> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|file| file.take(MAX_LIST_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| error.to_string())?;
    parse(&bytes)
}

fn parse(bytes: &[u8]) -> Result<Vec<Topic>, String> {
    if bytes.len() > MAX_LIST_BYTES {
        return Err(format!("it is over the limit of {} MiB", MAX_LIST_BYTES >> 20));
    }
    read_catalogue(&decode(bytes, None).map_err(|error| error.to_string())?)
}

/// Renames a whole file into place, because another process may be reading the old copy.
fn save(file: &Path, bytes: &[u8]) -> io::Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    let partial = file.with_extension(std::process::id().to_string());
    fs::write(&partial, bytes)
        .and_then(|()| fs::rename(&partial, file))
        .inspect_err(|_| drop(fs::remove_file(&partial)))
}
