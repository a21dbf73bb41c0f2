//! One person's feedback, in the form that rankers use: saves, dismissals, mutes, and the links already shown.

use foldhash::HashSet;
use tagcube_posts::{host_key, host_of, link_key};
use tagcube_store::{MuteKind, NamedLink};
use tagcube_text::Languages;

use crate::cube::{Cube, DAY, LinkId, TagId, UserId};

/// The half-lives of the effect of a dismissal and of a save on similar links. The dismissed link itself stays
/// hidden for good, and the saved link stays in the profile.
const DISMISSAL_HALF_LIFE: i64 = 45 * DAY;
const SAVE_HALF_LIFE: i64 = 14 * DAY;
const REACTIONS_READ: usize = 300;

/// One person's feedback. Its ids are valid in one cube only.
#[derive(Clone, Debug, Default)]
pub struct Feedback {
    /// The [`Cube::page_of`] each link that was dismissed or shown.
    pages: HashSet<LinkId>,
    /// The latest first.
    pub(crate) saved: Vec<Reaction>,
    pub(crate) dismissed: Vec<Reaction>,
    pub(crate) shown: Vec<LinkId>,
    /// Each is a host, and a path in lower case that is empty for the whole site.
    sites: Vec<(String, String)>,
    tags: Vec<TagId>,
    /// The same tags in lower case, also those that the cube lacks.
    words: Vec<String>,
    users: Vec<UserId>,
    languages: Languages,
    /// The interests that the person typed, each a word or a phrase in lower case.
    pub added_interests: Vec<String>,
    /// The names of the interests that the person dropped.
    pub dropped_interests: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Reaction {
    pub link: String,
    /// Used if the index does not have the link.
    pub title: String,
    pub id: Option<LinkId>,
    /// 1 for a new reaction, decaying with its age.
    pub weight: f32,
}

impl Feedback {
    /// Converts stored feedback to the cube's ids. `user` looks up a muted account, and `now` is in Unix seconds.
    pub fn new(
        cube: &Cube,
        stored: &tagcube_store::Feedback,
        now: i64,
        user: impl Fn(&str) -> Option<UserId>,
    ) -> Self {
        let weighed = |reactions: &[tagcube_store::Reaction], half_life: i64| {
            let weigh = |tagcube_store::Reaction { link, time, title }: &tagcube_store::Reaction| Reaction {
                link: link.link.clone(),
                title: title.clone(),
                id: find(cube, link),
                weight: (-(now.saturating_sub(*time).max(0) as f32) / half_life as f32).exp2(),
            };
            reactions.iter().take(REACTIONS_READ).map(weigh).collect()
        };
        let mut feedback = Self {
            pages: stored
                .dismissals
                .iter()
                .filter_map(|one| cube.page(&one.link.link, &one.link.source))
                .collect(),
            saved: weighed(&stored.saves, SAVE_HALF_LIFE),
            dismissed: weighed(&stored.dismissals, DISMISSAL_HALF_LIFE),
            added_interests: stored.added_interests.clone(),
            dropped_interests: stored.dropped_interests.clone(),
            ..Self::default()
        };
        for mute in &stored.mutes {
            match mute.kind {
                MuteKind::Site => {
                    let (host, path) = mute.name.split_at(mute.name.find('/').unwrap_or(mute.name.len()));
                    feedback.sites.push((host_key(host).into_owned(), path.into()));
                }
                MuteKind::Tag => {
                    feedback.tags.extend(cube.tag(&mute.name));
                    feedback.words.push(mute.name.to_lowercase().replace('_', " "));
                }
                MuteKind::User => feedback.users.extend(user(&mute.name)),
                MuteKind::Language => feedback.languages.add(&mute.name),
            }
        }
        feedback
    }

    /// A copy that also rules out links which were already shown. `links` has the latest first.
    pub fn having_seen<'a>(&self, cube: &Cube, links: impl Iterator<Item = &'a NamedLink>) -> Self {
        let shown: Vec<LinkId> = links.filter_map(|link| find(cube, link)).collect();
        let pages = self.pages.iter().copied().chain(shown.iter().map(|&link| cube.page_of(link))).collect();
        Self { pages, shown, ..self.clone() }
    }

    /// A copy without the saves and the typed interests, which a public list would reveal.
    pub fn without_saves(&self) -> Self {
        Self { saved: Vec::new(), added_interests: Vec::new(), ..self.clone() }
    }

    /// Whether a link is dismissed, muted or seen.
    pub fn rules_out(&self, cube: &Cube, link: LinkId) -> bool {
        self.pages.contains(&cube.page_of(link)) || self.mutes(cube, link)
    }

    /// Whether a person is muted. Their links stay if someone else has them too.
    pub fn mutes_user(&self, user: UserId) -> bool {
        self.users.contains(&user)
    }

    /// Whether a link that is not in the index is muted, by its site or by the words or language of its title.
    pub fn mutes_unindexed(&self, link: &str, title: &str) -> bool {
        self.mutes_site(&host_of(link).unwrap_or_default(), link)
            || self.words.iter().any(|word| has_word(title, word))
            || self.languages.has_title(title)
    }

    fn mutes_site(&self, host: &str, link: &str) -> bool {
        self.sites.iter().any(|(site, path)| {
            host_key(host).strip_suffix(&**site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
                && (path.is_empty() || is_under(link, path))
        })
    }

    fn mutes(&self, cube: &Cube, link: LinkId) -> bool {
        let host = || cube.host_of(link).map_or("", |host| cube.host_name(host));
        // Most fresh links have no tags, so a muted tag is also looked for in their titles.
        let is_in_title =
            |word: &String| cube.tags_on(link).ids.is_empty() && has_word(cube.title(link), word);
        (!self.sites.is_empty() && self.mutes_site(host(), cube.name(link)))
            || self.tags.iter().any(|&tag| cube.tags_on(link).get(tag) > 0.0)
            || self.words.iter().any(is_in_title)
            || (!self.users.is_empty() && cube.savers(link).iter().all(|&user| self.mutes_user(user)))
            || self.languages.has_title(cube.title(link))
    }
}

/// Prefers the exact link to its page, because another fragment of the page may have a different title.
fn find(cube: &Cube, NamedLink { link, source }: &NamedLink) -> Option<LinkId> {
    cube.link(link, source).or_else(|| cube.page(link, source))
}

/// Whether a link's path is `path` or lies below it, ignoring case: `/foo` covers `/Foo/bar` but not `/food`.
fn is_under(link: &str, path: &str) -> bool {
    let key = link_key(link, "").to_lowercase();
    let after_host = key.trim_start_matches('/').trim_start_matches(|c| !"/?#".contains(c));
    after_host.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
}

/// Scripts without capitals mostly have no spaces either, so only a letter with a case continues a word.
fn has_word(title: &str, word: &str) -> bool {
    let (title, goes_on) = (title.to_lowercase(), |c: char| c.is_lowercase() || c.is_ascii_digit());
    let is_whole =
        |at: usize| !title[..at].ends_with(goes_on) && !title[at + word.len()..].starts_with(goes_on);
    title.match_indices(word).any(|(at, _)| is_whole(at))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_is_not_found_inside_another() {
        assert!(
            super::has_word("Why AI, of all things?", "ai") && super::has_word("今日の野球ニュース", "野球")
        );
        assert!(!super::has_word("Sailing in the rain", "ai"));
    }
}
