//! The signed-in person's inbox, one day per page.

use askama::Template;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tagcube_posts::{host_key, host_of, link_hash};
use tagcube_query::{DAILY_LINKS, Facts, Inbox, InboxEntry, Mute, MuteKind, View};
use tagcube_service::{Stage, Suggestion};

use super::items::{Anchor, LinkItem};
use super::suggested_follows::suggestions;
use crate::address;
use crate::context::{Context, Reply};
use crate::location::Location;
use crate::problem::Problem;
use crate::wording::{age, clipped, counted};

/// How many feeds are suggested under a short list.
const SUGGESTIONS: usize = 4;

/// Maximum length of a quoted note, in characters.
const LONGEST_NOTE: usize = 200;

/// Opens the viewer's inbox. Days follow the server's time zone, so that they agree with `tagcube today` on that
/// machine.
pub fn open_inbox(context: &Context) -> Result<Inbox<'_>, Problem> {
    Ok(Inbox::open(&context.view, None, TimeZone::system())?)
}

/// The day and topic being viewed. Every form sends them, so that its response can redirect to the same view.
pub struct InboxPosition<'a> {
    pub day: Date,
    pub topic: &'a str,
    location: &'a Location,
}

impl<'a> InboxPosition<'a> {
    pub fn of(Context { params, location, .. }: &'a Context, inbox: &Inbox) -> Result<Self, Problem> {
        let day = params.get("day").map_or(Ok(inbox.today), str::parse);
        let day = day.map_err(|_| Problem::invalid("in `day`: write a date such as 2026-12-31"))?;
        Ok(Self { day, topic: params.text("topic"), location })
    }

    /// The page's path. It omits today's date, so that reloading it tomorrow shows tomorrow's links.
    pub fn address(&self, inbox: &Inbox) -> String {
        let day = if self.day == inbox.today { String::new() } else { self.day.to_string() };
        self.location.with("day", &day).with("topic", self.topic).to_string()
    }
}

/// A short id for a link, for use in forms and URL fragments.
pub fn entry_id(link: &str) -> String {
    format!("link-{}", &link_hash(link)[..16])
}

/// How many links a mute hides, in words, such as "3 links".
pub fn hidden_by(view: &View, mute: &Mute) -> Result<String, Problem> {
    Ok(view.links_hidden_by(mute, Some(&view.own_person(None)?))?.worded(counted))
}

struct InboxItem {
    id: String,
    item: LinkItem,
    /// The path of the form that saves it with tags.
    save_form: Option<String>,
    age: String,
    topic: Option<Anchor>,
    /// Someone's note with their name, or a followed feed's own summary.
    note: Option<(Option<Anchor>, String)>,
    is_saved: bool,
    /// Whether the link was just dismissed or muted, in which case only an undo button is shown.
    is_hidden: bool,
}

#[derive(Template)]
#[template(path = "pages/today.html")]
struct TodayPage<'a> {
    position: InboxPosition<'a>,
    is_today: bool,
    /// Whether the list was drawn before the first crawl had ended, and so will be replaced.
    is_early: bool,
    entries: Vec<InboxItem>,
    old_bookmark: Option<LinkItem>,
    topics: Vec<Anchor>,
    all_topics: String,
    /// The action that has just hidden a link: `dismiss`, `mute` or empty.
    done: &'a str,
    /// If that action was a mute, how many links it hides, in words.
    hidden_by_mute: String,
    /// How many links were drawn today.
    drawn: usize,
    /// Whether links of this day and topic were drawn, and all of them have been dismissed or muted.
    is_all_hidden: bool,
    /// Whether a request for more links has just found none.
    is_exhausted: bool,
    /// Whether today's list cannot be made as long as the reader wants, in which case feeds are suggested.
    is_short: bool,
    suggestions: Vec<Suggestion>,
    earlier: Option<Anchor>,
    later: Option<Anchor>,
}

pub fn page(context @ Context { view, params, .. }: &Context) -> Reply {
    let inbox = open_inbox(context)?;
    let position = InboxPosition::of(context, &inbox)?;
    let is_today = position.day == inbox.today;
    if is_today {
        // The page that confirms an action must still have the list on which it was taken.
        if params.get("at").is_none() {
            context.shared.service.replace_early_list(&inbox)?;
        }
        inbox.draw_first(DAILY_LINKS)?;
    }
    let at_topic = |topic: &str| Anchor::new(topic, InboxPosition { topic, ..position }.address(&inbox));
    let (mut entries, mut topics) = (Vec::new(), Vec::<(String, usize)>::new());
    let (done, mut hidden_by_mute) = (params.text("done"), String::new());
    let listed = inbox.entries(position.day)?;
    let is_in_topic =
        |entry: &&InboxEntry| position.topic.is_empty() || entry.row.topic.as_deref() == Some(position.topic);
    let is_all_hidden = listed.iter().filter(is_in_topic).map(|entry| entry.is_hidden).min() == Some(true);
    for InboxEntry { row, is_hidden, is_saved, summary, .. } in listed {
        let (id, topic) = (entry_id(&row.link), row.topic.unwrap_or_default());
        match topics.iter_mut().find(|(known, _)| *known == topic) {
            _ if is_hidden || topic.is_empty() => {}
            Some((_, links)) => *links += 1,
            None => topics.push((topic.clone(), 1)),
        }
        if (position.topic.is_empty() || position.topic == topic)
            && (!is_hidden || params.get("at") == Some(&id))
        {
            if let Some(host) = host_of(&row.link).filter(|_| is_hidden && done == "mute") {
                hidden_by_mute =
                    hidden_by(view, &Mute { kind: MuteKind::Site, name: host_key(&host).into() })?;
            }
            let note = row.id.map(|id| inbox.note(id)).transpose()?.flatten();
            let note = note.map(|(by, note)| (Some(Anchor::user(by)), first_line(&note)));
            let facts = Facts { points: row.points, comments: row.comments, discussion: row.discussion };
            let story = (facts != Facts::default()).then(|| facts.into());
            let form = Location::new("/save", position.address(&inbox).split_once('?').unwrap_or_default().1);
            entries.push(InboxItem {
                save_form: address::external(&row.link)
                    .and_then(|link| address::usable(form.with("url", &link).with("entry", &id).to_string())),
                id,
                item: LinkItem {
                    remark: row.why,
                    story,
                    ..LinkItem::new(view, &row.link, &row.title, row.id)
                },
                age: row.time.map(|time| age(time.0, view.now)).unwrap_or_default(),
                topic: (!topic.is_empty()).then(|| at_topic(&topic)),
                note: note.or((!summary.is_empty()).then(|| (None, first_line(&summary)))),
                is_saved,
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
        day.map(|&day| Anchor::new(&label(day), InboxPosition { day, topic: "", ..position }.address(&inbox)))
    };
    let (drawn, is_exhausted) = (inbox.drawn_today()?, params.get("more") == Some("none"));
    // A list may also be short because fewer links were asked for, or because others have arrived since it was drawn.
    let missing = if is_exhausted { 1 } else { DAILY_LINKS.saturating_sub(drawn) };
    let is_short = is_today && missing > 0 && (drawn == 0 || !inbox.has_more(missing)?);
    let old_bookmark = inbox.old_bookmark(position.day)?.filter(|_| position.topic.is_empty());
    let page = TodayPage {
        old_bookmark: old_bookmark
            .map(|row| LinkItem { remark: row.why, ..LinkItem::new(view, &row.link, &row.title, None) }),
        is_today,
        is_early: is_today
            && view.viewer().is_me()
            && matches!(context.shared.service.stage(), Stage::EarlyList | Stage::OutdatedList),
        entries,
        topics: topics.iter().map(|(topic, links)| at_topic(topic).detailed(links.to_string())).collect(),
        all_topics: InboxPosition { topic: "", ..position }.address(&inbox),
        done,
        hidden_by_mute,
        drawn,
        is_all_hidden,
        is_exhausted,
        is_short,
        suggestions: if is_short { suggestions(context, SUGGESTIONS)? } else { Vec::new() },
        earlier: at_day(days.iter().filter(|&&day| day < position.day).max()),
        later: at_day(days.iter().filter(|&&day| day > position.day).min()),
        position,
    };
    context.page("Today", &page)
}

/// Draws more links, within the selected topic if there is one, and redirects to the first of them.
pub fn more(context @ Context { params, .. }: &Context) -> Reply {
    let inbox = open_inbox(context)?;
    let position = InboxPosition { day: inbox.today, ..InboxPosition::of(context, &inbox)? };
    let after = params.get("drawn").and_then(|drawn| drawn.parse().ok());
    let topic = Some(position.topic).filter(|topic| !topic.is_empty());
    let drawn = inbox.draw_on(inbox.today, after, DAILY_LINKS, topic)?;
    let to = match drawn.as_deref() {
        Some([first, ..]) => format!("{}#{}", position.address(&inbox), entry_id(&first.link)),
        Some([]) => address::with(position.address(&inbox), "more", "none") + "#more",
        None => position.address(&inbox) + "#more",
    };
    context.redirect(&to)
}

fn first_line(note: &str) -> String {
    clipped(note.trim().lines().next().unwrap_or_default(), LONGEST_NOTE).into_owned()
}
