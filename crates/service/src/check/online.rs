//! Decides whether results can be believed, or may come from a fault in this machine's own network.
//!
//! Offline, every host looks gone. Behind a captive portal, every `http` address gives the portal's page, redirect or
//! error. So each result is held until a later one shows that the real web was answering: a response over `https`, which a
//! portal cannot forge, or a page that differs from an earlier one. If none comes, the caller makes a test request.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// With this many sites in doubt and no sign of the web since, the machine counts as offline.
const SITES_FOR_OFFLINE: usize = 3;

/// A page that this many sites temporarily redirect to is taken for a portal, even if other sites can be reached. Portals
/// often let a few through.
const SITES_FOR_PORTAL: usize = 3;

/// What came back from a request. A number is a hash of the status, the title and the text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Answer {
    /// Any response from the link's own site over `https`.
    Authentic,
    /// A page of the link's own site, over `http`.
    Page(u64),
    /// An error or a wall from the link's own site, over `http`.
    Refusal(u64),
    /// A redirect over `http` to another site.
    Redirect {
        /// Identifies the page that it led to.
        place: u64,
        /// It is temporary and led to a page that was read, as a portal's would.
        is_like_portal: bool,
    },
    /// Nothing, or only a redirect to a private address.
    Silence,
}

#[derive(Clone)]
pub struct Observation {
    /// The site that was asked.
    pub site: String,
    pub answer: Answer,
    /// When it came, on the crawl's monotonic clock. Extraction takes time, so results are not added in this order.
    pub at: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// The web was answering just afterwards.
    Confirmed,
    /// Nothing shows whether it was.
    Unconfirmed,
    /// The result probably comes from this machine's network.
    Offline,
}

/// The result of asking for pages that are known to work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    Passed,
    Failed,
    /// No such page is known, or none was needed.
    NotMade,
}

/// Holds results of type `T` until they can be judged.
pub struct Monitor<T> {
    /// In the order of their times.
    held: Vec<(Observation, T)>,
    /// How many results have left `held`.
    released: usize,
    /// The sites that have redirected to each place in the way of a portal.
    redirected: HashMap<u64, HashSet<String>>,
    /// The sites whose results could not be believed, since the last sign of the web.
    doubted: HashSet<String>,
}

impl<T> Default for Monitor<T> {
    fn default() -> Self {
        Self { held: Vec::new(), released: 0, redirected: HashMap::new(), doubted: HashSet::new() }
    }
}

impl<T> Monitor<T> {
    /// Adds a result, and returns those that it settles.
    pub fn add(&mut self, observation: Observation, result: T) -> Vec<(T, Confidence)> {
        let earlier = self.held.partition_point(|(held, _)| held.at <= observation.at);
        let settled = match &observation.answer {
            Answer::Authentic => earlier + 1,
            // This page may be a portal's first. It only shows that an earlier, different page was not.
            page @ Answer::Page(_) => {
                let is_other_page = |answer: &Answer| matches!(answer, Answer::Page(_)) && answer != page;
                self.held[..earlier]
                    .iter()
                    .rposition(|(held, _)| is_other_page(&held.answer))
                    .map_or(0, |at| at + 1)
            }
            Answer::Redirect { place, is_like_portal: true } => {
                self.redirected.entry(*place).or_default().insert(observation.site.clone());
                0
            }
            Answer::Redirect { .. } | Answer::Refusal(_) | Answer::Silence => 0,
        };
        self.held.insert(earlier, (observation, result));
        self.settle(self.released + settled, Probe::Passed)
    }

    /// The number of results that have been added. Pass it to [`Self::settle`] to mean those results.
    pub fn added(&self) -> usize {
        self.released + self.held.len()
    }

    /// Whether any of the first `added` results is still held.
    pub fn holds_any_of(&self, added: usize) -> bool {
        self.released < added
    }

    pub fn held(&self) -> impl DoubleEndedIterator<Item = &(Observation, T)> {
        self.held.iter()
    }

    /// Whether the held results could be those of a network fault, so that a probe is worth its request.
    pub fn needs_probe(&self) -> bool {
        let mut counts = HashMap::new();
        self.held.iter().any(|(observation, _)| {
            let count = counts.entry(&observation.answer).or_insert(0);
            *count += 1;
            *count > 1 || matches!(observation.answer, Answer::Redirect { .. } | Answer::Silence)
        })
    }

    /// Releases those of the first `added` results that are still held, judged by a probe that began after them.
    pub fn settle(&mut self, added: usize, probe: Probe) -> Vec<(T, Confidence)> {
        let settled = Vec::from_iter(self.held.drain(..added.saturating_sub(self.released)));
        self.released += settled.len();
        if probe == Probe::Passed && !settled.is_empty() {
            self.doubted.clear();
        }
        let mut sites = HashMap::<Answer, Vec<String>>::new();
        for (Observation { site, answer, .. }, _) in &settled {
            sites.entry(answer.clone()).or_default().push(site.clone());
        }
        let judge = |(Observation { site, answer, .. }, result)| {
            let (is_repeated, is_shared) =
                (sites[&answer].len() > 1, sites[&answer].iter().any(|it| *it != site));
            let confidence = match (probe, &answer) {
                (_, Answer::Redirect { place, is_like_portal: true })
                    if self.redirected[place].len() >= SITES_FOR_PORTAL =>
                {
                    Confidence::Offline
                }
                (Probe::Passed, _) => Confidence::Confirmed,
                (Probe::Failed, Answer::Page(_)) if !is_repeated => Confidence::Unconfirmed,
                (Probe::Failed, _) => Confidence::Offline,
                (Probe::NotMade, _) if is_shared && answer != Answer::Silence => Confidence::Offline,
                (Probe::NotMade, _) => Confidence::Unconfirmed,
            };
            if probe != Probe::Passed && (confidence == Confidence::Offline || answer == Answer::Silence) {
                self.doubted.insert(site);
            }
            (result, confidence)
        };
        settled.into_iter().map(judge).collect()
    }

    pub fn seems_offline(&self) -> bool {
        self.doubted.len() >= SITES_FOR_OFFLINE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a site's letter and its answer: `!` authentic, `-` silence, `>X` a redirect, `N` a page, `?N` a
    /// refusal. What is still held at the end is settled by `probe`. Returns the first letter of each confidence.
    fn judge(script: &str, probe: Probe) -> (String, bool) {
        let (mut monitor, mut settled) = (Monitor::default(), Vec::new());
        for word in script.split(' ') {
            let answer = match (&word[1..2], &word[2..]) {
                ("!", _) => Answer::Authentic,
                ("-", _) => Answer::Silence,
                (">", to) => Answer::Redirect { place: to.as_bytes()[0].into(), is_like_portal: true },
                ("?", number) => Answer::Refusal(number.parse().unwrap()),
                (number, _) => Answer::Page(number.parse().unwrap()),
            };
            settled
                .extend(monitor.add(Observation { site: word[..1].into(), answer, at: Duration::ZERO }, ()));
        }
        settled.extend(
            monitor.settle(monitor.added(), if monitor.needs_probe() { probe } else { Probe::NotMade }),
        );
        let letters = settled.iter().map(|((), confidence)| format!("{confidence:?}").remove(0));
        (letters.collect(), monitor.seems_offline())
    }

    #[test]
    fn a_later_sign_of_the_web_confirms_a_failure_and_an_earlier_one_does_not() {
        assert_eq!(judge("a- b?1 c?1 d!", Probe::Failed), ("CCCC".into(), false));
        assert_eq!(judge("a- b1 c2", Probe::Failed), ("CCU".into(), false));
        assert_eq!(judge("a! b- c- d-", Probe::Failed), ("COOO".into(), true));
        assert_eq!(judge("a! b- c- d-", Probe::Passed), ("CCCC".into(), false));
        assert_eq!(judge("b- c- d-", Probe::NotMade), ("UUU".into(), true));
    }

    #[test]
    fn a_portal_confirms_nothing_and_is_not_believed() {
        for probe in [Probe::Failed, Probe::NotMade] {
            assert_eq!(judge("a1 b2 c9 d9 e9", probe), ("CCOOO".into(), true));
            assert_eq!(judge("a! b?4 c?4 d?4", probe), ("COOO".into(), true));
            assert_eq!(judge("a! b>p c>p", probe), ("COO".into(), false));
        }
        assert_eq!(judge("a1 b- c9 d9", Probe::Failed).0, "COOO");
        // The portal lets one site through.
        assert_eq!(judge("a>p b>p c>p d!", Probe::Passed).0, "OOOC");
    }

    #[test]
    fn one_site_alone_is_believed_when_nothing_speaks_against_it() {
        assert_eq!(judge("a?4 a?4 a?4", Probe::NotMade), ("UUU".into(), false));
        assert_eq!(judge("a1", Probe::Failed), ("U".into(), false));
        assert_eq!(judge("a>b", Probe::NotMade), ("U".into(), false));
    }

    #[test]
    fn a_page_from_before_an_outage_confirms_nothing_although_it_is_added_late() {
        let mut monitor = Monitor::default();
        let seen = |answer, second| Observation { site: "a".into(), answer, at: Duration::from_secs(second) };
        monitor.add(seen(Answer::Silence, 2), "failure");
        assert_eq!(monitor.add(seen(Answer::Authentic, 1), "page"), [("page", Confidence::Confirmed)]);
    }

    #[test]
    fn a_probe_settles_only_what_came_before_it() {
        let mut monitor = Monitor::default();
        let silence = || Observation { site: "a".into(), answer: Answer::Silence, at: Duration::ZERO };
        monitor.add(silence(), 1);
        let before = monitor.added();
        monitor.add(silence(), 2);
        assert_eq!(monitor.settle(before, Probe::Passed), [(1, Confidence::Confirmed)]);
        assert!(!monitor.holds_any_of(before) && monitor.holds_any_of(monitor.added()));
    }
}
