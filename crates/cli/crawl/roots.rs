//! Where a source's crawl starts: one site, or for Shaarli any number of instances.

use std::path::Path;

use tagcube_gate::is_private;
use tagcube_harvester::{Kind, Listings, Person};
use tagcube_posts::is_web_link;
use url::Url;

use super::SourceConfig;
use super::trial::saved_page;
use crate::config::Config;

/// Where a crawl starts, and the servers that the operator has thereby named.
pub struct Roots {
    pub base: Url,
    pub people: Vec<Person>,
    pub directories: Vec<String>,
    pub covers: Vec<Url>,
}

impl Roots {
    pub fn of_one_site(written: &SourceConfig, base: Url) -> Self {
        let people = written.users.iter().map(|name| Person::named(name)).collect();
        Self { covers: vec![base.clone()], base, people, directories: Vec::new() }
    }

    /// `users` are instances, and `url` is one more, or a directory if its name says so.
    pub fn of_shaarli(written: &SourceConfig, config: &Config) -> Result<Self, String> {
        let url = written.url.as_ref().map(|url| &url.0);
        let is_directory = |url: &&Url| ["opml", ".xml", ".json"].iter().any(|end| url.path().ends_with(end));
        let instance = url.filter(|url| !is_directory(url)).and_then(|url| Person::at(url.as_str()));
        let not_instance = |user| {
            format!(
                "`{user}` is not an address; a Shaarli user is an instance, like https://example.org/links/"
            )
        };
        let mut people = match (instance, &written.users[..]) {
            (Some(instance), [name]) if !is_web_link(name) => vec![Person { name: name.clone(), ..instance }],
            (instance, users) => {
                let mut people: Vec<Person> = users
                    .iter()
                    .map(|user| Person::at(user).ok_or_else(|| not_instance(user)))
                    .collect::<Result<_, _>>()?;
                // Beside a list, `url` may well be just the server that the instances are on.
                let is_server = |instance: &Person| {
                    users
                        .iter()
                        .chain(&written.directory)
                        .any(|under| under.contains(&format!("//{}/", instance.name)))
                };
                people.extend(instance.filter(|instance| !is_server(instance)));
                people
            }
        };
        let mut covers: Vec<Url> =
            url.into_iter().chain(people.iter().flat_map(|person| &person.address)).cloned().collect();

        let mut directories: Vec<String> = url.filter(is_directory).map(Url::to_string).into_iter().collect();
        match &written.directory {
            Some(directory) if is_web_link(directory) => directories.push(directory.clone()),
            Some(file) => {
                let listed = read_directory(&config.resolve(Path::new(file)))?;
                // The file may be a download, so only what is plainly written as private counts as the operator's word.
                covers.extend(listed.iter().flat_map(|person| person.address.clone()).filter(is_private));
                people.extend(listed);
            }
            None => {}
        }
        let addresses = people.iter().filter_map(|person| person.address.clone());
        let base = url
            .cloned()
            .into_iter()
            .chain(addresses)
            .chain(directories.iter().filter_map(|page| page.parse().ok()))
            .next();
        let base = base.ok_or("kind `shaarli` needs instances: their addresses in `users`, one in `url`, or an OPML `directory`")?;
        Ok(Self { base, people, directories, covers })
    }
}

fn read_directory(file: &Path) -> Result<Vec<Person>, String> {
    let page = saved_page(file, None)?;
    let found =
        Listings::new(Kind::Shaarli, page.url().clone()).read(&page).map_err(|error| error.to_string())?;
    Ok(found.people)
}
