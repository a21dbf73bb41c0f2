//! The posts that listings show, which go into their owners' profiles at once, and the bound on how many do.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};
use tagcube_gate::{Crawl, CrawlDb, StateError};
use tagcube_posts::{Post, Profile, XmlHeader};
use tagcube_sites::Source;

use crate::profiles::Profiles;

/// Adds each post to its owner's profile, and gives the number that were new. Whoever is not in the roster, having
/// been forgotten, is left out.
pub fn keep(crawl: &Crawl, source: &Source, posts: &[(String, Post)]) -> Result<u64, StateError> {
    let mut by_user = BTreeMap::<&str, Vec<&Post>>::new();
    posts.iter().for_each(|(name, post)| by_user.entry(name).or_default().push(post));
    let (profiles, mut new) = (Profiles::new(&crawl.folder, source.name()), 0);
    for (name, posts) in by_user {
        // One transaction for each, so that `forget` comes wholly before the file or wholly after it.
        new += crawl.db.write(|db| {
            let Some((id, name)) = main_row(db, source.name(), name)? else { return Ok(0) };
            // A file that cannot be read is reported when its user is visited.
            let Ok(old) = profiles.read(&name) else { return Ok(0) };
            let mut profile = old.unwrap_or_else(|| empty(source, &name, crawl.now().seconds()));
            let added = add(&mut profile, &posts);
            if added > 0 {
                profiles.write(&name, &profile).map_err(|error| profiles.state_error(&name, error))?;
                db.execute(
                    "UPDATE names SET listed_posts = listed_posts + ? WHERE id = ?",
                    params![added, id],
                )?;
            }
            Ok(u64::from(added))
        })?;
    }
    Ok(new)
}

fn main_row(db: &Connection, source: &str, name: &str) -> rusqlite::Result<Option<(i64, String)>> {
    let query = "SELECT id, name FROM names
                 WHERE id = (SELECT coalesce(same_as, id) FROM names WHERE source = ? AND name = ?)";
    db.prepare_cached(query)?.query_row([source, name], |row| row.try_into()).optional()
}

fn empty(source: &Source, name: &str, now: i64) -> Profile {
    let header = XmlHeader {
        user: Some(name.into()),
        source: Some(source.name().into()),
        kind: Some(source.spec.name.into()),
        update: Some(now),
        complete: Some(false),
        ..XmlHeader::default()
    };
    Profile { header, posts: Vec::new() }
}

/// A listing can lag behind, so what a reading of the profile should have seen and did not is not brought back.
fn add(Profile { header, posts }: &mut Profile, listed: &[&Post]) -> u32 {
    let was_read = header.complete == Some(true) || header.window.is_some();
    let is_news = |post: &&&Post| !header.gone && (!was_read || post.time > header.update);
    let mut new: Vec<Post> = Vec::new();
    for post in listed.iter().filter(is_news).filter(|post| posts.iter().all(|known| known.link != post.link))
    {
        match new.iter_mut().find(|known| known.link == post.link) {
            Some(known) => known.absorb(post),
            None => new.push((*post).clone()),
        }
    }
    let added = new.len().try_into().unwrap_or(u32::MAX);
    posts.splice(..0, new);
    added
}

/// Drops those who have waited longest, beyond `max_queue` of the people who are known only by their posts on
/// listings. Those that a guided harvest found go last.
pub fn bound_queue(crawl: &Crawl, source: &Source) -> Result<(), StateError> {
    let surplus = "SELECT id, name, listed_posts FROM names
                   WHERE source = ? AND listed_posts > 0 AND NOT given AND same_as IS NULL
                     AND id NOT IN (SELECT name_id FROM progress)
                   ORDER BY interest > 0 DESC, found_at DESC, id LIMIT -1 OFFSET ?";
    let profiles = Profiles::new(&crawl.folder, source.name());
    crawl.db.write(|db| {
        let mut query = db.prepare(surplus)?;
        let rows =
            query.query_map(params![source.name(), source.schedule.max_queue], |row| row.try_into())?;
        for (id, name, posts) in rows.collect::<Result<Vec<(i64, String, u32)>, _>>()? {
            profiles.remove(&name).map_err(|error| profiles.state_error(&name, error))?;
            db.execute("DELETE FROM names WHERE id = ?", [id])?;
            db.execute(
                "INSERT INTO dropped VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET posts = posts + ?3",
                params![source.name(), name, posts],
            )?;
        }
        Ok(())
    })
}

/// Someone who left a full queue unvisited, and whose posts the store may still have.
pub struct Dropped {
    /// The source's name.
    pub source: String,
    /// Their own.
    pub name: String,
    /// How many posts listings had given them.
    pub posts: u32,
}

impl Dropped {
    /// All who are waiting to leave the store.
    pub fn all(db: &CrawlDb) -> Result<Vec<Self>, StateError> {
        let of = |(source, name, posts)| Self { source, name, posts };
        db.read(|db| {
            db.prepare("SELECT * FROM dropped")?.query_map([], |row| row.try_into().map(of))?.collect()
        })
    }

    /// Notes that the store no longer has these.
    pub fn clear(db: &CrawlDb, dropped: &[Self]) -> Result<(), StateError> {
        db.write(|db| {
            let mut delete = db.prepare("DELETE FROM dropped WHERE source = ? AND name = ?")?;
            Ok(dropped.iter().try_for_each(|one| delete.execute([&one.source, &one.name]).map(drop))?)
        })
    }
}
