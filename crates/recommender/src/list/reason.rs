//! The wording of reasons.

use std::borrow::Cow;

use super::scorer::Why;
use super::shortlist::Shortlist;
use crate::cube::{Cube, Kind, LinkId, TagId, UserId};
use crate::sparse::{Accumulator, IdVec, best_ids};

/// A name may be a megabyte long, and a reason must stay a line.
pub(crate) fn clipped(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 60;
    match text.chars().nth(LONGEST) {
        None => Cow::Borrowed(text),
        Some(_) => text.chars().take(LONGEST - 1).chain(['…']).collect(),
    }
}

pub(crate) fn people(count: usize) -> String {
    if count == 1 { "1 person".into() } else { format!("{count} people") }
}

/// "a", "a and b", "a, b and c".
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} and {last}", before.join(", ")),
        _ => names.concat(),
    }
}

/// The tags with the largest terms, as a list. `None` if no term is above 0.
pub(crate) fn leading_tags(cube: &Cube, terms: Vec<(TagId, f64)>, most: usize) -> Option<String> {
    let names: Vec<_> = best_ids(terms, most).into_iter().map(|tag| clipped(cube.name(tag))).collect();
    (!names.is_empty()).then(|| listed(&names))
}

/// "saved by ann, bob and 3 others", for users in order of weight.
pub(crate) fn saved_by(cube: &Cube, users: &[UserId]) -> String {
    let named = if users.len() <= 3 { users.len() } else { 2 };
    let mut names: Vec<_> = users[..named].iter().map(|&user| clipped(cube.name(user))).collect();
    if users.len() > named {
        names.push(format!("{} others", users.len() - named).into());
    }
    format!("saved by {}", listed(&names))
}

/// A link's savers with a weight above 0, heaviest first.
pub(crate) fn voters(cube: &Cube, link: LinkId, weight: impl Fn(UserId) -> f64) -> Vec<UserId> {
    best_ids(cube.savers(link).iter().map(|&user| (user, weight(user))), usize::MAX)
}

/// The reasons for a weighted vote: who voted, and what the closest voter has in common with the profile.
/// `tag_weight` is the part of the weights that came from tags, and the rest came from links.
pub(crate) fn vote<'a>(list: &Shortlist<'a>, weights: IdVec<UserId, f64>, tag_weight: f64) -> Why<'a> {
    let Shortlist { cube, profile, .. } = *list;
    let own_links = Accumulator::holding(cube.len(Kind::Link), &profile.links);
    let own_tags = Accumulator::holding(cube.len(Kind::Tag), &profile.tags);
    Box::new(move |link| {
        let voters = voters(cube, link, |user| weights[user]);
        let saved_by = saved_by(cube, &voters);
        let Some(&first) = voters.first() else { return saved_by };
        let mut in_common = Vec::new();
        if tag_weight < 1.0 {
            let shared = cube.links_of(first).iter().filter(|&&link| own_links.get(link) > 0.0).count();
            in_common.extend((shared > 0).then(|| format!("{shared} of your links")));
        }
        if tag_weight > 0.0 {
            let terms = cube.tags_by(first).iter().map(|(tag, uses)| (tag, uses * own_tags.get(tag)));
            in_common
                .extend(leading_tags(cube, terms.collect(), 3).map(|tags| format!("your use of {tags}")));
        }
        match (voters.len(), in_common.join(" and ")) {
            (_, nothing) if nothing.is_empty() => saved_by,
            (1, shared) => format!("{saved_by}, who shares {shared}"),
            (_, shared) => format!("{saved_by}; {} shares {shared}", clipped(cube.name(first))),
        }
    })
}

/// A link as a person knows it: by title if it has one.
pub(crate) fn link_label(cube: &Cube, link: LinkId) -> String {
    match cube.title(link) {
        "" => clipped(cube.name(link)).into_owned(),
        title => format!("“{}”", clipped(title)),
    }
}
