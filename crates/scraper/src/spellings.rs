//! Names that differ only in case, which on some sites are one person.

use std::collections::HashSet;

use rusqlite::{Connection, params};
use tagcube_datadir::{CrawlDb, Select, StateError};
use tagcube_harvester::Profiles;
use tagcube_posts::Post;

/// A row of the roster whose name equals some name when case is ignored.
pub struct Spelling {
    pub id: i64,
    pub name: String,
    /// The id of the row that this one was merged into, or else its own id.
    pub main_id: i64,
    pub is_read: bool,
}

impl Spelling {
    /// All rows whose name equals `name` when case is ignored, with the preferred spelling first. A name that has
    /// been read is preferred because the store already has it, and then a name in the config because `me`
    /// probably uses it.
    pub fn all(db: &Connection, source: &str, name: &str) -> rusqlite::Result<Vec<Self>> {
        let query =
            "SELECT id, name, coalesce(same_as, id), coalesce(posts > 0 OR state = 'read', 0) AS is_read
             FROM names LEFT JOIN progress ON name_id = id WHERE source = ? AND name = ? COLLATE NOCASE
             ORDER BY is_read DESC, given DESC, id";
        let spelling = |(id, name, main_id, is_read)| Self { id, name, main_id, is_read };
        Ok(db.rows(query, [source, name])?.into_iter().map(spelling).collect())
    }

    /// Merges the row `other` into this one, so that its name becomes an alias.
    pub fn absorb(&self, db: &Connection, other: i64) -> rusqlite::Result<()> {
        db.execute(
            "UPDATE names SET given = names.given OR other.given, listed = names.listed OR other.listed
             FROM names AS other WHERE names.id = ? AND other.id = ?",
            [self.id, other],
        )?;
        db.execute("UPDATE names SET same_as = ?1 WHERE ?2 IN (id, same_as)", params![self.id, other])?;
        db.execute("DELETE FROM progress WHERE name_id = ?", [other]).map(drop)
    }

    /// Whether this user's profile matches `posts` well enough to be the same person. Two people do not save most
    /// of the same links at the same times. An exact match is not required, because the two were read on
    /// different days.
    pub fn has_same_posts(&self, profiles: &Profiles, posts: &[Post]) -> bool {
        let theirs = posts_of(profiles, &self.name);
        let saved: HashSet<_> = theirs.iter().map(|post| (&post.link, post.time)).collect();
        let shared = posts.iter().filter(|post| saved.contains(&(&post.link, post.time))).count();
        2 * shared > posts.len().min(theirs.len())
    }
}

/// The posts in a user's profile. An unreadable file counts as empty here, and is reported when its user is
/// visited.
pub fn posts_of(profiles: &Profiles, name: &str) -> Vec<Post> {
    profiles.read(name).ok().flatten().map(|profile| profile.posts).unwrap_or_default()
}

/// The other names in the roster that are the same person as `name`.
pub fn spellings(
    db: &CrawlDb,
    profiles: &Profiles,
    (source, name): (&str, &str),
    ignores_case: bool,
) -> Result<Vec<String>, StateError> {
    let all = db.read(|db| Spelling::all(db, source, name))?;
    let main_id = all.iter().find(|row| row.name == name).map(|row| row.main_id);
    let posts = posts_of(profiles, name);
    let is_same =
        |row: &Spelling| ignores_case || Some(row.main_id) == main_id || row.has_same_posts(profiles, &posts);
    let mut others: Vec<String> = all.into_iter().filter(is_same).map(|row| row.name).collect();
    // Aliases need not look alike, as with a handle and its DID, so they are found by id.
    let joined = "SELECT name FROM names WHERE ?1 IN (id, same_as)";
    others.extend(db.read(|db| db.column::<String>(joined, [main_id]))?);
    others.retain(|other| other != name);
    others.sort();
    others.dedup();
    Ok(others)
}
