//! A newcomer's taste, from a few typed tags or an uploaded export. Nothing of it is kept.

use axum::http::StatusCode;
use tagcube_importer::{LOCAL_SOURCE, ReadOptions, Record, read_bytes};
use tagcube_recommender::{Cube, Id, Kind, Profile};

use crate::server::{MOST_UPLOAD_BYTES, Problem, Upload, Visit};
use crate::wording::grouped;

const MOST_TAGS: usize = 50;

/// Bookmarks and their tags together. A small file can hold millions, each of which costs memory.
const MOST_ITEMS: usize = 500_000;

/// What someone typed, sorted into the cube's tags and the rest.
#[derive(Default)]
pub struct TypedTags<'a> {
    pub known: Vec<Id>,
    pub unknown: Vec<&'a str>,
}

impl<'a> TypedTags<'a> {
    /// Commas separate tags. So do spaces, unless the words together are a tag.
    pub fn read(cube: &Cube, typed: &'a str) -> Result<Self, Problem> {
        let mut tags = Self::default();
        for phrase in typed.split(',').map(str::trim) {
            let words =
                if cube.tag(phrase).is_some() { vec![phrase] } else { phrase.split_whitespace().collect() };
            for word in words {
                match cube.tag(word).or_else(|| cube.tag(word.strip_prefix('#')?)) {
                    Some(tag) if tags.known.contains(&tag) => {}
                    Some(tag) => tags.known.push(tag),
                    None => tags.unknown.push(word),
                }
            }
        }
        match tags.known.len() + tags.unknown.len() {
            1..=MOST_TAGS => Ok(tags),
            _ => Err(Problem::invalid(format!("give 1 to {MOST_TAGS} tags, with commas between them"))),
        }
    }

    /// The profile of the known tags, if there is one.
    pub fn any_known(&self, visit: &Visit) -> Result<Profile, Problem> {
        if self.known.is_empty() { self.all_known(visit) } else { Ok(Profile::of_tags(&self.known)) }
    }

    /// The profile, for a program, which would not notice that a tag was left out.
    pub fn all_known(&self, visit: &Visit) -> Result<Profile, Problem> {
        if let Some(tag) = self.unknown.first() {
            visit.find(Kind::Tag, tag)?;
        }
        Ok(Profile::of_tags(&self.known))
    }
}

/// The profile of an export's owner. Its private posts count too: only the uploader sees the answer.
pub fn uploaded_profile(visit: &Visit, upload: &Upload) -> Result<Profile, Problem> {
    let options = ReadOptions { max_bytes: Some(2 * MOST_UPLOAD_BYTES as u64), ..ReadOptions::default() };
    let (mut records, mut items) = (Vec::new(), 0);
    let keep = |record: Record| {
        items += 1 + record.post.tags.len() + record.post.folder.len();
        if items <= MOST_ITEMS {
            records.push(record);
        }
    };
    read_bytes(&upload.name, &upload.bytes, &options, keep).map_err(unreadable)?;
    if items > MOST_ITEMS {
        let most = grouped(MOST_ITEMS);
        return Err(Problem::too_large(&format!("{most} bookmarks, tags and folders")));
    }
    if records.is_empty() {
        return Err(unreadable(format!("{}: there is no bookmark in it", upload.name)));
    }
    let posts = records.iter().map(|record| (record.source.as_deref().unwrap_or(LOCAL_SOURCE), &record.post));
    Ok(Profile::of_posts(visit.cube(), posts, visit.now))
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    let advice = "Export your bookmarks as HTML, XML, JSON or CSV in UTF-8. `tagcube recommend --like FILE` has \
        options for other files";
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, format!("cannot read {cause}. {advice}"))
}
