//! What is known about the cube and about one profile before any link is considered. Every stage reads it.

mod care;
mod context;
mod neighbours;
mod preferences;
mod ridge;
mod subgraph;
mod tag_sets;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use foldhash::HashMap;

use self::care::care_for_points;
pub(crate) use self::context::{Context, CubeSummary, ONE_DAY, ONE_WEEK, breadth, nearness};
pub(crate) use self::neighbours::{Affinity, Neighbourhood, Overlap};
pub use self::preferences::Coverage;
pub(crate) use self::preferences::{Preferences, TOPICS, Topics};
use crate::content::{Matcher, Terms};
use crate::cube::{LinkId, UserId};
use crate::follows::entry_priors;
use crate::list::reason::clipped;
use crate::list::{Item, Scope, Shortlist};
use crate::points::{Popularity, USUAL_SLOPE};
use crate::profile::Profile;

/// What belonging to a typed interest adds to a link's logit. A phrase is one interest, so a link that has all of it
/// must lead those that have one of its words.
const ASKED_FOR_LOGIT: f32 = 2.5;

pub(crate) struct Query<'a> {
    pub context: &'a Context,
    pub profile: &'a Profile,
    pub scope: &'a Scope,
    pub preferences: Preferences,
    pub neighbourhood: Neighbourhood,
    /// `None` for a cube without titles or addresses.
    pub matcher: Option<Matcher<'a>>,
    /// For each followed entry that may be offered, what its feed and its age add to its logit.
    pub entry_priors: BTreeMap<usize, f32>,
    /// The factor for the weight of points, which is 1 for a typical reader.
    care_for_points: f32,
    /// The position of each link among the profile's posts, and the results of [`Self::posts_shared_with`]. The same few
    /// neighbours are behind most reasons.
    positions: OnceCell<HashMap<LinkId, usize>>,
    shared_with: RefCell<HashMap<UserId, Vec<usize>>>,
}

impl<'a> Query<'a> {
    pub fn new(context: &'a Context, &Shortlist { profile, scope, .. }: &Shortlist<'a>) -> Self {
        let preferences = Preferences::new(context, profile);
        let neighbourhood = Neighbourhood::new(context, profile, &preferences);
        let entries_at = scope.drawn_at.filter(|_| scope.topic().is_none());
        Self {
            context,
            profile,
            scope,
            preferences,
            neighbourhood,
            matcher: context.content.as_deref().map(|content| Matcher::new(content, profile, scope)),
            entry_priors: entries_at.into_iter().flat_map(|now| entry_priors(&scope.followed, now)).collect(),
            care_for_points: care_for_points(&scope.popularities, profile, scope.feedback.as_deref()),
            positions: OnceCell::new(),
            shared_with: RefCell::default(),
        }
    }

    /// The part of a logit that no network is trained on. For a link that is its points and its age, and for a followed
    /// entry its feed and its age. Both also get the effect of the person's feedback and typed interests, which needs
    /// the item's `terms`.
    pub fn prior(&self, item: Item, terms: Option<&Terms>) -> f32 {
        let own = match item {
            Item::Followed(at) => self.entry_priors.get(&at).copied().unwrap_or_default(),
            Item::Link(link) => {
                let points = self.scope.popularities.get(link).map_or(0.0, |popularity| popularity.score);
                self.care_for_points * USUAL_SLOPE * points + self.scope.freshness(&self.context.cube, link)
            }
        };
        let Some((matcher, terms)) = self.matcher.as_ref().zip(terms) else { return own };
        let asked_for = if matcher.is_asked_for(item, terms) { ASKED_FOR_LOGIT } else { 0.0 };
        own + asked_for + matcher.reactions.logit(terms, &matcher.taste)
    }

    /// A link's popularity, if it is in the top tenth of its source by points.
    fn top_tenth(&self, item: Item) -> Option<&Popularity> {
        self.scope.popularities.get(item.link()?).filter(|popularity| popularity.is_top_tenth)
    }

    pub fn is_popular(&self, item: Item) -> bool {
        self.top_tenth(item).is_some()
    }

    pub fn popular_reason(&self, item: Item) -> Option<String> {
        Some(format!("popular on {}", clipped(&self.top_tenth(item)?.source)))
    }

    /// The positions among the profile's posts of the links that another user has too.
    pub fn posts_shared_with(&self, user: UserId) -> Vec<usize> {
        let posts = self.profile.posts.iter().enumerate();
        let positions =
            self.positions.get_or_init(|| posts.filter_map(|(at, post)| Some((post.link?, at))).collect());
        let find = || {
            self.context.cube.links_of(user).iter().filter_map(|link| positions.get(link)).copied().collect()
        };
        self.shared_with.borrow_mut().entry(user).or_insert_with(find).clone()
    }

    /// How much of the profile is on a link's site, over all time and lately.
    pub fn site_shares(&self, link: LinkId) -> [f32; 2] {
        let shares = self.context.cube.host_of(link).and_then(|host| self.preferences.hosts.get(&host));
        shares.copied().unwrap_or_default()
    }
}
