//! Collects the starting users for kinds where each user has their own address: from the config, and from a
//! directory such as an OPML file.

use std::path::Path;

use tagcube_gate::{Page, Response, is_private};
use tagcube_posts::is_web_link;
use url::Url;

use crate::document::Document;
use crate::kind::{Settings, SiteKind, Start};
use crate::pages::Person;

/// `people` are the users in the config. `url_directory` is the `url` key, if it points to a directory. Returns
/// `None` if the config gives nothing to start from.
pub fn start(
    kind: &dyn SiteKind,
    settings: &Settings,
    mut people: Vec<Person>,
    url_directory: Option<&Url>,
) -> Result<Option<Start>, String> {
    let addresses = people.iter().flat_map(|person| &person.address);
    let mut covers: Vec<Url> = settings.url.iter().chain(addresses).cloned().collect();
    let mut directories: Vec<String> = url_directory.map(Url::to_string).into_iter().collect();
    match &settings.directory {
        Some(directory) if is_web_link(directory) => directories.push(directory.clone()),
        Some(file) => {
            let listed = read(kind, &settings.folder.join(file), settings)?;
            // The file may have been downloaded, so we trust only addresses that are visibly private, such as
            // 192.168.0.2. A host name in it is still refused if it resolves to a private address.
            covers.extend(listed.iter().flat_map(|person| person.address.clone()).filter(is_private));
            people.extend(listed);
        }
        None => {}
    }
    let base =
        settings.url.as_ref().or_else(|| people.iter().find_map(|person| person.address.as_ref())).cloned();
    let base = base.or_else(|| directories.iter().find_map(|page| page.parse().ok()));
    Ok(base.map(|base| Start { base, people, directories, covers }))
}

fn read(kind: &dyn SiteKind, file: &Path, settings: &Settings) -> Result<Vec<Person>, String> {
    let cannot = |error| format!("cannot read {}: {error}", file.display());
    let response = Response::new(200, std::fs::read(file).map_err(cannot)?);
    let url = Url::from_file_path(std::path::absolute(file).map_err(cannot)?);
    let page = Page { url: url.map_err(|()| format!("{} has no address", file.display()))?, response };
    let listing = Document::of(&page).and_then(|page| kind.read_listing(&page, settings));
    Ok(listing.map_err(|error| error.to_string())?.people)
}
