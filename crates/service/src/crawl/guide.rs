//! The tags and links that a guided harvest searches for.

use tagcube_harvester::Guide;
use tagcube_store::{People, Policy};

use crate::error::Error;
use crate::event::Note;
use crate::service::Service;

/// The given tags, followed by the tags and links of the user `near`. `None` if neither is given.
pub fn guide(service: &Service, tags: &[String], near: Option<&str>) -> Result<Option<Guide>, Error> {
    let mut guide = near.map(|user| from_posts(service, user)).transpose()?.unwrap_or_default();
    guide.tags.retain(|tag| !tags.contains(tag));
    guide.tags.splice(..0, tags.iter().cloned());
    Ok((guide != Guide::default()).then_some(guide))
}

/// Uses only public posts, even with `include_private`, because the guide is sent to other people's servers.
fn from_posts(service: &Service, user: &str) -> Result<Guide, Error> {
    let store = service.existing_store()?.ok_or_else(|| Error::NoUsers(user.into()))?;
    let snapshot = store.snapshot()?;
    let people = People::new(&snapshot, &service.config.me, Policy::default())?;
    let (mut posts, mut private) = (Vec::new(), 0);
    for account in &people.find(user)?.accounts {
        snapshot.visible_posts(account.id, Policy::default(), |post| posts.push(post.clone()))?;
        private += snapshot.census(account.id)?.private;
    }
    let guide = Guide::near(&posts);
    if guide == Guide::default() {
        return Err(Error::NothingPublic(user.into(), private));
    } else if private > 0 {
        service.note(Note::PrivatePostsNotSent(private));
    }
    Ok(guide)
}
