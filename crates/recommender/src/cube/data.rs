//! The cube's arrays, and reading them by id.

use sprs::CsMatViewI;
use tagcube_posts::is_web_link;

use super::clock::Clock;
use super::dictionary::Dictionary;
use super::groups::Groups;
use super::ids::{AnyId, HostId, Kind, LinkId, PostId, TagId, UserId};
use super::posts::{PostArrays, PostsByLink, Saved, folder_at};
use super::spellings::Votes;
use super::texts::Texts;
use crate::sparse::{Id, IdArray, Row, Table, ids};
use crate::storage::{Array, stored};

/// Everyone's public posts, numbered and counted. Cloning shares the data.
///
/// Methods that take an id panic if it is not one of this cube's.
#[derive(Clone)]
pub struct Cube {
    pub(super) names: Names,
    pub(super) posts: PostArrays,
    pub(crate) clock: Clock,
    /// U
    pub(crate) link_tags: Table<LinkId, TagId>,
    /// H
    pub(crate) user_tags: Table<UserId, TagId>,
    /// T
    pub(crate) user_links: Table<UserId, LinkId>,
    pub(super) by_link: PostsByLink,
    pub(super) by_popularity: Array<LinkId>,
    pub(super) last_saved: IdArray<LinkId, i64>,
}

// T shares its index arrays with `posts` and `by_link`. Shared arrays are written to the file only once.
stored!(Cube { names, posts, clock, link_tags, user_tags, user_links, by_link, by_popularity, last_saved });

#[derive(Clone)]
pub(super) struct Names {
    pub users: Texts,
    pub links: Dictionary,
    pub titles: Texts,
    pub title_votes: Votes,
    pub tags: Dictionary,
    pub folders: Dictionary,
    pub hosts: Groups<HostId>,
    pub pages: Groups<u32>,
}

stored!(Names { users, links, titles, title_votes, tags, folders, hosts, pages });

impl Cube {
    /// The number of users, links or tags.
    pub fn len(&self, kind: Kind) -> usize {
        self.texts(kind).len()
    }

    /// The ids of all users, links or tags, ordered by name.
    pub fn ids(&self, kind: Kind) -> impl ExactSizeIterator<Item = AnyId> + Clone + use<> {
        ids(0..self.len(kind)).map(move |number| AnyId { kind, number })
    }

    /// Every user, by name.
    pub fn users(&self) -> impl DoubleEndedIterator<Item = UserId> + use<> {
        ids(0..self.len(Kind::User))
    }

    /// Every link, by name.
    pub fn links(&self) -> impl DoubleEndedIterator<Item = LinkId> + use<> {
        ids(0..self.len(Kind::Link))
    }

    /// Every tag, by name.
    pub fn tags(&self) -> impl DoubleEndedIterator<Item = TagId> + use<> {
        ids(0..self.len(Kind::Tag))
    }

    /// How many posts there are.
    pub fn post_count(&self) -> usize {
        self.posts.times.len()
    }

    /// How many times a user gave a link a tag.
    pub fn assignment_count(&self) -> usize {
        self.posts.tags.items().len()
    }

    /// The time of the newest post, in Unix seconds.
    pub fn newest(&self) -> Option<i64> {
        self.clock.newest
    }

    /// A user's name, or the most common spelling of a link or tag.
    #[inline]
    pub fn name(&self, id: impl Into<AnyId>) -> &str {
        let id = id.into();
        let spelling = self.texts(id.kind).get(id.number);
        match id.kind == Kind::Link && !is_web_link(spelling) {
            true => spelling.rsplit_once('\0').map_or(spelling, |(id, _)| id),
            false => spelling,
        }
    }

    /// The source that a plain id belongs to. `None` for an address.
    pub fn source_of(&self, link: LinkId) -> Option<&str> {
        let spelling = Some(self.names.links.names.get(link)).filter(|_| self.host_of(link).is_none())?;
        spelling.rsplit_once('\0').map(|(_, source)| source)
    }

    /// The most common title of a link, which may be empty.
    pub fn title(&self, link: LinkId) -> &str {
        self.names.titles.get(link)
    }

    /// Prefetches these links' names, titles and tags, so that the cache misses overlap.
    pub(crate) fn warm(&self, links: &[LinkId]) {
        self.names.links.names.warm(links);
        self.names.titles.warm(links);
        self.link_tags.rows.warm(links.iter().copied());
    }

    /// The users who saved a link, ascending.
    #[inline]
    pub fn savers(&self, link: LinkId) -> &[UserId] {
        self.by_link.users.get(link)
    }

    /// The links that a user saved, ascending.
    #[inline]
    pub fn links_of(&self, user: UserId) -> &[LinkId] {
        self.posts.links.get(user)
    }

    /// A link's row of U. With a half-life, the entries of this and the next three are weights, not counts.
    #[inline]
    pub fn tags_on(&self, link: LinkId) -> Row<'_, TagId> {
        self.link_tags.rows.row(link)
    }

    /// A tag's column of U.
    #[inline]
    pub fn links_tagged(&self, tag: TagId) -> Row<'_, LinkId> {
        self.link_tags.columns.row(tag)
    }

    /// A user's row of H.
    #[inline]
    pub fn tags_by(&self, user: UserId) -> Row<'_, TagId> {
        self.user_tags.rows.row(user)
    }

    /// A tag's column of H.
    #[inline]
    pub fn users_of(&self, tag: TagId) -> Row<'_, UserId> {
        self.user_tags.columns.row(tag)
    }

    /// How many users have a link or use a tag; 1 for a user.
    #[inline]
    pub fn popularity(&self, id: impl Into<AnyId>) -> usize {
        let id = id.into();
        let savers = id.link().map(|link| self.savers(link));
        savers.or_else(|| Some(self.users_of(id.tag()?).ids)).map_or(1, <[_]>::len)
    }

    /// The links, most saved first, ties by link.
    pub fn by_popularity(&self) -> &[LinkId] {
        &self.by_popularity
    }

    /// U, H, T or a transpose, for the `sprs` crate and without a copy. `None` if the kinds are the same.
    pub fn matrix(&self, rows: Kind, columns: Kind) -> Option<CsMatViewI<'_, f32, u32>> {
        Some(match (rows, columns) {
            (Kind::Link, Kind::Tag) => self.link_tags.rows.view(),
            (Kind::Tag, Kind::Link) => self.link_tags.columns.view(),
            (Kind::User, Kind::Tag) => self.user_tags.rows.view(),
            (Kind::Tag, Kind::User) => self.user_tags.columns.view(),
            (Kind::User, Kind::Link) => self.user_links.rows.view(),
            (Kind::Link, Kind::User) => self.user_links.columns.view(),
            _ => return None,
        })
    }

    /// A user's posts, by link.
    pub fn posts_of(&self, user: UserId) -> impl ExactSizeIterator<Item = Saved<'_>> {
        let posts = ids(self.post_range(user)).zip(self.links_of(user));
        posts.map(move |(id, &link)| self.saved(id, user, link))
    }

    /// Where a user's posts lie among [`Self::posts`].
    pub(crate) fn post_range(&self, user: UserId) -> std::ops::Range<usize> {
        self.posts.links.range(user)
    }

    /// A link's posts, by user.
    #[inline]
    pub fn posts_on(&self, link: LinkId) -> impl ExactSizeIterator<Item = Saved<'_>> {
        self.sample_of_posts_on(link, 1)
    }

    /// Every `stride`th post of a link, starting with the first.
    #[inline]
    pub(crate) fn sample_of_posts_on(
        &self,
        link: LinkId,
        stride: usize,
    ) -> impl ExactSizeIterator<Item = Saved<'_>> {
        let PostsByLink { users, ids, tags, times } = &self.by_link;
        users.range(link).step_by(stride).map(move |at| Saved {
            id: ids[at],
            user: users.items()[at],
            link,
            tags: tags.get(u32::new(at)),
            time: self.clock.believed(times[at]),
        })
    }

    /// The tagged posts on a link that are not the owner's, from an even sample of at most `most` savers.
    pub(crate) fn others_tagged_posts(
        &self,
        link: LinkId,
        owner: Option<UserId>,
        most: usize,
    ) -> impl Iterator<Item = Saved<'_>> {
        let posts = self.sample_of_posts_on(link, self.savers(link).len() / most + 1);
        posts.filter(move |post| Some(post.user) != owner && !post.tags.is_empty())
    }

    /// When someone last saved a link, in Unix seconds.
    #[inline]
    pub fn last_saved(&self, link: LinkId) -> Option<i64> {
        self.clock.believed(self.last_saved[link])
    }

    /// Every post, by user and then by link.
    pub fn posts(&self) -> impl Iterator<Item = Saved<'_>> {
        self.users().flat_map(|user| self.posts_of(user))
    }

    /// A user's post of a link, if they saved it.
    pub fn post(&self, user: UserId, link: LinkId) -> Option<Saved<'_>> {
        let at = self.links_of(user).binary_search(&link).ok()?;
        Some(self.saved(PostId::new(self.post_range(user).start + at), user, link))
    }

    /// The folders that contain an untagged post, one per line.
    pub fn folder_of(&self, post: PostId) -> &str {
        folder_at(&self.posts.folders, post).map_or("", |folder| self.names.folders.names.get(folder))
    }

    #[inline]
    fn saved(&self, id: PostId, user: UserId, link: LinkId) -> Saved<'_> {
        Saved {
            id,
            user,
            link,
            tags: self.posts.tags.get(id),
            time: self.clock.believed(self.posts.times[id]),
        }
    }

    #[inline]
    pub(crate) fn host_of(&self, link: LinkId) -> Option<HostId> {
        self.names.hosts.of(link)
    }

    pub(crate) fn host_name(&self, host: HostId) -> &str {
        self.names.hosts.dictionary.names.get(host)
    }

    pub(crate) fn host_links(&self, host: HostId) -> &[LinkId] {
        self.names.hosts.links.get(host)
    }

    /// The links that differ from this one only in their fragment, itself included, ascending.
    #[inline]
    pub fn same_page<'a>(&'a self, link: &'a LinkId) -> &'a [LinkId] {
        let pages = &self.names.pages;
        pages.of(*link).map_or(std::slice::from_ref(link), |page| pages.links.get(page))
    }

    /// The first link of [`Self::same_page`], which represents the page.
    #[inline]
    pub fn page_of(&self, link: LinkId) -> LinkId {
        self.same_page(&link)[0]
    }

    #[inline]
    pub(super) fn texts(&self, kind: Kind) -> &Texts {
        match kind {
            Kind::User => &self.names.users,
            Kind::Link => &self.names.links.names,
            Kind::Tag => &self.names.tags.names,
        }
    }
}
