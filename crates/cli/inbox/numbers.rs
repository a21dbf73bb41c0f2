//! Links that are named by their number in today's list.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tagcube_query::{NamedLink, Person};

use crate::context::Context;

/// The number that was typed in place of a link, if it is one.
pub fn number(typed: &str) -> Option<usize> {
    Some(typed.trim()).filter(|typed| typed.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

/// The link that had this number when `tagcube today` last printed the person's list.
pub fn link_numbered(context: &Context, person: &Person, number: usize) -> anyhow::Result<NamedLink> {
    let today = TimeZone::system().to_datetime(Timestamp::now()).date().to_string();
    Ok(context.link_numbered(person, &today, number).map_err(tagcube_service::Error::from)?)
}
