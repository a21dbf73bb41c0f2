//! The save job, which stores a link as a private post and sends it to the operator's manager.

use tagcube_posts::{Post, is_web_link};
use tagcube_query::Freshness;
use tagcube_store::{ME, Person, Saved, Unsaved};

use crate::error::{Error, Invalid};
use crate::service::{Service, now};

/// In bytes. An import has the same limit.
const LONGEST_LINK: usize = 64 << 10;

/// A link to save.
#[derive(Default)]
pub struct NewSave {
    /// The page's address.
    pub link: String,
    /// Defaults to the title that a followed feed or other users gave the link.
    pub title: Option<String>,
    /// The saver's tags.
    pub tags: Vec<String>,
    /// The saver's note, which may be empty.
    pub note: String,
    /// Defaults to `me`. Other users' saves are not sent to a manager.
    pub user: Option<String>,
}

impl Service {
    /// Stores a save. Also returns whether it was queued for a manager, in which case [`Self::send_saves`] or the next
    /// sync sends it.
    pub fn save(&self, NewSave { link, title, tags, note, user }: NewSave) -> Result<(Saved, bool), Error> {
        let (link, accounts) = (checked_link(&link)?, self.config.all_accounts()?);
        let (name, source, is_me) = self.saver(user.as_deref())?;
        let is_queued = is_me && accounts.iter().any(|account| account.save_here);
        let title = match title {
            Some(title) => title,
            None => {
                let view = self.view(Freshness::MayLag)?;
                match view.folder().person(user.as_deref().filter(|_| !is_me)) {
                    Ok(person) => view.titles_for(&person)?(link),
                    // This save is the first thing that the store has of `me`.
                    Err(_) => view.title_of(link).into(),
                }
            }
        };
        let tags = tags.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect();
        let post = Post { link: link.into(), title, tags, note, time: Some(now()), ..Post::default() };
        match self.open_store()?.save((&source, &name), post, is_queued)? {
            Saved::Forgotten => Err(Error::Forgotten(format!("{name}@{source}"))),
            saved => Ok((saved, is_queued)),
        }
    }

    /// Undoes a save by `user`, who defaults to `me`.
    pub fn unsave(&self, link: &str, user: Option<&str>) -> Result<Unsaved, Error> {
        let (link, folder) = (checked_link(link)?, self.data_folder());
        let person = folder.person(user)?;
        Ok(folder.write(|store| store.unsave(&person, link))?)
    }

    /// The person called `user`, who defaults to `me`. If `me` has no account yet, one is created, so that someone can
    /// start without any bookmarks.
    pub fn person_or_new_me(&self, user: Option<&str>) -> Result<Person, Error> {
        let ((name, source, is_me), folder) = (self.saver(user)?, self.data_folder());
        let user = user.filter(|_| !is_me);
        if let Err(tagcube_query::Error::NoMe(_)) = folder.person(user) {
            self.hold_folder(true)?;
            let mut store = self.open_store()?;
            let mut writer = store.writer()?;
            if !writer.ensure_account(&source, &name)? {
                return Err(Error::Forgotten(format!("{name}@{source}")));
            }
            writer.commit()?;
        }
        Ok(folder.person(user)?)
    }

    /// The name and source of the saving account, and whether it is one of `me`. Any other account must already exist,
    /// so that a typo does not create a user.
    fn saver(&self, typed: Option<&str>) -> Result<(String, String, bool), Error> {
        let own = self.account(None);
        let mine = (own.0.to_owned(), own.1.to_owned(), true);
        let Some(typed) = typed.filter(|&typed| typed != ME && self.account(Some(typed)) != own) else {
            return Ok(mine);
        };
        let folder = self.data_folder();
        let person = match folder.person(Some(typed)) {
            Err(tagcube_query::Error::NoMe(_)) => return Err(Error::NoUsers(typed.into())),
            found => found?,
        };
        let is_me = folder.person(None).is_ok_and(|me| me == person);
        let account = person.accounts.into_iter().next().filter(|_| !is_me);
        Ok(account.map_or(mine, |account| (account.name, account.source, false)))
    }
}

fn checked_link(link: &str) -> Result<&str, Invalid> {
    let link = link.trim();
    let is_valid = is_web_link(link) && !link.contains(char::is_control) && link.len() <= LONGEST_LINK;
    if is_valid { Ok(link) } else { Err(Invalid::Link(link.into())) }
}
