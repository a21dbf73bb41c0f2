//! Keyed ids for users and links. A plain hash would not do, since anyone can hash a list of names or links.

use tagcube_posts::{Post, Record, link_key};
use tagcube_store::enters_cube;

/// All exported posts get this source. A plain id is scoped to its source, and a link must still join users from
/// different sources.
const SOURCE: &str = "pseudonymised";

/// 80 bits keep the chance of any collision among a billion links under one in a million.
const DIGITS: usize = 20;

pub struct Pseudonyms([u8; 32]);

impl Pseudonyms {
    pub fn new(secret: &[u8]) -> Self {
        Self(blake3::derive_key("tagcube export pseudonyms", secret))
    }

    /// A user's source and name in the export.
    pub fn owner(&self, source: &str, name: &str) -> (String, String) {
        (SOURCE.into(), self.id('u', &format!("{source}\0{name}")))
    }

    /// Pseudonymises a record, and keeps only the fields that the cube uses. Pinboard's `via:NAME` tags are dropped,
    /// because they name people.
    pub fn disguise(&self, record: &mut Record) {
        let source = record.source.as_deref().unwrap_or_default();
        let Post { link, mut tags, time, private, .. } = std::mem::take(&mut record.post);
        tags.retain(|tag| enters_cube(tag, record.site) && !tag.to_lowercase().starts_with("via:"));
        record.post =
            Post { link: self.id('l', &link_key(&link, source)), tags, time, private, ..Post::default() };
        let (source, user) = self.owner(source, record.user.as_deref().unwrap_or_default());
        (record.source, record.user) = (Some(source), Some(user));
    }

    fn id(&self, kind: char, text: &str) -> String {
        let hash = blake3::keyed_hash(&self.0, format!("{kind}{text}").as_bytes());
        format!("{kind}{}", &hash.to_hex()[..DIGITS])
    }
}
