//! People: a name within a source, and how one is typed and shown.

use std::collections::HashMap;

/// The source of files that name none.
pub const LOCAL_SOURCE: &str = "local";

/// An account's number in one store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AccountId(pub i64);

/// A name within a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// Its number in the store.
    pub id: AccountId,
    /// The site or data set, or `local`.
    pub source: String,
    /// As the source spells it.
    pub name: String,
}

impl Account {
    /// `alice@pinboard`.
    pub fn full_name(&self) -> String {
        format!("{}@{}", self.name, self.source)
    }

    fn has_full_name(&self, typed: &str) -> bool {
        typed.strip_prefix(&self.name).and_then(|rest| rest.strip_prefix('@')) == Some(&self.source)
    }
}

/// Why a typed name gave no account.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Lookup {
    /// Nobody has it.
    #[error("there is no user `{typed}`{}", suggestion(nearest))]
    Unknown {
        /// What was asked for.
        typed: String,
        /// Names that are spelled much like it, best first.
        nearest: Vec<String>,
    },
    /// Several sources have it.
    #[error("several sources have a user `{typed}`; name one of {}", choices.join(", "))]
    Ambiguous {
        /// What was asked for.
        typed: String,
        /// Their full names.
        choices: Vec<String>,
    },
}

fn suggestion(nearest: &[String]) -> String {
    match nearest {
        [] => "; check the spelling, and that this is the right data folder".into(),
        _ => format!("; the nearest names are {}", nearest.join(", ")),
    }
}

/// The account that `alice` or `alice@pinboard` means.
pub fn find_account<'a>(accounts: &'a [Account], typed: &str) -> Result<&'a Account, Lookup> {
    if let Some(account) = accounts.iter().find(|account| account.has_full_name(typed)) {
        return Ok(account);
    }
    let named: Vec<&Account> = accounts.iter().filter(|account| account.name == typed).collect();
    match named[..] {
        [account] => Ok(account),
        [] => Err(Lookup::Unknown { typed: typed.into(), nearest: nearest(accounts, typed) }),
        _ => Err(Lookup::Ambiguous {
            typed: typed.into(),
            choices: named.into_iter().map(Account::full_name).collect(),
        }),
    }
}

fn nearest(accounts: &[Account], typed: &str) -> Vec<String> {
    tagcube_posts::nearest_names(typed, display_names(accounts).iter().map(String::as_str))
}

/// For each account `alice`, or `alice@pinboard` when several sources have an alice.
pub fn display_names(accounts: &[Account]) -> Vec<String> {
    let mut bearers: HashMap<&str, u32> = HashMap::new();
    for account in accounts {
        *bearers.entry(&account.name).or_default() += 1;
    }
    let shown = |account: &Account| match bearers[account.name.as_str()] {
        1 => account.name.clone(),
        _ => account.full_name(),
    };
    accounts.iter().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accounts() -> Vec<Account> {
        let people = [("alice", "local"), ("alice", "pinboard"), ("bob", "local"), ("c@d.example", "local")];
        let account = |(id, (name, source)): (i64, (&str, &str))| Account {
            id: AccountId(id),
            source: source.into(),
            name: name.into(),
        };
        (0..).zip(people).map(account).collect()
    }

    #[test]
    fn the_source_is_shown_and_needed_only_for_namesakes() {
        let accounts = accounts();
        assert_eq!(display_names(&accounts), ["alice@local", "alice@pinboard", "bob", "c@d.example"]);
        for (typed, id) in [("alice@pinboard", 1), ("bob", 2), ("bob@local", 2), ("c@d.example", 3)] {
            assert_eq!(find_account(&accounts, typed).unwrap().id, AccountId(id));
        }
    }

    #[test]
    fn a_miss_says_what_to_type() {
        let message = |typed| find_account(&accounts(), typed).unwrap_err().to_string();
        assert!(message("alice").ends_with("name one of alice@local, alice@pinboard"));
        assert_eq!(message("Bobb"), "there is no user `Bobb`; the nearest names are bob");
    }
}
