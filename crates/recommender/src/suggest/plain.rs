//! The tag rankers that read one row of one matrix or kernel.

use super::{Method, Ranker, Subject};
use crate::kernel::Cosines;
use crate::meaning::Peers;
use crate::spec::Options;
use crate::{Cube, Error, Id, Index, Kind, Profile};

type Scores = Vec<(Id, f64)>;

/// A ranker without settings: `prepare` runs once, and `score` for each question.
pub(super) fn method<P: Send + Sync + 'static>(
    prepare: fn(&Cube) -> P,
    score: fn(&Cube, &P, &Profile, &Subject) -> Scores,
) -> Result<Method, Error> {
    Ok(Method::new(move |index: &Index| -> Ranker {
        let (cube, prepared) = (index.cube().clone(), prepare(index.cube()));
        Box::new(move |profile, subject| score(&cube, &prepared, profile, subject))
    }))
}

pub(super) fn users_per_tag(cube: &Cube) -> Scores {
    cube.ids(Kind::Tag).map(|tag| (tag, cube.popularity(Kind::Tag, tag) as f64)).collect()
}

pub(super) fn popular(_: &mut Options) -> Result<Method, Error> {
    method(users_per_tag, |_, scores, _, _| scores.clone())
}

pub(super) fn diffusion(_: &mut Options) -> Result<Method, Error> {
    let assignments =
        |cube: &Cube| cube.ids(Kind::Tag).map(|tag| (tag, cube.h.columns.row(tag).sum())).collect::<Scores>();
    method(assignments, |_, scores, _, _| scores.clone())
}

pub(super) fn user(_: &mut Options) -> Result<Method, Error> {
    method(|_| (), |_, (), profile, _| profile.tags.clone())
}

pub(super) fn link(_: &mut Options) -> Result<Method, Error> {
    method(
        |_| (),
        |cube, (), _, subject| subject.link.map(|link| cube.u.rows.row(link).to_vector()).unwrap_or_default(),
    )
}

pub(super) fn hut(_: &mut Options) -> Result<Method, Error> {
    method(
        |cube| Cosines::new(cube.h.flipped()),
        |cube, tags, _, subject| {
            subject
                .link
                .map(|link| tags.with(&cube.t.columns.row(link).to_vector(), None))
                .unwrap_or_default()
        },
    )
}

pub(super) fn peers(_: &mut Options) -> Result<Method, Error> {
    method(Peers::new, |_, peers, profile, _| peers.vocabulary(profile))
}
