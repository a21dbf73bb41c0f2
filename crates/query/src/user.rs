//! Resolves the person whom a question is about, limited to what the viewer may see. Every profile is built here, and
//! this is the only way for a question to reach a private post.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use tagcube_posts::{Post, Record, is_web_link};
use tagcube_recommender::{Coverage, Cube, Feedback, Id, Kind, Profile, UserId};
use tagcube_store::{People, Snapshot};
use tagcube_text::fold;

use crate::error::Error;
use crate::folder::private_posts_of;
use crate::view::{View, Viewer};

/// The `user` in results for typed tags, an uploaded export or an anonymous request.
pub const VISITOR: &str = "visitor";

/// Maximum number of typed tags. It does not apply to the operator.
const MAX_TAGS: usize = 50;

/// A person in the store, or a newcomer, with the profile that rankers use.
#[derive(Clone, Default)]
pub struct User<'a> {
    /// The display name.
    pub name: Cow<'a, str>,
    pub(crate) profile: Arc<Profile>,
    /// Whether the viewer sees this person's private posts, which are then in the profile.
    pub(crate) is_own: bool,
    /// The person's saves, dismissals and mutes, which are as private as their private posts.
    pub(crate) feedback: Option<Arc<Feedback>>,
    /// Whether answers about this person depend on private posts, fetched pages or feedback in the store.
    pub has_private_data: bool,
}

impl<'a> User<'a> {
    /// A user with an empty profile.
    pub fn newcomer(name: &'a str) -> Self {
        Self::new(name, Profile::default())
    }

    /// Whether the viewer sees this person's private posts and feedback.
    pub fn is_own(&self) -> bool {
        self.is_own
    }

    fn new(name: &'a str, profile: Profile) -> Self {
        Self { name: name.into(), profile: Arc::new(profile), ..Self::default() }
    }
}

/// The tags that someone typed as their interests.
pub struct TypedTags<'a> {
    /// Someone who likes the known tags.
    pub user: User<'a>,
    /// The recognised tags, spelled as in the index, and the words that occur in its titles.
    pub known: Vec<String>,
    /// The other words, as they were typed.
    pub unknown: Vec<String>,
}

impl View {
    /// Resolves a name such as `alice`, `alice@pinboard` or `me`. The profile includes private posts if the viewer is
    /// the operator or holds that person's key. To anyone else, a person with no public post does not exist.
    /// Suggestions for an unknown name come from the index, never from the store.
    pub fn user(&self, typed: &str) -> Result<User<'_>, Error> {
        self.with_respelling(typed, |name| self.user_spelled(name))
    }

    /// Looks a user's name up as it was typed. If that fails, it tries it without the white space around it, and then
    /// tries the one name known to the viewer that differs only in case or accents.
    pub(crate) fn with_respelling<T>(
        &self,
        typed: &str,
        find: impl Fn(&str) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match find(typed) {
            Err(Error::Unknown(..)) if typed.trim() != typed => self.with_respelling(typed.trim(), find),
            Err(unknown @ Error::Unknown(..)) => {
                let (wanted, names) = (fold(typed), self.user_names().chain(self.viewer.name()));
                names.filter(|name| fold(name) == wanted).unique().exactly_one().map_or(Err(unknown), find)
            }
            found => found,
        }
    }

    fn user_spelled(&self, typed: &str) -> Result<User<'_>, Error> {
        let cube = self.cube();
        if let Some(user) = self.indexed_user(typed).filter(|_| self.viewer == Viewer::Visitor) {
            return Ok(user);
        }
        let find = |people: &People| {
            let own = match &self.viewer {
                Viewer::Operator => Some(people.find(typed)?),
                viewer => (people.shown_as(typed).or_else(|| people.find(typed).ok()))
                    .filter(|person| Some(&*person.name) == viewer.name()),
            };
            let Some(person) = own else {
                let by_other_name = || self.indexed_user(&people.find_visible(typed)?.name);
                return Ok(self.indexed_user(typed).or_else(by_other_name));
            };
            let key = people.snapshot().own_revision(person)?;
            let is_current = self.dataset.index.lag_behind(people, self.now)? == Some(0);
            let make = || Profile::of_owner(cube, is_current, people, person, self.now);
            let profile = self.dataset.caches.own_profiles.get_or_make(key, make)?;
            let feedback = Some(self.feedback(people.snapshot(), person)?);
            let stored = people.snapshot().feedback(person)?;
            let choices = stored.mutes.len() + stored.added_interests.len() + stored.dropped_interests.len();
            let has_feedback = !stored.dismissals.is_empty() || choices > 0;
            let has_private_data = has_feedback
                || private_posts_of(people.snapshot(), person)? > 0
                || people.snapshot().has_read_pages(person)?;
            let name = person.name.clone().into();
            Ok(Some(User { name, profile, is_own: true, feedback, has_private_data }))
        };
        match self.dataset.folder.read_near(typed, find)?.flatten() {
            Some(user) => Ok(user),
            None => Ok(self.nth_user(self.find(Cube::find_user, typed)?.index())),
        }
    }

    /// Like [`Self::user`], for the person whose display name is exactly `name`. Returns `None` if there is no such
    /// person.
    pub fn user_shown_as(&self, name: &str) -> Result<Option<User<'_>>, Error> {
        let Some(person) = self.folder().shown_as(name)? else { return Ok(None) };
        // Use the account's full name: for the operator, another person's display name could resolve to `me`.
        person.accounts.first().map(|account| self.user(&account.full_name())).transpose()
    }

    /// The person with exactly this name, with only their public posts.
    pub fn indexed_user(&self, name: &str) -> Option<User<'_>> {
        self.cube().user(name).map(|user| self.nth_user(user.index()))
    }

    /// The user at a position below [`Self::counts`]`().users`, with only their public posts.
    pub fn nth_user(&self, at: usize) -> User<'_> {
        User::new(self.cube().name(UserId::new(at)), Profile::of_user(self.cube(), UserId::new(at)))
    }

    /// The names of everyone who has a public post.
    pub fn user_names(&self) -> impl Iterator<Item = &str> {
        self.cube().users().map(|user| self.cube().name(user))
    }

    /// Parses typed interests, each a tag, a word or a phrase. At least one must be known. With `is_strict` all must be,
    /// because a program would not notice that one was ignored.
    pub fn typed_tags(&self, typed: &[String], is_strict: bool) -> Result<TypedTags<'_>, Error> {
        let cube = self.cube();
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        let check_count = |count| match count > MAX_TAGS && self.viewer != Viewer::Operator {
            true => Err(Error::Invalid(format!("give at most {MAX_TAGS} tags"))),
            false => Ok(()),
        };
        let phrases = Vec::from_iter(typed.iter().flat_map(|text| self.phrases(text)).unique());
        check_count(phrases.len())?;
        for phrase in phrases.iter().map(String::as_str) {
            for word in
                if self.is_list_of_tags(phrase) { phrase.split_whitespace().collect() } else { vec![phrase] }
            {
                let interest = |word| self.dataset.index.interest(word);
                let tag = word.strip_prefix('#').filter(|_| cube.tag(word).is_none());
                match interest(tag.unwrap_or(word)) {
                    Some(interest) if known.contains(&interest) => {}
                    Some(interest) => known.push(interest),
                    None => unknown.push(word.to_owned()),
                }
            }
        }
        match known.len() + unknown.len() {
            0 => return Err(Error::Invalid("`tags` needs a tag, as in rust,wasm".into())),
            count => check_count(count)?,
        }
        if let Some(tag) = unknown.first().filter(|_| is_strict || known.is_empty()) {
            self.find(Cube::find_tag, tag)?;
        }
        let user = User::new(VISITOR, Profile::of_interests(cube, known.clone()));
        Ok(TypedTags { user, known, unknown })
    }

    /// Builds a user from an export, without storing it. Private posts are included, because only the sender sees the
    /// answer.
    pub fn owner_of(&self, records: Vec<Record>) -> Result<User<'_>, Error> {
        // Only plain ids need a source, and finding the source reads every account, so skip that for web links.
        let posts = match records.iter().all(|record| is_web_link(&record.post.link)) {
            true => records.into_iter().map(|record| (String::new(), String::new(), record.post)).collect(),
            false => self.attribute(records)?,
        };
        let posts = posts.iter().map(|(_, source, post)| (source.as_str(), post));
        Ok(User::new(VISITOR, Profile::of_posts(self.cube(), posts, self.now)))
    }

    /// Returns each post of a file with its user's name and its source, which is needed to resolve a plain id.
    pub fn attribute(&self, records: Vec<Record>) -> Result<Vec<(String, String, Post)>, Error> {
        let attribute = |snapshot: &Snapshot| {
            let people = self.dataset.folder.settings.people(snapshot)?;
            // Ignore private accounts and sources. Otherwise a visitor could learn that they exist from which ids
            // match.
            let is_operator = self.viewer == Viewer::Operator;
            let mut public_sources = HashMap::new();
            for account in
                people.everyone().iter().flat_map(|person| &person.accounts).filter(|_| !is_operator)
            {
                let is_public = public_sources.entry(account.source.as_str()).or_insert(false);
                *is_public = *is_public || people.snapshot().has_visible_post(account.id, people.policy())?;
            }
            let mut public_names = HashMap::new();
            let attribute = |Record { source, user, post, .. }| {
                let source =
                    source.filter(|source| is_operator || public_sources.get(&**source) == Some(&true));
                let is_public = |name: &String| people.find_visible(name).is_some();
                let user = user.filter(|name| {
                    is_operator || *public_names.entry(name.clone()).or_insert_with_key(is_public)
                });
                let (user, source) = people.attribute(user.as_deref(), source.as_deref().unwrap_or_default());
                (user, source, post)
            };
            Ok(records.into_iter().map(attribute).collect())
        };
        Ok(self.dataset.folder.read(attribute)?.unwrap_or_default())
    }

    /// Spelling suggestions for a name that is not in the index.
    pub fn nearest_names(&self, kind: Kind, typed: &str) -> Vec<String> {
        match self.find(|cube, typed| cube.find(kind, typed), typed) {
            Err(Error::Unknown(unknown, _)) => unknown.nearest,
            _ => Vec::new(),
        }
    }

    /// How many of a user's posts the default ranker can use. The counts are kept consistent with the `reasons` shown.
    pub fn coverage(&self, user: &User, reasons: &[&str]) -> Coverage {
        self.dataset.index.coverage(&user.profile, reasons)
    }

    /// The tags that best describe a user's interests, the strongest first.
    pub fn interests(&self, user: &User) -> impl Iterator<Item = &str> {
        self.dataset.index.interests(&user.profile).into_iter().map(|tag| self.cube().name(tag))
    }
}
