//! The secret keys that authenticate a person's requests. Only their hashes are stored, so a stolen copy of the
//! store signs nobody in.

use rusqlite::TransactionBehavior;
use tagcube_datadir::Select;

use crate::account::{Account, AccountId};
use crate::error::Error;
use crate::people::Person;
use crate::snapshot::Snapshot;
use crate::store::Store;

/// What a secret allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reading and changing all of the person's data.
    Full,
    /// Reading their feed, and nothing else. A feed's address is often kept by someone else's service.
    Feed,
}

/// A person's new secrets, which cannot be read back later.
#[derive(Clone, Debug)]
pub struct Key {
    /// Gives [`Access::Full`].
    pub secret: String,
    /// Gives [`Access::Feed`].
    pub feed_secret: String,
}

/// 192 random bits in hexadecimal. That many cannot be guessed, so a fast hash without a salt protects them.
pub fn new_secret() -> Result<String, Error> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| Error::Random(error.to_string()))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The hash under which a secret is stored. Comparing hashes also prevents timing attacks on the secret.
pub fn secret_hash(secret: &str) -> [u8; 32] {
    blake3::derive_key("tagcube keys", secret.as_bytes())
}

impl Store {
    /// Makes one more key for the owner of an account. Their earlier keys go on working.
    pub fn make_key(&mut self, account: AccountId) -> Result<Key, Error> {
        let key = Key { secret: new_secret()?, feed_secret: new_secret()? };
        // Selecting from `accounts` inserts nothing if the account has just been forgotten, whose id could be
        // reused.
        self.db.execute(
            "INSERT INTO keys SELECT ?1, id, 0 FROM accounts WHERE id = ?3
             UNION ALL SELECT ?2, id, 1 FROM accounts WHERE id = ?3",
            (secret_hash(&key.secret), secret_hash(&key.feed_secret), account.0),
        )?;
        Ok(key)
    }

    /// Revokes every key of a person. Returns the hashes of the secrets, of which each key has two: its own and
    /// its feed's.
    pub fn revoke_keys(&mut self, person: &Person) -> Result<Vec<[u8; 32]>, Error> {
        let transaction = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut hashes = Vec::new();
        for account in &person.accounts {
            let delete = "DELETE FROM keys WHERE account = ? RETURNING hash";
            hashes.extend(transaction.column::<[u8; 32]>(delete, [account.id.0])?);
            transaction
                .execute("UPDATE accounts SET revocations = revocations + 1 WHERE id = ?", [account.id.0])?;
        }
        transaction.commit()?;
        Ok(hashes)
    }

    /// Deletes keys that were revoked in another copy of the store. Returns how many were found.
    pub fn end_keys(&mut self, hashes: &[[u8; 32]]) -> Result<u64, Error> {
        let ended = hashes.iter().map(|hash| self.db.execute("DELETE FROM keys WHERE hash = ?", [hash]));
        Ok(ended.sum::<Result<usize, _>>()? as u64 / 2)
    }
}

impl Snapshot<'_> {
    /// How often a person's keys have been revoked. A temporary key, which is not stored, must stop working when
    /// this changes.
    pub fn revocations(&self, person: &Person) -> Result<u64, Error> {
        let count =
            |own: &Account| self.db.value::<u64>("SELECT revocations FROM accounts WHERE id = ?", [own.id.0]);
        Ok(person.accounts.iter().map(count).sum::<Result<_, _>>()?)
    }

    /// The account that the secret with this hash was made for, and what it allows. Making or revoking a key does
    /// not change the store's revision, so call this for each request.
    pub fn key_holder(&self, hash: [u8; 32]) -> Result<Option<(AccountId, Access)>, Error> {
        let found = self.db.optional_row("SELECT account, feed_only FROM keys WHERE hash = ?", [hash])?;
        Ok(found.map(|(id, feed_only)| (AccountId(id), if feed_only { Access::Feed } else { Access::Full })))
    }
}
