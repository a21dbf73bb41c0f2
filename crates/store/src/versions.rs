//! All versions of one post, and what its owner and other people see of them. This file has the rules and no I/O.

use tagcube_posts::Site;

use crate::origin::Origin;
use crate::version::Version;

/// The versions of one account's post of one spelling of a link. With none, the post is withdrawn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    /// In order of precedence for the title and the folder.
    list: Vec<(Origin, Version)>,
    /// The person has marked the link as private, here or under another spelling or account. This outlasts the marked
    /// version, because deleting a private bookmark must not publish anything.
    pub is_hidden_by_mark: bool,
    /// A crawl found that the site no longer shows the post. An older export must not go on showing it to others.
    pub is_withdrawn_by_site: bool,
}

impl Versions {
    pub fn iter(&self) -> impl Iterator<Item = &(Origin, Version)> {
        self.list.iter()
    }

    /// An origin's version. Of two imported versions, this is the private one.
    pub fn get(&self, origin: &Origin) -> Option<&Version> {
        self.list.iter().find(|(known, _)| known == origin).map(|(_, version)| version)
    }

    pub fn public_import(&self) -> Option<&Version> {
        self.position(&Origin::Import, false).map(|at| &self.list[at].1)
    }

    /// Adds a version, or merges it into the one that its origin has.
    pub fn merge(&mut self, origin: &Origin, version: Version) {
        if let Some(at) = self.position(origin, version.post.private) {
            self.list[at].1.merge(version);
            return self.list[at].1.drop_repeated_tags();
        }
        self.list.push((origin.clone(), version));
        // The owner's own words come before what a site or a collection shows. A save only has other people's title.
        self.list.sort_by_key(|(origin, version)| {
            (*origin == Origin::Save, !version.post.private, origin.clone())
        });
    }

    /// Puts a version in the place of all that its origin said before.
    pub fn replace(&mut self, origin: &Origin, mut version: Version) {
        for earlier in self.remove(origin) {
            // A site's rules stay with the post, whichever file tells of it next.
            version.site = version.site.or(earlier.site);
            // Most exports have no flags, so only `--public` lifts the mark of an earlier import.
            version.is_marked |= *origin == Origin::Import && version.post.private && earlier.is_marked;
            // Some of a site's pages show a post without its time.
            if *origin == Origin::Crawl {
                version.post.time = version.post.time.or(earlier.post.time);
            }
        }
        self.is_withdrawn_by_site &= version.post.private;
        self.merge(origin, version);
    }

    /// Like [`Self::replace`] for an import, but keeps the text of the earlier imports and changes only who sees it. This is for
    /// a plain list of links, which has no text to put in its place.
    pub fn replace_privacy(&mut self, version: Version) {
        let earlier = self.remove(&Origin::Import);
        let is_private = version.post.private;
        self.replace(&Origin::Import, version);
        for mut earlier in earlier {
            earlier.is_marked &= is_private;
            earlier.post.private |= is_private;
            self.merge(&Origin::Import, earlier);
        }
    }

    /// Deletes what an origin said, and returns it.
    pub fn remove(&mut self, origin: &Origin) -> Vec<Version> {
        self.list.extract_if(.., |(known, _)| known == origin).map(|(_, version)| version).collect()
    }

    /// Records that the site no longer shows the post. The owner keeps the other origins' versions.
    pub fn withdraw_from_site(&mut self) {
        self.remove(&Origin::Crawl);
        self.is_withdrawn_by_site = true;
    }

    /// Turns the imported public version, if there is one, into a private one.
    pub fn make_import_private(&mut self) {
        if let Some(at) = self.position(&Origin::Import, false) {
            let (_, Version { post, site, .. }) = self.list.remove(at);
            self.merge(&Origin::Import, Version::private(post, site));
        }
    }

    /// What the owner sees: the union of all versions. It is `private` unless others see the post too.
    pub fn owner_view(&self) -> Option<Version> {
        let mut view = union(self.list.iter().map(|(_, version)| version))?;
        view.post.private = !self.is_public();
        Some(view)
    }

    /// What everyone else sees: the union of the public versions.
    pub fn public_view(&self) -> Option<Version> {
        let all = || self.list.iter().map(|(_, version)| version);
        let mut view = union(all().filter(|version| !version.post.private)).filter(|_| self.is_public())?;
        // The view has one site, whose rules may not hide a tag that another version's site does.
        let hides = |site: Option<Site>, tag: &str| site.is_some_and(|site| site.hides(tag));
        view.post.tags.retain(|tag| hides(view.site, tag) || !all().any(|version| hides(version.site, tag)));
        Some(view)
    }

    pub fn has_public_version(&self) -> bool {
        self.list.iter().any(|(_, version)| !version.post.private)
    }

    pub fn is_marked(&self) -> bool {
        self.list.iter().any(|(_, version)| version.is_marked)
    }

    pub fn is_public(&self) -> bool {
        self.has_public_version()
            && !self.is_marked()
            && !self.is_hidden_by_mark
            && !self.is_withdrawn_by_site
    }

    /// Imports keep what is public apart from what is private, so that neither changes who sees the other.
    fn position(&self, origin: &Origin, private: bool) -> Option<usize> {
        self.list.iter().position(|(known, version)| {
            known == origin && (*origin != Origin::Import || version.post.private == private)
        })
    }
}

/// All tags and notes, the earliest time, and the first title and folder.
fn union<'a>(mut versions: impl Iterator<Item = &'a Version>) -> Option<Version> {
    let mut all = versions.next()?.clone();
    for version in versions {
        add_note(&mut all.post.note, &version.post.note);
        all.merge(version.clone());
        // Hatena's terms apply to the post as a whole.
        all.site = version.site.filter(|&site| site == Site::Hatena).or(all.site);
    }
    all.drop_repeated_tags();
    Some(all)
}

/// A site may show only the start of a note, which is not worth repeating beside the whole one.
fn add_note(notes: &mut String, note: &str) {
    let is_part_of = |part: &str, whole: &str| whole.contains(part.trim_end_matches(['…', '.', ' ']));
    if notes.len() < note.len() && is_part_of(notes, note) {
        note.clone_into(notes);
    } else if !is_part_of(note, notes) {
        notes.extend(["\n", note]);
    }
}
