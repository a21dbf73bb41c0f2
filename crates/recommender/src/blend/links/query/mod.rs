//! What is known about the cube and about one profile before any link is considered. Every stage reads it.

mod context;
mod neighbours;
mod preferences;
mod ridge;
mod subgraph;
mod tag_sets;

pub(crate) use self::context::{Context, CubeSummary, ONE_DAY, ONE_WEEK, breadth, nearness};
pub(crate) use self::neighbours::{Affinity, Neighbourhood, Overlap};
pub use self::preferences::Coverage;
pub(crate) use self::preferences::{Preferences, TOPICS, Topics};
use crate::content::Matcher;
use crate::cube::LinkId;
use crate::list::Shortlist;
use crate::profile::Profile;

pub(crate) struct Query<'a> {
    pub context: &'a Context,
    pub profile: &'a Profile,
    pub preferences: Preferences,
    pub neighbourhood: Neighbourhood,
    /// `None` for a cube without titles or addresses.
    pub matcher: Option<Matcher<'a>>,
}

impl<'a> Query<'a> {
    pub fn new(context: &'a Context, &Shortlist { profile, scope, .. }: &Shortlist<'a>) -> Self {
        let preferences = Preferences::new(context, profile);
        let neighbourhood = Neighbourhood::new(context, profile, &preferences);
        let matcher = |content| Matcher::new(content, profile, scope.feedback.as_deref());
        Self {
            context,
            profile,
            preferences,
            neighbourhood,
            matcher: context.content.as_deref().map(matcher),
        }
    }

    /// How much of the profile is on a link's site, over all time and lately.
    pub fn site_shares(&self, link: LinkId) -> [f32; 2] {
        let shares = self.context.cube.host_of(link).and_then(|host| self.preferences.hosts.get(&host));
        shares.copied().unwrap_or_default()
    }
}
