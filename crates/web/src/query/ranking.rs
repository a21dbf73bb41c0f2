//! A request for recommendations: which ranker, how recent, and how many.

use jiff::{Span, SpanRelativeTo};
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
            seconds(text)
                .ok_or_else(|| Problem::invalid("`since` must be a duration, such as 12h, 7d, 3mo or 2y"))
        });
        Ok(Self { ranker, since: since.transpose()?, n: params.length(usual_length)? })
    }

    pub fn list(&self, visit: &Visit, profile: &Profile) -> Result<Vec<Recommendation>, Problem> {
        let scope =
            self.since.map_or_else(Scope::default, |since| Scope::since(visit.cube(), visit.now - since));
        Ok(visit.edition.recommender(&self.ranker)?.recommend(profile, self.n, &scope))
    }
}

/// A month is 30 days and a year 365, as on the command line.
fn seconds(text: &str) -> Option<i64> {
    const DAY: i64 = 86_400;
    let span: Span = text.parse().ok().filter(|span: &Span| !span.is_negative())?;
    let days = i64::from(span.get_years()) * 365 + i64::from(span.get_months()) * 30;
    let rest = span.years(0).months(0).to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Some(days * DAY + rest.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_on_the_command_line() {
        let hours = ["12h", "60m", "7d", "1w", "3mo", "2y"].map(|text| seconds(text).unwrap() / 3600);
        assert_eq!(hours, [12, 1, 168, 168, 2160, 17_520]);
        assert_eq!(["7", "-7d", "soon", "99999999y"].map(seconds), [None; 4]);
    }
}
