//! A person's feedback on links: saves, dismissals and mutes. Like a private post, it is visible only to them.

use std::collections::HashSet;
use std::str::FromStr;

use rusqlite::{Connection, Params};
use tagcube_datadir::Select;
use tagcube_posts::{link_key, without_fragment};

use crate::account::AccountId;
use crate::error::Error;
use crate::interests::{added_and_dropped, set_row};
use crate::people::{Person, account_list};
use crate::snapshot::Snapshot;
use crate::store::Store;

const DISMISSALS: &str =
    "SELECT link, source, time, '' FROM dismissals WHERE account = ? ORDER BY rowid DESC";
const SAVES: &str = "SELECT link, '', time, title FROM saved_here JOIN posts USING (account, link)
                     WHERE saved_here.account = ?1 AND NOT withdrawn AND time NOT NULL";
/// The bookmarks that were made in a browser or a manager after the first daily list of the person in `?2`.
const SYNCED_SAVES: &str = "SELECT link, '', time, title FROM posts WHERE account = ?1 AND NOT withdrawn
    AND time >= (SELECT min(time) FROM shown WHERE account IN (SELECT value FROM json_each(?2)))
    AND (origin GLOB 'manager:*' OR EXISTS (
        SELECT 1 FROM versions WHERE account = ?1 AND link = posts.link AND origin GLOB 'manager:*'))";

/// A link as it was written, with the source that it belongs to if it is a plain id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NamedLink {
    /// An address, or a plain id.
    pub link: String,
    /// The source of a plain id. Empty for an address.
    pub source: String,
}

impl NamedLink {
    /// A key that is equal for all spellings and fragments of the page.
    pub fn page_key(&self) -> String {
        link_key(without_fragment(&self.link), &self.source)
    }
}

/// A save or a dismissal.
#[derive(Clone, Debug)]
pub struct Reaction {
    /// The link that was saved or dismissed.
    pub link: NamedLink,
    /// In Unix seconds.
    pub time: i64,
    /// The title of a saved link. Empty for a dismissal.
    pub title: String,
}

/// What can be muted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MuteKind {
    /// A host and its subdomains, or one path on them.
    Site,
    /// A tag.
    Tag,
    /// An account, as `name@source`.
    User,
    /// A language, by its code.
    Language,
}

impl MuteKind {
    /// Every kind, in the order in which mutes are listed.
    pub const ALL: [Self; 4] = [Self::Site, Self::Tag, Self::User, Self::Language];

    /// The kind's name on the command line and in the store.
    pub fn name(self) -> &'static str {
        ["site", "tag", "user", "language"][self as usize]
    }
}

impl FromStr for MuteKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|kind| kind.name() == text).ok_or("write site, tag, user or language")
    }
}

/// A request to hide all links of a site, tag, user or language.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mute {
    /// The kind of thing that is muted.
    pub kind: MuteKind,
    /// The site, tag, user or language, in its canonical spelling.
    pub name: String,
}

/// All of one person's feedback.
#[derive(Clone, Debug, Default)]
pub struct Feedback {
    /// The links that they saved here, or in a browser or a manager since their first daily list. The latest come first.
    pub saves: Vec<Reaction>,
    /// The links that they dismissed, latest first. Those are never shown again, and similar links rank lower.
    pub dismissals: Vec<Reaction>,
    /// Their mutes, sorted.
    pub mutes: Vec<Mute>,
    /// The interests that they typed and have not dropped, the oldest first.
    pub added_interests: Vec<String>,
    /// The names of the interests that they dropped, the oldest first.
    pub dropped_interests: Vec<String>,
}

impl Snapshot<'_> {
    /// A person's feedback, which must be shown to nobody else. Feedback does not change the store's revision, so
    /// do not cache the result by revision.
    pub fn feedback(&self, person: &Person) -> Result<Feedback, Error> {
        let mut all = Feedback::default();
        let mutes = "SELECT kind, name FROM mutes WHERE account = ?";
        for account in &person.accounts {
            all.saves.extend(reactions(&self.db, SAVES, [account.id.0])?);
            if self.db.exists("SELECT 1 FROM synced_accounts WHERE account = ?", [account.id.0])? {
                all.saves.extend(reactions(&self.db, SYNCED_SAVES, (account.id.0, account_list(person)?))?);
            }
            all.dismissals.extend(reactions(&self.db, DISMISSALS, [account.id.0])?);
            for (kind, name) in self.db.rows::<(String, String)>(mutes, [account.id.0])? {
                all.mutes.extend(kind.parse().map(|kind| Mute { kind, name }));
            }
        }
        // A save that was sent to a manager comes back with the next sync.
        let mut saved = HashSet::new();
        all.saves.retain(|save| saved.insert(save.link.page_key()));
        for reactions in [&mut all.saves, &mut all.dismissals] {
            reactions.sort_by_key(|reaction| std::cmp::Reverse(reaction.time));
        }
        (all.added_interests, all.dropped_interests) = added_and_dropped(&self.db, person)?;
        all.mutes.sort();
        all.mutes.dedup();
        Ok(all)
    }
}

impl Store {
    /// Dismisses links as of `time`, or undoes their dismissal if it is `None`. Returns the number of links that
    /// changed.
    pub fn set_dismissed(
        &mut self,
        person: &Person,
        links: &[NamedLink],
        time: Option<i64>,
    ) -> Result<usize, Error> {
        let writer = self.writer()?;
        let mut pages: HashSet<String> = links.iter().map(NamedLink::page_key).collect();
        let mut changed = 0;
        for account in &person.accounts {
            if time.is_none() {
                changed += undismiss(&writer.db, account.id, &pages)?;
                continue;
            }
            for known in reactions(&writer.db, DISMISSALS, [account.id.0])? {
                pages.remove(&known.link.page_key());
            }
        }
        if let Some((time, account)) = time.zip(person.accounts.first()) {
            // The account may just have been forgotten and its id reused, so insert only if it still has this
            // name.
            let sql = "INSERT INTO dismissals SELECT id, ?, ?, ? FROM accounts WHERE id = ? AND name = ?";
            for NamedLink { link, source } in links.iter().filter(|link| pages.remove(&link.page_key())) {
                changed += writer.db.execute(sql, (link, source, time, account.id.0, &account.name))?;
            }
        }
        writer.commit()?;
        Ok(changed)
    }

    /// Adds or removes a mute. Returns whether anything changed.
    pub fn set_muted(
        &mut self,
        person: &Person,
        Mute { kind, name }: &Mute,
        is_muted: bool,
    ) -> Result<bool, Error> {
        let writer = self.writer()?;
        let was_muted = set_row(&writer.db, person, kind.name(), name, is_muted)?;
        writer.commit()?;
        Ok(was_muted != is_muted)
    }
}

fn reactions(db: &Connection, query: &str, values: impl Params) -> Result<Vec<Reaction>, Error> {
    let reaction = |(link, source, time, title)| Reaction { link: NamedLink { link, source }, time, title };
    Ok(db.rows(query, values)?.into_iter().map(reaction).collect())
}

/// Undoes the dismissals of the pages with these keys, and returns how many there were.
pub(crate) fn undismiss(
    db: &Connection,
    account: AccountId,
    pages: &HashSet<String>,
) -> Result<usize, Error> {
    let mut undone = 0;
    for Reaction { link, .. } in
        reactions(db, DISMISSALS, [account.0])?.iter().filter(|one| pages.contains(&one.link.page_key()))
    {
        let sql = "DELETE FROM dismissals WHERE account = ? AND link = ? AND source = ?";
        undone += db.execute(sql, (account.0, &link.link, &link.source))?;
    }
    Ok(undone)
}
