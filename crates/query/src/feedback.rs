//! Saving and dismissing links. The caller must have checked that the viewer may act for the person.

use std::sync::Arc;

use itertools::Itertools;
use tagcube_posts::{Post, is_web_link, link_key};
use tagcube_recommender::{Cube, Feedback};
use tagcube_store::{NamedLink, Person, Snapshot};

use crate::error::Error;
use crate::folder::DataFolder;
use crate::rows::LinkRef;
use crate::view::{View, Viewer};

impl DataFolder {
    /// Saves a link as a private post. With `is_for_manager`, the next sync also sends it to the bookmark manager.
    pub fn save(&self, person: &Person, post: Post, is_for_manager: bool) -> Result<(), Error> {
        let account = person.accounts.first().filter(|_| is_web_link(&post.link));
        let account =
            account.ok_or_else(|| Error::Invalid("only an http or https address can be saved".into()))?;
        self.write(|store| store.save((&account.source, &account.name), post, is_for_manager)).map(drop)
    }

    /// A person's own post of a link, under any spelling.
    pub fn own_post(&self, person: &Person, link: &str) -> Result<Option<Post>, Error> {
        let key = link_key(link, "");
        let find = |snapshot: &Snapshot| {
            let posts = person.accounts.iter().map(|account| snapshot.written_posts(account.id)).flatten_ok();
            Ok(posts.process_results(|mut posts| posts.find(|post| link_key(&post.link, "") == key))?)
        };
        Ok(self.read(find)?.flatten())
    }

    /// The links that a person has dismissed, the latest first.
    pub fn dismissed(&self, person: &Person) -> Result<Vec<NamedLink>, Error> {
        let feedback = self.read(|snapshot| Ok(snapshot.feedback(person)?))?.unwrap_or_default();
        Ok(feedback
            .dismissals
            .into_iter()
            .map(|dismissal| dismissal.link)
            .unique_by(NamedLink::page_key)
            .collect())
    }
}

impl View {
    /// The person whom the viewer acts for. The operator may name anyone in `typed`. A key holder always gets
    /// themselves.
    pub fn own_person(&self, typed: Option<&str>) -> Result<Person, Error> {
        let folder = self.folder();
        match &self.viewer {
            Viewer::Operator => folder.person(typed),
            Viewer::KeyHolder { name: Some(name), .. } => folder.shown_as(name)?.ok_or(Error::KeyNeeded),
            Viewer::KeyHolder { name: None, .. } => Err(Error::NoMe(folder.settings.me.clone())),
            Viewer::Visitor => Err(Error::KeyNeeded),
        }
    }

    /// The data folder behind this view.
    pub fn folder(&self) -> &DataFolder {
        &self.dataset.folder
    }

    /// Resolves a typed link. Any web address is accepted, but a plain id must be in the index.
    pub fn typed_link(&self, typed: &str) -> Result<NamedLink, Error> {
        match is_web_link(typed) {
            true => Ok(NamedLink { link: typed.into(), source: String::new() }),
            false => Ok(self.named_link(LinkRef(self.find(Cube::find_link, typed)?))),
        }
    }

    /// Converts a link's id to its name and source, which stay valid when the index is rebuilt.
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
