//! Saving and dismissing, for a person whom the caller has a right to act for.

use std::sync::Arc;

use tagcube_posts::{Post, is_web_link};
use tagcube_recommender::{Cube, Feedback};
use tagcube_store::{NamedLink, Person, Snapshot, Unsaved};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::rows::LinkRef;
use crate::view::{View, Viewer};

impl DataFolder {
    /// Keeps a link as a private post, which with `is_for_manager` waits for the next sync.
    pub fn save(&self, person: &Person, post: Post, is_for_manager: bool) -> Result<(), Error> {
        let account = person.accounts.first().filter(|_| is_web_link(&post.link));
        let account =
            account.ok_or_else(|| Error::Invalid("only the address of a page can be saved".into()))?;
        self.write(|store| store.save((&account.source, &account.name), post, is_for_manager)).map(drop)
    }

    /// Takes a save back.
    pub fn unsave(&self, person: &Person, link: &str) -> Result<Unsaved, Error> {
        self.write(|store| store.unsave(person, link))
    }

    /// Dismisses links at a time, or for `None` takes that back. Returns for how many that was a change.
    pub fn set_dismissed(
        &self,
        person: &Person,
        links: &[NamedLink],
        at: Option<i64>,
    ) -> Result<usize, Error> {
        self.write(|store| store.set_dismissed(person, links, at))
    }

    /// The links that a person has dismissed, the latest first.
    pub fn dismissed(&self, person: &Person) -> Result<Vec<NamedLink>, Error> {
        let feedback = self.read(|snapshot| Ok(snapshot.feedback(person)?))?.unwrap_or_default();
        Ok(feedback.dismissals.into_iter().map(|dismissal| dismissal.link).collect())
    }
}

impl View {
    /// Whom the viewer may act for: the operator for anyone, and the holder of a key for themselves.
    pub fn own_person(&self, typed: Option<&str>) -> Result<Person, Error> {
        let folder = self.folder();
        match &self.viewer {
            Viewer::Operator => folder.person(typed),
            Viewer::KeyHolder { name: Some(name), .. } => folder.shown_as(name)?.ok_or(Error::KeyNeeded),
            Viewer::KeyHolder { name: None, .. } => Err(Error::NoMe(folder.settings.me.clone())),
            Viewer::Visitor => Err(Error::KeyNeeded),
        }
    }

    /// Where its data is.
    pub fn folder(&self) -> &DataFolder {
        &self.dataset.folder
    }

    /// Any address, or a plain id that the index has.
    pub fn typed_link(&self, typed: &str) -> Result<NamedLink, Error> {
        match is_web_link(typed) {
            true => Ok(NamedLink { link: typed.into(), source: String::new() }),
            false => Ok(self.named_link(LinkRef(self.find(Cube::find_link, typed)?))),
        }
    }

    /// A link by a name that outlasts this index.
    pub fn named_link(&self, LinkRef(link): LinkRef) -> NamedLink {
        let source = self.cube().source_of(link).unwrap_or_default().into();
        NamedLink { link: self.cube().name(link).into(), source }
    }

    pub(crate) fn feedback(&self, snapshot: &Snapshot, person: &Person) -> Result<Arc<Feedback>, Error> {
        let user = |account: &str| {
            let people = self.folder().settings.people_near(snapshot, account).ok()?;
            self.cube().user(&people.find_visible(account)?.name)
        };
        Ok(Arc::new(Feedback::new(self.cube(), &snapshot.feedback(person)?, self.now, user)))
    }
}
