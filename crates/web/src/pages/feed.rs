//! A person's feed, or that of a few tags.

use super::picks::with_settings;
use crate::query::member::Member;
use crate::query::ranking::Ranking;
use crate::query::visitor::TypedTags;
use crate::server::{Problem, Reply, Visit};
use crate::{Feed, address};

const USUAL_LENGTH: usize = 20;

pub fn atom(visit: &Visit) -> Result<Reply, Problem> {
    let ranking = Ranking::read(visit, USUAL_LENGTH)?;
    let (subject, list, addresses) = match visit.params.get("tags") {
        Some(tags) => {
            let profile = TypedTags::read(visit.cube(), tags)?.any_known(visit)?;
            let addresses = ["/feed", "/recommend"].map(|page| address::with(page.into(), "tags", tags));
            (tags, ranking.list(visit, &profile)?, addresses)
        }
        None => {
            let member = Member::find(visit, visit.params.required("name")?)?;
            let addresses = ["feed", "user"].map(|page| address::named(page, member.name));
            (member.name, ranking.list(visit, &member.profile())?, addresses)
        }
    };
    let [own, page] = addresses.map(|address| visit.absolute(&with_settings(visit, address)));
    Ok(Reply::Atom(Feed::new(visit.cube(), subject, &list, visit.now).served_at(own, page)))
}
