//! The inbox of whoever is signed in, a day at a time.

use askama::Template;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tagcube_posts::{host_key, host_of, link_hash};
use tagcube_query::{DAILY_LINKS, Inbox, InboxEntry, Mute, MuteKind, View};

use super::items::{Anchor, LinkItem};
use crate::address;
use crate::problem::Problem;
use crate::visit::{Reply, Visit};
use crate::wording::{age, clipped, counted};

/// In characters.
const LONGEST_NOTE: usize = 200;

/// Days are the server's, as they are for `tagcube today` beside it.
pub fn open_inbox(visit: &Visit) -> Result<Inbox<'_>, Problem> {
    Ok(Inbox::open(&visit.view, None, TimeZone::system())?)
}

/// Where in the inbox a request is, which every form sends along so that its answer can lead back there.
pub struct Place<'a> {
    pub day: Date,
    pub topic: &'a str,
}

impl<'a> Place<'a> {
    pub fn of(Visit { params, .. }: &'a Visit, inbox: &Inbox) -> Result<Self, Problem> {
        let day = params.get("day").map_or(Ok(inbox.today), str::parse);
        let day = day.map_err(|_| Problem::invalid("in `day`: write a date such as 2026-12-31"))?;
        Ok(Self { day, topic: params.text("topic") })
    }

    /// Today's has no date in it, so that a reload tomorrow gives tomorrow's links.
    pub fn address(&self, inbox: &Inbox) -> String {
        let day = if self.day == inbox.today { String::new() } else { self.day.to_string() };
        address::with(address::with("/today", "day", &day), "topic", self.topic)
    }
}

/// Short enough for a form and a fragment, however long the link.
pub fn entry_id(link: &str) -> String {
    format!("link-{}", &link_hash(link)[..16])
}

/// "3 links".
pub fn hidden_by(view: &View, mute: &Mute) -> Result<String, Problem> {
    Ok(view.links_hidden_by(mute)?.worded(counted))
}

struct Entry {
    id: String,
    item: LinkItem,
    age: String,
    topic: Option<Anchor>,
    note: Option<(Anchor, String)>,
    is_saved: bool,
    /// It has just been dismissed or muted, and only the way back is left of it.
    is_hidden: bool,
}

#[derive(Template)]
#[template(path = "pages/today.html")]
struct TodayPage<'a> {
    place: Place<'a>,
    is_today: bool,
    entries: Vec<Entry>,
    topics: Vec<Anchor>,
    all_topics: String,
    /// What was done last, if its entry is hidden by it.
    done: &'a str,
    /// How many links that hides, if it was a mute.
    hidden_by_mute: String,
    /// How many links were drawn today, and whether asking for more has just given none.
    drawn: usize,
    is_exhausted: bool,
    earlier: Option<Anchor>,
    later: Option<Anchor>,
}

pub fn page(visit @ Visit { view, params, .. }: &Visit) -> Reply {
    let inbox = open_inbox(visit)?;
    let place = Place::of(visit, &inbox)?;
    let is_today = place.day == inbox.today;
    if is_today {
        inbox.draw_first(DAILY_LINKS)?;
    }
    let at_topic = |topic: &str| Anchor::new(topic, Place { topic, ..place }.address(&inbox));
    let (mut entries, mut topics) = (Vec::new(), Vec::<(String, usize)>::new());
    let (done, mut hidden_by_mute) = (params.text("done"), String::new());
    for InboxEntry { row, is_hidden } in inbox.entries(place.day)? {
        let (id, topic) = (entry_id(row.link), row.topic.unwrap_or_default());
        match topics.iter_mut().find(|(known, _)| *known == topic) {
            _ if is_hidden || topic.is_empty() => {}
            Some((_, links)) => *links += 1,
            None => topics.push((topic.clone(), 1)),
        }
        if (place.topic.is_empty() || place.topic == topic) && (!is_hidden || params.get("at") == Some(&id)) {
            if let Some(host) = host_of(row.link).filter(|_| is_hidden && done == "mute") {
                hidden_by_mute =
                    hidden_by(view, &Mute { kind: MuteKind::Site, name: host_key(&host).into() })?;
            }
            entries.push(Entry {
                id,
                item: LinkItem { remark: row.why, ..LinkItem::new(view, row.link, row.title, Some(row.id)) },
                age: row.time.map(|time| age(time.0, view.now)).unwrap_or_default(),
                topic: (!topic.is_empty()).then(|| at_topic(&topic)),
                note: inbox.note(row.id)?.map(|(by, note)| (Anchor::user(by), first_line(&note))),
                is_saved: inbox.has_saved(row.id),
                is_hidden,
            });
        }
    }
    let mut days = inbox.days()?;
    days.push(inbox.today);
    let at_day = |day: Option<&Date>| {
        let label = |day: Date| {
            if day == inbox.today { "today".into() } else { day.strftime("%a %-d %b").to_string() }
        };
        day.map(|&day| Anchor::new(&label(day), Place { day, topic: "" }.address(&inbox)))
    };
    let page = TodayPage {
        is_today,
        entries,
        topics: topics.iter().map(|(topic, links)| at_topic(topic).detailed(links.to_string())).collect(),
        all_topics: Place { topic: "", ..place }.address(&inbox),
        done,
        hidden_by_mute,
        drawn: inbox.drawn_today()?,
        is_exhausted: params.get("more") == Some("none"),
        earlier: at_day(days.iter().filter(|&&day| day < place.day).max()),
        later: at_day(days.iter().filter(|&&day| day > place.day).min()),
        place,
    };
    visit.page("Today", &page)
}

/// Draws a further list, within the topic if one is chosen, and leads to its first link.
pub fn more(visit @ Visit { view, params, .. }: &Visit) -> Reply {
    let inbox = open_inbox(visit)?;
    let place = Place { day: inbox.today, ..Place::of(visit, &inbox)? };
    let after = params.get("drawn").and_then(|drawn| drawn.parse().ok());
    let topic = Some(place.topic).filter(|topic| !topic.is_empty());
    let drawn = inbox.draw_on(inbox.today, after, DAILY_LINKS, topic)?;
    let to = match drawn.as_deref() {
        Some([first, ..]) => format!("{}#{}", place.address(&inbox), entry_id(view.link_row(*first).link)),
        Some([]) => address::with(place.address(&inbox), "more", "none") + "#more",
        None => place.address(&inbox) + "#more",
    };
    visit.redirect(&to)
}

fn first_line(note: &str) -> String {
    clipped(note.trim().lines().next().unwrap_or_default(), LONGEST_NOTE).into_owned()
}
