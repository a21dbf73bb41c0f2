//! A person's interests: listing them, adding one by typing, and dropping one.

use itertools::Itertools;
use serde::Serialize;
use tagcube_posts::clipped;
use tagcube_recommender::{InterestSummary, Scope};
use tagcube_store::{Feedback, InterestChange, Person};
use tagcube_text::{fold, lowercase, stem, words};

use crate::error::Error;
use crate::folder::private_posts_of;
use crate::view::View;

/// The most interests that a person can add. A day's list has room for only a few of them.
const MAX_ADDED: usize = 50;
/// The most interests that a person can have dropped at one time.
const MAX_DROPPED: usize = 500;
/// The longest interest, in characters.
const LONGEST_INTEREST: usize = 80;
/// The longest text of one request, in bytes.
const LONGEST_TEXT: usize = 4 << 10;

/// One of a person's interests.
#[derive(Default, Serialize)]
pub struct InterestRow {
    /// Its name, which is also the topic of its links in a daily list.
    pub interest: String,
    /// Its share of a daily list, from 0 to 1.
    pub share: f32,
    /// How many of the person's posts belong to it.
    pub posts: usize,
    /// The titles of a few of those posts.
    pub examples: Vec<String>,
    /// Whether the person added it by typing.
    #[serde(skip)]
    pub is_typed: bool,
}

/// The caller of these methods must get `person` from [`View::own_person`], because interests are private.
impl View {
    /// A person's interests, the largest first.
    pub fn interests_of(&self, person: &Person) -> Result<Vec<InterestRow>, Error> {
        let user = self.user_shown_as(&person.name)?.unwrap_or_default();
        let scope = Scope::default().with_feedback(user.feedback);
        let row = |InterestSummary { name, share, posts, examples, is_typed }| InterestRow {
            interest: name,
            share,
            posts,
            examples,
            is_typed,
        };
        let mut rows =
            self.dataset.daily_ranker()?.interests(&user.profile, &scope).into_iter().map(row).collect_vec();
        // The ranker leaves out a typed interest that it cannot use, which must still be seen in order to be dropped.
        for interest in self.stored_feedback(person)?.added_interests {
            if !rows.iter().any(|row| is_same(&row.interest, &interest)) {
                rows.push(InterestRow { interest, is_typed: true, ..InterestRow::default() });
            }
        }
        rows.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(rows)
    }

    /// The interests that a person has typed and not dropped, the oldest first.
    pub fn added_interests(&self, person: &Person) -> Result<Vec<String>, Error> {
        let Feedback { added_interests, dropped_interests, .. } = self.stored_feedback(person)?;
        Ok(added_interests.into_iter().filter(|name| !dropped_interests.contains(name)).collect())
    }

    /// How many private bookmarks a person has.
    pub fn private_post_count(&self, person: &Person) -> Result<usize, Error> {
        Ok(self.folder().read(|snapshot| private_posts_of(snapshot, person))?.unwrap_or(0) as usize)
    }

    /// The interests that a person has dropped, the oldest first.
    pub fn dropped_interests(&self, person: &Person) -> Result<Vec<String>, Error> {
        Ok(self.stored_feedback(person)?.dropped_interests)
    }

    /// Parses typed interests into their names. It fails if there is none, or if one cannot be an interest.
    pub fn typed_interests(&self, typed: &str) -> Result<Vec<String>, Error> {
        check_length(typed)?;
        let name = |phrase: String| {
            lowercase(phrase.trim_start_matches('#').trim_end_matches(['.', '。'])).to_string()
        };
        let names =
            self.phrases(typed.trim()).into_iter().map(name).unique_by(|name| key_of(name)).collect_vec();
        let is_valid = |name: &str| {
            name.contains(char::is_alphanumeric)
                && !name.contains(char::is_control)
                && name.chars().count() <= LONGEST_INTEREST
        };
        match names.iter().find(|name| !is_valid(name)) {
            Some(name) => Err(Error::Invalid(format!(
                "`{}` is not an interest; write a word or a phrase of at most {LONGEST_INTEREST} characters, such as \
                 board games",
                clipped(&name.replace(char::is_control, " "), LONGEST_INTEREST)
            ))),
            None if names.is_empty() => Err(Error::Invalid("name an interest, such as board games".into())),
            None => Ok(names),
        }
    }

    /// Adds the [`Self::typed_interests`] with these names, and undoes any drop of them. An interest that was added
    /// before in another spelling is not added again.
    pub fn add_interests(&self, person: &Person, names: &[String]) -> Result<(), Error> {
        let stored = self.stored_feedback(person)?;
        let is_new = |name: &&String| !stored.added_interests.iter().any(|old| is_same(old, name));
        // A dropped interest returns under its old name, which may be stored as added too.
        let old_name = |name| stored.dropped_interests.iter().find(|old| is_same(old, name));
        let undone = names.iter().filter_map(|name| old_name(name.as_str()));
        let added = names.iter().filter(is_new).map(|name| old_name(name).unwrap_or(name)).collect_vec();
        if !added.is_empty() && stored.added_interests.len() + added.len() > MAX_ADDED {
            return Err(Error::Invalid(format!("you can add at most {MAX_ADDED} interests; drop one first")));
        }
        let undone = undone.map(|name| (InterestChange::Restore, name));
        self.change_interests(person, undone.chain(added.into_iter().map(|name| (InterestChange::Add, name))))
    }

    /// Drops the interests that `typed` names, and returns their names. If the person lacks one of them, nothing changes.
    pub fn drop_interests(&self, person: &Person, typed: &str) -> Result<Vec<String>, Error> {
        let (interests, dropped) = (self.interests_of(person)?, self.dropped_interests(person)?);
        let current = interests.into_iter().map(|row| row.interest).collect_vec();
        // Dropping an interest twice, as with a double click, is not an error.
        let names =
            self.names_among(typed, &[&current[..], &dropped].concat(), "one of your interests", &current)?;
        if dropped.iter().chain(&names).unique().count() > MAX_DROPPED {
            return Err(Error::Invalid(format!(
                "you can drop at most {MAX_DROPPED} interests; bring one back first"
            )));
        }
        self.change_interests(person, names.iter().map(|name| (InterestChange::Drop, name)))?;
        Ok(names)
    }

    /// Undoes the drop of the interests that `typed` names, and returns their names.
    pub fn restore_interests(&self, person: &Person, typed: &str) -> Result<Vec<String>, Error> {
        let dropped = self.dropped_interests(person)?;
        let names = self.names_among(typed, &dropped, "a dropped interest", &dropped)?;
        self.change_interests(person, names.iter().map(|name| (InterestChange::Restore, name)))?;
        Ok(names)
    }

    /// Whether any link in the index is about an interest.
    pub fn has_links_about(&self, interest: &str) -> bool {
        !self.dataset.index.about(Scope::default(), interest).is_empty()
    }

    /// Finds the names in `typed` among the `known` ones. An error says that a name is not `what`, and lists the `choices`.
    fn names_among(
        &self,
        typed: &str,
        known: &[String],
        what: &str,
        choices: &[String],
    ) -> Result<Vec<String>, Error> {
        check_length(typed)?;
        let find = |name: &str| known.iter().find(|known| is_same(known, name)).cloned();
        // A name that was found in someone's posts may itself contain a separator.
        if let Some(name) = find(typed) {
            return Ok(vec![name]);
        }
        let advice = match choices {
            [] => "there are none".into(),
            _ => format!("choose among {}", clipped(&choices.join(", "), 400)),
        };
        let found = |name: String| {
            find(&name).ok_or_else(|| Error::Invalid(format!("`{name}` is not {what}; {advice}")))
        };
        self.typed_interests(typed)?.into_iter().map(found).collect()
    }

    fn stored_feedback(&self, person: &Person) -> Result<Feedback, Error> {
        Ok(self.folder().read(|snapshot| Ok(snapshot.feedback(person)?))?.unwrap_or_default())
    }

    fn change_interests<'a>(
        &self,
        person: &Person,
        changes: impl Iterator<Item = (InterestChange, &'a String)>,
    ) -> Result<(), Error> {
        let changes = changes.map(|(change, name)| (change, name.as_str())).collect_vec();
        self.folder().write(|store| store.change_interests(person, &changes))
    }
}

/// What the spellings of one interest share. It ignores case, accents, punctuation and plurals, as matching does.
fn key_of(name: &str) -> String {
    words(&fold(name)).map(stem).join(" ")
}

fn is_same(a: &str, b: &str) -> bool {
    key_of(a) == key_of(b)
}

fn check_length(typed: &str) -> Result<(), Error> {
    match typed.len() {
        ..=LONGEST_TEXT => Ok(()),
        _ => Err(Error::Invalid(format!("give at most {LONGEST_TEXT} bytes of interests at a time"))),
    }
}
