//! The items of lists that several pages share. templates/pages/parts.html renders them.

use tagcube_posts::host_of;
use tagcube_query::{
    Facts, Kind, Length, LinkRef, LinkRow, PageNumber, Paged, Popular, PostRow, StoredPost, User, UserRow,
    View, join_tags,
};

use crate::address;
use crate::context::Context;
use crate::location::Location;
use crate::problem::Problem;
use crate::wording::{counted, day, link_label, points_and_comments, short};

/// How many tags are shown under each link in a list.
const TAGS_SHOWN: usize = 5;
pub const MAX_TAGS: usize = 200;

pub const PAGE_LENGTH: Length = Length(50);

/// The number of font sizes that site.css defines for a tag cloud.
const CLOUD_SIZES: f64 = 5.0;

/// A link to one of this server's pages.
pub struct Anchor {
    pub text: String,
    /// `None` for a name that is too long for an address.
    pub href: Option<String>,
    /// A count or a score to show beside the text.
    pub detail: String,
    /// The font size in a tag cloud, from 0.
    pub size: u8,
}

impl Anchor {
    pub fn new(text: &str, href: String) -> Self {
        Self { text: short(text).into_owned(), href: address::usable(href), detail: String::new(), size: 0 }
    }

    pub fn user(name: &str) -> Self {
        Self::new(name, address::user(name))
    }

    pub fn counted_user(row: &UserRow) -> Self {
        Self::user(row.user).detailed(counted(row.links, "link"))
    }

    pub fn tag(name: &str) -> Self {
        Self::new(name, address::tag(name))
    }

    /// Leads to one person's posts with a tag, because a tag that is only on private posts has no page of its own.
    pub fn own_tag(user: &str, tag: &str) -> Self {
        Self::new(tag, address::with(address::named("posts", user), "tag", tag))
    }

    /// Leads to the recommendations for the `typed` tags, with the tag `wrong` replaced by `right`.
    pub fn corrected_tag(location: &Location, typed: &str, wrong: &str, right: &str) -> Self {
        let quoted = join_tags([right]);
        let is_whole = |&at: &usize| {
            !typed[..at].ends_with(char::is_alphanumeric)
                && !typed[at + wrong.len()..].starts_with(char::is_alphanumeric)
        };
        let mut phrases = typed.to_owned();
        if let Some(at) = typed.match_indices(wrong).map(|(at, _)| at).find(is_whole) {
            phrases.replace_range(at..at + wrong.len(), &quoted);
        }
        Self::new(right, location.with("tags", &phrases).at_page(1).to_string())
    }

    pub fn detailed(self, detail: String) -> Self {
        Self { detail, ..self }
    }
}

pub fn similar_people(view: &View, user: &User, space: Kind, n: usize) -> Result<Vec<Anchor>, Problem> {
    let rows = view.similar_users(user, space, n)?;
    // The others would be shown with a score of 0.00.
    let similar = rows.iter().filter(|row| row.score > 0.005);
    Ok(similar.map(|row| Anchor::user(row.name).detailed(format!("{:.2}", row.score))).collect())
}

/// Sorts tags alphabetically and sizes them by the logarithm of their counts. `noun` names what is counted.
pub fn cloud(tags: impl Iterator<Item = (Anchor, usize)>, noun: &str) -> Vec<Anchor> {
    let mut tags: Vec<(Anchor, usize)> = tags.collect();
    tags.sort_by_cached_key(|(tag, _)| tag.text.to_lowercase());
    let counts = || tags.iter().map(|&(_, count)| count.max(1) as f64);
    let (least, most) = (counts().fold(f64::MAX, f64::min), counts().fold(1.0, f64::max));
    // A minimum range keeps nearly equal counts from getting very different sizes.
    let range = (most / least).max(4.0);
    let sized = |(tag, count): (Anchor, usize)| {
        let size = ((count as f64 / least).log(range) * (CLOUD_SIZES - 1.0)).round() as u8;
        Anchor { size, ..tag.detailed(counted(count, noun)) }
    };
    tags.into_iter().map(sized).collect()
}

/// A link's points and comments, which lead to its discussion.
pub struct StoryItem {
    pub text: String,
    pub href: Option<String>,
}

impl From<Facts> for StoryItem {
    fn from(Facts { points, comments, discussion }: Facts) -> Self {
        let href = discussion.as_deref().and_then(address::external);
        Self { text: points_and_comments(points, comments), href }
    }
}

/// A bookmark in a list.
#[derive(Default)]
pub struct LinkItem {
    pub label: String,
    /// The bookmarked address, if it is a web address.
    pub href: Option<String>,
    pub site: String,
    /// The path of the link's page on this server. `None` if nobody has saved the link publicly.
    pub page: Option<String>,
    pub savers: usize,
    pub story: Option<StoryItem>,
    /// The reason for a recommendation, or the note of a post.
    pub remark: String,
    pub tags: Vec<Anchor>,
    pub by: Option<Anchor>,
    pub day: Option<String>,
    pub is_private: bool,
}

impl LinkItem {
    /// An item for any link. `known` is its id, if the index has it.
    pub fn new(view: &View, link: &str, title: &str, known: Option<LinkRef>) -> Self {
        Self {
            label: link_label(link, title).into_owned(),
            href: address::external(link),
            site: host_of(link).map(|host| short(&host).into_owned()).unwrap_or_default(),
            page: known.and_then(|id| address::usable(address::link(&view.link_name(id)))),
            savers: known.map_or(0, |id| view.link_row(id).users),
            story: known.and_then(|id| view.facts(id)).map(StoryItem::from),
            ..Self::default()
        }
    }

    /// An item for an indexed link, with its most common title and tags.
    pub fn of(view: &View, id: LinkRef) -> Self {
        let LinkRow { link, title, .. } = view.link_row(id);
        let tags = view.link_tags(id, TAGS_SHOWN).map(Anchor::tag).collect();
        Self { tags, ..Self::new(view, link, title, Some(id)) }
    }

    pub fn of_rows(view: &View, rows: &[LinkRow]) -> Vec<Self> {
        rows.iter().map(|row| Self::of(view, row.id)).collect()
    }

    /// A public post, with its author, date and tags.
    pub fn of_post(view: &View, post: &PostRow) -> Self {
        Self {
            by: Some(Anchor::user(post.user)),
            day: post.time.map(|time| day(time.0)),
            tags: post.tags.iter().copied().take(MAX_TAGS).map(Anchor::tag).collect(),
            ..Self::new(view, post.link, post.title, Some(post.id))
        }
    }

    /// A post from the store, which may be private, with its owner's title, note and tags.
    pub fn of_stored_post(view: &View, post: &StoredPost) -> Self {
        Self {
            remark: post.note.clone(),
            tags: post.tags.iter().take(MAX_TAGS).map(|tag| Anchor::own_tag(&post.user, tag)).collect(),
            day: post.time.map(|time| day(time.0)),
            is_private: post.private,
            ..Self::new(view, &post.link, &post.title, view.indexed_link(post))
        }
    }
}

/// The links to the previous and the next page of a list.
pub struct Pager {
    /// 0 for a list that is paged by a cursor.
    pub number: usize,
    /// `None` if the length of the list is not known.
    pub last: Option<usize>,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Pager {
    /// `location` is the address of any page of the list.
    pub fn new<T>(&Paged { number, last, .. }: &Paged<T>, location: &Location) -> Self {
        Self { last: Some(last), ..Self::open_ended(number, number < last, location) }
    }

    pub fn open_ended(number: usize, has_next: bool, location: &Location) -> Self {
        let to = |page| location.at_page(page).to_string();
        Self {
            number,
            last: None,
            before: (number > 1).then(|| to(number - 1)),
            after: has_next.then(|| to(number + 1)),
        }
    }
}

pub fn page_number(context: &Context) -> Result<PageNumber, Problem> {
    Ok(context.params.parse_with::<Popular>(&[("page", "")])?.page.or_last())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cloud_is_alphabetical_and_sized_by_the_logarithm() {
        let tags = [("moss", 100), ("Tram", 1), ("fern", 10)]
            .map(|(tag, count)| (Anchor::new(tag, String::new()), count));
        let sized: Vec<(String, u8)> =
            cloud(tags.into_iter(), "link").into_iter().map(|tag| (tag.text, tag.size)).collect();
        assert_eq!(sized, [("fern".into(), 2), ("moss".into(), 4), ("Tram".into(), 0)]);
    }
}
