//! Posts that appear on listings. They go into their owners' profiles at once, and expire unless the owner is
//! visited.

use std::collections::{BTreeMap, HashSet};

use rusqlite::{Connection, params};
use tagcube_datadir::{Select, micros};
use tagcube_gate::{Crawl, StateError};
use tagcube_posts::{Post, Profile, XmlHeader};
use tagcube_sites::Source;

use crate::profiles::Profiles;
use crate::removed_posts::RemovedPost;
use crate::roster::MAIN_ID;
use crate::young_stories::update_stories;

/// Adds each post to its owner's profile, or updates its points there. Returns the numbers of new and of updated posts.
/// Users who were forgotten are not in the roster, and are skipped.
pub fn add_to_profiles(
    crawl: &Crawl,
    source: &Source,
    posts: &[(String, Post)],
) -> Result<(u64, u64), StateError> {
    let mut by_user = BTreeMap::<&str, Vec<&Post>>::new();
    posts.iter().for_each(|(name, post)| by_user.entry(name).or_default().push(post));
    let (profiles, mut new, mut refreshed) = (Profiles::new(&crawl.folder, source.name()), 0, 0);
    for (name, posts) in by_user {
        // The file is written inside a transaction, so that a concurrent `forget` runs entirely before or after
        // it.
        new += crawl.db.write(|db| {
            let Some((id, name)) = main_row(db, source.name(), name)? else { return Ok(0) };
            // A file that cannot be read is reported when its user is visited.
            let Ok(old) = profiles.read(&name) else { return Ok(0) };
            let mut profile = old.unwrap_or_else(|| empty(source, &name, crawl.now().seconds()));
            let updated = update_stories(&mut profile.posts, &posts);
            let added = add(&mut profile, &posts);
            refreshed += updated;
            if added > 0 || updated > 0 {
                profiles.write(&name, &profile).map_err(|error| profiles.state_error(&name, error))?;
                let count = "UPDATE names SET listed_posts = listed_posts + ? WHERE id = ?";
                db.execute(count, params![added, id])?;
            }
            let mut note = db.prepare_cached("REPLACE INTO listed_posts VALUES (?, ?, ?)")?;
            for post in &posts {
                note.execute(params![id, post.link, crawl.now()])?;
            }
            Ok(u64::from(added))
        })?;
    }
    Ok((new, refreshed))
}

fn main_row(db: &Connection, source: &str, name: &str) -> rusqlite::Result<Option<(i64, String)>> {
    db.optional_row(&format!("SELECT id, name FROM names WHERE id = {MAIN_ID}"), [source, name])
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

/// Adds the new posts to a profile, and returns their number. A listing may still show a deleted post, so a post
/// from before the last time the profile was read is not added.
fn add(Profile { header, posts }: &mut Profile, listed: &[&Post]) -> u32 {
    let was_read = header.complete == Some(true) || header.window.is_some();
    let is_new = |post: &&&Post| !header.gone && (!was_read || post.time > header.update);
    let mut new: Vec<Post> = Vec::new();
    for post in listed.iter().filter(is_new).filter(|post| posts.iter().all(|known| known.link != post.link))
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

/// An SQL condition for the rows of `names` in source `?1` whose users are known only from listings.
const UNVISITED: &str =
    "source = ?1 AND NOT given AND same_as IS NULL AND id NOT IN (SELECT name_id FROM progress)";

/// Limits to `max_queue` the queued users who are known only from listed posts. Those who have waited longest are
/// removed first, and those from a guided harvest last. Their posts stay until they expire.
pub fn limit_queue(crawl: &Crawl, source: &Source) -> Result<(), StateError> {
    let dequeue = format!(
        "UPDATE names SET listed = 0 WHERE id IN (
             SELECT id FROM names WHERE {UNVISITED} AND listed AND listed_posts > 0
             ORDER BY interest > 0 DESC, found_at DESC, id LIMIT -1 OFFSET ?2)"
    );
    crawl.db.execute(&dequeue, params![source.name(), source.schedule.max_queue])
}

/// Removes the posts that no listing has shown for `keep_listed` from the profiles of users who were never
/// visited, and returns their number. A user with no posts left is removed from the roster.
pub fn expire(crawl: &Crawl, source: &Source) -> Result<u64, StateError> {
    let age = micros(source.schedule.keep_listed);
    let (name, now) = (source.name(), crawl.now());
    let owners = format!(
        "SELECT DISTINCT id FROM listed_posts JOIN names ON id = name_id WHERE {UNVISITED} AND listed_at < ?2 - ?3"
    );
    let owners: Vec<i64> = crawl.db.read(|db| db.column(&owners, params![name, now, age]))?;
    let mut expired = 0;
    for id in owners {
        expired += crawl.db.write(|db| {
            db.execute(
                "DELETE FROM listed_posts WHERE name_id = ? AND listed_at < ? - ?",
                params![id, now, age],
            )?;
            keep_only_listed(db, &Profiles::new(&crawl.folder, name), name, id)
        })?;
    }
    crawl.db.execute(
        "DELETE FROM listed_posts WHERE listed_at < ?2 - ?3 AND name_id IN (SELECT id FROM names WHERE source = ?1)",
        params![name, now, age],
    )?;
    Ok(expired)
}

/// Removes from one user's profile the posts that have no row in `listed_posts`, and returns their number.
fn keep_only_listed(db: &Connection, profiles: &Profiles, source: &str, id: i64) -> Result<u64, StateError> {
    // Another process may have visited or forgotten them meanwhile.
    let unvisited = format!("SELECT name FROM names WHERE {UNVISITED} AND id = ?2");
    let Some(name) = db.optional_value::<String>(&unvisited, params![source, id])? else { return Ok(0) };
    let mut profile = profiles.read(&name).ok().flatten().unwrap_or_default();
    let links = db.column("SELECT link FROM listed_posts WHERE name_id = ?", [id])?;
    let links: HashSet<String> = links.into_iter().collect();
    let expired = Vec::from_iter(profile.posts.extract_if(.., |post| !links.contains(&post.link)));
    for post in &expired {
        RemovedPost::queue(db, source, &name, &post.link, true)?;
    }
    let written = if profile.posts.is_empty() {
        db.execute("DELETE FROM names WHERE id = ?", [id])?;
        profiles.remove(&name)
    } else {
        profiles.write(&name, &profile)
    };
    written.map_err(|error| profiles.state_error(&name, error))?;
    Ok(expired.len() as u64)
}
