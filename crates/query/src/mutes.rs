//! Mutes: parsing the names that people type, and counting the links that a mute hides.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use tagcube_posts::{clipped, host_key, host_of, is_web_link, link_key, tag_key};
use tagcube_recommender::Feedback;
use tagcube_store::{Lookup, Mute, MuteKind, People, Person};
use tagcube_text::language_code;

use crate::error::Error;
use crate::folder::DataFolder;
use crate::tag_list::split_tags;
use crate::view::View;

/// Maximum number of mutes per person. Every candidate link is checked against each of them.
const MAX_MUTES: usize = 1000;
/// Maximum number of names in one request. Counting what a mute hides takes a pass over all links.
const MAX_NAMES_PER_REQUEST: usize = 20;
/// Maximum length of the typed text in bytes, which is also the limit for an imported tag.
const LONGEST_NAME: usize = 1 << 10;

/// Detecting a title's language is too slow to do for a whole index.
const LINKS_CHECKED_FOR_LANGUAGE: usize = 2000;

/// How many links a mute hides.
pub struct HiddenLinks {
    count: usize,
    /// The number of links checked, if only the newest were.
    among_newest: Option<usize>,
}

impl HiddenLinks {
    /// Formats the count, as in "3 links" or "3 links of the newest 2000". `counted` formats a number with its noun.
    pub fn worded(&self, counted: impl Fn(usize, &str) -> String) -> String {
        let among = self.among_newest.map(|checked| format!(" of the newest {checked}"));
        counted(self.count, "link") + &among.unwrap_or_default()
    }
}

/// One of a person's mutes.
#[derive(Default, Serialize)]
pub struct MuteRow {
    /// `site`, `tag`, `user` or `language`.
    pub kind: &'static str,
    /// The name, in a form that [`View::set_muted`] accepts.
    pub name: String,
}

impl DataFolder {
    /// A person's mutes for display, sorted by kind and then by name.
    pub fn mutes(&self, person: &Person) -> Result<Vec<MuteRow>, Error> {
        self.stored_mutes(person)?.iter().map(|mute| self.mute_row(mute)).collect()
    }

    /// Converts a stored mute for display. A muted account is shown by its owner's display name.
    pub fn mute_row(&self, Mute { kind, name }: &Mute) -> Result<MuteRow, Error> {
        let shown = |people: &People| Ok(people.find_visible(name).map(|person| person.name.clone()));
        let shown = if *kind == MuteKind::User { self.read_near(name, shown)?.flatten() } else { None };
        Ok(MuteRow { kind: kind.name(), name: shown.unwrap_or_else(|| name.clone()) })
    }

    /// A person's mutes in their stored form.
    pub fn stored_mutes(&self, person: &Person) -> Result<Vec<Mute>, Error> {
        Ok(self.read(|snapshot| Ok(snapshot.feedback(person)?.mutes))?.unwrap_or_default())
    }
}

impl View {
    /// Mutes or unmutes every name in `typed`. If one name is invalid, nothing changes. Returns each mute, and whether
    /// it changed.
    pub fn set_muted(
        &self,
        person: &Person,
        kind: MuteKind,
        typed: &str,
        is_muted: bool,
    ) -> Result<Vec<(Mute, bool)>, Error> {
        let (typed, known) = (typed.trim(), self.folder().stored_mutes(person)?);
        // A stored mute can be undone even if its name is no longer valid, such as that of a user with no public post
        // left.
        let as_stored = Mute { kind, name: typed.into() };
        let mutes = match !is_muted && known.contains(&as_stored) {
            true => vec![as_stored],
            false => self.typed_mutes(kind, typed)?,
        };
        if is_muted && known.len() + mutes.iter().filter(|mute| !known.contains(mute)).count() > MAX_MUTES {
            return Err(Error::Invalid(format!("the limit is {MAX_MUTES} mutes; undo one first")));
        }
        self.folder().write(|store| {
            let set = |mute| store.set_muted(person, &mute, is_muted).map(|is_change| (mute, is_change));
            mutes.into_iter().map(set).collect()
        })
    }

    /// Parses comma-separated names into mutes, each in its canonical spelling.
    pub fn typed_mutes(&self, kind: MuteKind, typed: &str) -> Result<Vec<Mute>, Error> {
        let unnamed = || Error::Invalid(format!("name a {}, in at most {LONGEST_NAME} bytes", kind.name()));
        if typed.len() > LONGEST_NAME {
            return Err(unnamed());
        }
        let is_tag = |name: &str| self.cube().tag(name).is_some();
        let mut parts = match kind {
            MuteKind::Tag if is_tag(typed) => vec![typed.to_owned()],
            MuteKind::Tag => split_tags(typed, is_tag),
            MuteKind::User if self.user_to_mute(typed).is_ok() => vec![typed.to_owned()],
            _ => typed.split(',').map(|part| part.trim().to_owned()).collect(),
        };
        parts.retain(|part| !part.is_empty());
        if parts.len() > MAX_NAMES_PER_REQUEST {
            return Err(Error::Invalid(format!("give at most {MAX_NAMES_PER_REQUEST} names at a time")));
        }
        let mut names = Vec::new();
        for part in &parts {
            match kind {
                MuteKind::Site => names.push(self.site_to_mute(part)?),
                MuteKind::Tag => names.extend(self.tags_to_mute(part)?),
                MuteKind::User => names.push(self.user_to_mute(part)?),
                MuteKind::Language => {
                    let unknown = || refusal(kind, part, "write a code or a name, like ja, de or French");
                    names.push(language_code(part).ok_or_else(unknown)?.into());
                }
            }
        }
        let mutes = names.into_iter().sorted().dedup().map(|name| Mute { kind, name }).collect_vec();
        if mutes.is_empty() { Err(unnamed()) } else { Ok(mutes) }
    }

    /// Counts the links that this mute would hide if it were the only one: those of the index, and the entries of the
    /// feeds that `person` follows.
    pub fn links_hidden_by(&self, mute: &Mute, person: Option<&Person>) -> Result<HiddenLinks, Error> {
        let (cube, shown) = (self.cube(), self.folder().mute_row(mute)?);
        let stored = tagcube_store::Feedback { mutes: vec![mute.clone()], ..Default::default() };
        let feedback = Feedback::new(cube, &stored, self.now, |_| cube.user(&shown.name));
        let mut links = Vec::from_iter(cube.links());
        let is_partial = mute.kind == MuteKind::Language && links.len() > LINKS_CHECKED_FOR_LANGUAGE;
        if is_partial {
            links.sort_by_cached_key(|&link| Reverse(cube.last_saved(link)));
            links.truncate(LINKS_CHECKED_FOR_LANGUAGE);
        }
        let mut entries =
            person.map_or(Ok(Vec::new()), |person| self.folder().followed_entries(person, self.now))?;
        entries.retain(|entry| cube.link(&entry.link, "").is_none());
        if mute.kind == MuteKind::Language {
            entries.truncate(LINKS_CHECKED_FOR_LANGUAGE);
        }
        let count = links.iter().filter(|&&link| feedback.rules_out(cube, link)).count()
            + entries.iter().filter(|entry| feedback.mutes_unindexed(&entry.link, &entry.title)).count();
        Ok(HiddenLinks { count, among_newest: is_partial.then_some(links.len() + entries.len()) })
    }

    /// Parses a site: a host, optionally followed by a path.
    fn site_to_mute(&self, typed: &str) -> Result<String, Error> {
        let refuse = |advice: &str| refusal(MuteKind::Site, typed, advice);
        let address = match is_web_link(typed) {
            true => typed.into(),
            false => format!("http://{}", typed.trim_start_matches(['*', '.'])),
        };
        let host = host_of(&address).map(|host| host_key(&host).into_owned()).unwrap_or_default();
        let key = link_key(&address, "");
        let path = key.strip_prefix("//").and_then(|key| key.strip_prefix(&host));
        let path = path.filter(|_| !host.is_empty() && !typed.contains(char::is_whitespace));
        let path = path.ok_or_else(|| refuse("write a site like example.org or example.org/blog"))?;
        if path.contains(['?', '#']) {
            return Err(refuse("remove the query or fragment after `?` or `#`, or dismiss the link instead"));
        }
        let name = host.clone() + path.trim_end_matches(['*', '/']).to_lowercase().as_str();
        let is_label = |label: &str| {
            !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
        };
        // A name without a dot, such as `jp` or an intranet host, is accepted only if it hides some link.
        let is_domain = host.contains('.') && host.split('.').all(is_label);
        if is_domain
            || self.links_hidden_by(&Mute { kind: MuteKind::Site, name: name.clone() }, None)?.count > 0
        {
            return Ok(name);
        }
        let hosts = self.cube().by_popularity().iter().filter_map(|&link| host_of(self.cube().name(link)));
        let mut completions =
            hosts.map(|known| known.split('.').skip_while(|label| *label != host).join("."));
        let example = completions.find(|site| !site.is_empty()).unwrap_or_else(|| "example.org".into());
        Err(refuse(&format!("write its full host name, like {}", clipped(&example, 80))))
    }

    /// `#design` means the tag `design`, and also `#design` if someone has written the tag that way.
    fn tags_to_mute(&self, typed: &str) -> Result<Vec<String>, Error> {
        let is_tag = |name: &str| self.cube().tag(name).is_some();
        let key = |name: &str| tag_key(name, self.folder().settings.fold_case).into_owned();
        let words = Vec::from_iter(typed.split_whitespace());
        if words.iter().all(|word| word.len() > 1 && word.starts_with('#')) {
            let spellings = words.iter().flat_map(|&word| [Some(&word[1..]), is_tag(word).then_some(word)]);
            return Ok(spellings.flatten().map(key).collect());
        }
        let mute = Mute { kind: MuteKind::Tag, name: key(typed) };
        if words.len() > 1
            && words.iter().all(|word| is_tag(word))
            && self.links_hidden_by(&mute, None)?.count == 0
        {
            let advice = "put commas between several tags, or `_` between the words of one";
            return Err(refusal(mute.kind, typed, advice));
        }
        Ok(vec![mute.name])
    }

    fn user_to_mute(&self, typed: &str) -> Result<String, Error> {
        self.with_respelling(typed, |name| self.public_account(name))
    }

    /// Only public accounts can be muted, so that a member cannot use this to discover private ones.
    fn public_account(&self, typed: &str) -> Result<String, Error> {
        let find = |people: &People| {
            let mut accounts = people.find_visible(typed).into_iter().flat_map(|person| &person.accounts);
            Ok(accounts.find(|account| people.is_visible(account)).map(|account| account.full_name()))
        };
        let unknown = || Lookup::Unknown { typed: typed.into(), nearest: Vec::new() }.into();
        self.folder().read_near(typed, find)?.flatten().ok_or_else(unknown)
    }
}

fn refusal(kind: MuteKind, typed: &str, advice: &str) -> Error {
    Error::Invalid(format!("`{}` is not a {}; {advice}", clipped(typed, 80), kind.name()))
}
