//! Resolves names to people: which accounts are one person, what each person is called, and whom a typed name
//! means.
//!
//! Everyone except `me` has exactly one account. An account with no visible post never affects other people's
//! names or messages, because that would reveal that it exists.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::account::{Account, AccountId, accounts_where};
use crate::error::Error;
use crate::lookup::Lookup;
use crate::me::{ME, own_accounts};
use crate::snapshot::Snapshot;
use crate::visibility::Policy;

/// One user, with one account or several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// The displayed name: `alice`, or `alice@pinboard` if someone else has the same name.
    pub name: String,
    /// Never empty.
    pub accounts: Vec<Account>,
}

/// The ids of a person's accounts as a JSON array, for `json_each`.
pub(crate) fn account_list(person: &Person) -> Result<String, Error> {
    Ok(serde_json::to_string(&Vec::from_iter(person.accounts.iter().map(|account| account.id.0)))?)
}

/// The people in a snapshot of the store, also those whose posts are all private.
pub struct People<'a> {
    snapshot: &'a Snapshot<'a>,
    policy: Policy,
    /// The accounts of each name.
    named: HashMap<String, Vec<Account>>,
    /// Each account's position in `people`.
    owners: HashMap<AccountId, usize>,
    /// `me` first, if there is one.
    people: Vec<Person>,
    has_me: Result<bool, Lookup>,
    accounts_by_source: BTreeMap<String, usize>,
}

impl<'a> People<'a> {
    /// Reads every account. `me` lists the operator's own accounts, each as `NAME` or `NAME@SOURCE`.
    pub fn new(snapshot: &'a Snapshot<'a>, me: &[String], policy: Policy) -> Result<Self, Error> {
        Self::of_accounts(snapshot, snapshot.accounts()?, me, policy)
    }

    /// Reads only `me` and the accounts that one typed name may mean, which takes no longer in a larger store.
    /// For those accounts it gives the same answers as [`Self::new`].
    pub fn near(
        snapshot: &'a Snapshot<'a>,
        typed: &str,
        me: &[String],
        policy: Policy,
    ) -> Result<Self, Error> {
        // A lookup depends only on the accounts with the typed name, or with a part of it that comes before an
        // `@`.
        let mut names = BTreeSet::new();
        for typed in me.iter().map(String::as_str).chain([typed]) {
            names.extend(typed.match_indices('@').map(|(at, _)| &typed[..at]).chain([typed]));
        }
        let mut accounts = Vec::new();
        for name in names {
            accounts.extend(accounts_where(&snapshot.db, "name = ?", [name])?);
        }
        accounts.sort_by_key(|account| account.id);
        Self::of_accounts(snapshot, accounts, me, policy)
    }

    fn of_accounts(
        snapshot: &'a Snapshot<'a>,
        accounts: Vec<Account>,
        me: &[String],
        policy: Policy,
    ) -> Result<Self, Error> {
        let (named, owners, accounts_by_source) = Default::default();
        let mut all = Self {
            snapshot,
            policy,
            named,
            owners,
            people: Vec::new(),
            has_me: Ok(false),
            accounts_by_source,
        };
        for account in &accounts {
            all.named.entry(account.name.clone()).or_default().push(account.clone());
            *all.accounts_by_source.entry(account.source.clone()).or_default() += 1;
        }
        let (mut mine, mut unclear) = (Vec::new(), None);
        for typed in me {
            match own_accounts(&snapshot.db, typed)? {
                Ok(found) => {
                    found.into_iter().for_each(|own| mine.extend((!mine.contains(&own)).then_some(own)))
                }
                Err(ambiguous) => unclear = unclear.or(Some(ambiguous)),
            }
        }
        all.has_me = unclear.map_or(Ok(!mine.is_empty()), Err);
        let others =
            accounts.into_iter().filter(|account| !mine.contains(account)).map(|account| vec![account]);
        for accounts in std::iter::once(mine.clone()).chain(others) {
            let visible = accounts.iter().find(|account| accounts.len() > 1 && all.is_visible(account));
            let Some(name) = visible.or(accounts.first()).map(|first| all.shown_name(first)) else {
                continue;
            };
            all.owners.extend(accounts.iter().map(|account| (account.id, all.people.len())));
            all.people.push(Person { name, accounts });
        }
        Ok(all)
    }

    /// The snapshot that they are in.
    pub fn snapshot(&self) -> &'a Snapshot<'a> {
        self.snapshot
    }

    /// The policy that decides which of their posts are visible.
    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// Everyone who was read, with `me` first.
    pub fn everyone(&self) -> &[Person] {
        &self.people
    }

    /// The person made of the operator's own accounts, if the store has any of them.
    ///
    /// # Errors
    /// [`Lookup::AmbiguousMe`], because any answer would leave out one of the operator's accounts or include a
    /// stranger's.
    pub fn me(&self) -> Result<Option<&Person>, Lookup> {
        self.has_me.clone().map(|has_me| self.people.first().filter(|_| has_me))
    }

    /// The accounts of `me` that have visible posts, if there are several. The index counts them as one user, and
    /// must be rebuilt when this list changes, which even a private post can cause.
    pub fn joined_accounts(&self) -> Vec<AccountId> {
        let accounts = self.people.iter().take(1).flat_map(|me| &me.accounts);
        let visible: Vec<_> = accounts.filter(|account| self.is_visible(account)).map(|own| own.id).collect();
        if visible.len() > 1 { visible } else { Vec::new() }
    }

    /// The person who has this account.
    pub fn owner_of(&self, account: AccountId) -> Option<&Person> {
        self.people.get(*self.owners.get(&account)?)
    }

    /// The person whose displayed name is exactly this.
    pub fn shown_as(&self, name: &str) -> Option<&Person> {
        let mut owners = self.bearers(name).into_iter().filter_map(|account| self.owner_of(account.id));
        owners.find(|person| person.name == name)
    }

    /// The person whom the operator means by `alice`, `alice@pinboard` or `me`.
    pub fn find(&self, typed: &str) -> Result<&Person, Lookup> {
        if typed == ME
            && let Some(me) = self.me()?
        {
            return Ok(me);
        }
        let found = self.choose(typed, self.bearers(typed))?;
        found.and_then(|account| self.owner_of(account.id)).ok_or_else(|| self.unknown(typed, []))
    }

    /// The accounts that the operator means: all of `me`, or else only those that have the typed name.
    pub fn find_accounts(&self, typed: &str) -> Result<Vec<&Account>, Lookup> {
        let bearers = self.bearers(typed);
        Ok(self.find(typed)?.accounts.iter().filter(|own| typed == ME || bearers.contains(own)).collect())
    }

    /// The person whom a visitor means. For a visitor, an account with no visible post does not exist, and `me`
    /// is an ordinary name.
    pub fn find_visible(&self, typed: &str) -> Option<&Person> {
        let mut bearers = self.bearers(typed);
        bearers.retain(|account| self.is_visible(account));
        self.owner_of(self.choose(typed, bearers).ok()??.id)
    }

    /// Like [`Self::find_visible`], but returns everyone with that name, and includes the private accounts of
    /// `viewer`.
    pub fn all_called(&self, typed: &str, viewer: Option<&Person>) -> Vec<&Person> {
        let is_known = |account: &&Account| {
            viewer.is_some_and(|own| own.accounts.contains(account)) || self.is_visible(account)
        };
        self.bearers(typed)
            .into_iter()
            .filter(is_known)
            .filter_map(|account| self.owner_of(account.id))
            .collect()
    }

    /// The source and name of the one account that matches, among the stored accounts and `others`. Unlike
    /// [`Self::find`] it never prefers one namesake to another, so use it for actions that cannot be undone.
    pub fn find_exactly(&self, typed: &str, others: &[(String, String)]) -> Result<(String, String), Lookup> {
        let stored = self.named.values().flatten().map(|account| (&account.source, &account.name));
        let known: BTreeSet<_> = stored.chain(others.iter().map(|(source, name)| (source, name))).collect();
        let full_name = |(source, name): &(&String, &String)| format!("{name}@{source}");
        let named: Vec<_> = known.iter().filter(|(_, name)| *name == typed).collect();
        match (known.iter().find(|account| full_name(account) == typed), &named[..]) {
            (Some(&(source, name)), _) | (None, &[&(source, name)]) => Ok((source.clone(), name.clone())),
            (None, []) => {
                let unstored = others.iter().map(|(_, name)| name.as_str());
                Err(self.unknown(typed, unstored.filter(|name| !self.named.contains_key(*name))))
            }
            _ => Err(Lookup::Ambiguous {
                typed: typed.into(),
                choices: named.into_iter().map(full_name).collect(),
            }),
        }
    }

    /// Matches a record of a test file to the store. Returns the displayed name of its user (`me` if it has none,
    /// and the name itself if it is unknown), and the source that its plain ids belong to. A file that lies
    /// outside its data set's folder has a source that the store lacks. Its ids are then assigned to its user's
    /// source, or else to the source with the most accounts.
    pub fn attribute(&self, name: Option<&str>, source: &str) -> (String, String) {
        let account = name.and_then(|name| {
            let in_source = self.named.get(name).and_then(|all| all.iter().find(|one| one.source == source));
            in_source.or_else(|| self.choose(name, self.bearers(name)).ok()?)
        });
        let me = self.me().ok().flatten().filter(|_| name.is_none_or(|name| name == ME));
        let person = account.and_then(|account| self.owner_of(account.id)).or(me);
        let largest = || self.accounts_by_source.iter().max_by_key(|&(_, size)| size).map(|(known, _)| known);
        let source = match account {
            Some(account) => &account.source,
            None if self.accounts_by_source.contains_key(source) => source,
            None => largest().map_or(source, String::as_str),
        };
        (person.map_or(name.unwrap_or(ME), |person| &person.name).to_owned(), source.to_owned())
    }

    /// The account whose full name this is, or else all accounts with this name.
    fn bearers(&self, typed: &str) -> Vec<&Account> {
        match self.with_full_name(typed) {
            Some(account) => vec![account],
            None => self.named.get(typed).into_iter().flatten().collect(),
        }
    }

    fn with_full_name(&self, typed: &str) -> Option<&Account> {
        typed.match_indices('@').find_map(|(at, _)| {
            self.named.get(&typed[..at])?.iter().find(|account| account.source == typed[at + 1..])
        })
    }

    /// Picks one of several accounts with the same name: the only one that has visible posts.
    fn choose<'s>(&self, typed: &str, mut bearers: Vec<&'s Account>) -> Result<Option<&'s Account>, Lookup> {
        let is_one_person = |bearers: &[&Account]| {
            bearers.windows(2).all(|pair| self.owners.get(&pair[0].id) == self.owners.get(&pair[1].id))
        };
        if is_one_person(&bearers) {
            return Ok(bearers.first().copied());
        }
        bearers.retain(|account| self.is_visible(account));
        match bearers.first() {
            Some(first) if is_one_person(&bearers) => Ok(Some(first)),
            _ => Err(Lookup::Ambiguous {
                typed: typed.into(),
                choices: bearers.into_iter().map(Account::full_name).collect(),
            }),
        }
    }

    fn shown_name(&self, account: &Account) -> String {
        let namesakes = self.named.get(&account.name).map_or(&[][..], Vec::as_slice);
        let is_sole_visible = || {
            self.is_visible(account)
                && !namesakes.iter().any(|other| other != account && self.is_visible(other))
        };
        let is_clear =
            self.with_full_name(&account.name).is_none() && (namesakes.len() < 2 || is_sole_visible());
        if is_clear { account.name.clone() } else { account.full_name() }
    }

    fn unknown<'s>(&'s self, typed: &str, others: impl IntoIterator<Item = &'s str>) -> Lookup {
        // `self` may hold only some accounts, so all are read for the suggestions. If that fails, the error just
        // has none.
        let all = Self::new(self.snapshot, &[], self.policy).map(|all| all.people).unwrap_or_default();
        let visible = all.into_iter().filter(|person| self.is_visible(&person.accounts[0]));
        let shown: Vec<String> = visible.map(|person| person.name).collect();
        let names = shown.iter().map(String::as_str).chain(others.into_iter().map(|name| -> &str { name }));
        Lookup::Unknown { typed: typed.into(), nearest: tagcube_posts::nearest_names(typed, names) }
    }

    /// Whether others see any post of an account. A read error counts as no, and is reported by whatever reads
    /// the posts.
    pub fn is_visible(&self, account: &Account) -> bool {
        self.snapshot.has_visible_post(account.id, self.policy).unwrap_or(false)
    }
}
