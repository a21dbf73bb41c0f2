//! Reading the store. Every query for posts filters them through an [`Audience`].

use rusqlite::{Rows, Transaction};
use tagcube_datadir::Select;
use tagcube_posts::{Post, Record, Site};

use crate::account::{Account, AccountId, accounts_where};
use crate::error::Error;
use crate::row::{COLUMNS, NEXT_COLUMN, Row};
use crate::secret::derived_key;
use crate::stored_post::load;
use crate::version::Version;
use crate::visibility::{Audience, ExportPolicy, HeldBack, Policy};

/// The `mutes.kind` of an interest that someone has typed.
pub(crate) const ADDED_INTEREST: &str = "added interest";

/// The store as it was at one moment.
pub struct Snapshot<'a> {
    pub(crate) db: Transaction<'a>,
    revision: String,
}

/// The number of posts of each visibility.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Posts that anyone may see.
    pub public: u64,
    /// Posts that only their owner sees.
    pub private: u64,
    /// Posts that nobody sees.
    pub withdrawn: u64,
}

/// What an export holds and what it leaves out, in posts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExportCount {
    /// Posts that are written.
    pub posts: u64,
    /// Posts that are left out because they are private.
    pub private: u64,
    /// Posts that are left out because they are from Hatena.
    pub hatena: u64,
}

impl<'a> Snapshot<'a> {
    pub(crate) fn new(db: Transaction<'a>) -> Result<Self, Error> {
        // SQLite takes the snapshot at the first read.
        let revision = db.value("SELECT id || '-' || revision FROM meta", [])?;
        Ok(Self { db, revision })
    }

    /// An id of the store's content. It changes with every change to a post, and two copies that have diverged
    /// never share it.
    pub fn revision(&self) -> String {
        self.revision.clone()
    }

    /// All accounts, ordered by id. Some may have no visible post.
    pub fn accounts(&self) -> Result<Vec<Account>, Error> {
        accounts_where(&self.db, "true", [])
    }

    /// One account, if it is there.
    pub fn account(&self, id: AccountId) -> Result<Option<Account>, Error> {
        Ok(accounts_where(&self.db, "id = ?", [id.0])?.pop())
    }

    /// Whether there is any account.
    pub fn has_accounts(&self) -> Result<bool, Error> {
        Ok(self.db.exists("SELECT 1 FROM accounts", [])?)
    }

    /// The posts of an account that others may see, ordered by link, without `for:`, `system:` and hidden tags.
    pub fn visible_posts(
        &self,
        account: AccountId,
        policy: Policy,
        mut each: impl FnMut(&Post),
    ) -> Result<(), Error> {
        self.scan(account, Audience::Cube(policy), |version| each(&version.post))
    }

    /// The posts of an account as its owner wrote them, ordered by link: private ones too, without `for:` and
    /// `system:` tags.
    pub fn written_posts(&self, account: AccountId) -> Result<Vec<Post>, Error> {
        let mut posts = Vec::new();
        self.scan(account, Audience::Owner, |version| posts.push(version.post.clone()))?;
        Ok(posts)
    }

    /// One of the [`Self::written_posts`], by its exact spelling.
    pub(crate) fn written_post(&self, account: AccountId, link: &str) -> Result<Option<Post>, Error> {
        self.post(account, link, Audience::Owner)
    }

    /// One of the [`Self::visible_posts`], by its exact spelling.
    pub fn visible_post(
        &self,
        account: AccountId,
        link: &str,
        policy: Policy,
    ) -> Result<Option<Post>, Error> {
        self.post(account, link, Audience::Cube(policy))
    }

    fn post(&self, account: AccountId, link: &str, audience: Audience) -> Result<Option<Post>, Error> {
        let sql = format!(
            "SELECT {COLUMNS}, origin IS NULL FROM posts WHERE account = ? AND link = ? AND NOT withdrawn"
        );
        let mut found = None;
        let keep = |version: &Version| found = Some(version.post.clone());
        self.read_rows(account, self.db.prepare_cached(&sql)?.query((account.0, link))?, audience, keep)?;
        Ok(found)
    }

    /// The posts of an account that may be exported, ordered by link. `for:` and hidden tags count as private.
    pub fn exported_records(&self, account: &Account, policy: ExportPolicy) -> Result<Vec<Record>, Error> {
        let mut records = Vec::new();
        self.scan(account.id, Audience::Export(policy), |Version { post, site, .. }| {
            let (source, user) = (Some(account.source.clone()), Some(account.name.clone()));
            records.push(Record { source, user, site: *site, post: post.clone(), ..Record::default() });
        })?;
        self.add_stories(account.id, &mut records)?;
        Ok(records)
    }

    /// Adds to `count` the posts that [`Self::exported_records`] would return and leave out.
    pub fn count_export(
        &self,
        account: AccountId,
        policy: ExportPolicy,
        count: &mut ExportCount,
    ) -> Result<(), Error> {
        let sql =
            "SELECT private, site, count(*) FROM posts WHERE account = ? AND NOT withdrawn GROUP BY 1, 2";
        for (private, site, posts) in self.db.rows::<(bool, Option<String>, u64)>(sql, [account.0])? {
            *match policy.holds_back(private, site.as_deref().and_then(Site::named)) {
                None => &mut count.posts,
                Some(HeldBack::Private) => &mut count.private,
                Some(HeldBack::Hatena) => &mut count.hatena,
            } += posts;
        }
        Ok(())
    }

    /// The links of an account's posts that are in the cube, but that this policy does not allow to be exported.
    pub fn held_back_links(&self, account: AccountId, policy: ExportPolicy) -> Result<Vec<String>, Error> {
        let mut links = Vec::new();
        self.scan(account, Audience::Cube(Policy { include_private: policy.include_private }), |version| {
            links.extend(
                policy.holds_back(version.post.private, version.site).map(|_| version.post.link.clone()),
            );
        })?;
        Ok(links)
    }

    /// The number of private posts. It uses an index, so the number of public posts does not matter.
    pub fn private_posts(&self) -> Result<u64, Error> {
        let sql = "SELECT count(*) FROM posts INDEXED BY private_posts WHERE private AND NOT withdrawn";
        Ok(self.db.value(sql, [])?)
    }

    /// As [`Self::private_posts`], of one account.
    pub fn private_posts_of(&self, account: AccountId) -> Result<u64, Error> {
        let sql = "SELECT count(*) FROM posts INDEXED BY private_posts WHERE account = ? AND private AND NOT withdrawn";
        Ok(self.db.value(sql, [account.0])?)
    }

    /// Whether its owner sees anything of an account that others do not: a private post, a private version of a
    /// public one, an interest that they typed, or a fetched title.
    pub fn has_private_data(&self, account: AccountId) -> Result<bool, Error> {
        let sql =
            "SELECT 1 FROM posts INDEXED BY private_posts WHERE account = ?1 AND private AND NOT withdrawn
             UNION ALL SELECT 1 FROM versions WHERE account = ?1 AND private
             UNION ALL SELECT 1 FROM mutes WHERE account = ?1 AND kind = ?2";
        Ok(self.db.exists(sql, (account.0, ADDED_INTEREST))? || self.has_fetched_titles(account)?)
    }

    /// Whether others can see any post of an account. This stops at the first.
    pub fn has_visible_post(&self, account: AccountId, policy: Policy) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM posts WHERE account = ? AND NOT withdrawn AND (? OR NOT private)";
        Ok(self.db.exists(sql, (account.0, policy.include_private))?)
    }

    /// Counts an account's posts.
    pub fn census(&self, account: AccountId) -> Result<Census, Error> {
        let sql = "SELECT count(*) FILTER (WHERE NOT private AND NOT withdrawn),
                    count(*) FILTER (WHERE private AND NOT withdrawn), count(*) FILTER (WHERE withdrawn)
             FROM posts WHERE account = ?";
        let (public, private, withdrawn) = self.db.optional_row(sql, [account.0])?.unwrap_or_default();
        Ok(Census { public, private, withdrawn })
    }

    /// The stamp that [`crate::Writer::remember_profile`] last recorded for this file.
    pub fn profile_stamp(&self, path: &str) -> Result<Option<String>, Error> {
        Ok(self.db.optional_value("SELECT stamp FROM profile_files WHERE path = ?", [path])?)
    }

    /// When the profile that was last imported from `path` was read from its site, in Unix seconds.
    pub fn profile_time(&self, path: &str) -> Result<Option<i64>, Error> {
        let sql = "SELECT profile_time FROM profile_files JOIN accounts ON id = account WHERE path = ?";
        Ok(self.db.optional_value(sql, [path])?.flatten())
    }

    /// The paths under which this user's profiles were imported.
    pub fn profile_paths(&self, source: &str, name: &str) -> Result<Vec<String>, Error> {
        let sql =
            "SELECT path FROM profile_files JOIN accounts ON id = account WHERE source = ? AND name = ?";
        Ok(self.db.column(sql, (source, name))?)
    }

    /// The secret key of pseudonyms, which makes them the same in every export of this store and impossible to
    /// guess.
    pub fn pseudonym_key(&self) -> Result<[u8; 32], Error> {
        derived_key(&self.db, "tagcube pseudonyms")
    }

    fn scan(&self, account: AccountId, audience: Audience, each: impl FnMut(&Version)) -> Result<(), Error> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT {COLUMNS}, origin IS NULL FROM posts WHERE account = ? AND NOT withdrawn ORDER BY link"
        ))?;
        self.read_rows(account, select.query([account.0])?, audience, each)
    }

    /// Passes on what an audience sees of an account's rows. The query must select [`COLUMNS`], and then whether
    /// the post has several versions.
    fn read_rows(
        &self,
        account: AccountId,
        mut rows: Rows,
        audience: Audience,
        mut each: impl FnMut(&Version),
    ) -> Result<(), Error> {
        let mut version = Version::default();
        while let Some(columns) = rows.next()? {
            let row = Row::read(columns)?;
            if !audience.sees_post(row.private, row.site) {
                continue;
            }
            row.decode_into(&mut version)?;
            // The row of a public post lacks what its private versions say.
            if !row.private && audience.sees_private() && columns.get(NEXT_COLUMN)? {
                let whole =
                    load(&self.db, account.0, row.link)?.and_then(|stored| stored.versions.owner_view());
                whole.into_iter().for_each(|whole| audience.add_private_versions(&mut version, whole));
            }
            audience.drop_unseen_tags(&mut version);
            each(&version);
        }
        Ok(())
    }
}
