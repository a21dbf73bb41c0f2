//! The users that a scrape is asked for by name.

use std::collections::HashMap;

use tagcube_datadir::{CrawlDb, Moment};
use tagcube_harvester::{Roster, with_public_names};
use tagcube_sites::{Person, Source};

use crate::error::{Error, Invalid, Outcome};
use crate::event::{Event, Note, Problem};
use crate::service::Service;

/// Names by source. If no name was given at all, every user is selected.
#[derive(Default)]
pub struct SelectedUsers(Option<HashMap<String, Vec<String>>>);

impl SelectedUsers {
    /// Adds the typed users to the roster. The outcome is a failure if one of them was forgotten.
    pub fn register(
        service: &Service,
        db: &CrawlDb,
        sources: &[Source],
        users: &[String],
    ) -> Result<(Self, Outcome), Error> {
        if users.is_empty() {
            return Ok(Default::default());
        }
        let (roster, mut outcome) = (Roster::new(db), Outcome::Done);
        let (known, mut selected) = (roster.accounts()?, HashMap::<_, Vec<_>>::new());
        for typed in users {
            let (source, name) = find_source(typed, sources, &known)?;
            let is_known = known.contains(&(source.name().to_owned(), name.to_owned()));
            let person = match source.spec.has_own_servers && !is_known {
                true => source.kind.person_at(name).ok_or_else(|| Invalid::UnknownServer(name.into()))?,
                false => Person::named(name),
            };
            let people = with_public_names(db, source, &[person])?;
            roster.add(source.name(), &people, 0, Moment::now())?;
            let Some(name) = roster.main_name(source.name(), &people[0].name)? else {
                service.report(Event::Failure(Problem::UserForgotten(typed)));
                outcome = Outcome::Failed;
                continue;
            };
            if source.spec.has_secret_addresses && !is_known {
                service.note(Note::FeedNamed { address: typed, name: &name });
            }
            selected.entry(source.name().to_owned()).or_default().push(name);
        }
        Ok((Self(Some(selected)), outcome))
    }

    /// The selected users of a source. `None` means all of them.
    pub fn of(&self, source: &Source) -> Option<&[String]> {
        self.0.as_ref().map(|selected| selected.get(source.name()).map_or(&[][..], Vec::as_slice))
    }
}

/// Splits `name@source`. A bare name belongs to the only source that knows it, or else to the only source.
fn find_source<'a>(
    typed: &'a str,
    sources: &'a [Source],
    known: &[(String, String)],
) -> Result<(&'a Source, &'a str), Invalid> {
    let split = |source: &'a Source| Some((source, typed.strip_suffix(source.name())?.strip_suffix('@')?));
    if let Some(found) = sources.iter().find_map(split) {
        return Ok(found);
    }
    let knows = |source: &&Source| known.iter().any(|(of, name)| of == source.name() && name == typed);
    let is_unknown = !sources.iter().any(|source| knows(&source));
    match &Vec::from_iter(sources.iter().filter(|source| is_unknown || knows(source)))[..] {
        [source] => Ok((source, typed)),
        several => {
            let choices = several.iter().map(|source| format!("{typed}@{}", source.name()));
            Err(Invalid::AmbiguousUser(typed.into(), choices.collect()))
        }
    }
}
