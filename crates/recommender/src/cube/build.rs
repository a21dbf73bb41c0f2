//! From a corpus to a cube: joining spellings, numbering things, and merging each user's posts by link.

use std::ops::Range;

use super::clock::{Clock, UNDATED, horizon};
use super::data::{Cube, Names};
use super::dictionary::{Interner, KeyRule, link_spelling};
use super::groups::Groups;
use super::ids::{LinkId, PostId, TagId};
use super::posts::{PostArrays, PostsBuilder, folder_at};
use super::spellings::{Provisional, Spellings};
use super::texts::Texts;
use crate::corpus::Corpus;
use crate::error::Error;
use crate::settings::Settings;
use crate::sparse::{Id, IdVec, Lists, ListsBuilder};
use crate::storage::Spill;

/// Positions are 32 bits wide. This limit is ten times what fits in 24 GiB.
const MOST_ENTRIES: usize = 4_000_000_000;

impl Cube {
    /// Builds a cube in memory. `now` is in Unix seconds: a post dated after tomorrow counts as undated.
    pub fn build(corpus: &dyn Corpus, settings: &Settings, now: i64) -> Result<Self, Error> {
        CubeBuilder::new(settings).with(corpus)?.finish(Spill::default(), settings, now)
    }
}

/// Builds a cube. The result does not depend on the order of the posts, or on whether the build was resumed.
pub(crate) struct CubeBuilder {
    links: Interner,
    tags: Interner,
    folders: Interner,
    titles: Spellings,
    read: Unmerged,
}

impl CubeBuilder {
    pub fn new(settings: &Settings) -> Self {
        Self {
            links: Interner::new(KeyRule::Links),
            tags: Interner::new(KeyRule::Tags { fold_case: settings.fold_case }),
            folders: Interner::new(KeyRule::Exact),
            titles: Spellings::default(),
            read: Unmerged::default(),
        }
    }

    /// Starts with the posts of a whole cube, which is several times faster than reading them again.
    pub fn resume(cube: &Cube) -> Self {
        let (Names { links, tags, folders, titles, title_votes, .. }, posts) = (&cube.names, &cube.posts);
        let read = || {
            let mut tags = ListsBuilder::default();
            tags.append(&posts.tags);
            Unmerged {
                runs: cube.users().map(|user| (cube.name(user).to_owned(), cube.post_range(user))).collect(),
                links: bytemuck::cast_slice(posts.links.items()).to_vec(),
                tags,
                times: posts.times.to_vec(),
                folders: posts.folders.to_vec(),
            }
        };
        let (links, read) = rayon::join(|| Interner::resume(links), read);
        let (tags, folders) = (Interner::resume(tags), Interner::resume(folders));
        Self { links, tags, folders, titles: Spellings::resume(titles, title_votes), read }
    }

    pub fn with(mut self, corpus: &dyn Corpus) -> Result<Self, Error> {
        let Self { links, tags, folders, titles, read } = &mut self;
        corpus.posts(&mut |user, source, post| {
            let Some(link) = links.intern(&link_spelling(&post.link, source)) else { return };
            titles.vote(link, &post.title);
            let at = read.links.len();
            match read.runs.last_mut() {
                Some((last, run)) if last == user => run.end += 1,
                _ => read.runs.push((user.to_owned(), at..at + 1)),
            }
            if post.tags.is_empty()
                && let Some(folder) = folders.intern(&post.folder.join("\n"))
            {
                read.folders.push([at as u32, bytemuck::cast(folder)]);
            }
            read.links.push(link);
            read.tags.push(post.tags.iter().filter_map(|tag| tags.intern(tag)));
            read.times.push(post.time.unwrap_or(UNDATED));
        })?;
        Ok(self)
    }

    pub fn finish(self, spill: Spill, settings: &Settings, now: i64) -> Result<Cube, Error> {
        let Self { links, tags, folders, mut titles, read } = self;
        if read.tags.entries().max(read.links.len()) > MOST_ENTRIES {
            let problem = format!("a cube holds at most {MOST_ENTRIES} posts or tag assignments");
            return Err(Error::TooLarge(problem));
        }

        // Each step frees or spills what it has finished with, because the peak memory here limits the size of a
        // cube.
        let spill = spill.for_posts(read.links.len());
        titles.spill(spill);
        let ((links, link_ids), (tags, tag_ids)) = rayon::join(|| links.finish(spill), || tags.finish(spill));
        let (folders, folder_ids) = folders.finish(spill);
        let groups = || (spill.keep(Groups::hosts(&links)), spill.keep(Groups::pages(&links)));
        let count = || {
            let (texts, votes) = titles.finish(titles.commonest(), &link_ids);
            drop(titles);
            let titles = (spill.keep(texts), votes);
            let (users, posts) = read.merged(&link_ids, &tag_ids, &folder_ids);
            (titles, users, spill.keep(posts))
        };
        let ((hosts, pages), ((titles, title_votes), users, posts)) = rayon::join(groups, count);
        let names = Names { users, links, titles, title_votes, tags, folders, hosts, pages };
        let clock = Clock::new(&posts.times, settings.half_life.map(|span| span.as_secs()), horizon(now));
        Ok(Cube::count(names, posts, clock, spill))
    }
}

/// The posts in the order they were read, under provisional ids.
#[derive(Default)]
struct Unmerged {
    /// The name and positions of each run of one user's posts.
    runs: Vec<(String, Range<usize>)>,
    links: Vec<Provisional>,
    tags: ListsBuilder,
    times: Vec<i64>,
    /// Position and folder, for the few posts that have a folder and no tags.
    folders: Vec<[u32; 2]>,
}

impl Unmerged {
    /// The users' names, and their posts. Two posts of one user may share a link's key. They become one, with
    /// all tags, the earliest time and the first folder by name.
    fn merged(
        mut self,
        link_ids: &IdVec<Provisional, LinkId>,
        tag_ids: &IdVec<Provisional, TagId>,
        folder_ids: &IdVec<Provisional, u32>,
    ) -> (Texts, PostArrays) {
        self.runs.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let users = || self.runs.chunk_by(|a, b| a.0 == b.0);
        let given: Lists<PostId, Provisional> = self.tags.finish();
        let (mut merged, mut tags) = (PostsBuilder::default(), Vec::new());
        for runs in users() {
            let positions = runs.iter().flat_map(|(_, run)| run.clone());
            let mut posts: Vec<_> = positions.map(|at| (link_ids[self.links[at]], PostId::new(at))).collect();
            posts.sort_unstable();
            for same in posts.chunk_by(|a, b| a.0 == b.0) {
                let positions = || same.iter().map(|&(_, at)| at);
                tags.clear();
                tags.extend(positions().flat_map(|at| given.get(at)).map(|&tag| tag_ids[tag]));
                tags.sort_unstable();
                tags.dedup();
                let time = positions().map(|at| self.times[at.index()]).filter(|&time| time != UNDATED).min();
                let folders = positions().filter_map(|at| folder_at(&self.folders, at));
                merged.push(
                    same[0].0,
                    &tags,
                    time,
                    folders.map(|folder| folder_ids[bytemuck::cast(folder)]).min(),
                );
            }
            merged.end_user();
        }
        (users().map(|runs| runs[0].0.as_str()).collect(), merged.finish())
    }
}
