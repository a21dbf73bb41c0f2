//! The store's accounts as the cube's users: everyone alone, but for `me`, whose accounts count as one.

use std::collections::BTreeMap;

use tagcube_posts::Post;
use tagcube_store::{
    Account, AccountId, LOCAL_SOURCE, Lookup, Policy, Snapshot, display_names, find_account,
};

use crate::{Corpus, Cube, Error, Profile, Settings};

/// Always means the user of one's own accounts, unless some account has that name.
const ME: &str = "me";

/// One user, with one account or several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// As results show it, and as the cube has it.
    pub name: String,
    /// At least one.
    pub accounts: Vec<Account>,
}

/// Everyone in a snapshot of the store, also those whom the cube lacks because all their posts are private.
pub struct People<'a> {
    snapshot: &'a Snapshot<'a>,
    policy: Policy,
    accounts: Vec<Account>,
    /// `me` first, if there is one.
    people: Vec<Person>,
    has_me: bool,
}

impl<'a> People<'a> {
    /// Reads the accounts, and no post.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn new(snapshot: &'a Snapshot<'a>, settings: &Settings) -> Result<Self, Error> {
        let accounts = snapshot.accounts()?;
        let policy = Policy { include_private: settings.include_private };
        // A stranger on some site may have one's name, so a bare name means the imported account first.
        let own = |typed: &String| {
            find_account(&accounts, &format!("{typed}@{LOCAL_SOURCE}"))
                .or_else(|_| find_account(&accounts, typed))
                .ok()
        };
        let mine: Vec<AccountId> = settings.me.iter().filter_map(own).map(|account| account.id).collect();
        let alone = |(name, account): (String, &Account)| Person { name, accounts: vec![account.clone()] };
        let (mut me, others): (Vec<Person>, Vec<Person>) = shown_names(snapshot, &accounts, policy)?
            .into_iter()
            .zip(&accounts)
            .map(alone)
            .partition(|person| mine.contains(&person.accounts[0].id));
        me.sort_by_key(|person| mine.iter().position(|&id| id == person.accounts[0].id));
        let me = me.into_iter().reduce(|mut first, other| {
            first.accounts.extend(other.accounts);
            first
        });
        Ok(Self {
            snapshot,
            policy,
            accounts,
            has_me: me.is_some(),
            people: me.into_iter().chain(others).collect(),
        })
    }

    /// The user made of the accounts in [`Settings::me`], if the store has any of them.
    pub fn me(&self) -> Option<&Person> {
        self.people.first().filter(|_| self.has_me)
    }

    /// The user whom `alice`, `alice@pinboard` or `me` means.
    ///
    /// # Errors
    /// [`Error::User`] if the name fits nobody, or several people.
    pub fn find(&self, typed: &str) -> Result<&Person, Error> {
        let owner = |account: &Account| {
            self.people.iter().find(|person| person.accounts.iter().any(|own| own.id == account.id))
        };
        let is_me = |me: &&Person| {
            let mut bearers = self.accounts.iter().filter(|account| account.name == typed).peekable();
            typed == ME || (bearers.peek().is_some() && bearers.all(|account| me.accounts.contains(account)))
        };
        let unknown = || Lookup::Unknown { typed: typed.into(), nearest: Vec::new() };
        match find_account(&self.accounts, typed) {
            Ok(account) => Ok(owner(account).ok_or_else(unknown)?),
            Err(failed) => {
                let shown_so = || self.people.iter().find(|person| person.name == typed);
                Ok(self.me().filter(is_me).or_else(shown_so).ok_or(failed)?)
            }
        }
    }

    /// The user that a file means by this name, or by none, and the source that its plain ids belong to. A
    /// file in another folder than its data set has a source that the store lacks. Its ids are then taken to
    /// be of its user's source, or failing that of the largest. An unknown name comes back as it is.
    pub fn attribute(&self, name: Option<&str>, source: &str) -> (String, String) {
        let named = name.and_then(|name| self.written_as(name, source));
        let person =
            named.map(|(person, _)| person).or(self.me().filter(|_| name.is_none_or(|name| name == ME)));
        let source = named.map_or_else(|| self.known_source(source), |(_, account)| &account.source);
        (person.map_or(name.unwrap_or(ME), |person| &person.name).to_owned(), source.to_owned())
    }

    /// This source if the store has it, else the one with the most accounts.
    fn known_source<'s>(&'s self, source: &'s str) -> &'s str {
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        self.accounts.iter().for_each(|account| *sizes.entry(&account.source).or_default() += 1);
        sizes
            .into_iter()
            .max_by_key(|&(known, size)| (known == source, size))
            .map_or(source, |(known, _)| known)
    }

    /// Prefers the account in this source. Unlike [`Self::find`], a miss costs no search for likely names.
    fn written_as(&self, name: &str, source: &str) -> Option<(&Person, &Account)> {
        let accounts = || {
            self.people.iter().flat_map(|person| person.accounts.iter().map(move |account| (person, account)))
        };
        let is_full_name =
            |account: &Account| name.rsplit_once('@') == Some((&account.name, &account.source));
        (accounts().find(|(_, account)| account.name == name && account.source == source))
            .or_else(|| accounts().find(|(person, account)| person.name == name || is_full_name(account)))
    }

    /// A person's profile with their private posts in it: for their own eyes only. `now` is in Unix seconds.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn own_profile(&self, person: &Person, cube: &Cube, now: i64) -> Result<Profile, Error> {
        let owner = cube.user(&person.name);
        let mut hidden = 0;
        for account in person.accounts.iter().filter(|_| !self.policy.include_private) {
            hidden += self.snapshot.census(account.id, None)?.private;
        }
        if let (Some(user), 0) = (owner, hidden) {
            return Ok(Profile::of_user(cube, user));
        }
        let mut posts: Vec<(&str, Post)> = Vec::new();
        for account in &person.accounts {
            posts.extend(
                self.snapshot.own_posts(account.id)?.into_iter().map(|post| (account.source.as_str(), post)),
            );
        }
        let profile = Profile::of_posts(cube, posts.iter().map(|(source, post)| (*source, post)), now);
        Ok(Profile { owner, ..profile })
    }
}

/// A namesake with no visible post changes nobody else's name, which would show that they exist.
fn shown_names(snapshot: &Snapshot, accounts: &[Account], policy: Policy) -> Result<Vec<String>, Error> {
    let mut names = display_names(accounts);
    let (mut places, mut visible) = (Vec::new(), Vec::new());
    for (place, account) in
        accounts.iter().enumerate().filter(|&(place, account)| names[place] != account.name)
    {
        if snapshot.has_visible_post(account.id, policy)? {
            places.push(place);
            visible.push(account.clone());
        }
    }
    for (place, name) in places.into_iter().zip(display_names(&visible)) {
        names[place] = name;
    }
    Ok(names)
}

impl Corpus for People<'_> {
    fn users(&self) -> Vec<String> {
        self.people.iter().map(|person| person.name.clone()).collect()
    }

    fn posts(&self, user: usize, each: &mut dyn FnMut(&str, &Post)) -> Result<(), Error> {
        for account in self.people.get(user).map_or(&[][..], |person| &person.accounts) {
            self.snapshot.visible_posts(account.id, self.policy, |post| each(&account.source, post))?;
        }
        Ok(())
    }
}
