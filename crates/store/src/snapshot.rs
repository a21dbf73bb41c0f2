//! Reading the store. Every way to a post leads through an [`Audience`].

use rusqlite::{OptionalExtension, Transaction};
use tagcube_posts::{Post, Record, Site};

use crate::entry::Entry;
use crate::forget::derived_key;
use crate::row::{COLUMNS, Row};
use crate::visibility::Audience;
use crate::{Account, AccountId, Error, Policy};

/// The store as it was at one moment.
pub struct Snapshot<'a> {
    db: Transaction<'a>,
    revision: String,
}

/// How many posts there are of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Those that anyone may see.
    pub public: u64,
    /// Those that only their owner sees.
    pub private: u64,
    /// Those that nobody sees.
    pub withdrawn: u64,
}

impl Census {
    /// Those that others see under this policy.
    pub fn visible(self, policy: Policy) -> u64 {
        self.public + if policy.include_private { self.private } else { 0 }
    }
}

impl<'a> Snapshot<'a> {
    pub(crate) fn new(db: Transaction<'a>) -> Result<Self, Error> {
        // The first read is what fixes the moment.
        let revision = db.query_row("SELECT id || '-' || revision FROM meta", [], |row| row.get(0))?;
        Ok(Self { db, revision })
    }

    /// A text that changes when the content does, and that no other store has.
    pub fn revision(&self) -> String {
        self.revision.clone()
    }

    /// Everyone, by id. Some may have no visible post.
    pub fn accounts(&self) -> Result<Vec<Account>, Error> {
        let mut select = self.db.prepare("SELECT id, source, name FROM accounts ORDER BY id")?;
        let accounts = select.query_map([], |row| {
            Ok(Account { id: AccountId(row.get(0)?), source: row.get(1)?, name: row.get(2)? })
        })?;
        Ok(accounts.collect::<Result<_, _>>()?)
    }

    /// What others may see of an account, by link: its posts without `for:`, `system:` and hidden tags.
    pub fn visible_posts(
        &self,
        account: AccountId,
        policy: Policy,
        mut each: impl FnMut(&Post),
    ) -> Result<(), Error> {
        self.scan(account, Audience::Cube(policy), |entry| each(&entry.post))
    }

    /// What its owner sees, by link: private posts too, without `for:` and `system:` tags.
    pub fn own_posts(&self, account: AccountId) -> Result<Vec<Post>, Error> {
        let mut posts = Vec::new();
        self.scan(account, Audience::Owner, |entry| posts.push(entry.post.clone()))?;
        Ok(posts)
    }

    /// What may be passed on, by link. `for:` and hidden tags count as private.
    pub fn exported_records(&self, account: &Account, policy: Policy) -> Result<Vec<Record>, Error> {
        let mut records = Vec::new();
        self.scan(account.id, Audience::Export(policy), |Entry { post, site }| {
            let (source, user) = (Some(account.source.clone()), Some(account.name.clone()));
            records.push(Record { source, user, site: *site, post: post.clone() });
        })?;
        Ok(records)
    }

    /// How many posts the default policy hides. This reads no public post.
    pub fn private_posts(&self) -> Result<u64, Error> {
        let sql = "SELECT count(*) FROM posts INDEXED BY private_posts WHERE private AND NOT withdrawn";
        Ok(self.db.query_row(sql, [], |row| row.get::<_, i64>(0))? as u64)
    }

    /// Whether others can see any post of an account. This stops at the first.
    pub fn has_visible_post(&self, account: AccountId, policy: Policy) -> Result<bool, Error> {
        let mut select = self.db.prepare_cached(
            "SELECT 1 FROM posts WHERE account = ? AND NOT withdrawn AND (? OR NOT private)",
        )?;
        Ok(select.exists((account.0, Audience::Cube(policy).sees_private_posts()))?)
    }

    /// Counts an account's posts: all of them, or those saved on one site.
    pub fn census(&self, account: AccountId, site: Option<Site>) -> Result<Census, Error> {
        let mut select = self.db.prepare_cached(
            "SELECT count(*) FILTER (WHERE NOT private AND NOT withdrawn),
                    count(*) FILTER (WHERE private AND NOT withdrawn), count(*) FILTER (WHERE withdrawn)
             FROM posts WHERE account = ?1 AND (?2 IS NULL OR site = ?2)",
        )?;
        let (public, private, withdrawn) =
            select.query_row((account.0, site.map(Site::name)), |row| <(u32, u32, u32)>::try_from(row))?;
        Ok(Census { public: public.into(), private: private.into(), withdrawn: withdrawn.into() })
    }

    /// The stamp that [`crate::Writer::remember_profile`] last noted for this file.
    pub fn profile_stamp(&self, path: &str) -> Result<Option<String>, Error> {
        let mut select = self.db.prepare_cached("SELECT stamp FROM profile_files WHERE path = ?")?;
        Ok(select.query_row([path], |row| row.get(0)).optional()?)
    }

    /// The paths under which this user's profiles were imported.
    pub fn profile_paths(&self, source: &str, name: &str) -> Result<Vec<String>, Error> {
        let mut select = self.db.prepare(
            "SELECT path FROM profile_files JOIN accounts ON id = account WHERE source = ? AND name = ?",
        )?;
        Ok(select.query_map((source, name), |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// A secret of this store's, so that its pseudonyms are the same in every export and cannot be guessed.
    pub fn pseudonym_key(&self) -> Result<[u8; 32], Error> {
        derived_key(&self.db, "tagcube pseudonyms")
    }

    fn scan(
        &self,
        account: AccountId,
        audience: Audience,
        mut each: impl FnMut(&Entry),
    ) -> Result<(), Error> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT {COLUMNS} FROM posts WHERE account = ? AND NOT withdrawn AND (? OR NOT private) ORDER BY link"
        ))?;
        let mut rows = select.query((account.0, audience.sees_private_posts()))?;
        let mut entry = Entry::default();
        while let Some(row) = rows.next()? {
            Row::read(row)?.decode_into(&mut entry)?;
            entry.post.tags.retain(|tag| audience.sees_tag(tag, entry.site));
            each(&entry);
        }
        Ok(())
    }
}
