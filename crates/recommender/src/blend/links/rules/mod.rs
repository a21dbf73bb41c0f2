//! Stage 4: the rules that turn scored links into a list. `picks` applies to every list, and `daily` adds the
//! stricter rules of a day's list.

pub(super) mod daily;
pub(super) mod picks;
mod quotas;
mod spam;
mod variety;

pub(super) use self::variety::Part;
