//! A request for recommendations: which ranker, how recent, and how many.

use tagcube_posts::parse_duration;
use tagcube_recommender::{LinkRanker, Profile, Recommendation, Scope};

use crate::server::{Problem, Visit};

pub const DEFAULT_RANKER: &str = "blend";

/// The ranker that the slider sets.
pub const SLIDER_RANKER: &str = "uthu";

pub struct Ranking {
    pub ranker: LinkRanker,
    /// In seconds before now.
    since: Option<i64>,
    pub n: usize,
}

impl Ranking {
    /// From the parameters `ranker`, `since` and `n`, and the slider's `tag_weight`.
    pub fn read(visit: &Visit, usual_length: usize) -> Result<Self, Problem> {
        let params = &visit.params;
        let ranker: LinkRanker = match params.get("tag_weight") {
            Some(weight) => format!("{SLIDER_RANKER}:tag_weight={weight}").parse(),
            None => params.get("ranker").unwrap_or(DEFAULT_RANKER).parse(),
        }
        .map_err(Problem::invalid)?;
        if !ranker.is_interactive() {
            return Err(Problem::too_slow(&ranker, "recommend"));
        }
        let since = params.get("since").map(|text| {
            let span = parse_duration(text).map_err(|why| Problem::invalid(format!("in `since`, {why}")));
            span.map(|span| span.as_secs() as i64)
        });
        Ok(Self { ranker, since: since.transpose()?, n: params.length(usual_length)? })
    }

    pub fn list(&self, visit: &Visit, profile: &Profile) -> Result<Vec<Recommendation>, Problem> {
        let scope =
            self.since.map_or_else(Scope::default, |since| Scope::since(visit.cube(), visit.now - since));
        Ok(visit.edition.recommender(&self.ranker)?.recommend(profile, self.n, &scope))
    }
}
