//! Feeds to follow with one tap, on the page of follows and under a short daily list.

use tagcube_query::Error;
use tagcube_service::{Requester, Suggestion};

use crate::context::Context;
use crate::problem::Problem;

/// The best `n` suggestions for the signed-in person. This makes no request.
pub fn suggestions(
    context @ Context { view, shared, .. }: &Context,
    n: usize,
) -> Result<Vec<Suggestion>, Problem> {
    match view.own_person(None) {
        Err(Error::NoMe(_)) => Ok(Vec::new()),
        person => Ok(shared.service.suggest_follows(&person?, n, requester(context))?),
    }
}

pub fn requester(Context { view, .. }: &Context) -> Requester {
    if view.viewer().is_me() { Requester::MeOnTheWeb } else { Requester::Member }
}
